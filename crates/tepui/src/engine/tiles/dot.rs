//! The sieve for Euclidean vectors: distances from int8 or f32 dot products, with a proven bound.
//!
//! Let x̂ be the code of x, and e(x) ≥ |x - x̂| its residual. By the triangle inequality |x - y| is within
//! e(x) + e(y) of |x̂ - ŷ|, whose square is |x̂|² + |ŷ|² - 2 x̂·ŷ up to the share `Precision::rounding`.

use fearless_simd::{f32x16, prelude::*};

use super::codes::{CodeStats, Codes, Frame, Precision};
use super::floors::TileFloors;
use super::kernels::{COLUMNS, Line, Operands, Products, ROWS, UNSIGNED, multiply, push_strip, sixteen};
use super::{BLOCK, Hit};
use crate::data::{Points, Vectors};
use crate::simd::{set_bits, vectorized};

/// Covers the few roundings in forming and squaring a limit, and those of the canonical distance.
pub(crate) const MARGIN: f64 = 2e-6;

/// A row is worth a closer look once this many pairs of one strip get through, most of them undecided.
const CROWDED: u32 = 16;

/// The codes of all items.
#[derive(Debug)]
pub(crate) struct DotSieve {
    pub frame: Frame,
    pub codes: Codes,
}

impl DotSieve {
    pub fn new(vectors: &Vectors, precision: Precision) -> Self {
        let frame = Frame::around(vectors, vectors.len(), |item| item, (vectors.len() / 32).clamp(9, 63));
        Self { codes: frame.code(vectors, vectors.len(), |item| item, precision), frame }
    }
}

pub(crate) fn vectors<'a>(points: &'a Points) -> &'a Vectors<'a> {
    let Points::Vectors(vectors) = points else { unreachable!("dot products are only taken of vectors") };
    vectors
}

/// A value for each column of a strip, in whole vectors.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct PerColumn(pub [f32; COLUMNS]);

#[derive(Clone, Copy)]
pub(crate) struct Strip {
    pub scales: PerColumn,
    /// Squared lengths less their share of the rounding; infinite for padding.
    lengths: PerColumn,
    residuals: PerColumn,
}

/// The least estimated squared distance of each row and each column of a tile. A row has one for each lane.
#[repr(align(64))]
pub(crate) struct LeastEstimates {
    rows: [[f32; 16]; BLOCK],
    columns: [[f32; COLUMNS]; BLOCK / COLUMNS],
}

impl Default for LeastEstimates {
    fn default() -> Self {
        Self { rows: [[f32::INFINITY; 16]; BLOCK], columns: [[f32::INFINITY; COLUMNS]; BLOCK / COLUMNS] }
    }
}

pub(crate) struct DotPanel {
    unit: f64,
    rounding: f32,

    /// `depth` lines for each strip.
    lines: Vec<Line>,
    pub strips: Vec<Strip>,
}

impl DotPanel {
    /// Lays out the given codes as columns.
    pub fn new(frame: &Frame, codes: &Codes, ids: &[u32]) -> Self {
        let offset = if codes.precision == Precision::Int8 { UNSIGNED } else { 0 };
        let rounding = codes.precision.rounding(frame.dim());
        let mut lines = Vec::with_capacity(ids.len().div_ceil(COLUMNS) * codes.depth);
        let mut strip = |ids: &[u32]| {
            push_strip(&mut lines, ids, |id| codes.row(id), offset);
            let padding = CodeStats { squared_length: f32::INFINITY, ..CodeStats::default() };
            let summary = |column: usize| ids.get(column).map_or(padding, |&id| codes.summaries[id as usize]);
            Strip {
                scales: PerColumn(std::array::from_fn(|column| summary(column).scale)),
                lengths: PerColumn(std::array::from_fn(|column| {
                    summary(column).squared_length * (1.0 - rounding)
                })),
                residuals: PerColumn(std::array::from_fn(|column| summary(column).residual)),
            }
        };
        let strips = ids.chunks(COLUMNS).map(&mut strip).collect();
        Self { unit: frame.unit, rounding, lines, strips }
    }

