//! Scores for clusterings and classifications.

use numpy::IntoPyArray;
use pyo3::prelude::*;
use tepui::metrics;

use crate::arrays::Vector;
use crate::input::{Codes, Table};
use crate::params::Params;
use crate::runner::Runner;

fn compare<T: Send>(
    runner: Runner,
    a: Codes,
    b: Codes,
    score: fn(&[i32], &[i32]) -> tepui::Result<T>,
) -> PyResult<T> {
    let (a, b) = (a.as_slice()?, b.as_slice()?);
    runner.run(|_| score(a, b))
}

#[pyfunction]
pub fn adjusted_rand_index(runner: Runner, truth: Codes, clusters: Codes) -> PyResult<f64> {
    compare(runner, truth, clusters, metrics::adjusted_rand_index)
}

#[pyfunction]
pub fn bcubed(runner: Runner, classes: Codes, clusters: Codes) -> PyResult<(f64, f64, f64)> {
    compare(runner, classes, clusters, metrics::bcubed).map(|score| (score.precision, score.recall, score.f))
}

#[pyfunction]
pub fn macro_f(runner: Runner, classes: Codes, predicted: Codes) -> PyResult<f64> {
    compare(runner, classes, predicted, metrics::macro_f)
}

#[pyfunction]
pub fn micro_precision(runner: Runner, classes: Codes, predicted: Codes) -> PyResult<f64> {
    compare(runner, classes, predicted, metrics::micro_precision)
}

#[pyfunction]
pub fn dbcv<'py>(
    runner: Runner<'py>,
    params: Params,
    table: Table,
    clusters: Codes,
) -> PyResult<(f64, Vector<'py, f64>)> {
    let (metric, data, clusters) = (params.read()?, table.data()?, clusters.as_slice()?);
    let dimension = params.get::<Option<usize>>("dimension")?.flatten();
    let validity = runner.run(|monitor| match dimension {
        Some(dimension) => metrics::dbcv_in(dimension, &data, clusters, metric, monitor),
        None => metrics::dbcv(&data, clusters, metric, monitor),
    })?;
    Ok((validity.score, validity.per_cluster.into_pyarray(runner.py())))
}
