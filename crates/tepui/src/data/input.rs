//! The caller's table, borrowed as it is.

use std::sync::Arc;

use super::{Half, Measure, Metric, NARROW};
use crate::Result;
use crate::error::{refuse, require};

/// The most rows in one table: indices are 32 bits wide, and labels are signed.
pub const MAX_ROWS: usize = i32::MAX as usize;

/// Numbers as the caller has them. They are never rounded.
#[derive(Debug, Clone, Copy)]
pub enum Values<'a> {
    /// Single precision.
    F32(&'a [f32]),
    /// Double precision.
    F64(&'a [f64]),
    /// Bytes, as fingerprints and images come.
    U8(&'a [u8]),
    /// Signed bytes, as quantised embeddings come.
    I8(&'a [i8]),
    /// Half precision.
    F16(&'a [Half]),
}

/// Runs the same code on the slice inside any kind of [`Values`].
macro_rules! with_values {
    ($values:expr, $slice:ident => $body:expr) => {
        match $values {
            $crate::data::Values::F32($slice) => $body,
            $crate::data::Values::F64($slice) => $body,
            $crate::data::Values::U8($slice) => $body,
            $crate::data::Values::I8($slice) => $body,
            $crate::data::Values::F16($slice) => $body,
        }
    };
}
pub(crate) use with_values;

/// A number of any kind, widened exactly.
pub(crate) trait Real: Copy + Send + Sync {
    fn wide(self) -> f64;
}

impl<T: Copy + Send + Sync + Into<f64>> Real for T {
    #[inline(always)]
    fn wide(self) -> f64 {
        self.into()
    }
}

impl Values<'_> {
    /// The number of values.
    #[expect(clippy::len_without_is_empty, reason = "no table is without values")]
    pub fn len(self) -> usize {
        with_values!(self, values => values.len())
    }

    /// One value, widened exactly.
    #[inline]
    pub fn at(self, index: usize) -> f64 {
        with_values!(self, values => values[index].wide())
    }
}

macro_rules! values_from {
    ($($type:ty => $variant:ident),+) => {$(
        impl<'a> From<&'a [$type]> for Values<'a> {
            fn from(values: &'a [$type]) -> Self {
                Self::$variant(values)
            }
        }
    )+};
}
values_from!(f32 => F32, f64 => F64, u8 => U8, i8 => I8, Half => F16);

/// An owner of numbers that a fitted graph can keep alive, so that a distance matrix is never copied.
pub trait SharedValues: Send + Sync + std::fmt::Debug {
    /// The numbers, row after row.
    fn values(&self) -> Values<'_>;
}

impl SharedValues for Vec<f32> {
    fn values(&self) -> Values<'_> {
        Values::F32(self)
    }
}

impl SharedValues for Vec<f64> {
    fn values(&self) -> Values<'_> {
        Values::F64(self)
    }
}

#[derive(Debug, Clone)]
pub(super) enum Layout<'a> {
    Dense(Values<'a>),
    Shared(Arc<dyn SharedValues>),
    Sparse(Compressed<'a>),
}

/// Compressed sparse rows.
#[derive(Debug, Clone, Copy)]
pub(super) struct Compressed<'a> {
    offsets: &'a [usize],
    indices: &'a [u32],
    values: Values<'a>,
}

impl Compressed<'_> {
    pub fn check_ascending(self) -> Result<()> {
        let ascends = |ends: &[usize]| self.indices[ends[0]..ends[1]].is_sorted_by(|a, b| a < b);
        match self.offsets.windows(2).position(|ends| !ascends(ends)) {
            Some(row) => refuse!("row {row} of the sparse matrix has columns that are unsorted or repeated"),
            None => Ok(()),
        }
    }

    /// The stored (column, value) pairs of a row.
    pub fn row(self, row: usize) -> impl Iterator<Item = (u32, f64)> + Clone {
        (self.offsets[row]..self.offsets[row + 1]).map(move |at| (self.indices[at], self.values.at(at)))
    }
}

