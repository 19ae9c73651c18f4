//! The rows that the core could not use.

use tepui::Metric;
use tepui_io::Place;

use super::Input;
use crate::summary::{Summary, counted};

#[derive(Default)]
pub struct Missing {
    pub count: usize,
    /// Where the first is, and the metric that the rows were given under.
    first: Option<(Place, Metric)>,
}

impl Missing {
    /// Counts these rows of a batch.
    pub fn add(&mut self, input: &Input, rows: impl IntoIterator<Item = usize>) {
        for row in rows {
            self.count += 1;
            self.first.get_or_insert_with(|| (input.table.place(row), input.recipe.metric));
        }
    }

    /// Counts the rows of a batch that have no outlier score.
    pub fn add_unscored(&mut self, input: &Input, scores: &[f64]) {
        self.add(input, (0..scores.len()).filter(|&row| scores[row].is_nan()));
    }

    pub fn describe(&self, summary: &mut Summary) {
        summary.fact("missing", self.count);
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
    }
}

impl Input<'_> {
    pub fn describe_missing_in(&self, graph: &tepui::DensityGraph, summary: &mut Summary) {
        let mut missing = Missing::default();
        missing.add(self, graph.missing_rows().iter().map(|&row| row as usize));
        missing.describe(summary);
    }
}
