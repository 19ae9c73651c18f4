//! Clusters while guidance changes them.

use super::cells::Cells;
use super::split::Pieces;
use crate::clustering::{Cluster, Clustering, Partition};
use crate::data::NONE;
use crate::graph::Affinity;
use crate::parallel::{indices_where, tabulate};

/// Noise has a cluster here too, so that clusters with only noise between them touch.
pub(super) struct Draft {
    /// For each item, a place in `clusters`. It is `NONE` only where no path leads to a cluster.
    pub labels: Vec<u32>,
    /// For each item, whether it is a member of that cluster, and not noise that is merely nearest to it.
    pub is_member: Vec<bool>,
    /// Some may have lost all their items, and their sizes are not kept up.
    pub clusters: Vec<Cluster>,
    /// Whether the result gives noise those clusters.
    pub assigns_noise: bool,
}

impl Draft {
    pub fn new(clustering: &Clustering, graph: Option<&Affinity>) -> Self {
        let mut labels: Vec<u32> = bytemuck::cast_slice(clustering.item_labels()).to_vec();
        if let Some(graph) = graph {
            graph.flood_from(beside_noise(&labels, graph), &mut labels, |_, _| true);
        }
        Self {
            labels,
            is_member: clustering.partition.labels.iter().map(|&label| label >= 0).collect(),
            clusters: clustering.partition.clusters.clone(),
            assigns_noise: clustering.assigned.is_some(),
        }
    }

    /// Whether the result would show an item in its cluster.
    pub fn is_placed(&self, item: usize) -> bool {
        self.is_member[item] || (self.assigns_noise && self.labels[item] != NONE)
    }

    /// Adds an empty cluster, and returns its label.
    pub fn add(&mut self, outer_radius: f64, inner_radius: f64) -> u32 {
        self.clusters.push(Cluster { outer_radius, inner_radius, ..Cluster::default() });
        self.clusters.len() as u32 - 1
    }

    /// Makes an item a member of a cluster, or noise for `NONE`.
    pub fn place(&mut self, item: usize, label: u32) {
        (self.labels[item], self.is_member[item]) = (label, label != NONE);
    }

    /// Replaces the clusters by the merged pieces. `regions` gives each piece the representative of its merged set. A
    /// cluster that was split or joined is no longer a node of the tree, and takes the largest radii of those that it
    /// comes from.
    pub fn regroup(&mut self, cells: &Cells, pieces: &Pieces, regions: &[u32]) {
        let mut clusters: Vec<Cluster> =
            pieces.origins.iter().map(|&origin| self.clusters[origin as usize].clone()).collect();
        for (&origin, &region) in pieces.origins.iter().zip(regions) {
            let (source, first_region) = (&self.clusters[origin as usize], regions[origin as usize]);
            if region != first_region || origin != pieces.origins[region as usize] {
                for changed in [first_region, region] {
                    let cluster = &mut clusters[changed as usize];
                    (cluster.node, cluster.separation) = (None, None);
                    cluster.outer_radius = cluster.outer_radius.max(source.outer_radius);
                    cluster.inner_radius = cluster.inner_radius.max(source.inner_radius);
                }
            }
        }
        self.clusters = clusters;
        self.labels = tabulate(self.labels.len(), |item| {
            regions.get(pieces.of_cell[cells.of_item[item] as usize] as usize).copied().unwrap_or(NONE)
        });
    }

    /// The clusters of the members, numbered anew, and those of all items if noise is assigned.
    pub fn finish(self, masses: &[f64]) -> (Partition, Option<Vec<i32>>) {
        let mut has_member = vec![false; self.clusters.len()];
        let members = self.labels.iter().zip(&self.is_member).filter(|item| *item.1);
        members.for_each(|(&label, _)| has_member[label as usize] = true);
        // What is left of a cluster may be assigned noise alone, which must then stand for it.
        let counts = |item: usize| {
            self.is_member[item] || (self.is_placed(item) && !has_member[self.labels[item] as usize])
        };
        let group_of = tabulate(masses.len(), |item| if counts(item) { self.labels[item] } else { NONE });
        let partition = Partition::number(group_of, self.clusters, masses, |_| true);
        let assigned = self.assigns_noise.then(|| {
            let mut numbers = vec![-1; has_member.len()];
            let numbered = self.labels.iter().zip(&partition.labels).filter(|item| *item.1 >= 0);
            numbered.for_each(|(&label, &number)| numbers[label as usize] = number);
            self.labels.iter().map(|&label| numbers.get(label as usize).copied().unwrap_or(-1)).collect()
        });
        (partition, assigned)
    }
}

/// The clustered items with a neighbour in the noise, ascending. The graph is symmetric, so only the noise's arcs are read.
fn beside_noise(labels: &[u32], graph: &Affinity) -> Vec<u32> {
    let mut is_beside = vec![false; labels.len()];
    for item in (0..labels.len()).filter(|&item| labels[item] == NONE) {
        graph.of(item).iter().for_each(|&(other, _)| is_beside[other as usize] = true);
    }
    indices_where(labels.len(), |item| is_beside[item] && labels[item] != NONE)
}
