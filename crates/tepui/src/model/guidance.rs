//! Labels and constraints, as the caller gives them.

use crate::Result;
use crate::data::{Constraints, Labels, NONE};
use crate::neighbours::Rows;
use crate::select::Known;

/// What is known about the rows. With nothing, clusters are chosen by stability alone.
#[derive(Debug, Clone, Copy, Default)]
pub struct Guidance<'a> {
    /// A class for each row, or -1.
    pub labels: Option<&'a Labels>,
    /// Pairs of rows.
    pub constraints: Option<&'a Constraints>,
}

impl<'a> Guidance<'a> {
    /// Guidance by labels alone.
    pub fn labels(labels: &'a Labels) -> Self {
        Self { labels: Some(labels), constraints: None }
    }

    /// Refuses bad guidance before any long work.
    pub fn check(&self, n_rows: usize) -> Result<()> {
        if let Some(labels) = self.labels {
            crate::data::check_labels(labels, n_rows)?;
        }
        self.constraints.map_or(Ok(()), |constraints| constraints.check(n_rows, self.labels))
    }

    /// The same by item. Whatever concerns a row that takes no part is passed over.
    pub(super) fn by_item(&self, rows: &Rows) -> Result<Known> {
        self.check(rows.len())?;
        let counts = self.labels.map(|labels| rows.class_counts(labels)).transpose()?.unwrap_or_default();
        let distinct = self.constraints.map(Constraints::distinct).unwrap_or_default();
        let [must_link, cannot_link] = [distinct.must_link, distinct.cannot_link].map(|pairs| {
            let items = pairs.into_iter().map(|(a, b)| (rows.item_of_row[a], rows.item_of_row[b]));
            items.filter(|&(a, b)| a != NONE && b != NONE).collect()
        });
        Ok(Known { counts, must_link, cannot_link })
    }
}
