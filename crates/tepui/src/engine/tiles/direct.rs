//! The sieve for everything without a dot-product bound: other norms, bits, sparse rows and given matrices.
//!
//! Each kind estimates a row's distances to all columns in f64, off only by the order of summation.

use std::sync::Arc;

use fearless_simd::{f64x8, prelude::*, u64x8};

use super::sparse::SparseColumns;
use super::{BLOCK, Hit, Panel, Sieve};
use crate::data::{Bits, Matrix, Norm, Points, Vectors};
use crate::engine::search::Queries;
use crate::simd::{set_bits, vectorized};

/// The share by which two sums of the same terms can differ, for up to millions of terms.
pub(crate) const REORDERING: f64 = 1e-9;
/// Columns are laid out in strips of this many, four vectors wide.
const STRIP: usize = 32;
/// Rows taken together, so that a strip is read from the cache once for all of them.
const GROUP: usize = 4;

pub(crate) type Estimates = [[f64; BLOCK]; GROUP];

#[derive(Debug)]
pub(crate) struct DirectSieve {
    points: Arc<Points<'static>>,
    ties: Option<Ties>,
}

/// The pairs at the largest distance that are passed over: those whose items both come after `last_kept`.
#[derive(Debug, Clone, Copy)]
struct Ties {
    ceiling: f64,
    last_kept: u32,
}

impl DirectSieve {
    pub fn new(points: Arc<Points<'static>>) -> Self {
        Self { points, ties: None }
    }

    /// A sieve for the items' own pairs that passes over most of those that share no column, if there can be many. They
    /// all tie, so no limit could rule them out.
    pub fn without_ties(points: &Arc<Points<'static>>, last_kept: u32) -> Option<Self> {
        Some(Self { points: points.clone(), ties: Some(Ties { ceiling: points.ceiling()?, last_kept }) })
    }

    fn boxed<'a>(&self, columns: impl Columns + 'a, ids: &[u32]) -> Box<dyn Panel + 'a> {
        let Some(Ties { ceiling, last_kept }) = self.ties else { return Box::new(columns) };
        let tied = |column: usize| if ids.get(column) > Some(&last_kept) { ceiling } else { f64::NAN };
        Box::new(Untied { columns, last_kept, tied: std::array::from_fn(tied) })
    }
}

impl Sieve for DirectSieve {
    fn name(&self) -> &'static str {
        match *self.points {
            Points::Bits(_) => "popcount tiles",
            Points::Sparse(_) => "inverted-index tiles",
            Points::Vectors(_) => "f64 tiles",
            Points::Paired(_) => "pair by pair",
            Points::Matrix(_) | Points::Graph(_) => "given distances",
        }
    }

    fn panel<'a>(&'a self, source: Queries<'a>, ids: &'a [u32]) -> Box<dyn Panel + 'a> {
        match (&*self.points, source.points(&self.points)) {
            (Points::Vectors(items), Points::Vectors(source)) => {
                Box::new(VectorColumns::new(items, source, ids))
            }
            (Points::Bits(items), Points::Bits(source)) => {
                self.boxed(BitColumns::new(items, source, ids), ids)
            }
            // A largest difference cannot be corrected feature by feature.
            (Points::Sparse(items), Points::Sparse(source)) if items.norm != Norm::Largest => {
                self.boxed(SparseColumns::new(items, source, ids), ids)
            }
            (items @ (Points::Sparse(_) | Points::Paired(_)), source) => {
                Box::new(PairedColumns { items, source, ids })
            }
            (Points::Matrix(matrix), _) => Box::new(MatrixColumns::new(matrix, ids)),
            _ => unreachable!("new rows are read in the form of the fitted ones"),
        }
    }
}

pub(crate) trait Columns {
    /// Writes the estimates for up to [`GROUP`] rows.
    fn estimate(&self, rows: &[u32], estimates: &mut Estimates);

    /// How far a row's estimates may be off, besides their share of [`REORDERING`].
    fn slack(&self, _row: u32) -> f64 {
        0.0
    }
}

