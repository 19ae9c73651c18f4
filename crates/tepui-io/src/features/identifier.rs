//! The column that tells a table's rows apart, so that messages can name them.

use std::collections::HashSet;

use super::numbering::is_identifier_name;
use super::{Choice, SkipReason};
use crate::Table;

/// Longer cells are sentences, and not names.
const LONGEST_NAME: usize = 60;
/// The share of a column's sampled cells that must differ for it to name rows. Some names do repeat.
const DISTINCT: f64 = 0.9;

impl Table {
    /// The best column to name rows by, among the `allowed` ones that are not features: one that is called an
    /// identifier, or else one of whole numbers that only tell rows apart, or else of short texts that nearly all differ.
    pub fn identifier(&self, choice: &Choice, allowed: impl Fn(usize) -> bool) -> Option<usize> {
        let features: HashSet<&String> = choice.columns.iter().collect();
        let rank = |column: usize| {
            let name = &self.names()[column];
            let reason =
                choice.skipped.iter().find(|skipped| skipped.name == *name).map(|skipped| skipped.reason);
            match reason {
                _ if features.contains(name) || !allowed(column) => None,
                _ if is_identifier_name(name) => Some(0),
                Some(SkipReason::Identifier) => Some(1),
                Some(SkipReason::Text) | None => self.holds_names(column).then_some(2),
                Some(SkipReason::Index) => Some(3),
                _ => None,
            }
        };
        (0..self.names().len()).filter_map(|column| Some((rank(column)?, column))).min().map(|best| best.1)
    }

    fn holds_names(&self, column: usize) -> bool {
        let mut names = HashSet::new();
        let visited = self.visit(self.sample_rows(), &[column], |_, _, text| {
            if text.len() <= LONGEST_NAME && text.trim().parse::<f64>().is_err() {
                names.insert(text.to_owned());
            }
            Ok(())
        });
        visited.is_ok() && names.len() as f64 >= DISTINCT * self.sample_rows().count() as f64
    }
}
