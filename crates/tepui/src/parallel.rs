//! Small parallel building blocks that the stages share.

use std::ops::Range;

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use crate::simd::{LOOK_AHEAD, prefetch};

/// Light per-item work is handed out in runs of this length, so small inputs stay on one thread.
pub(crate) const RUN: usize = 4096;

/// `f` of each index below `len`, for light `f`.
pub(crate) fn tabulate<T: Send>(len: usize, f: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
    let mut values = Vec::with_capacity(len);
    let parts = Vec::from_iter(values.spare_capacity_mut()[..len].chunks_mut(RUN).map(Mutex::new));
    for_each_task(parts.len(), &|part| {
        lock(&parts[part]).iter_mut().zip(part * RUN..).for_each(|(slot, index)| _ = slot.write(f(index)));
    });
    drop(parts);
    // SAFETY: The parts cover the first `len` slots, and each was written whole. A panic never gets here.
    unsafe { values.set_len(len) };
    values
}

/// Takes its task by a trait object, so that Rayon's machinery is compiled once and not for each of hundreds of callers.
fn for_each_task(count: usize, task: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().for_each(task);
}

/// `0..len` in runs of a fixed length, so that what is summed by run does not depend on the threads.
pub(crate) fn runs(len: usize, run: usize) -> impl IndexedParallelIterator<Item = Range<usize>> {
    (0..len.div_ceil(run)).into_par_iter().map(move |index| index * run..len.min((index + 1) * run))
}

/// The indices below `len` that satisfy `keep`, ascending.
pub(crate) fn indices_where(len: usize, keep: impl Fn(usize) -> bool + Sync + Send) -> Vec<u32> {
    let kept = |run: Range<usize>| run.filter(|&index| keep(index)).map(|index| index as u32).collect();
    lists_of_runs(len, &kept)
}

fn lists_of_runs(len: usize, list: &(dyn Fn(Range<usize>) -> Vec<u32> + Sync)) -> Vec<u32> {
    concat(&runs(len, 4 * RUN).map(list).collect::<Vec<_>>())
}

/// At most `count` indices, spread evenly below `len`.
pub(crate) fn spread(len: usize, count: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
    let count = count.min(len);
    (0..count).map(move |index| ((2 * index as u64 + 1) * len as u64 / (2 * count as u64)) as usize)
}

/// The given rows of a row-major table, in the given order.
pub(crate) fn gather<T: bytemuck::Pod + Send + Sync>(values: &[T], width: usize, rows: &[u32]) -> Vec<T> {
    let mut gathered = vec![T::zeroed(); rows.len() * width];
    let run = (4 * RUN / width.max(1)).max(1);
    gathered.par_chunks_mut(run * width.max(1)).zip(rows.par_chunks(run)).for_each(|(target, rows)| {
        for (at, (target, &row)) in target.chunks_exact_mut(width).zip(rows).enumerate() {
            prefetch(values, rows.get(at + LOOK_AHEAD).map_or(0, |&later| later as usize * width));
            target.iter_mut().zip(&values[row as usize * width..]).for_each(|(to, from)| *to = *from);
        }
    });
    gathered
}

/// The parts one after another. Threads share the copying, most of which is the system's mapping of new pages.
pub(crate) fn concat<T: bytemuck::Pod + Send + Sync>(parts: &[impl AsRef<[T]> + Sync]) -> Vec<T> {
    let mut whole = bytemuck::zeroed_vec(parts.iter().map(|part| part.as_ref().len()).sum());
    let (least, mut rest) = (parts.len() * RUN / whole.len().max(1), &mut whole[..]);
    let targets: Vec<&mut [T]> =
        parts.iter().filter_map(|part| rest.split_off_mut(..part.as_ref().len())).collect();
    targets
        .into_par_iter()
        .zip(parts)
        .with_min_len(least)
        .for_each(|(to, from)| to.copy_from_slice(from.as_ref()));
    whole
}

/// Cuts the compressed rows that `starts` marks into runs, each with its own values.
pub(crate) fn row_runs<'a, T>(starts: &[usize], mut values: &'a mut [T]) -> Vec<(Range<usize>, &'a mut [T])> {
    let run = |first: usize| {
        let rows = first..(starts.len() - 1).min(first + RUN);
        let (own, rest) = std::mem::take(&mut values).split_at_mut(starts[rows.end] - starts[first]);
        values = rest;
        (rows, own)
    };
    (0..starts.len() - 1).step_by(RUN).map(run).collect()
}

/// Visits each of those rows, in parallel.
pub(crate) fn for_each_row<T: Send>(
    starts: &[usize],
    values: &mut [T],
    visit: impl Fn(usize, &mut [T]) + Sync,
) {
    row_runs(starts, values).into_par_iter().for_each(|(rows, values)| {
        let offset = starts[rows.start];
        rows.for_each(|row| visit(row, &mut values[starts[row] - offset..starts[row + 1] - offset]));
    });
}

/// Locks a mutex. A poisoned one means that a panic is already on its way to the caller.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