impl<C: Columns> Panel for C {
    fn sift(&self, rows: &[u32], row_limits: &[f64], column_limits: &[f64], hits: &mut Vec<Hit>) {
        hits.clear();
        let (mut estimates, mut limits) = ([[0.0; BLOCK]; GROUP], [0.0; BLOCK]);
        limits[..column_limits.len()].copy_from_slice(column_limits);
        for (group, ids) in rows.chunks(GROUP).enumerate() {
            self.estimate(ids, &mut estimates);
            vectorized!(simd => for ((row, &id), estimates) in (group * GROUP..).zip(ids).zip(&estimates) {
                let slack = self.slack(id);
                for first in (0..column_limits.len()).step_by(STRIP) {
                    let mut passed = 0;
                    for at in (first..first + STRIP).step_by(8) {
                        let lower = f64x8::from_slice(simd, &estimates[at..at + 8]) * (1.0 - REORDERING) - slack;
                        let limit = f64x8::from_slice(simd, &limits[at..at + 8]).max(row_limits[row]);
                        passed |= lower.simd_le(limit).to_bitmask() << (at - first);
                    }
                    for column in set_bits(passed).map(|bit| first + bit).filter(|&at| at < column_limits.len()) {
                        let lower = (estimates[column] * (1.0 - REORDERING) - slack).max(0.0);
                        let upper = (estimates[column] * (1.0 + REORDERING) + slack).max(0.0);
                        hits.push(Hit { row: row as u32, column: column as u32, lower, upper });
                    }
                }
            })
        }
    }
}

struct Untied<C> {
    columns: C,
    last_kept: u32,
    /// For each column, the estimate that is passed over.
    tied: [f64; BLOCK],
}

impl<C: Columns> Columns for Untied<C> {
    fn estimate(&self, rows: &[u32], estimates: &mut Estimates) {
        self.columns.estimate(rows, estimates);
        vectorized!(_ => for (_, estimates) in rows.iter().zip(estimates).filter(|row| *row.0 > self.last_kept) {
            for (estimate, &tied) in estimates.iter_mut().zip(&self.tied) {
                // NaN is within no limit.
                *estimate = if *estimate == tied { f64::NAN } else { *estimate };
            }
        });
    }

    fn slack(&self, row: u32) -> f64 {
        self.columns.slack(row)
    }
}

/// Columns for which nothing is cheaper than the canonical distance.
struct PairedColumns<'a> {
    items: &'a Points<'a>,
    source: &'a Points<'a>,
    ids: &'a [u32],
}

impl Columns for PairedColumns<'_> {
    fn estimate(&self, rows: &[u32], estimates: &mut Estimates) {
        for (&row, estimates) in rows.iter().zip(estimates) {
            for (estimate, &column) in estimates.iter_mut().zip(self.ids) {
                *estimate = self.source.between(column, self.items, row);
            }
        }
    }
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct StripValues<T>([[T; 8]; STRIP / 8]);

/// Lays out `ids.len()` columns of `depth` values each, a strip at a time.
fn transposed<T: Copy + Default>(
    ids: &[u32],
    depth: usize,
    read: impl Fn(usize, &mut [T]),
) -> Vec<StripValues<T>> {
    let mut lines = vec![StripValues([[T::default(); 8]; STRIP / 8]); ids.len().div_ceil(STRIP) * depth];
    let mut values = vec![T::default(); depth];
    for (column, &id) in ids.iter().enumerate() {
        read(id as usize, &mut values);
        for (line, &value) in lines[column / STRIP * depth..].iter_mut().zip(&values) {
            line.0[column % STRIP / 8][column % 8] = value;
        }
    }
    lines
}

struct VectorColumns<'a> {
    items: &'a Vectors<'a>,
    lines: Vec<StripValues<f64>>,
}

impl<'a> VectorColumns<'a> {
    fn new(items: &'a Vectors, source: &Vectors, ids: &[u32]) -> Self {
        Self { items, lines: transposed(ids, items.dim, |id, values| source.read_row(id, values)) }
    }

