//! The columns that each kind of result adds to a table, the same from a command and from the explorer.

use tepui::clustering::Prediction;
use tepui::methods::peaks::PeakPrediction;
use tepui::{Clustering, Metric, Peaks};

use crate::{Classes, NewColumn};

/// The fitted rows' results, in the form that new rows get theirs.
pub fn fitted(clustering: &Clustering) -> Prediction {
    Prediction {
        labels: clustering.labels(),
        probabilities: clustering.probabilities(),
        outlier_scores: clustering.hierarchy().outlier_scores(),
    }
}

/// `cluster`, `probability` and `outlier_score`.
pub fn cluster_columns(rows: Prediction) -> Vec<NewColumn> {
    vec![
        NewColumn::integers("cluster", rows.labels),
        NewColumn::floats("probability", rows.probabilities),
        NewColumn::floats("outlier_score", rows.outlier_scores),
    ]
}

/// `predicted` and `confidence`.
pub fn class_columns(labels: &[i32], confidences: &[f32], classes: &Classes) -> Vec<NewColumn> {
    // Single precision has no more digits than these, though widening it would print some.
    let confidences = confidences.iter().map(|&share| (f64::from(share) * 1e7).round() / 1e7);
    vec![classes.column("predicted", labels), NewColumn::floats("confidence", confidences)]
}

/// The [`placed_columns`] of the fitted rows.
pub fn peak_columns(peaks: &Peaks) -> Vec<NewColumn> {
    let rows =
        PeakPrediction { labels: peaks.labels(), densities: peaks.densities(), deltas: peaks.deltas() };
    placed_columns(peaks, rows)
}

/// `cluster`, `density` and `delta`.
pub fn placed_columns(peaks: &Peaks, rows: PeakPrediction) -> Vec<NewColumn> {
    let metric = peaks.graph().metric();
    vec![
        NewColumn::integers("cluster", rows.labels),
        NewColumn::floats("density", rows.densities),
        NewColumn::floats("delta", rows.deltas.into_iter().map(|delta| shown(delta, metric))),
    ]
}

/// A distance of the core as people are shown it, which is in degrees under haversine.
pub fn shown(distance: f64, metric: Metric) -> f64 {
    if metric == Metric::Haversine { distance.to_degrees() } else { distance }
}
