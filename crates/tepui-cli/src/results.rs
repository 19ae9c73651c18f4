//! Clusters and classes, as columns and as lines of the summary.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tepui::Peaks;
use tepui::clustering::{Cluster, Layers, Numbering, Prediction};
use tepui_io::results::{Added, class_columns, cluster_columns, fitted_peaks, placed_columns};
use tepui_io::{Classes, NewColumn};

use crate::summary::{SHOWN, Summary, counted, listed, share_of_rows};

/// Describes the rows' clusters, and returns their columns.
pub fn clusters(
    mut rows: Prediction,
    clusters: &[Cluster],
    numbering: &Numbering,
    classes: &Classes,
    summary: &mut Summary,
) -> Vec<NewColumn> {
    let missing = rows.outlier_scores.iter().filter(|score| score.is_nan()).count();
    numbering.apply(&mut rows.labels);
    ClusterCounts::of(&rows.labels).describe(clusters, numbering, missing, classes, summary);
    cluster_columns(rows)
}

/// Says how many clusters each layer has. The JSON also has each cluster's parent.
pub fn describe_layers(layers: &Layers, are_written: bool, summary: &mut Summary) {
    let counts = Vec::from_iter(layers.parents.iter().map(|parents| parents.len().to_string()));
    let hint = if are_written {
        format!("layer_{} is cluster", layers.best + 1)
    } else {
        "--layers adds them".into()
    };
    if are_written || counts.len() > 1 {
        summary.line("Layers", format!("{} clusters, from fine to coarse; {hint}", counts.join(", ")));
    }
    let fact = |(layer, parents): (usize, &Vec<i32>)| json!({"layer": layer + 1, "clusters": parents.len(), "parents": parents, "best": layer == layers.best});
    summary.fact("layers", Value::from_iter(layers.parents.iter().enumerate().map(fact)));
}

/// Describes the clusters of density peaks, and returns their columns.
pub fn peaks(peaks: &Peaks, numbering: &Numbering, summary: &mut Summary) -> Vec<NewColumn> {
    let (clusters, mut rows) = (vec![Cluster::default(); peaks.centres().len()], fitted_peaks(peaks));
    numbering.apply(&mut rows.labels);
    let missing = peaks.graph().missing_rows().len();
    ClusterCounts::of(&rows.labels).describe(&clusters, numbering, missing, &Classes::default(), summary);
    placed_columns(peaks, rows)
}

/// Describes the rows' classes, and returns their columns.
pub fn classes(
    labels: &[i32],
    confidences: &[f32],
    classes: &Classes,
    summary: &mut Summary,
) -> Vec<NewColumn> {
    let mut counts = ClassCounts::default();
    counts.add(labels);
    counts.describe(classes, summary);
    class_columns(labels, confidences, classes)
}

/// The number of rows without a cluster, followed by the number in each cluster.
#[derive(Default)]
pub struct ClusterCounts(Vec<usize>);

impl ClusterCounts {
    fn of(labels: &[i32]) -> Self {
        let mut counts = Self::default();
        counts.add(labels);
        counts
    }

    pub fn add(&mut self, labels: &[i32]) {
        let slot = |&label: &i32| usize::try_from(label).map_or(0, |label| label + 1);
        self.0.resize(labels.iter().map(slot).fold(self.0.len(), |count, slot| count.max(slot + 1)), 0);
        labels.iter().for_each(|label| self.0[slot(label)] += 1);
    }

    pub fn rows(&self) -> usize {
        self.0.iter().sum()
    }

