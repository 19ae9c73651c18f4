//! The sieve for Euclidean vectors: distances from int8 or f32 dot products, with a proven bound.
//!
//! Let x̂ be the code of x, and e(x) ≥ |x - x̂| its residual. By the triangle inequality |x - y| is within
//! e(x) + e(y) of |x̂ - ŷ|, whose square is |x̂|² + |ŷ|² - 2 x̂·ŷ up to the share `Precision::rounding`.

use std::sync::Arc;

use fearless_simd::{f32x16, prelude::*};

use super::codes::{Codes, Summary};
use super::kernels::{COLUMNS, Line, Operands, Products, ROWS, UNSIGNED, multiply};
use super::{BLOCK, Hit, Panel, Precision, Separation, Sieve};
use crate::data::{Points, Vectors};
use crate::neighbours::Queries;
use crate::parallel::spread;
use crate::simd::{set_bits, vectorized};
use crate::{Monitor, Result};

/// Covers the few roundings in forming and squaring a limit, and those of the canonical distance.
pub(super) const MARGIN: f64 = 2e-6;

#[derive(Debug)]
pub(crate) struct DotSieve {
    /// Subtracted before coding, so that an offset costs no precision.
    centre: Vec<f64>,
    /// The power of two that brings centred rows to a magnitude of about 1.
    pub(super) unit: f64,
    pub(super) codes: Codes,
}

fn vectors<'a>(points: &'a Points) -> &'a Vectors<'a> {
    let Points::Vectors(vectors) = points else { unreachable!("dot products are only taken of vectors") };
    vectors
}

impl DotSieve {
    pub fn new(points: Arc<Points<'static>>, precision: Precision) -> Self {
        let vectors = vectors(&points);
        let read = |item| {
            let mut row = vec![0.0; vectors.dim];
            vectors.read_row(item, &mut row);
            row
        };
        let sample: Vec<Vec<f64>> = spread(vectors.len(), 63).map(read).collect();
        let centre: Vec<f64> =
            (0..vectors.dim).map(|axis| median(sample.iter().map(|row| row[axis]))).collect();
        let peak = |row: &Vec<f64>| row.iter().zip(&centre).map(|(x, c)| (x - c).abs()).fold(0.0, f64::max);
        let unit = libm::scalbn(1.0, -libm::frexp(median(sample.iter().map(peak))).1.clamp(-450, 450));
        let codes = code(vectors, vectors.len(), |item| item, &centre, unit, precision);
        Self { centre, unit, codes }
    }

    pub(super) fn dim(&self) -> usize {
        self.centre.len()
    }

    pub(super) fn rounding(&self) -> f32 {
        self.codes.precision.rounding(self.dim())
    }

    pub(super) fn pack(&self, codes: &Codes, ids: &[u32]) -> DotPanel<'_> {
        let offset = if codes.precision == Precision::Int8 { UNSIGNED } else { 0 };
        let mut lines = vec![Line([offset; COLUMNS]); ids.len().div_ceil(COLUMNS) * codes.depth];
        let (mut scales, mut lengths, mut residuals) = ([0.0; BLOCK], [f32::INFINITY; BLOCK], [0.0; BLOCK]);
        for (column, &id) in ids.iter().enumerate() {
            for (line, word) in lines[column / COLUMNS * codes.depth..].iter_mut().zip(codes.row(id)) {
                line.0[column % COLUMNS] = word ^ offset;
            }
            let summary = codes.summaries[id as usize];
            (scales[column], residuals[column]) = (summary.scale, summary.residual);
            lengths[column] = summary.squared_length * (1.0 - self.rounding());
        }
        DotPanel { sieve: self, len: ids.len(), lines, scales, lengths, residuals }
    }

    /// A reduced limit as a distance between codes, rounded up.
    #[inline(always)]
    fn reach(&self, limit: f64) -> f32 {
        (limit.max(0.0).sqrt() * self.unit * (1.0 + MARGIN)) as f32
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

fn code(
    vectors: &Vectors,
    len: usize,
    row_at: impl Fn(usize) -> usize + Sync,
    centre: &[f64],
    unit: f64,
    precision: Precision,
) -> Codes {
    Codes::new(precision, len, vectors.dim, |index, row| {
        vectorized!(_ => {
            vectors.read_row(row_at(index), row);
            for (value, centre) in row.iter_mut().zip(centre) {
                *value = (*value - centre) * unit;
            }
        })
    })
}

impl Sieve for DotSieve {
    fn name(&self) -> &'static str {
        if self.codes.precision == Precision::Int8 { "int8 tiles" } else { "f32 tiles" }
    }

    fn panel<'a>(&'a self, source: Queries<'a>, ids: &'a [u32]) -> Box<dyn Panel + 'a> {
        let Queries::New(points) = source else { return Box::new(self.pack(&self.codes, ids)) };
        let row_at = |index: usize| ids[index] as usize;
        let codes = code(vectors(points), ids.len(), row_at, &self.centre, self.unit, self.codes.precision);
        Box::new(self.pack(&codes, &(0..ids.len() as u32).collect::<Vec<_>>()))
    }

    fn separation(&self, blocks: &[&[u32]], monitor: &Monitor) -> Result<Option<Separation>> {
        Separation::measure(self, blocks, monitor).map(Some)
    }
}

