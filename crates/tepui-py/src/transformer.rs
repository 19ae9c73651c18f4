//! The constraint projection and graph smoothing.

use numpy::IntoPyArray;
use pyo3::prelude::*;
use tepui::data::Transformed;
use tepui::job::Transformer::Smoothing;

use crate::arrays::{Matrix, Vector, matrix};
use crate::graph::Graph;
use crate::input::Table;
use crate::runner::Runner;

#[pyclass(frozen, module = "tepui._native")]
pub struct Transformer(pub tepui::job::Transformer);

#[pyfunction]
pub fn natural_metric(runner: Runner, table: Table) -> PyResult<&'static str> {
    let data = table.data()?;
    runner.run(|_| Ok(tepui::methods::smoothing::natural_metric(&data).name()))
}

#[pymethods]
impl Transformer {
    /// A projection keeps no rows, and so has neither this nor `fitted`.
    #[getter]
    fn graph(&self) -> Option<Graph> {
        if let Smoothing(own) = &self.0 { Some(Graph(own.graph().clone())) } else { None }
    }

    #[getter]
    fn n_columns(&self) -> usize {
        self.0.n_columns()
    }

    #[getter]
    fn n_components(&self) -> usize {
        self.0.n_components()
    }

    fn fitted<'py>(&self, runner: Runner<'py>) -> PyResult<Option<Matrix<'py, f64>>> {
        let Smoothing(own) = &self.0 else { return Ok(None) };
        rows(runner.py(), runner.run(|monitor| own.fitted(monitor))?).map(Some)
    }

    fn transform<'py>(&self, runner: Runner<'py>, table: Table) -> PyResult<Matrix<'py, f64>> {
        let data = table.data()?;
        // Smoothing's own `transform` moves novel rows outside the layout, where `pass_on` leaves them to the model.
        let moved = runner.run(|monitor| match &self.0 {
            Smoothing(own) => own.transform(&data, monitor),
            other => other.transform(&data, monitor),
        })?;
        rows(runner.py(), moved)
    }

    /// The rows for the next step of a model, with their novelty if they have been smoothed.
    fn pass_on<'py>(
        &self,
        runner: Runner<'py>,
        table: Table,
    ) -> PyResult<(Matrix<'py, f64>, Option<Vector<'py, f64>>)> {
        let (py, data) = (runner.py(), table.data()?);
        let mut moved = runner.run(|monitor| self.0.transform(&data, monitor))?;
        let novelty = moved.novelty.take().map(|novelty| novelty.into_pyarray(py));
        Ok((rows(py, moved)?, novelty))
    }
}

fn rows(py: Python<'_>, Transformed { values, n_columns, .. }: Transformed) -> PyResult<Matrix<'_, f64>> {
    let shape = [values.len() / n_columns, n_columns];
    matrix(py, values, shape)
}