    /// Lists the clusters in the summary. The counts go by the numbers in `numbering`, and `missing` rows took no
    /// part.
    pub fn describe(
        &self,
        clusters: &[Cluster],
        numbering: &Numbering,
        missing: usize,
        classes: &Classes,
        summary: &mut Summary,
    ) {
        let clusters = Vec::from_iter(numbering.numbers.iter().map(|&number| number as usize).zip(clusters));
        let count = |slot: usize| self.0.get(slot).copied().unwrap_or(0);
        // New rows may reach few of a model's clusters, and those need not be its largest.
        let reached = Vec::from_iter(clusters.iter().copied().filter(|&(label, _)| count(label + 1) > 0));
        let (shown, rest) = reached.split_at(reached.len().min(SHOWN.max(summary.briefs.len())));
        let guided = clusters.iter().any(|(_, cluster)| !cluster.classes.is_empty());
        summary.line("Clusters", clusters.len());
        let size = |label: usize| counted(count(label + 1), "row");
        let width = shown.iter().map(|&(label, _)| size(label).len()).max().unwrap_or(0);
        let digits = shown.iter().map(|(label, _)| label.to_string().len()).max().unwrap_or(0);
        for &(label, cluster) in shown {
            let known = cluster.classes.iter().map(|&(class, count)| {
                format!("{} ({})", classes.text(class), (count * 100.0).round() / 100.0)
            });
            let known =
                if guided && cluster.classes.is_empty() { "new".to_owned() } else { listed(known, 4) };
            let separation = cluster.separation.filter(|_| clusters.len() > 1);
            let separation = separation.map_or(String::new(), |share| format!(", separation {share:.2}"));
            let place = numbering.numbers.iter().position(|&number| number as usize == label);
            let brief = place.and_then(|place| summary.briefs.get(place));
            let said = [&known].into_iter().chain(brief).filter(|part| !part.is_empty());
            let said = Vec::from_iter(said.map(String::as_str)).join("; ");
            summary.line(
                "",
                format!("{label:>digits$}: {:>width$}{separation}  {said}", size(label)).trim_end(),
            );
        }
        if !rest.is_empty() {
            let new = rest.iter().filter(|(_, cluster)| cluster.classes.is_empty()).count();
            let new = if guided && new > 0 { format!(", {new} of them new") } else { String::new() };
            summary.line("", format!("and {} more{new}", rest.len()));
        }
        if reached.len() < clusters.len() {
            summary.line("", format!("and {} with no rows", clusters.len() - reached.len()));
        }
        let fact = |&(label, cluster): &(usize, &Cluster)| {
            let known = cluster
                .classes
                .iter()
                .map(|&(class, count)| json!({"class": classes.value(class), "count": count}));
            json!({"cluster": label, "rows": count(label + 1), "separation": cluster.separation, "classes": Value::from_iter(known)})
        };
        summary.fact("clusters", Value::from_iter(clusters.iter().map(fact)));

        let ended =
            self.rows() - count(0) - clusters.iter().map(|&(label, _)| count(label + 1)).sum::<usize>();
        if ended > 0 {
            summary.line(
                "Ended",
                format!(
                    "{} went to clusters that have since merged or faded",
                    share_of_rows(ended, self.rows())
                ),
            );
        }
        let noise = count(0).saturating_sub(missing);
        summary.line("Noise", share_of_rows(noise, self.rows().max(1)));
        summary.fact("noise", noise);
    }
}

/// The number of rows in each class, with -1 for those without one.
#[derive(Default)]
pub struct ClassCounts(BTreeMap<i32, usize>);

impl ClassCounts {
    pub fn add(&mut self, labels: &[i32]) {
        labels.iter().for_each(|&class| *self.0.entry(class).or_default() += 1);
    }

    pub fn describe(&self, classes: &Classes, summary: &mut Summary) {
        let unknown = self.0.get(&-1).copied().unwrap_or(0);
        let mut counts: Vec<_> = self.0.range(0..).map(|(&class, &rows)| (class, rows)).collect();
        counts.sort_by_key(|&(_, rows)| std::cmp::Reverse(rows));

        if !counts.is_empty() {
            let shown = counts.iter().map(|&(class, rows)| format!("{} ({rows})", classes.text(class)));
            summary.line("Predicted", listed(shown, SHOWN));
        }
        if unknown > 0 {
            summary.line("Unknown", share_of_rows(unknown, self.0.values().sum()));
        }
        let facts = counts.iter().map(|&(class, rows)| json!({"class": classes.value(class), "rows": rows}));
        summary.fact("classes", Value::from_iter(facts));
        summary.fact("unknown", unknown);
    }
}

/// A column with each listed row's place in the list, from 1. It is empty for the other rows.
pub fn ranks(name: Added, listed: impl IntoIterator<Item = usize>, n_rows: usize) -> NewColumn {
    let mut ranks = vec![None; n_rows];
    listed.into_iter().zip(1..).for_each(|(row, rank)| ranks[row] = Some(rank));
    NewColumn::optional_integers(name, ranks)
}
