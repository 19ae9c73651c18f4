//! The items in cells around centres. Each item is compared with all of its own cell, and of the next nearest.

use std::ops::Range;

use fearless_simd::Simd;
use rayon::prelude::*;

use super::candidates::Candidates;
use super::centres::{Buckets, Centres};
use super::codes::{Panel, Receiver, ShortCodes};
use super::ranking::key;
use crate::data::NONE;
use crate::engine::tiles::kernels::COLUMNS;
use crate::parallel::gather;
use crate::simd::vectorized;
use crate::{Monitor, Result};

/// The mean number of items in a cell. Half as many find the same share of neighbours in the same time.
const CELL_SIZE: usize = 256;
/// A centre with more items than this has several cells, or rows that are nearly equal would cost quadratic time.
const LARGEST_CELL: usize = 8 * CELL_SIZE;

pub(super) struct Cells {
    /// The codes of the items, which are numbered cell by cell.
    pub codes: ShortCodes,
    centres: Centres,
    /// Where each centre's cells start, and where each cell's items do.
    first_cells: Vec<u32>,
    starts: Vec<usize>,
    /// The nearest centres of each item in turn, as many for each.
    near: Vec<u32>,
}

impl Cells {
    /// Finds the cells and the `probes` nearest centres of each row. Also returns the row of each item.
    pub fn new(rows: ShortCodes, probes: usize, monitor: &Monitor) -> Result<(Self, Vec<u32>)> {
        let centres = Centres::train(&rows, rows.len() / CELL_SIZE, &monitor.quiet())?;
        monitor.begin("cells", rows.len())?;
        let near = centres.nearest(&rows, probes, monitor)?;
        let homes = (0..).zip(near.iter().copied().step_by(probes));
        let by_centre = Buckets::new(centres.len, homes);
        let (mut first_cells, mut starts) = (vec![0], vec![0]);
        for members in by_centre.iter() {
            let (first, parts) = (starts[starts.len() - 1], members.len().div_ceil(LARGEST_CELL).max(1));
            starts.extend((1..=parts).map(|part| first + members.len() * part / parts));
            first_cells.push(starts.len() as u32 - 1);
        }
        // Near items so come to lie together in memory, which speeds up every later stage too.
        let order = by_centre.members;
        let (codes, near) = (rows.select(&order), gather(&near, probes, &order));
        Ok((Self { codes, centres, first_cells, starts, near }, order))
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Compares each item with the others of its cell.
    pub fn compare_within(&self, candidates: &Candidates, monitor: &Monitor) -> Result<()> {
        let members = Vec::from_iter(0..self.codes.len() as u32);
        self.compare(&Buckets { starts: self.starts.clone(), members }, false, candidates, monitor)
    }

    /// Compares each item with a cell of each centre that has one of these ranks among its nearest, the nearest being 0.
    pub fn probe(&mut self, ranks: Range<usize>, candidates: &Candidates, monitor: &Monitor) -> Result<()> {
        if ranks.end * self.codes.len() > self.near.len() {
            self.near = self.centres.nearest(&self.codes, ranks.end, &monitor.quiet())?;
        }
        let cell = |item: u32, centre: u32| match self.first_cells.get(centre as usize..centre as usize + 2) {
            Some(&[first, end]) => first + item % (end - first),
            _ => NONE,
        };
        let near = (0..).zip(self.near.chunks_exact(self.near.len() / self.codes.len()));
        let visits = near.flat_map(|(item, near)| {
            near[ranks.clone()].iter().map(move |&centre| (item, cell(item, centre)))
        });
        self.compare(&Buckets::new(self.len(), visits), true, candidates, monitor)
    }

    fn compare(
        &self,
        visitors: &Buckets,
        is_mutual: bool,
        candidates: &Candidates,
        monitor: &Monitor,
    ) -> Result<()> {
        /// The visitors' candidates wait for so many of them, to be taken in together.
        const BATCH: usize = 384;
        (0..self.len()).into_par_iter().with_max_len(8).try_for_each(|cell| {
            let members = Vec::from_iter(self.starts[cell] as u32..self.starts[cell + 1] as u32);
            let panel = Panel::new(&self.codes, &members);
            let mut limits = Vec::from_iter(members.iter().map(|&item| candidates.limit(item)));
            limits.resize(members.len().next_multiple_of(COLUMNS), 0.0);
            let mut meeting = Meeting {
                candidates,
                members: &members,
                limits,
                visitors: &[],
                is_mutual,
                waiting: Vec::new(),
            };
            for batch in visitors.of(cell).chunks(BATCH) {
                meeting.visitors = batch;
                panel.scan(&self.codes, batch, &mut meeting);
                vectorized!(simd => candidates.offer_all(simd, &mut meeting.waiting));
                monitor.advance(batch.len())?;
            }
            Ok(())
        })
    }
}

/// The members of a cell, as columns, and some of its visitors, as rows.
struct Meeting<'a, 'b> {
    candidates: &'a Candidates<'b>,
    members: &'a [u32],
    /// The members' limits, in whole strips.
    limits: Vec<f32>,
    visitors: &'a [u32],
    /// Whether the visitors take candidates too. Within a cell each pair comes up both ways, so they need not.
    is_mutual: bool,
    waiting: Vec<(u32, f64)>,
}

impl Receiver for Meeting<'_, '_> {
    #[inline(always)]
    fn row_limit(&self, place: usize) -> f32 {
        if self.is_mutual { self.candidates.limit(self.visitors[place]) } else { 0.0 }
    }

    #[inline(always)]
    fn column_limits(&self, strip: usize) -> &[f32; COLUMNS] {
        &self.limits.as_chunks().0[strip]
    }

    #[inline(always)]
    fn take(&mut self, simd: impl Simd, place: usize, column: usize, estimate: f32) {
        let (visitor, member) = (self.visitors[place], self.members[column]);
        if visitor == member {
            return;
        }
        if estimate <= self.limits[column] {
            self.limits[column] = self.candidates.offer(simd, member, [key(estimate, visitor)]);
        }
        if self.is_mutual && estimate <= self.candidates.limit(visitor) {
            self.waiting.push((visitor, key(estimate, member)));
        }
    }

    #[inline(always)]
    fn expect(&self, place: usize) {
        self.candidates.prefetch(self.visitors[place]);
    }
}
