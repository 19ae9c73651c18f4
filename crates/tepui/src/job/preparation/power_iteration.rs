//! The leading eigenvector by power iteration. Unlike a library's, its bits are the same on every processor.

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
