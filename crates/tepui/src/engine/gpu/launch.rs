//! One launch on the GPU, and what the host does with each kind of answer.

use std::ops::Range;

use rayon::prelude::*;

use super::{Limit, Offload, Side, Take, Tiles, records};
use crate::device::gpu::{Found, Region, Report, SLOTS, Tile};
use crate::engine::tiles::{Hit, Sieve, Tiered};
use crate::{Monitor, Result};

/// The first blocks, and the records, of the page of rows and the page of columns that the GPU has.
#[derive(Clone, Copy)]
pub(super) struct Loaded {
    pub first: (usize, usize),
    pub records: [Region; 2],
}

impl Offload<'_> {
    /// Passes on what the GPU finds, and returns the quarters that it had no room to answer.
    pub(super) fn launch(
        &mut self,
        tiles: &Tiles,
        loaded: Loaded,
        mut batch: Vec<Tile>,
    ) -> Result<Vec<Tile>> {
        let (sieve, monitor, per_unit) = (self.sieve, self.monitor, 1.0 / self.unit());
        let (depth, gpu) = (records::depth(self.dim()), &mut self.held_mut().gpu);
        // SAFETY: the tiles name blocks of the two pages that `load` has just sent, with their records.
        let (reports, found) = unsafe { gpu.sift(loaded.records, depth, &batch) }?;
        let blocks = |report: &Report| {
            let tile = batch[report.quarter as usize / 4];
            (loaded.first.0 + tile.rows as usize, loaded.first.1 + tile.columns as usize)
        };
        let reduced = |distance: f32| (f64::from(distance) * per_unit).powi(2);
        let hit = |found: &Found| Hit {
            row: found.row.into(),
            column: found.column.into(),
            lower: reduced(found.near),
            upper: reduced(found.far),
        };
        // One thread takes all that a block has found, so that no two want the same block at once.
        let deliver = |take: Take, block_of: fn((usize, usize)) -> usize| {
            let answered = (0..).zip(reports).filter(|report| report.1.count < Report::AGAIN);
            let mut keys: Vec<u64> =
                answered.map(|(at, report)| (block_of(blocks(report)) as u64) << 32 | at).collect();
            keys.par_sort_unstable();
            keys.par_chunk_by(|a, b| a >> 32 == b >> 32).try_for_each_init(Vec::new, |hits, keys| {
                for report in keys.iter().map(|&key| &reports[key as u32 as usize]) {
                    hits.clear();
                    hits.extend(found[report.start as usize..][..report.count as usize].iter().map(hit));
                    let (row, column) = blocks(report);
                    take(row, column, hits);
                }
                monitor.check()
            })
        };
        let deliver_all = || {
            deliver(tiles.take, |blocks| blocks.1)?;
            tiles.take_for_rows.map_or(Ok(()), |take| deliver(take, |blocks| blocks.0))
        };

        let with_count = |count: u32| reports.iter().filter(move |report| report.count == count);
        let halves = |report: &Report| {
            let ((row, column), quarter) = (blocks(report), report.quarter as usize % 4);
            (Half { block: column, half: quarter % 2 }, Half { block: row, half: quarter / 2 })
        };
        let mut crowded: Vec<(Half, Half)> = with_count(Report::CROWDED).map(halves).collect();
        crowded.sort_unstable();
        let run = crowded.len().div_ceil(4 * rayon::current_num_threads()).max(1);
        let sift_crowded = || {
            let runs = crowded.par_chunks(run).flat_map_iter(|run| run.chunk_by(|a, b| a.0 == b.0));
            runs.try_for_each(|same| {
                sift_here(sieve, tiles, same[0].0, same.iter().map(|quarter| quarter.1), monitor)
            })
        };
        let (sifted, delivered) = rayon::join(sift_crowded, deliver_all);
        sifted.and(delivered)?;

        batch.iter_mut().for_each(|tile| tile.quarters = 0);
        with_count(Report::AGAIN)
            .for_each(|again| batch[again.quarter as usize / 4].quarters |= 1 << (again.quarter % 4));
        batch.retain(|tile| tile.quarters != 0);
        Ok(batch)
    }
}

/// The rows, or the columns, of a quarter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Half {
    block: usize,
    half: usize,
}

impl Half {
    fn places(self, side: &Side) -> Range<usize> {
        self.half * SLOTS / 2..side.blocks[self.block].len().min((self.half + 1) * SLOTS / 2)
    }

    fn ids<'a>(self, side: &Side<'a>) -> &'a [u32] {
        &side.blocks[self.block][self.places(side)]
    }

    fn limits(self, side: &Side, least: f64) -> Vec<f64> {
        let plain = |limit: &Limit| match limit.radius.max(least) {
            radius if radius < limit.floor => -1.0,
            radius => radius * limit.shrink,
        };
        (side.limits)(self.block)[self.places(side)].iter().map(plain).collect()
    }
}

/// Sifts some columns against several sets of rows, on the processor.
fn sift_here(
    sieve: &Tiered,
    tiles: &Tiles,
    columns: Half,
    rows: impl Iterator<Item = Half>,
    monitor: &Monitor,
) -> Result<()> {
    let (panel, mut hits) = (sieve.panel(tiles.columns.source, columns.ids(&tiles.columns)), Vec::new());
    for rows in rows {
        let row_limits = rows.limits(&tiles.rows, (tiles.least_radius)(rows.block, columns.block));
        panel.sift(rows.ids(&tiles.rows), &row_limits, &columns.limits(&tiles.columns, -1.0), &mut hits);
        for hit in &mut hits {
            hit.row += (rows.half * SLOTS / 2) as u32;
            hit.column += (columns.half * SLOTS / 2) as u32;
        }
        tiles
            .take_for_rows
            .into_iter()
            .chain([tiles.take])
            .for_each(|take| take(rows.block, columns.block, &hits));
        monitor.check()?;
    }
    Ok(())
}
