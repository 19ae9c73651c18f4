//! The finished tree, and the clusters that follow from it without any vectors.

use std::sync::{Arc, Mutex};

use super::Plan;
use super::forests::edges;
use super::lists::{Lists, cores_and_radii};
use super::packet::{Kind, Packet, each};
use super::shuffle::Census;
use crate::data::{Adjacency, NONE, Norm, Points, SparseRows};
use crate::error::require;
use crate::model::estimators::{assigning, graph_params};
use crate::model::graph::{DensityGraph, Shared};
use crate::model::levels::Level;
use crate::neighbours::tiles::Neighbour;
use crate::neighbours::{PLAIN_NEIGHBOURS, Rows, Space, reaches};
use crate::parallel::indices_where;
use crate::spanning::{Edge, SpanningTree};
use crate::{Clustering, CondensedRow, Data, Guidance, Hdbscan, Hierarchy, Merge, Metric, Monitor, Result};

/// All that a selection needs. Distances are reduced.
struct Tree<'a> {
    edges: &'a [Edge],
    cores: &'a [f64],
    masses: &'a [f64],
    item_of_row: &'a [u32],
    /// The lists that noise is assigned through, if the plan asks for that.
    near: &'a [Neighbour],
}

impl<'a> Tree<'a> {
    fn write(&self, plan: &Plan) -> Packet {
        let tree = Kind::Tree.write().array(&plan.to_packet()).array(self.edges).array(self.cores);
        tree.array(self.masses).array(self.item_of_row).array(self.near).0
    }

    fn read(packet: &'a [u64]) -> Result<(Plan, Self)> {
        let mut tree = Kind::Tree.read(packet)?;
        let (plan, edges, cores) = (Plan::from_packet(tree.array()?)?, tree.array()?, tree.array()?);
        Ok((
            plan,
            Self { edges, cores, masses: tree.array()?, item_of_row: tree.array()?, near: tree.array()? },
        ))
    }

    /// A sparse graph of the few distances that are known stands in for the vectors.
    fn graph(&self, plan: &Plan) -> Result<DensityGraph> {
        let n_items = self.masses.len() as u32;
        let known = SparseRows {
            offsets: (0..=n_items).map(|item| self.near.partition_point(|near| near.owner < item)).collect(),
            columns: self.near.iter().map(|near| near.other).collect(),
            values: self.near.iter().map(|near| near.distance).collect(),
            norm: Norm::Sum,
        };
        let points = Points::Graph(Adjacency { edges: Arc::new(known), rows: (0..n_items).collect() });
        let rows = Rows {
            item_of_row: self.item_of_row.to_vec(),
            weights: None,
            missing: indices_where(self.item_of_row.len(), |row| self.item_of_row[row] == NONE),
            guests: Vec::new(),
            guest_points: points.select(&[]),
        };
        let space = Space::restore(points, self.masses.to_vec(), &[], (Metric::Precomputed, rows.len()), 0);
        let space = Space { scale: plan.form()?.scale(plan.metric, plan.n_columns), ..space };
        let params = graph_params(Metric::Precomputed, plan.min_samples);
        Ok(DensityGraph(Arc::new(Shared { space, rows, params, summarised: None, cache: Mutex::default() })))
    }
}

impl Plan {
    /// Whether [`tree`](Self::tree) needs the lists.
    pub fn keeps_lists(&self) -> bool {
        self.assign_noise
    }

    /// The result of a fit, from the last `forest`, and the reach and the lists of every block in order.
    pub fn tree(&self, census: &[u64], forest: &[u64], reach: &[&[u64]], lists: &[&[u64]]) -> Result<Packet> {
        let Census { masses, item_of_row, .. } = Census::read(census)?;
        let (mut edges, mut cores) = (edges(forest)?.to_vec(), cores_and_radii(reach)?.0);
        if !reaches(masses.iter().sum(), self.min_samples) {
            cores.fill(f64::INFINITY);
            edges.iter_mut().for_each(|edge| edge.weight = f64::INFINITY);
        }
        let lists = each(lists, Lists::read)?;
        let near = lists.iter().flat_map(Lists::each).flat_map(|list| list.iter().take(PLAIN_NEIGHBOURS));
        let near: Vec<Neighbour> = near.copied().collect();
        Ok(Tree { edges: &edges, cores: &cores, masses, item_of_row, near: &near }.write(self))
    }

