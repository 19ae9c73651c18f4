//! Rows of any kind behind one distance.

use std::cmp::Ordering;
use std::sync::Arc;

use rayon::prelude::*;

use super::adjacency::Adjacency;
use super::bits::Bits;
use super::collapse::mix;
use super::distance::narrow_distance;
use super::input::{Data, Layout, Real, with_values};
use super::matrix::Matrix;
use super::metric::{Metric, Scale};
use super::norm::Norm;
use super::paired::PairedRows;
use super::sparse::{SparseForm, SparseRows};
use super::vectors::{NARROW, Storage, Vectors};
use super::whitening::Whitening;
use crate::error::refuse;
use crate::parallel::{RUN, gather};
use crate::{Result, memory};

/// Squares of magnitudes outside this range would leave the range of f64.
const MAGNITUDES: std::ops::RangeInclusive<f64> = 1e-120..=1e120;
/// Sparse rows of up to so many columns are quicker to compare as bits, which suits all usual fingerprints.
const MOST_BITS: usize = 8192;

#[derive(Debug, Clone)]
pub(crate) enum Points<'a> {
    Vectors(Vectors<'a>),
    Bits(Bits),
    Sparse(SparseRows),
    Paired(PairedRows),
    Matrix(Matrix),
    Graph(Adjacency),
}

impl<'a> Points<'a> {
    /// Brings `data` into canonical form, and tells which rows can be used. New rows are read in the
    /// form of the `fitted` ones.
    pub fn read(data: &'a Data, metric: Metric, fitted: Option<&Points>) -> Result<(Self, Vec<bool>)> {
        let n_rows = data.n_rows();
        let sparse = if let Layout::Sparse(sparse) = data.layout { Some(sparse) } else { None };
        if metric == Metric::Precomputed {
            let square = fitted.is_none();
            if square && n_rows != data.n_columns() {
                refuse!("precomputed distances must be square, got {n_rows} x {}", data.n_columns());
            }
            let points = match sparse {
                Some(sparse) => Self::Graph(Adjacency::read(sparse, n_rows, square)?),
                None => Self::Matrix(Matrix::read(data, square)?),
            };
            return Ok((points, vec![true; n_rows]));
        }
        if metric == Metric::SpaceTime && !(2..=NARROW).contains(&data.n_columns()) {
            refuse!(
                "spacetime needs 2 to {NARROW} columns, the last a time, but the data has {}",
                data.n_columns()
            );
        }
        let features = data.features()?;
        if metric.is_paired() {
            let fitted = if let Some(Points::Paired(fitted)) = fitted { Some(fitted) } else { None };
            let paired = PairedRows::read(features, metric, fitted)?;
            let usable = paired.rows.usable();
            return Ok((Self::Paired(paired), usable));
        }
        if metric.is_whitened() {
            memory::reserve(8.0 * n_rows as f64 * data.n_columns() as f64, "use fewer columns")?;
            let whitening = match fitted {
                Some(Points::Vectors(Vectors { whitening: Some(whitening), .. })) => whitening.clone(),
                _ => Arc::new(Whitening::of(features, metric)?),
            };
            let vectors = Vectors::whitened(features, whitening);
            norm_for(&Data::dense(vectors.values(), vectors.dim)?, metric, fitted)?;
            let usable = vectors.usable();
            return Ok((Self::Vectors(vectors), usable));
        }
        if uses_bits(data, metric, fitted)? {
            memory::reserve(n_rows as f64 * data.n_columns() as f64 / 4.0, "use fewer columns")?;
            let (bits, usable) = Bits::read(features, metric == Metric::Jaccard);
            return Ok((Self::Bits(bits), usable));
        }
        let norm = norm_for(data, metric, fitted)?;
        let stays_sparse = match fitted {
            Some(fitted) => matches!(fitted, Points::Sparse(_)),
            None => sparse.is_some() && data.n_columns() > NARROW,
        };
        if !stays_sparse {
            let vectors = Vectors::read(features, metric, norm)?;
            let usable = vectors.usable();
            return Ok((Self::Vectors(vectors), usable));
        }
        if metric == Metric::Correlation {
            refuse!(
                "correlation needs dense rows, since centring fills in every zero; use cosine for sparse ones"
            );
        }
        let (rows, usable) = SparseRows::read(features, norm, SparseForm::of(metric));
        Ok((Self::Sparse(rows), usable))
    }

