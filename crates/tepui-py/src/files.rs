//! The model file. What it says about its model crosses as JSON.

use std::path::PathBuf;

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use tepui::{Model, Monitor};
use tepui_model::{Error, ModelFile};

use crate::bubbles::Stream;
use crate::classification::Classification;
use crate::clustering::Clustering;
use crate::graph::Graph;
use crate::hierarchy::Hierarchy;
use crate::outliers::Outliers;
use crate::peaks::Peaks;
use crate::runner::{Runner, exception};
use crate::sweep::Sweep;
use crate::tables::Grouped;
use crate::transformer::Transformer;

#[derive(FromPyObject)]
pub enum Fitted<'py> {
    Graph(Bound<'py, Graph>),
    Hierarchy(Bound<'py, Hierarchy>),
    Clustering(Bound<'py, Clustering>),
    Classification(Bound<'py, Classification>),
    Stream(Bound<'py, Stream>),
    Sweep(Bound<'py, Sweep>),
    Peaks(Bound<'py, Peaks>),
    Grouped(Bound<'py, Grouped>),
    Transformer(Bound<'py, Transformer>),
    Outliers(Bound<'py, Outliers>),
}

pub type Chain<'py> = Vec<Bound<'py, Transformer>>;
/// The transformers, the model and its description.
pub type Unpacked = (Vec<Transformer>, Py<PyAny>, String);

impl Fitted<'_> {
    pub fn file(&self, chain: Chain, info: &str) -> PyResult<ModelFile> {
        let model = match self {
            Self::Graph(graph) => Model::Graph(graph.get().0.clone()),
            Self::Hierarchy(hierarchy) => Model::Hierarchy(hierarchy.get().0.clone()),
            Self::Clustering(clustering) => Model::Clustering(clustering.get().0.clone()),
            Self::Classification(classification) => Model::Classification(classification.get().0.clone()),
            Self::Stream(stream) => Model::Stream(stream.get().0.clone()),
            Self::Sweep(sweep) => Model::Sweep(sweep.get().0.clone()),
            Self::Peaks(peaks) => Model::Peaks(peaks.get().0.clone()),
            Self::Grouped(grouped) => Model::Grouped(grouped.get().0.clone()),
            Self::Outliers(outliers) => Model::Outliers(outliers.get().0.clone()),
            Self::Transformer(transformer) => transformer.get().0.to_model(),
        };
        let transformers = chain.iter().map(|transformer| transformer.get().0.clone()).collect();
        Ok(ModelFile { transformers, model, info: serde_json::from_str(info).map_err(value_error)? })
    }
}

#[pyfunction]
pub fn save(runner: Runner, chain: Chain, fitted: Fitted, info: &str, path: PathBuf) -> PyResult<()> {
    let file = fitted.file(chain, info)?;
    run(&runner, |_| file.save(&path))
}

#[pyfunction]
pub fn to_bytes<'py>(
    runner: Runner<'py>,
    chain: Chain,
    fitted: Fitted,
    info: &str,
) -> PyResult<Bound<'py, PyBytes>> {
    let file = fitted.file(chain, info)?;
    Ok(PyBytes::new(runner.py(), &run(&runner, |_| file.to_bytes())?))
}

#[pyfunction]
pub fn load(runner: Runner, path: PathBuf) -> PyResult<Unpacked> {
    unpack(runner.py(), run(&runner, |monitor| ModelFile::load(&path, monitor))?)
}

#[pyfunction]
pub fn from_bytes(runner: Runner, bytes: &[u8]) -> PyResult<Unpacked> {
    unpack(runner.py(), run(&runner, |monitor| ModelFile::from_bytes(bytes, monitor))?)
}

pub fn unpack(py: Python, file: ModelFile) -> PyResult<Unpacked> {
    let chain = file.transformers.into_iter().map(Transformer).collect();
    Ok((chain, to_python(py, file.model)?, serde_json::to_string(&file.info).map_err(value_error)?))
}

pub fn to_python(py: Python, model: Model) -> PyResult<Py<PyAny>> {
    match model {
        Model::Graph(graph) => Graph(graph).into_py_any(py),
        Model::Hierarchy(hierarchy) => Hierarchy(hierarchy).into_py_any(py),
        Model::Clustering(clustering) => Clustering(clustering).into_py_any(py),
        Model::Classification(classification) => Classification(classification).into_py_any(py),
        Model::Stream(stream) => Stream(stream).into_py_any(py),
        Model::Sweep(sweep) => Sweep(sweep).into_py_any(py),
        Model::Peaks(peaks) => Peaks(peaks).into_py_any(py),
        Model::Grouped(grouped) => Grouped(grouped).into_py_any(py),
        Model::Outliers(outliers) => Outliers(outliers).into_py_any(py),
        Model::Projection(own) => Transformer(tepui::job::Transformer::Projection(own)).into_py_any(py),
        Model::Smoothing(own) => Transformer(tepui::job::Transformer::Smoothing(own)).into_py_any(py),
    }
}

fn run<T: Send>(
    runner: &Runner,
    work: impl FnOnce(&Monitor) -> tepui_model::Result<T> + Send,
) -> PyResult<T> {
    runner.run(|monitor| Ok(work(monitor)))?.map_err(|error| match error {
        Error::Model(cause) => exception(cause),
        // The kind picks the subclass, such as FileNotFoundError.
        Error::Read { ref cause, .. } | Error::Write { ref cause, .. } => {
            std::io::Error::new(cause.kind(), error.to_string()).into()
        }
        _ => value_error(error),
    })
}

pub fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}
