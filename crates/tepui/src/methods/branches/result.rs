//! The branches of each cluster, and the labels that follow from them.

use crate::clustering::Clustering;

/// The branches of one cluster.
#[derive(Debug, Clone)]
pub struct ClusterBranches {
    /// The cluster's rows, ascending.
    pub rows: Vec<usize>,
    /// The selection from its hierarchy of centrality, whose rows are those above. Noise there is the cluster's centre.
    pub branches: Clustering,
    /// Whether it has enough branches to be split. Every long cluster has two ends.
    pub is_split: bool,
}

/// Clusters that are split into their branches.
#[derive(Debug, Clone)]
pub struct Branches {
    /// The group of each row, or -1 for noise. A cluster that is split has a group for its centre, if any row is there,
    /// and then one for each branch.
    pub labels: Vec<i32>,
    /// In a cluster that is split, the mean of a row's strength in the cluster and in its branch. Elsewhere the first.
    pub probabilities: Vec<f64>,
    /// The branch of each row within its cluster, or -1 for the centre. It is 0 outside the clusters that are split.
    pub branch_labels: Vec<i32>,
    /// The strength of each row in its branch. It is 1 outside the clusters that are split.
    pub branch_probabilities: Vec<f64>,
    /// One over each row's distance from its cluster's centroid; 0 for noise.
    pub centralities: Vec<f64>,
    /// One for each cluster that has a row, in the order of their labels.
    pub clusters: Vec<ClusterBranches>,
}

impl Branches {
    pub(super) fn new(clusters: Vec<ClusterBranches>, strengths: &[f64], centralities: Vec<f64>) -> Self {
        let n_rows = strengths.len();
        let (mut labels, mut probabilities) = (vec![-1; n_rows], strengths.to_vec());
        let (mut branch_labels, mut branch_probabilities) = (vec![0; n_rows], vec![1.0; n_rows]);
        let mut n_groups = 0;
        for ClusterBranches { rows, branches, is_split } in &clusters {
            if !is_split {
                rows.iter().for_each(|&row| labels[row] = n_groups);
                n_groups += 1;
                continue;
            }
            let own = branches.labels();
            n_groups += i32::from(own.contains(&-1));
            for ((&row, branch), strength) in rows.iter().zip(own).zip(branches.probabilities()) {
                (labels[row], branch_labels[row]) = (n_groups + branch, branch);
                (probabilities[row], branch_probabilities[row]) =
                    (strengths[row].midpoint(strength), strength);
            }
            n_groups += branches.clusters().len() as i32;
        }
        Self { labels, probabilities, branch_labels, branch_probabilities, centralities, clusters }
    }
}
