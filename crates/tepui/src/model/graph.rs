//! The density graph: the one costly step, which every later question is answered from.

use std::sync::{Arc, Mutex};

use super::Hierarchy;
use super::bubbles::Summarised;
use super::levels::Level;

use crate::error::{choices, require};
use crate::neighbours::{Engine, EngineChoice, NeighbourLists, Rows, Space};
use crate::parallel::indices_where;
use crate::run::lock;
use crate::transform::Form;
use crate::{BubbleDistance, Data, Metric, Monitor, Result, memory};

choices! {
    /// How the density around a row is measured.
    CoreDistance as "core_distance" {
        /// The distance to the `min_samples`-th nearest row, the row itself being the first.
        #[default]
        Knn = "knn",
        /// A soft minimum of the distances to all rows. It ignores `min_samples`, and takes quadratic time.
        AllPoints = "all_points",
    }
}

/// What a graph is fitted with.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GraphParams {
    /// Euclidean by default.
    pub metric: Metric,
    /// The largest `min_samples` that the graph serves; 16 by default.
    pub max_min_samples: usize,
    /// The k-nearest distance by default.
    pub core_distance: CoreDistance,
    /// Summarises the rows by at most this many data bubbles, which makes every result approximate.
    pub n_bubbles: Option<usize>,
    /// How distances are estimated from bubbles, if there are any.
    pub bubble_distance: BubbleDistance,
    #[doc(hidden)]
    pub engine: EngineChoice,
}

impl Default for GraphParams {
    fn default() -> Self {
        let (metric, core_distance, bubble_distance, engine) = Default::default();
        Self { metric, max_min_samples: 16, core_distance, n_bubbles: None, bubble_distance, engine }
    }
}

/// Exact neighbour lists and one spanning tree, which together hold the hierarchy of every `min_samples`
/// up to a maximum. Cloning is cheap, and threads may share one.
#[derive(Debug, Clone)]
pub struct DensityGraph(pub(super) Arc<Shared>);

#[derive(Debug)]
pub(super) struct Shared {
    pub space: Space,
    pub rows: Rows,
    pub params: GraphParams,
    /// Present if the items are the means of bubbles.
    pub summarised: Option<Summarised>,
    /// Filled or widened on first need. Never locked while computing, and never changes a result.
    pub cache: Mutex<Cache>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Cache {
    pub lists: Option<Arc<NeighbourLists>>,
    /// The tree at the maximum, and the last other one asked for.
    pub top: Option<Level>,
    pub recent: Option<Level>,
    /// Those of [`DensityGraph::keep_trees`], ascending.
    pub kept: Vec<Level>,
}

impl GraphParams {
    /// Refuses bad parameters, before any rows are read.
    pub fn check(&self) -> Result<()> {
        let Self { metric, max_min_samples, core_distance, .. } = *self;
        require!(max_min_samples >= 1, "min_samples", "must be at least 1, got 0");
        require!(
            core_distance == CoreDistance::Knn || metric != Metric::Precomputed,
            "core_distance",
            "cannot be all_points with precomputed distances, since it needs a dimension"
        );
        if let Some(n_bubbles) = self.n_bubbles {
            require!(
                core_distance == CoreDistance::Knn,
                "core_distance",
                "cannot be all_points with bubbles"
            );
            Form::new(n_bubbles, metric)?;
        }
        metric.checked().map(drop)
    }
}

impl DensityGraph {
    /// Finds the neighbours of every row, and the spanning tree at the maximum `min_samples`.
    pub fn fit(data: &Data, params: &GraphParams, monitor: &Monitor) -> Result<Self> {
        require!(params.max_min_samples >= 1, "max_min_samples", "must be at least 1, got 0");
        if let Some(n_bubbles) = params.n_bubbles {
            return Self::fit_bubbles(data, params, n_bubbles, monitor);
        }
        let graph = Self::prepare(data, params, 0, monitor)?;
        graph.level(params.max_min_samples, monitor)?;
        Ok(graph)
    }

