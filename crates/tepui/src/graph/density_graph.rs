//! The density graph: the one costly step, which every later question is answered from.

use std::any::Any;
use std::sync::{Arc, Mutex, OnceLock};

use super::affinity::{Affinity, PLAIN_NEIGHBOURS};
use super::grid::Grid;
use super::groups::Remembered;
use super::levels::Level;
use super::novelty::Spacing;
use super::params::{CoreDistance, GraphParams};
use super::source::Source;
use crate::data::{Metric, Rows, Scale};
use crate::engine::{NeighbourLists, Space};
use crate::error::require;
use crate::parallel::lock;
use crate::{Error, Monitor, Result};

/// Neighbour lists and one spanning tree, which together hold the hierarchy of every `min_samples`
/// up to a maximum. Cloning is cheap, and threads may share one.
#[derive(Debug, Clone)]
pub struct DensityGraph(pub(super) Arc<Shared>);

#[derive(Debug)]
pub(super) struct Shared {
    pub source: Box<dyn Source>,
    /// `None` for a tree that was given without its rows.
    pub space: Option<Space>,
    pub masses: Arc<Vec<f64>>,
    /// What turns the reduced distances of the trees into true ones.
    pub scale: Scale,
    pub rows: Rows,
    pub params: GraphParams,
    /// Filled or widened on first need. Never locked while computing, and never changes a result.
    pub cache: Mutex<Cache>,
    pub grid: OnceLock<Option<Grid>>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Cache {
    pub lists: Option<Arc<NeighbourLists>>,
    pub affinity: Option<Arc<Affinity>>,
    /// The tree at the maximum, and the last other one asked for.
    pub top: Option<Level>,
    pub recent: Option<Level>,
    /// Those of [`DensityGraph::keep_trees`], ascending.
    pub kept: Vec<Level>,
    pub spacing: Option<Arc<Spacing>>,
    pub groups: Option<Remembered>,
}

impl DensityGraph {
    /// A graph that has asked its source for nothing yet.
    pub(crate) fn new(source: impl Source, space: Space, rows: Rows, params: GraphParams) -> Self {
        Self(Arc::new(Shared {
            source: Box::new(source),
            masses: space.masses.clone(),
            scale: space.scale,
            params: GraphParams { metric: space.metric, ..params },
            space: Some(space),
            rows,
            cache: Mutex::default(),
            grid: OnceLock::new(),
        }))
    }

    pub(crate) fn source(&self) -> &dyn Source {
        &*self.0.source
    }

    /// The source, for the method that brought it.
    pub(crate) fn source_as<S: Source>(&self) -> Option<&S> {
        (self.source() as &dyn Any).downcast_ref()
    }

    /// The items and their distances. It fails for a tree that was [given](crate::Hierarchy::from_tree) without its rows.
    pub fn space(&self) -> Result<&Space> {
        let problem = "this needs the rows themselves, and the hierarchy was made from a spanning tree alone";
        self.0.space.as_ref().ok_or_else(|| Error::Data(problem.into()))
    }

    /// The number of items.
    pub fn n_items(&self) -> usize {
        self.0.masses.len()
    }

    /// The mass of each item: the number, or the total weight, of its rows.
    pub fn masses(&self) -> &[f64] {
        &self.0.masses
    }

    pub(crate) fn total_mass(&self) -> f64 {
        self.masses().iter().sum()
    }

    /// The metric.
    pub fn metric(&self) -> Metric {
        self.0.params.metric
    }

    /// The number of columns of the rows; 0 for a tree that was given without them.
    pub fn n_columns(&self) -> usize {
        self.0.space.as_ref().map_or(0, Space::n_columns)
    }

    pub(crate) fn scale(&self) -> Scale {
        self.0.scale
    }

    /// The rounded columns, if there are any.
    pub(crate) fn grid(&self) -> Option<&Grid> {
        self.0.grid.get_or_init(|| Grid::find(self.source().coordinates(self)?)).as_ref()
    }

    /// Neighbour lists of at least the given width, or of all other items. A given tree has only those that came with it.
    pub fn lists(&self, width: usize, monitor: &Monitor) -> Result<Arc<NeighbourLists>> {
        let width = width.min(self.n_items() - 1);
        let cached = lock(&self.0.cache).lists.clone();
        if let Some(lists) = cached.filter(|lists| lists.width() >= width) {
            return Ok(lists);
        }
        let lists = Arc::new(self.source().lists(self, width, monitor)?);
        let mut cache = lock(&self.0.cache);
        if cache.lists.as_ref().is_none_or(|cached| cached.width() < width) {
            cache.lists = Some(lists.clone());
        }
        Ok(lists)
    }

    /// The [mutual](Affinity::mutual) graph that labels and pairs spread over. It is kept, since they change often.
    pub(crate) fn mutual_affinity(&self, monitor: &Monitor) -> Result<Arc<Affinity>> {
        if let Some(affinity) = lock(&self.0.cache).affinity.clone() {
            return Ok(affinity);
        }
        let lists = self.lists(PLAIN_NEIGHBOURS, monitor)?;
        self.reserve_per_item(super::footprint::AFFINITY_BYTES)?;
        monitor.begin("weighing neighbours", 1)?;
        let affinity = Arc::new(Affinity::mutual(self.space()?, &lists));
        Ok(lock(&self.0.cache).affinity.insert(affinity).clone())
    }

    /// The number of rows that were given, including those that take no part.
    pub fn n_rows(&self) -> usize {
        self.0.rows.len()
    }

    /// The rows that take no part because of a missing or infinite value, or for lack of a direction.
    pub fn missing_rows(&self) -> &[u32] {
        &self.0.rows.missing
    }

    /// The item of each row, or [`NONE`](crate::NONE) for a row that takes no part.
    pub fn item_of_row(&self) -> &[u32] {
        &self.0.rows.item_of_row
    }

    /// What the graph was fitted with.
    pub fn params(&self) -> &GraphParams {
        &self.0.params
    }

    pub(crate) fn rows(&self) -> &Rows {
        &self.0.rows
    }

    pub(crate) fn check_min_samples(&self, min_samples: usize) -> Result<()> {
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
