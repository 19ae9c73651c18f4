//! Density peaks, plain and after the projection.

use numpy::IntoPyArray;
use pyo3::prelude::*;

use crate::arrays::{Vector, indices};
use crate::graph::Graph;
use crate::input::Table;
use crate::job::Job;
use crate::params::Params;

#[pyclass(frozen, module = "tepui._native")]
pub struct Peaks(pub tepui::Peaks);

#[pymethods]
impl Peaks {
    #[getter]
    fn graph(&self) -> Graph {
        Graph(self.0.graph().clone())
    }

    #[getter]
    fn cutoff(&self) -> Option<f64> {
        self.0.cutoff()
    }

    fn labels<'py>(&self, job: Job<'py>) -> PyResult<Vector<'py, i32>> {
        job.vector(|| self.0.labels())
    }

    fn densities<'py>(&self, job: Job<'py>) -> PyResult<Vector<'py, f64>> {
        job.vector(|| self.0.densities())
    }

    fn deltas<'py>(&self, job: Job<'py>) -> PyResult<Vector<'py, f64>> {
        job.vector(|| self.0.deltas())
    }

    fn centres<'py>(&self, job: Job<'py>) -> PyResult<Vector<'py, isize>> {
        Ok(indices(job.py(), job.run(|_| Ok(self.0.centres()))?))
    }

    fn with_centres(&self, job: Job, params: Params) -> PyResult<Self> {
        let (centres, halo) = (params.read()?, params.get("halo")?.unwrap_or_default());
        job.run(|monitor| self.0.with_centres(centres, halo, monitor)).map(Self)
    }

    fn predict<'py>(&self, job: Job<'py>, table: Table) -> PyResult<Vector<'py, i32>> {
        let data = table.data()?;
        Ok(job.run(|monitor| self.0.predict(&data, monitor))?.into_pyarray(job.py()))
    }
}
