//! Flat clusters, and their predictions.

use numpy::IntoPyArray;
use pyo3::prelude::*;
use tepui::Data;

use crate::arrays::{Matrix, Vector, indices, matrix};
use crate::graph::Graph;
use crate::hierarchy::Hierarchy;
use crate::input::Table;
use crate::params::Params;
use crate::runner::Runner;

#[pyclass(frozen, module = "tepui._native")]
pub struct Clustering(pub tepui::Clustering);

type Pairs = Vec<(usize, usize)>;
/// Each layer's labels and parents, and the best layer.
type Layers<'py> = (Vec<Vector<'py, i32>>, Vec<Vector<'py, i32>>, usize);
/// Labels, strengths, GLOSH scores and novelty.
pub type Prediction<'py> = (Vector<'py, i32>, Vector<'py, f64>, Vector<'py, f64>, Vector<'py, f64>);

pub fn prediction(py: Python, new: tepui::clustering::Prediction) -> Prediction {
    let [strengths, scores, novelty] =
        [new.probabilities, new.outlier_scores, new.novelty].map(|own| own.into_pyarray(py));
    (new.labels.into_pyarray(py), strengths, scores, novelty)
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

    fn obstacles(&self) -> Vec<String> {
        self.0.obstacles().iter().map(ToString::to_string).collect()
    }

    fn classes(&self) -> Vec<Vec<(i32, f64)>> {
        self.0.clusters().iter().map(|cluster| cluster.classes.clone()).collect()
    }

    fn sizes<'py>(&self, py: Python<'py>) -> Vector<'py, f64> {
        self.0.clusters().iter().map(|cluster| cluster.size).collect::<Vec<_>>().into_pyarray(py)
    }

    fn nodes<'py>(&self, runner: Runner<'py>) -> PyResult<Vector<'py, isize>> {
        let number = |node| self.0.hierarchy().node_number(node) as isize;
        runner.vector(|| self.0.clusters().iter().map(|cluster| cluster.node.map_or(-1, number)).collect())
    }

    fn stabilities<'py>(&self, runner: Runner<'py>) -> PyResult<Vector<'py, f64>> {
        let stability = |node: usize| self.0.hierarchy().condensed().nodes()[node].stability;
        runner.vector(|| {
            self.0.clusters().iter().map(|cluster| cluster.node.map_or(f64::NAN, stability)).collect()
        })
    }

    fn separations<'py>(&self, runner: Runner<'py>) -> PyResult<Vector<'py, f64>> {
        runner.vector(|| {
            self.0.clusters().iter().map(|cluster| cluster.separation.unwrap_or(f64::NAN)).collect()
        })
    }

    fn labels<'py>(&self, runner: Runner<'py>) -> PyResult<Vector<'py, i32>> {
        runner.vector(|| self.0.labels())
    }

    fn probabilities<'py>(&self, runner: Runner<'py>) -> PyResult<Vector<'py, f64>> {
        runner.vector(|| self.0.probabilities())
    }

    fn exemplars<'py>(&self, runner: Runner<'py>) -> PyResult<Vec<Vector<'py, isize>>> {
        let exemplars =
            runner.run(|monitor| self.0.hierarchy().build(monitor).map(|_| self.0.exemplars()))?;
        Ok(exemplars.into_iter().map(|rows| indices(runner.py(), rows)).collect())
    }

    fn centroids<'py>(&self, runner: Runner<'py>) -> PyResult<Matrix<'py, f64>> {
        let shape = [self.n_clusters(), self.0.hierarchy().graph().n_columns()];
        matrix(runner.py(), runner.run(|_| self.0.centroids())?, shape)
    }

    fn medoids<'py>(&self, runner: Runner<'py>) -> PyResult<Vector<'py, isize>> {
        Ok(indices(runner.py(), runner.run(|monitor| self.0.medoids(monitor))?))
    }

    fn predict<'py>(&self, runner: Runner<'py>, table: Table) -> PyResult<Prediction<'py>> {
        let data = table.data()?;
        Ok(prediction(runner.py(), runner.run(|monitor| self.0.predict(&data, monitor))?))
    }

    fn connecting_rows<'py>(&self, runner: Runner<'py>, table: Table) -> PyResult<Vector<'py, i32>> {
        let data = table.data()?;
        Ok(runner.run(|monitor| self.0.connecting_rows(&data, monitor))?.into_pyarray(runner.py()))
    }

    fn layers<'py>(&self, runner: Runner<'py>, table: Option<Table>) -> PyResult<Layers<'py>> {
        let data = table.as_ref().map(Table::data).transpose()?;
        let layers = runner.run(|monitor| match &data {
            Some(data) => self.0.predict_layers(data, monitor),
            None => self.0.layers(monitor),
        })?;
        let arrays = |all: Vec<Vec<i32>>| all.into_iter().map(|one| one.into_pyarray(runner.py())).collect();
        Ok((arrays(layers.labels), arrays(layers.parents), layers.best))
    }

    fn refine(
        &self,
        runner: Runner,
        params: Params,
        table: Table,
        clusters: Vec<i32>,
    ) -> PyResult<Hierarchy> {
        let (data, n_bubbles) = (table.data()?, params.get::<Option<usize>>("n_bubbles")?.flatten());
        runner.run(|monitor| self.0.refine(&data, &clusters, n_bubbles, monitor)).map(Hierarchy)
    }

    fn membership<'py>(&self, runner: Runner<'py>, table: Option<Table>) -> PyResult<Matrix<'py, f64>> {
        let data = table.as_ref().map(Table::data).transpose()?;
        let shares = runner.run(|monitor| self.0.membership(data.as_ref(), monitor))?;
        matrix(runner.py(), shares, [self.n_rows(&data), self.n_clusters()])
    }

    fn top_memberships<'py>(
        &self,
        runner: Runner<'py>,
        params: Params,
        table: Option<Table>,
    ) -> PyResult<(Matrix<'py, i32>, Matrix<'py, f64>)> {
        let (k, data) =
            (params.get("top_k")?.unwrap_or_default(), table.as_ref().map(Table::data).transpose()?);
        let top = runner.run(|monitor| self.0.top_memberships(data.as_ref(), k, monitor))?;
        let shape = [self.n_rows(&data), top.k];
        Ok((matrix(runner.py(), top.clusters, shape)?, matrix(runner.py(), top.shares, shape)?))
    }
}

impl Clustering {
    /// Of the new rows, or else of the fitted ones.
    fn n_rows(&self, data: &Option<Data>) -> usize {
        data.as_ref().map_or(self.0.hierarchy().graph().n_rows(), Data::n_rows)
    }
}
