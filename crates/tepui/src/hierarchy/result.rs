//! The hierarchy for one pair of sizes.

use std::any::Any;
use std::sync::{Arc, Mutex, OnceLock};

use super::condensed::CondensedTree;
use super::layouts::{CondensedRow, Merge, condensed_rows, linkage, row_edges};
use super::ordering::Ordering;
use super::piles::with_pile_cores;
use super::smoothed::Smoothed;
use crate::data::{Metric, NONE, Points};
use crate::error::require;
use crate::graph::footprint::{RESULT_BYTES, TREE_BYTES};
use crate::graph::{
    CoreDistance, CoreDistances, DensityGraph, Given, GraphParams, Level, Novelty, Placement, SpanningTree,
    spread_along,
};
use crate::{Monitor, Result};

/// All clusters at all radii, for one `min_samples` and one `min_cluster_size`. Cloning is cheap.
#[derive(Debug, Clone)]
pub struct Hierarchy {
    pub(crate) graph: DensityGraph,
    pub(crate) cores: CoreDistances,
    pub(crate) min_cluster_size: usize,
    /// `Some` if either size is automatic. It holds the least mass of a cluster: the other size if that is a number, or
    /// else 0.
    pub(crate) automatic: Option<usize>,
    /// Whether piles get core distances of their own. Otherwise each ends where it is left alone.
    pub(crate) has_pile_cores: bool,
    /// Clusters of less persistence are left out of the condensed tree.
    pub(crate) persistence: f64,
    /// Where each row of weight 0 joins the tree.
    pub(crate) guests: Arc<[Placement]>,
    /// The core distances of the rows of weight 0, which do not count themselves towards `min_samples`.
    guest_cores: Arc<[f64]>,
    pub(crate) smoothed: Option<Arc<Smoothed>>,
    /// The last clusters that were selected without guidance, in a type that only that later stage knows.
    pub(crate) unguided: Arc<Mutex<Option<Arc<dyn Any + Send + Sync>>>>,
    /// The reachability plot that an OPTICS fit took its clusters from, with the `max_eps` of that fit.
    pub(crate) optics_plot: Option<(f64, Arc<Ordering>)>,
    /// DBSCAN needs neither tree and a cut only the first, so each is built on first use.
    tree: Arc<OnceLock<Arc<SpanningTree>>>,
    condensed: Arc<OnceLock<CondensedTree>>,
}

impl Hierarchy {
    pub(crate) fn new(
        graph: &DensityGraph,
        level: &Level,
        min_cluster_size: usize,
        monitor: &Monitor,
    ) -> Result<Self> {
        let cores = CoreDistances {
            min_samples: level.min_samples,
            reduced: level.tree.cores.clone(),
            scale: level.tree.scale,
        };
        let hierarchy = Self::of_cores(graph, cores, min_cluster_size, monitor)?;
        Ok(Self { tree: Arc::new(level.tree.clone().into()), ..hierarchy })
    }

    pub(crate) fn of_cores(
        graph: &DensityGraph,
        cores: CoreDistances,
        min_cluster_size: usize,
        monitor: &Monitor,
    ) -> Result<Self> {
        let (guests, guest_cores, smoothed, tree, condensed) = Default::default();
        let has_pile_cores = cores.min_samples > 1 && graph.params().core_distance == CoreDistance::Knn;
        let mut hierarchy = Self {
            graph: graph.clone(),
            automatic: None,
            has_pile_cores,
            persistence: 0.0,
            unguided: Arc::default(),
            optics_plot: None,
            cores,
            tree,
            min_cluster_size,
            guests,
            guest_cores,
            smoothed,
            condensed,
        };
        let points = &graph.rows().guest_points;
        let ids = Vec::from_iter(0..points.len() as u32);
        hierarchy.guests = hierarchy.place(points, &ids, &graph.novelty_of_guests(monitor)?, monitor)?.into();
        // A new row counts itself, so one of weight 0 needs one more.
        let mut one_more = hierarchy.clone();
        one_more.cores.min_samples = hierarchy.min_samples().saturating_add(1);
        let places = one_more.place(points, &ids, &Novelty::Ignored, monitor)?;
        hierarchy.guest_cores = places.into_iter().map(|at| hierarchy.core_at(at)).collect();
        Ok(hierarchy)
    }

