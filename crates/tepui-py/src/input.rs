//! The caller's arrays, read in place.

use std::sync::Arc;

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use tepui::data::{Measure, SharedValues, Values};
use tepui::{Constraints, Data, Guidance};

use crate::measure::measure;
use crate::runner::exception;

/// A `tepui._table.Table`.
#[derive(FromPyObject)]
pub struct Table<'py> {
    values: Numbers<'py>,
    n_columns: usize,
    /// The offsets of the rows and the columns of the values, if the table is sparse.
    pattern: Option<(PyReadonlyArray1<'py, usize>, PyReadonlyArray1<'py, u32>)>,
    weights: Option<PyReadonlyArray1<'py, f64>>,
    novelty: Option<PyReadonlyArray1<'py, f64>>,
    max_novelty: Option<f64>,
    #[pyo3(from_py_with = measure)]
    measure: Option<Measure>,
}

#[derive(FromPyObject)]
enum Numbers<'py> {
    F64(PyReadonlyArray1<'py, f64>),
    F32(PyReadonlyArray1<'py, f32>),
    U8(PyReadonlyArray1<'py, u8>),
    I8(PyReadonlyArray1<'py, i8>),
    /// The bits of half-precision numbers.
    F16(PyReadonlyArray1<'py, u16>),
}

impl Table<'_> {
    /// Checking a sparse table takes a pass over it, so this releases the GIL too.
    pub fn data(&self) -> PyResult<Data<'_>> {
        let (array, values) = match &self.values {
            Numbers::F64(array) => (array.as_any(), Values::F64(array.as_slice()?)),
            Numbers::F32(array) => (array.as_any(), Values::F32(array.as_slice()?)),
            Numbers::U8(array) => (array.as_any(), Values::U8(array.as_slice()?)),
            Numbers::I8(array) => (array.as_any(), Values::I8(array.as_slice()?)),
            Numbers::F16(array) => (array.as_any(), Values::F16(bytemuck::cast_slice(array.as_slice()?))),
        };
        let n_columns = self.n_columns;
        let data = match &self.pattern {
            Some((offsets, columns)) => {
                let (offsets, columns) = (offsets.as_slice()?, columns.as_slice()?);
                array.py().detach(|| Data::sparse(offsets, columns, values, n_columns))
            }
            None => {
                // SAFETY: the numbers belong to `array`, which `Kept` holds for as long as it hands them out.
                let values = unsafe { std::mem::transmute::<Values<'_>, Values<'static>>(values) };
                Data::shared(Arc::new(Kept { values, _array: array.clone().unbind() }), n_columns)
            }
        };
        let weights = self.weights.as_ref().map(PyReadonlyArray1::as_slice).transpose()?;
        let novelty = self.novelty.as_ref().map(PyReadonlyArray1::as_slice).transpose()?;
        data.and_then(|data| weights.into_iter().try_fold(data, Data::weighted))
            .and_then(|data| novelty.into_iter().try_fold(data, Data::with_novelty))
            .and_then(|data| self.max_novelty.into_iter().try_fold(data, Data::with_max_novelty))
            .map(|data| self.measure.iter().fold(data, Data::measured_by))
            .map_err(exception)
    }
}

/// Lets a graph keep a distance matrix alive in place of a copy.
#[derive(Debug)]
struct Kept {
    values: Values<'static>,
    _array: Py<PyAny>,
}

impl SharedValues for Kept {
    fn values(&self) -> Values<'_> {
        self.values
    }
}

pub type Codes<'py> = PyReadonlyArray1<'py, i32>;

/// A `tepui._labels.Known`.
#[derive(FromPyObject)]
pub struct Known<'py> {
    codes: Option<Codes<'py>>,
    #[pyo3(from_py_with = constraints)]
    pairs: Constraints,
}

impl Known<'_> {
    pub fn guidance(&self) -> PyResult<Guidance<'_>> {
        let labels = self.codes.as_ref().map(PyReadonlyArray1::as_slice).transpose()?;
        Ok(Guidance { labels, constraints: (!self.pairs.is_empty()).then_some(&self.pairs) })
    }
}

fn constraints(pairs: &Bound<PyAny>) -> PyResult<Constraints> {
    let (must_link, cannot_link) = pairs.extract()?;
    Ok(Constraints { must_link, cannot_link })
}
