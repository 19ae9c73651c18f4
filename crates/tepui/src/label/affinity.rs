//! A weighted, symmetric graph on the neighbour lists, which every method that spreads labels shares.

use rayon::prelude::*;

use crate::data::ClassCounts;
use crate::neighbours::NeighbourLists;
use crate::parallel::RUN;

/// Compressed rows of (neighbour, weight), in ascending neighbours.
#[derive(Debug, Clone)]
pub(crate) struct Affinity {
    starts: Vec<usize>,
    arcs: Vec<(u32, f64)>,
}

impl Affinity {
    /// `weigh(item, weights)` sets a weight for each of the item's first `k` neighbours. An edge then
    /// weighs what its two arcs add up to, and is left out if that is 0.
    pub fn new(
        lists: &NeighbourLists,
        n_items: usize,
        k: usize,
        weigh: impl Fn(usize, &mut [f64]) + Sync,
    ) -> Self {
        let k = k.min(lists.width()).max(1);
        let list = |item: usize| &lists.of(item)[..k.min(lists.of(item).len())];
        let mut weights = vec![0.0; n_items * k];
        let rows = weights.par_chunks_mut(k).with_min_len(RUN / 16).enumerate();
        rows.for_each(|(item, weights)| weigh(item, &mut weights[..list(item).len()]));
        let arcs_of = |item: usize| list(item).iter().zip(&weights[item * k..]).filter(|arc| *arc.1 > 0.0);

        let mut starts = vec![0; n_items + 1];
        for item in 0..n_items {
            arcs_of(item)
                .for_each(|(&other, _)| [item, other as usize].into_iter().for_each(|end| starts[end] += 1));
        }
        (1..=n_items).for_each(|item| starts[item] += starts[item - 1]);
        let mut arcs = vec![(0, 0.0); starts[n_items]];
        for item in 0..n_items {
            for (&other, &weight) in arcs_of(item) {
                for (from, to) in [(item, other), (other as usize, item as u32)] {
                    starts[from] -= 1;
                    arcs[starts[from]] = (to, weight);
                }
            }
        }
        let mut graph = Self { starts, arcs };
        graph.merge_twins();
        graph
    }

    fn merge_twins(&mut self) {
        let (mut rows, mut rest) = (Vec::with_capacity(self.len()), &mut self.arcs[..]);
        for ends in self.starts.windows(2) {
            let row;
            (row, rest) = rest.split_at_mut(ends[1] - ends[0]);
            rows.push(row);
        }
        rows.into_par_iter().with_min_len(RUN / 16).for_each(|row| row.sort_unstable_by_key(|arc| arc.0));
        let mut kept = 0;
        for item in 0..self.len() {
            let row = self.starts[item]..self.starts[item + 1];
            self.starts[item] = kept;
            for at in row {
                if kept > self.starts[item] && self.arcs[kept - 1].0 == self.arcs[at].0 {
                    self.arcs[kept - 1].1 += self.arcs[at].1;
                } else {
                    (self.arcs[kept], kept) = (self.arcs[at], kept + 1);
                }
            }
        }
        self.arcs.truncate(kept);
        self.starts.pop();
        self.starts.push(kept);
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
    pub fn tapered(space: &crate::Space, lists: &NeighbourLists, k: usize) -> Self {
        Self::new(lists, space.len(), k, |item, weights| {
            weights
                .iter_mut()
                .zip(lists.of(item))
                .for_each(|(to, &other)| *to = space.distance(item as u32, other));
            Self::taper(weights, 4.0);
        })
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

    /// Whether a path leads from each item to a labelled one.
    pub fn connected_to(&self, counts: &ClassCounts) -> Vec<bool> {
        let mut reached = vec![false; self.len()];
        let mut pending: Vec<u32> = counts.entries.iter().map(|entry| entry.0).collect();
        pending.iter().for_each(|&item| reached[item as usize] = true);
        while let Some(item) = pending.pop() {
            let others = self.of(item as usize).iter().map(|arc| arc.0);
            pending.extend(others.filter(|&other| !std::mem::replace(&mut reached[other as usize], true)));
        }
        reached
    }

    pub fn degree(&self, item: usize) -> f64 {
        self.of(item).iter().map(|arc| arc.1).sum()
    }
}
