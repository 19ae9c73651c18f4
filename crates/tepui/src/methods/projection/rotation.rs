//! The constraint projection: the directions along which cannot-link pairs lie further apart than must-link ones.

use rayon::prelude::*;

use super::eigen::eigen;
use super::scatter::ScatterTerms;
use crate::Result;
use crate::error::require;
use crate::simd::vectorized;

/// Eigenvalues within this share of the largest magnitude count as 0, and their directions are kept.
const ZERO: f64 = 1e-10;
/// Both sums have trace 1. Where they cancel, the largest eigenvalue is itself mere rounding.
const LEAST_SCALE: f64 = 1e-4;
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
    pub fn new(terms: &ScatterTerms, dim: usize, n_components: Option<usize>) -> Result<Self> {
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
        let mut columns: Vec<Vec<f64>> = order.iter().map(|&at| vectors[at].clone()).collect();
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
