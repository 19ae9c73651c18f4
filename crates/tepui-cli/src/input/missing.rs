//! The rows that the core could not use, and those that were placed despite their holes.

use std::collections::BTreeMap;

use indicatif::HumanCount;
use serde_json::{Map, Value};
use tepui::Metric;
use tepui_io::Place;

use super::Input;
use crate::summary::{SHOWN, Summary, counted, listed};

#[derive(Default)]
pub struct Missing {
    pub count: usize,
    /// Where the first is, and the metric that the rows were given under.
    first: Option<(Place, Metric)>,
    /// The columns that those rows lack.
    at_fault: Tally,
    /// How many other rows had holes, and in which columns.
    filled: usize,
    holes: Tally,
}

/// For each column that has any, the number of rows without a value there.
#[derive(Default)]
struct Tally(BTreeMap<usize, (String, usize)>);

impl Tally {
    /// Counts one row. Returns whether it has a hole.
    fn add(&mut self, input: &Input, row: usize) -> bool {
        let choice = &input.recipe.choice;
        let mut lacking =
            Vec::from_iter((0..choice.names.len()).filter(|&at| !input.feature(row, at).is_finite()));
        // The features of an embedding or a point are one column.
        let column = |at: usize| match choice.names[at]
            .rsplit_once('[')
            .filter(|_| choice.names.len() > choice.columns.len())
        {
            Some((stem, _)) => choice.columns.iter().position(|name| name == stem),
            None if choice.names.len() == choice.columns.len() => Some(at),
            None => choice.columns.iter().position(|name| *name == choice.names[at]),
        };
        lacking = lacking.into_iter().filter_map(column).collect();
        lacking.dedup();
        for &at in &lacking {
            self.0.entry(at).or_insert_with(|| (choice.columns[at].clone(), 0)).1 += 1;
        }
        !lacking.is_empty()
    }

    /// The columns, the emptiest first.
    fn listed(&self) -> String {
        let mut columns = Vec::from_iter(self.0.values());
        columns.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        listed(
            columns.iter().map(|(name, count)| format!("{name} ({})", HumanCount(*count as u64))),
            SHOWN / 2,
        )
    }

    fn fact(&self) -> Map<String, Value> {
        self.0.values().map(|(name, count)| (name.clone(), (*count).into())).collect()
    }
}

impl Missing {
    /// Counts these ascending rows of a batch as unusable, and those of its other rows whose holes were filled.
    pub fn add(&mut self, input: &Input, rows: impl IntoIterator<Item = usize>) {
        let rows = Vec::from_iter(rows);
        for &row in &rows {
            self.count += 1;
            self.first.get_or_insert_with(|| (input.table.place(row), input.recipe.metric));
            self.at_fault.add(input, row);
        }
        if input.recipe.preparation.filling.is_some() {
            let placed = input.rows_with_holes().filter(|row| rows.binary_search(row).is_err());
            self.filled += placed.filter(|&row| self.holes.add(input, row)).count();
        }
    }

    /// Counts the rows of a batch that still have a missing or infinite value once they are prepared.
    pub fn add_unusable(&mut self, input: &Input) {
        let is_usable = input.usable_rows();
        self.add(input, (0..is_usable.len()).filter(|&row| !is_usable[row]));
    }

    /// Counts the rows of a batch that have no score.
    pub fn add_unscored(&mut self, input: &Input, scores: &[f64]) {
        self.add(input, (0..scores.len()).filter(|&row| scores[row].is_nan()));
    }

    pub fn describe(&self, summary: &mut Summary) {
        summary.fact("missing", self.count);
        summary.fact("missing_in", self.at_fault.fact());
        summary.fact("filled", self.filled);
        summary.fact("filled_in", self.holes.fact());
        if self.filled > 0 {
            let count = counted(self.filled, "row");
            summary.line(
                "Holes",
                format!("{count} placed by the other values, for lack of {}", self.holes.listed()),
            );
        }
        let Some((place, metric)) = &self.first else { return };
        let also = match metric {
            Metric::Cosine => ", or only zeros",
            Metric::Correlation => ", or only equal values",
            _ => "",
        };
        let count = counted(self.count, "row");
        summary.line(
            "Missing",
            format!("{count} with a missing or infinite value{also}, left unlabelled; the first is {place}"),
        );
        if !self.at_fault.0.is_empty() {
            summary.line("", format!("in {}", self.at_fault.listed()));
        }
    }
}

impl Input<'_> {
    pub fn describe_missing_in(&self, graph: &tepui::DensityGraph, summary: &mut Summary) {
        let mut missing = Missing::default();
        missing.add(self, graph.missing_rows().iter().map(|&row| row as usize));
        missing.describe(summary);
    }
}
