//! Neighbour lists with a weight on each arc, and the symmetric graph that they make.

use rayon::prelude::*;

use crate::engine::NeighbourLists;
use crate::parallel::{RUN, row_runs, tabulate};
use crate::simd::CACHE_LINE;

/// The place of an arc that the other end's list does not hold.
const UNRETURNED: u8 = 32;

pub(crate) struct WeightedLists<'a> {
    lists: &'a NeighbourLists,
    k: usize,
    /// For each item, `k` weights.
    weights: Vec<f64>,
    /// For each arc, the place of the arc back in the other end's list.
    twins: Vec<u8>,
}

impl<'a> WeightedLists<'a> {
    /// `weigh(item, weights)` sets a weight for each of the item's first `k` neighbours, at most 32.
    pub fn new(
        lists: &'a NeighbourLists,
        n_items: usize,
        k: usize,
        weigh: &(dyn Fn(usize, &mut [f64]) + Sync),
    ) -> Self {
        let k = k.min(lists.width()).max(1);
        let list = |item: usize| &lists.of(item)[..k.min(lists.of(item).len())];
        let (mut weights, mut twins) = (vec![0.0; n_items * k], vec![0; n_items * k]);
        let rows = weights.par_chunks_mut(k).zip(twins.par_chunks_mut(k)).with_min_len(RUN / 16);
        rows.enumerate().for_each(|(item, (weights, twins))| {
            for &later in list((item + 1).min(n_items - 1)) {
                for at in [0, CACHE_LINE / 4, lists.width() - 1] {
                    lists.prefetch(later as usize, at);
                }
            }
            weigh(item, &mut weights[..list(item).len()]);
            for (twin, &other) in twins.iter_mut().zip(list(item)) {
                let bit = |(place, &back): (usize, &u32)| u32::from(back == item as u32) << place;
                *twin = list(other as usize).iter().enumerate().map(bit).sum::<u32>().trailing_zeros() as u8;
            }
        });
        Self { lists, k, weights, twins }
    }

    /// An item's arcs, as their other ends and their places in `weights`.
    #[inline]
    fn arcs(&self, item: usize) -> impl Iterator<Item = (u32, usize)> {
        self.lists.of(item).iter().copied().zip(item * self.k..(item + 1) * self.k)
    }

    /// The graph as compressed rows: where each item's edges start, and their other ends with `convert(degree, weight)`.
    /// An edge weighs what its two arcs add up to, or `one_way` times its only one, and is left out if that is 0.
    pub fn symmetric<T: Copy + Default + Send>(
        &self,
        one_way: f64,
        convert: impl Fn(f64, f64) -> T + Sync,
    ) -> (Vec<usize>, Vec<(u32, T)>) {
        let (k, n_items) = (self.k, self.weights.len() / self.k);
        let own = |item: usize| {
            let weighed = move |(other, at): (u32, usize)| match self.twins[at] {
                UNRETURNED => (other, one_way * self.weights[at]),
                back => (other, self.weights[at] + self.weights[other as usize * k + usize::from(back)]),
            };
            self.arcs(item).map(weighed).filter(|edge| edge.1 > 0.0)
        };
        let (incoming_starts, incoming) = self.unreturned(one_way);
        let mut starts = tabulate(n_items + 1, |item| match item < n_items {
            true => own(item).count() + incoming_starts[item + 1] - incoming_starts[item],
            false => 0,
        });
        let total = starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let mut edges = vec![(0, T::default()); total];
        row_runs(&starts, &mut edges).into_par_iter().for_each(|(items, edges)| {
            let (mut slots, mut row) = (edges.iter_mut(), Vec::new());
            for item in items {
                let turned = |&at: &usize| ((at / k) as u32, one_way * self.weights[at]);
                row.clear();
                row.extend(own(item));
                row.extend(incoming[incoming_starts[item]..incoming_starts[item + 1]].iter().map(turned));
                let degree = row.iter().map(|edge| edge.1).sum();
                row.iter().zip(&mut slots).for_each(|(edge, slot)| *slot = (edge.0, convert(degree, edge.1)));
            }
        });
        (starts, edges)
    }

    /// The arcs that lead to each item and that it does not return, as compressed rows of places in `weights`.
    fn unreturned(&self, one_way: f64) -> (Vec<usize>, Vec<usize>) {
        let n_items = self.weights.len() / self.k;
        let counts = |at: usize| (self.twins[at] == UNRETURNED) & (one_way * self.weights[at] > 0.0);
        let arcs = || (0..n_items).flat_map(|item| self.arcs(item));
        let mut starts = vec![0; n_items + 1];
        arcs().for_each(|(other, at)| starts[other as usize] += usize::from(counts(at)));
        (1..=n_items).for_each(|item| starts[item] += starts[item - 1]);
        // The arcs that do not count all go to a spare place at the end, which saves a branch that is hard to predict.
        let mut places = vec![0; starts[n_items] + 1];
        let spare = places.len() - 1;
        arcs().for_each(|(other, at)| {
            starts[other as usize] -= usize::from(counts(at));
            places[std::hint::select_unpredictable(counts(at), starts[other as usize], spare)] = at;
        });
        (starts, places)
    }
}
