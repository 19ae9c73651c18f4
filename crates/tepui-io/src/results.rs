//! The columns that each kind of result adds to a table, the same from a command and from the explorer.

use tepui::clustering::{Cluster, Layers, Prediction};
use tepui::methods::classify::LabelAudit;
use tepui::methods::peaks::PeakPrediction;
use tepui::{Clustering, Metric, Peaks};

pub use crate::added::Added;
use crate::{Classes, NewColumn};

/// The fitted rows' results, in the form that new rows get theirs, but without any novelty.
pub fn fitted(clustering: &Clustering) -> Prediction {
    Prediction {
        novelty: Vec::new(),
        labels: clustering.labels(),
        probabilities: clustering.probabilities(),
        outlier_scores: clustering.hierarchy().outlier_scores(),
    }
}

/// `cluster`, `probability` and `glosh`.
pub fn cluster_columns(rows: Prediction) -> Vec<NewColumn> {
    let probabilities = rows.probabilities.iter().zip(&rows.outlier_scores);
    vec![
        placed_labels(&rows.labels, &rows.outlier_scores),
        NewColumn::floats(
            Added::Probability,
            probabilities.map(|(&own, score)| if score.is_nan() { f64::NAN } else { own }),
        ),
        NewColumn::floats(Added::Glosh, rows.outlier_scores),
    ]
}

/// `cluster`, which is empty for a row without a score. Such a row could not be placed, and so is not known to be noise.
fn placed_labels(labels: &[i32], scores: &[f64]) -> NewColumn {
    let label = |(&label, score): (&i32, &f64)| (label >= 0 || !score.is_nan()).then_some(label.into());
    NewColumn::optional_integers(Added::Cluster, labels.iter().zip(scores).map(label).collect())
}

/// `layer_1`, `layer_2` and so on, from fine to coarse.
pub fn layer_columns(layers: Layers) -> Vec<NewColumn> {
    (1..)
        .zip(layers.labels)
        .map(|(layer, labels)| NewColumn::integers(Added::Layer.numbered(layer), labels))
        .collect()
}

/// `cluster_class` for rows with these `labels`, if any cluster has a class. It is empty for noise.
pub fn cluster_class_column(labels: &[i32], clusters: &[Cluster], classes: &Classes) -> Option<NewColumn> {
    let commonest = |cluster: &Cluster| cluster.classes.first().map(|class| classes.text(class.0));
    let names: Vec<Option<String>> = clusters.iter().map(commonest).collect();
    names.iter().flatten().next()?;
    let mut new = "new".to_owned();
    while names.iter().flatten().any(|name| *name == new) {
        new = format!("({new})");
    }
    let name = |&label: &i32| Some(names.get(label as usize)?.as_ref().unwrap_or(&new).clone());
    Some(NewColumn::texts(Added::ClusterClass, labels.iter().map(name)))
}

/// `label_doubt` and `suggested_label`.
pub fn audit_columns(audit: LabelAudit, classes: &Classes) -> [NewColumn; 2] {
    let suggested = classes.column(Added::SuggestedLabel.name(), &audit.suggested);
    [NewColumn::floats(Added::LabelDoubt, audit.doubts), suggested]
}

/// `predicted` and `confidence`.
pub fn class_columns(labels: &[i32], confidences: &[f32], classes: &Classes) -> Vec<NewColumn> {
    // Single precision has no more digits than these, though widening it would print some.
    let confidences = confidences.iter().map(|&share| (f64::from(share) * 1e7).round() / 1e7);
    vec![classes.column(Added::Predicted.name(), labels), NewColumn::floats(Added::Confidence, confidences)]
}

/// The same as [`fitted`] for density peaks.
pub fn fitted_peaks(peaks: &Peaks) -> PeakPrediction {
    PeakPrediction {
        labels: peaks.labels(),
        densities: peaks.densities(),
        deltas: peaks.deltas(),
        novelty: Vec::new(),
    }
}

/// The [`placed_columns`] of the fitted rows.
pub fn peak_columns(peaks: &Peaks) -> Vec<NewColumn> {
    placed_columns(peaks, fitted_peaks(peaks))
}

/// `cluster`, `density` and `delta`.
pub fn placed_columns(peaks: &Peaks, rows: PeakPrediction) -> Vec<NewColumn> {
    let metric = peaks.graph().metric();
    vec![
        placed_labels(&rows.labels, &rows.densities),
        NewColumn::floats(Added::Density, rows.densities),
        NewColumn::floats(Added::Delta, rows.deltas.into_iter().map(|delta| shown(delta, metric))),
    ]
}

/// A distance of the core as people are shown it, which is in degrees under haversine.
pub fn shown(distance: f64, metric: Metric) -> f64 {
    if metric == Metric::Haversine { distance.to_degrees() } else { distance }
}
