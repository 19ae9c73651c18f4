//! Laying the neighbour graph out in a few dimensions, where its communities become dense and apart.
//!
//! Each item is drawn to its neighbours, more so to those that it shares many with, and pushed from a few
//! others. All items move at once, from the positions of the round before, and every draw is a hash of the
//! round and the item's number. So the layout is the same on every run, in any order of rows or threads.

use rayon::prelude::*;

use crate::data::mix;
use crate::graph::{NeighbourLists, WeightedLists};
use crate::parallel::RUN;
use crate::simd::{CACHE_LINE, LOOK_AHEAD, aligned, prefetch, vectorized};
use crate::{Monitor, Result};

/// The neighbours that are compared for sharing, and those that attract.
pub(crate) const COMPARED: usize = 30;
const ATTRACTING: usize = 20;
pub(crate) const MAX_COMPONENTS: usize = 32;
/// The rounds after which the communities have also moved apart.
pub(crate) const ROUNDS: usize = 100;
const REPELLING: usize = 4;
/// The strength that repulsion grows to. Starting from none lets communities gather first.
const REPULSION: f32 = 5.0;
const MOMENTUM: f32 = 0.9;
const STEP: f32 = 2.0;
const PLACING_STEPS: usize = 5;

fn attracting(n_items: usize) -> usize {
    (n_items / 4).clamp(1, ATTRACTING)
}

/// The weight of each of a row's nearest: how many neighbours the two share, over its rank.
fn weigh(nearest: &[u32], lists: &NeighbourLists, weights: &mut [f64]) {
    let mut own = [u32::MAX; 32];
    own.iter_mut().zip(nearest.iter().take(COMPARED)).for_each(|(slot, &item)| *slot = item);
    vectorized!(_ => for (rank, (weight, &other)) in weights.iter_mut().zip(nearest).enumerate() {
        let mut matches = [0u32; 32];
        for &theirs in lists.of(other as usize).iter().take(COMPARED) {
            for lane in 0..32 {
                matches[lane] += u32::from(own[lane] == theirs);
            }
        }
        *weight = f64::from(1 + matches.iter().sum::<u32>()) / (rank + 1) as f64;
    })
}

/// The position of each item, one after the other.
pub(crate) fn lay_out(
    lists: &NeighbourLists,
    n_items: usize,
    dim: usize,
    rounds: usize,
    monitor: &Monitor,
) -> Result<Vec<f32>> {
    monitor.begin("smoothing", rounds)?;
    let weigh = |item: usize, weights: &mut [f64]| weigh(lists.of(item), lists, weights);
    let graph = WeightedLists::new(lists, n_items, attracting(n_items), &weigh)
        .symmetric(1.0, |degree, weight| (weight / degree) as f32);
    match dim {
        ..=2 => settle::<2>(&graph, dim, rounds, monitor),
        3..=8 => settle::<8>(&graph, dim, rounds, monitor),
        _ => settle::<MAX_COMPONENTS>(&graph, dim, rounds, monitor),
    }
}

