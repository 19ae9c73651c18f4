//! Density peaks, plain and after the projection.

use numpy::IntoPyArray;
use pyo3::prelude::*;

use crate::arrays::{Vector, indices};
use crate::clustering::Prediction;
use crate::graph::Graph;
use crate::input::Table;
use crate::params::Params;
use crate::runner::Runner;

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

    fn labels<'py>(&self, runner: Runner<'py>) -> PyResult<Vector<'py, i32>> {
        runner.vector(|| self.0.labels())
    }

    fn densities<'py>(&self, runner: Runner<'py>) -> PyResult<Vector<'py, f64>> {
        runner.vector(|| self.0.densities())
    }

    fn deltas<'py>(&self, runner: Runner<'py>) -> PyResult<Vector<'py, f64>> {
        runner.vector(|| self.0.deltas())
    }

    fn centres<'py>(&self, runner: Runner<'py>) -> PyResult<Vector<'py, isize>> {
        Ok(indices(runner.py(), runner.run(|_| Ok(self.0.centres()))?))
    }

    fn with_centres(&self, runner: Runner, params: Params) -> PyResult<Self> {
        let (centres, halo) = (params.read()?, params.get("halo")?.unwrap_or_default());
        runner.run(|monitor| self.0.with_centres(centres, halo, monitor)).map(Self)
    }

    /// Labels, densities, deltas and novelty.
    fn predict<'py>(&self, runner: Runner<'py>, table: Table) -> PyResult<Prediction<'py>> {
        let (py, data) = (runner.py(), table.data()?);
        let new = runner.run(|monitor| self.0.place(&data, monitor))?;
        let [densities, deltas, novelty] =
            [new.densities, new.deltas, new.novelty].map(|own| own.into_pyarray(py));
        Ok((new.labels.into_pyarray(py), densities, deltas, novelty))
    }
}
