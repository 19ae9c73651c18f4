//! Equal rows become one item with a mass, in an order that depends on content alone.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::NONE;
use super::points::Points;
use crate::parallel::{RUN, gather, indices_where, runs, tabulate};

/// One step of the content hash: the finaliser of SplitMix64.
#[inline(always)]
pub(crate) fn mix(hash: u64, word: u64) -> u64 {
    let mut bits = hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ word;
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// The rows that take part, grouped by content.
pub(crate) struct Items {
    /// A hash above a row number, sorted so that equal rows are adjacent.
    keys: Vec<u64>,
    /// Where each group starts in `keys`, and where the last one ends.
    starts: Vec<u32>,
}

impl Items {
    pub fn collapse(points: &Points, rows: &[u32], weights: Option<&[f64]>) -> Self {
        let row_of = |key: u64| key as u32 as usize;
        let key = |&row: &u32| u64::from(points.hash(row as usize)) << 32 | u64::from(row);
        let mut keys: Vec<u64> =
            rows.par_iter().with_min_len(if points.narrow().is_some() { RUN } else { 32 }).map(key).collect();
        keys.par_sort_unstable();
        // Equal rows are ordered too, so that their stand-in and the sum of their weights are canonical.
        let rank = |row: usize| match points {
            Points::Vectors(vectors) => {
                (vectors.precedence(row).to_bits(), weights.map(|w| w[row].to_bits()))
            }
            _ => (0, weights.map(|w| w[row].to_bits())),
        };
        keys.par_chunk_by_mut(|a, b| a >> 32 == b >> 32).filter(|run| run.len() > 1).for_each(|run| {
            run.sort_unstable_by(|&a, &b| {
                points
                    .compare(row_of(a), row_of(b))
                    .then_with(|| (rank(row_of(a)), a).cmp(&(rank(row_of(b)), b)))
            });
        });
        let differ = |a: u64, b: u64| a >> 32 != b >> 32 || points.compare(row_of(a), row_of(b)).is_ne();
        let starts =
            indices_where(keys.len() + 1, |at| at == 0 || at == keys.len() || differ(keys[at - 1], keys[at]));
        Self { keys, starts }
    }

    fn rows(&self, group: usize) -> impl Iterator<Item = usize> {
        self.keys[self.starts[group] as usize..self.starts[group + 1] as usize]
            .iter()
            .map(|&key| key as u32 as usize)
    }

    /// The row that stands for each group.
    pub fn representatives(&self) -> Vec<u32> {
        tabulate(self.starts.len() - 1, |group| self.keys[self.starts[group] as usize] as u32)
    }

    /// Numbers the groups in the given order, and returns each one's mass and each row's item.
    pub fn number(&self, order: &[u32], n_rows: usize, weights: Option<&[f64]>) -> (Vec<f64>, Vec<u32>) {
        let item_of_row = tabulate(n_rows, |_| AtomicU32::new(NONE));
        let item_of_group = tabulate(order.len(), |_| AtomicU32::new(NONE));
        runs(order.len(), RUN).for_each(|items| {
            items.for_each(|item| item_of_group[order[item] as usize].store(item as u32, Relaxed));
        });
        let masses = tabulate(order.len(), |group| {
            let mut mass = 0.0;
            for row in self.rows(group) {
                item_of_row[row].store(item_of_group[group].load(Relaxed), Relaxed);
                mass += weights.map_or(1.0, |weights| weights[row]);
            }
            mass
        });
        let are_all_single = weights.is_none() && order.len() == self.keys.len();
        let masses = if are_all_single { masses } else { gather(&masses, 1, order) };
        (masses, item_of_row.into_iter().map(AtomicU32::into_inner).collect())
    }
}
