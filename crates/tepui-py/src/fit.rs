//! The estimators' fits.

use numpy::IntoPyArray;
use pyo3::prelude::*;
use tepui::{Dbscan, Hissclu, Optics, OutlierScores, Ssdbscan};

use crate::arrays::Vector;
use crate::classification::Classification;
use crate::clustering::Clustering;
use crate::input::{Codes, Known, Table};
use crate::job::Job;
use crate::params::{Params, read};

#[pyfunction]
pub fn fit_hdbscan(job: Job, params: Params, table: Table, known: Known) -> PyResult<Clustering> {
    let (hdbscan, data, guidance) = (params.hdbscan()?, table.data()?, known.guidance()?);
    job.run(|monitor| hdbscan.fit(&data, guidance, monitor)).map(Clustering)
}

#[pyfunction]
pub fn fit_dbscan(job: Job, params: Params, table: Table) -> PyResult<Clustering> {
    let dbscan = read!(params, Dbscan { eps, min_samples, border, assign_noise, metric: params.metric()? });
    let data = table.data()?;
    job.run(|monitor| dbscan.fit(&data, monitor)).map(Clustering)
}

#[pyfunction]
pub fn fit_optics(job: Job, params: Params, table: Table) -> PyResult<Clustering> {
    let optics =
        read!(params, Optics { min_samples, eps, min_cluster_size, assign_noise, metric: params.metric()? });
    let data = table.data()?;
    job.run(|monitor| optics.fit(&data, monitor)).map(Clustering)
}

#[pyfunction]
pub fn fit_classifier(job: Job, params: Params, table: Table, codes: Codes) -> PyResult<Classification> {
    let (classifier, data, labels) = (params.classifier()?, table.data()?, codes.as_slice()?);
    job.run(|monitor| classifier.fit(&data, labels, monitor)).map(Classification)
}

#[pyfunction]
pub fn fit_ssdbscan(job: Job, params: Params, table: Table, codes: Codes) -> PyResult<Classification> {
    let ssdbscan = read!(params, Ssdbscan { min_samples, assign_noise, metric: params.metric()? });
    let (data, labels) = (table.data()?, codes.as_slice()?);
    job.run(|monitor| ssdbscan.fit(&data, labels, monitor)).map(Classification)
}

#[pyfunction]
pub fn fit_hissclu(job: Job, params: Params, table: Table, codes: Codes) -> PyResult<Classification> {
    let hissclu =
        read!(params, Hissclu { min_samples, rho, xi, cut, assign_noise, metric: params.metric()? });
    let (data, labels) = (table.data()?, codes.as_slice()?);
    job.run(|monitor| hissclu.fit(&data, labels, monitor)).map(Classification)
}

#[pyfunction]
pub fn outlier_scores<'py>(job: Job<'py>, params: Params, table: Table) -> PyResult<Vector<'py, f64>> {
    let (scores, data) =
        (read!(params, OutlierScores { min_samples, metric: params.metric()? }), table.data()?);
    Ok(job.run(|monitor| scores.fit(&data, monitor))?.into_pyarray(job.py()))
}
