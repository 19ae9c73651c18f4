//! The fitted outlier detector.

use numpy::IntoPyArray;
use pyo3::prelude::*;
use tepui_model::ModelInfo;

use crate::arrays::{Matrix, Vector, matrix};
use crate::files::value_error;
use crate::graph::Graph;
use crate::input::Table;
use crate::runner::Runner;

#[pyclass(frozen, module = "tepui._native")]
pub struct Outliers(pub tepui::Outliers);

#[pymethods]
impl Outliers {
    /// Other models have a graph of all their rows. This one holds only a sample.
    #[getter]
    fn graph(&self) -> Option<Graph> {
        None
    }

    #[getter]
    fn n_columns(&self) -> usize {
        self.0.n_columns()
    }

    #[getter]
    fn threshold(&self) -> f64 {
        self.0.threshold()
    }

    fn scores<'py>(&self, runner: Runner<'py>, table: Table) -> PyResult<Vector<'py, f64>> {
        let data = table.data()?;
        Ok(runner.run(|monitor| self.0.scores(&data, monitor))?.into_pyarray(runner.py()))
    }

    fn shares<'py>(&self, runner: Runner<'py>, table: Table) -> PyResult<Matrix<'py, f64>> {
        let data = table.data()?;
        let reasons =
            runner.run(|monitor| self.0.reasons(&data, &Vec::from_iter(0..data.n_rows()), monitor))?;
        matrix(runner.py(), reasons.shares, [data.n_rows(), reasons.n_columns])
    }

    /// `info` is the description of its model file, which names the columns.
    fn reasons(&self, runner: Runner, table: Table, rows: Vec<usize>, info: &str) -> PyResult<Vec<String>> {
        let ModelInfo { columns, preparation, .. } = serde_json::from_str(info).map_err(value_error)?;
        let (data, preparation) = (table.data()?, preparation.unwrap_or_default());
        let numbered =
            || (0..preparation.n_features().unwrap_or(data.n_columns())).map(|at| format!("x{at}")).collect();
        let blamed = preparation.blamed(&columns.unwrap_or_else(numbered));
        runner.run(|monitor| Ok(self.0.reasons(&data, &rows, monitor)?.in_words(&blamed)))
    }
}