pub(super) struct DotPanel<'a> {
    sieve: &'a DotSieve,
    len: usize,
    /// A strip of `depth` lines for every 64 columns.
    lines: Vec<Line>,
    pub scales: [f32; BLOCK],
    /// Squared lengths less their share of the rounding; infinite for padding.
    lengths: [f32; BLOCK],
    residuals: [f32; BLOCK],
}

impl DotPanel<'_> {
    /// Calls `take(place in rows, summary, first column, unscaled products)` for each row and strip.
    #[inline(always)]
    pub fn products(
        &self,
        codes: &Codes,
        rows: &[u32],
        mut take: impl FnMut(usize, &Summary, usize, &mut [f32; COLUMNS]),
    ) {
        let mut products = Products([[0.0; COLUMNS]; ROWS]);
        for (strip, lines) in self.lines.chunks_exact(codes.depth).enumerate() {
            for (group, ids) in rows.chunks(ROWS).enumerate() {
                let id = |row: usize| ids[row.min(ids.len() - 1)];
                let words = std::array::from_fn(|row| codes.row(id(row)));
                let sums = std::array::from_fn(|row| codes.summaries[id(row) as usize].sum);
                multiply(codes.precision, &Operands { words, sums }, lines, &mut products);
                for (row, (&id, products)) in ids.iter().zip(&mut products.0).enumerate() {
                    take(group * ROWS + row, &codes.summaries[id as usize], strip * COLUMNS, products);
                }
            }
        }
    }

    /// The bounds of a pair whose squared distance between codes is at least `estimate`.
    #[inline(always)]
    fn bounds(&self, row: &Summary, column: usize, estimate: f32, per_unit: f64) -> (f64, f64) {
        let residual = f64::from(row.residual) + f64::from(self.residuals[column]);
        let rounding = 2.5 * self.sieve.rounding() * (row.squared_length + self.lengths[column]);
        let near = f64::from(estimate.max(0.0).sqrt()) * (1.0 - MARGIN) - residual;
        let far = f64::from((estimate + rounding).max(0.0).sqrt()) * (1.0 + MARGIN) + residual;
        let (near, far) = (near.max(0.0) * per_unit, far * per_unit);
        (near * near, far * far)
    }
}

impl Panel for DotPanel<'_> {
    fn sift(&self, rows: &[u32], row_limits: &[f64], column_limits: &[f64], hits: &mut Vec<Hit>) {
        hits.clear();
        let (sieve, per_unit, shrink) = (self.sieve, 1.0 / self.sieve.unit, 1.0 - self.sieve.rounding());
        vectorized!(simd => {
            let (mut row_reach, mut column_reach) = ([0.0; BLOCK], [0.0; BLOCK]);
            for (reaches, limits) in [(&mut row_reach, row_limits), (&mut column_reach, column_limits)] {
                for (reach, &limit) in reaches.iter_mut().zip(limits) {
                    *reach = sieve.reach(limit);
                }
            }
            self.products(&sieve.codes, rows, #[inline(always)] |row, summary, first, products| {
                let mut passed = 0;
                for (part, products) in products.as_chunks_mut::<16>().0.iter_mut().enumerate() {
                    let at = first % BLOCK / 16 + part;
                    let scaled = f32x16::load_array_ref(simd, products) * sixteen(simd, &self.scales, at);
                    let lengths = sixteen(simd, &self.lengths, at) + summary.squared_length * shrink;
                    let estimate = scaled.mul_add(-2.0 * summary.scale, lengths);
                    let residual = sixteen(simd, &self.residuals, at) + summary.residual;
                    let reach = sixteen(simd, &column_reach, at).max(row_reach[row]) + residual;
                    passed |= estimate.simd_le(reach * reach).to_bitmask() << (16 * part);
                    estimate.store_array(products);
                }
                for column in set_bits(passed).map(|bit| first + bit).take_while(|&column| column < self.len) {
                    let (lower, upper) = self.bounds(summary, column, products[column - first], per_unit);
                    hits.push(Hit { row: row as u32, column: column as u32, lower, upper });
                }
            });
        })
    }
}

#[inline(always)]
fn sixteen<S: Simd>(simd: S, values: &[f32; BLOCK], at: usize) -> f32x16<S> {
    f32x16::load_array_ref(simd, &values.as_chunks::<16>().0[at])
}
