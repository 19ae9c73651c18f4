//! The linear map after which the standardised Euclidean and the Mahalanobis distance are the Euclidean one.

use rayon::prelude::*;

use super::collapse::mix;
use super::features::Features;
use super::measure::Measure;
use super::metric::Metric;
use crate::arithmetic::dot;
use crate::cholesky::Cholesky;
use crate::error::{refuse, require};
use crate::parallel::RUN;
use crate::{Result, memory};

/// A column is taken to follow from the others if they leave less than this share of its variance.
const LEAST_PIVOT: f64 = 1e-12;

/// The Cholesky factor `L` of the covariance. A row `x` becomes `L⁻¹ x`.
#[derive(Debug, Clone)]
pub(crate) struct Whitening(pub Cholesky);

impl Whitening {
    /// From the covariance that came with the rows, or else from their own.
    pub fn of(data: Features, metric: Metric) -> Result<Self> {
        let (dim, is_full) = (data.n_columns(), metric == Metric::Mahalanobis);
        let count = if is_full { dim * dim } else { dim };
        memory::reserve(32.0 * count as f64, "use fewer columns")?;
        let checked = |name: &'static str, given: &[f64]| {
            require!(given.len() == count, name, "must have {count} values here, got {}", given.len());
            Ok(given.to_vec())
        };
        let covariance = match data.measure {
            Some(Measure::Covariance(given)) => checked("V", given)?,
            Some(Measure::InverseCovariance(given)) if is_full => {
                let columns = factor(&checked("VI", given)?, dim)?.inverse_columns();
                (0..count).map(|at| dot(&columns[at / dim], &columns[at % dim])).collect()
            }
            Some(_) => refuse!("{} takes the variances V, or nothing", metric.name()),
            // A constant column adds nothing to any distance, whatever it is divided by.
            None if !is_full => {
                covariance(data, false).into_iter().map(|own| if own == 0.0 { 1.0 } else { own }).collect()
            }
            None => covariance(data, true),
        };
        if is_full {
            return factor(&covariance, dim).map(Self);
        }
        let refused = covariance.iter().find(|variance| !(variance.is_normal() && **variance > 0.0));
        require!(refused.is_none(), "V", "must be finite and above 0, got {}", refused.unwrap_or(&0.0));
        Ok(Self(Cholesky { diagonal: covariance.into_iter().map(f64::sqrt).collect(), lower: Vec::new() }))
    }

    pub fn apply(&self, row: &mut [f64]) {
        self.0.solve_lower(row);
    }

    pub fn undo(&self, row: &mut [f64]) {
        self.0.multiply_lower(row);
    }
}

/// Refuses a matrix that is not positive definite.
fn factor(matrix: &[f64], dim: usize) -> Result<Cholesky> {
    let factor = Cholesky::of(dim, 0.0, |row, column| matrix[row * dim + column]);
    let is_independent = |row: usize| factor.diagonal[row] > (LEAST_PIVOT * matrix[row * dim + row]).sqrt();
    if let Some(row) = (0..dim).find(|&row| !is_independent(row)) {
        refuse!(
            "mahalanobis needs a positive definite covariance, but column {row} is constant or follows \
             from the columns before it; leave it out"
        );
    }
    Ok(factor)
}

/// The sample covariance of the complete rows, as a matrix with only its lower triangle filled, or only its diagonal.
/// Rows are summed in the order of their hashes, so the order that they came in changes no bit.
fn covariance(data: Features, is_full: bool) -> Vec<f64> {
    let dim = data.n_columns();

    let keyed = |values: &mut Vec<f64>, row: usize| {
        data.read_row(row, values);
        let hash = values.iter().fold(data.weight(row).to_bits(), |hash, value| mix(hash, value.to_bits()));
        (data.weight(row) > 0.0 && values.iter().all(|value| value.is_finite())).then_some((hash, row))
    };
    let all = (0..data.n_rows()).into_par_iter().with_min_len(RUN);
    let mut rows: Vec<(u64, usize)> = all.map_init(|| vec![0.0; dim], keyed).flatten().collect();
    rows.par_sort_unstable();

    // Welford's updates, which lose no digits to an offset.
    let [mut mean, mut values, mut step] = [(); 3].map(|()| vec![0.0; dim]);
    let (mut scatter, mut total) = (vec![0.0; if is_full { dim * dim } else { dim }], 0.0);
    for (_, row) in rows {
        data.read_row(row, &mut values);
        let (before, share) = (total, data.weight(row) / (total + data.weight(row)));
        total += data.weight(row);
        for axis in 0..dim {
            step[axis] = values[axis] - mean[axis];
            mean[axis] += share * step[axis];
            let scaled = before * share * step[axis];
            if is_full {
                let sums = scatter[axis * dim..].iter_mut().zip(&step[..=axis]);
                sums.for_each(|(sum, other)| *sum += scaled * other);
            } else {
                scatter[axis] += scaled * step[axis];
            }
        }
    }
    let freedom = if total >= 2.0 { total - 1.0 } else { total.max(f64::MIN_POSITIVE) };
    scatter.into_iter().map(|sum| sum / freedom).collect()
}
