//! The plot of OPTICS, and its valleys.

use numpy::IntoPyArray;
use pyo3::prelude::*;
use tepui::job::Estimator;

use crate::arrays::{Matrix, Vector, indices, matrix};
use crate::hierarchy::{Hierarchy, Walk};
use crate::params::Params;
use crate::runner::{Runner, exception};

/// The plot, each row's core distance within `max_eps`, and the first and last place of each valley.
#[pyfunction]
pub fn optics_plot<'py>(
    runner: Runner<'py>,
    params: Params,
    hierarchy: &Hierarchy,
) -> PyResult<(Walk<'py>, Vector<'py, f64>, Matrix<'py, isize>)> {
    let Estimator::Optics(optics) = Estimator::named("OPTICS", &params.0).map_err(exception)? else {
        unreachable!("an estimator is that of its name")
    };
    let (plot, valleys, cores) = runner.run(|monitor| {
        let plot = optics.plot(&hierarchy.0, monitor)?;
        let ends =
            optics.valleys(&plot).into_iter().flat_map(|own| [*own.start() as isize, *own.end() as isize]);
        let within = |core: f64| if core > optics.max_eps { f64::INFINITY } else { core };
        Ok((plot, Vec::from_iter(ends), Vec::from_iter(hierarchy.0.core_distances().into_iter().map(within))))
    })?;
    let (py, shape) = (runner.py(), [valleys.len() / 2, 2]);
    let rows = indices(py, plot.rows.iter().map(|&row| row as usize));
    let walk = (rows, plot.reachability.into_pyarray(py), plot.predecessors.into_pyarray(py));
    Ok((walk, cores.into_pyarray(py), matrix(py, valleys, shape)?))
}
