//! The hierarchy, and its trees as tables.

use numpy::IntoPyArray;
use pyo3::prelude::*;

use crate::arrays::{Matrix, Vector, indices, matrix};
use crate::clustering::Clustering;
use crate::graph::Graph;
use crate::input::Known;
use crate::job::Job;
use crate::params::Params;

#[pyclass(frozen, module = "tepui._native")]
pub struct Hierarchy(pub tepui::Hierarchy);

#[pymethods]
impl Hierarchy {
    #[getter]
    fn graph(&self) -> Graph {
        Graph(self.0.graph().clone())
    }

    #[getter]
    fn min_samples(&self) -> usize {
        self.0.min_samples()
    }

    #[getter]
    fn min_cluster_size(&self) -> usize {
        self.0.min_cluster_size()
    }

    fn clusters(&self, job: Job, params: Params, known: Known) -> PyResult<Clustering> {
        let (selection, guidance) = (params.read()?, known.guidance()?);
        job.run(|monitor| self.0.clusters(&selection, guidance, monitor)).map(Clustering)
    }

    /// `min_cluster_size` may differ from the hierarchy's own, since a cut only needs the spanning tree.
    fn cut(&self, job: Job, params: Params) -> PyResult<Clustering> {
        let (eps, assign_noise) =
            (params.get("eps")?.unwrap_or_default(), params.get("assign_noise")?.unwrap_or_default());
        let size = params.get::<Option<usize>>("min_cluster_size")?.flatten();
        job.run(|monitor| {
            let resized = size.map(|size| self.0.graph().hierarchy(self.0.min_samples(), size, monitor));
            resized.transpose()?.as_ref().unwrap_or(&self.0).cut(eps, assign_noise, monitor)
        })
        .map(Clustering)
    }

    fn core_distances<'py>(&self, job: Job<'py>) -> PyResult<Vector<'py, f64>> {
        job.vector(|| self.0.core_distances())
    }

    fn outlier_scores<'py>(&self, job: Job<'py>) -> PyResult<Vector<'py, f64>> {
        job.vector(|| self.0.outlier_scores())
    }

    fn spanning_tree<'py>(&self, job: Job<'py>) -> PyResult<Matrix<'py, f64>> {
        table(job, || self.0.spanning_tree(), |(a, b, weight)| [a as f64, b as f64, weight])
    }

    fn linkage<'py>(&self, job: Job<'py>) -> PyResult<Matrix<'py, f64>> {
        table(
            job,
            || self.0.linkage(),
            |row| [row.left as f64, row.right as f64, row.radius, row.size as f64],
        )
    }

    fn condensed_tree<'py>(&self, job: Job<'py>) -> PyResult<Matrix<'py, f64>> {
        table(
            job,
            || self.0.condensed_rows(),
            |row| [row.parent as f64, row.child as f64, row.lambda, row.size],
        )
    }

    fn ordering<'py>(&self, job: Job<'py>) -> PyResult<Walk<'py>> {
        let (py, ordering) = (job.py(), job.run(|_| Ok(self.0.ordering()))?);
        let rows = indices(py, ordering.rows.iter().map(|&row| row as usize));
        Ok((rows, ordering.reachability.into_pyarray(py), ordering.predecessors.into_pyarray(py)))
    }

    fn agreement(&self, job: Job, other: &Self) -> PyResult<f64> {
        job.run(|_| self.0.agreement(&other.0))
    }
}

/// The rows in order, and each row's reachability and predecessor.
type Walk<'py> = (Vector<'py, isize>, Vector<'py, f64>, Vector<'py, i32>);

fn table<'py, Row, const WIDTH: usize>(
    job: Job<'py>,
    rows: impl FnOnce() -> Vec<Row> + Send,
    cells: impl Fn(Row) -> [f64; WIDTH] + Send,
) -> PyResult<Matrix<'py, f64>> {
    let rows: Vec<_> = job.run(move |_| Ok(rows().into_iter().map(cells).collect()))?;
    let shape = [rows.len(), WIDTH];
    matrix(job.py(), rows.into_flattened(), shape)
}
