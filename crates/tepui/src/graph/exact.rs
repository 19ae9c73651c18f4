//! The exact source: neighbours and trees by a search among the rows themselves.

use std::sync::Arc;

use super::density_graph::DensityGraph;
use super::footprint::reserve_fit;
use super::levels::Level;
use super::params::GraphParams;
use super::source::{SavedSource, Source};
use crate::data::{Data, NARROW, Rows, Scale};
use crate::engine::{Engine, MAX_LIST, NeighbourLists, Space};
use crate::error::{refuse, require};
use crate::parallel::indices_where;
use crate::record::Record;
use crate::{Monitor, Result};

/// Terms below 1e-307 are dropped, which in a sum of this size is rounding.
const LEAST_POWER: f64 = 1e-290;
/// The lists that are kept where the core distances need none. They still give most edges of the tree.
const SHORT_LIST: usize = 24;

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
        // Smaller trees are taken from the lists.
        let graph = Self::search(data, params, params.core_neighbours(), monitor)?;
        graph.level(params.max_min_samples, monitor)?;
        Ok(graph)
    }

    /// Checks and indexes the rows, and lists at least `neighbours` for each, exactly. Trees are left until needed.
    pub(crate) fn prepare(
        data: &Data,
        params: &GraphParams,
        neighbours: usize,
        monitor: &Monitor,
    ) -> Result<Self> {
        let GraphParams { metric, engine, .. } = *params;
        params.check()?;
        let own = params.core_neighbours();
        let full = own.max(neighbours).min(data.n_rows());
        // A kd-tree finds a core distance that spans many rows sooner than it lists them, and in no memory.
        let short = if own > MAX_LIST { SHORT_LIST.max(neighbours).min(full) } else { full };
        reserve_fit(data, metric, if data.n_columns() <= NARROW { short } else { full })?;
        let (space, rows) = Space::new(data, metric, full, engine, monitor)?;
        let width = match (&*space.engine, space.scale) {
            (Engine::Tiles(_), _) => full.max(tile_list_width(own.min(full))),
            (Engine::Kd(_), scale) if !matches!(scale, Scale::Power { .. }) => short.max(8),
            _ => full.max(8),
        };
        let graph = Self::new(Exact, space, rows, *params);
        check_underflow(graph.space()?, &*graph.lists(width, monitor)?, own.max(4))?;
        Ok(graph)
    }
}

/// The lists for cores that need so many neighbours. A few more settle most tree edges without a search.
pub(crate) fn tile_list_width(needed: usize) -> usize {
    needed.saturating_add(4).max(12)
}

/// One far row can leave Minkowski's powers of all other differences too small for f64.
fn check_underflow(space: &Space, lists: &NeighbourLists, neighbours: usize) -> Result<()> {
    let (Scale::Power { p, .. }, 3..) = (space.scale, space.len()) else { return Ok(()) };
    // The far row itself is in the lists of a small table.
    let place = neighbours.clamp(1, lists.width().min(space.len() - 2)) - 1;
    let has_vanished = |item: usize| space.reduced(item as u32, lists.of(item)[place]) < LEAST_POWER;
    if !indices_where(space.len(), has_vanished).is_empty() {
        refuse!(
            "at a power of {p}, the distances between near rows vanish beside the largest value in the data; \
             remove extreme values, or use a smaller power or the chebyshev metric"
        );
    }
    Ok(())
}
