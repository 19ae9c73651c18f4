//! Classes and confidences. Classes are codes here; Python maps them to what the caller gave.

use numpy::IntoPyArray;
use pyo3::prelude::*;
use tepui::methods::classify::LabelAudit;

use crate::arrays::{Matrix, Vector, matrix};
use crate::clustering::Clustering;
use crate::graph::Graph;
use crate::input::Table;
use crate::runner::Runner;

#[pyclass(frozen, module = "tepui._native")]
pub struct Classification(pub tepui::Classification);

/// Codes, confidences, distributions and novelty.
type Prediction<'py> = (Vector<'py, i32>, Vector<'py, f32>, Matrix<'py, f32>, Vector<'py, f64>);

/// Doubts and suggested codes.
pub type Audit<'py> = (Vector<'py, f64>, Vector<'py, i32>);

pub fn audit_arrays(py: Python, audit: LabelAudit) -> Audit {
    (audit.doubts.into_pyarray(py), audit.suggested.into_pyarray(py))
}

#[pymethods]
impl Classification {
    #[getter]
    fn graph(&self) -> Graph {
        Graph(self.0.graph().clone())
    }

    fn classes(&self) -> Vec<i32> {
        self.0.classes().to_vec()
    }

    fn groups(&self) -> Option<Clustering> {
        self.0.groups().cloned().map(Clustering)
    }

    fn labels<'py>(&self, runner: Runner<'py>) -> PyResult<Vector<'py, i32>> {
        runner.vector(|| self.0.labels())
    }

    fn confidences<'py>(&self, runner: Runner<'py>) -> PyResult<Vector<'py, f32>> {
        runner.vector(|| self.0.confidences())
    }

    fn distributions<'py>(&self, runner: Runner<'py>) -> PyResult<Matrix<'py, f32>> {
        matrix(
            runner.py(),
            runner.run(|_| self.0.distributions())?,
            [self.0.graph().n_rows(), self.0.classes().len()],
        )
    }

    fn audit<'py>(&self, runner: Runner<'py>) -> PyResult<Audit<'py>> {
        Ok(audit_arrays(runner.py(), runner.run(|monitor| self.0.audit(monitor))?))
    }

    fn predict<'py>(&self, runner: Runner<'py>, table: Table) -> PyResult<Prediction<'py>> {
        let (py, data) = (runner.py(), table.data()?);
        let new = runner.run(|monitor| self.0.predict(&data, monitor))?;
        let distributions = matrix(py, new.distributions, [data.n_rows(), self.0.classes().len()])?;
        Ok((
            new.labels.into_pyarray(py),
            new.confidences.into_pyarray(py),
            distributions,
            new.novelty.into_pyarray(py),
        ))
    }
}
