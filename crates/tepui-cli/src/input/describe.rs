//! What the summary says about the recipe.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use tepui::job::{ColumnMoments, Encoding, Mixed, Preparation, Transformer};
use tepui::{Hdbscan, Smooth};
use tepui_io::{Classes, PassedLine, Place, Remarks};

use super::Recipe;
use crate::degrees;
use crate::summary::{SHOWN, Summary, counted, listed};

/// With this share of the variance in one column, the others hardly count.
const DOMINANT: f64 = 0.9;

pub(super) fn table(recipe: &Recipe, rows: usize, remarks: &Remarks) -> Summary {
    let (Recipe { choice: features, metric, .. }, mut summary) = (recipe, Summary::default());
    let (width, scaled) = (features.names.len(), recipe.scaling.is_some());
    let scaling = if scaled { ", standardised" } else { "" };
    let Preparation { preparing, encoding, .. } = &recipe.preparation;
    let metric = match preparing.within {
        Some(_) if recipe.is_on_earth() => "haversine and time",
        Some(_) => "euclidean and time",
        None if preparing.gower => "gower",
        None => metric.name(),
    };
    summary.line(
        "Input",
        format!("{}, {}, {}{scaling}", counted(rows, "row"), counted(width, "feature"), metric),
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
    summary.fact("metric", metric);
    summary.fact("scaled", scaled);
    if let Some(within) = &recipe.common.context.within {
        summary.line("Within", format!("{} count alike", within.replace(',', " and ")));
    }
    if recipe.is_on_earth() {
        summary.fact("distance_unit", preparing.unit.symbol());
    }
    if let (Some(Encoding::Mixed(mixed)), false) = (encoding, preparing.gower) {
        self::mixed(mixed, &mut summary);
    }
    recipe.note.iter().chain(&remarks.notes).for_each(|note| summary.note(note));
    passed_over(remarks, &mut summary);
    recipe.transformers.iter().for_each(|step| transformer(step, &mut summary));
    summary
}

fn mixed(mixed: &Mixed, summary: &mut Summary) {
    let categories = counted(mixed.n_features() - mixed.n_numbers(), "column");
    let how = match mixed.n_classes() {
        0 => String::new(),
        1 => ", which go with nothing else and so count for nothing".into(),
        count => format!(" as {}", counted(count, "latent class")),
    };
    summary.line(
        "Mixed",
        format!("{} standardised; {categories} of categories{how}", counted(mixed.n_numbers(), "number")),
    );
    summary.fact("mixed", mixed.n_components());
}

fn passed_over(Remarks { passed_over: lines, n_passed_over, .. }: &Remarks, summary: &mut Summary) {
    for (index, PassedLine { place, reason, text }) in lines.iter().take(SHOWN).enumerate() {
        summary.line(if index == 0 { "Passed" } else { "" }, format!("{place} ({reason}): {text}"));
    }
    if *n_passed_over > SHOWN {
        summary.line("", format!("and {}, which --json lists", counted(n_passed_over - SHOWN, "more line")));
    }
    let remedies = BTreeSet::from_iter(lines.iter().filter_map(|line| line.reason.remedy()));
    remedies.into_iter().for_each(|remedy| summary.note(remedy));
    let fact = |line: &PassedLine| {
        let (place, file) = match &line.place {
            Place::InFile(place, file) => (&**place, Some(&**file)),
            place => (place, None),
        };
        let number = if let Place::Line(number) | Place::Row(number) = place { Some(number) } else { None };
        json!({"file": file, "line": number, "reason": line.reason.to_string(), "text": line.text})
    };
    summary.fact("passed_over", Value::from_iter(lines.iter().map(fact)));
    summary.fact("lines_passed_over", *n_passed_over);
}

pub(super) fn labels(classes: &Classes, rows: &[i32], summary: &mut Summary) {
    labelled(classes, rows.iter().filter(|&&class| class >= 0).count(), summary);
}

pub fn labelled(classes: &Classes, labelled: usize, summary: &mut Summary) {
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
    if let Transformer::Smoothing(smoothing) = transformer {
        summary.search(smoothing.graph());
    }
}

/// Points out columns whose units are likely to mislead.
pub(super) fn units(recipe: &Recipe, moments: impl FnOnce() -> ColumnMoments, summary: &mut Summary) {
    let width = recipe.choice.names.len();
    if !recipe.metric.has_units()
        || recipe.scaling.is_some()
        || recipe.preparation.encoding.is_some()
        || width < 2
    {
        return;
    }
    if width == 2 && degrees::coordinates(&recipe.choice.names).is_some() {
        return summary
            .note("these look like places on the Earth; --metric haversine measures along its surface");
    }
    let spreads = moments().deviations;
    if spreads.len() != width {
        return;
    }
    let widest =
        (0..width).fold(0, |best, column| if spreads[column] > spreads[best] { column } else { best });
    let share = 1.0 / spreads.iter().map(|spread| (spread / spreads[widest]).powi(2)).sum::<f64>();
    if share >= DOMINANT {
        summary.note(format!(
            "{} dominates the distance, with {:.0}% of the variance; if the columns have different units, use --scale",
            recipe.choice.names[widest],
            100.0 * share
        ));
    }
}

/// Gives the choices that were made for wide rows as the options that would make them again.
pub fn smoothing(asked: &Hdbscan, suited: &Hdbscan, summary: &mut Summary) {
    if suited.smooth != Smooth::Always {
        return;
    }
    let metric = suited.metric.name();
    let is_chosen = asked.smooth == Smooth::Auto;
    let why = if is_chosen { " (chosen for rows this wide; --no-smooth takes them as they are)" } else { "" };
    summary.amend("Input", asked.metric.name(), metric);
    summary.line("Smoothed", format!("--metric {metric} --smooth{why}"));
    summary.fact("metric", metric);
    summary.fact("smooth", true);
}
