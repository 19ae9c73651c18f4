//! The hierarchy, and its trees as tables.

use numpy::IntoPyArray;
use pyo3::prelude::*;

use crate::arrays::{Matrix, Vector, indices, matrix};
use crate::clustering::Clustering;
use crate::graph::Graph;
use crate::input::Known;
use crate::params::Params;
use crate::runner::Runner;

#[pyclass(frozen, module = "tepui._native")]
pub struct Hierarchy(pub tepui::Hierarchy);

#[pymethods]
impl Hierarchy {
    #[getter]
    fn graph(&self) -> Graph {
        Graph(self.0.graph().clone())
    }

    #[getter]
    fn smoothed(&self) -> bool {
        self.0.is_smoothed()
    }

    #[getter]
    fn min_samples(&self) -> usize {
        self.0.min_samples()
    }

    #[getter]
    fn min_cluster_size(&self) -> usize {
        self.0.min_cluster_size()
    }

    fn clusters(&self, runner: Runner, params: Params, known: Known) -> PyResult<Clustering> {
        let (selection, guidance) = (params.read()?, known.guidance()?);
        runner.run(|monitor| self.0.clusters(&selection, guidance, monitor)).map(Clustering)
    }

    /// `min_cluster_size` may differ from the hierarchy's own, since a cut only needs the spanning tree.
    fn cut(&self, runner: Runner, params: Params) -> PyResult<Clustering> {
        let (eps, assign_noise) =
            (params.get("eps")?.unwrap_or_default(), params.get("assign_noise")?.unwrap_or_default());
        let size = params.get::<Option<usize>>("min_cluster_size")?.flatten();
        let cut = |monitor: &_| match size {
            Some(size) => {
                self.0.with_min_cluster_size(size.max(2))?.cut_keeping(eps, size, assign_noise, monitor)
            }
            None => self.0.cut(eps, assign_noise, monitor),
        };
        runner.run(cut).map(Clustering)
    }

    fn epsilon_for(&self, runner: Runner, params: Params) -> PyResult<f64> {
        let (selection, count) = (params.read()?, params.get("n_clusters")?.unwrap_or_default());
        runner.run(|monitor| self.0.epsilon_for(count, &selection, monitor))
    }

    fn core_distances<'py>(&self, runner: Runner<'py>) -> PyResult<Vector<'py, f64>> {
        runner.vector(|| self.0.core_distances())
    }

    fn outlier_scores<'py>(&self, runner: Runner<'py>) -> PyResult<Vector<'py, f64>> {
        self.build(&runner)?;
        runner.vector(|| self.0.outlier_scores())
    }

    fn spanning_tree<'py>(&self, runner: Runner<'py>) -> PyResult<Matrix<'py, f64>> {
        self.build(&runner)?;
        table(runner, || self.0.spanning_tree(), |(a, b, weight)| [a as f64, b as f64, weight])
    }

    fn linkage<'py>(&self, runner: Runner<'py>) -> PyResult<Matrix<'py, f64>> {
        self.build(&runner)?;
        table(
            runner,
            || self.0.linkage(),
            |row| [row.left as f64, row.right as f64, row.radius, row.size as f64],
        )
    }

    fn condensed_tree<'py>(&self, runner: Runner<'py>) -> PyResult<Matrix<'py, f64>> {
        self.build(&runner)?;
        table(
            runner,
            || self.0.condensed_rows(),
            |row| [row.parent as f64, row.child as f64, row.lambda, row.size],
        )
    }

    fn ordering<'py>(&self, runner: Runner<'py>) -> PyResult<Walk<'py>> {
        let (py, ordering) = (runner.py(), runner.run(|monitor| Ok(self.0.build(monitor)?.ordering()))?);
        let rows = indices(py, ordering.rows.iter().map(|&row| row as usize));
        Ok((rows, ordering.reachability.into_pyarray(py), ordering.predecessors.into_pyarray(py)))
    }

    fn agreement(&self, runner: Runner, other: &Self) -> PyResult<f64> {
        runner.run(|monitor| self.0.build(monitor)?.agreement(other.0.build(monitor)?))
    }
}

impl Hierarchy {
    fn build(&self, runner: &Runner) -> PyResult<()> {
        runner.run(|monitor| self.0.build(monitor).map(drop))
    }
}

/// The rows in order, and each row's reachability and predecessor.
pub type Walk<'py> = (Vector<'py, isize>, Vector<'py, f64>, Vector<'py, i32>);

fn table<'py, Row, const WIDTH: usize>(
    runner: Runner<'py>,
    rows: impl FnOnce() -> Vec<Row> + Send,
    cells: impl Fn(Row) -> [f64; WIDTH] + Send,
) -> PyResult<Matrix<'py, f64>> {
    let rows: Vec<_> = runner.run(move |_| Ok(rows().into_iter().map(cells).collect()))?;
    let shape = [rows.len(), WIDTH];
    matrix(runner.py(), rows.into_flattened(), shape)
}
