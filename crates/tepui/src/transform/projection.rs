//! The constraint projection: the directions along which cannot-link pairs lie further apart than must-link ones.

use faer::{Mat, Side};
use rayon::prelude::*;

use super::scatter::Terms;
use crate::error::{refuse, require};
use crate::simd::vectorized;
use crate::{Error, Result};

/// Eigenvalues within this share of the largest magnitude count as 0, and their directions are kept.
const ZERO: f64 = 1e-10;
/// Both sums have trace 1. Where they cancel, the largest eigenvalue is itself mere rounding.
const LEAST_SCALE: f64 = 1e-4;
/// The eigenproblem is dense, and cannot be interrupted.
const MAX_ORDER: usize = 4096;

/// An orthogonal map as Householder reflections, of which some coordinates are kept.
///
/// With more features than constraints, nearly all directions have eigenvalue 0 and stay. Reflections name
/// that whole complement at the cost of the few directions that do not.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Rotation {
    pub dim: usize,
    /// Unit vectors, one after the other.
    pub reflectors: Vec<f64>,
    pub kept: std::ops::Range<usize>,
}

impl Rotation {
    /// Keeps the directions whose eigenvalue is not negative, largest first, or the first `n_components`.
    pub fn new(terms: &Terms, dim: usize, n_components: Option<usize>) -> Result<Self> {
        let (values, vectors) = eigen(terms, dim)?;
        let zero = ZERO * values.iter().fold(LEAST_SCALE, |largest, value| value.abs().max(largest));
        let negative: Vec<usize> = (0..values.len()).filter(|&at| values[at] < -zero).collect();
        let positive: Vec<usize> = (0..values.len()).rev().filter(|&at| values[at] > zero).collect();
        let count = n_components.unwrap_or(dim - negative.len());
        require!(
            count <= dim - negative.len(),
            "n_components",
            "is {count}, but only {} directions keep the constraints",
            dim - negative.len()
        );
        let (order, first) = match positive.get(..count) {
            Some(enough) => (enough.to_vec(), 0),
            None => ([&negative[..], &positive].concat(), negative.len()),
        };
        let mut columns: Vec<Vec<f64>> =
            order.iter().map(|&at| vectors.col(at).iter().copied().collect()).collect();
        let mut reflectors = Vec::with_capacity(columns.len() * dim);
        for axis in 0..columns.len() {
            // The reflection that takes this eigenvector, as the earlier ones left it, to its axis.
            let mut reflector = std::mem::take(&mut columns[axis]);
            reflector[..axis].fill(0.0);
            reflector[axis] += 1f64.copysign(reflector[axis]);
            let length = dot(&reflector, &reflector).sqrt();
            reflector.iter_mut().for_each(|value| *value /= length);
            columns[axis + 1..]
                .par_iter_mut()
                .with_min_len(64)
                .for_each(|column| vectorized!(_ => reflect(&reflector, axis, column)));
            reflectors.extend(reflector);
        }
        Ok(Self { dim, reflectors, kept: first..first + count })
    }

    /// Rotates rows in place. Each row's arithmetic is its own, so equal rows stay equal.
    pub fn apply(&self, rows: &mut [f64]) {
        vectorized!(_ => for (axis, reflector) in self.reflectors.chunks_exact(self.dim).enumerate() {
            for row in rows.chunks_exact_mut(self.dim) {
                reflect(reflector, axis, row);
            }
        });
    }
}

/// The reflector is 0 before `axis`.
#[inline(always)]
fn reflect(reflector: &[f64], axis: usize, row: &mut [f64]) {
    let (reflector, row) = (&reflector[axis..], &mut row[axis..]);
    let twice = 2.0 * dot(reflector, row);
    for (value, along) in row.iter_mut().zip(reflector) {
        *value -= twice * along;
    }
}

#[inline(always)]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_tail), (b, b_tail), mut totals) = (a.as_chunks::<16>(), b.as_chunks::<16>(), [0.0; 16]);
    for (a, b) in a.iter().zip(b) {
        for lane in 0..16 {
            totals[lane] += a[lane] * b[lane];
        }
    }
    totals.iter().sum::<f64>() + a_tail.iter().zip(b_tail).map(|(a, b)| a * b).sum::<f64>()
}

/// Eigenvalues in ascending order, and their vectors. With fewer terms than features the problem is solved
/// within the span of the terms; all other eigenvalues are 0.
fn eigen(terms: &Terms, dim: usize) -> Result<(Vec<f64>, Mat<f64>)> {
    let count = terms.weights.len();
    if count.min(dim) > MAX_ORDER {
        refuse!(
            "the projection takes at most {MAX_ORDER} features or at most {MAX_ORDER} constrained rows, but has {dim} and {count}"
        );
    }
    let mut factors = Mat::from_fn(dim, count, |axis, term| terms.vectors[term][axis]);
    let basis = (count < dim).then(|| factors.qr().compute_thin_Q());
    if let Some(basis) = &basis {
        factors = basis.transpose() * factors;
    }
    let weighted =
        Mat::from_fn(factors.nrows(), count, |axis, term| factors[(axis, term)] * terms.weights[term]);
    let solved = (weighted * factors.transpose()).self_adjoint_eigen(Side::Lower);
    let solved =
        solved.map_err(|_| Error::Data("the eigenvectors of the projection did not converge".into()))?;
    let values = solved.S().column_vector().iter().copied().collect();
    Ok((values, basis.map_or_else(|| solved.U().to_owned(), |basis| basis * solved.U())))
}
