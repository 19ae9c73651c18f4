//! Running the core without the GIL, while Ctrl-C and progress reports still get through.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::time::Duration;

use numpy::{Element, IntoPyArray};
use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use tepui::{Error, Monitor, Progress, Run};

use crate::arrays::Vector;
use crate::params::{scalar, whole_number};

/// A `tepui._context.Runner`. Whatever may use threads runs through one, since a forked child can use no other pool.
#[derive(FromPyObject)]
pub struct Runner<'py> {
    n_jobs: Bound<'py, PyAny>,
    reporter: Option<Py<PyAny>>,
    device: Bound<'py, PyAny>,
}

impl<'py> Runner<'py> {
    pub fn py(&self) -> Python<'py> {
        self.n_jobs.py()
    }

    pub fn run<T: Send>(&self, work: impl FnOnce(&Monitor) -> tepui::Result<T> + Send) -> PyResult<T> {
        let (run, reporter) = (
            Run { threads: self.threads()?, device: scalar("device", &self.device)? },
            self.reporter.as_ref(),
        );
        let (mut interruption, mut has_advised) = (None, false);
        let hook = |progress: Progress| {
            let wait = progress.avoidable_wait().filter(|_| !std::mem::replace(&mut has_advised, true));
            interruption = Python::attach(|py| poll(py, reporter, progress, wait)).err();
            if interruption.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let outcome = self.py().detach(|| run.watch(|monitor| Ok((work(monitor)?, monitor.timings())), hook));
        let (result, timings) = outcome.map_err(|error| interruption.unwrap_or_else(|| exception(error)))?;
        if let Some(reporter) = reporter {
            let seconds: Vec<_> = timings.iter().map(|(stage, time)| (*stage, time.as_secs_f64())).collect();
            reporter.call_method1(self.py(), "finish", (seconds,))?;
        }
        Ok(result)
    }

    pub fn vector<T: Element>(&self, work: impl FnOnce() -> Vec<T> + Send) -> PyResult<Vector<'py, T>> {
        Ok(self.run(|_| Ok(work()))?.into_pyarray(self.py()))
    }

    /// As in joblib, -1 is all cores and -2 all but one.
    pub fn threads(&self) -> PyResult<Option<usize>> {
        match whole_number(&self.n_jobs) {
            None if self.n_jobs.is_none() => Ok(None),
            Some(-1) => Ok(None),
            Some(count @ 1..) => Ok(Some(count as usize)),
            Some(spared @ ..-1) => {
                let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
                Ok(Some((cores as i64 + 1 + spared).max(1) as usize))
            }
            _ => Err(PyValueError::new_err(format!(
                "n_jobs must be None or a whole number other than 0, got {:?}",
                self.n_jobs
            ))),
        }
    }
}

fn poll(
    py: Python,
    reporter: Option<&Py<PyAny>>,
    progress: Progress,
    wait: Option<Duration>,
) -> PyResult<()> {
    py.check_signals()?;
    if let Some(wait) = wait {
        py.import("tepui._messages")?.call_method1("warn_of_long_search", (wait.as_secs_f64(),))?;
    }
    if let Some(reporter) = reporter {
        let left = progress.remaining().map(|time| time.as_secs_f64());
        reporter.call_method1(py, "advance", (progress.stage, progress.fraction, left))?;
    }
    Ok(())
}

pub fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Memory { .. } => PyMemoryError::new_err(message),
        Error::Threads(_) | Error::Device(_) => PyRuntimeError::new_err(message),
        Error::Cancelled => PyKeyboardInterrupt::new_err(message),
        _ => PyValueError::new_err(message),
    }
}
