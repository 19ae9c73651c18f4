//! The groups of rows that a column names, and the results of a model for each as columns of the whole table.

use std::collections::{BTreeSet, HashMap};
use std::mem::take;

use tepui::job::Grouping;
use tepui::{Data, Grouped, Model, Monitor};

use crate::labels::class_key;
use crate::results::{Added, class_columns, cluster_columns, fitted, fitted_peaks, placed_columns};
use crate::{Classes, NewColumn, Result, Table};

impl Table {
    /// The distinct cells of a column, in order, and the rows of each. Empty cells are a group too.
    pub fn groups(&self, column: &str) -> Result<(Vec<String>, Grouping)> {
        let cells = self.texts(column)?;
        let distinct = BTreeSet::from_iter(cells.chunk_by(|a, b| a == b).map(|run| class_key(&run[0])));
        let mut names = Vec::from_iter(distinct.into_iter().map(String::from));
        let number = |name: &String| name.parse::<f64>().unwrap_or(f64::INFINITY);
        if names.iter().all(|name| name.is_empty() || number(name).is_finite()) {
            names.sort_by(|a, b| number(a).total_cmp(&number(b)));
        }
        let grouping = grouping(&cells, &names);
        Ok((names, grouping))
    }

    /// The rows of each of these groups. Rows of any other group are in none.
    pub fn rows_of_groups(&self, column: &str, names: &[String]) -> Result<Grouping> {
        Ok(grouping(&self.texts(column)?, names))
    }
}

fn grouping(cells: &[String], names: &[String]) -> Grouping {
    let numbers = HashMap::<&str, i32>::from_iter(names.iter().map(String::as_str).zip(0..));
    let groups =
        Vec::from_iter(cells.iter().map(|cell| numbers.get(&*class_key(cell)).copied().unwrap_or(-1)));
    Grouping::new(&groups, names.len())
}

/// The number of flat clusters in a model.
pub fn n_clusters(model: &Model) -> usize {
    match model {
        Model::Clustering(clustering) => clustering.clusters().len(),
        Model::Classification(own) => own.groups().map_or(0, |clustering| clustering.clusters().len()),
        Model::Peaks(peaks) => peaks.centres().len(),
        Model::Grouped(grouped) => grouped.0.iter().flatten().map(n_clusters).sum(),
        _ => 0,
    }
}

/// The number of each group's first cluster. Clusters are numbered on through the groups, so that a number names one.
pub fn first_clusters(grouped: &Grouped) -> Vec<i32> {
    let counts = grouped.0.iter().map(|model| model.as_ref().map_or(0, n_clusters) as i32);
    counts.scan(0, |next, count| Some(std::mem::replace(next, *next + count))).collect()
}

/// The results of the fitted rows, or with `are_new` of other rows. They are empty for a row whose group has no model.
pub fn grouped_columns(
    grouped: &Grouped,
    (data, are_new): (&Data, bool),
    grouping: &Grouping,
    classes: &Classes,
    monitor: &Monitor,
) -> tepui::Result<Vec<NewColumn>> {
    let firsts = first_clusters(grouped);
    let of_group = |group: usize, rows: &Data, monitor: &Monitor| {
        let Some(model) = &grouped.0[group] else { return Ok(None) };
        let mut columns = columns_of(model, are_new.then_some(rows), classes, monitor)?;
        let clusters = columns.iter_mut().filter(|column| column.name() == Added::Cluster.name());
        clusters.for_each(|column| column.count_from(firsts[group]));
        Ok(Some(columns))
    };
    let parts = grouping.map(data, monitor, of_group)?;
    // A batch may hold no row of any known group, and must still have the columns.
    let first = grouped.0.iter().flatten().next().filter(|_| parts.iter().all(Option::is_none));
    let unknown = vec![f64::NAN; data.n_columns()];
    let unknown = Data::dense(&unknown[..], data.n_columns())?;
    let blank = first.map(|model| columns_of(model, Some(&unknown), classes, monitor)).transpose()?;
    let like = parts.iter().flatten().chain(&blank).next().map_or(&[][..], Vec::as_slice);
    let column = |(at, like): (usize, &NewColumn)| {
        like.scattered(grouping, parts.iter().map(|columns| columns.as_ref().map(|columns| &columns[at])))
    };
    Ok(like.iter().enumerate().map(column).collect())
}

fn columns_of(
    model: &Model,
    new: Option<&Data>,
    classes: &Classes,
    monitor: &Monitor,
) -> tepui::Result<Vec<NewColumn>> {
    let of_clusters = |clustering: &tepui::Clustering| match new {
        Some(rows) => clustering.predict(rows, monitor),
        None => Ok(fitted(clustering)),
    };
    let (novelty, mut columns) = match (model, new) {
        (Model::Clustering(clustering), _) => {
            let mut rows = of_clusters(clustering)?;
            (take(&mut rows.novelty), cluster_columns(rows))
        }
        (Model::Peaks(peaks), _) => {
            let mut rows = new.map_or_else(|| Ok(fitted_peaks(peaks)), |rows| peaks.place(rows, monitor))?;
            (take(&mut rows.novelty), placed_columns(peaks, rows))
        }
        (Model::Classification(own), _) => {
            let mut columns =
                own.groups().map(of_clusters).transpose()?.map(cluster_columns).unwrap_or_default();
            let (labels, confidences, novelty) = match new {
                Some(rows) => {
                    own.predict(rows, monitor).map(|rows| (rows.labels, rows.confidences, rows.novelty))?
                }
                None => (own.labels(), own.confidences(), Vec::new()),
            };
            columns.extend(class_columns(&labels, &confidences, classes));
            (novelty, columns)
        }
        (other, _) => {
            return Err(tepui::Error::Data(format!(
                "a {} for each group gives rows no results",
                other.kind()
            )));
        }
    };
    columns.extend(new.map(|_| NewColumn::floats(Added::Novelty, novelty)));
    Ok(columns)
}
