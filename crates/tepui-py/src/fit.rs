//! The estimators' fits.

use numpy::IntoPyArray;
use pyo3::prelude::*;
use tepui::OutlierScores;
use tepui::job::{Estimator, Fitted, Job};

use crate::arrays::Vector;
use crate::files::to_python;
use crate::input::{Known, Table};
use crate::params::Params;
use crate::runner::{Runner, exception};
use crate::transformer::Transformer;

/// Fits the estimator of that name. Returns the transformers that are part of it, and the model.
#[pyfunction]
pub fn fit(
    runner: Runner,
    estimator: &str,
    params: Params,
    table: Table,
    known: Known,
) -> PyResult<(Vec<Transformer>, Py<PyAny>)> {
    let estimator = Estimator::named(estimator, &params.0).map_err(exception)?;
    let (data, guidance) = (table.data()?, known.guidance()?);
    let Fitted { transformers, model, .. } =
        runner.run(|monitor| Job::new(estimator).fit(&data, guidance, monitor))?;
    Ok((transformers.into_iter().map(Transformer).collect(), to_python(runner.py(), model)?))
}

/// DBSCAN's `eps` as a number, whatever unit it was given in.
#[pyfunction]
pub fn dbscan_radius(params: Params) -> PyResult<f64> {
    match Estimator::named("DBSCAN", &params.0).map_err(exception)? {
        Estimator::Dbscan(own) => Ok(own.eps),
        _ => unreachable!("an estimator is that of its name"),
    }
}

/// Each estimator's default parameters, as JSON.
#[pyfunction]
pub fn default_params() -> String {
    let defaults = Estimator::NAMES.iter().flat_map(|name| Estimator::named(name, &Default::default()));
    serde_json::json!(Vec::from_iter(defaults)).to_string()
}

#[pyfunction]
pub fn glosh<'py>(runner: Runner<'py>, params: Params, table: Table) -> PyResult<Vector<'py, f64>> {
    let (scores, data) = (params.read::<OutlierScores>()?, table.data()?);
    Ok(runner.run(|monitor| scores.fit(&data, monitor))?.into_pyarray(runner.py()))
}
