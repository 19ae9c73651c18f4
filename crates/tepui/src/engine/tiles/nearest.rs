//! The first pass: exact neighbour lists from one look at each pair.

pub(crate) mod across;
mod on_gpu;
mod shortlists;

pub(crate) use across::{Neighbour, neighbours_across};

use std::ops::Range;
use std::sync::Mutex;

use rayon::prelude::*;

use self::shortlists::Shortlists;
use super::blocks::compact_blocks;
use super::floors::{Floors, OpenFloors, TileFloors};
use super::{BLOCK, Sieve};
use crate::engine::gpu::Offload;
use crate::engine::search::Queries;
use crate::engine::space::Space;
use crate::parallel::lock;
use crate::{Monitor, Result};

/// Each block meets itself first, so that no limit is still infinite when blocks meet each other. Its rows come
/// in these steps, since limits fall fastest at the start.
const FIRST_LOOKS: [Range<usize>; 4] = [0..32, 32..64, 64..128, 128..BLOCK];

/// With fewer blocks, most of them hold a part of every cluster, and floors would spare nothing.
const ENOUGH_BLOCKS: usize = 8;

/// The rows of a block in one of those steps.
fn looked_at<'a>(block: &'a [u32], step: &Range<usize>) -> &'a [u32] {
    &block[step.start.min(block.len())..step.end.min(block.len())]
}

/// Fills the neighbour lists of all items. Returns the floors for the second pass, if this one found any.
pub(crate) fn fill_lists(
    space: &Space,
    sieve: &dyn Sieve,
    lists: &mut [u32],
    monitor: &Monitor,
) -> Result<Option<Floors>> {
    let (width, mut blocks) = (lists.len() / space.len(), Ok(Vec::new()));
    let offload = rayon::in_place_scope(|scope| {
        scope.spawn(|_| blocks = compact_blocks(space, monitor));
        Offload::begin(sieve, space.n_pairs(), monitor)
    })?;
    let blocks = blocks?;
    let blocks: Vec<&[u32]> = blocks.iter().map(Vec::as_slice).collect();
    let stage = if offload.is_some() { "neighbours (GPU)" } else { "neighbours" };
    monitor.begin(stage, blocks.len() * (blocks.len() + 1) / 2)?;
    let shortlists: Vec<_> =
        blocks.par_iter().with_min_len(8).map(|block| Mutex::new(Shortlists::new(block, width))).collect();
    let tiered = sieve.tiered().filter(|_| offload.is_none() && blocks.len() >= ENOUGH_BLOCKS);
    let floors = tiered.map(|sieve| OpenFloors::new(blocks.len(), sieve.first.frame.unit));
    if let Some(offload) = offload {
        on_gpu::meet(space, offload, &blocks, &shortlists)?;
    } else {
        shortlists.par_iter().try_for_each(|own| meet_itself(space, sieve, own, monitor))?;
        meet(space, sieve, &blocks, &shortlists, (blocks.len(), 1), floors.as_ref(), monitor)?;
    }

    let mut targets: Vec<Option<&mut [u32]>> = lists.chunks_exact_mut(width).map(Some).collect();
    let targets: Vec<Vec<&mut [u32]>> = blocks
        .iter()
        .map(|block| block.iter().filter_map(|&owner| targets[owner as usize].take()).collect())
        .collect();
    shortlists.into_par_iter().zip(targets).try_for_each(|(own, targets)| {
        let slots = targets.into_iter().flatten();
        slots.zip(lock(&own).settle(space)).for_each(|(slot, candidate)| *slot = candidate.item);
        monitor.check()
    })?;
    Ok(floors.map(|floors| floors.finish(&blocks)))
}

fn meet_itself(space: &Space, sieve: &dyn Sieve, own: &Mutex<Shortlists>, monitor: &Monitor) -> Result<()> {
    let block = lock(own).owners;
    let (panel, mut hits) = (sieve.panel(Queries::Items, block), Vec::new());
    for rows in FIRST_LOOKS.iter().map(|step| looked_at(block, step)).filter(|rows| !rows.is_empty()) {
        let limits: Vec<f64> = lock(own).limits().collect();
        panel.sift(rows, &[0.0; BLOCK][..rows.len()], &limits, &mut hits);
        lock(own).offer_rows(&hits, rows, space);
    }
    monitor.advance(1)
}

/// Offers the items of each block from `first_right` on, and of each earlier one below `n_left`, to each other.
fn meet(
    space: &Space,
    sieve: &dyn Sieve,
    blocks: &[&[u32]],
    shortlists: &[Mutex<Shortlists>],
    (n_left, first_right): (usize, usize),
    floors: Option<&OpenFloors>,
    monitor: &Monitor,
) -> Result<()> {
    let limits_of = |block: usize| lock(&shortlists[block]).limits().collect::<Vec<_>>();
    let widest = |limits: &[f64]| limits.iter().copied().fold(0.0, f64::max);
    let first_widest: Vec<f64> = (0..blocks.len()).map(|block| widest(&limits_of(block))).collect();

    let separation = sieve.separation(blocks, monitor)?;
    (first_right..blocks.len()).rev().par_bridge().try_for_each(|right| {
        let (panel, mut hits) = (sieve.panel(Queries::Items, blocks[right]), Vec::new());
        for left in (0..right.min(n_left)).rev() {
            monitor.advance(1)?;
            let apart = separation.between(left, right);
            if apart > first_widest[left].max(first_widest[right]) {
                floors.inspect(|floors| floors.lower(left, right, &TileFloors::new(apart)));
                continue;
            }
            let (row_limits, column_limits) = (limits_of(left), limits_of(right));
            // Where the columns need nothing from this block, only its far-reaching rows are compared.
            let radius = widest(&column_limits);
            let places: Vec<usize> =
                (0..row_limits.len()).filter(|&row| row_limits[row].max(radius) >= apart).collect();
            let (rows, row_limits): (Vec<u32>, Vec<f64>) =
                places.iter().map(|&row| (blocks[left][row], row_limits[row])).unzip();
            if let Some(floors) = floors {
                let tile = panel.sift_with_floors(&rows, &row_limits, &column_limits, &mut hits);
                floors.lower(left, right, &tile.of_whole_block(&places, blocks[left].len(), apart));
            } else {
                panel.sift(&rows, &row_limits, &column_limits, &mut hits);
            }
            lock(&shortlists[right]).offer_rows(&hits, &rows, space);
            hits.iter_mut().for_each(|hit| hit.row = places[hit.row as usize] as u32);
            lock(&shortlists[left]).offer_columns(&hits, blocks[right], space);
        }
        Ok(())
    })
}
