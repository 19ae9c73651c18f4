//! The hierarchy for one pair of sizes.

use std::sync::{Arc, OnceLock};

use super::graph::check_cluster_size;
use super::levels::Level;
use super::{Clustering, DensityGraph, Guidance};
use crate::data::{NONE, PairSample, Points, Scale};
use crate::error::{refuse, require};
use crate::hierarchy::{CondensedRow, CondensedTree, Merge, Ordering, condensed_rows, linkage, row_edges};
use crate::label::{Partition, Placement, place, spread_along};
use crate::parallel::tabulate;
use crate::select::{Known, Scores, Selection, select};
use crate::spanning::SpanningTree;
use crate::{Monitor, Result};

/// Up to this many pairs of distinct rows the HAI is exact. A sample of that size has an error below 0.001.
const HAI_PAIRS: usize = 1 << 20;

/// All clusters at all radii, for one `min_samples` and one `min_cluster_size`. Cloning is cheap.
#[derive(Debug, Clone)]
pub struct Hierarchy {
    pub(super) graph: DensityGraph,
    /// The reduced core distances, and their scale.
    pub(super) cores: (Arc<Vec<f64>>, Scale),
    pub(super) min_samples: usize,
    pub(super) min_cluster_size: usize,
    /// Where each row of weight 0 joins the tree.
    pub(super) guests: Arc<[Placement]>,
    /// DBSCAN needs neither tree and a cut only the first, so each is built on first use.
    tree: Arc<OnceLock<Arc<SpanningTree>>>,
    condensed: Arc<OnceLock<CondensedTree>>,
}

impl Hierarchy {
    pub(super) fn new(
        graph: &DensityGraph,
        level: &Level,
        min_cluster_size: usize,
        monitor: &Monitor,
    ) -> Result<Self> {
        let cores = (level.tree.cores.clone(), level.tree.scale);
        let hierarchy = Self::of_cores(graph, cores, level.min_samples, min_cluster_size, monitor)?;
        Ok(Self { tree: Arc::new(level.tree.clone().into()), ..hierarchy })
    }

    pub(super) fn of_cores(
        graph: &DensityGraph,
        cores: (Arc<Vec<f64>>, Scale),
        min_samples: usize,
        min_cluster_size: usize,
        monitor: &Monitor,
    ) -> Result<Self> {
        let (guests, tree, condensed) = Default::default();
        let mut hierarchy =
            Self { graph: graph.clone(), cores, tree, min_samples, min_cluster_size, guests, condensed };
        let points = &graph.rows().guest_points;
        hierarchy.guests =
            hierarchy.place(points, &(0..points.len() as u32).collect::<Vec<_>>(), monitor)?.into();
        Ok(hierarchy)
    }

    /// The hierarchy of the same `min_samples` and another `min_cluster_size`. It shares the spanning tree.
    pub fn with_min_cluster_size(&self, min_cluster_size: usize) -> Result<Self> {
        check_cluster_size(min_cluster_size)?;
        let same = min_cluster_size == self.min_cluster_size;
        let condensed = if same { self.condensed.clone() } else { Arc::default() };
        Ok(Self { min_cluster_size, condensed, ..self.clone() })
    }

    /// The graph that this came from.
    pub fn graph(&self) -> &DensityGraph {
        &self.graph
    }

    /// The number of rows, itself included, that a row's core distance reaches.
    pub fn min_samples(&self) -> usize {
        self.min_samples
    }

    /// The fewest rows that make a cluster.
    pub fn min_cluster_size(&self) -> usize {
        self.min_cluster_size
    }

    /// The spanning tree of the items.
    pub fn tree(&self) -> &SpanningTree {
        on_first_use::<Arc<_>>(&self.tree, || {
            let level = self.graph.level(self.min_samples, &Monitor::default());
            level.expect("the graph serves this min_samples, and nobody can cancel").tree
        })
    }

    /// The condensed tree of the items.
    pub fn condensed(&self) -> &CondensedTree {
        on_first_use(&self.condensed, || {
            CondensedTree::new(self.tree(), self.graph.space().masses(), self.min_cluster_size)
        })
    }

    #[inline]
    pub(super) fn core_distance(&self, item: u32) -> f64 {
        self.cores.1.expand(self.cores.0[item as usize])
    }

    /// Selects flat clusters: by stability, or by agreement with whatever labels and pairs are given.
    pub fn clusters(
        &self,
        selection: &Selection,
        guidance: Guidance,
        monitor: &Monitor,
    ) -> Result<Clustering> {
        selection.check()?;
        let known = self.graph.known(guidance)?;
        monitor.begin("clusters", 1)?;
        let (partition, score) = self.partition(selection, &known);
        Clustering::new(self, partition, selection.assign_noise, &known.counts, monitor).map(
            |mut clustering| {
                clustering.score = score;
                clustering.violated = guidance
                    .constraints
                    .map(|pairs| pairs.violated_by(&clustering.labels()))
                    .unwrap_or_default();
                clustering
            },
        )
    }

