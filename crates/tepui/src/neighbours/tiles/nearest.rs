//! The first pass: exact neighbour lists from one look at each pair.

pub(super) mod across;

use std::sync::Mutex;

use rayon::prelude::*;

use super::blocks::compact_blocks;
use super::{Hit, Sieve, sift_one_way};
use crate::neighbours::{Queries, Space};
use crate::run::lock;
use crate::{Monitor, Result};

/// The top half of a distance's bits. It orders as the distance does, in half the memory.
fn coarse(distance: f64) -> u32 {
    (distance.to_bits() >> 32) as u32
}

/// The items that may still be among one item's nearest. Distances are taken only once the pass is over,
/// by when most candidates have been ruled out by their bounds.
struct Shortlist {
    owner: u32,
    /// (lower bound, item)
    candidates: Vec<(u32, u32)>,
    /// The least upper bounds so far, one for each place in the list, ascending.
    uppers: Vec<u32>,
    limit: f64,
}

impl Shortlist {
    fn new(owner: u32, width: usize) -> Self {
        let uppers = vec![coarse(f64::INFINITY); width];
        Self { owner, candidates: Vec::with_capacity(3 * width), uppers, limit: f64::INFINITY }
    }

    #[inline]
    fn offer(&mut self, item: u32, hit: &Hit, space: &Space) {
        if hit.lower > self.limit || item == self.owner {
            return;
        }
        if self.candidates.len() == self.candidates.capacity() {
            self.make_room(space);
        }
        self.candidates.push((coarse(hit.lower), item));
        let (upper, last) = (coarse(hit.upper), self.uppers.len() - 1);
        if upper < self.uppers[last] {
            let place = self.uppers.partition_point(|&held| held <= upper);
            self.uppers.copy_within(place..last, place + 1);
            self.uppers[place] = upper;
            self.tighten();
        }
    }

    #[inline]
    fn tighten(&mut self) {
        let last = self.uppers[self.uppers.len() - 1];
        // Capped as bits: beyond infinity lie signalling NaNs, which `min` passes on under NEON.
        self.limit =
            f64::from_bits((u64::from(last) << 32 | u64::from(u32::MAX)).min(f64::INFINITY.to_bits()));
    }

    fn make_room(&mut self, space: &Space) {
        self.prune();
        if self.candidates.len() > 4 * self.uppers.len() + 64 {
            self.settle(space);
        }
        self.candidates.reserve_exact(self.candidates.len() / 2);
    }

    fn prune(&mut self) {
        let (limit, mut kept) = (self.uppers[self.uppers.len() - 1], 0);
        for at in 0..self.candidates.len() {
            self.candidates[kept] = self.candidates[at];
            kept += usize::from(self.candidates[at].0 <= limit);
        }
        self.candidates.truncate(kept);
    }

    /// Takes the canonical distances, and keeps the nearest in order.
    fn settle(&mut self, space: &Space) {
        let exact = |&(_, item): &(u32, u32)| (space.reduced(self.owner, item).to_bits(), item);
        let mut exact: Vec<(u64, u32)> = self.candidates.iter().map(exact).collect();
        exact.sort_unstable();
        self.candidates.clear();
        for (upper, (bits, item)) in self.uppers.iter_mut().zip(exact) {
            *upper = coarse(f64::from_bits(bits));
            self.candidates.push((*upper, item));
        }
        self.tighten();
    }
}

/// Fills the neighbour lists of all items.
pub(crate) fn fill_lists(
    space: &Space,
    sieve: &dyn Sieve,
    lists: &mut [u32],
    monitor: &Monitor,
) -> Result<()> {
    let width = lists.len() / space.len();
    let blocks = compact_blocks(space, sieve, monitor)?;
    let blocks: Vec<&[u32]> = blocks.iter().map(Vec::as_slice).collect();
    monitor.begin("neighbours", blocks.len() * (blocks.len() + 1) / 2)?;

    // Each block meets itself first, so that no limit is still infinite when blocks meet each other.
    let within = |block: &&[u32]| {
        let mut shortlists: Vec<Shortlist> =
            block.iter().map(|&owner| Shortlist::new(owner, width)).collect();
        let mut limits = vec![f64::INFINITY; block.len()];
        sift_one_way(&*sieve.panel(Queries::Items, block), block, &mut limits, monitor, |column, hit| {
            shortlists[column].offer(hit.row, &hit, space);
            shortlists[column].limit
        })?;
        monitor.advance(1).map(|()| Mutex::new(shortlists))
    };
    let shortlists: Vec<Mutex<Vec<Shortlist>>> = blocks.par_iter().map(within).collect::<Result<_>>()?;
    meet(space, sieve, &blocks, &shortlists, (blocks.len(), 1), monitor)?;

    shortlists.par_iter().try_for_each(|block| {
        for shortlist in lock(block).iter_mut() {
            shortlist.prune();
            shortlist.settle(space);
        }
        monitor.check()
    })?;
    for block in &shortlists {
        for shortlist in lock(block).iter() {
            let list = &mut lists[shortlist.owner as usize * width..][..width];
            list.iter_mut().zip(&shortlist.candidates).for_each(|(slot, candidate)| *slot = candidate.1);
        }
    }
    Ok(())
}

/// Offers the items of each block from `first_right` on, and of each earlier one below `n_left`, to each other.
fn meet(
    space: &Space,
    sieve: &dyn Sieve,
    blocks: &[&[u32]],
    shortlists: &[Mutex<Vec<Shortlist>>],
    (n_left, first_right): (usize, usize),
    monitor: &Monitor,
) -> Result<()> {
    let limits_of = |block: usize| lock(&shortlists[block]).iter().map(|list| list.limit).collect::<Vec<_>>();
    let widest = |limits: &[f64]| limits.iter().copied().fold(0.0, f64::max);
    let first_widest: Vec<f64> = (0..blocks.len()).map(|block| widest(&limits_of(block))).collect();

    let separation = sieve.separation(blocks, monitor)?;
    (first_right..blocks.len()).rev().par_bridge().try_for_each(|right| {
        let (panel, mut hits) = (sieve.panel(Queries::Items, blocks[right]), Vec::new());
        for left in (0..right.min(n_left)).rev() {
            monitor.advance(1)?;
            let apart = separation.between(left, right);
            if apart > first_widest[left].max(first_widest[right]) {
                continue;
            }
            let (row_limits, column_limits) = (limits_of(left), limits_of(right));
            // Where the columns need nothing from this block, only its far-reaching rows are compared.
            let reach = widest(&column_limits);
            let places: Vec<usize> =
                (0..row_limits.len()).filter(|&row| row_limits[row].max(reach) >= apart).collect();
            let (rows, row_limits): (Vec<u32>, Vec<f64>) =
                places.iter().map(|&row| (blocks[left][row], row_limits[row])).unzip();
            panel.sift(&rows, &row_limits, &column_limits, &mut hits);
            let mut lists = lock(&shortlists[left]);
            for hit in &hits {
                lists[places[hit.row as usize]].offer(blocks[right][hit.column as usize], hit, space);
            }
            drop(lists);
            let mut lists = lock(&shortlists[right]);
            for hit in &hits {
                lists[hit.column as usize].offer(rows[hit.row as usize], hit, space);
            }
        }
        Ok(())
    })
}
