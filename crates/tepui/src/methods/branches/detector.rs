//! The parameters of branch detection, and its fit.

use rayon::prelude::*;

use super::links::Members;
use super::result::{Branches, ClusterBranches};
use crate::clustering::Clustering;
use crate::data::{Guidance, NONE, count_clusters};
use crate::error::require;
use crate::graph::SpanningTree;
use crate::hierarchy::Hierarchy;
use crate::params::{choices, parameters};
use crate::select::Selection;
use crate::{Monitor, Result};

choices! {
    /// Which rows of a cluster count as adjacent. Both graphs hold the cluster's part of the spanning tree.
    BranchGraph as "branch_detection_method" {
        /// Those within the longest of those edges. It finds fewer and clearer branches.
        #[default]
        Full = "full",
        /// Each row and its nearest neighbours.
        Core = "core",
    }
}

/// Finds the branches of clusters.
///
/// ```
/// use tepui::methods::branches::BranchDetector;
/// use tepui::{Data, Guidance, Hdbscan, Monitor, Selection};
///
/// // Three arms of twenty rows, which meet at the origin.
/// let arm = |[x, y]: [f64; 2]| (1..=20).flat_map(move |step| [x * f64::from(step), y * f64::from(step)]);
/// let values = Vec::from_iter([[1.0, 0.0], [-0.6, 0.8], [-0.6, -0.8]].into_iter().flat_map(arm));
/// let selection = Selection { allow_single_cluster: true, epsilon: 9.0, ..Selection::default() };
/// let (hdbscan, monitor) = (Hdbscan { selection, ..Hdbscan::default() }, &Monitor::default());
/// let clustering = hdbscan.fit(&Data::dense(&values[..], 2)?, Guidance::default(), monitor)?;
///
/// let found = BranchDetector::default().fit(&clustering, monitor)?;
/// assert_eq!(found.clusters[0].branches.clusters().len(), 3);
/// # Ok::<(), tepui::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct BranchDetector {
    /// The full graph by default.
    pub graph: BranchGraph,
    /// Whether a cluster with only two branches, its two ends, is split too.
    pub label_sides_as_branches: bool,
    /// The fewest rows that make a branch. `None` is the clusters' own size.
    pub min_cluster_size: Option<usize>,
    /// Branches are dropped that reach less than this distance beyond their fork.
    pub persistence: f64,
    /// How branches are selected from each cluster's hierarchy. Its distances are centralities.
    pub selection: Selection,
}

parameters!(BranchDetector {
    graph as "branch_detection_method",
    label_sides_as_branches,
    min_cluster_size,
    persistence as "cluster_selection_persistence",
    selection
});

impl BranchDetector {
    /// The branches of these clusters.
    pub fn fit(&self, clustering: &Clustering, monitor: &Monitor) -> Result<Branches> {
        self.fit_labels(clustering.hierarchy(), &clustering.labels(), &clustering.probabilities(), monitor)
    }

    /// The branches of any clusters of a hierarchy's rows. `strengths` weigh the rows in their centroids. Equal rows
    /// go with the first of them.
    pub fn fit_labels(
        &self,
        hierarchy: &Hierarchy,
        labels: &[i32],
        strengths: &[f64],
        monitor: &Monitor,
    ) -> Result<Branches> {
        let (graph, item_of_row) = (hierarchy.graph(), hierarchy.graph().item_of_row());
        for (name, count) in [("labels", labels.len()), ("probabilities", strengths.len())] {
            require!(count == graph.n_rows(), name, "has {count} values for {} rows", graph.n_rows());
        }
        let is_label = |&label: &i32| label >= -1 && i64::from(label) < labels.len() as i64;
        require!(labels.iter().all(is_label), "labels", "must be -1 for noise, or count up from 0");
        require!(
            strengths.iter().all(|own| (0.0..=1.0).contains(own)),
            "probabilities",
            "must be from 0 to 1"
        );
        graph.reserve_per_row(400.0 + 40.0 * hierarchy.min_samples() as f64)?;

        hierarchy.build_tree(monitor)?;
        let first_rows = Vec::from_iter(hierarchy.first_rows().into_iter().map(|row| row as usize));
        let item_labels =
            Vec::from_iter(first_rows.iter().map(|&row| labels.get(row).copied().unwrap_or(-1)));
        let weight = |(&row, mass): (&usize, &f64)| strengths.get(row).unwrap_or(&0.0) * mass;
        let weights = Vec::from_iter(first_rows.iter().zip(graph.masses()).map(weight));
        let distances = graph.distances_to_centroids(&item_labels, &weights)?;
        let centralities = Vec::from_iter(distances.into_iter().map(f64::recip));
        let n_clusters = count_clusters(&item_labels);
        let members = Members { hierarchy, labels: &item_labels, n_clusters, centralities: &centralities };

        // Each cluster's rows, and its edges between their places. A repeated row hangs from its first.
        let (mut clusters, mut place_of) =
            (vec![(Vec::new(), Vec::new()); n_clusters], vec![0; labels.len()]);
        let rows = (0..labels.len()).filter(|&row| item_of_row[row] != NONE);
        for (row, item) in rows.map(|row| (row, item_of_row[row] as usize)) {
            if let Some((rows, edges)) = clusters.get_mut(item_labels[item] as usize) {
                place_of[row] = rows.len() as u32;
                rows.push(row);
                let first = first_rows[item];
                edges.extend((first != row).then_some((place_of[first], place_of[row], centralities[item])));
            }
        }
        monitor.begin("branches", n_clusters)?;
        for (a, b) in members.links(self.graph, &monitor.quiet())? {
            let (a, b) = (a as usize, b as usize);
            let edge =
                (place_of[first_rows[a]], place_of[first_rows[b]], centralities[a].max(centralities[b]));
            clusters[item_labels[a] as usize].1.push(edge);
        }

        let size = self.min_cluster_size.unwrap_or(hierarchy.min_cluster_size());
        let split = |(rows, edges): (Vec<usize>, Vec<_>)| {
            let own = Hierarchy::from_tree(SpanningTree::from_edges(rows.len(), edges)?, None, size)?;
            let own = own.with_persistence(self.persistence)?;
            let branches = own.clusters(&self.selection, Guidance::default(), &monitor.quiet())?;
            let is_split = branches.clusters().len() > if self.label_sides_as_branches { 1 } else { 2 };
            monitor.advance(1).map(|()| ClusterBranches { rows, branches, is_split })
        };
        let clusters =
            clusters.into_par_iter().filter(|own| !own.0.is_empty()).map(split).collect::<Result<_>>()?;
        let of_row = |&item: &u32| centralities.get(item as usize).copied().unwrap_or(0.0);
        Ok(Branches::new(clusters, strengths, item_of_row.iter().map(of_row).collect()))
    }
}
