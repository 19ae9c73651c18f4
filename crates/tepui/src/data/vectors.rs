//! Dense rows and their canonical distance.

use std::borrow::Cow;
use std::cell::RefCell;
use std::cmp::Ordering;
use std::f64::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

use rayon::prelude::*;

use super::collapse::mix;
use super::distance::{PARTS, narrow_distance, wide_distance};
use super::features::Features;
use super::half::Half;
use super::input::{Layout, Real, Values, with_values};
use super::metric::Metric;
use super::norm::Norm;
use super::whitening::Whitening;
use crate::Result;
use crate::error::refuse;
use crate::parallel::{RUN, gather, tabulate};
use crate::simd::{CACHE_LINE, prefetch, vectorized};

/// Rows of at most this many coordinates are kept in f64 and in kd-tree order, and their terms are
/// summed left to right. Wider ones keep their precision and are summed in [`PARTS`] strands.
pub(crate) const NARROW: usize = 32;
const TABULATED: usize = 200;

#[derive(Debug, Clone)]
pub(crate) enum Storage<'a> {
    F32(Cow<'a, [f32]>),
    F64(Cow<'a, [f64]>),
    F16(Cow<'a, [Half]>),
    I8(Cow<'a, [i8]>),
    U8(Cow<'a, [u8]>),
}

#[derive(Debug, Clone)]
pub(crate) struct Vectors<'a> {
    pub storage: Storage<'a>,
    pub dim: usize,
    pub norm: Norm,
    /// What gives each row unit length, for wide rows under cosine. Empty otherwise.
    pub factors: Vec<f64>,
    /// All distances between the rows, if [`tabulate`](Self::tabulate) found them few enough. Empty otherwise.
    pub table: Vec<f64>,
    /// The map that the rows have passed, and that new ones must.
    pub whitening: Option<Arc<Whitening>>,
}

impl<'a> Vectors<'a> {
    pub fn new(storage: Storage<'a>, dim: usize, norm: Norm) -> Self {
        Self { storage, dim, norm, factors: Vec::new(), table: Vec::new(), whitening: None }
    }

    pub fn whitened(data: Features, whitening: Arc<Whitening>) -> Self {
        let values = fill_rows(data.n_rows(), data.n_columns(), |row, target| {
            data.read_row(row, target);
            whitening.apply(target);
        });
        let plain = Self::new(Storage::F64(values.into()), data.n_columns(), Norm::Squares);
        Self { whitening: Some(whitening), ..plain }
    }

    /// The same rows in f32, if they are stored in less.
    pub fn widened(self) -> Self {
        let values = self.values();
        if matches!(values, Values::F32(_) | Values::F64(_)) {
            return self;
        }
        let widened = tabulate(values.len(), |at| values.at(at) as f32);
        Self { storage: Storage::F32(widened.into()), ..self }
    }

    /// Borrows the rows where they can be used as they are. A row without a direction becomes NaN.
    pub fn read(data: Features<'a>, metric: Metric, norm: Norm) -> Result<Self> {
        let dim = data.n_columns();
        let directions = matches!(metric, Metric::Cosine | Metric::Correlation);
        if metric == Metric::Haversine {
            return Self::on_sphere(data);
        }
        let rewrite = matches!(data.layout, Layout::Sparse(_)) || metric == Metric::Correlation;
        let storage = match data.0.stored() {
            Values::F64(values) if !rewrite && (dim > NARROW || !directions) => Storage::F64(values.into()),
            Values::F32(values) if !rewrite && dim > NARROW => Storage::F32(values.into()),
            Values::F16(values) if !rewrite && dim > NARROW => Storage::F16(values.into()),
            Values::I8(values) if !rewrite && dim > NARROW => Storage::I8(values.into()),
            Values::U8(values) if !rewrite && dim > NARROW => Storage::U8(values.into()),
            _ => Storage::F64(Cow::Owned(fill_rows(data.n_rows(), dim, |row, target| {
                data.read_row(row, target);
                if metric == Metric::Correlation {
                    centre(target);
                }
                if directions && dim <= NARROW {
                    normalise(target);
                }
            }))),
        };
        let mut vectors = Self::new(storage, dim, norm);
        if directions && dim > NARROW {
            let factor = |row| with_values!(vectors.raw(row), row => vectorized!(_ => unit_factor(row)));
            vectors.factors = (0..data.n_rows()).into_par_iter().with_min_len(64).map(factor).collect();
        }
        Ok(vectors)
    }

    fn on_sphere(data: Features) -> Result<Self> {
        if data.n_columns() != 2 {
            refuse!(
                "haversine needs two columns, latitude and longitude, but the data has {}",
                data.n_columns()
            );
        }
        let place = |row| {
            let mut place = [0.0; 2];
            data.read_row(row, &mut place);
            place
        };
        // The slack admits a pole or a full turn that was rounded to f32.
        let beyond = |angle: f64, limit: f64| angle.is_finite() && angle.abs() > limit + 1e-6;
        let wrong = |&row: &usize| beyond(place(row)[0], FRAC_PI_2) || beyond(place(row)[1], TAU);
        if let Some(row) = (0..data.n_rows()).find(wrong) {
            let [latitude, longitude] = place(row);
            refuse!(
                "haversine takes latitude, then longitude, in radians, but row {row} is ({latitude}, {longitude}); \
                 convert degrees first"
            );
        }
        let values = fill_rows(data.n_rows(), 3, |row, target| {
            let [(up, out), (sin, cos)] = place(row).map(libm::sincos);
            target.copy_from_slice(&[out * cos, out * sin, up]);
        });
        Ok(Self::new(Storage::F64(values.into()), 3, Norm::Squares))
    }

    pub fn values(&self) -> Values<'_> {
        match &self.storage {
            Storage::F32(values) => Values::F32(values),
            Storage::F64(values) => Values::F64(values),
            Storage::F16(values) => Values::F16(values),
            Storage::I8(values) => Values::I8(values),
            Storage::U8(values) => Values::U8(values),
        }
    }

    pub fn len(&self) -> usize {
        self.values().len() / self.dim
    }

    /// All coordinates, if the rows are narrow.
    #[inline]
    pub fn narrow(&self) -> Option<&[f64]> {
        match &self.storage {
            Storage::F64(values) if self.dim <= NARROW => Some(values),
            _ => None,
        }
    }

    #[inline(always)]
    fn raw(&self, row: usize) -> Values<'_> {
        with_values!(self.values(), values => Values::from(&values[row * self.dim..][..self.dim]))
    }

    #[inline(always)]
    fn factor(&self, row: usize) -> f64 {
        self.factors.get(row).copied().unwrap_or(1.0)
    }

    #[inline]
    pub fn prefetch(&self, row: usize) {
        with_values!(self.raw(row), values => {
            (0..self.dim).step_by(CACHE_LINE / size_of_val(&values[0])).for_each(|at| prefetch(values, at));
        });
        prefetch(&self.factors, row);
    }

    /// One of the coordinates that distances are taken between.
    #[inline(always)]
    pub fn value(&self, row: usize, column: usize) -> f64 {
        self.raw(row).at(column) * self.factor(row)
    }

    /// Adds `weight` times those coordinates to `sums`.
    pub fn add_row(&self, row: usize, weight: f64, sums: &mut [f64]) {
        let factor = weight * self.factor(row);
        with_values!(self.raw(row), values => {
            for (sum, value) in sums.iter_mut().zip(values) {
                *sum += value.wide() * factor;
            }
        });
    }

    /// Writes out the coordinates that distances are taken between.
    #[inline(always)]
    pub fn read_row(&self, row: usize, target: &mut [f64]) {
        let factor = self.factor(row);
        with_values!(self.raw(row), values => {
            for (to, from) in target.iter_mut().zip(values) {
                *to = from.wide() * factor;
            }
        });
    }

    pub fn usable(&self) -> Vec<bool> {
        (0..self.len()).into_par_iter().with_min_len((8 * RUN).div_ceil(self.dim)).map(|row| { let finite = with_values!(self.raw(row), row => row.iter().fold(true, |all, x| all & x.wide().is_finite()));
            finite && self.factor(row).is_finite() }).collect()
    }

    /// What the rows are divided by before they are compared, so that parallel rows come out equal.
    #[inline(always)]
    fn divisor(&self, row: usize) -> f64 {
        if self.factors.is_empty() { 1.0 } else { with_values!(self.raw(row), row => peak(row)) }
    }

    pub fn hash(&self, row: usize) -> u64 {
        if let Some(values) = self.narrow() {
            return values[row * self.dim..][..self.dim]
                .iter()
                .fold(0, |hash, x| mix(hash, (x + 0.0).to_bits()));
        }
        vectorized!(_ => {
            let divisor = self.divisor(row);
            let mut hash = 0u64;
            with_values!(self.raw(row), values => {
                for (column, value) in values.iter().enumerate() {
                    hash = hash.wrapping_add(mix(column as u64, (value.wide() / divisor + 0.0).to_bits()));
                }
            });
            mix(hash, 0)
        })
    }

    pub fn compare(&self, a: usize, b: usize) -> Ordering {
        if let Some(values) = self.narrow() {
            let row = |row: usize| values[row * self.dim..][..self.dim].iter().map(|x| x + 0.0);
            return row(a)
                .zip(row(b))
                .map(|(x, y)| x.total_cmp(&y))
                .find(|order| order.is_ne())
                .unwrap_or(Ordering::Equal);
        }
        let (row_a, row_b, divisor_a, divisor_b) =
            (self.raw(a), self.raw(b), self.divisor(a), self.divisor(b));
        (0..self.dim)
            .map(|column| {
                (row_a.at(column) / divisor_a + 0.0).total_cmp(&(row_b.at(column) / divisor_b + 0.0))
            })
            .find(|order| order.is_ne())
            .unwrap_or(Ordering::Equal)
    }

    /// Decides which of several parallel rows stands for them all.
    pub fn precedence(&self, row: usize) -> f64 {
        self.factor(row)
    }

    pub fn select(&self, rows: &[u32]) -> Vectors<'static> {
        let storage = match &self.storage {
            Storage::F32(values) => Storage::F32(gather(values, self.dim, rows).into()),
            Storage::F64(values) => Storage::F64(gather(values, self.dim, rows).into()),
            Storage::F16(values) => Storage::F16(gather(values, self.dim, rows).into()),
            Storage::I8(values) => Storage::I8(gather(values, self.dim, rows).into()),
            Storage::U8(values) => Storage::U8(gather(values, self.dim, rows).into()),
        };
        self.selection(storage, rows)
    }

    /// The same as [`select`](Self::select), in f32 if the rows are wide and that changes no value. Pixels and embeddings
    /// often come in f64, and distances are then bound by the memory that they read.
    pub fn select_compactly(&self, rows: &[u32]) -> Vectors<'static> {
        let fit = |values: &[f64]| vectorized!(_ => values.iter().fold(true, |all, &x| all & (f64::from(x as f32) == x)));
        let Storage::F64(values) = &self.storage else { return self.select(rows) };
        let row = |&row: &u32| &values[row as usize * self.dim..][..self.dim];
        if self.dim <= NARROW || !rows.par_iter().with_min_len(64).map(row).all(fit) {
            return self.select(rows);
        }
        let mut narrowed = vec![0.0; rows.len() * self.dim];
        narrowed.par_chunks_mut(self.dim).zip(rows).with_min_len(64).for_each(|(target, at)| {
            target.iter_mut().zip(row(at)).for_each(|(to, &from)| *to = from as f32);
        });
        self.selection(Storage::F32(narrowed.into()), rows)
    }

    fn selection(&self, storage: Storage<'static>, rows: &[u32]) -> Vectors<'static> {
        let factors = if self.factors.is_empty() { Vec::new() } else { gather(&self.factors, 1, rows) };
        Vectors { factors, whitening: self.whitening.clone(), ..Vectors::new(storage, self.dim, self.norm) }
    }

    /// The canonical reduced distance from row `a` to row `b` of `other`.
    #[inline]
    pub fn between(&self, a: usize, other: &Vectors, b: usize) -> f64 {
        let (Some(left), Some(right)) = (self.narrow(), other.narrow()) else {
            return self.between_wide(a, other, b);
        };
        narrow_distance(self.norm, &left[a * self.dim..][..self.dim], &right[b * self.dim..])
    }

    /// For very few wide rows, taking every distance once costs less than preparing to avoid any.
    pub fn tabulate(&mut self) {
        let n = self.len();
        if n > TABULATED || self.dim <= NARROW {
            return;
        }
        // Eight rows stay in the cache while each earlier one passes by.
        let mut table = vec![0.0; n * n];
        let bands = table.par_chunks_mut(8 * n).enumerate().rev().with_min_len((1 << 14) / self.dim / 8);
        bands.for_each(|(band, rows)| {
            for b in 0..n.min(8 * band + 8) {
                let later = (8 * band..).zip(rows.chunks_exact_mut(n)).filter(|row| row.0 > b);
                later.for_each(|(a, row)| row[b] = self.between_wide(a, self, b));
            }
        });
        self.table = table;
    }

    fn between_wide(&self, a: usize, other: &Vectors, b: usize) -> f64 {
        if !self.table.is_empty() && std::ptr::addr_eq(self, other) {
            return self.table[a.max(b) * self.len() + a.min(b)];
        }
        self.between_rows((self.raw(a), self.factor(a)), (other.raw(b), other.factor(b)))
    }

    /// Each row comes with its factor.
    fn between_rows(&self, left: (Values, f64), right: (Values, f64)) -> f64 {
        thread_local!(static WIDENED: RefCell<[Vec<f32>; 2]> = RefCell::default());
        // Distances are symmetric bit for bit, so a mixed pair needs only one order.
        match (left.0, right.0) {
            (Values::F32(x), Values::F32(y)) => wide_distance(self.norm, (x, left.1), (y, right.1)),
            (Values::F64(x), Values::F64(y)) => wide_distance(self.norm, (x, left.1), (y, right.1)),
            (Values::F32(x), Values::F64(y)) => wide_distance(self.norm, (x, left.1), (y, right.1)),
            (Values::F64(x), Values::F32(y)) => wide_distance(self.norm, (y, right.1), (x, left.1)),
            // Widening is exact, and spares each compact type a kernel of its own.
            _ => WIDENED.with_borrow_mut(|[x, y]| {
                self.between_rows((as_floats(left.0, x), left.1), (as_floats(right.0, y), right.1))
            }),
        }
    }
}

