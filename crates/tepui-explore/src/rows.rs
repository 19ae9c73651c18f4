//! The user's rows, as the explorer is given them.

use std::sync::Arc;

use tepui::{Constraints, Metric, Monitor};
use tepui_describe::Subject;
use tepui_io::{Classes, LabelFormat, Table};

use crate::{Picture, Result};

/// Gives each row's default outlier score. It is called when the scores are first needed.
pub type Scorer = Box<dyn Fn(&Monitor) -> Result<Vec<f64>> + Send + Sync>;

/// The rows of a graph, as the user knows them.
pub struct Rows {
    /// What to call them.
    pub title: String,
    /// The number of features and the metric, if the graph has others since the rows were transformed.
    pub space: Option<(usize, Metric)>,
    /// Their columns, to read and to export.
    pub table: Arc<Table>,
    /// The columns that are features, which are shown last.
    pub features: Vec<String>,
    /// The columns to show, and to put in a report.
    pub shown: Shown,
    /// What to name clusters by. Only shown columns have a say. Without a column of texts, one of sentences is looked for.
    pub subject: Subject,
    /// `None` where the rows cannot have outlier scores.
    pub scorer: Option<Scorer>,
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
    /// All of them.
    #[default]
    Any,
    /// These, but of very many features only the first few.
    Among(Vec<usize>),
    /// All of these.
    Exactly(Vec<usize>),
}
