//! Rows as the GPU holds them: the int8 code, and a second int8 digit for what the first one lost.
//!
//! The processor looks again at undecided rows by coding them around a nearer centre. A GPU cannot, since it
//! has no rows; the second digit makes its bounds some 250 times as tight instead.

use fearless_simd::{f64x8, prelude::*};
use rayon::prelude::*;

use crate::arithmetic::ROUND;
use crate::data::{NONE, Vectors};
use crate::device::gpu::{Digits, HEADER, STEP};
use crate::engine::tiles::{CodeStats, Frame, Precision, encode, residual};
use crate::simd::vectorized;

/// The products of two digits of longer rows could overflow.
pub(super) const MAX_COLUMNS: usize = 1 << 15;

pub(super) fn depth(dim: usize) -> usize {
    dim.next_multiple_of(STEP)
}

pub(super) fn record_bytes(dim: usize) -> usize {
    HEADER + 2 * depth(dim)
}

/// Writes one record after another, of the rows that `row_at` names. `NONE` is passed over.
pub(super) fn write(
    frame: &Frame,
    vectors: &Vectors,
    row_at: impl Fn(usize) -> u32 + Sync,
    words: &mut [u32],
) {
    let (depth, rounding) = (depth(vectors.dim), Precision::Int8.rounding(vectors.dim));
    let code = |row: &mut Vec<f64>, (at, record): (usize, &mut [u32])| {
        if row_at(at) == NONE {
            return;
        }
        let (header, digits) = record.split_at_mut(HEADER / 4);
        let (high, low) = digits.split_at_mut(depth / 4);
        frame.read(vectors, row_at(at) as usize, &mut row[..vectors.dim]);
        let (first, whole) = vectorized!(simd => {
            let first = encode(simd, Precision::Int8, row, high);
            (first, refine(simd, row, first, bytemuck::cast_slice_mut(low)))
        });
        // Carrying from digit to digit rounds a product by just over half of the two scales' product.
        let carry = 0.51 * first.scale * first.scale;
        let digits = |code: CodeStats, carry: f32| Digits {
            scale: code.scale,
            length: code.squared_length * (1.0 - rounding) - carry,
            residual: code.residual,
            slack: 2.5 * (rounding * code.squared_length + carry),
        };
        let both = [digits(first, 0.0), digits(whole, carry)];
        header[..size_of_val(&both) / 4].copy_from_slice(bytemuck::cast_slice(&both));
    };
    let records = words.par_chunks_mut(record_bytes(vectors.dim) / 4).with_min_len(64).enumerate();
    records.for_each_init(|| vec![0.0; depth], code);
}

/// Writes the second digits of a row whose first ones `first` describes, and describes both together.
#[inline(always)]
fn refine<S: Simd>(simd: S, row: &[f64], first: CodeStats, low: &mut [u8]) -> CodeStats {
    if first.residual.is_infinite() {
        return first;
    }
    let (scale, zero) = (f64::from(first.scale), f64x8::splat(simd, 0.0));
    let (mut lengths, mut losses) = (zero, zero);
    for (chunk, bytes) in row.as_chunks::<8>().0.iter().zip(low.as_chunks_mut::<8>().0) {
        let exact = f64x8::load_array_ref(simd, chunk);
        let scaled = exact * (1.0 / scale);
        let high = scaled.round_ties_even();
        let low = ((scaled - high) * 256.0).round_ties_even().min(127.0);
        let shifted = low + ROUND;
        for lane in 0..8 {
            bytes[lane] = shifted[lane].to_bits() as u8;
        }
        let coded = (high + low * (1.0 / 256.0)) * scale;
        lengths += coded * coded;
        losses += (exact - coded) * (exact - coded);
    }
    let squared_length = lengths.reduce_sum();
    CodeStats {
        squared_length: squared_length as f32,
        residual: residual(losses.reduce_sum(), squared_length),
        ..first
    }
}
