//! What a metric needs beside its name: a covariance, or the caller's function.

use std::sync::Arc;

use numpy::PyArray1;
use pyo3::prelude::*;
use tepui::data::Measure;

/// Reads a `tepui._metric.Measure`.
pub fn measure(given: &Bound<PyAny>) -> PyResult<Option<Measure>> {
    if given.is_none() {
        return Ok(None);
    }
    if !given.is_callable() {
        let (is_inverse, values): (bool, Vec<f64>) = given.extract()?;
        return Ok(Some(if is_inverse {
            Measure::InverseCovariance(values)
        } else {
            Measure::Covariance(values)
        }));
    }
    let function = given.clone().unbind();
    let distance = move |a: &[f64], b: &[f64]| {
        Python::attach(|py| {
            let outcome = function.bind(py).call1((PyArray1::from_slice(py, a), PyArray1::from_slice(py, b)));
            outcome.and_then(|distance| distance.extract()).map_err(|error| error.to_string())
        })
    };
    Ok(Some(Measure::Function(Arc::new(distance))))
}
