//! Which columns are the features, where the metric or a saved model has a say.

use std::collections::HashSet;

use tepui::Metric;
use tepui_io::{Error, Features, ModelInfo, Selection, SkipReason, Table};

use crate::options::Common;
use crate::summary::{SHOWN, Summary, counted, listed};
use crate::{Failure, Result, degrees};

/// The columns that the options ask for. A matrix of distances has `n_fitted` of them.
pub(super) fn choose(
    table: &Table,
    common: &Common,
    reserved: Vec<String>,
    metric: Metric,
    n_fitted: usize,
    summary: &mut Summary,
) -> tepui_io::Result<Features> {
    let mut selection =
        Selection { columns: common.columns.clone(), ignore: common.ignore.clone(), reserved };
    if metric == Metric::Haversine && selection.columns.is_empty() {
        selection.columns.extend(degrees::coordinates(table.names()).into_iter().flatten());
    }
    let features = table.features(&selection)?;
    match metric {
        Metric::Haversine if degrees::are_swapped(&features.columns) => {
            let [longitude, latitude] = [0, 1].map(|at| features.columns[at].clone());
            summary.note(format!("took {latitude} as the latitude and {longitude} as the longitude"));
            table.features_named(&[latitude, longitude])
        }
        Metric::Precomputed if features.columns.len() < n_fitted => whole_matrix(table, features, n_fitted),
        _ => Ok(features),
    }
}

/// Brings back columns of distances that happen to look like row numbers. A true index comes before them.
fn whole_matrix(table: &Table, features: Features, width: usize) -> tepui_io::Result<Features> {
    let numbering = features
        .skipped
        .iter()
        .filter(|s| matches!(s.reason, SkipReason::RowNumber | SkipReason::Identifier));
    let numeric: HashSet<_> = numbering.map(|skipped| &skipped.name).chain(&features.columns).collect();
    let columns: Vec<String> = table.names().iter().filter(|name| numeric.contains(name)).cloned().collect();
    let Some(first) = columns.len().checked_sub(width) else { return Ok(features) };
    let mut whole = table.features_named(&columns[first..])?;
    whole.skipped =
        features.skipped.into_iter().filter(|skipped| !whole.columns.contains(&skipped.name)).collect();
    Ok(whole)
}

/// The columns that a model was fitted on: by name where it has names, and otherwise by their order.
pub(super) fn of_model(
    table: &Table,
    common: &Common,
    info: &ModelInfo,
    (metric, n_columns): (Metric, usize),
    summary: &mut Summary,
) -> Result<Features> {
    const FIX: &str = "name the model's features, in order, with --columns";
    let path = &common.file;
    let saved = info.table_columns.as_ref().or(info.columns.as_ref());
    let by_name = saved.filter(|_| common.columns.is_empty() && common.ignore.is_empty());
    let features = match by_name.map(|names| table.features_named(names)) {
        Some(Err(Error::UnknownColumn { name, columns })) if info.columns.is_some() => {
            let problem = format!("the model needs a column {name:?}, but the columns are {columns}");
            return Err(Failure::in_file(path, format!("{problem}; rename it, or {FIX}")));
        }
        None | Some(Err(Error::UnknownColumn { .. })) => {
            choose(table, common, Vec::new(), metric, n_columns, summary)
        }
        Some(found) => found,
    };
    let features = features.map_err(Failure::of_file(path))?;
    if features.names.len() != n_columns {
        let (needed, found) = (counted(n_columns, "feature"), features.names.len());
        let names = listed(&features.columns, SHOWN);
        return Err(Failure::in_file(
            path,
            format!("the model has {needed}, but found {found} ({names}); {FIX}"),
        ));
    }
    Ok(features)
}
