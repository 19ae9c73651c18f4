//! The little linear algebra that latent classes need. Unlike a library's, its bits are the same on every processor.

use crate::arithmetic::dot;
use crate::data::mix;

/// Directions of nearly equal variance may stay mixed after these, and then either will do.
const POWER_ROUNDS: usize = 30;

/// The first eigenvector and eigenvalue of a scatter matrix, which `times` multiplies by a vector.
pub(super) fn leading_direction(width: usize, times: impl Fn(&[f64]) -> Vec<f64>) -> (Vec<f64>, f64) {
    let mut direction =
        Vec::from_iter((0..width).map(|column| (mix(1, column as u64) >> 40) as f64 / 16_777_216.0 - 0.5));
    let mut length = 0.0;
    for _ in 0..POWER_ROUNDS {
        direction = times(&direction);
        length = dot(&direction, &direction).sqrt();
        direction.iter_mut().for_each(|value| *value /= length.max(f64::MIN_POSITIVE));
    }
    (direction, length)
}

/// The rows of the lower factor of a positive definite matrix.
pub(super) struct Cholesky(Vec<Vec<f64>>);

impl Cholesky {
    pub fn of(order: usize, entry: impl Fn(usize, usize) -> f64) -> Self {
        let mut rows: Vec<Vec<f64>> = Vec::new();
        for at in 0..order {
            let mut row = Vec::new();
            for (before, earlier) in rows.iter().enumerate() {
                row.push((entry(at, before) - dot(&row, earlier)) / earlier[before]);
            }
            row.push((entry(at, at) - dot(&row, &row)).max(f64::EPSILON).sqrt());
            rows.push(row);
        }
        Self(rows)
    }

    /// The vector that the matrix turns into `target`.
    pub fn solve(&self, target: &[f64]) -> Vec<f64> {
        let mut solution = Vec::new();
        for (at, row) in self.0.iter().enumerate() {
            solution.push((target[at] - dot(&solution, row)) / row[at]);
        }
        for (at, row) in self.0.iter().enumerate().rev() {
            solution[at] /= row[at];
            (0..at).for_each(|before| solution[before] -= row[before] * solution[at]);
        }
        solution
    }

    pub fn log_determinant(&self) -> f64 {
        self.0.iter().enumerate().map(|(at, row)| 2.0 * libm::log(row[at])).sum()
    }
}
