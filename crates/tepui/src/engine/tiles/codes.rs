//! Rows rounded to int8 or f32, each with the length of what the rounding lost.

use fearless_simd::{f64x8, prelude::*};
use rayon::prelude::*;

use super::kernels;
use crate::arithmetic::ROUND;
use crate::data::Vectors;
use crate::parallel::spread;
use crate::simd::vectorized;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Precision {
    /// Four coordinates to a word, scaled row by row.
    Int8,
    F32,
}

impl Precision {
    /// Whether dot products of this length neither overflow nor lose all their digits.
    pub fn holds(self, dim: usize) -> bool {
        dim <= if self == Self::Int8 { 1 << 17 } else { 1 << 20 }
    }

    /// The cycles that one pair costs.
    pub fn cost(self, dim: usize) -> f64 {
        0.4 + dim as f64 / kernels::throughput(self)
    }

    /// The words in a row.
    pub(crate) fn depth(self, dim: usize) -> usize {
        if self == Self::Int8 { dim.div_ceil(4) } else { dim }
    }

    /// The error of `|x|² + |y|² - 2 x·y` in f32 is at most this share of `|x|² + |y|²`. An int8 product
    /// is exact, so only the dozen roundings around it count; an f32 product adds one for each term.
    pub(crate) fn rounding(self, dim: usize) -> f32 {
        (16 + if self == Self::Int8 { 0 } else { dim + dim / 8 }) as f32 * f32::EPSILON / 2.0
    }
}

/// Where codes have their origin, and how long their unit is.
#[derive(Debug)]
pub(crate) struct Frame {
    /// Subtracted before coding, so that an offset costs no precision.
    centre: Vec<f64>,
    /// The power of two that brings centred rows to a magnitude of about 1.
    pub unit: f64,
}

impl Frame {
    /// Takes medians, which outliers cannot move, over a sample of the `len` rows that `row_at` names.
    pub fn around(vectors: &Vectors, len: usize, row_at: impl Fn(usize) -> usize, sample: usize) -> Self {
        let read = |at| {
            let mut row = vec![0.0; vectors.dim];
            vectors.read_row(row_at(at), &mut row);
            row
        };
        let (sample, mut scratch): (Vec<Vec<f64>>, _) = (spread(len, sample).map(read).collect(), Vec::new());
        let mut median = |of_row: &dyn Fn(&[f64]) -> f64| {
            scratch.clear();
            scratch.extend(sample.iter().map(|row| of_row(row)));
            *scratch.select_nth_unstable_by(sample.len() / 2, f64::total_cmp).1
        };
        let centre: Vec<f64> = (0..vectors.dim).map(|axis| median(&|row| row[axis])).collect();
        let peak = median(&|row| row.iter().zip(&centre).map(|(x, c)| (x - c).abs()).fold(0.0, f64::max));
        Self { centre, unit: libm::scalbn(1.0, -libm::frexp(peak).1.clamp(-450, 450)) }
    }

    pub fn dim(&self) -> usize {
        self.centre.len()
    }

    pub fn code(
        &self,
        vectors: &Vectors,
        len: usize,
        row_at: impl Fn(usize) -> usize + Sync,
        precision: Precision,
    ) -> Codes {
        Codes::new(precision, len, vectors.dim, |at, row| self.read(vectors, row_at(at), row))
    }

    /// Writes out a row, centred and in this frame's unit.
    pub fn read(&self, vectors: &Vectors, row: usize, target: &mut [f64]) {
        vectorized!(_ => {
            vectors.read_row(row, target);
            for (value, centre) in target.iter_mut().zip(&self.centre) {
                *value = (*value - centre) * self.unit;
            }
        })
    }
}

/// What the sieve needs to know of a code besides its words. The coded row is `scale` times the words.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct CodeStats {
    pub scale: f32,
    pub squared_length: f32,
    /// No less than the distance from the coded row to the true one.
    pub residual: f32,
    /// The sum of an int8 code, which undoes the offset that unsigned operands need.
    pub sum: i32,
}

#[derive(Debug)]
pub(crate) struct Codes {
    pub precision: Precision,
    pub depth: usize,
    pub words: Vec<u32>,
    pub summaries: Vec<CodeStats>,
}

