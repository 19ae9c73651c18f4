//! For each item of a block, the others that may still be among its nearest.
//!
//! Distances are taken only once the pass is over, by when most candidates have been ruled out by their bounds,
//! and only for candidates whose bounds leave their order open. Taking in a hit needs no branch on its value.

use fearless_simd::{prelude::*, u32x16};

use crate::engine::space::Space;
use crate::engine::tiles::Hit;
use crate::simd::vectorized;

const LANES: usize = 16;
/// Hits are taken in so many at a time, against the limits from those before.
const AT_ONCE: usize = 512;

/// The top half of a distance's bits. It orders as the distance does, in half the memory.
fn coarse(distance: f64) -> u32 {
    (distance.to_bits() >> 32) as u32
}

/// An item in the list of the owner at `place`, with coarse bounds on its distance.
#[derive(Clone, Copy, Default)]
pub(crate) struct Candidate {
    pub place: u32,
    pub item: u32,
    lower: u32,
    upper: u32,
}

pub(crate) struct Shortlists<'a> {
    pub owners: &'a [u32],
    width: usize,
    /// For each owner a zero, and then the least upper bounds so far, ascending, in whole vectors.
    uppers: Vec<u32>,
    /// Of those, the one in the list's last place.
    limits: Vec<u32>,
    candidates: Vec<Candidate>,
    /// The number of candidates at which they are next thinned out.
    room: usize,
}

impl<'a> Shortlists<'a> {
    pub fn new(owners: &'a [u32], width: usize) -> Self {
        let (far, room) = (coarse(f64::INFINITY), 2 * width * owners.len());
        let mut uppers = vec![far; width.next_multiple_of(LANES) + 1];
        uppers[0] = 0;
        let (uppers, limits) = (uppers.repeat(owners.len()), vec![far; owners.len()]);
        Self { owners, width, uppers, limits, candidates: Vec::with_capacity(room + AT_ONCE), room }
    }

    #[inline(always)]
    fn stride(&self) -> usize {
        self.width.next_multiple_of(LANES) + 1
    }

    /// For owners that have neighbours already, at the ascending distances that `known` gives.
    pub fn bounded_by<Known: Iterator<Item = f64>>(mut self, known: impl Fn(u32) -> Known) -> Self {
        (0..self.owners.len()).for_each(|place| self.bound(place, known(self.owners[place]).map(coarse)));
        self
    }

    fn bound(&mut self, place: usize, ascending: impl Iterator<Item = u32>) {
        let first = place * self.stride() + 1;
        let uppers = &mut self.uppers[first..][..self.width];
        uppers.iter_mut().zip(ascending).for_each(|(upper, bound)| *upper = bound);
        self.limits[place] = uppers[self.width - 1];
    }

    /// For each owner, the reduced distance beyond which nothing can enter its list.
    pub fn limits(&self) -> impl Iterator<Item = f64> {
        // Capped as bits: beyond infinity lie signalling NaNs, which `min` passes on under NEON.
        let top = |&limit: &u32| (u64::from(limit) << 32 | u64::from(u32::MAX)).min(f64::INFINITY.to_bits());
        self.limits.iter().map(top).map(f64::from_bits)
    }

    /// Takes in hits whose columns are the owners, and whose rows are the given items.
    pub fn offer_rows(&mut self, hits: &[Hit], rows: &[u32], space: &Space) {
        self.offer(hits, |hit| (hit.column, rows[hit.row as usize]), space);
    }

    /// The other way round.
    pub fn offer_columns(&mut self, hits: &[Hit], columns: &[u32], space: &Space) {
        self.offer(hits, |hit| (hit.row, columns[hit.column as usize]), space);
    }

