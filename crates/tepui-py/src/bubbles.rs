//! Data bubbles, and streams of them.

use numpy::IntoPyArray;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use tepui::clustering::Numbering;
use tepui::methods::bubbles::Summary;
use tepui::{BubbleHdbscan, DensityGraph};

use crate::arrays::{Matrix, Vector, matrix};
use crate::clustering::{Clustering, Prediction, prediction};
use crate::input::{Known, Table};
use crate::numbering::Numbers;
use crate::params::Params;
use crate::runner::{Runner, exception};

/// Each change gives a new one, so that a failed change leaves the estimator as it was.
#[pyclass(frozen, module = "tepui._native")]
pub struct Stream(pub tepui::Stream);

/// The summary in a graph of bubbles.
#[pyclass(frozen, module = "tepui._native")]
pub struct Bubbles(pub DensityGraph);

/// The means, the masses and the extents.
type Arrays<'py> = (Matrix<'py, f64>, Vector<'py, f64>, Vector<'py, f64>);

fn arrays<'py>(py: Python<'py>, summary: &Summary) -> PyResult<Arrays<'py>> {
    let means = matrix(py, summary.means().to_vec(), [summary.len(), summary.n_columns()])?;
    Ok((means, summary.masses().into_pyarray(py), summary.extents().into_pyarray(py)))
}

#[pyfunction]
pub fn summarise<'py>(runner: Runner<'py>, params: Params, table: Table) -> PyResult<Arrays<'py>> {
    let (BubbleHdbscan { n_bubbles, hdbscan, .. }, data) = (params.read::<BubbleHdbscan>()?, table.data()?);
    arrays(runner.py(), &runner.run(|monitor| Summary::of(&data, None, n_bubbles, hdbscan.metric, monitor))?)
}

#[pyfunction]
pub fn stream_of(params: Params, clustering: PyRef<Clustering>) -> PyResult<Stream> {
    tepui::Stream::of(&params.read::<BubbleHdbscan>()?, clustering.0.clone()).map(Stream).map_err(exception)
}

/// The stream after one more batch, clustered anew.
#[pyfunction]
pub fn push_batch(
    runner: Runner,
    params: Params,
    stream: Option<PyRef<Stream>>,
    table: Table,
    known: Known,
) -> PyResult<Stream> {
    let (params, data, labels) = (params.read::<BubbleHdbscan>()?, table.data()?, known.guidance()?.labels);
    let earlier = stream.as_ref().map(|stream| &stream.0);
    runner.run(|monitor| {
        let mut stream = earlier.cloned().map_or_else(|| tepui::Stream::new(&params), Ok)?;
        stream.set_params(&params)?;
        stream.push(&data, labels, monitor)?;
        stream.update(monitor).map(|()| Stream(stream))
    })
}

#[pymethods]
impl Stream {
    #[getter]
    fn clustering(&self) -> PyResult<Clustering> {
        self.0
            .clustering()
            .cloned()
            .map(Clustering)
            .ok_or_else(|| PyValueError::new_err("the stream was saved before its first clustering"))
    }

    fn predict<'py>(&self, runner: Runner<'py>, table: Table) -> PyResult<Prediction<'py>> {
        let data = table.data()?;
        Ok(prediction(runner.py(), runner.run(|monitor| self.0.predict(&data, monitor))?))
    }

    #[getter]
    fn n_rows(&self) -> u64 {
        self.0.n_rows()
    }

    fn numbering(&self) -> Numbers {
        (self.0.numbers().to_vec(), self.0.numbering().next)
    }

    fn renumbered(&self, numbering: Numbers) -> PyResult<Self> {
        let mut stream = self.0.clone();
        stream.renumber(Numbering { numbers: numbering.0, next: numbering.1 }).map_err(exception)?;
        Ok(Self(stream))
    }

    fn merged(&self, runner: Runner, params: Params, other: PyRef<Self>) -> PyResult<Self> {
        let (mut stream, params, other) = (self.0.clone(), params.read::<BubbleHdbscan>()?, &other.0);
        runner.run(move |monitor| {
            stream.set_params(&params)?;
            stream.merge(other, monitor)?;
            stream.update(monitor).map(|()| Self(stream))
        })
    }
}

#[pymethods]
impl Bubbles {
    fn __len__(&self) -> usize {
        self.summary().len()
    }

    fn arrays<'py>(&self, py: Python<'py>) -> PyResult<Arrays<'py>> {
        arrays(py, self.summary())
    }

    fn of_rows<'py>(&self, py: Python<'py>) -> Vector<'py, i32> {
        self.0.item_of_row().iter().map(|&bubble| bubble as i32).collect::<Vec<_>>().into_pyarray(py)
    }
}

impl Bubbles {
    fn summary(&self) -> &Summary {
        self.0.summary().expect("only a graph of bubbles is wrapped")
    }
}
