//! Clusters and classes, as columns and as lines of the summary.

use serde_json::{Value, json};
use tepui::{Cluster, Peaks, Prediction};
use tepui_io::results::{class_columns, cluster_columns};
use tepui_io::{Classes, NewColumn};

use crate::summary::{SHOWN, Summary, counted, listed, share_of_rows};

/// Describes the rows' clusters, and returns their columns.
pub fn clusters(
    rows: Prediction,
    clusters: &[Cluster],
    classes: &Classes,
    summary: &mut Summary,
) -> Vec<NewColumn> {
    let missing = rows.outlier_scores.iter().filter(|score| score.is_nan()).count();
    describe_clusters(&rows.labels, missing, clusters, classes, summary);
    cluster_columns(rows)
}

/// The same for density peaks, which give only labels. `missing` rows took no part.
pub fn peaks(labels: Vec<i32>, missing: usize, peaks: &Peaks, summary: &mut Summary) -> NewColumn {
    let clusters = vec![Cluster::default(); peaks.centres().len()];
    describe_clusters(&labels, missing, &clusters, &Classes::default(), summary);
    NewColumn::integers("cluster", labels)
}

fn describe_clusters(
    labels: &[i32],
    missing: usize,
    clusters: &[Cluster],
    classes: &Classes,
    summary: &mut Summary,
) {
    let sizes = tally(labels, clusters.len());
    let guided = clusters.iter().any(|cluster| !cluster.classes.is_empty());
    summary.line("Clusters", clusters.len());
    let size = |label: usize| counted(sizes[label], "row");
    let width = (0..clusters.len().min(SHOWN)).map(|label| size(label).len()).max().unwrap_or(0);
    for (label, cluster) in clusters.iter().enumerate().take(SHOWN) {
        let known =
            cluster.classes.iter().map(|&(class, count)| format!("{} ({count})", classes.text(class)));
        let known = if guided && cluster.classes.is_empty() { "new".to_owned() } else { listed(known, 4) };
        summary.line("", format!("{label}: {:>width$}  {known}", size(label)).trim_end());
    }
    if let Some(rest) = clusters.get(SHOWN..).filter(|rest| !rest.is_empty()) {
        let new = rest.iter().filter(|cluster| cluster.classes.is_empty()).count();
        let new = if guided && new > 0 { format!(", {new} of them new") } else { String::new() };
        summary.line("", format!("and {} more{new}", rest.len()));
    }
    let fact = |(label, cluster): (usize, &Cluster)| {
        let known = cluster
            .classes
            .iter()
            .map(|&(class, count)| json!({"class": classes.value(class), "count": count}));
        json!({"cluster": label, "rows": sizes[label], "classes": Value::from_iter(known)})
    };
    summary.fact("clusters", Value::from_iter(clusters.iter().enumerate().map(fact)));

    let noise = (labels.len() - sizes.iter().sum::<usize>()).saturating_sub(missing);
    summary.line("Noise", share_of_rows(noise, labels.len()));
    summary.fact("noise", noise);
}

/// Describes the rows' classes, and returns their columns.
pub fn classes(
    labels: &[i32],
    confidences: &[f32],
    classes: &Classes,
    summary: &mut Summary,
) -> Vec<NewColumn> {
    let mut counts = std::collections::BTreeMap::<i32, usize>::new();
    labels.iter().for_each(|&class| *counts.entry(class).or_default() += 1);
    let unknown = counts.remove(&-1).unwrap_or(0);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, rows)| std::cmp::Reverse(rows));

    if !counts.is_empty() {
        let shown = counts.iter().map(|&(class, rows)| format!("{} ({rows})", classes.text(class)));
        summary.line("Predicted", listed(shown, SHOWN));
    }
    if unknown > 0 {
        summary.line("Unknown", share_of_rows(unknown, labels.len()));
    }
    let facts = counts.iter().map(|&(class, rows)| json!({"class": classes.value(class), "rows": rows}));
    summary.fact("classes", Value::from_iter(facts));
    summary.fact("unknown", unknown);
    class_columns(labels, confidences, classes)
}

/// A column with each listed row's place in the list, from 1. It is empty for the other rows.
pub fn ranks(name: &str, listed: impl IntoIterator<Item = usize>, n_rows: usize) -> NewColumn {
    let mut ranks = vec![None; n_rows];
    listed.into_iter().zip(1..).for_each(|(row, rank)| ranks[row] = Some(rank));
    NewColumn::optional_integers(name, ranks)
}

fn tally(labels: &[i32], count: usize) -> Vec<usize> {
    let mut sizes = vec![0; count];
    labels.iter().filter_map(|&label| usize::try_from(label).ok()).for_each(|label| sizes[label] += 1);
    sizes
}