    /// Codes the given rows, and lays them out as columns.
    pub fn coding(frame: &Frame, vectors: &Vectors, ids: &[u32], precision: Precision) -> Self {
        let codes = frame.code(vectors, ids.len(), |at| ids[at] as usize, precision);
        Self::new(frame, &codes, &(0..ids.len() as u32).collect::<Vec<_>>())
    }

    /// Calls `take(place in rows, summary, unscaled products)` for each row against one strip.
    #[inline(always)]
    pub fn products(
        &self,
        strip: usize,
        codes: &Codes,
        rows: &[u32],
        mut take: impl FnMut(usize, &CodeStats, &[f32; COLUMNS]),
    ) {
        let (lines, mut products) =
            (&self.lines[strip * codes.depth..][..codes.depth], Products([[0.0; COLUMNS]; ROWS]));
        for (group, ids) in rows.chunks(ROWS).enumerate() {
            let id = |row: usize| ids[row.min(ids.len() - 1)];
            let words = std::array::from_fn(|row| codes.row(id(row)));
            let sums = std::array::from_fn(|row| codes.summaries[id(row) as usize].sum);
            multiply(codes.precision, &Operands { words, sums }, lines, &mut products);
            for (row, (&id, products)) in ids.iter().zip(&products.0).enumerate() {
                take(group * ROWS + row, &codes.summaries[id as usize], products);
            }
        }
    }

    /// The bounds of a pair whose squared distance between codes is at least `estimate`.
    #[inline(always)]
    fn bounds(&self, estimate: f32, lengths: f32, residual: f32, per_unit: f64) -> (f64, f64) {
        let far =
            f64::from((estimate + 2.5 * self.rounding * lengths).max(0.0).sqrt() + residual) * (1.0 + MARGIN);
        (lower_bound(estimate, residual, per_unit), (far * per_unit).powi(2))
    }