    /// Checks new rows against the number of columns of these fitted ones, and reads them in the same form.
    pub fn read_alike<'b>(
        &self,
        data: &'b Data,
        metric: Metric,
        n_columns: usize,
    ) -> Result<(Points<'b>, Vec<bool>)> {
        let given = data.n_columns();
        if given != n_columns && metric == Metric::Precomputed {
            refuse!(
                "new rows need a distance to each of the {n_columns} fitted rows, but have {given} columns"
            );
        }
        if given != n_columns {
            refuse!("the new rows have {given} columns, but the fitted rows have {n_columns}");
        }
        Points::read(data, metric, Some(self))
    }

    pub fn scale(&self, metric: Metric, n_columns: usize) -> Scale {
        match (metric, self.norm()) {
            (Metric::Cosine | Metric::Correlation, _) => Scale::Cosine,
            (Metric::Haversine, _) => Scale::Angle,
            (Metric::Hamming, _) => Scale::Linear(n_columns as f64),
            (Metric::Euclidean | Metric::SpaceTime | Metric::StandardEuclidean | Metric::Mahalanobis, _) => {
                Scale::Squared
            }
            (Metric::Canberra | Metric::BrayCurtis | Metric::Function, _) => Scale::Linear(1.0),
            (Metric::Minkowski(_), Some(Norm::Powers { p, unit })) => Scale::Power { p, unit },
            (Metric::Minkowski(_), _) => unreachable!("Minkowski's rows are read with its norm"),
            (Metric::Manhattan | Metric::Chebyshev | Metric::Jaccard | Metric::Precomputed, _) => {
                Scale::Linear(1.0)
            }
        }
    }

    /// The largest reduced distance, if many pairs may tie at it: it is that of any two rows that share no column.
    pub fn ceiling(&self) -> Option<f64> {
        match self {
            Self::Bits(Bits { relative: true, .. })
            | Self::Sparse(SparseRows { form: SparseForm::Sets, .. }) => Some(1.0),
            Self::Sparse(SparseRows { form: SparseForm::Unit, values, .. }) => {
                values.iter().all(|&value| value >= 0.0).then_some(2.0)
            }
            _ => None,
        }
    }

    /// Fails if a caller's function has failed on a distance from these points.
    pub fn check(&self) -> Result<()> {
        if let Self::Paired(paired) = self { paired.check() } else { Ok(()) }
    }

    pub fn norm(&self) -> Option<Norm> {
        match self {
            Self::Vectors(vectors) => Some(vectors.norm),
            Self::Sparse(rows) => Some(rows.norm),
            _ => None,
        }
    }

    /// The coordinates, their number per row and their norm, if a kd-tree can hold the points.
    #[inline]
    pub fn narrow(&self) -> Option<(&[f64], usize, Norm)> {
        match self {
            Self::Vectors(vectors) if vectors.norm != Norm::Mismatches => {
                Some((vectors.narrow()?, vectors.dim, vectors.norm))
            }
            _ => None,
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Vectors(vectors) => vectors.len(),
            Self::Bits(bits) => bits.len(),
            Self::Sparse(rows) => rows.len(),
            Self::Paired(paired) => paired.rows.len(),
            Self::Matrix(Matrix { rows, .. }) | Self::Graph(Adjacency { rows, .. }) => rows.len(),
        }
    }

    /// The matrix row, and so the column, of each point of precomputed distances.
    pub fn matrix_rows(&self) -> Option<&[u32]> {
        match self {
            Self::Matrix(Matrix { rows, .. }) | Self::Graph(Adjacency { rows, .. }) => Some(rows),
            _ => None,
        }
    }

    /// A hash of the row's content. Precomputed distances have none, and keep their order.
    pub(crate) fn hash(&self, row: usize) -> u32 {
        let hash = match self {
            Self::Vectors(vectors) => vectors.hash(row),
            Self::Bits(bits) => bits.row(row).iter().fold(0, |hash, &word| mix(hash, word)),
            Self::Sparse(rows) => rows.hash(row),
            Self::Paired(paired) => paired.rows.hash(row),
            Self::Matrix(_) | Self::Graph(_) => return row as u32,
        };
        (hash >> 32) as u32
    }

    pub fn compare(&self, a: usize, b: usize) -> Ordering {
        match self {
            Self::Vectors(vectors) => vectors.compare(a, b),
            Self::Bits(bits) => bits.row(a).cmp(bits.row(b)),
            Self::Sparse(rows) => rows.compare(a, b),
            Self::Paired(paired) => paired.rows.compare(a, b),
            Self::Matrix(_) | Self::Graph(_) => a.cmp(&b),
        }
    }

    pub fn select(&self, rows: &[u32]) -> Points<'static> {
        match self {
            Self::Vectors(vectors) => Points::Vectors(vectors.select(rows)),
            Self::Bits(bits) => Points::Bits(bits.select(rows)),
            Self::Sparse(sparse) => Points::Sparse(sparse.select(rows)),
            Self::Paired(paired) => Points::Paired(paired.select(rows)),
            Self::Matrix(matrix) => Points::Matrix(matrix.select(rows)),
            Self::Graph(graph) => Points::Graph(graph.select(rows)),
        }
    }

    /// Like [`select`](Self::select), for points that distances are only ever taken to. Of a matrix of distances that
    /// leaves just their columns.
    pub fn select_targets(&self, rows: &[u32]) -> Points<'static> {
        let Some(columns) = self.matrix_rows() else { return self.select(rows) };
        let edges = SparseRows { offsets: vec![0; rows.len() + 1], ..SparseRows::empty(Norm::Sum) };
        Points::Graph(Adjacency { edges: edges.into(), rows: gather(columns, 1, rows) })
    }

    /// Asks for a point to be brought into the cache.
    #[inline]
    pub fn prefetch(&self, point: u32) {
        if let Self::Vectors(vectors) = self {
            vectors.prefetch(point as usize);
        }
    }

    /// The canonical reduced distance from point `a` to point `b` of `fitted`.
    #[inline(always)]
    pub fn between(&self, a: u32, fitted: &Points, b: u32) -> f64 {
        let (a, b) = (a as usize, b as usize);
        match (self.narrow(), fitted.narrow()) {
            (Some((left, dim, Norm::Squares)), Some((right, ..))) => {
                let with =
                    |dim| narrow_distance(Norm::Squares, &left[a * dim..][..dim], &right[b * dim..][..dim]);
                // The commonest widths are unrolled.
                match dim {
                    2 => with(2),
                    3 => with(3),
                    dim => with(dim),
                }
            }
            _ => self.between_any(a, fitted, b),
        }
    }

    /// The least of those distances to several points of `fitted`.
    pub fn least_between(&self, a: u32, fitted: &Points, others: &[u32]) -> f64 {
        let mut least = f64::INFINITY;
        for &b in others {
            let distance = self.between(a, fitted, b);
            least = if distance < least { distance } else { least };
        }
        least
    }

    fn between_any(&self, a: usize, fitted: &Points, b: usize) -> f64 {
        match (self, fitted, fitted.matrix_rows()) {
            (Self::Vectors(left), Points::Vectors(right), _) => left.between(a, right, b),
            (Self::Bits(left), Points::Bits(right), _) => left.between(a, right, b),
            (Self::Sparse(left), Points::Sparse(right), _) => left.between(a, right, b),
            (Self::Paired(left), Points::Paired(right), _) => left.between(a, right, b),
            (Self::Matrix(matrix), _, Some(columns)) => matrix.to_column(a, columns[b]),
            (Self::Graph(graph), _, Some(columns)) => graph.to_column(a, columns[b]),
            _ => unreachable!("new rows are read in the form of the fitted ones"),
        }
    }
}

