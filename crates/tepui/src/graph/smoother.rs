//! The one solver behind every method that diffuses over the graph.
//!
//! All of them solve `((1 + shift) I - T) x = b`, where T holds each item's weights divided by their sum.
//! The eigenvalues of T lie in [-1, 1], so Chebyshev's iteration applies. It converges as fast as the bound
//! on conjugate gradients, but takes no dot products, so threads cannot change its result.

use std::ops::{Add, Mul, Sub};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use rayon::prelude::*;

use super::affinity::Affinity;
use crate::parallel::{RUN, runs, tabulate};
use crate::simd::{CACHE_LINE, LOOK_AHEAD, aligned, prefetch, vectorized};
use crate::{Monitor, Result};

/// The shift and the steps of a diffusion that carries labels far, and of one that only smooths a result.
pub(crate) const WIDE: (f64, Steps) = (0.02, Steps::Exactly(24));
pub(crate) const SHORT: (f64, Steps) = (0.15, Steps::Exactly(6));
const ITEMS_PER_TASK: usize = 1024;
/// A step skips the items that no value has reached. An item is awake once it or a neighbour has held a value, and
/// spreading once it has woken its own neighbours.
const ASLEEP: u8 = 0;
const AWAKE: u8 = 1;
const SPREADING: u8 = 2;

pub(crate) trait Float:
    Copy + Default + Send + Sync + PartialOrd + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    const ZERO: Self;
    /// Values are dropped before they become subnormal, which is slow on some processors.
    const TINY: Self;
    fn from(value: f64) -> Self;
}

impl Float for f32 {
    const ZERO: Self = 0.0;
    const TINY: Self = 1e-30;
    fn from(value: f64) -> Self {
        value as f32
    }
}

impl Float for f64 {
    const ZERO: Self = 0.0;
    const TINY: Self = 1e-280;
    fn from(value: f64) -> Self {
        value
    }
}

/// How long to iterate.
#[derive(Clone, Copy)]
pub(crate) enum Steps {
    Exactly(usize),
    /// To about twelve digits, and for as long as the values still reach new items.
    UntilSettled,
}

pub(crate) struct Smoother<'a, T> {
    starts: &'a [usize],
    arcs: Vec<(u32, T)>,
    pub degrees: Vec<f64>,
    /// For each item, the size below which a value is dropped. Where all are, a step costs next to nothing.
    pub floors: Vec<T>,
}

impl<'a, T: Float> Smoother<'a, T> {
    pub fn new(graph: &'a Affinity) -> Self {
        Self::along(graph, |_, _| true)
    }

    /// An item takes values only from the neighbours for which `is_open(item, neighbour)`. With none, its value is
    /// `b / (1 + shift)`.
    pub fn along(graph: &'a Affinity, is_open: impl Fn(usize, usize) -> bool + Sync) -> Self {
        let degrees = tabulate(graph.len(), |item| graph.degree(item).max(1e-150));
        let is_open = &is_open;
        let arcs = graph.map(|item| {
            let scale = 1.0 / degrees[item];
            move |other, weight| if is_open(item, other as usize) { T::from(weight * scale) } else { T::ZERO }
        });
        Self { starts: graph.starts(), arcs, floors: vec![T::TINY; degrees.len()], degrees }
    }

    /// Solves for `N` right-hand sides at once. What the last steps leave below 0 is set to 0.
    pub fn solve<const N: usize>(
        &self,
        b: &[[T; N]],
        shift: f64,
        steps: Steps,
        monitor: &Monitor,
    ) -> Result<Vec<[T; N]>> {
        let (rate, mut push) = (1.0 / (1.0 + shift), 2.0);
        let mut buffers = [(); 2].map(|()| vec![T::ZERO; b.len() * N + CACHE_LINE]);
        let [mut current, mut previous] = buffers.each_mut().map(|buffer| aligned::<T, N>(buffer, b.len()));
        current
            .par_iter_mut()
            .zip(b)
            .with_min_len(RUN)
            .for_each(|(to, from)| *to = from.map(|value| value * T::from(rate)));
        // A step is bound by memory, and most items are no source.
        let sources = tabulate(b.len(), |item| b[item].iter().any(|&value| value != T::ZERO));
        let states = tabulate(b.len(), |_| AtomicU8::new(ASLEEP));
        runs(b.len(), RUN).for_each(|items| {
            items.filter(|&item| sources[item]).for_each(|item| self.wake_around(item, &states))
        });
        let least =
            if let Steps::Exactly(steps) = steps { steps } else { (28.0 / (2.0 * shift).sqrt()) as usize };
        let mut reached = 0;
        for step in 0.. {
            if matches!(steps, Steps::UntilSettled) && step % least == 0 {
                let count =
                    current.par_iter().filter(|values| values.iter().any(|&value| value > T::ZERO)).count();
                if step > 0 && (count <= std::mem::replace(&mut reached, count) || count == b.len()) {
                    break;
                }
            } else if step == least {
                break;
            }
            push = 1.0 / (1.0 - rate * rate * push / 4.0);
            previous.par_chunks_mut(ITEMS_PER_TASK).enumerate().for_each(|(task, values)| {
                vectorized!(_ => self.step(task * ITEMS_PER_TASK, values, current, (b, &sources, &states), T::from(rate), T::from(push)))
            });
            std::mem::swap(&mut previous, &mut current);
            monitor.check()?;
        }
        Ok(tabulate(b.len(), |item| current[item].map(|value| if value < T::ZERO { T::ZERO } else { value })))
    }

    #[inline(always)]
    fn step<const N: usize>(
        &self,
        first: usize,
        values: &mut [[T; N]],
        current: &[[T; N]],
        (b, sources, states): (&[[T; N]], &[bool], &[AtomicU8]),
        rate: T,
        push: T,
    ) {
        for (item, values) in (first..).zip(values) {
            let state = states[item].load(Relaxed);
            if state == ASLEEP {
                continue;
            }
            let (mut sums, floor) = ([T::ZERO; N], self.floors[item]);
            for at in self.starts[item]..self.starts[item + 1] {
                let (other, weight) = self.arcs[at];
                prefetch(current, self.arcs.get(at + LOOK_AHEAD).map_or(0, |arc| arc.0 as usize));
                let theirs = current[other as usize];
                for lane in 0..N {
                    sums[lane] = sums[lane] + weight * theirs[lane];
                }
            }
            let (source, mut updated) = (if sources[item] { b[item] } else { [T::ZERO; N] }, *values);
            for lane in 0..N {
                let value = updated[lane] + push * (rate * (sums[lane] + source[lane]) - updated[lane]);
                updated[lane] = if (value < floor) & (T::ZERO - value < floor) { T::ZERO } else { value };
            }
            *values = updated;
            if state == AWAKE && updated != [T::ZERO; N] {
                self.wake_around(item, states);
            }
        }
    }

    /// Waking an item early changes nothing, since it computes the zeros that it holds. So threads may race.
    fn wake_around(&self, item: usize, states: &[AtomicU8]) {
        states[item].store(SPREADING, Relaxed);
        for arc in &self.arcs[self.starts[item]..self.starts[item + 1]] {
            if states[arc.0 as usize].load(Relaxed) == ASLEEP {
                states[arc.0 as usize].store(AWAKE, Relaxed);
            }
        }
    }
}