    #[inline(always)]
    fn accumulate<S: Simd>(&self, simd: S, norm: Norm, rows: &[[f64; GROUP]], estimates: &mut Estimates) {
        for (strip, lines) in self.lines.chunks_exact(rows.len()).enumerate() {
            let mut totals = [[f64x8::splat(simd, 0.0); STRIP / 8]; GROUP];
            for (axis, (line, values)) in lines.iter().zip(rows).enumerate() {
                let norm = norm.on_axis(axis, rows.len());
                for (totals, &value) in totals.iter_mut().zip(values) {
                    for (total, columns) in totals.iter_mut().zip(&line.0) {
                        *total = norm.add_lanes(simd, *total, f64x8::load_array_ref(simd, columns) - value);
                    }
                }
            }
            for (estimates, totals) in estimates.iter_mut().zip(totals) {
                for (vector, total) in totals.iter().enumerate() {
                    total.store_slice(&mut estimates[strip * STRIP + 8 * vector..][..8]);
                }
            }
        }
    }
}

impl Columns for VectorColumns<'_> {
    fn estimate(&self, ids: &[u32], estimates: &mut Estimates) {
        let (mut rows, mut row) = (vec![[0.0; GROUP]; self.items.dim], vec![0.0; self.items.dim]);
        for (place, &id) in ids.iter().enumerate() {
            self.items.read_row(id as usize, &mut row);
            rows.iter_mut().zip(&row).for_each(|(values, &value)| values[place] = value);
        }
        match self.items.norm {
            Norm::Squares => vectorized!(simd => self.accumulate(simd, Norm::Squares, &rows, estimates)),
            Norm::Sum => vectorized!(simd => self.accumulate(simd, Norm::Sum, &rows, estimates)),
            Norm::Largest => vectorized!(simd => self.accumulate(simd, Norm::Largest, &rows, estimates)),
            norm => vectorized!(simd => self.accumulate(simd, norm, &rows, estimates)),
        }
    }
}

struct BitColumns<'a> {
    items: &'a Bits,
    lines: Vec<StripValues<u64>>,
    set: [f64; BLOCK],
}

fn count_set(words: &[u64]) -> f64 {
    words.iter().map(|word| f64::from(word.count_ones())).sum()
}

impl<'a> BitColumns<'a> {
    fn new(items: &'a Bits, source: &Bits, ids: &[u32]) -> Self {
        let lines = transposed(ids, items.width, |id, words| words.copy_from_slice(source.row(id)));
        let set = std::array::from_fn(|column| {
            ids.get(column).map_or(0.0, |&id| count_set(source.row(id as usize)))
        });
        Self { items, lines, set }
    }
}

impl Columns for BitColumns<'_> {
    fn estimate(&self, ids: &[u32], estimates: &mut Estimates) {
        vectorized!(simd => for (&id, estimates) in ids.iter().zip(estimates) {
            let row = self.items.row(id as usize);
            let set = f64::from(row.iter().fold(0, |set, word| set + word.count_ones()));
            for (strip, lines) in self.lines.chunks_exact(row.len()).enumerate() {
                let mut common = [u64x8::splat(simd, 0); STRIP / 8];
                for (line, &word) in lines.iter().zip(row) {
                    for (common, columns) in common.iter_mut().zip(&line.0) {
                        *common += (u64x8::load_array_ref(simd, columns) & word).count_ones();
                    }
                }
                for (at, common) in (strip * STRIP..).step_by(8).zip(common) {
                    let (common, sets): (f64x8<_>, _) = (common.to_float(), &self.set[at..at + 8]);
                    for (lane, estimate) in estimates[at..at + 8].iter_mut().enumerate() {
                        *estimate = self.items.distance(common[lane], set + sets[lane]);
                    }
                }
            }
        })
    }
}

struct MatrixColumns<'a> {
    matrix: &'a Matrix,
    columns: Vec<u32>,
}

impl<'a> MatrixColumns<'a> {
    fn new(matrix: &'a Matrix, ids: &[u32]) -> Self {
        Self { matrix, columns: ids.iter().map(|&id| matrix.rows[id as usize]).collect() }
    }
}

impl Columns for MatrixColumns<'_> {
    fn estimate(&self, ids: &[u32], estimates: &mut Estimates) {
        let values = self.matrix.source.values();
        for (&id, estimates) in ids.iter().zip(estimates) {
            let start = self.matrix.rows[id as usize] as usize * self.matrix.stride;
            estimates
                .iter_mut()
                .zip(&self.columns)
                .for_each(|(to, &column)| *to = values.at(start + column as usize));
        }
    }

    fn slack(&self, _: u32) -> f64 {
        self.matrix.asymmetry.unwrap_or(0.0)
    }
}
