//! Each item's nearest denser item.

use rayon::prelude::*;

use crate::data::NONE;
use crate::graph::{NeighbourLists, Queries, Space, is_higher};
use crate::parallel::{RUN, indices_where, runs, tabulate};
use crate::{Monitor, Result};

/// The decision graph of the items.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Uphill {
    pub densities: Vec<f64>,
    /// `NONE` for the densest item, and for the densest in each piece of a sparse distance graph.
    pub parents: Vec<u32>,
    /// The distance to the parent; without one, the item's largest finite distance.
    pub deltas: Vec<f64>,
}

impl Uphill {
    pub fn new(
        space: &Space,
        lists: &NeighbourLists,
        densities: Vec<f64>,
        monitor: &Monitor,
    ) -> Result<Self> {
        let denser = |item: u32, other: u32| is_higher(&densities, other, item);
        let listed = |item: usize| lists.of(item).iter().copied().find(|&other| denser(item as u32, other));
        let mut parents = tabulate(space.len(), |item| listed(item).unwrap_or(NONE));
        let peaks = indices_where(space.len(), |item| parents[item] == NONE);
        monitor.begin("nearest denser rows", peaks.len())?;
        for (&peak, parent) in peaks.iter().zip(space.nearest_higher(&peaks, &densities, monitor)?) {
            parents[peak as usize] = parent;
        }
        let mut deltas = tabulate(space.len(), |item| space.distance(item as u32, parents[item]));
        let roots = indices_where(space.len(), |item| deltas[item].is_infinite());
        for (&root, farthest) in roots.iter().zip(space.farthest(&roots, monitor)?) {
            (parents[root as usize], deltas[root as usize]) = (NONE, space.scale.expand(farthest));
        }
        Ok(Self { densities, parents, deltas })
    }

    pub fn is_denser(&self, item: u32, than: u32) -> bool {
        is_higher(&self.densities, item, than)
    }

    /// The `count` items of the highest score, in that order. Those without a parent come first.
    pub fn ranked_by(&self, score: impl Fn(usize) -> f64 + Sync, count: usize) -> Vec<u32> {
        // A root with a delta of 0 has no other item at a finite distance, so it gets no priority as a centre.
        let follows = |item: usize| self.parents[item] != NONE || self.deltas[item] == 0.0;
        let best = |mut entries: Vec<(bool, u64, u32)>| {
            if count < entries.len() {
                entries.select_nth_unstable(count);
                entries.truncate(count);
            }
            entries
        };
        let in_run = |items: std::ops::Range<usize>| {
            best(items.map(|item| (follows(item), !score(item).to_bits(), item as u32)).collect())
        };
        let mut ranked = best(runs(self.parents.len(), 16 * RUN).map(in_run).collect::<Vec<_>>().concat());
        ranked.sort_unstable();
        ranked.into_iter().map(|entry| entry.2).collect()
    }
}

/// For each new row, the nearest item that is denser, or `NONE`. `ids` ascend.
pub(crate) fn nearest_denser(
    space: &Space,
    uphill: &Uphill,
    queries: Queries,
    (ids, densities): (&[u32], &[f64]),
    monitor: &Monitor,
) -> Result<Vec<u32>> {
    let mut by_id = vec![0.0; ids.last().map_or(0, |&last| last as usize + 1)];
    ids.iter().zip(densities).for_each(|(&id, &density)| by_id[id as usize] = density);
    let denser = |id: u32, item: u32| uphill.densities[item as usize] >= by_id[id as usize];
    Ok(space.closest(queries, ids, denser, monitor)?.into_iter().map(|found| found.1).collect())
}