/// A value that decides the form of the points as all of `data` does. For several tables, it is their largest.
pub(crate) fn witness(data: &Data, metric: Metric) -> f64 {
    match metric {
        Metric::Hamming if !is_binary(data) => 2.0,
        Metric::Euclidean
        | Metric::Manhattan
        | Metric::Chebyshev
        | Metric::Minkowski(_)
        | Metric::SpaceTime => largest_magnitude(data),
        Metric::Cosine
        | Metric::Correlation
        | Metric::Haversine
        | Metric::Hamming
        | Metric::Jaccard
        | Metric::StandardEuclidean
        | Metric::Mahalanobis
        | Metric::Canberra
        | Metric::BrayCurtis
        | Metric::Function
        | Metric::Precomputed => 0.0,
    }
}

fn is_binary(data: &Data) -> bool {
    let is_bit = |value: f64| value == 0.0 || value == 1.0 || !value.is_finite();
    with_values!(data.stored(), values => {
        values.par_chunks(RUN).all(|run| run.iter().fold(true, |all, value| all & is_bit(value.wide())))
    })
}

fn largest_magnitude(data: &Data) -> f64 {
    let finite_bits = |value: f64| if value.is_finite() { value.abs().to_bits() } else { 0 };
    f64::from_bits(with_values!(data.stored(), values => {
        let run_peak = |run: &[_]| crate::simd::vectorized!(_ => run.iter().map(|x| finite_bits(Real::wide(*x))).max());
        values.par_chunks(16 * RUN).filter_map(run_peak).max().unwrap_or(0)
    }))
}