    /// The same result from all rows at once, for a plan without blocks.
    pub fn whole(&self, data: &Data, monitor: &Monitor) -> Result<Packet> {
        let (params, width) = (graph_params(self.metric, self.min_samples), assigning(self.assign_noise));
        let graph = DensityGraph::prepare(data, &params, width, monitor)?;
        let (tree, lists) = (graph.level(self.min_samples, monitor)?.tree, graph.lists(width, monitor)?);
        let (space, item_of_row) = (graph.space(), graph.item_of_row());
        let list = |owner: u32| {
            let entry = move |&other| Neighbour { distance: space.reduced(owner, other), owner, other };
            lists.of(owner as usize).iter().take(width).map(entry)
        };
        let near: Vec<Neighbour> = (0..space.len() as u32).flat_map(list).collect();
        Ok(Tree { edges: &tree.edges, cores: &tree.cores, masses: space.masses(), item_of_row, near: &near }
            .write(self))
    }
}

/// The clusters of a fit by blocks: those parts of a [`Clustering`] and its [`Hierarchy`] that need no vectors.
#[derive(Debug, Clone)]
pub struct Outcome(Clustering);

impl Outcome {
    /// Selects clusters from a fit's `tree`. `min_cluster_size` and the selection may differ from the plan's.
    pub fn new(tree: &[u64], hdbscan: &Hdbscan, monitor: &Monitor) -> Result<Self> {
        let ((plan, tree), (min_samples, min_cluster_size)) = (Tree::read(tree)?, Plan::check(hdbscan)?);
        let again = "a new fit is needed for that";
        require!(min_samples == plan.min_samples, "min_samples", "cannot change to {min_samples}; {again}");
        require!(hdbscan.metric.checked()? == plan.metric, "metric", "cannot change; {again}");
        require!(plan.assign_noise || !hdbscan.selection.assign_noise, "assign_noise", "was off; {again}");
        let graph = tree.graph(&plan)?;
        let (edges, cores, scale) = (tree.edges.to_vec(), Arc::new(tree.cores.to_vec()), graph.space().scale);
        let level = Level { min_samples, tree: Arc::new(SpanningTree { edges, cores, scale }), depth: None };
        let hierarchy = Hierarchy::new(&graph, &level, min_cluster_size, monitor)?;
        hierarchy.clusters(&hdbscan.selection, Guidance::default(), monitor).map(Self)
    }

    /// The number of clusters.
    pub fn n_clusters(&self) -> usize {
        self.0.clusters().len()
    }

    /// See [`DensityGraph::missing_rows`].
    pub fn missing_rows(&self) -> &[u32] {
        self.0.hierarchy().graph().missing_rows()
    }

    /// See [`Clustering::labels`].
    pub fn labels(&self) -> Vec<i32> {
        self.0.labels()
    }

    /// See [`Clustering::probabilities`].
    pub fn probabilities(&self) -> Vec<f64> {
        self.0.probabilities()
    }

    /// See [`Hierarchy::outlier_scores`].
    pub fn outlier_scores(&self) -> Vec<f64> {
        self.0.hierarchy().outlier_scores()
    }

    /// See [`Hierarchy::core_distances`].
    pub fn core_distances(&self) -> Vec<f64> {
        self.0.hierarchy().core_distances()
    }

    /// See [`Hierarchy::spanning_tree`].
    pub fn spanning_tree(&self) -> Vec<(usize, usize, f64)> {
        self.0.hierarchy().spanning_tree()
    }

    /// See [`Hierarchy::linkage`].
    pub fn linkage(&self) -> Vec<Merge> {
        self.0.hierarchy().linkage()
    }

    /// See [`Hierarchy::condensed_rows`].
    pub fn condensed_rows(&self) -> Vec<CondensedRow> {
        self.0.hierarchy().condensed_rows()
    }
}