/// A table of rows, or of distances when the metric is [`Precomputed`](crate::Metric::Precomputed).
///
/// A row with a missing (NaN) or infinite value takes no part, and is labelled -1.
#[derive(Debug, Clone)]
pub struct Data<'a> {
    pub(super) layout: Layout<'a>,
    pub(crate) weights: Option<&'a [f64]>,
    pub(crate) novelty: Option<&'a [f64]>,
    pub(crate) max_novelty: Option<f64>,
    pub(crate) measure: Option<&'a Measure>,
    n_rows: usize,
    n_columns: usize,
}

impl<'a> Data<'a> {
    /// Rows of `n_columns` numbers each, one after the other.
    pub fn dense(values: impl Into<Values<'a>>, n_columns: usize) -> Result<Self> {
        let values = values.into();
        Self::new(Layout::Dense(values), whole_rows(values, n_columns)?, n_columns)
    }

    /// Like [`dense`](Self::dense), but a graph on precomputed distances keeps `owner` instead of a copy.
    pub fn shared(owner: Arc<dyn SharedValues>, n_columns: usize) -> Result<Self> {
        let n_rows = whole_rows(owner.values(), n_columns)?;
        Self::new(Layout::Shared(owner), n_rows, n_columns)
    }

    /// The memory for the items' copy of the rows, with their codes or their kd-tree.
    pub(crate) fn copy_bytes(&self, metric: Metric) -> f64 {
        let per_value = match (metric, self.stored()) {
            (Metric::Precomputed, _) if matches!(self.layout, Layout::Shared(_)) => 0.0,
            (Metric::Hamming | Metric::Jaccard, _) if self.is_dense() => 0.25,
            _ if self.n_columns() <= NARROW => 20.0,
            _ if metric.is_paired() || metric.is_whitened() => 17.0,
            (Metric::Euclidean | Metric::Cosine, Values::U8(_) | Values::I8(_)) if self.is_dense() => 2.0,
            (Metric::Euclidean | Metric::Cosine, Values::F16(_)) if self.is_dense() => 3.0,
            (_, Values::F32(_)) => 5.0,
            (_, _) => 9.0,
        };
        per_value * self.stored().len() as f64
    }

    /// Compressed sparse rows: row `r` has the entries `offsets[r]..offsets[r + 1]`. Their columns must
    /// ascend, unless they are precomputed distances.
    pub fn sparse(
        offsets: &'a [usize],
        indices: &'a [u32],
        values: impl Into<Values<'a>>,
        n_columns: usize,
    ) -> Result<Self> {
        let values = values.into();
        if !offsets.is_sorted() || offsets.last() != Some(&indices.len()) || indices.len() != values.len() {
            refuse!("the sparse matrix is malformed: its offsets, indices and values do not match");
        }
        if crate::simd::vectorized!(_ => indices.iter().fold(0, |most, &column| column.max(most))) as usize
            >= n_columns.max(1)
        {
            refuse!("the sparse matrix is malformed: it has an entry beyond its {n_columns} columns");
        }
        Self::new(Layout::Sparse(Compressed { offsets, indices, values }), offsets.len() - 1, n_columns)
    }

    fn new(layout: Layout<'a>, n_rows: usize, n_columns: usize) -> Result<Self> {
        if n_rows == 0 {
            refuse!("the data has no rows");
        }
        if n_columns == 0 {
            refuse!("the data has no columns");
        }
        if n_rows > MAX_ROWS {
            refuse!("the data has {n_rows} rows, and the limit is {MAX_ROWS}");
        }
        Ok(Self { layout, weights: None, novelty: None, max_novelty: None, measure: None, n_rows, n_columns })
    }

    /// Gives each row a weight. An integer weight equals repeating the row; a row of weight 0 takes no
    /// part and is labelled as a new row would be.
    pub fn weighted(mut self, weights: &'a [f64]) -> Result<Self> {
        if weights.len() != self.n_rows {
            refuse!("sample_weight has {} values for {} rows", weights.len(), self.n_rows);
        }
        if let Some(row) = weights.iter().position(|weight| !(0.0..=1e100).contains(weight)) {
            refuse!("sample_weight must be from 0 to 1e100, but row {row} has {:e}", weights[row]);
        }
        if weights.iter().all(|&weight| weight == 0.0) {
            refuse!("sample_weight is zero for every row");
        }
        self.weights = Some(weights);
        Ok(self)
    }

