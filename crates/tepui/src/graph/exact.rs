//! The exact source: neighbours and trees by a search among the rows themselves.

use std::sync::Arc;

use super::density_graph::DensityGraph;
use super::levels::Level;
use super::params::{CoreDistance, GraphParams};
use super::source::{SavedSource, Source};
use crate::data::{Data, Metric, NARROW, Rows, Values};
use crate::engine::{Engine, Space};
use crate::error::require;
use crate::record::Record;
use crate::{Monitor, Result, memory};

#[derive(Debug)]
pub(crate) struct Exact;

impl Source for Exact {
    fn level(
        &self,
        graph: &DensityGraph,
        min_samples: usize,
        above: Option<&Level>,
        monitor: &Monitor,
    ) -> Result<Level> {
        let (space, lists) = (graph.space()?, graph.lists(0, monitor)?);
        let Some(Level { tree: above, depth: Some(depth), .. }) = above else {
            return Level::search(space, &lists, min_samples, graph.params().core_distance, monitor);
        };
        let (cores, own_depth) = space.core_distances(&lists, min_samples, monitor)?;
        let tree = Arc::new(above.lowered(space, &lists, *depth, cores, monitor)?);
        Ok(Level { min_samples, tree, depth: own_depth })
    }
}

impl SavedSource for Exact {
    const ITEMS_ARE_ROWS: bool = true;

    fn load(_: &mut Record, _: &GraphParams, _: &Space, _: &Rows) -> Result<Self> {
        Ok(Self)
    }
}

impl DensityGraph {
    /// Finds the neighbours of every row, and the spanning tree at the maximum `min_samples`.
    pub fn fit(data: &Data, params: &GraphParams, monitor: &Monitor) -> Result<Self> {
        require!(params.max_min_samples >= 1, "max_min_samples", "must be at least 1, got 0");
        let graph = Self::prepare(data, params, 0, monitor)?;
        graph.level(params.max_min_samples, monitor)?;
        Ok(graph)
    }

    /// Checks and indexes the rows, and lists at least `neighbours` for each. Trees are left until needed.
    pub(crate) fn prepare(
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
        let graph = Self::new(Exact, space, rows, *params);
        let least =
            if let Engine::Tiles(_) = *graph.space()?.engine { tile_list_width(own.min(width)) } else { 8 };
        graph.lists(width.max(least), monitor)?;
        Ok(graph)
    }
}

/// The lists for cores that need so many neighbours. A few more settle most tree edges without a search.
pub(crate) fn tile_list_width(needed: usize) -> usize {
    needed.saturating_add(4).max(12)
}

/// The peak of a fit: the items' copy and their codes, the lists or the candidates for them, and the trees.
fn reserve(data: &Data, metric: Metric, width: usize) -> Result<()> {
    let narrow = data.n_columns() <= NARROW;
    let per_value = match (metric, data.stored()) {
        (Metric::Precomputed | Metric::Hamming | Metric::Jaccard, _) => 0.25,
        _ if narrow => 20.0,
        (_, Values::F32(_)) => 5.0,
        (_, _) => 9.0,
    };
    let per_row = 120.0 + width as f64 * if narrow { 4.0 } else { 48.0 };
    let bytes = per_value * data.stored().len() as f64 + per_row * data.n_rows() as f64;
    memory::reserve(bytes, "use a smaller min_samples, or fit a sample of the rows and predict the rest")
}
