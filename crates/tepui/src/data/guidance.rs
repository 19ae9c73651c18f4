//! Labels and constraints, as the caller gives them.

use super::labels::{Constraints, Labels, check_labels};
use crate::Result;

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
            check_labels(labels, n_rows)?;
        }
        self.constraints.map_or(Ok(()), |constraints| constraints.check(n_rows, self.labels))
    }
}
