//! A weighted, symmetric graph on the neighbour lists, which every method that spreads labels shares.

use rayon::prelude::*;

use super::weighted_lists::WeightedLists;
use crate::data::{ClassCounts, NONE};
use crate::engine::{NeighbourLists, Space};
use crate::parallel::{for_each_row, indices_where, runs};

pub(crate) const PLAIN_NEIGHBOURS: usize = 10;
pub(crate) const PLAIN_STEEPNESS: f64 = 4.0;
/// An arc that its other end does not return mostly points at a hub or across a border.
const ONE_WAY: f64 = 0.1;

/// Compressed rows of (neighbour, weight).
#[derive(Debug, Clone)]
pub(crate) struct Affinity {
    starts: Vec<usize>,
    arcs: Vec<(u32, f64)>,
}

impl Affinity {
    /// The graph of the [`WeightedLists`] with these arguments.
    pub fn new(
        lists: &NeighbourLists,
        n_items: usize,
        (k, one_way): (usize, f64),
        weigh: impl Fn(usize, &mut [f64]) + Sync,
    ) -> Self {
        let (starts, arcs) =
            WeightedLists::new(lists, n_items, k, &weigh).symmetric(one_way, |_, weight| weight);
        Self { starts, arcs }
    }

    /// The same arcs, each with its other end and its weight passed through `convert(item)`.
    pub fn map<T: Copy + Default + Send, F: Fn(u32, f64) -> T>(
        &self,
        convert: impl Fn(usize) -> F + Sync,
    ) -> Vec<(u32, T)> {
        let mut arcs = vec![(0, T::default()); self.arcs.len()];
        for_each_row(&self.starts, &mut arcs, |item, row| {
            let convert = convert(item);
            row.iter_mut().zip(self.of(item)).for_each(|(slot, arc)| *slot = (arc.0, convert(arc.0, arc.1)));
        });
        arcs
    }

    /// Self-tuning Gaussian weights, `exp(-steepness d² / d_k²)`, from distances in ascending order.
    pub fn taper(distances: &mut [f64], steepness: f64) {
        let farthest = distances.iter().rev().copied().find(|distance| distance.is_finite()).unwrap_or(0.0);
        for distance in distances {
            *distance = if *distance > 0.0 {
                libm::exp(-steepness * (*distance / farthest).min(1e3).powi(2))
            } else {
                1.0
            };
        }
    }

    /// The graph of [`taper`](Self::taper) weights.
    pub fn tapered(space: &Space, lists: &NeighbourLists, arcs: (usize, f64), steepness: f64) -> Self {
        Self::new(lists, space.len(), arcs, |item, weights| {
            weights
                .iter_mut()
                .zip(lists.of(item))
                .for_each(|(to, &other)| *to = space.distance(item as u32, other));
            Self::taper(weights, steepness);
        })
    }

    /// The graph that plain diffusion runs on.
    pub fn plain(space: &Space, lists: &NeighbourLists) -> Self {
        Self::tapered(space, lists, (PLAIN_NEIGHBOURS, 1.0), PLAIN_STEEPNESS)
    }

    /// The graph in which neighbours that list each other count most.
    pub fn mutual(space: &Space, lists: &NeighbourLists) -> Self {
        Self::tapered(space, lists, (PLAIN_NEIGHBOURS, ONE_WAY), 3.0)
    }

    /// The graph of `count` sets of items, given each item's set. Edges within a set are dropped, and the others add up.
    pub fn contracted(&self, set_of: &[u32], count: usize) -> Self {
        // The items of each set, as a chain.
        let (mut firsts, mut nexts) = (vec![NONE; count], vec![NONE; set_of.len()]);
        for (item, &set) in set_of.iter().enumerate().rev() {
            nexts[item] = std::mem::replace(&mut firsts[set as usize], item as u32);
        }
        let edges_of = |sets: std::ops::Range<usize>| {
            // Where each other set is among `arcs`. A place before the present set's first is stale.
            let (mut places, mut arcs, mut ends) =
                (vec![usize::MAX; count], Vec::<(u32, f64)>::new(), Vec::new());
            for set in sets {
                let (start, mut item) = (arcs.len(), firsts[set]);
                while item != NONE {
                    for &(other, weight) in self.of(item as usize) {
                        let other = set_of[other as usize];
                        let place = &mut places[other as usize];
                        if (start..arcs.len()).contains(place) {
                            arcs[*place].1 += weight;
                        } else if other as usize != set {
                            *place = arcs.len();
                            arcs.push((other, weight));
                        }
                    }
                    item = nexts[item as usize];
                }
                ends.push(arcs.len());
            }
            (arcs, ends)
        };
        let mut all = Self { starts: vec![0], arcs: Vec::new() };
        for (arcs, ends) in runs(count, count.div_ceil(32).max(64)).map(edges_of).collect::<Vec<_>>() {
            all.starts.extend(ends.iter().map(|end| all.arcs.len() + end));
            all.arcs.extend(arcs);
        }
        all
    }

    /// Breadth first from the items that have an owner, gives each that has `NONE` the owner that reaches it first. A step
    /// from one item to another is taken only if `is_open(item, other)`.
    pub fn flood(&self, owners: &mut [u32], is_open: impl Fn(usize, usize) -> bool) {
        let sources = indices_where(owners.len(), |item| owners[item] != NONE);
        self.flood_from(sources, owners, is_open);
    }

    /// The same from the items in `queue` alone.
    pub fn flood_from(
        &self,
        mut queue: Vec<u32>,
        owners: &mut [u32],
        is_open: impl Fn(usize, usize) -> bool,
    ) {
        let mut next = 0;
        while let Some(item) = queue.get(next).map(|&item| item as usize) {
            for &(other, _) in self.of(item) {
                if owners[other as usize] == NONE && is_open(item, other as usize) {
                    owners[other as usize] = owners[item];
                    queue.push(other);
                }
            }
            next += 1;
        }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Where each item's arcs start, and where the last one's end.
    pub fn starts(&self) -> &[usize] {
        &self.starts
    }

    #[inline(always)]
    pub fn of(&self, item: usize) -> &[(u32, f64)] {
        &self.arcs[self.starts[item]..self.starts[item + 1]]
    }

    /// The fewest edges from each item to a labelled one; `NONE` if no path leads there.
    pub fn hops_from(&self, counts: &ClassCounts) -> Vec<u32> {
        let mut hops = vec![NONE; self.len()];
        let mut level: Vec<u32> = counts.entries.iter().map(|entry| entry.0).collect();
        level.iter().for_each(|&item| hops[item as usize] = 0);
        while !level.is_empty() {
            // In order, so that the rows are read as they lie in memory.
            level.sort_unstable();
            for item in std::mem::take(&mut level) {
                for &(other, _) in self.of(item as usize) {
                    if hops[other as usize] == NONE {
                        hops[other as usize] = hops[item as usize] + 1;
                        level.push(other);
                    }
                }
            }
        }
        hops
    }

    pub fn degree(&self, item: usize) -> f64 {
        self.of(item).iter().map(|arc| arc.1).sum()
    }
}