    /// The hierarchy of a spanning tree of your own. Each item of the tree is a row, with its mass from `masses` or
    /// else 1.
    ///
    /// Every selection and score works on it. What needs the rows themselves, such as placing new ones, is an error.
    ///
    /// ```
    /// use tepui::graph::SpanningTree;
    /// use tepui::{Guidance, Hierarchy, Monitor, Selection};
    ///
    /// let edges = [(0, 1, 1.0), (1, 2, 1.0), (2, 3, 9.0), (3, 4, 2.0), (4, 5, 2.0), (5, 6, 40.0)];
    /// let hierarchy = Hierarchy::from_tree(SpanningTree::from_edges(7, edges)?, None, 3)?;
    /// let clustering = hierarchy.clusters(&Selection::default(), Guidance::default(), &Monitor::default())?;
    /// assert_eq!(clustering.labels(), [0, 0, 0, 1, 1, 1, -1]);
    /// # Ok::<(), tepui::Error>(())
    /// ```
    pub fn from_tree(tree: SpanningTree, masses: Option<&[f64]>, min_cluster_size: usize) -> Result<Self> {
        let n = tree.n_items();
        let masses = masses.map_or_else(|| vec![1.0; n], <[f64]>::to_vec);
        require!(masses.len() == n, "masses", "has {} values for {n} items", masses.len());
        let refused = masses.iter().find(|&&mass| !(mass > 0.0 && mass <= 1e100));
        require!(
            refused.is_none(),
            "masses",
            "must be above 0 and at most 1e100, got {:e}",
            refused.unwrap_or(&0.0)
        );
        let params = GraphParams::new(Metric::Precomputed, 1);
        let graph =
            Given::new(n, Vec::new(), Vec::new()).graph(tree.into(), masses, (0..n as u32).collect(), params);
        graph.hierarchy(1, min_cluster_size, &Monitor::default())
    }

    /// The hierarchy of the same `min_samples` and another `min_cluster_size`. It shares the spanning tree.
    pub fn with_min_cluster_size(&self, min_cluster_size: usize) -> Result<Self> {
        check_cluster_size(min_cluster_size)?;
        let same = min_cluster_size == self.min_cluster_size;
        let condensed = if same { self.condensed.clone() } else { Arc::default() };
        let unguided = if same && self.automatic.is_none() { self.unguided.clone() } else { Arc::default() };
        Ok(Self { min_cluster_size, condensed, automatic: None, unguided, ..self.clone() })
    }

    /// The hierarchy without the clusters whose highest density is less than `least` above that of their birth, where
    /// density is one over the radius. It shares the spanning tree.
    pub fn with_persistence(&self, least: f64) -> Result<Self> {
        check_persistence(least)?;
        if least == self.persistence {
            return Ok(self.clone());
        }
        Ok(Self { persistence: least, condensed: Arc::default(), unguided: Arc::default(), ..self.clone() })
    }

    /// The hierarchy of robust single linkage (Chaudhuri and Dasgupta 2010), in which distances between rows are divided
    /// by `alpha` and core distances are not. New rows join it as they would without.
    pub fn with_alpha(&self, alpha: f64, monitor: &Monitor) -> Result<Self> {
        check_alpha(alpha)?;
        if alpha == 1.0 {
            return Ok(self.clone());
        }
        self.graph.reserve_per_item(2.0 * TREE_BYTES)?;
        let tree = Arc::new(self.graph.robust_tree(&self.cores, alpha, monitor)?);
        let (condensed, unguided) = Default::default();
        Ok(Self { tree: Arc::new(tree.into()), condensed, unguided, optics_plot: None, ..self.clone() })
    }

    /// The graph that this came from.
    pub fn graph(&self) -> &DensityGraph {
        &self.graph
    }

    /// The number of rows, itself included, that a row's core distance reaches.
    pub fn min_samples(&self) -> usize {
        self.cores.min_samples
    }

    /// The fewest rows that make a cluster.
    pub fn min_cluster_size(&self) -> usize {
        self.min_cluster_size
    }

    /// Whether a size was left to the data. Its [clusters](Self::clusters) are then the groups of the neighbour graph,
    /// which the same sizes as numbers need not give.
    pub fn is_automatic(&self) -> bool {
        self.automatic.is_some()
    }

    /// Builds the trees that are left until first use, and checks that there is memory for a table of results. Without
    /// this call, the methods that take no monitor build them, and can be neither cancelled nor refused.
    pub fn build(&self, monitor: &Monitor) -> Result<&Self> {
        self.build_tree(monitor)?;
        self.graph.reserve_per_row(RESULT_BYTES)?;
        self.condensed();
        Ok(self)
    }

    /// The condensed tree, for a call whose cost does not grow with the fitted rows once that is built.
    pub(crate) fn condense(&self, monitor: &Monitor) -> Result<&CondensedTree> {
        self.condensed.get().map_or_else(|| Ok(self.build(monitor)?.condensed()), Ok)
    }