fn uses_bits(data: &Data, metric: Metric, fitted: Option<&Points>) -> Result<bool> {
    if !matches!(metric, Metric::Hamming | Metric::Jaccard) {
        return Ok(false);
    }
    let binary = metric == Metric::Jaccard || is_binary(data);
    match fitted {
        Some(Points::Bits(_)) if !binary => {
            refuse!("the fitted rows hold only 0 and 1, but the new rows do not")
        }
        Some(fitted) => Ok(matches!(fitted, Points::Bits(_))),
        None => Ok(binary && (data.is_dense() || data.n_columns() <= MOST_BITS)),
    }
}

fn norm_for(data: &Data, metric: Metric, fitted: Option<&Points>) -> Result<Norm> {
    if matches!(
        metric,
        Metric::Cosine | Metric::Correlation | Metric::Haversine | Metric::Hamming | Metric::Jaccard
    ) {
        return Ok(Norm::of(metric, 1.0));
    }
    let largest = largest_magnitude(data);
    let too_small = largest > 0.0 && largest < *MAGNITUDES.start() && fitted.is_none();
    if too_small || largest > *MAGNITUDES.end() {
        refuse!(
            "the largest magnitude in the data is {largest:e}, and distances need it between {:e} and {:e}; \
             rescale the data, and write missing values as NaN",
            MAGNITUDES.start(),
            MAGNITUDES.end()
        );
    }
    // Minkowski's largest term lands well below 2^800, which leaves room above for sums and stretches.
    let p = if let Metric::Minkowski(p) = metric { p } else { 1.0 };
    let unit = libm::scalbn(1.0, (800.0 / p - 16.0).min(400.0) as i32 - libm::frexp(largest).1);
    Ok(fitted.and_then(|fitted| fitted.norm()).unwrap_or(Norm::of(metric, unit)))
}

/// Euclidean vectors as they are, with no check and no scaling.
pub(crate) fn plain_points(values: Vec<f64>, dim: usize) -> Points<'static> {
    Points::Vectors(Vectors::new(Storage::F64(values.into()), dim, Norm::Squares))
}
