//! The two passes of a summary as tasks over partitions, whose results travel as bytes.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use tepui::{BubbleHdbscan, Survey, Tally};

use crate::clustering::Clustering;
use crate::input::Table;
use crate::params::Params;
use crate::runner::{Runner, exception};

#[pyfunction]
pub fn check_bubbles(params: Params) -> PyResult<()> {
    params.read::<BubbleHdbscan>()?.check().map_err(exception)
}

/// The first pass over a partition, which has no table if it has no rows.
#[pyfunction]
pub fn survey_rows(runner: Runner, params: Params, table: Option<Table>) -> PyResult<Vec<u8>> {
    let (params, data) = (params.read::<BubbleHdbscan>()?, table.as_ref().map(Table::data).transpose()?);
    runner.run(|monitor| {
        let mut survey = Survey::new(params.n_bubbles, params.hdbscan.metric)?;
        data.iter().try_for_each(|data| survey.add(data, monitor))?;
        Ok(survey.to_bytes())
    })
}

#[pyfunction]
pub fn merge_surveys(runner: Runner, first: &[u8], others: Vec<PyBackedBytes>) -> PyResult<Vec<u8>> {
    runner.run(|_| {
        let mut survey = Survey::from_bytes(first)?;
        others.iter().try_for_each(|other| survey.merge(&Survey::from_bytes(other)?))?;
        Ok(survey.to_bytes())
    })
}

/// The empty tally that each partition starts from.
#[pyfunction]
pub fn start_tally(runner: Runner, survey: &[u8]) -> PyResult<Vec<u8>> {
    runner.run(|monitor| Ok(Survey::from_bytes(survey)?.tally(monitor)?.to_bytes()))
}

#[pyfunction]
pub fn tally_rows(runner: Runner, tally: &[u8], table: Option<Table>) -> PyResult<Vec<u8>> {
    let data = table.as_ref().map(Table::data).transpose()?;
    runner.run(|monitor| {
        let mut tally = Tally::from_bytes(tally)?;
        data.iter().try_for_each(|data| tally.add(data, None, monitor))?;
        Ok(tally.to_bytes())
    })
}

#[pyfunction]
pub fn merge_tallies(runner: Runner, first: &[u8], others: Vec<PyBackedBytes>) -> PyResult<Vec<u8>> {
    runner.run(|_| {
        let mut tally = Tally::from_bytes(first)?;
        others.iter().try_for_each(|other| tally.merge(&Tally::from_bytes(other)?))?;
        Ok(tally.to_bytes())
    })
}

/// The clusters of the bubbles, and the number of rows that took no part.
#[pyfunction]
pub fn cluster_tally(runner: Runner, params: Params, tally: &[u8]) -> PyResult<(Clustering, u64)> {
    let params = params.read::<BubbleHdbscan>()?;
    runner.run(|monitor| {
        let summary = Tally::from_bytes(tally)?.summary(monitor)?;
        Ok((Clustering(params.cluster(&summary, monitor)?), summary.n_missing()))
    })
}
