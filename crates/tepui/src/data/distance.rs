//! The canonical distance between two dense rows: one fixed order of summation for each width.

use fearless_simd::{f64x8, prelude::*};

use super::Norm;
use super::input::Real;
use crate::simd::vectorized;

/// Wide rows are summed in this many strands, which vectors take at once.
pub(super) const PARTS: usize = 16;

#[inline(always)]
pub(super) fn narrow_distance(norm: Norm, left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).fold(0.0, |total, (x, y)| norm.add(total, x - y))
}

/// Each row comes with the factor that scales it.
pub(super) fn wide_distance(norm: Norm, left: (&[impl Real], f64), right: (&[impl Real], f64)) -> f64 {
    match norm {
        Norm::Squares if (left.1, right.1) == (1.0, 1.0) => {
            vectorized!(simd => strands(simd, Norm::Squares, (left.0, 1.0), (right.0, 1.0)))
        }
        Norm::Squares => vectorized!(simd => strands(simd, Norm::Squares, left, right)),
        norm => vectorized!(simd => strands(simd, norm, left, right)),
    }
}

#[inline(always)]
fn strands<S: Simd>(
    simd: S,
    norm: Norm,
    (left, left_factor): (&[impl Real], f64),
    (right, right_factor): (&[impl Real], f64),
) -> f64 {
    let ((left, left_tail), (right, right_tail)) = (left.as_chunks::<PARTS>(), right.as_chunks::<PARTS>());
    let mut totals = [f64x8::splat(simd, 0.0); PARTS / 8];
    for (left, right) in left.iter().zip(right) {
        for (half, total) in totals.iter_mut().enumerate() {
            let (mut x, mut y) = ([0.0; 8], [0.0; 8]);
            for lane in 0..8 {
                (x[lane], y[lane]) = (left[8 * half + lane].wide(), right[8 * half + lane].wide());
            }
            let difference =
                f64x8::load_array(simd, x) * left_factor - f64x8::load_array(simd, y) * right_factor;
            *total = norm.add_lanes(simd, *total, difference);
        }
    }
    let mut total = 0.0;
    for (&low, &high) in totals[0].iter().zip(totals[1].iter()) {
        total = norm.join(total, norm.join(low, high));
    }
    for (x, y) in left_tail.iter().zip(right_tail) {
        total = norm.add(total, x.wide() * left_factor - y.wide() * right_factor);
    }
    total
}
