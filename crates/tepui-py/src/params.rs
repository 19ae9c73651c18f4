//! Parameters from a Python dict. The core reads them, with its own defaults and refusals.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyString};
use tepui::params::{Parameters, Scalar, Value};

use crate::runner::exception;

/// Parameters hold at most a list, or a dict, of plain values.
const DEEPEST: usize = 2;

#[derive(FromPyObject)]
pub struct Params(#[pyo3(from_py_with = from_dict)] pub tepui::params::Params);

impl Params {
    pub fn get<T: Scalar>(&self, name: &'static str) -> PyResult<Option<T>> {
        self.0.get(name).map_err(exception)
    }

    pub fn read<T: Parameters + Default>(&self) -> PyResult<T> {
        self.0.read().map_err(exception)
    }
}

/// One parameter that comes by itself.
pub fn scalar<T: Scalar>(name: &'static str, value: &Bound<PyAny>) -> PyResult<T> {
    T::parse(name, &to_value(value, 1)).map_err(exception)
}

fn from_dict(dict: &Bound<PyAny>) -> PyResult<tepui::params::Params> {
    Ok(entries(dict.cast()?, 0))
}

/// An estimator passes all of its attributes. Its private and fitted ones are not parameters, and may be large.
fn entries(dict: &Bound<PyDict>, depth: usize) -> tepui::params::Params {
    let named = dict.iter().map(|(name, value)| (name.to_string(), value));
    let given = named.filter(|(name, _)| !name.starts_with('_') && !name.ends_with('_'));
    tepui::params::Params(given.map(|(name, value)| (name, to_value(&value, depth + 1))).collect())
}

fn to_value(value: &Bound<PyAny>, depth: usize) -> Value {
    let foreign = || Value::Foreign(format!("{value:?}"));
    if value.is_none() {
        Value::None
    } else if let Ok(text) = value.cast::<PyString>() {
        Value::Text(text.to_string())
    } else if let Some(number) = whole_number(value) {
        Value::Integer(number)
    } else if let Ok(truth) = value.extract() {
        Value::Bool(truth)
    } else if depth >= DEEPEST {
        value.extract().map_or_else(|_| foreign(), Value::Number)
    } else if let Ok(dict) = value.cast() {
        Value::Map(entries(dict, depth))
    } else if let Ok(items) = value.try_iter() {
        let items = items.map(|item| item.map(|item| to_value(&item, depth + 1)));
        items.collect::<PyResult<_>>().map_or_else(|_| foreign(), Value::List)
    } else {
        value.extract().map_or_else(|_| foreign(), Value::Number)
    }
}

pub fn whole_number(value: &Bound<PyAny>) -> Option<i64> {
    if value.is_instance_of::<PyBool>() { None } else { value.extract().ok() }
}
