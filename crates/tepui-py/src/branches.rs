//! Branches within clusters.

use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use tepui::methods::branches::{BranchDetector, ClusterBranches};

use crate::arrays::{Vector, indices};
use crate::clustering::Clustering;
use crate::hierarchy::Hierarchy;
use crate::input::Codes;
use crate::params::Params;
use crate::runner::Runner;

/// The labels and the branch labels; the strengths, the branch strengths and the centralities; and for each cluster its
/// rows, its branches and whether it is split.
type Found<'py> = ([Vector<'py, i32>; 2], [Vector<'py, f64>; 3], Vec<(Vector<'py, isize>, Clustering, bool)>);

#[pyfunction]
pub fn branches<'py>(
    runner: Runner<'py>,
    params: Params,
    hierarchy: &Hierarchy,
    labels: Codes,
    strengths: PyReadonlyArray1<f64>,
) -> PyResult<Found<'py>> {
    let (py, detector) = (runner.py(), params.read::<BranchDetector>()?);
    let (labels, strengths) = (labels.as_slice()?, strengths.as_slice()?);
    let found = runner.run(|monitor| detector.fit_labels(&hierarchy.0, labels, strengths, monitor))?;
    let cluster =
        |ClusterBranches { rows, branches, is_split }| (indices(py, rows), Clustering(branches), is_split);
    Ok((
        [found.labels, found.branch_labels].map(|own| own.into_pyarray(py)),
        [found.probabilities, found.branch_probabilities, found.centralities].map(|own| own.into_pyarray(py)),
        found.clusters.into_iter().map(cluster).collect(),
    ))
}