/// The coordinates from `dim` to `N` start at 0, and no force moves them.
fn settle<const N: usize>(
    (starts, arcs): &(Vec<usize>, Vec<(u32, f32)>),
    dim: usize,
    rounds: usize,
    monitor: &Monitor,
) -> Result<Vec<f32>> {
    const TASK: usize = 256;
    /// The items that repel lie anywhere in memory, so they are asked for this many draws early.
    const DRAWS_AHEAD: usize = 4 * REPELLING;
    let n = starts.len() - 1;
    let draw =
        |round: usize, item: usize, index: usize| mix(mix(round as u64 + 1, item as u64), index as u64) >> 32;
    let start =
        |item, axis| if axis < dim { draw(ROUNDS, item, axis) as f32 / u32::MAX as f32 - 0.5 } else { 0.0 };
    let mut buffers = [(); 2].map(|()| vec![0.0; n * N + CACHE_LINE]);
    let [mut positions, mut next] = buffers.each_mut().map(|buffer| aligned::<f32, N>(buffer, n));
    let unset = positions.par_iter_mut().with_min_len(RUN).enumerate();
    unset.for_each(|(item, position)| *position = std::array::from_fn(|axis| start(item, axis)));
    let mut velocities = vec![[0.0; N]; n];
    for round in 0..rounds {
        let progress = (round as f32 + 0.5) / rounds as f32;
        let (push, step) = (REPULSION * progress / REPELLING as f32, STEP * (1.0 - progress));
        velocities.par_chunks_mut(TASK).zip(next.par_chunks_mut(TASK)).enumerate().for_each(|(task, (velocities, next))| {
            let mut drawn = [0; TASK * REPELLING + DRAWS_AHEAD];
            for (item, drawn) in (task * TASK..).zip(drawn.as_chunks_mut::<REPELLING>().0).take(next.len()) {
                *drawn = std::array::from_fn(|index| ((draw(round, item, index) * n as u64) >> 32) as usize);
            }
            vectorized!(_ => for (place, (velocity, next)) in velocities.iter_mut().zip(next).enumerate() {
                let item = task * TASK + place;
                let (own, mut force) = (&positions[item], [0.0; N]);
                for at in starts[item]..starts[item + 1] {
                    let (other, weight) = arcs[at];
                    prefetch(positions, arcs.get(at + LOOK_AHEAD).map_or(0, |arc| arc.0 as usize));
                    pull(&mut force, own, &positions[other as usize], |squared| weight / (1.0 + squared));
                }
                for at in place * REPELLING..(place + 1) * REPELLING {
                    prefetch(positions, drawn[at + DRAWS_AHEAD]);
                    pull(&mut force, own, &positions[drawn[at]], |squared| -push / ((1.0 + squared) * (4.0 + squared)));
                }
                for axis in 0..N {
                    velocity[axis] = MOMENTUM * velocity[axis] + step * force[axis];
                    next[axis] = own[axis] + velocity[axis];
                }
            })
        });
        std::mem::swap(&mut positions, &mut next);
        monitor.advance(1)?;
    }
    Ok(positions.iter().flat_map(|position| &position[..dim]).copied().collect())
}

#[inline(always)]
fn pull<const N: usize>(
    force: &mut [f32; N],
    from: &[f32; N],
    to: &[f32; N],
    strength: impl FnOnce(f32) -> f32,
) {
    let (mut towards, mut squares) = ([0.0; N], [0.0; N]);
    for axis in 0..N {
        towards[axis] = to[axis] - from[axis];
        squares[axis] = towards[axis] * towards[axis];
    }
    // Summed by halves, which is one fixed order and also what vectors do.
    for level in (0..N.ilog2()).rev() {
        for axis in 0..1 << level {
            squares[axis] += squares[axis + (1 << level)];
        }
    }
    let strength = strength(squares[0]);
    for axis in 0..N {
        force[axis] += strength * towards[axis];
    }
}

/// Places a new row at the densest spot among its `nearest` items. Their mean could fall between communities.
pub(crate) fn place_among(nearest: &[u32], lists: &NeighbourLists, positions: &[f32], target: &mut [f64]) {
    let dim = target.len();
    let mut weights = vec![0.0; attracting(positions.len() / dim).min(nearest.len())];
    weigh(nearest, lists, &mut weights);
    let position =
        |item: u32| positions[item as usize * dim..][..dim].iter().map(|&value| f64::from(value)).collect();
    let others: Vec<(Vec<f64>, f64)> = nearest.iter().map(|&item| position(item)).zip(weights).collect();
    let closeness =
        |a: &[f64], b: &[f64]| 1.0 / (1.0 + a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>());
    let density =
        |at: &[f64]| others.iter().map(|(other, weight)| weight * closeness(at, other)).sum::<f64>();
    let Some(densest) =
        others.iter().map(|other| (density(&other.0), &other.0)).max_by(|a, b| a.0.total_cmp(&b.0))
    else {
        return;
    };
    target.copy_from_slice(densest.1);
    for _ in 0..PLACING_STEPS {
        let shares: Vec<f64> =
            others.iter().map(|(other, weight)| weight * closeness(target, other).powi(2)).collect();
        let total: f64 = shares.iter().sum();
        for (axis, value) in target.iter_mut().enumerate() {
            *value =
                others.iter().zip(&shares).map(|(other, share)| share * other.0[axis]).sum::<f64>() / total;
        }
    }
}
