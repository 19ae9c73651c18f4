//! The commands' own jobs, on a table that Python holds or names.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use numpy::{IntoPyArray, PyArrayMethods, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyOSError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use tepui_cli::embedded::{Call, Failure, Input, Setting};
use tepui_describe::{Description, Detail, Subject};
use tepui_io::{Classes, ColumnValues, Matrix, NewColumn, Output, ReadOptions, Table};

use crate::arrays::Vector;
use crate::explorer::Column;
use crate::files::{Chain, Fitted, Unpacked, unpack};
use crate::runner::Runner;

/// A model for each group of rows.
#[pyclass(frozen, module = "tepui._native")]
pub struct Grouped(pub tepui::Grouped);

/// A `tepui._frames.Source`.
#[derive(FromPyObject)]
pub enum Source<'py> {
    /// The content of a file.
    Bytes(PyBackedBytes),
    /// A matrix, and further columns beside it.
    Matrix(Numbers<'py>, Vec<(String, Column<'py>)>),
    Paths(Vec<PathBuf>),
}

#[derive(FromPyObject)]
pub enum Numbers<'py> {
    F32(PyReadonlyArray2<'py, f32>),
    F64(PyReadonlyArray2<'py, f64>),
}

#[derive(FromPyObject)]
pub enum Value {
    Switch(bool),
    Values(Vec<String>),
}

/// The transformers, the model and its description.
type Saved<'py> = (Chain<'py>, Fitted<'py>, String);
/// A name, the values, and for whole numbers which are missing.
type PyColumn = (String, Py<PyAny>, Option<Py<PyAny>>);

thread_local!(static INTERRUPTION: RefCell<Option<PyErr>> = const { RefCell::new(None) });

/// Lets Python's signal handlers run, and keeps what they raise.
fn is_cancelled() -> bool {
    INTERRUPTION.with_borrow(Option::is_some) || {
        let raised = Python::attach(|py| py.check_signals()).err();
        raised.map(|error| INTERRUPTION.set(Some(error))).is_some()
    }
}

fn exception(failure: Failure) -> PyErr {
    match (INTERRUPTION.take(), failure) {
        (Some(raised), _) => raised,
        (_, Failure::UnknownOption(message)) => PyTypeError::new_err(message),
        (_, Failure::Memory(message)) => PyMemoryError::new_err(message),
        (_, Failure::System(kind, message)) => std::io::Error::new(kind, message).into(),
        (_, Failure::Usage(message) | Failure::Refused(message)) => PyValueError::new_err(message),
        _ => PyKeyboardInterrupt::new_err("cancelled"),
    }
}

fn of_table(error: tepui_io::Error) -> PyErr {
    match error {
        tepui_io::Error::Model(cause) => crate::runner::exception(cause),
        tepui_io::Error::Read { .. } | tepui_io::Error::Write { .. } => PyOSError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}

impl Source<'_> {
    fn input(self, runner: &Runner, missing: Vec<String>) -> PyResult<Input> {
        let table = match self {
            Self::Paths(paths) => return Ok(Input::Paths(paths)),
            Self::Bytes(bytes) => {
                let options =
                    ReadOptions { header: Some(true), no_footer: true, missing, ..ReadOptions::default() };
                runner.run(|_| Ok(Table::from_bytes(bytes.to_vec(), &options)))?
            }
            Self::Matrix(numbers, beside) => {
                let (matrix, width) = match numbers {
                    Numbers::F32(rows) => (Matrix::F32(rows.to_vec()?), rows.shape()[1]),
                    Numbers::F64(rows) => (Matrix::F64(rows.to_vec()?), rows.shape()[1]),
                };
                let beside = beside.into_iter().map(|(name, values)| values.named(name));
                Table::of_matrix(matrix, width, &beside.collect::<PyResult<Vec<_>>>()?, &missing)
            }
        };
        Ok(Input::Table(Box::new(table.map_err(of_table)?)))
    }
}

fn call(
    runner: &Runner,
    command: &str,
    source: Source,
    model: Option<Saved>,
    options: Vec<(String, Value)>,
) -> PyResult<Call> {
    let missing = options.iter().find_map(|option| match option {
        (name, Value::Values(spellings)) if name == "missing" => Some(spellings.clone()),
        _ => None,
    });
    let setting = |value| match value {
        Value::Switch(is_on) => Setting::Switch(is_on),
        Value::Values(values) => Setting::Values(values),
    };
    let mut options = Vec::from_iter(options.into_iter().map(|(name, value)| (name, setting(value))));
    options
        .extend(runner.threads()?.map(|count| ("threads".into(), Setting::Values(vec![count.to_string()]))));
    let model = model.map(|(chain, fitted, info)| fitted.file(chain, &info)).transpose()?;
    Ok(Call {
        command: command.into(),
        input: source.input(runner, missing.unwrap_or_default())?,
        model,
        options,
        is_cancelled,
    })
}

#[pyfunction]
pub fn run_job(
    runner: Runner,
    command: &str,
    source: Source,
    model: Option<Saved>,
    options: Vec<(String, Value)>,
) -> PyResult<Outcome> {
    let call = call(&runner, command, source, model, options)?;
    let outcome = runner.py().detach(|| call.run()).map_err(exception)?;
    INTERRUPTION.take().map_or(Ok(Outcome(outcome)), Err)
}

/// New rows as they reach a model, one after the other, and their number of columns.
#[pyfunction]
pub fn prepared_rows<'py>(
    runner: Runner<'py>,
    source: Source,
    model: Saved,
) -> PyResult<(Vector<'py, f64>, usize, Option<Vector<'py, f64>>)> {
    let call = call(&runner, "predict", source, Some(model), Vec::new())?;
    let rows = runner.py().detach(|| call.prepared_rows()).map_err(exception)?;
    let novelty = rows.novelty.map(|novelty| novelty.into_pyarray(runner.py()));
    INTERRUPTION.take().map_or(Ok((rows.values.into_pyarray(runner.py()), rows.n_columns, novelty)), Err)
}

