//! The first pass between two sets of items, each of which knows its own neighbours already.

use std::sync::Mutex;

use rayon::prelude::*;

use super::{Shortlist, coarse, meet};
use crate::neighbours::Space;
use crate::neighbours::tiles::Sieve;
use crate::run::lock;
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
pub(crate) fn neighbours_across<Known: Iterator<Item = f64>>(
    space: &Space,
    sieve: &dyn Sieve,
    (blocks, n_first): (&[&[u32]], usize),
    width: usize,
    known: impl Fn(u32) -> Known,
    monitor: &Monitor,
) -> Result<Vec<Neighbour>> {
    let start = |&owner: &u32| {
        let mut list = Shortlist::new(owner, width);
        list.uppers.iter_mut().zip(known(owner)).for_each(|(upper, distance)| *upper = coarse(distance));
        list.tighten();
        list
    };
    let shortlists: Vec<_> =
        blocks.iter().map(|block| Mutex::new(block.iter().map(start).collect::<Vec<_>>())).collect();
    monitor.begin("neighbours", n_first * (blocks.len() - n_first))?;
    meet(space, sieve, blocks, &shortlists, (n_first, n_first), monitor)?;

    // Distances are taken block by block, where neighbours are shared and so still in the cache.
    let measure = |block: &Mutex<Vec<Shortlist>>| {
        let (mut found, mut lists) = (Vec::new(), Vec::new());
        for list in lock(block).iter_mut() {
            list.prune();
            let (owner, start) = (list.owner, found.len());
            let exact = |&(_, other)| Neighbour { distance: space.reduced(owner, other), owner, other };
            found.extend(list.candidates.iter().map(exact).filter(|near| near.distance <= list.limit));
            found[start..].sort_unstable_by_key(Neighbour::key);
            lists.push((owner, start..found.len()));
        }
        monitor.check().map(|()| (found, lists))
    };
    let measured = shortlists.par_iter().map(measure).collect::<Result<Vec<_>>>()?;
    let mut by_owner: Vec<&[Neighbour]> = vec![&[]; space.len()];
    for (found, lists) in &measured {
        lists.iter().for_each(|(owner, list)| by_owner[*owner as usize] = &found[list.clone()]);
    }
    Ok(by_owner.concat())
}