    /// `ends` gives the owner's place, and the other item.
    fn offer(&mut self, hits: &[Hit], ends: impl Fn(&Hit) -> (u32, u32), space: &Space) {
        for hits in hits.chunks(AT_ONCE) {
            if self.candidates.len() > self.room {
                self.make_room(space);
            }
            let (first, stride) = (self.candidates.len(), self.stride());
            self.candidates.resize(first + hits.len(), Candidate::default());
            let mut end = first;
            for hit in hits {
                let ((place, item), lower) = (ends(hit), coarse(hit.lower));
                self.candidates[end] = Candidate { place, item, lower, upper: coarse(hit.upper) };
                end += usize::from(
                    (lower <= self.limits[place as usize]) & (item != self.owners[place as usize]),
                );
            }
            self.candidates.truncate(end);
            vectorized!(simd => for candidate in &self.candidates[first..] {
                let uppers = &mut self.uppers[candidate.place as usize * stride..][..stride];
                insert(simd, uppers, candidate.upper);
                self.limits[candidate.place as usize] = uppers[self.width];
            });
        }
    }

    fn make_room(&mut self, space: &Space) {
        self.prune();
        if self.candidates.len() > (4 * self.width + 64) * self.owners.len() {
            self.settle(space);
        }
        self.room = self.room.max(self.candidates.len() * 3 / 2);
        self.candidates.reserve_exact(self.room + AT_ONCE - self.candidates.len());
    }

    /// Drops the candidates that their bounds rule out, and returns the others.
    pub fn prune(&mut self) -> &[Candidate] {
        let mut kept = 0;
        for at in 0..self.candidates.len() {
            let candidate = self.candidates[at];
            self.candidates[kept] = candidate;
            kept += usize::from(candidate.lower <= self.limits[candidate.place as usize]);
        }
        self.candidates.truncate(kept);
        &self.candidates
    }

    /// Keeps each owner's nearest, and returns them owner by owner, nearest first.
    pub fn settle(&mut self, space: &Space) -> &[Candidate] {
        self.prune();
        let (mut waiting, mut nearest) = (std::mem::take(&mut self.candidates), Vec::new());
        waiting
            .sort_unstable_by_key(|candidate| u64::from(candidate.place) << 32 | u64::from(candidate.lower));
        self.candidates.reserve_exact(waiting.len().min(self.width * self.owners.len()));
        for list in waiting.chunk_by(|a, b| a.place == b.place) {
            let place = list[0].place as usize;
            rank(list, self.width, |item| space.reduced(self.owners[place], item), &mut nearest);
            if nearest.get(self.width - 1).is_some_and(|last| last.1.upper < self.limits[place]) {
                self.bound(place, nearest.iter().map(|ranked| ranked.1.upper));
            }
            self.candidates.extend(nearest.iter().map(|ranked| ranked.1));
        }
        &self.candidates
    }
}

/// Puts `value` in its place among the ascending values that follow a zero. The last one falls off.
#[inline(always)]
fn insert<S: Simd>(simd: S, ascending: &mut [u32], value: u32) {
    for first in (0..ascending.len() - 1).step_by(LANES).rev() {
        let before = u32x16::from_slice(simd, &ascending[first..][..LANES]);
        let own = &mut ascending[first + 1..][..LANES];
        u32x16::from_slice(simd, own).min(before.max(u32x16::splat(simd, value))).store_slice(own);
    }
}

/// Fills `nearest` with the first `width` of one owner's candidates, which come by ascending lower bound. Each has
/// a key that orders as its distance does.
fn rank(
    candidates: &[Candidate],
    width: usize,
    distance: impl Fn(u32) -> f64,
    nearest: &mut Vec<(u64, Candidate)>,
) {
    nearest.clear();
    let mut highest = None;
    for (at, &candidate) in candidates.iter().enumerate() {
        if nearest.get(width - 1).is_some_and(|last| last.1.upper < candidate.lower) {
            break;
        }
        let next = candidates.get(at + 1).map_or(u32::MAX, |next| next.lower);
        let ranked = if highest < Some(candidate.lower) && candidate.upper < next {
            (u64::from(candidate.lower) << 32, candidate)
        } else {
            let exact = distance(candidate.item);
            (exact.to_bits(), Candidate { lower: coarse(exact), upper: coarse(exact), ..candidate })
        };
        highest = highest.max(Some(ranked.1.upper));
        let later =
            nearest.iter().rev().take_while(|held| (held.0, held.1.item) > (ranked.0, ranked.1.item)).count();
        nearest.insert(nearest.len() - later, ranked);
        nearest.truncate(width);
    }
}
