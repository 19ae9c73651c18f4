//! What the summary says about the input.

use serde_json::{Value, json};
use tepui::{Metric, Values};
use tepui_io::{Classes, Features, Scaling, Table, Transformer};

use super::Input;
use crate::degrees;
use crate::options::has_units;
use crate::summary::{SHOWN, Summary, counted, listed};

/// With this share of the variance in one column, the others hardly count.
const DOMINANT: f64 = 0.9;

pub(super) fn table(table: &Table, features: &Features, metric: Metric, scaled: bool, summary: &mut Summary) {
    let (rows, width) = (table.row_count(), features.names.len());
    let scaling = if scaled { ", standardised" } else { "" };
    summary.line(
        "Input",
        format!("{}, {}, {}{scaling}", counted(rows, "row"), counted(width, "feature"), metric.name()),
    );
    summary.line("Columns", listed(&features.columns, SHOWN));
    if !features.skipped.is_empty() {
        summary.line("Skipped", listed(&features.skipped, SHOWN));
    }
    let skipped =
        features.skipped.iter().map(|one| json!({"name": one.name, "reason": one.reason.to_string()}));
    summary.fact("rows", rows);
    summary.fact("columns", features.columns.clone());
    summary.fact("skipped", Value::from_iter(skipped));
    summary.fact("metric", metric.name());
    summary.fact("scaled", scaled);
    table.notes().iter().for_each(|note| summary.note(note));
}

pub(super) fn labels(classes: &Classes, rows: &[i32], summary: &mut Summary) {
    let labelled = rows.iter().filter(|&&class| class >= 0).count();
    summary.line("Labels", format!("{} in {}", counted(labelled, "row"), counted(classes.len(), "class")));
    summary.fact("labelled", labelled);
}

pub(super) fn transformer(transformer: &Transformer, summary: &mut Summary) {
    let (heading, fact) = match transformer {
        Transformer::Projection(_) => ("Projected", "projected"),
        Transformer::Smoothing(_) => ("Smoothed", "smoothed"),
    };
    summary.line(heading, format!("to {}, euclidean", counted(transformer.n_components(), "dimension")));
    summary.fact(fact, transformer.n_components());
}

/// Points out columns whose units are likely to mislead.
pub(super) fn units(input: &Input, summary: &mut Summary) {
    let width = input.names.len();
    if !has_units(input.metric) || input.scaling.is_some() || width < 2 {
        return;
    }
    if width == 2 && degrees::coordinates(&input.names).is_some() {
        return summary
            .note("these look like places on the Earth; --metric haversine measures along its surface");
    }
    let spreads = match input.values.values() {
        Values::F32(values) => Scaling::moments(values, width, None).scales,
        Values::F64(values) => Scaling::moments(values, width, None).scales,
        Values::U8(values) => Scaling::moments(values, width, None).scales,
    };
    let widest =
        (0..width).fold(0, |best, column| if spreads[column] > spreads[best] { column } else { best });
    let share = 1.0 / spreads.iter().map(|spread| (spread / spreads[widest]).powi(2)).sum::<f64>();
    if share >= DOMINANT {
        summary.note(format!(
            "{} dominates the distance, with {:.0}% of the variance; if the columns have different units, use --scale",
            input.names[widest],
            100.0 * share
        ));
    }
}

impl Input<'_> {
    /// Counts the rows that the core could not use.
    pub fn describe_missing(&self, rows: impl IntoIterator<Item = usize>, summary: &mut Summary) {
        let rows: Vec<usize> = rows.into_iter().collect();
        summary.fact("missing", rows.len());
        let also = match self.given_metric {
            Metric::Cosine => ", or only zeros",
            Metric::Correlation => ", or only equal values",
            _ => "",
        };
        if let Some(&first) = rows.first() {
            let (count, place) = (counted(rows.len(), "row"), self.table.place(first));
            summary.line(
                "Missing",
                format!(
                    "{count} with a missing or infinite value{also}, left unlabelled; the first is {place}"
                ),
            );
        }
    }

    pub fn describe_missing_in(&self, graph: &tepui::DensityGraph, summary: &mut Summary) {
        self.describe_missing(graph.missing_rows().iter().map(|&row| row as usize), summary);
    }
}
