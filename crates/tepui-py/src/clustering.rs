//! Flat clusters, and their predictions.

use numpy::IntoPyArray;
use pyo3::prelude::*;
use tepui::Data;

use crate::arrays::{Matrix, Vector, indices, matrix};
use crate::graph::Graph;
use crate::hierarchy::Hierarchy;
use crate::input::Table;
use crate::job::Job;
use crate::params::Params;

#[pyclass(frozen, module = "tepui._native")]
pub struct Clustering(pub tepui::Clustering);

type Pairs = Vec<(usize, usize)>;
/// Labels, strengths and outlier scores.
pub type Prediction<'py> = (Vector<'py, i32>, Vector<'py, f64>, Vector<'py, f64>);

pub fn prediction(py: Python, new: tepui::clustering::Prediction) -> Prediction {
    (new.labels.into_pyarray(py), new.probabilities.into_pyarray(py), new.outlier_scores.into_pyarray(py))
}

#[pymethods]
impl Clustering {
    #[getter]
    fn graph(&self) -> Graph {
        Graph(self.0.hierarchy().graph().clone())
    }

    #[getter]
    fn hierarchy(&self) -> Hierarchy {
        Hierarchy(self.0.hierarchy().clone())
    }

    #[getter]
    fn n_clusters(&self) -> usize {
        self.0.clusters().len()
    }

    #[getter]
    fn score(&self) -> Option<f64> {
        self.0.score()
    }

    fn violated(&self) -> (Pairs, Pairs) {
        (self.0.violated().must_link.clone(), self.0.violated().cannot_link.clone())
    }

    fn classes(&self) -> Vec<Vec<(i32, f64)>> {
        self.0.clusters().iter().map(|cluster| cluster.classes.clone()).collect()
    }

    fn sizes<'py>(&self, py: Python<'py>) -> Vector<'py, f64> {
        self.0.clusters().iter().map(|cluster| cluster.size).collect::<Vec<_>>().into_pyarray(py)
    }

    fn nodes<'py>(&self, job: Job<'py>) -> PyResult<Vector<'py, isize>> {
        let number = |node| self.0.hierarchy().node_number(node) as isize;
        job.vector(|| self.0.clusters().iter().map(|cluster| cluster.node.map_or(-1, number)).collect())
    }

    fn stabilities<'py>(&self, job: Job<'py>) -> PyResult<Vector<'py, f64>> {
        let stability = |node: usize| self.0.hierarchy().condensed().nodes()[node].stability;
        job.vector(|| {
            self.0.clusters().iter().map(|cluster| cluster.node.map_or(f64::NAN, stability)).collect()
        })
    }

    fn labels<'py>(&self, job: Job<'py>) -> PyResult<Vector<'py, i32>> {
        job.vector(|| self.0.labels())
    }

    fn probabilities<'py>(&self, job: Job<'py>) -> PyResult<Vector<'py, f64>> {
        job.vector(|| self.0.probabilities())
    }

    fn exemplars<'py>(&self, job: Job<'py>) -> PyResult<Vec<Vector<'py, isize>>> {
        Ok(job.run(|_| Ok(self.0.exemplars()))?.into_iter().map(|rows| indices(job.py(), rows)).collect())
    }

    fn centroids<'py>(&self, job: Job<'py>) -> PyResult<Matrix<'py, f64>> {
        let shape = [self.n_clusters(), self.0.hierarchy().graph().n_columns()];
        matrix(job.py(), job.run(|_| self.0.centroids())?, shape)
    }

    fn medoids<'py>(&self, job: Job<'py>) -> PyResult<Vector<'py, isize>> {
        Ok(indices(job.py(), job.run(|monitor| self.0.medoids(monitor))?))
    }

    fn predict<'py>(&self, job: Job<'py>, table: Table) -> PyResult<Prediction<'py>> {
        let data = table.data()?;
        Ok(prediction(job.py(), job.run(|monitor| self.0.predict(&data, monitor))?))
    }

    fn refine(&self, job: Job, params: Params, table: Table, clusters: Vec<i32>) -> PyResult<Hierarchy> {
        let (data, n_bubbles) = (table.data()?, params.get::<Option<usize>>("n_bubbles")?.flatten());
        job.run(|monitor| self.0.refine(&data, &clusters, n_bubbles, monitor)).map(Hierarchy)
    }

    fn membership<'py>(&self, job: Job<'py>, table: Option<Table>) -> PyResult<Matrix<'py, f64>> {
        let data = table.as_ref().map(Table::data).transpose()?;
        let shares = job.run(|monitor| self.0.membership(data.as_ref(), monitor))?;
        matrix(job.py(), shares, [self.n_rows(&data), self.n_clusters()])
    }

    fn top_memberships<'py>(
        &self,
        job: Job<'py>,
        params: Params,
        table: Option<Table>,
    ) -> PyResult<(Matrix<'py, i32>, Matrix<'py, f64>)> {
        let (k, data) =
            (params.get("top_k")?.unwrap_or_default(), table.as_ref().map(Table::data).transpose()?);
        let top = job.run(|monitor| self.0.top_memberships(data.as_ref(), k, monitor))?;
        let shape = [self.n_rows(&data), top.k];
        Ok((matrix(job.py(), top.clusters, shape)?, matrix(job.py(), top.shares, shape)?))
    }
}

impl Clustering {
    /// Of the new rows, or else of the fitted ones.
    fn n_rows(&self, data: &Option<Data>) -> usize {
        data.as_ref().map_or(self.0.hierarchy().graph().n_rows(), Data::n_rows)
    }
}