    /// The same as [`build`](Self::build) for the spanning tree alone.
    pub fn build_tree(&self, monitor: &Monitor) -> Result<&SpanningTree> {
        if self.tree.get().is_none() {
            self.graph.reserve_per_item(TREE_BYTES)?;
            _ = self.tree.set(self.graph.level(self.min_samples(), monitor)?.tree);
        }
        Ok(self.tree())
    }

    /// The spanning tree of the items.
    pub fn tree(&self) -> &SpanningTree {
        on_first_use::<Arc<_>>(&self.tree, || {
            let level = self.graph.level(self.min_samples(), &Monitor::default());
            level.expect("the graph serves this min_samples, and nobody can cancel").tree
        })
    }

    /// The condensed tree of the items.
    pub fn condensed(&self) -> &CondensedTree {
        on_first_use(&self.condensed, || {
            let piled =
                self.has_pile_cores.then(|| with_pile_cores(self.tree(), &self.graph, self.min_samples()));
            let (piled, masses) = (piled.flatten(), self.graph.masses());
            let tree =
                CondensedTree::new(piled.as_ref().unwrap_or(self.tree()), masses, self.min_cluster_size);
            if self.persistence > 0.0 { tree.simplified(self.persistence, masses) } else { tree }
        })
    }

    #[inline]
    pub(crate) fn core_distance(&self, item: u32) -> f64 {
        self.cores.scale.expand(self.cores.reduced[item as usize])
    }

    /// The core distance of each row; NaN for a row with a missing value.
    pub fn core_distances(&self) -> Vec<f64> {
        let of_member = |row, item| self.core_at(self.place_of(row, item as u32));
        self.graph.rows().spread_by_row(of_member, |guest| self.guest_cores[guest], f64::NAN)
    }

    fn core_at(&self, at: Placement) -> f64 {
        if at == Placement::on(at.host) { self.core_distance(at.host) } else { at.core }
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

    /// The first row of each item. An item without one, as a bubble can be, borrows that of its nearest item along the
    /// spanning tree, or has [`NONE`] if no path leads to any.
    pub fn first_rows(&self) -> Vec<u32> {
        let first = self.graph.rows().first_rows(self.graph.n_items());
        if !first.contains(&NONE) {
            return first;
        }
        bytemuck::cast_vec(spread_along(self.tree(), bytemuck::cast_vec(first)))
    }

    pub(crate) fn place(
        &self,
        points: &Points,
        ids: &[u32],
        novelty: &Novelty,
        monitor: &Monitor,
    ) -> Result<Vec<Placement>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        monitor.begin("placing new rows", ids.len())?;
        self.graph.source().place_new(&self.graph, &self.cores, points, ids, novelty, monitor)
    }

    /// Where a fitted row of the given item joins the tree.
    #[inline]
    pub(crate) fn place_of(&self, row: usize, item: u32) -> Placement {
        self.graph.source().place_fitted(&self.cores, row, item)
    }

    /// A value for each fitted row from its place in the tree, so that fitted and new rows share one rule.
    pub(crate) fn by_row<T: Copy + Send + Sync>(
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
pub(crate) fn glosh(tree: &CondensedTree, at: Placement) -> f64 {
    if at.host == NONE { 1.0 } else { tree.glosh_beside(at.host as usize, at.radius()) }
}

/// Builds outside the cell: a thread that waits inside it could be handed a task that enters it too.
fn on_first_use<T>(cell: &OnceLock<T>, build: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let built = build();
        cell.get_or_init(|| built)
    })
}

impl DensityGraph {
    /// The hierarchy for the given sizes. This needs no search, and takes a small share of the fit's time.
    pub fn hierarchy(
        &self,
        min_samples: usize,
        min_cluster_size: usize,
        monitor: &Monitor,
    ) -> Result<Hierarchy> {
        check_cluster_size(min_cluster_size)?;
        self.reserve_per_item(TREE_BYTES)?;
        Hierarchy::new(self, &self.level(min_samples, monitor)?, min_cluster_size, monitor)
    }
}

pub(crate) fn check_alpha(alpha: f64) -> Result<()> {
    require!((1e-6..=1e6).contains(&alpha), "alpha", "must be from 1e-6 to 1e6, got {alpha}");
    Ok(())
}

pub(crate) fn check_persistence(least: f64) -> Result<()> {
    require!(least >= 0.0, "cluster_selection_persistence", "must be at least 0, got {least}");
    Ok(())
}

pub(crate) fn check_cluster_size(size: usize) -> Result<()> {
    require!(size >= 2, "min_cluster_size", "must be at least 2, got {size}");
    Ok(())
}
