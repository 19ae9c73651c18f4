//! Cluster numbers that carry over to a refit.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use tepui::clustering::{Numbering, Overlaps};

use crate::input::Codes;
use crate::runner::exception;

/// A `tepui._numbering.Numbering`.
pub type Numbers = (Vec<i32>, i32);
/// A change between two fits: its kind, the earlier clusters and the later ones.
type Change = (&'static str, Vec<i32>, Vec<i32>);

#[pyfunction]
pub fn carry_numbers(
    earlier: Numbers,
    n_clusters: usize,
    before: Codes,
    after: Codes,
    weights: Option<PyReadonlyArray1<f64>>,
) -> PyResult<(Numbers, Vec<Change>)> {
    let (mut overlaps, weights) =
        (Overlaps::default(), weights.as_ref().map(|own| own.as_slice()).transpose()?);
    overlaps.add(before.as_slice()?, after.as_slice()?, weights).map_err(exception)?;
    let earlier = Numbering { numbers: earlier.0, next: earlier.1 };
    let (Numbering { numbers, next }, changes) = overlaps.carry(&earlier, n_clusters).map_err(exception)?;
    Ok(((numbers, next), changes.into_iter().map(|one| (one.kind.name(), one.before, one.after)).collect()))
}
