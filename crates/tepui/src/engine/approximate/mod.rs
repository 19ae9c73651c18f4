//! The approximate search, for many wide rows: each item is compared only with those of a few near cells.
//!
//! K-means puts the items into [cells](cells), as in an inverted file (Sivic and Zisserman, 2003). Each item meets the
//! members of its nearest cells in [short codes](codes), and then the [neighbours of its neighbours](descent). A sample
//! shows the [recall], and the search goes on into more cells until that is high enough. The candidates are at last put
//! in order by their canonical distances. Nothing is random, so the lists depend on the data alone.

mod candidates;
mod cells;
mod centres;
mod codes;
mod descent;
mod ranking;
mod recall;
mod tree;

pub(crate) use tree::joining_sample;

use rayon::prelude::*;

use self::candidates::Candidates;
use self::cells::Cells;
use self::codes::ShortCodes;
use self::descent::descend;
use self::recall::Sample;
use super::lists::NeighbourLists;
use super::search::Queries;
use super::space::Space;
use super::tiles::Frame;
use crate::data::{NONE, Vectors};
use crate::parallel::indices_where;
use crate::{Monitor, Result};

/// The lists are at least so wide, which serves every method.
const LEAST_WIDTH: usize = 32;
/// The recall that a sample must show. It is two of its standard errors above 0.9.
const WANTED_RECALL: f64 = 0.92;
/// The cells that each item has met after each round. Beyond the last, or a quarter of all cells, the exact search
/// is the surer way.
const PROBES: [usize; 7] = [6, 12, 16, 22, 32, 48, 64];
/// The nearest centres that are found at the start. Most data needs no more.
const USUAL_PROBES: usize = 16;

/// The items in their cells, before any two have been compared.
pub(crate) struct ApproximateSearch(Cells);

impl ApproximateSearch {
    /// The width of the lists, where at least `needed` neighbours are.
    pub fn width(needed: usize) -> usize {
        needed.next_multiple_of(8).max(LEAST_WIDTH)
    }

    /// The peak bytes for each item, with its lists.
    pub fn bytes(dim: usize, width: usize) -> f64 {
        (2 * dim + 16 * width + 8 * PROBES[PROBES.len() - 1] + 100) as f64
    }

    /// Finds the cells of the given rows. Also returns the place in `rows` of each item, as the search numbers them.
    pub fn new(vectors: &Vectors, rows: &[u32], monitor: &Monitor) -> Result<(Self, Vec<u32>)> {
        monitor.begin("cells", 1)?;
        let row_at = |at: usize| rows[at] as usize;
        let frame = Frame::around(vectors, rows.len(), row_at, 255);
        let codes = ShortCodes::new(rows.len(), vectors.dim, &|at, row| frame.read(vectors, row_at(at), row));
        let (cells, order) = Cells::new(codes, USUAL_PROBES, monitor)?;
        Ok((Self(cells), order))
    }

    /// The lists, and their recall of the `checked` nearest. `None` if that stays too low.
    pub fn lists(
        self,
        space: &Space,
        checked: usize,
        monitor: &Monitor,
    ) -> Result<Option<(NeighbourLists, f64)>> {
        let (Self(mut cells), width) = (self, Self::width(checked));
        let sample = Sample::new(space, checked, monitor)?;
        let mut rankings = ranking::empty(space.len(), width);
        let (candidates, mut probed) = (Candidates::new(&mut rankings, width), 1);
        monitor.begin("approximate neighbours", space.len())?;
        cells.compare_within(&candidates, monitor)?;
        let most = cells.len() / 4;
        for probes in PROBES.into_iter().take_while(|&probes| probes <= most.max(USUAL_PROBES)) {
            monitor.begin("approximate neighbours", (probes - probed + 1) * space.len())?;
            cells.probe(std::mem::replace(&mut probed, probes)..probes, &candidates, monitor)?;
            descend(&cells.codes, &candidates, monitor)?;
            let recall = sample.recall(space, |item| candidates.of(item));
            if recall >= WANTED_RECALL {
                drop(cells);
                let lists = candidates.lists();
                drop(candidates);
                drop(rankings);
                return Ok(Some((space.in_canonical_order(lists, width, monitor)?, recall)));
            }
        }
        Ok(None)
    }
}

impl Space {
    /// Sorts each list by distance. An item that met too few others gets its list from the exact search.
    fn in_canonical_order(
        &self,
        mut lists: Vec<u32>,
        width: usize,
        monitor: &Monitor,
    ) -> Result<NeighbourLists> {
        const ITEMS_PER_TASK: usize = 256;
        monitor.begin("distances", self.len())?;
        let short = indices_where(self.len(), |item| lists[(item + 1) * width - 1] == NONE);
        for (&item, found) in
            short.iter().zip(self.nearest(Queries::Items, &short, width, &monitor.quiet())?)
        {
            lists[item as usize * width..].iter_mut().zip(found).for_each(|(slot, found)| *slot = found.1);
        }
        lists.par_chunks_mut(ITEMS_PER_TASK * width).enumerate().try_for_each(|(task, lists)| {
            // The task's items share most of their neighbours, so each of those is read from memory only once.
            let mut arcs =
                Vec::from_iter(lists.iter().zip(0..).map(|(&other, at)| u64::from(other) << 32 | at));
            arcs.sort_unstable();
            let mut keys = vec![0; lists.len()];
            let by_other = arcs.chunk_by(|a, b| a >> 32 == b >> 32);
            let mut ahead = by_other.clone().skip(2);
            for arcs in by_other {
                ahead.next().inspect(|later| self.points.prefetch((later[0] >> 32) as u32));
                for &arc in arcs {
                    let (other, at) = ((arc >> 32) as u32, arc as u32 as usize);
                    let distance = self.reduced((task * ITEMS_PER_TASK + at / width) as u32, other);
                    keys[at] = u128::from(distance.to_bits()) << 32 | u128::from(other);
                }
            }
            keys.chunks_exact_mut(width).for_each(<[u128]>::sort_unstable);
            lists.iter_mut().zip(keys).for_each(|(slot, key)| *slot = key as u32);
            monitor.advance(lists.len() / width)
        })?;
        Ok(NeighbourLists::full(width, lists))
    }
}
