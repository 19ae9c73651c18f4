//! Each item's nearest candidates so far, which threads share.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use fearless_simd::Simd;
use rayon::prelude::*;

use super::ranking;
use crate::parallel::{RUN, lock, tabulate};
use crate::simd::{CACHE_LINE, prefetch};

/// A limit that is read late is only too wide, so racing threads change the work and never the result.
pub(super) struct Candidates<'a> {
    pub width: usize,
    rankings: Vec<Mutex<&'a mut [f64]>>,
    /// The bits of the estimate in each ranking's last place.
    limits: Vec<AtomicU32>,
}

impl<'a> Candidates<'a> {
    /// `rankings` are empty ones of this width.
    pub fn new(rankings: &'a mut [f64], width: usize) -> Self {
        let rankings = Vec::from_iter(rankings.chunks_exact_mut(ranking::stride(width)).map(Mutex::new));
        let limits = tabulate(rankings.len(), |_| AtomicU32::new(f32::INFINITY.to_bits()));
        Self { width, rankings, limits }
    }

    #[inline(always)]
    pub fn limit(&self, item: u32) -> f32 {
        f32::from_bits(self.limits[item as usize].load(Relaxed))
    }

    #[inline(always)]
    pub fn prefetch(&self, item: u32) {
        prefetch(&self.limits, item as usize);
    }

    /// Offers each item its candidate, as a [key](ranking::key), and empties the list.
    #[inline(always)]
    pub fn offer_all(&self, simd: impl Simd, offers: &mut Vec<(u32, f64)>) {
        for &(item, _) in &*offers {
            prefetch(&self.rankings, item as usize);
        }
        let mut rest = offers.chunk_by(|a, b| a.0 == b.0);
        let mut ahead = rest.clone().skip(4);
        for offers in &mut rest {
            if let Some(ranking) =
                ahead.next().and_then(|next| self.rankings[next[0].0 as usize].try_lock().ok())
            {
                (0..ranking.len()).step_by(CACHE_LINE / 8).for_each(|at| prefetch(&ranking, at));
            }
            self.offer(simd, offers[0].0, offers.iter().map(|offer| offer.1));
        }
        offers.clear();
    }

    /// Returns the item's new limit.
    #[inline(always)]
    pub fn offer(&self, simd: impl Simd, item: u32, keys: impl IntoIterator<Item = f64>) -> f32 {
        let mut own = lock(&self.rankings[item as usize]);
        for key in keys {
            if !ranking::holds(&own, key) {
                ranking::insert(simd, &mut own, key);
            }
        }
        let limit = ranking::limit(&own, self.width);
        self.limits[item as usize].store(limit.to_bits(), Relaxed);
        limit
    }

    /// An item's candidates, nearest first, with `NONE` in the places that are still empty.
    pub fn of(&self, item: u32) -> Vec<u32> {
        ranking::candidates(&lock(&self.rankings[item as usize])).collect()
    }

    /// The same for each item in turn.
    pub fn lists(&self) -> Vec<u32> {
        let width = self.width;
        let mut lists = vec![0; self.rankings.len() * width];
        lists.par_chunks_mut(width).zip(&self.rankings).with_min_len(RUN).for_each(|(list, ranking)| {
            list.iter_mut().zip(ranking::candidates(&lock(ranking))).for_each(|(slot, item)| *slot = item);
        });
        lists
    }
}
