//! The eigenproblem of the constraint projection.

use super::scatter::ScatterTerms;
use crate::{Error, Result};

/// The eigenproblem is dense, and cannot be interrupted.
#[cfg(feature = "linalg")]
const MAX_ORDER: usize = 4096;

/// Eigenvalues in ascending order, and their vectors. With fewer terms than features the problem is solved
/// within the span of the terms; all other eigenvalues are 0.
#[cfg(feature = "linalg")]
pub(super) fn eigen(terms: &ScatterTerms, dim: usize) -> Result<(Vec<f64>, Vec<Vec<f64>>)> {
    use faer::{Mat, Side};

    let count = terms.weights.len();
    if count.min(dim) > MAX_ORDER {
        return Err(Error::Data(format!(
            "the projection takes at most {MAX_ORDER} features or at most {MAX_ORDER} constrained rows, but has {dim} and {count}"
        )));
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
    let vectors = basis.map_or_else(|| solved.U().to_owned(), |basis| basis * solved.U());
    Ok((values, vectors.col_iter().map(|vector| vector.iter().copied().collect()).collect()))
}

#[cfg(not(feature = "linalg"))]
pub(super) fn eigen(_: &ScatterTerms, _: usize) -> Result<(Vec<f64>, Vec<Vec<f64>>)> {
    Err(Error::Data("fitting the constraint projection needs tepui's feature \"linalg\"".into()))
}