    /// The selection, and its score if anything is known.
    pub(super) fn partition(&self, selection: &Selection, known: &Known) -> (Partition, Option<f64>) {
        let tree = self.condensed();
        let scores = if known.is_empty() {
            Scores::zero(tree)
        } else if selection.assign_noise {
            // No row will stay noise, so each known row counts in the leaf that it would be assigned to.
            let leaf = |node: u32| if tree.nodes[node as usize].is_leaf { node as i32 } else { -1 };
            let leaves =
                spread_along(self.tree(), tabulate(tree.exits.len(), |item| leaf(tree.exits[item].node)));
            let node_of =
                |item: u32| u32::try_from(leaves[item as usize]).unwrap_or(tree.exits[item as usize].node);
            known.scores(tree, node_of, selection.criterion)
        } else {
            known.scores(tree, |item| tree.exits[item as usize].node, selection.criterion)
        };
        let selected = select(tree, &scores, selection);
        let masses = self.graph.space().masses();
        let partition =
            Partition::of_nodes(tree, &selected, masses, selection.epsilon, self.min_cluster_size);
        (partition, (!known.is_empty()).then(|| scores.total(tree, &selected)))
    }

    /// The clusters at one radius (DBSCAN*), leaving those below `min_cluster_size` as noise.
    pub fn cut(&self, eps: f64, assign_noise: bool, monitor: &Monitor) -> Result<Clustering> {
        require!(eps >= 0.0, "eps", "must be at least 0, got {eps}");
        let partition = Partition::cut(self.tree(), self.graph.space(), eps, self.min_cluster_size);
        Clustering::new(self, partition, assign_noise, &Default::default(), monitor)
    }

    /// The core distance of each row; NaN for a row with a missing value.
    pub fn core_distances(&self) -> Vec<f64> {
        let core = |at: Placement| {
            if at == Placement::on(at.host) { self.core_distance(at.host) } else { at.core }
        };
        self.by_row(core, f64::NAN)
    }

    /// The GLOSH outlier score of each row, from 0 to 1; NaN for a row with a missing value.
    pub fn outlier_scores(&self) -> Vec<f64> {
        let tree = self.condensed();
        self.by_row(|at| glosh(tree, at), f64::NAN)
    }

    /// The minimum spanning tree of the rows that take part, as (row, row, weight), lightest first.
    pub fn spanning_tree(&self) -> Vec<(usize, usize, f64)> {
        row_edges(self.tree(), self.graph.rows(), &self.first_rows())
    }

    /// The dendrogram of all rows, in SciPy's layout. Tied merges appear one after the other.
    pub fn linkage(&self) -> Vec<Merge> {
        linkage(self.tree(), self.graph.rows(), &self.first_rows())
    }

    /// The condensed tree of the rows that take part, in the layout of the `hdbscan` package.
    pub fn condensed_rows(&self) -> Vec<CondensedRow> {
        condensed_rows(self.condensed(), self.graph.rows())
    }

    /// The number that [`condensed_rows`](Self::condensed_rows) gives to a node of the condensed tree.
    pub fn node_number(&self, node: usize) -> usize {
        self.graph.n_rows() + self.condensed().root() - node
    }

    /// The OPTICS ordering and reachability plot, under mutual reachability.
    pub fn ordering(&self) -> Ordering {
        Ordering::new(self.tree(), self.graph.rows(), &self.first_rows())
    }

    /// The hierarchy agreement index with another hierarchy of the same rows: 1 if they are equal.
    pub fn agreement(&self, other: &Self) -> Result<f64> {
        let (rows, other_rows) = (self.graph.rows(), other.graph.rows());
        if rows.len() != other_rows.len() {
            refuse!(
                "the two hierarchies must hold the same rows, but have {} and {}",
                rows.len(),
                other_rows.len()
            );
        }
        let (masses, first_rows) = (self.graph.space().masses(), self.first_rows());
        let pairs = PairSample::new(masses, HAI_PAIRS);
        let profile = |of: &Self| {
            pairs.profile(of.condensed(), |item| of.graph.item_of_row()[first_rows[item as usize] as usize])
        };
        Ok(pairs.agreement(&profile(self), &profile(other)))
    }

    /// A row for each item. A bubble that is no row's nearest borrows the one that the tree brings it first.
    pub(super) fn first_rows(&self) -> Vec<u32> {
        let first = self.graph.rows().first_rows(self.graph.space().len());
        if !first.contains(&NONE) {
            return first;
        }
        bytemuck::cast_vec(spread_along(self.tree(), bytemuck::cast_vec(first)))
    }

    pub(super) fn place(&self, points: &Points, ids: &[u32], monitor: &Monitor) -> Result<Vec<Placement>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        if let Some(bubbles) = self.graph.bubbles() {
            return self.place_in_bubbles(bubbles, (points, ids), monitor);
        }
        monitor.begin("placing new rows", ids.len())?;
        let min_samples =
            (self.graph.params().core_distance == super::CoreDistance::Knn).then_some(self.min_samples);
        place(self.graph.space(), (&self.cores.0, self.cores.1), min_samples, points, ids, monitor)
    }

    /// A value for each fitted row from its place in the tree, so that fitted and new rows share one rule.
    pub(super) fn by_row<T: Copy + Send + Sync>(
        &self,
        value: impl Fn(Placement) -> T + Sync + Send,
        missing: T,
    ) -> Vec<T> {
        self.graph.rows().spread_by_row(
            |row, item| value(self.place_of(row, item as u32)),
            |guest| value(self.guests[guest]),
            missing,
        )
    }
}

#[inline]
pub(super) fn glosh(tree: &CondensedTree, at: Placement) -> f64 {
    if at.host == NONE { 1.0 } else { tree.glosh_beside(at.host as usize, at.radius()) }
}

/// Builds outside the cell: a thread that waits inside it could be handed a task that enters it too.
fn on_first_use<T>(cell: &OnceLock<T>, build: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let built = build();
        cell.get_or_init(|| built)
    })
}