    /// Gives the rows' metric its covariance or its function. New rows need none, since a fit keeps it.
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tepui::data::Measure;
    /// use tepui::{Data, Guidance, Hdbscan, Metric, Monitor};
    ///
    /// let on_clock = |a: &[f64], b: &[f64]| Ok(12.0 - ((a[0] - b[0]).abs() - 12.0).abs());
    /// let measure = Measure::Function(Arc::new(on_clock));
    /// let hours = Data::dense(&[23.0, 0.0, 1.0, 11.0, 12.0, 13.0][..], 1)?.measured_by(&measure);
    /// let hdbscan = Hdbscan { min_cluster_size: 3.into(), metric: Metric::Function, ..Hdbscan::default() };
    /// let labels = hdbscan.fit(&hours, Guidance::default(), &Monitor::default())?.labels();
    /// assert!(labels[0] == labels[2] && labels[0] != labels[3]);
    /// # Ok::<(), tepui::Error>(())
    /// ```
    pub fn measured_by(self, measure: &'a Measure) -> Self {
        Self { measure: Some(measure), ..self }
    }

    /// As new rows, gives no cluster or class to those whose [novelty](crate::graph::UNUSUAL) is above `most`, in place
    /// of the model's own limit. With 1, no row is too novel.
    pub fn with_max_novelty(mut self, most: f64) -> Result<Self> {
        require!((0.0..=1.0).contains(&most), "max_novelty", "must be from 0 to 1, got {most}");
        self.max_novelty = Some(most);
        Ok(self)
    }

    /// As new rows, gives each the novelty that it had before it was smoothed, since a layout does not show it. Zeros
    /// say that these are the fitted rows themselves.
    pub fn with_novelty(mut self, novelty: &'a [f64]) -> Result<Self> {
        if novelty.len() != self.n_rows {
            refuse!("novelty has {} values for {} rows", novelty.len(), self.n_rows);
        }
        self.novelty = Some(novelty);
        Ok(self)
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.n_rows
    }

    #[inline]
    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    pub(crate) fn is_dense(&self) -> bool {
        !matches!(self.layout, Layout::Sparse(_))
    }

    /// The number of columns.
    pub fn n_columns(&self) -> usize {
        self.n_columns
    }

    /// Some of the rows, without a copy.
    pub(crate) fn slice(&self, rows: std::ops::Range<usize>) -> Data<'_> {
        let cells = rows.start * self.n_columns..rows.end * self.n_columns;
        let layout = match self.layout {
            Layout::Sparse(sparse) => {
                Layout::Sparse(Compressed { offsets: &sparse.offsets[rows.start..=rows.end], ..sparse })
            }
            _ => Layout::Dense(with_values!(self.stored(), values => Values::from(&values[cells]))),
        };
        let weights = self.weights.map(|weights| &weights[rows.clone()]);
        let novelty = self.novelty.map(|novelty| &novelty[rows.clone()]);
        Data { layout, weights, novelty, n_rows: rows.len(), ..*self }
    }

    /// The numbers that are stored: every cell, or the entries of sparse rows.
    pub(crate) fn stored(&self) -> Values<'_> {
        match &self.layout {
            Layout::Dense(values) | Layout::Sparse(Compressed { values, .. }) => *values,
            Layout::Shared(owner) => owner.values(),
        }
    }
}

/// Borrows the rows of a matrix in standard (row-major) layout.
#[cfg(feature = "ndarray")]
impl<'a, T> TryFrom<ndarray::ArrayView2<'a, T>> for Data<'a>
where
    &'a [T]: Into<Values<'a>>,
{
    type Error = crate::Error;

    fn try_from(rows: ndarray::ArrayView2<'a, T>) -> Result<Self> {
        let Some(values) = rows.to_slice() else {
            refuse!("the matrix is not stored row after row; pass `as_standard_layout().view()`")
        };
        Self::dense(values, rows.ncols())
    }
}

fn whole_rows(values: Values, n_columns: usize) -> Result<usize> {
    if n_columns == 0 {
        refuse!("the data has no columns");
    }
    if !values.len().is_multiple_of(n_columns) {
        refuse!("{} values do not make whole rows of {n_columns} columns", values.len());
    }
    Ok(values.len() / n_columns)
}
