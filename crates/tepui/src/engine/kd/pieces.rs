//! The pieces at one radius, without the tree. No edge needs ordering, so threads unite them as they come.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::KdTree;
use super::outgoing::OutgoingSearch;
use crate::data::NONE;
use crate::engine::lists::NeighbourLists;
use crate::engine::space::Space;
use crate::parallel::{RUN, indices_where, runs, tabulate};
use crate::{Monitor, Result};

/// Disjoint sets that threads share. The higher root always goes under the lower, so the roots do not depend
/// on who wins a race.
struct SharedSets(Vec<AtomicU32>);

impl SharedSets {
    #[inline]
    fn find(&self, mut item: u32) -> u32 {
        loop {
            let parent = self.0[item as usize].load(Relaxed);
            let grandparent = self.0[parent as usize].load(Relaxed);
            if parent == grandparent {
                return parent;
            }
            self.0[item as usize].store(grandparent, Relaxed);
            item = grandparent;
        }
    }

    #[inline]
    fn unite(&self, mut a: u32, mut b: u32) {
        loop {
            (a, b) = (self.find(a), self.find(b));
            let (low, high) = (a.min(b), a.max(b));
            if low == high || self.0[high as usize].compare_exchange(high, low, Relaxed, Relaxed).is_ok() {
                return;
            }
        }
    }
}

/// The pieces that the edges of reduced weight up to `limit` connect: a number for each item whose core
/// distance is within it, or else `NONE`, and their count.
pub(crate) fn pieces_within(
    space: &Space,
    tree: &KdTree,
    lists: &NeighbourLists,
    cores: &[f64],
    limit: f64,
    monitor: &Monitor,
) -> Result<(Vec<u32>, usize)> {
    monitor.begin("connecting", 1)?;
    let (n, mut floors) = (space.len(), lists.radii(space));
    let (is_core, sets) = (
        tabulate(n, |item| cores[item] <= limit),
        SharedSets(tabulate(n, |item| AtomicU32::new(item as u32))),
    );
    runs(n, RUN).for_each(|items| {
        for item in items.filter(|&item| is_core[item]) {
            let within = |other: &&u32| floors[item] <= limit || space.reduced(item as u32, **other) <= limit;
            let near = lists.of(item).iter().take_while(within).filter(|&&other| is_core[other as usize]);
            near.for_each(|&other| sets.unite(item as u32, other));
        }
    });
    floors.par_iter_mut().zip(cores).with_min_len(RUN).for_each(|(floor, &core)| *floor = floor.max(core));
    let (mut search, mut numbers) = (OutgoingSearch::new(space, tree, cores, floors), vec![0; n]);
    loop {
        let roots = indices_where(n, |item| is_core[item] && sets.find(item as u32) == item as u32);
        roots.iter().zip(0..).for_each(|(&root, number)| numbers[root as usize] = number);
        // The other items share one more number, and sit out.
        let outside = roots.len() as u32;
        let mut piece_of =
            tabulate(
                n,
                |item| if is_core[item] { numbers[sets.find(item as u32) as usize] } else { outside },
            );
        let outgoing = search.round(&piece_of, &[vec![limit; roots.len()], vec![-1.0]].concat(), monitor)?;
        if outgoing.is_empty() {
            piece_of
                .par_iter_mut()
                .with_min_len(RUN)
                .filter(|piece| **piece == outside)
                .for_each(|piece| *piece = NONE);
            return Ok((piece_of, roots.len()));
        }
        outgoing.into_iter().for_each(|(a, b, _)| sets.unite(a, b));
    }
}