    /// [`Panel::sift`](super::Panel::sift), for rows whose `codes` share the columns' frame, but appending.
    ///
    /// If `may_defer`, a row that leaves many pairs undecided gets no hits, and its place is returned instead.
    pub fn sift(
        &self,
        codes: &Codes,
        rows: &[u32],
        limits: (&[f64], &[f64]),
        may_defer: bool,
        mut least: Option<&mut LeastEstimates>,
        hits: &mut Vec<Hit>,
    ) -> Vec<usize> {
        let (per_unit, shrink, earlier) = (1.0 / self.unit, 1.0 - self.rounding, hits.len());
        let (mut row_radius, mut deferred) = ([0.0; BLOCK], [false; BLOCK]);
        vectorized!(simd => {
            for (radius, &limit) in row_radius.iter_mut().zip(limits.0) {
                *radius = code_radius(limit, self.unit);
            }
            for (index, (strip, limits)) in self.strips.iter().zip(limits.1.chunks(COLUMNS)).enumerate() {
                let (mut column_radius, used) = (PerColumn([0.0; COLUMNS]), u64::MAX >> (COLUMNS - limits.len()));
                for (radius, &limit) in column_radius.0.iter_mut().zip(limits) {
                    *radius = code_radius(limit, self.unit);
                }
                self.products(index, codes, rows, #[inline(always)] |row, own, products| {
                    let (own_length, own_radius) = (own.squared_length * shrink, row_radius[row % BLOCK]);
                    let (mut estimates, mut passed, mut certain) = ([0.0; COLUMNS], 0, 0);
                    for part in 0..COLUMNS / 16 {
                        let scaled = sixteen(simd, products, part) * sixteen(simd, &strip.scales.0, part);
                        let estimate = scaled.mul_add(-2.0 * own.scale, sixteen(simd, &strip.lengths.0, part) + own_length);
                        let residual = sixteen(simd, &strip.residuals.0, part) + own.residual;
                        let radius = sixteen(simd, &column_radius.0, part).max(own_radius) + residual;
                        passed |= estimate.simd_le(radius * radius).to_bitmask() << (16 * part);
                        estimate.store_slice(&mut estimates[16 * part..][..16]);
                    }
                    if let Some(least) = &mut least {
                        let mut in_row = f32x16::load_array_ref(simd, &least.rows[row % BLOCK]);
                        for part in 0..COLUMNS / 16 {
                            let (estimate, columns) = (sixteen(simd, &estimates, part), &mut least.columns[index]);
                            in_row = in_row.min(estimate);
                            sixteen(simd, columns, part).min(estimate).store_slice(&mut columns[16 * part..][..16]);
                        }
                        in_row.store_slice(&mut least.rows[row % BLOCK]);
                    }
                    if passed == 0 {
                        return;
                    }
                    if may_defer && passed.count_ones() >= CROWDED {
                        for part in 0..COLUMNS / 16 {
                            let residual = sixteen(simd, &strip.residuals.0, part) + own.residual;
                            let radius = (sixteen(simd, &column_radius.0, part).max(own_radius) - residual).max(0.0);
                            // A distance below the codes' own error is not known, even where it is within the limit.
                            let estimate = sixteen(simd, &estimates, part);
                            let is_known = estimate.simd_gt(residual * residual).to_bitmask();
                            certain |= (estimate.simd_lt(radius * radius).to_bitmask() & is_known) << (16 * part);
                        }
                        deferred[row] |= 8 * certain.count_ones() < passed.count_ones();
                    }
                    for bit in set_bits(if deferred[row] { 0 } else { passed & used }) {
                        let (lengths, residual) = (own_length + strip.lengths.0[bit], own.residual + strip.residuals.0[bit]);
                        let (lower, upper) = self.bounds(estimates[bit], lengths, residual, per_unit);
                        hits.push(Hit { row: row as u32, column: (index * COLUMNS + bit) as u32, lower, upper });
                    }
                });
            }
        });
        let places: Vec<usize> = (0..rows.len()).filter(|&row| deferred[row]).collect();
        if !places.is_empty() {
            hits.extract_if(earlier.., |hit| deferred[hit.row as usize]).for_each(drop);
        }
        places
    }

    /// The floors that follow from the `least` estimates of a [`sift`](Self::sift) of these rows.
    pub fn floors(&self, codes: &Codes, rows: &[u32], least: &LeastEstimates) -> TileFloors {
        let (mut floors, per_unit) = (TileFloors::new(0.0), 1.0 / self.unit);
        let of_row = |row: u32| codes.summaries[row as usize].residual;
        let widest_row = rows.iter().map(|&row| of_row(row)).fold(0.0, f32::max);
        let widest_column = self.strips.iter().flat_map(|strip| strip.residuals.0).fold(0.0, f32::max);
        vectorized!(simd => {
            for ((floor, lanes), &row) in floors.rows.iter_mut().zip(&least.rows).zip(rows) {
                let estimate = f32x16::load_array_ref(simd, lanes).reduce_min();
                *floor = lower_bound(estimate, of_row(row) + widest_column, per_unit);
            }
            for ((floors, estimates), strip) in floors.columns.chunks_exact_mut(COLUMNS).zip(&least.columns).zip(&self.strips) {
                for column in 0..COLUMNS {
                    floors[column] = lower_bound(estimates[column], strip.residuals.0[column] + widest_row, per_unit);
                }
            }
        });
        floors
    }
}

/// The least reduced distance of a pair, given the estimate for its codes and the sum of their residuals.
#[inline(always)]
fn lower_bound(estimate: f32, residual: f32, per_unit: f64) -> f64 {
    let near = f64::from(estimate.max(0.0).sqrt()) * (1.0 - MARGIN) - f64::from(residual) * (1.0 + MARGIN);
    (near.max(0.0) * per_unit).powi(2)
}

/// A reduced limit as a distance between codes of the given unit, rounded up.
#[inline(always)]
pub(crate) fn code_radius(limit: f64, unit: f64) -> f32 {
    (limit.max(0.0).sqrt() * unit * (1.0 + MARGIN)) as f32
}
