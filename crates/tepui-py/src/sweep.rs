//! The results of many settings.

use pyo3::prelude::*;

use crate::arrays::{Matrix, matrix};
use crate::runner::Runner;

#[pyclass(frozen, module = "tepui._native")]
pub struct Sweep(pub tepui::methods::hdbscan::Sweep);

#[pymethods]
impl Sweep {
    #[getter]
    fn best(&self) -> usize {
        self.0.best
    }

    fn representatives(&self) -> Vec<usize> {
        self.0.representatives.clone()
    }

    /// Each setting's `min_samples`, `min_cluster_size`, number of clusters, share of noise and score.
    fn settings(&self) -> Vec<(usize, usize, usize, f64, f64)> {
        let row = |s: &tepui::methods::hdbscan::Setting| {
            (s.min_samples, s.min_cluster_size, s.n_clusters, s.noise, s.score)
        };
        self.0.settings.iter().map(row).collect()
    }

    fn labels<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py, i32>> {
        let rows: Vec<&[i32]> = self.0.settings.iter().map(|setting| &setting.labels[..]).collect();
        matrix(py, py.detach(|| rows.concat()), [rows.len(), rows.first().map_or(0, |row| row.len())])
    }

    fn agreement<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py, f64>> {
        matrix(py, self.0.agreement.clone(), [self.0.settings.len(); 2])
    }

    fn rand_indices<'py>(&self, runner: Runner<'py>) -> PyResult<Matrix<'py, f64>> {
        matrix(runner.py(), runner.run(|monitor| self.0.rand_indices(monitor))?, [self.0.settings.len(); 2])
    }
}
