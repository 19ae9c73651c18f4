//! The finished tree, and the clusters that follow from it without any vectors.

use std::sync::Arc;

use super::forests::edges;
use super::lists::{Lists, cores_and_radii};
use super::packet::{Kind, Packet, each};
use super::plan::Plan;
use super::regions::recall;
use super::shuffle::Census;
use crate::clustering::{Clustering, assigning};
use crate::data::{Data, Guidance, mass_suffices};
use crate::error::require;
use crate::graph::{DensityGraph, Edge, GROUP_NEIGHBOURS, Given, GraphParams, Neighbour, SpanningTree};
use crate::methods::hdbscan::Hdbscan;
use crate::{Monitor, Result};

/// All that a selection needs. Distances are reduced.
struct Tree<'a> {
    edges: &'a [Edge],
    cores: &'a [f64],
    masses: &'a [f64],
    item_of_row: &'a [u32],
    /// The lists that groups are found in and noise is assigned through, if the plan asks for either.
    near: &'a [Neighbour],
    /// Those of narrow rows, which show whether they are rounded.
    coordinates: &'a [f64],
    recall: f64,
}

impl<'a> Tree<'a> {
    fn write(&self, plan: &Plan) -> Packet {
        let tree = Kind::Tree.write().array(&plan.to_packet()).array(self.edges).array(self.cores);
        tree.array(self.masses)
            .array(self.item_of_row)
            .array(self.near)
            .array(self.coordinates)
            .array(&[self.recall])
            .0
    }

    fn read(packet: &'a [u64]) -> Result<(Plan, Self)> {
        let mut tree = Kind::Tree.read(packet)?;
        let (plan, edges, cores) = (Plan::from_packet(tree.array()?)?, tree.array()?, tree.array()?);
        Ok((
            plan,
            Self {
                edges,
                cores,
                masses: tree.array()?,
                item_of_row: tree.array()?,
                near: tree.array()?,
                coordinates: tree.array()?,
                recall: tree.value()?,
            },
        ))
    }
}

impl Plan {
    /// Whether [`tree`](Self::tree) needs the lists.
    pub fn keeps_lists(&self) -> bool {
        self.neighbours > 0
    }

    /// The result of a fit, from the last `forest`, and the cores and the lists of every block in order. Only an
    /// approximate fit has `tallies`.
    pub fn tree(
        &self,
        census: &[u64],
        forest: &[u64],
        core_packets: &[&[u64]],
        lists: &[&[u64]],
        tallies: &[&[u64]],
    ) -> Result<Packet> {
        let Census { masses, item_of_row, .. } = Census::read(census)?;
        let (mut edges, mut cores) = (edges(forest)?.to_vec(), cores_and_radii(core_packets)?.0);
        if !mass_suffices(masses.iter().sum(), self.min_samples) {
            cores.fill(f64::INFINITY);
            edges.iter_mut().for_each(|edge| edge.weight = f64::INFINITY);
        }
        let lists = each(lists, Lists::read)?;
        let near = lists.iter().flat_map(Lists::each).flat_map(|list| list.iter().take(self.neighbours));
        let near: Vec<Neighbour> = near.copied().collect();
        Ok(Tree {
            edges: &edges,
            cores: &cores,
            masses,
            item_of_row,
            near: &near,
            coordinates: &[],
            recall: recall(tallies)?,
        }
        .write(self))
    }

    /// The same result from all rows at once, for a plan without blocks.
    pub fn whole(&self, data: &Data, monitor: &Monitor) -> Result<Packet> {
        let (params, width) = (GraphParams::new(self.metric, self.min_samples), self.neighbours);
        let graph = DensityGraph::prepare(data, &params, width, monitor)?;
        let (tree, lists) = (graph.level(self.min_samples, monitor)?.tree, graph.lists(width, monitor)?);
        let (space, item_of_row) = (graph.space()?, graph.item_of_row());
        let near = space.listed_neighbours(&lists, width);
        let is_needed = width > 0 || tree.cores.contains(&0.0);
        let coordinates =
            graph.source().coordinates(&graph).filter(|_| is_needed).map_or(&[][..], |items| items.values);
        Ok(Tree {
            coordinates,
            edges: &tree.edges,
            cores: &tree.cores,
            masses: space.masses(),
            item_of_row,
            near: &near,
            recall: 1.0,
        }
        .write(self))
    }
}

/// The share of the true neighbours that a fit found for a sample of the rows; 1 for an exact fit.
pub fn neighbor_recall(tree: &[u64]) -> Result<f64> {
    Ok(Tree::read(tree)?.1.recall)
}

/// Selects clusters from a fit's `tree`. `min_cluster_size` and the selection may differ from the plan's.
///
/// The result holds no rows, so like that of [`Hierarchy::from_tree`](crate::Hierarchy::from_tree) it cannot place new ones.
pub fn clusters(tree: &[u64], hdbscan: &Hdbscan, monitor: &Monitor) -> Result<Clustering> {
    let (plan, tree) = Tree::read(tree)?;
    let min_samples = Plan::check(hdbscan)?;
    let again = "a new fit is needed for that";
    require!(min_samples == plan.min_samples, "min_samples", "cannot change to {min_samples}; {again}");
    require!(hdbscan.metric.checked()? == plan.metric, "metric", "cannot change; {again}");
    let has_lists = |width| plan.neighbours >= width;
    require!(has_lists(assigning(hdbscan.selection.assign_noise)), "assign_noise", "was off; {again}");
    require!(has_lists(GROUP_NEIGHBOURS) || !hdbscan.is_automatic(), "a size", "was not auto; {again}");
    let scale = plan.form()?.scale(plan.metric, plan.n_columns);
    let spanning = SpanningTree { edges: tree.edges.to_vec(), cores: Arc::new(tree.cores.to_vec()), scale };
    let (neighbours, distances) = tree.near.iter().map(|near| (near.other, near.distance)).unzip();
    let mut given = Given::new(tree.masses.len(), neighbours, distances);
    given.coordinates = tree.coordinates.to_vec();
    let graph = given.graph(
        spanning.into(),
        tree.masses.to_vec(),
        tree.item_of_row.to_vec(),
        GraphParams::new(plan.metric, min_samples),
    );
    let (Hdbscan { min_cluster_size, selection, .. }, unguided) = (*hdbscan, Guidance::default());
    let min_samples = hdbscan.min_samples.unwrap_or(min_cluster_size);
    let hierarchy = graph.best_hierarchy(min_samples, min_cluster_size, &selection, unguided, monitor)?;
    hierarchy.clusters(&selection, unguided, monitor)
}
