//! HDBSCAN with graph smoothing inside it, and when to use that.

use std::sync::Arc;

use super::estimator::Hdbscan;
use super::size::Size;
use super::sweep::{Sweep, SweepParams};
use crate::clustering::TOPIC_NEIGHBOURS;
use crate::data::{Data, Guidance, Metric};
use crate::graph::{CoreDistance, CoreDistances, DensityGraph, GraphParams, SpanningTree};
use crate::hierarchy::{Hierarchy, Smoothed, check_cluster_size};
use crate::methods::smoothing::{check_components, is_wide, natural_metric};
use crate::params::{Scalar, Value};
use crate::{Monitor, Result};

/// The automatic sizes in the layout. They only shape the leaves, which are then merged, so small ones suit all data.
const MIN_SAMPLES: usize = 4;
const MIN_CLUSTER_SIZE: usize = 8;
/// The leaves have formed by then. From 35 to 100 rounds score alike.
const ROUNDS: usize = 50;
/// With fewer rows, each one's neighbours are a good part of all, and the layout has little to go by.
const ENOUGH_ROWS: usize = 200;

/// Whether clusters are found through a layout of the k-nearest-neighbour graph, as embeddings need.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Smooth {
    /// Exact HDBSCAN* on the rows as they are.
    #[default]
    Never,
    /// The dense groups of the layout, merged on the graph of the rows as they are.
    Always,
    /// Smooths 200 or more rows of 32 or more columns, under the Euclidean, cosine or correlation metric, unless
    /// a distance or the all-points core distance is asked for.
    Auto,
}

impl Scalar for Smooth {
    fn expected() -> String {
        "True, False or \"auto\"".into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Bool(false) => Some(Self::Never),
            Value::Bool(true) => Some(Self::Always),
            Value::Text(word) if word == "auto" => Some(Self::Auto),
            _ => None,
        }
    }

    fn to_value(&self) -> Value {
        match self {
            Self::Never => Value::Bool(false),
            Self::Always => Value::Bool(true),
            Self::Auto => Value::Text("auto".into()),
        }
    }
}

impl Hdbscan {
    /// Whether a fit of these rows would be smoothed.
    pub fn smooths(&self, data: &Data) -> bool {
        match self.smooth {
            Smooth::Never => false,
            Smooth::Always => true,
            Smooth::Auto => {
                is_wide(data)
                    && data.n_rows() >= ENOUGH_ROWS
                    && matches!(self.metric, Metric::Euclidean | Metric::Cosine | Metric::Correlation)
                    && self.selection.epsilon == 0.0
                    && self.shaping_parameter().is_none()
                    && self.core_distance == CoreDistance::Knn
            }
        }
    }

    /// The same estimator, with smoothing decided for these rows. With `chooses_metric`, rows that are smoothed also
    /// get their [natural metric](natural_metric).
    pub fn suited_to(self, data: &Data, chooses_metric: bool) -> Self {
        if !self.smooths(data) {
            return Self { smooth: Smooth::Never, ..self };
        }
        let metric = if chooses_metric { natural_metric(data) } else { self.metric };
        Self { smooth: Smooth::Always, metric, ..self }
    }

    pub(super) fn smoothed_hierarchy(&self, data: &Data, monitor: &Monitor) -> Result<Hierarchy> {
        let min_samples = self.min_samples.unwrap_or(self.min_cluster_size);
        let params = GraphParams::new(self.metric, min_samples.fixed().unwrap_or(MIN_SAMPLES));
        let params = params.searching(self.suited_to(data, false).search());
        let graph = DensityGraph::search(data, &params, TOPIC_NEIGHBOURS, monitor)?;
        let smoothed = SmoothedGraph::new(&graph, self.n_components, self.core_distance, monitor)?;
        smoothed.hierarchy(min_samples, self.min_cluster_size, monitor)
    }
}

/// A graph together with that of its layout, from which the topics of any sizes follow without another layout.
#[derive(Debug, Clone)]
pub struct SmoothedGraph {
    graph: DensityGraph,
    /// Its rows are the positions of the items of `graph`.
    layout: DensityGraph,
}

impl SmoothedGraph {
    /// Lays the graph out in `n_components` dimensions, where density is measured by `core_distance`.
    pub fn new(
        graph: &DensityGraph,
        n_components: usize,
        core_distance: CoreDistance,
        monitor: &Monitor,
    ) -> Result<Self> {
        check_components(n_components)?;
        graph.lists(TOPIC_NEIGHBOURS, monitor)?;
        let positions = graph.smooth(n_components, ROUNDS, monitor)?.positions;
        let most = graph.params().max_min_samples.min(graph.n_items());
        let params = GraphParams { core_distance, ..GraphParams::new(Metric::Euclidean, most) };
        let layout = DensityGraph::fit(&Data::dense(&positions[..], n_components)?, &params, monitor)?;
        Ok(Self { graph: graph.clone(), layout })
    }

    /// The hierarchy of the rows as given, whose [`clusters`](Hierarchy::clusters) are topics.
    pub fn hierarchy(
        &self,
        min_samples: Size,
        min_cluster_size: Size,
        monitor: &Monitor,
    ) -> Result<Hierarchy> {
        let Self { graph, .. } = self;
        let samples = min_samples.fixed().unwrap_or(MIN_SAMPLES.min(graph.params().max_min_samples));
        let size = min_cluster_size.fixed().unwrap_or(MIN_CLUSTER_SIZE);
        graph.check_min_samples(samples)?;
        check_cluster_size(size)?;
        // The rows' own spanning tree costs a second pass, so it is left until it is needed.
        let space = graph.space()?;
        let reduced = space.core_distances(&*graph.lists(0, monitor)?, samples, monitor)?.0.into();
        let cores = CoreDistances { min_samples: samples, reduced, scale: space.scale };
        let mut hierarchy = Hierarchy::of_cores(graph, cores, size, monitor)?;
        let is_automatic = min_samples == Size::Auto || min_cluster_size == Size::Auto;
        hierarchy.automatic = is_automatic.then_some(min_cluster_size.fixed().unwrap_or(0));
        hierarchy.smoothed = Some(self.smoothed(samples, monitor)?);
        Ok(hierarchy)
    }

    /// The topics for each `min_samples`, exactly as separate fits would give them.
    pub fn sweep(&self, params: &SweepParams, guidance: Guidance, monitor: &Monitor) -> Result<Sweep> {
        self.graph.sweep_through(Some(self), params, guidance, monitor)
    }

    /// The spanning tree of the layout, in which each item counts as one row.
    pub(super) fn smoothed(&self, min_samples: usize, monitor: &Monitor) -> Result<Arc<Smoothed>> {
        let n_items = self.graph.n_items();
        let edges = self.layout.hierarchy(min_samples.min(n_items), 2, monitor)?.spanning_tree();
        let edges = edges.into_iter().map(|(a, b, weight)| (a as u32, b as u32, weight));
        Ok(Arc::new(Smoothed { tree: SpanningTree::from_edges(n_items, edges)? }))
    }
}
