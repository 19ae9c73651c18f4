//! Each item's nearest other items.

use std::sync::Arc;

use rayon::prelude::*;

use super::choice::Engine;
use super::kd::MAX_LIST;
use super::search::Queries;
use super::space::Space;
use super::tiles;
use super::tiles::{DirectSieve, Floors, Neighbour, fill_lists};
use crate::data::{NONE, Points};
use crate::parallel::tabulate;
use crate::simd::prefetch;
use crate::{Monitor, Result};

/// The general search returns a vector for each query, so it is given this many entries at a time.
const ENTRIES_AT_ONCE: usize = 1 << 22;

/// Each item's nearest others, nearest first; the lower item wins a tie.
///
/// Distances are not kept: they are cheap to take again, and would triple the memory.
#[derive(Debug, Clone)]
pub struct NeighbourLists {
    pub(crate) width: usize,
    pub(crate) items: Vec<u32>,
    /// Whether any list is padded with `NONE`. Asking each one would cost a cache miss.
    ragged: bool,
    /// What the search learnt about the pairs that are not listed. It only affects speed.
    pub(super) floors: Option<Arc<Floors>>,
}

impl PartialEq for NeighbourLists {
    fn eq(&self, other: &Self) -> bool {
        (self.width, &self.items) == (other.width, &other.items)
    }
}

impl NeighbourLists {
    pub(crate) fn new(width: usize, items: Vec<u32>, points: &Points) -> Self {
        Self { width, items, ragged: matches!(points, Points::Graph(_)), floors: None }
    }

    /// Lists of which none is padded.
    pub(crate) fn full(width: usize, items: Vec<u32>) -> Self {
        Self { width, items, ragged: false, floors: None }
    }

    /// The length of each list.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The neighbours of `item`. Only in a sparse distance graph can there be fewer than the width.
    #[inline]
    pub fn of(&self, item: usize) -> &[u32] {
        let list = &self.items[item * self.width..][..self.width];
        if self.ragged && list.last() == Some(&NONE) {
            &list[..list.partition_point(|&other| other != NONE)]
        } else {
            list
        }
    }

    /// Asks for a place in an item's list to be brought into the cache.
    #[inline(always)]
    pub(crate) fn prefetch(&self, item: usize, place: usize) {
        prefetch(&self.items, item * self.width + place);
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
    /// Visits all of an item's edges, for the engines that hold them ready.
    #[inline]
    pub(crate) fn each_given(&self, item: u32, mut visit: impl FnMut(u32, f64)) {
        let (Engine::Graph(item_of_column), Points::Graph(graph)) = (&*self.engine, &*self.points) else {
            return (0..self.len() as u32)
                .filter(|&other| other != item)
                .for_each(|other| visit(other, self.reduced(item, other)));
        };
        let whole = item_of_column.len() == self.len();
        for (column, distance) in graph.edges.row(item as usize) {
            let other =
                if whole { column } else { item_of_column.get(column as usize).copied().unwrap_or(NONE) };
            if (other as usize) < self.len() {
                visit(other, self.stretched(item, other, distance));
            }
        }
    }

    /// The first `depth` of each list with their distances, list by list. No list may be padded.
    pub(crate) fn listed_neighbours(&self, lists: &NeighbourLists, depth: usize) -> Vec<Neighbour> {
        let depth = depth.min(lists.width);
        tabulate(self.len() * depth, |at| {
            let (owner, other) = ((at / depth) as u32, lists.of(at / depth)[at % depth]);
            Neighbour { distance: self.reduced(owner, other), owner, other }
        })
    }

    /// Finds each item's `width` nearest others, or all others if there are fewer.
    pub(crate) fn neighbour_lists(&self, width: usize, monitor: &Monitor) -> Result<NeighbourLists> {
        let width = width.min(self.len() - 1);
        let mut items = vec![0; self.len() * width];
        let mut floors = None;
        monitor.begin("neighbours", self.len())?;
        match (&*self.engine, &self.stretch) {
            _ if width == 0 => {}
            (Engine::Kd(tree), None) if width <= MAX_LIST => {
                tree.fill_lists(&self.points, &mut items, monitor)?
            }
            (Engine::Graph(_) | Engine::Table, _) => {
                let fill = |near: &mut Vec<u128>, (item, list): (usize, &mut [u32])| {
                    near.clear();
                    self.each_given(item as u32, |other, reduced| {
                        near.push(u128::from(reduced.to_bits()) << 32 | u128::from(other))
                    });
                    if near.len() > 4 * width && !near.is_sorted() {
                        near.select_nth_unstable(width);
                        near.truncate(width);
                    }
                    near.sort_unstable();
                    list.fill(NONE);
                    list.iter_mut().zip(near).for_each(|(slot, key)| *slot = *key as u32);
                };
                items.par_chunks_mut(width).with_min_len(256).enumerate().for_each_init(Vec::new, fill);
            }
            (Engine::Tiles(sieve), None) => {
                // The lower item wins a tie, so a list that runs out of nearer items is filled from the first few.
                let untied = DirectSieve::without_ties(&self.points, width as u32);
                floors = fill_lists(self, untied.as_ref().map_or(&**sieve, |own| own), &mut items, monitor)?;
            }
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
        self.points.check()?;
        Ok(NeighbourLists { floors: floors.map(Arc::new), ..NeighbourLists::new(width, items, &self.points) })
    }
}
