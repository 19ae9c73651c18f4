//! The first pass between two sets of items, each of which knows its own neighbours already.

use std::sync::Mutex;

use rayon::prelude::*;

use super::meet;
use super::shortlists::{Candidate, Shortlists};
use crate::engine::space::Space;
use crate::parallel::lock;
use crate::{Monitor, Result};

/// One item in the list of another, at a reduced distance.
#[derive(Debug, Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Neighbour {
    pub distance: f64,
    pub owner: u32,
    pub other: u32,
}

impl Neighbour {
    /// List by list, and nearest first; the lower item wins a tie.
    #[inline]
    pub fn key(&self) -> u128 {
        u128::from(self.owner) << 96 | u128::from(self.distance.to_bits()) << 32 | u128::from(self.other)
    }
}

/// For each item, all of the other set that could enter its list of `width`, in the order of [`Neighbour::key`].
///
/// The first `n_first` of `blocks` hold one set and the rest the other. `known` gives the distances in an
/// item's list within its own set, ascending.
pub(crate) fn neighbours_across<'a, Known: Iterator<Item = f64>>(
    space: &Space,
    (blocks, n_first): (&[&'a [u32]], usize),
    width: usize,
    known: impl Fn(u32) -> Known,
    monitor: &Monitor,
) -> Result<Vec<Neighbour>> {
    let sieve = space.engine.sieve();
    let start = |block: &&'a [u32]| Mutex::new(Shortlists::new(block, width).bounded_by(&known));
    let shortlists: Vec<_> = blocks.iter().map(start).collect();
    monitor.begin("neighbours", n_first * (blocks.len() - n_first))?;
    meet(space, sieve, blocks, &shortlists, (n_first, n_first), None, monitor)?;

    // Distances are taken block by block, where neighbours are shared and so still in the cache.
    let measure = |block: &Mutex<Shortlists>| {
        let mut lists = lock(block);
        let (owners, limits): (_, Vec<f64>) = (lists.owners, lists.limits().collect());
        let exact = |candidate: &Candidate| {
            let (owner, other) = (owners[candidate.place as usize], candidate.item);
            let distance = space.reduced(owner, other);
            (distance <= limits[candidate.place as usize]).then_some(Neighbour { distance, owner, other })
        };
        let mut found: Vec<Neighbour> = lists.prune().iter().filter_map(exact).collect();
        found.sort_unstable_by_key(Neighbour::key);
        monitor.check().map(|()| found)
    };
    let measured: Vec<Vec<Neighbour>> = shortlists.par_iter().map(measure).collect::<Result<_>>()?;
    let mut by_owner: Vec<&[Neighbour]> = vec![&[]; space.len()];
    for list in measured.iter().flat_map(|found| found.chunk_by(|a, b| a.owner == b.owner)) {
        by_owner[list[0].owner as usize] = list;
    }
    Ok(by_owner.concat())
}
