//! A graph's tree for each `min_samples`: searched once at the maximum, and lowered from there.

use std::sync::Arc;

use rayon::prelude::*;

use super::cores::CoreDistances;
use super::density_graph::{Cache, DensityGraph};
use super::footprint::{LOWERING_BYTES, RESULT_BYTES, TREE_BYTES};
use super::params::CoreDistance;
use super::tree::SpanningTree;
use super::{Edge, sort};
use crate::engine::{NeighbourLists, Queries, Space};
use crate::parallel::lock;
use crate::{Monitor, Result, memory};

/// Each walk holds one hierarchy, so this bounds the memory however many threads there are.
const MAX_WALKS: usize = 8;

/// The tree for one `min_samples`.
#[derive(Debug, Clone)]
pub(crate) struct Level {
    pub min_samples: usize,
    pub tree: Arc<SpanningTree>,
    /// How many of each item's nearest neighbours include all those within its core distance. `None` if the lists are
    /// too short for that, so that the tree of a smaller `min_samples` needs a search of its own.
    pub depth: Option<usize>,
}

impl Level {
    pub fn search(
        space: &Space,
        lists: &NeighbourLists,
        min_samples: usize,
        core_distance: CoreDistance,
        monitor: &Monitor,
    ) -> Result<Self> {
        monitor.begin("core distances", space.len())?;
        let (cores, depth) = match core_distance {
            CoreDistance::Knn => space.core_distances(lists, min_samples, monitor)?,
            CoreDistance::AllPoints => {
                let items: Vec<u32> = (0..space.len() as u32).collect();
                (space.all_points_cores(Queries::Items, &items, space.scale, monitor)?, None)
            }
        };
        Ok(Self { min_samples, tree: Arc::new(SpanningTree::search(space, lists, cores, monitor)?), depth })
    }
}

impl DensityGraph {
    /// Builds the trees for these values of `min_samples` now, and keeps them in place of any kept before. Their
    /// hierarchies then take no distance, and those of slightly smaller values few. A tree has 32 bytes a row.
    pub fn keep_trees(&self, min_samples: &[usize], monitor: &Monitor) -> Result<()> {
        min_samples.iter().try_for_each(|&value| self.check_min_samples(value))?;
        memory::reserve(32.0 * min_samples.len() as f64 * self.n_items() as f64, "keep fewer trees")?;
        let mut kept = self.walk(min_samples, monitor, |level, _| Ok(level.clone()))?;
        kept.sort_by_key(|level| level.min_samples);
        lock(&self.0.cache).kept = kept;
        Ok(())
    }

    /// The tree in which distances are divided by `alpha`. Its edges are those for core distances `alpha` times as long.
    pub(crate) fn robust_tree(
        &self,
        cores: &CoreDistances,
        alpha: f64,
        monitor: &Monitor,
    ) -> Result<SpanningTree> {
        let scaled = |reduced: f64, factor: f64| cores.scale.reduce(cores.scale.expand(reduced) * factor);
        let longer = cores.reduced.iter().map(|&core| scaled(core, alpha)).collect();
        let shorter =
            |edge: &Edge| Edge::new(edge.a, edge.b, scaled(edge.distance, 1.0 / alpha), &cores.reduced);
        let mut edges = Vec::from_iter(self.source().tree(self, longer, monitor)?.edges.iter().map(shorter));
        sort(&mut edges);
        Ok(SpanningTree { edges, cores: cores.reduced.clone(), scale: cores.scale })
    }

    pub(crate) fn level(&self, min_samples: usize, monitor: &Monitor) -> Result<Level> {
        self.check_min_samples(min_samples)?;
        let Cache { top, recent, .. } = lock(&self.0.cache).clone();
        let top = match top {
            Some(top) => top,
            None => {
                let top = self.source().level(self, self.0.params.max_min_samples, None, monitor)?;
                lock(&self.0.cache).top.insert(top).clone()
            }
        };
        if min_samples == top.min_samples || self.0.params.core_distance == CoreDistance::AllPoints {
            return Ok(Level { min_samples, ..top });
        }
        let above = recent.filter(|recent| recent.min_samples >= min_samples).unwrap_or(top);
        let level = self.lower(&above, min_samples, monitor)?;
        Ok(lock(&self.0.cache).recent.insert(level).clone())
    }

    /// The tree for `min_samples` from that of a value no smaller. The nearer that is, the less is read.
    pub(crate) fn lower(&self, above: &Level, min_samples: usize, monitor: &Monitor) -> Result<Level> {
        let is_nearer = |kept: &&Level| (min_samples..above.min_samples).contains(&kept.min_samples);
        let kept = lock(&self.0.cache).kept.iter().find(is_nearer).cloned();
        let above = kept.as_ref().unwrap_or(above);
        if min_samples == above.min_samples || self.0.params.core_distance == CoreDistance::AllPoints {
            return Ok(Level { min_samples, ..above.clone() });
        }
        self.reserve_per_item(LOWERING_BYTES * (above.depth.unwrap_or(0) / min_samples) as f64)?;
        self.source().level(self, min_samples, Some(above), monitor)
    }

    /// Visits the tree of each `min_samples`, and returns the results in the order given. Each thread walks
    /// down its own share of the values, since a tree is quickest to take from the one just above.
    pub(crate) fn walk<T: Send>(
        &self,
        values: &[usize],
        monitor: &Monitor,
        visit: impl Fn(&Level, &Monitor) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let top = self.level(self.params().max_min_samples, monitor)?;
        let mut places: Vec<usize> = (0..values.len()).collect();
        places.sort_by_key(|&place| std::cmp::Reverse(values[place]));
        monitor.begin("comparing settings", values.len())?;
        let quiet = monitor.quiet();
        let down = |places: &[usize]| {
            let mut level = top.clone();
            let step = |&place: &usize| {
                level = self.lower(&level, values[place], &quiet)?;
                let result = visit(&level, &quiet)?;
                monitor.advance(1).map(|()| (place, result))
            };
            places.iter().map(step).collect::<Result<Vec<_>>>()
        };
        let walks = rayon::current_num_threads().min(MAX_WALKS).min(values.len());
        self.reserve(walks as f64 * TREE_BYTES, walks as f64 * RESULT_BYTES)?;
        let share = |walk: usize| places.iter().copied().skip(walk).step_by(walks).collect::<Vec<_>>();
        let results: Vec<Vec<_>> =
            (0..walks).into_par_iter().map(|walk| down(&share(walk))).collect::<Result<_>>()?;
        let mut results: Vec<(usize, T)> = results.into_iter().flatten().collect();
        results.sort_by_key(|result| result.0);
        Ok(results.into_iter().map(|result| result.1).collect())
    }
}
