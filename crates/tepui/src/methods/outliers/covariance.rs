//! The Mahalanobis distance from the core of the references.

use fearless_simd::{f32x16, prelude::*};

use super::neighbourhoods::lowest;
use super::references::{Block, Lanes, References};
use crate::cholesky::Cholesky;

/// The share of the references, least isolated first, whose mean and covariance are taken. Outliers among them would
/// stretch the covariance towards themselves.
const CORE: f64 = 0.6;
/// With more columns, there are too few references to estimate a covariance.
const MAX_COLUMNS: usize = 128;
/// Added to each variance, as a share of their mean, beside the ratio of columns to rows.
const RIDGE: f64 = 0.01;
/// Added too, for a core of equal rows.
const LEAST_VARIANCE: f64 = 1e-6;

#[derive(Debug, Clone)]
pub(super) struct Covariance {
    /// The references that it was taken from, ascending.
    pub core: Vec<u32>,
    pub mean: Vec<f32>,
    /// The rows of the inverse Cholesky factor of the scatter matrix, each up to the diagonal.
    pub whitening: Vec<f32>,
}

impl Covariance {
    /// `None` if there are too many columns or too few rows.
    pub fn fit(references: &References, isolations: &[f32]) -> Option<Self> {
        let (dim, mut core) = (references.dim(), lowest(isolations, CORE));
        if dim > MAX_COLUMNS || core.len() < 3 {
            return None;
        }
        core.sort_unstable();
        let (count, rows) =
            (core.len() as f64, || core.iter().map(|&row| references.coordinates_of(row as usize)));
        let mean_of = |column: usize| rows().map(|row| f64::from(row[column])).sum::<f64>() / count;
        let mean: Vec<f32> = (0..dim).map(|column| mean_of(column) as f32).collect();
        let mut scatter = vec![0.0; dim * dim];
        for row in rows() {
            let centred: Vec<f64> =
                row.iter().zip(&mean).map(|(value, mean)| (value - mean).into()).collect();
            for (a, sums) in scatter.chunks_exact_mut(dim).enumerate() {
                sums[..=a].iter_mut().zip(&centred).for_each(|(sum, other)| *sum += centred[a] * other);
            }
        }
        let mean_diagonal = scatter.iter().step_by(dim + 1).sum::<f64>() / dim as f64;
        let ridge = (RIDGE + dim as f64 / count) * mean_diagonal + LEAST_VARIANCE * count;
        scatter.iter_mut().step_by(dim + 1).for_each(|sum| *sum += ridge);
        let factor: Cholesky = Cholesky::of(dim, 0.0, |row, column| scatter[row * dim + column]);
        let inverse = factor.inverse_columns();
        let whitening = (0..dim).flat_map(|row| inverse[..=row].iter().map(move |column| column[row] as f32));
        Some(Self { core, mean, whitening: whitening.collect() })
    }

    /// The distance of each row, up to a constant factor.
    #[inline(always)]
    pub fn distance<S: Simd>(&self, simd: S, block: &Block) -> Lanes {
        let mut centred = [Lanes::default(); MAX_COLUMNS];
        for ((centred, column), &mean) in centred.iter_mut().zip(&block.coordinates).zip(&self.mean) {
            *centred = Lanes::of(column.load(simd) - mean);
        }
        let mut squares = f32x16::splat(simd, 0.0);
        for axis in 0..self.mean.len() {
            let mut along = f32x16::splat(simd, 0.0);
            for (column, &weight) in centred.iter().zip(&self.whitening[axis * (axis + 1) / 2..][..=axis]) {
                along += column.load(simd) * weight;
            }
            squares += along * along;
        }
        // A row of the core has drawn the mean and the covariance towards itself. Sherman and Morrison's formula gives
        // its distance from the others alone.
        let (mut squares, growth) =
            (squares.to_array(), self.core.len() as f32 / (self.core.len() - 1) as f32);
        for (square, own) in squares.iter_mut().zip(&block.own) {
            if self.core.binary_search(own).is_ok() {
                *square = growth * growth * *square / (1.0 - growth * *square).max(1e-6);
            }
        }
        Lanes(squares.map(f32::sqrt))
    }

    /// Whether the parts fit each other and so many references, as those of a file may not.
    pub fn fits(&self, dim: usize, n_references: usize) -> bool {
        (self.mean.len(), self.whitening.len()) == (dim, dim * (dim + 1) / 2)
            && dim <= MAX_COLUMNS
            && self.core.len() >= 2
            && self.core.iter().all(|&row| (row as usize) < n_references)
    }
}
