//! The density graph.

use pyo3::prelude::*;
use tepui::data::NONE;
use tepui::{DensityGraph, Guidance, Hdbscan, Selection, SweepParams};

use crate::arrays::{Matrix, Vector, indices, matrix};
use crate::classification::{Audit, Classification, audit_arrays};
use crate::hierarchy::Hierarchy;
use crate::input::{Codes, Known, Table};
use crate::params::Params;
use crate::runner::Runner;
use crate::sweep::Sweep;

#[pyclass(frozen, module = "tepui._native")]
pub struct Graph(pub DensityGraph);

#[pymethods]
impl Graph {
    /// Itself, so that every model with rows reaches them in the same way.
    #[getter]
    fn graph(&self) -> Self {
        Self(self.0.clone())
    }

    #[getter]
    fn n_rows(&self) -> usize {
        self.0.n_rows()
    }

    #[getter]
    fn n_columns(&self) -> usize {
        self.0.n_columns()
    }

    #[getter]
    fn metric(&self) -> &'static str {
        self.0.metric().name()
    }

    #[getter]
    fn engine(&self) -> &'static str {
        self.0.space().map_or("none", |space| space.engine_name())
    }

    #[getter]
    fn neighbor_recall(&self) -> Option<f64> {
        self.0.neighbor_recall()
    }

    fn kneighbors<'py>(
        &self,
        runner: Runner<'py>,
        params: Params,
    ) -> PyResult<(Matrix<'py, f64>, Matrix<'py, isize>)> {
        let k = params.get("n_neighbors")?.unwrap_or_default();
        let (found, shape) = (runner.run(|monitor| self.0.kneighbors(k, monitor))?, [self.0.n_rows(), k]);
        let rows = found.rows.iter().map(|&row| if row == NONE { -1 } else { row as isize }).collect();
        Ok((matrix(runner.py(), found.distances, shape)?, matrix(runner.py(), rows, shape)?))
    }

    #[getter]
    fn bubbles(&self) -> Option<crate::bubbles::Bubbles> {
        self.0.summary().is_some().then(|| crate::bubbles::Bubbles(self.0.clone()))
    }

    fn refine(&self, runner: Runner, params: Params, table: Table, bubbles: Vec<usize>) -> PyResult<Self> {
        let (data, n_bubbles) = (table.data()?, params.get::<Option<usize>>("n_bubbles")?.flatten());
        runner.run(|monitor| self.0.refine(&data, &bubbles, n_bubbles, monitor)).map(Self)
    }

    fn missing_rows<'py>(&self, py: Python<'py>) -> Vector<'py, isize> {
        indices(py, self.0.missing_rows().iter().map(|&row| row as usize))
    }

    fn picture<'py>(&self, runner: Runner<'py>) -> PyResult<Matrix<'py, f64>> {
        matrix(runner.py(), runner.run(|monitor| self.0.picture(monitor))?.values, [self.0.n_rows(), 2])
    }

    fn hierarchy(&self, runner: Runner, params: Params) -> PyResult<Hierarchy> {
        let Hdbscan { min_samples, min_cluster_size: size, .. } = params.read()?;
        let (min_samples, selection) = (min_samples.unwrap_or(size), &Selection::default());
        runner
            .run(|monitor| self.0.best_hierarchy(min_samples, size, selection, Guidance::default(), monitor))
            .map(Hierarchy)
    }

    fn sweep(&self, runner: Runner, params: Params, known: Known) -> PyResult<Sweep> {
        let params: SweepParams = params.read()?;
        let guidance = known.guidance()?;
        runner.run(|monitor| self.0.sweep(&params, guidance, monitor)).map(Sweep)
    }

    fn classify(&self, runner: Runner, params: Params, codes: Codes) -> PyResult<Classification> {
        let (classifier, labels) = (params.read()?, codes.as_slice()?);
        runner.run(|monitor| self.0.classify(&classifier, labels, monitor)).map(Classification)
    }

    fn audit<'py>(&self, runner: Runner<'py>, codes: Codes) -> PyResult<Audit<'py>> {
        let labels = codes.as_slice()?;
        Ok(audit_arrays(runner.py(), runner.run(|monitor| self.0.audit(labels, monitor))?))
    }

    fn suggest<'py>(
        &self,
        runner: Runner<'py>,
        params: Params,
        codes: Codes,
    ) -> PyResult<Vector<'py, isize>> {
        let (count, labels) = (params.get("n")?.unwrap_or_default(), codes.as_slice()?);
        Ok(indices(runner.py(), runner.run(|monitor| self.0.suggest(labels, count, monitor))?))
    }
}