/// The row itself, or else its values in f32, written to `scratch`.
fn as_floats<'a>(row: Values<'a>, scratch: &'a mut Vec<f32>) -> Values<'a> {
    #[inline(always)]
    fn widen<T: Copy + Into<f32>>(values: &[T], target: &mut [f32]) {
        target.iter_mut().zip(values).for_each(|(to, &from)| *to = from.into());
    }
    scratch.resize(row.len(), 0.0);
    match row {
        Values::F32(_) | Values::F64(_) => return row,
        Values::F16(values) => vectorized!(_ => widen(values, scratch)),
        Values::I8(values) => vectorized!(_ => widen(values, scratch)),
        Values::U8(values) => vectorized!(_ => widen(values, scratch)),
    }
    Values::F32(scratch)
}

pub(super) fn fill_rows(n_rows: usize, dim: usize, fill: impl Fn(usize, &mut [f64]) + Sync) -> Vec<f64> {
    let mut values = vec![0.0; n_rows * dim];
    let rows = values.par_chunks_mut(dim).with_min_len(RUN.div_ceil(dim));
    rows.enumerate().for_each(|(row, target)| fill(row, target));
    values
}

/// The largest magnitude. Magnitudes order as their bits do, and integer maxima vectorise.
#[inline(always)]
fn peak(row: &[impl Real]) -> f64 {
    let mut bits = 0;
    for value in row {
        bits = value.wide().abs().to_bits().max(bits);
    }
    f64::from_bits(bits)
}

/// One over the row's length, without overflow; NaN for a row of zeros.
#[inline(always)]
fn unit_factor(row: &[impl Real]) -> f64 {
    let shrink = 1.0 / peak(row);
    let mut totals = [0.0; PARTS];
    for chunk in row.chunks(PARTS) {
        for (total, value) in totals.iter_mut().zip(chunk) {
            *total = Norm::Squares.add(*total, value.wide() * shrink);
        }
    }
    shrink / totals.iter().sum::<f64>().sqrt()
}

/// Gives a row unit length. Dividing by its peak first makes parallel rows equal bit for bit.
pub(crate) fn normalise(row: &mut [f64]) {
    let peak = peak(row);
    row.iter_mut().for_each(|value| *value /= peak);
    let length = row.iter().map(|value| value * value).sum::<f64>().sqrt();
    row.iter_mut().for_each(|value| *value /= length);
}

/// Subtracts the row's mean. Starting from its first value makes a constant row exactly zero.
fn centre(row: &mut [f64]) {
    let first = row[0];
    let mean = row.iter().map(|value| value - first).sum::<f64>() / row.len() as f64;
    row.iter_mut().for_each(|value| *value = *value - first - mean);
}