/// Describes an estimator's clusters by a table of its fitted rows, if there is one.
#[pyfunction]
pub fn describe_model(
    runner: Runner,
    model: Saved,
    source: Option<Source>,
    text: Option<String>,
    layers: bool,
) -> PyResult<Described> {
    let file = model.1.file(model.0, &model.2)?;
    let table = match source.map(|source| source.input(&runner, Vec::new())).transpose()? {
        Some(Input::Table(table)) => Some(*table),
        Some(Input::Paths(paths)) => {
            let read = || Table::read_files(&tepui_io::Files::find(&paths)?, &ReadOptions::default());
            Some(runner.run(|_| Ok(read()))?.map_err(of_table)?)
        }
        None => None,
    };
    let columns = Vec::from_iter(0..table.as_ref().map_or(0, |table| table.names().len()));
    let subject = Subject {
        table: table.map(Arc::new),
        columns,
        text,
        classes: Classes(file.info.classes.clone()),
        numbering: file.info.numbering.clone(),
        ..Subject::default()
    };
    describe(&runner, &subject, &file.model, Detail { layers, outlines: false })
}

fn describe(runner: &Runner, subject: &Subject, model: &tepui::Model, detail: Detail) -> PyResult<Described> {
    runner.run(|monitor| Ok(subject.describe(model, detail, monitor)))?.map(Described).map_err(of_table)
}

fn to_python(py: Python, column: &NewColumn) -> PyResult<PyColumn> {
    let (values, missing) = match column.values() {
        ColumnValues::Floats(values) => (values.clone().into_pyarray(py).into_py_any(py)?, None),
        ColumnValues::Texts(values) => (values.into_py_any(py)?, None),
        ColumnValues::Integers(values) => {
            let missing = values.contains(&None).then(|| Vec::from_iter(values.iter().map(Option::is_none)));
            let values = Vec::from_iter(values.iter().map(|value| value.unwrap_or(-1)));
            (
                values.into_pyarray(py).into_py_any(py)?,
                missing.map(|own| own.into_pyarray(py).into_py_any(py)).transpose()?,
            )
        }
    };
    Ok((column.name().into(), values, missing))
}

/// All that a job gave.
#[pyclass(frozen, module = "tepui._native")]
pub struct Outcome(tepui_cli::embedded::Outcome);

#[pymethods]
impl Outcome {
    #[getter]
    fn summary(&self) -> &str {
        &self.0.summary
    }

    #[getter]
    fn facts(&self) -> String {
        self.0.facts.to_string()
    }

    #[getter]
    fn has_clusters(&self) -> bool {
        self.0.subject.is_some()
    }

    #[getter]
    fn has_table(&self) -> bool {
        self.0.table.is_some()
    }

    fn added(&self, py: Python) -> PyResult<Vec<PyColumn>> {
        self.0.added.iter().map(|column| to_python(py, column)).collect()
    }

    fn model(&self, py: Python) -> PyResult<Option<Unpacked>> {
        self.0.model.clone().map(|file| unpack(py, file)).transpose()
    }

    /// Writes the table that was read, without the added columns.
    fn write_table(&self, runner: Runner, path: PathBuf) -> PyResult<()> {
        let table =
            self.0.table.as_ref().ok_or_else(|| PyValueError::new_err("the table was read in batches"))?;
        let features = self.0.facts["columns"].as_array().into_iter().flatten();
        let features = Vec::from_iter(features.filter_map(|name| Some(name.as_str()?.to_owned())));
        let write = || {
            Output::file(&path)?.with_features(&features).with_apostrophes(false).write(
                table,
                &[],
                &AtomicBool::new(false),
            )
        };
        runner.run(|_| Ok(write()))?.map_err(of_table)
    }

    fn describe(&self, runner: Runner, text: Option<String>, layers: bool) -> PyResult<Described> {
        let (Some(subject), Some(file)) = (&self.0.subject, &self.0.model) else {
            return Err(PyValueError::new_err(
                "only the result of tepui.cluster on a whole table has clusters to describe",
            ));
        };
        let subject = Subject { text: text.or_else(|| subject.text.clone()), ..subject.clone() };
        describe(&runner, &subject, &file.model, Detail { layers, outlines: false })
    }
}

/// A line for each cluster.
#[pyclass(frozen, module = "tepui._native")]
pub struct Described(Description);

#[pymethods]
impl Described {
    fn columns(&self, py: Python) -> PyResult<Vec<PyColumn>> {
        self.0.columns().iter().map(|column| to_python(py, column)).collect()
    }

    fn html(&self, most: usize) -> String {
        self.0.to_html(Some(most))
    }
}
