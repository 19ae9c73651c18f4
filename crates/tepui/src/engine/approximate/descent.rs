//! A pass over the neighbours of neighbours, as in NN-descent (Dong, Charikar and Li, 2011).

use rayon::prelude::*;

use super::candidates::Candidates;
use super::codes::ShortCodes;
use super::ranking::key;
use crate::data::NONE;
use crate::parallel::{RUN, runs};
use crate::simd::{prefetch, vectorized};
use crate::{Monitor, Result};

/// The slots of the table that drops a repeated candidate. One that it forgets is only compared again.
const SEEN: usize = 4096;
/// Codes lie anywhere in memory, so they are asked for this many candidates early.
const CODES_AHEAD: usize = 8;
/// How far the list of the first neighbour is read, and that of each next one. The product of the two ranks is about
/// level, as is the chance of a find. Twice as many candidates cost more than the same time in further cells gains.
const DEPTHS: [usize; 18] = [18, 13, 10, 8, 6, 5, 4, 4, 3, 3, 2, 2, 2, 1, 1, 1, 1, 1];

/// Compares each item with the nearest neighbours of its neighbours, in the lists as they were before the pass.
pub(super) fn descend(codes: &ShortCodes, candidates: &Candidates, monitor: &Monitor) -> Result<()> {
    let width = candidates.width;
    let lists = candidates.lists();
    let list = |item: u32| &lists[item as usize * width..][..width];
    runs(codes.len(), RUN / 4).try_for_each(|items| {
        let (mut seen, mut fresh) = (vec![u64::MAX; SEEN], vec![0; DEPTHS.iter().sum::<usize>() + 1]);
        let (mut own, mut waiting, count) = (Vec::new(), Vec::new(), items.len());
        for item in items.map(|item| item as u32) {
            let mut is_new = |other: u32| {
                let pair = u64::from(item) << 32 | u64::from(other);
                std::mem::replace(&mut seen[other as usize % SEEN], pair) != pair
            };
            list(item).iter().chain(&[item]).for_each(|&other| _ = is_new(other));
            for &next in lists.iter().skip((item as usize + 1) * width).take(DEPTHS.len()) {
                prefetch(&lists, next as usize * width);
            }
            let mut n_fresh = 0;
            for (&neighbour, &depth) in list(item).iter().zip(&DEPTHS).filter(|step| *step.0 != NONE) {
                for &other in &list(neighbour)[..depth] {
                    fresh[n_fresh] = other;
                    n_fresh += usize::from(is_new(other) & (other != NONE) & (other != item));
                }
            }
            let (fresh, limit) = (&fresh[..n_fresh], candidates.limit(item));
            vectorized!(simd => {
                for (at, &other) in fresh.iter().enumerate() {
                    if let Some(&later) = fresh.get(at + CODES_AHEAD) {
                        codes.prefetch(later);
                        candidates.prefetch(later);
                    }
                    let estimate = codes.estimate(item, other);
                    if estimate <= limit {
                        own.push(key(estimate, other));
                    }
                    if estimate <= candidates.limit(other) {
                        waiting.push((other, key(estimate, item)));
                    }
                }
                candidates.offer(simd, item, own.drain(..));
                if waiting.len() >= 256 {
                    candidates.offer_all(simd, &mut waiting);
                }
            });
        }
        vectorized!(simd => candidates.offer_all(simd, &mut waiting));
        monitor.advance(count)
    })
}
