//! Grouping items into compact blocks, so that limits tighten early and whole tiles can be skipped.

use std::ops::Range;

use rayon::prelude::*;

use super::{BLOCK, sift_one_way};
use crate::engine::search::Queries;
use crate::engine::space::Space;
use crate::parallel::spread;
use crate::{Monitor, Result};

/// Cuts a sequence into blocks of at most [`BLOCK`]. `gap(at)` is the reduced distance from `at` to what
/// comes before it. A block ends early at a gap far above its usual one, so that it stays within a cluster.
pub(crate) fn cut_blocks(len: usize, gap: impl Fn(usize) -> f64) -> Vec<Range<usize>> {
    const SHORTEST: usize = 24;
    let (mut blocks, mut start) = (Vec::new(), 0);
    while start < len {
        let mut end = len.min(start + BLOCK);
        if end > start + 2 * SHORTEST {
            let mut usual: Vec<f64> = spread(end - start - 1, 9).map(|at| gap(start + 1 + at)).collect();
            usual.sort_unstable_by(f64::total_cmp);
            let widest = (start + SHORTEST..end).max_by(|&a, &b| gap(a).total_cmp(&gap(b)));
            end = widest.filter(|&at| gap(at) > 4.0 * usual[usual.len() / 2]).unwrap_or(end);
        }
        blocks.push(start..end);
        start = end;
    }
    blocks
}

/// Sorts the items by their nearest pivot, and cuts them into blocks. Items at very different distances
/// from their pivots are kept apart, or scattered noise would widen every block.
pub(crate) fn compact_blocks(space: &Space, monitor: &Monitor) -> Result<Vec<Vec<u32>>> {
    let sieve = space.engine.sieve();
    let items: Vec<u32> = (0..space.len() as u32).collect();
    if items.len() <= 4 * BLOCK {
        return Ok(items.chunks(BLOCK).map(<[u32]>::to_vec).collect());
    }
    let pivots: Vec<u32> = spread(items.len(), items.len().isqrt()).map(|item| item as u32).collect();
    let (place_in_tour, steps) = tour(space, &pivots);
    let assign = |block: &[u32]| {
        let mut nearest = vec![(f64::INFINITY, pivots[0]); block.len()];
        let mut limits = vec![f64::INFINITY; block.len()];
        sift_one_way(&*sieve.panel(Queries::Items, block), &pivots, &mut limits, monitor, |column, hit| {
            if hit.upper < nearest[column].0 && hit.row != block[column] {
                nearest[column] = (hit.upper, hit.row);
            }
            nearest[column].0
        })?;
        let key = |(&item, (distance, pivot)): (&u32, (f64, u32))| {
            // Far items go first, to be the rows of later blocks: a sieve can single out rows, but not columns.
            let magnitude = !distance.to_bits() >> 54;
            (
                magnitude,
                place_in_tour[pivots.partition_point(|&other| other < pivot)],
                distance.to_bits(),
                item,
            )
        };
        Ok(block.iter().zip(nearest).map(key).collect::<Vec<_>>())
    };
    let mut keys = items.par_chunks(BLOCK).map(assign).collect::<Result<Vec<_>>>()?.concat();
    keys.par_sort_unstable();
    let gap = |at: usize| {
        let (before, (magnitude, place, distance, _)) = (keys[at - 1], keys[at]);
        let crossed =
            steps.get(before.1 + 1..=place).filter(|_| before.0 == magnitude).unwrap_or(&[f64::INFINITY]);
        crossed.iter().copied().fold(f64::from_bits(distance), f64::max)
    };
    Ok(cut_blocks(keys.len(), gap)
        .into_iter()
        .map(|block| keys[block].iter().map(|key| key.3).collect())
        .collect())
}

/// Prim's order, which keeps clusters in one piece: each pivot's place, and the step to each place.
fn tour(space: &Space, pivots: &[u32]) -> (Vec<usize>, Vec<f64>) {
    let to_earlier =
        |(at, &pivot): (usize, &u32)| pivots[..at].iter().map(|&other| space.reduced(pivot, other)).collect();
    let distances: Vec<Vec<f64>> = pivots.par_iter().enumerate().with_min_len(8).map(to_earlier).collect();
    let mut waiting: Vec<(f64, usize)> = (0..pivots.len()).map(|pivot| (f64::INFINITY, pivot)).collect();
    let (mut places, mut steps) = (vec![0; pivots.len()], Vec::new());
    while let Some(next) = (0..waiting.len()).min_by(|&a, &b| waiting[a].0.total_cmp(&waiting[b].0)) {
        let (step, pivot) = waiting.swap_remove(next);
        places[pivot] = steps.len();
        steps.push(step);
        waiting
            .iter_mut()
            .for_each(|other| other.0 = other.0.min(distances[pivot.max(other.1)][pivot.min(other.1)]));
    }
    (places, steps)
}
