//! The user's rows, and what the page shows of them.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::{Value, json};
use tepui::{Constraints, Metric};
use tepui_io::{Classes, LabelFormat, Table};

use crate::{Picture, Result};

/// A card of more columns, or of longer cells, would cover the picture.
const SHOWN_COLUMNS: usize = 10;
const SHOWN_LETTERS: usize = 200;
/// A longer feature is an embedding, whose first few numbers are enough.
const FEATURE_LETTERS: usize = 30;
/// The rows that tell whether a column holds names.
const SAMPLE: usize = 64;

/// The rows of a graph, as the user knows them.
pub struct Rows {
    /// What to call them.
    pub title: String,
    /// The number of features and the metric, if the graph has others since the rows were transformed.
    pub space: Option<(usize, Metric)>,
    /// Their columns, for hovering and for export.
    pub table: Arc<Table>,
    /// The columns that are features, which are shown last.
    pub features: Vec<String>,
    /// The columns to show for a row, and to put in a report.
    pub shown: Shown,
    /// Where to draw them. With `None` the neighbour graph is laid out.
    pub picture: Option<Picture>,
    /// The labels that `labels` stand for.
    pub classes: Classes,
    /// The class that each row came with, if any did.
    pub labels: Option<Vec<i32>>,
    /// The pairs that they came with.
    pub pairs: Constraints,
    /// How to read the label file.
    pub label_format: LabelFormat,
}

/// Columns of the table, counted from 0.
#[derive(Clone, Debug, Default)]
pub enum Shown {
    /// As many as fit on a card.
    #[default]
    Any,
    /// As many of these as fit.
    Among(Vec<usize>),
    /// All of these.
    Exactly(Vec<usize>),
}

/// The columns that are shown when a row is pointed at.
pub(crate) struct Cards {
    pub table: Arc<Table>,
    columns: Vec<usize>,
    /// The place in `columns` where the features start.
    first_feature: usize,
    /// The place in `columns` of the one that names a row best.
    caption: Option<usize>,
}

impl Cards {
    pub fn new(table: Arc<Table>, features: &[String], shown: Shown) -> Result<Self> {
        let features: HashSet<&String> = features.iter().collect();
        let is_feature = |column: usize| features.contains(&table.names()[column]);
        let (mut columns, most) = match shown {
            Shown::Any => (Vec::from_iter(0..table.names().len()), SHOWN_COLUMNS),
            Shown::Among(columns) => (columns, SHOWN_COLUMNS),
            Shown::Exactly(columns) => (columns, usize::MAX),
        };
        columns.sort_by_key(|&column| is_feature(column));
        columns.truncate(most);

        let size = SAMPLE.min(table.row_count());
        let sample = table.cells((0..size).map(|at| at * table.row_count() / size), &columns)?;
        let variety = |place: usize| {
            let words = sample.iter().map(|cells| &cells[place]);
            words
                .filter(|cell| !cell.is_empty() && cell.parse::<f64>().is_err())
                .collect::<HashSet<_>>()
                .len()
        };
        let first_feature = columns.partition_point(|&column| !is_feature(column));
        let named = (0..first_feature).rev().filter(|&place| variety(place) > 1);
        Ok(Self { caption: named.max_by_key(|&place| variety(place)), table, columns, first_feature })
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.columns.iter().map(|&column| &self.table.names()[column])
    }

    pub fn describe(&self) -> Value {
        let names = self.names().map(|name| shortened(name.clone(), SHOWN_LETTERS));
        json!({"names": Vec::from_iter(names), "more": self.table.names().len() - self.columns.len()})
    }

    /// The shown cells of each row.
    pub fn cells(&self, rows: impl IntoIterator<Item = usize>) -> Result<Vec<Vec<String>>> {
        let cells = self.table.cells(rows, &self.columns)?;
        let fit = |(place, cell)| {
            shortened(cell, if place < self.first_feature { SHOWN_LETTERS } else { FEATURE_LETTERS })
        };
        Ok(cells.into_iter().map(|row| row.into_iter().enumerate().map(fit).collect()).collect())
    }

    /// A few words for each row.
    pub fn captions(&self, rows: &[usize]) -> Result<Vec<String>> {
        let column = Vec::from_iter(self.caption.map(|place| self.columns[place]));
        let mut names = self.table.cells(rows.iter().copied(), &column)?.into_iter().flatten();
        let caption = |row| {
            names
                .next()
                .filter(|name| !name.is_empty())
                .map_or(format!("row {row}"), |name| shortened(name, SHOWN_LETTERS))
        };
        Ok(rows.iter().map(caption).collect())
    }
}

fn shortened(mut text: String, letters: usize) -> String {
    if let Some((end, _)) = text.char_indices().nth(letters) {
        text.replace_range(end.., "…");
    }
    text
}