    /// Checks and indexes the rows, and lists at least `neighbours` for each. Trees are left until needed.
    pub(super) fn prepare(
        data: &Data,
        params: &GraphParams,
        neighbours: usize,
        monitor: &Monitor,
    ) -> Result<Self> {
        let GraphParams { metric, max_min_samples, core_distance, engine, .. } = *params;
        params.check()?;
        let own = if core_distance == CoreDistance::Knn { max_min_samples - 1 } else { 0 };
        let width = own.max(neighbours).min(data.n_rows());
        reserve(data, metric, width)?;
        let (space, rows) = Space::new(data, metric, width, engine, monitor)?;
        let graph = Self(Arc::new(Shared {
            space,
            rows,
            params: *params,
            summarised: None,
            cache: Mutex::default(),
        }));
        let least =
            if let Engine::Tiles(_) = *graph.space().engine { tile_list_width(own.min(width)) } else { 8 };
        graph.lists(width.max(least), monitor)?;
        Ok(graph)
    }

    /// The hierarchy for the given sizes. This needs no search, and takes a small share of the fit's time.
    pub fn hierarchy(
        &self,
        min_samples: usize,
        min_cluster_size: usize,
        monitor: &Monitor,
    ) -> Result<Hierarchy> {
        check_cluster_size(min_cluster_size)?;
        Hierarchy::new(self, &self.level(min_samples, monitor)?, min_cluster_size, monitor)
    }

    /// The number of rows that were given, including those that take no part.
    pub fn n_rows(&self) -> usize {
        self.0.rows.len()
    }

    /// The rows that take no part because of a missing or infinite value, or for lack of a direction.
    pub fn missing_rows(&self) -> &[u32] {
        &self.0.rows.missing
    }

    /// The new rows that could not take part either, and so get no result.
    pub fn unusable_rows(&self, data: &Data) -> Result<Vec<u32>> {
        let usable = self.space().read(data)?.1;
        Ok(indices_where(usable.len(), |row| !usable[row]))
    }

    /// The item of each row, or [`NONE`](crate::NONE) for a row that takes no part.
    pub fn item_of_row(&self) -> &[u32] {
        &self.0.rows.item_of_row
    }

    /// The items and their distances.
    pub fn space(&self) -> &Space {
        &self.0.space
    }

    /// What the graph was fitted with.
    pub fn params(&self) -> &GraphParams {
        &self.0.params
    }

    pub(super) fn rows(&self) -> &Rows {
        &self.0.rows
    }

    pub(super) fn total_mass(&self) -> f64 {
        self.space().masses().iter().sum()
    }

    /// Neighbour lists of at least the given width, or of all other items.
    pub fn lists(&self, width: usize, monitor: &Monitor) -> Result<Arc<NeighbourLists>> {
        let (space, cached) = (self.space(), lock(&self.0.cache).lists.clone());
        let width = width.min(space.len() - 1);
        if let Some(lists) = cached.filter(|lists| lists.width() >= width) {
            return Ok(lists);
        }
        let lists = Arc::new(space.neighbour_lists(width, monitor)?);
        let mut cache = lock(&self.0.cache);
        if cache.lists.as_ref().is_none_or(|cached| cached.width() < width) {
            cache.lists = Some(lists.clone());
        }
        Ok(lists)
    }

    pub(super) fn check_min_samples(&self, min_samples: usize) -> Result<()> {
        let GraphParams { max_min_samples: most, core_distance, .. } = self.0.params;
        require!(min_samples >= 1, "min_samples", "must be at least 1, got 0");
        require!(
            min_samples <= most || core_distance == CoreDistance::AllPoints,
            "min_samples",
            "is {min_samples}, but the graph was fitted for at most {most}; refit with max_min_samples={min_samples}"
        );
        Ok(())
    }
}

/// The lists for cores that need so many neighbours. A few more settle most tree edges without a search.
pub(super) fn tile_list_width(needed: usize) -> usize {
    needed.saturating_add(4).max(12)
}

pub(super) fn check_cluster_size(size: usize) -> Result<()> {
    require!(size >= 2, "min_cluster_size", "must be at least 2, got {size}");
    Ok(())
}

/// The peak of a fit: the items' copy and their codes, the lists or the candidates for them, and the trees.
fn reserve(data: &Data, metric: Metric, width: usize) -> Result<()> {
    let narrow = data.n_columns() <= crate::data::NARROW;
    let per_value = match (metric, data.stored()) {
        (Metric::Precomputed | Metric::Hamming | Metric::Jaccard, _) => 0.25,
        _ if narrow => 20.0,
        (_, crate::Values::F32(_)) => 5.0,
        (_, _) => 9.0,
    };
    let per_row = 120.0 + width as f64 * if narrow { 4.0 } else { 48.0 };
    let bytes = per_value * data.stored().len() as f64 + per_row * data.n_rows() as f64;
    memory::reserve(bytes, "use a smaller min_samples, or fit a sample of the rows and predict the rest")
}
