//! A GPU in plain arithmetic, with little memory and little room for results if asked.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use tepui::Result;
use tepui::data::NONE;
use tepui::tuning::gpu::{Digits, Found, Gpu, HEADER, Region, Report, SLOTS, Slot, Tile};

const HALF: usize = SLOTS / 2;
const MOST: usize = 4096;
const MARGIN: f32 = 2e-6;

/// How often each thing has happened.
#[derive(Debug, Default)]
pub struct Counts {
    pub answered: AtomicUsize,
    pub crowded: AtomicUsize,
    pub again: AtomicUsize,
    pub paged: AtomicUsize,
}

#[derive(Debug, Default)]
pub struct Emulator {
    room: usize,
    capacity: usize,
    counts: Arc<Counts>,
    regions: [Vec<u32>; 5],
    reports: Vec<Report>,
    found: Vec<Found>,
}

/// (place in its block, radius, the whole code's summary, its first digits, its second)
type Member<'a> = (u16, f32, Digits, &'a [i8], &'a [i8]);

impl Emulator {
    pub fn new(room: usize, capacity: usize, counts: &Arc<Counts>) -> Box<Self> {
        Box::new(Self { room, capacity: capacity.max(MOST), counts: counts.clone(), ..Self::default() })
    }

    fn members(
        &self,
        (records, slots): (Region, Region),
        first: usize,
        least: f32,
        depth: usize,
    ) -> Vec<Member<'_>> {
        let slots: &[Slot] = &bytemuck::cast_slice(&self.regions[slots as usize])[first..][..HALF];
        let records: &[i8] = bytemuck::cast_slice(&self.regions[records as usize]);
        let member = |(place, slot): (usize, &Slot)| {
            let record = &records[slot.record as usize * (HEADER + 2 * depth)..];
            let whole = bytemuck::cast_slice::<_, Digits>(&record[..HEADER])[1];
            let radius = slot.radius.max(least);
            let radius = if radius >= slot.floor { radius * slot.shrink } else { f32::NEG_INFINITY };
            (place as u16, radius, whole, &record[HEADER..][..depth], &record[HEADER + depth..][..depth])
        };
        (first % SLOTS..).zip(slots).filter(|slot| slot.1.record != NONE).map(member).collect()
    }
}

fn bounded(
    &(row, own_reach, own, a, a_low): &Member,
    &(column, radius, other, b, b_low): &Member,
) -> Option<Found> {
    let (mut high, mut middle, mut low) = (0, 0, 0);
    for at in 0..a.len() {
        let [a, a_low, b, b_low] = [a[at] as i32, a_low[at] as i32, b[at] as i32, b_low[at] as i32];
        (high, middle, low) = (high + a * b, middle + a * b_low + a_low * b, low + a_low * b_low);
    }
    let product = high + ((middle + ((low + 128) >> 8) + 128) >> 8);
    let least = product as f32 * other.scale * (-2.0 * own.scale) + (other.length + own.length);
    let residual = own.residual + other.residual;
    let radius = own_reach.max(radius) + residual;
    (least <= radius * radius.abs()).then(|| Found {
        row,
        column,
        near: (least.max(0.0).sqrt() * (1.0 - MARGIN) - residual * (1.0 + MARGIN)).max(0.0),
        far: ((least + (own.slack + other.slack)).max(0.0).sqrt() + residual) * (1.0 + MARGIN),
    })
}

impl Gpu for Emulator {
    fn room(&self) -> usize {
        self.room
    }

    fn reserve(&mut self, region: Region, bytes: usize) -> Result<()> {
        let words = &mut self.regions[region as usize];
        *words = vec![0x7f7f_7f7f; words.len().max(bytes / 4)];
        assert!(self.regions.iter().map(|words| 4 * words.len()).sum::<usize>() <= self.room);
        self.counts.paged.fetch_add(usize::from(region == Region::RowRecords), Relaxed);
        Ok(())
    }

    fn clear(&mut self) {
        self.regions = Default::default();
    }

    fn write(&mut self, region: Region, offset: usize, bytes: &[u8]) -> Result<()> {
        bytemuck::cast_slice_mut(&mut self.regions[region as usize])[offset..][..bytes.len()]
            .copy_from_slice(bytes);
        Ok(())
    }

    unsafe fn sift(
        &mut self,
        records: [Region; 2],
        depth: usize,
        tiles: &[Tile],
    ) -> Result<(&[Report], &[Found])> {
        let of_quarter = |quarter: usize| {
            let (tile, nowhere) = (tiles[quarter / 4], f32::NEG_INFINITY);
            if tile.quarters >> (quarter % 4) & 1 == 0 {
                return Vec::new();
            }
            let first = |block: u32, half: usize| block as usize * SLOTS + half * HALF;
            let rows = self.members(
                (records[0], Region::RowSlots),
                first(tile.rows, quarter % 4 / 2),
                tile.radius,
                depth,
            );
            let columns = self.members(
                (records[1], Region::ColumnSlots),
                first(tile.columns, quarter % 2),
                nowhere,
                depth,
            );
            let pairs = rows.iter().flat_map(|row| columns.iter().map(move |column| (row, column)));
            pairs
                .filter(|(row, column)| row.1.max(column.1) > nowhere)
                .filter_map(|(row, column)| bounded(row, column))
                .collect()
        };
        let quarters: Vec<Vec<Found>> = (0..4 * tiles.len()).into_par_iter().map(of_quarter).collect();
        (self.reports, self.found) = Default::default();
        for (quarter, found) in (0..).zip(quarters).filter(|quarter| !quarter.1.is_empty()) {
            let start = self.found.len();
            let (count, counter) = match found.len() {
                many if many > MOST => (Report::CROWDED, &self.counts.crowded),
                many if start + many > self.capacity => (Report::AGAIN, &self.counts.again),
                count => {
                    self.found.extend(found);
                    (count as u32, &self.counts.answered)
                }
            };
            counter.fetch_add(1, Relaxed);
            self.reports.push(Report { quarter, start: start as u32, count });
        }
        Ok((&self.reports, &self.found))
    }
}
