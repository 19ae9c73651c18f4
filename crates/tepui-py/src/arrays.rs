//! Results as NumPy arrays, which take over the vectors without a copy.

use numpy::{Element, IntoPyArray, PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;

pub type Vector<'py, T> = Bound<'py, PyArray1<T>>;
pub type Matrix<'py, T> = Bound<'py, PyArray2<T>>;

pub fn matrix<T: Element>(py: Python<'_>, values: Vec<T>, shape: [usize; 2]) -> PyResult<Matrix<'_, T>> {
    values.into_pyarray(py).reshape(shape)
}

/// Row numbers, in the signed type that NumPy indexes with.
pub fn indices(py: Python<'_>, rows: impl IntoIterator<Item = usize>) -> Vector<'_, isize> {
    rows.into_iter().map(|row| row as isize).collect::<Vec<_>>().into_pyarray(py)
}
