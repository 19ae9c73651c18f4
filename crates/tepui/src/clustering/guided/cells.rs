//! A contraction of the k-nearest-neighbour graph, in which each vertex, a *cell*, is a few neighbouring items of one
//! cluster.
//!
//! The share of edges that a cut crosses falls as rows are added, and a diffusion reaches only a fixed number of steps. On
//! cells, both are what they would be in a sample. So the same evidence serves any number of rows, and costs little.

use std::sync::Arc;

use super::groups::Groups;
use crate::data::{NONE, count_clusters, mix};
use crate::graph::Affinity;

/// About the most cells of one cluster, beside one for each item that the guidance names. Most clusters of the tuning
/// sets have fewer items.
const MOST_CELLS: u64 = 1000;
/// The cells that all clusters share, in proportion to their sizes, so that a selection stays interactive. A cluster is
/// never reduced below a quarter of `MOST_CELLS`.
const ALL_CELLS: u64 = 25_000;

/// Each cell is a connected part of one cluster, and holds at most one named item.
pub(super) struct Cells {
    pub of_item: Vec<u32>,
    /// For each cell, its cluster or `NONE`.
    pub clusters: Vec<u32>,
    pub masses: Vec<f64>,
    pub graph: Arc<Affinity>,
}

impl Cells {
    /// `clusters` and `masses` are those of the items.
    pub fn new(clusters: &[u32], masses: &[f64], groups: &Groups, graph: Arc<Affinity>) -> Self {
        let mut sizes = vec![0; count_clusters(bytemuck::cast_slice(clusters))];
        clusters.iter().filter(|&&cluster| cluster != NONE).for_each(|&cluster| sizes[cluster as usize] += 1);
        let wanted = |size: u64| (size * ALL_CELLS / clusters.len() as u64).clamp(MOST_CELLS / 4, MOST_CELLS);
        if sizes.iter().all(|&size| size <= wanted(size)) {
            let of_item = (0..clusters.len() as u32).collect();
            return Self { of_item, clusters: clusters.to_vec(), masses: masses.to_vec(), graph };
        }
        let is_centre = |item: usize| {
            groups.of_item[item] != NONE
                || sizes
                    .get(clusters[item] as usize)
                    .is_none_or(|&size| mix(1, item as u64) % size < wanted(size))
        };
        let (mut of_item, mut of_cell) = (vec![NONE; clusters.len()], Vec::new());
        for item in (0..clusters.len()).filter(|&item| is_centre(item)) {
            of_item[item] = of_cell.len() as u32;
            of_cell.push(clusters[item]);
        }
        let is_within = |item: usize, other: usize| clusters[item] == clusters[other];
        graph.flood(&mut of_item, is_within);
        // A small part of a cluster may be cut off from every centre.
        for item in 0..clusters.len() {
            if of_item[item] == NONE {
                of_item[item] = of_cell.len() as u32;
                of_cell.push(clusters[item]);
                graph.flood_from(vec![item as u32], &mut of_item, is_within);
            }
        }
        let mut sums = vec![0.0; of_cell.len()];
        of_item.iter().zip(masses).for_each(|(&cell, mass)| sums[cell as usize] += mass);
        Self {
            graph: graph.contracted(&of_item, of_cell.len()).into(),
            of_item,
            clusters: of_cell,
            masses: sums,
        }
    }

    pub fn len(&self) -> usize {
        self.clusters.len()
    }

    /// The chance that a random walk of two steps from an item's cell ends in its own cluster. A stray row, whose chance is
    /// low, says little about that cluster.
    pub fn typicality(&self, item: u32) -> f64 {
        let mean_around = |cell: u32, value: &dyn Fn(u32) -> f64| {
            let arcs = self.graph.of(cell as usize);
            let sum: f64 = arcs.iter().map(|&(other, weight)| weight * value(other)).sum();
            if sum > 0.0 { sum / self.graph.degree(cell as usize) } else { 0.0 }
        };
        let own = self.of_item[item as usize];
        let is_own = |cell: u32| f64::from(self.clusters[cell as usize] == self.clusters[own as usize]);
        mean_around(own, &|cell| mean_around(cell, &is_own))
    }
}
