//! Bringing blocks into the GPU's memory, a page at a time if they do not all fit.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::records::record_bytes;
use super::{Offload, Side, radius, records};
use crate::data::{NONE, Points};
use crate::device::gpu::{Region, SLOTS, Slot};
use crate::engine::search::Queries;
use crate::engine::tiles::{MARGIN, vectors};
use crate::{Error, Result};

/// Records are coded and sent in pieces of this many bytes, which stay in the processor's cache.
const PIECE: usize = 8 << 20;

/// The regions of a page of rows, and of a page of columns: (records, slots).
pub(super) const ROW_PAGE: (Region, Region) = (Region::RowRecords, Region::RowSlots);
pub(super) const COLUMN_PAGE: (Region, Region) = (Region::ColumnRecords, Region::ColumnSlots);

impl Offload<'_> {
    /// Sends all items at once if they leave room for pages, unless the GPU has them already.
    pub(super) fn settle_in(&mut self) -> Result<()> {
        let points = &self.sieve.points;
        let bytes = points.len() * record_bytes(self.dim());
        if bytes <= self.held().gpu.room() / 4 * 3 && !self.is_resident() {
            let held = self.held_mut();
            if bytes > held.resident_bytes {
                // The pages shrink to make room.
                held.gpu.clear();
            }
            (held.resident, held.resident_bytes) = (Default::default(), held.resident_bytes.max(bytes));
            self.send(Region::Items, points, points.len(), |item| item as u32)?;
            self.held_mut().resident = Arc::downgrade(points);
        }
        if self.blocks_in_page(false) == 0 {
            let megabytes = self.held().gpu.room() as f64 / 1e6;
            return Err(Error::Device(format!(
                "the GPU has too little free memory, about {megabytes:.1} MB"
            )));
        }
        Ok(())
    }

    fn is_resident(&self) -> bool {
        std::ptr::eq(self.held().resident.as_ptr(), Arc::as_ptr(&self.sieve.points))
    }

    fn finds_resident(&self, side: &Side) -> bool {
        matches!(side.source, Queries::Items) && self.is_resident()
    }

    /// Each page has half of what the items leave: an eighth of that for its slots, and the rest for its records.
    fn blocks_in_page(&self, resident: bool) -> usize {
        let eighth = (self.held().gpu.room() - self.held().resident_bytes) / 2 / 8;
        let records = if resident { usize::MAX } else { 7 * eighth / record_bytes(self.dim()) };
        records.min(eighth / size_of::<Slot>()) / SLOTS
    }

    pub(super) fn pages(&self, side: &Side) -> Vec<Range<usize>> {
        let (blocks, step) = (side.blocks.len(), self.blocks_in_page(self.finds_resident(side)));
        (0..blocks).step_by(step).map(|first| first..blocks.min(first + step)).collect()
    }

    /// Sends the slots of a page, and its records if need be. Returns where the records are.
    pub(super) fn load(
        &mut self,
        side: &Side,
        page: Range<usize>,
        regions: (Region, Region),
    ) -> Result<Region> {
        let (resident, unit) = (self.finds_resident(side), self.unit());
        let mut slots = std::mem::take(&mut self.slots);
        let padding = Slot { record: NONE, radius: f32::NEG_INFINITY, floor: 0.0, shrink: 1.0 };
        slots.resize(page.len() * SLOTS, padding);
        slots.par_chunks_mut(SLOTS).zip(page.clone()).with_min_len(8).for_each(|(slots, block)| {
            let (ids, first) = (side.blocks[block], (block - page.start) * SLOTS);
            slots.fill(padding);
            for (place, (slot, limit)) in slots.iter_mut().zip((side.limits)(block)).enumerate() {
                *slot = Slot {
                    record: if resident { ids[place] } else { (first + place) as u32 },
                    radius: radius(limit.radius, unit),
                    floor: (limit.floor.sqrt() * unit * (1.0 - MARGIN)) as f32,
                    shrink: radius(limit.shrink, 1.0).max(1e-10),
                };
            }
        });
        let gpu = &mut self.held_mut().gpu;
        gpu.reserve(regions.1, size_of_val(&slots[..]))?;
        gpu.write(regions.1, 0, bytemuck::cast_slice(&slots))?;
        self.slots = slots;
        if resident {
            return Ok(Region::Items);
        }
        let row_at =
            |at: usize| side.blocks[page.start + at / SLOTS].get(at % SLOTS).copied().unwrap_or(NONE);
        self.send(regions.0, side.source.points(&self.sieve.points), page.len() * SLOTS, row_at)?;
        Ok(regions.0)
    }

    /// Codes each piece while the one before it is on its way.
    fn send(
        &mut self,
        region: Region,
        points: &Points,
        len: usize,
        row_at: impl Fn(usize) -> u32 + Sync,
    ) -> Result<()> {
        let (frame, monitor, size) = (&self.sieve.first.frame, self.monitor, record_bytes(self.dim()));
        let (gpu, step) = (&mut self.held_mut().gpu, PIECE / size);
        gpu.reserve(region, len * size)?;
        let (mut ready, mut next, mut sent): (Vec<u32>, Vec<u32>, usize) = Default::default();
        for first in (0..len + step).step_by(step) {
            next.resize(len.saturating_sub(first).min(step) * size / 4, 0);
            let code = || records::write(frame, vectors(points), |at| row_at(first + at), &mut next);
            let bytes: &[u8] = bytemuck::cast_slice(&ready);
            rayon::join(|| if bytes.is_empty() { Ok(()) } else { gpu.write(region, sent, bytes) }, code).0?;
            sent += bytes.len();
            std::mem::swap(&mut ready, &mut next);
            monitor.check()?;
        }
        Ok(())
    }
}
