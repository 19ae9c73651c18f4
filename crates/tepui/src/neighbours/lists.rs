//! Each item's nearest other items.

use rayon::prelude::*;

use super::{Engine, Queries, Space, kd, tiles};
use crate::data::NONE;
use crate::parallel::tabulate;
use crate::{Monitor, Result};

/// The general search returns a vector for each query, so it is given this many entries at a time.
const ENTRIES_AT_ONCE: usize = 1 << 22;

/// Each item's nearest others, nearest first; the lower item wins a tie.
///
/// Distances are not kept: they are cheap to take again, and would triple the memory.
#[derive(Debug, Clone, PartialEq)]
pub struct NeighbourLists {
    pub(crate) width: usize,
    pub(crate) items: Vec<u32>,
}

impl NeighbourLists {
    /// The length of each list.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The neighbours of `item`. Only in a sparse distance graph can there be fewer than the width.
    #[inline]
    pub fn of(&self, item: usize) -> &[u32] {
        let list = &self.items[item * self.width..][..self.width];
        if list.last() == Some(&NONE) { &list[..list.partition_point(|&other| other != NONE)] } else { list }
    }

    /// For each item, a reduced distance that no item missing from its list is nearer than.
    pub(crate) fn radii(&self, space: &Space) -> Vec<f64> {
        tabulate(space.len(), |item| match self.width {
            0 => 0.0,
            width => space.reduced(item as u32, self.items[(item + 1) * width - 1]),
        })
    }
}

impl Space {
    /// Finds each item's `width` nearest others, or all others if there are fewer.
    pub(crate) fn neighbour_lists(&self, width: usize, monitor: &Monitor) -> Result<NeighbourLists> {
        let width = width.min(self.len() - 1);
        let mut items = vec![0; self.len() * width];
        monitor.begin("neighbours", self.len())?;
        match (&*self.engine, &self.stretch) {
            _ if width == 0 => {}
            (Engine::Kd(tree), None) if width <= kd::MAX_LIST => {
                tree.fill_lists(&self.points, &mut items, monitor)?
            }
            (Engine::Tiles(sieve), None) => tiles::fill_lists(self, &**sieve, &mut items, monitor)?,
            _ => {
                let batch = (ENTRIES_AT_ONCE / width).max(tiles::BLOCK);
                for (index, lists) in items.chunks_mut(batch * width).enumerate() {
                    let ids: Vec<u32> =
                        (index * batch..).take(lists.len() / width).map(|id| id as u32).collect();
                    let found = self.nearest(Queries::Items, &ids, width, monitor)?;
                    lists.par_chunks_mut(width).zip(found).for_each(|(list, found)| {
                        list.fill(NONE);
                        list.iter_mut().zip(found).for_each(|(slot, (_, item))| *slot = item);
                    });
                }
            }
        }
        Ok(NeighbourLists { width, items })
    }
}
