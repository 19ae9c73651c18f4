//! The canonical distance between two dense rows: one fixed order of summation for each width.

use fearless_simd::{f64x8, prelude::*};

use super::input::Real;
use super::norm::Norm;
use crate::simd::vectorized;

/// Wide rows are summed in this many strands, which vectors take at once.
pub(super) const PARTS: usize = 32;

#[inline(always)]
pub(super) fn narrow_distance(norm: Norm, left: &[f64], right: &[f64]) -> f64 {
    let mut total = 0.0;
    for (axis, (x, y)) in left.iter().zip(right).enumerate() {
        total = norm.on_axis(axis, left.len()).add(total, x - y);
    }
    total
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
    let ((left, left_tail), (right, right_tail)) = (left.as_chunks::<8>(), right.as_chunks::<8>());
    let mut totals = [f64x8::splat(simd, 0.0); PARTS / 8];
    let ((left, left_rest), (right, right_rest)) =
        (left.as_chunks::<{ PARTS / 8 }>(), right.as_chunks::<{ PARTS / 8 }>());
    for (left, right) in left.iter().zip(right) {
        for (total, (x, y)) in totals.iter_mut().zip(left.iter().zip(right)) {
            *total = norm.add_lanes(
                simd,
                *total,
                widened(simd, x) * left_factor - widened(simd, y) * right_factor,
            );
        }
    }
    for (x, y) in left_rest.iter().zip(right_rest) {
        totals[0] =
            norm.add_lanes(simd, totals[0], widened(simd, x) * left_factor - widened(simd, y) * right_factor);
    }
    let mut lanes = [0.0; 8];
    for (lane, total) in lanes.iter_mut().enumerate() {
        *total = norm
            .join(norm.join(totals[0][lane], totals[1][lane]), norm.join(totals[2][lane], totals[3][lane]));
    }
    let mut total = lanes.into_iter().fold(0.0, |total, lane| norm.join(total, lane));
    for (x, y) in left_tail.iter().zip(right_tail) {
        total = norm.add(total, x.wide() * left_factor - y.wide() * right_factor);
    }
    total
}

#[inline(always)]
fn widened<S: Simd>(simd: S, values: &[impl Real; 8]) -> f64x8<S> {
    let mut lanes = [0.0; 8];
    for (lane, value) in lanes.iter_mut().zip(values) {
        *lane = value.wide();
    }
    f64x8::load_array(simd, lanes)
}