impl Codes {
    /// Codes `len` rows, which `read` writes out centred and at a magnitude of about 1.
    pub fn new(
        precision: Precision,
        len: usize,
        dim: usize,
        read: impl Fn(usize, &mut [f64]) + Sync,
    ) -> Self {
        let depth = precision.depth(dim);
        let mut words = vec![0; len * depth];
        let code = |row: &mut Vec<f64>, (index, words): (usize, &mut [u32])| {
            read(index, &mut row[..dim]);
            vectorized!(simd => encode(simd, precision, row, words))
        };
        let rows = words.par_chunks_mut(depth).with_min_len(256).enumerate();
        let summaries = rows.map_init(|| vec![0.0; dim.next_multiple_of(8)], code).collect();
        Self { precision, depth, words, summaries }
    }

    #[inline(always)]
    pub fn row(&self, index: u32) -> &[u32] {
        &self.words[index as usize * self.depth..][..self.depth]
    }

    /// Adds a coded row to `total`.
    #[inline(always)]
    pub fn add_to(&self, index: u32, total: &mut [f32]) {
        let (words, scale) = (self.row(index), self.summaries[index as usize].scale);
        if self.precision == Precision::Int8 {
            for (total, &code) in total.iter_mut().zip(bytemuck::cast_slice::<u32, i8>(words)) {
                *total += scale * f32::from(code);
            }
        } else {
            for (total, &word) in total.iter_mut().zip(words) {
                *total += f32::from_bits(word);
            }
        }
    }
}

/// Codes one row, padded with zeros to whole vectors.
#[inline(always)]
pub(crate) fn encode<S: Simd>(simd: S, precision: Precision, row: &[f64], words: &mut [u32]) -> CodeStats {
    let (chunks, zero) = (row.as_chunks::<8>().0, f64x8::splat(simd, 0.0));
    let mut peaks = zero;
    for chunk in chunks {
        peaks = peaks.max(f64x8::load_array_ref(simd, chunk).abs());
    }
    let peak = peaks.reduce_max();
    if peak > 1e14 {
        // Too far out for f32: the row is coded as the origin, and no limit rules it out.
        return CodeStats { residual: f32::INFINITY, ..CodeStats::default() };
    }
    let scale = if precision == Precision::Int8 { ((peak / 127.0) as f32).max(1e-18) } else { 1.0 };
    let (mut lengths, mut losses, mut sums) = (zero, zero, zero);
    for (index, chunk) in chunks.iter().enumerate() {
        let exact = f64x8::load_array_ref(simd, chunk);
        let coded = if precision == Precision::Int8 {
            let whole = (exact * (1.0 / f64::from(scale))).round_ties_even();
            let shifted = whole + ROUND;
            let mut bytes = [0; 8];
            for lane in 0..8 {
                bytes[lane] = shifted[lane].to_bits() as u8;
            }
            for (word, bytes) in words[2 * index..].iter_mut().zip(bytes.as_chunks::<4>().0) {
                *word = u32::from_ne_bytes(*bytes);
            }
            sums += whole;
            whole * f64::from(scale)
        } else {
            let mut rounded = [0.0; 8];
            for lane in 0..8 {
                rounded[lane] = f64::from(chunk[lane] as f32);
            }
            for (word, &value) in words[8 * index..].iter_mut().zip(chunk) {
                *word = (value as f32).to_bits();
            }
            f64x8::load_array(simd, rounded)
        };
        lengths += coded * coded;
        losses += (exact - coded) * (exact - coded);
    }
    let squared_length = lengths.reduce_sum();
    CodeStats {
        scale,
        squared_length: squared_length as f32,
        residual: residual(losses.reduce_sum(), squared_length),
        sum: sums.reduce_sum() as i32,
    }
}

/// The length of what a code lost. The two small terms cover the rounding of the centring, and underflow in f32.
#[inline(always)]
pub(crate) fn residual(squared_loss: f64, squared_length: f64) -> f32 {
    (squared_loss.sqrt() * (1.0 + 1e-6) + 1e-15 * squared_length.sqrt() + 1e-15) as f32
}
