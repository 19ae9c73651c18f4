//! Each item's distribution over the classes.

use rayon::prelude::*;

use crate::data::ClassCounts;
use crate::parallel::{RUN, runs};
use crate::{Result, memory};

/// Items by classes. A row of zeros means that no label reaches the item. What a row
/// lacks of 1 is the chance of a class that has no label.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ClassTable {
    pub width: usize,
    pub values: Vec<f32>,
}

impl ClassTable {
    pub fn zeros(n_items: usize, width: usize) -> Result<Self> {
        memory::reserve(4.0 * n_items as f64 * (width + 100) as f64, "use fewer classes, or fewer rows")?;
        Ok(Self { width, values: vec![0.0; n_items * width] })
    }

    pub fn len(&self) -> usize {
        self.values.len() / self.width
    }

    #[inline]
    pub fn row(&self, item: usize) -> &[f32] {
        &self.values[item * self.width..][..self.width]
    }

    pub fn update(&mut self, change: impl Fn(usize, &mut [f32]) + Sync) {
        let rows = self.values.par_chunks_mut(self.width).with_min_len(RUN / 4);
        rows.enumerate().for_each(|(item, row)| change(item, row));
    }

    /// The sum of each column, with each row weighted.
    pub fn column_sums(&self, weight: impl Fn(usize) -> f64 + Sync) -> Vec<f64> {
        let add = |mut sums: Vec<f64>, item: usize| {
            let weight = weight(item);
            sums.iter_mut().zip(self.row(item)).for_each(|(sum, &value)| *sum += weight * f64::from(value));
            sums
        };
        let partial: Vec<Vec<f64>> =
            runs(self.len(), RUN).map(|items| items.fold(vec![0.0; self.width], add)).collect();
        (0..self.width).map(|class| partial.iter().map(|sums| sums[class]).sum()).collect()
    }

    /// Gives each labelled item the distribution of its own labels.
    pub fn pin(&mut self, counts: &ClassCounts) {
        for entries in counts.by_item() {
            let row = &mut self.values[entries[0].0 as usize * self.width..][..self.width];
            let total: f64 = entries.iter().map(|entry| entry.2).sum();
            row.fill(0.0);
            entries.iter().for_each(|&(_, class, mass)| row[class as usize] = (mass / total) as f32);
        }
    }

    /// The likeliest class of a row, or -1 if it is all zero.
    #[inline]
    pub fn likeliest(row: &[f32]) -> i32 {
        (0..)
            .zip(row)
            .fold((-1, 0.0), |best, (class, &value)| if value > best.1 { (class, value) } else { best })
            .0
    }
}

/// Scales a row to sum to 1, unless it is all zero.
#[inline]
pub(crate) fn sum_to_one(row: &mut [f32]) {
    let mut sums = [0.0; 8];
    row.chunks(8).for_each(|chunk| sums.iter_mut().zip(chunk).for_each(|(sum, value)| *sum += value));
    let sum: f32 = sums.iter().sum();
    if sum > 0.0 {
        row.iter_mut().for_each(|value| *value /= sum);
    }
}

/// Moves a row towards the uniform one of the same sum, keeping the share `trust`. With one class there is no
/// other to doubt it with, so its share just falls below 1.
pub(crate) fn doubt(row: &mut [f32], trust: f32) {
    let uniform = row.iter().sum::<f32>().min(1.0) / row.len() as f32;
    match row {
        [only] => *only *= trust,
        _ if row.iter().all(|&value| value == 0.0) => {}
        _ => row.iter_mut().for_each(|value| *value = trust * *value + (1.0 - trust) * uniform),
    }
}

/// Turns scores into shares in proportion to `exp(sharpness * score)`.
pub(super) fn softmax(scores: &mut [f32], sharpness: f32) {
    let best = scores.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    // Most classes have no support at all, and so the same score.
    let (mut last_score, mut last_share) = (best, 1.0);
    for score in scores.iter_mut() {
        if *score != last_score {
            (last_score, last_share) = (*score, libm::expf((sharpness * (*score - best)).max(-60.0)));
        }
        *score = last_share;
    }
    sum_to_one(scores);
}

/// The largest two values, or `least` for those that are missing.
pub(super) fn top_two<T: Copy + PartialOrd>(values: &[T], least: T) -> (T, T) {
    values.iter().fold((least, least), |(first, second), &value| match value {
        _ if value > first => (value, first),
        _ if value > second => (first, value),
        _ => (first, second),
    })
}
