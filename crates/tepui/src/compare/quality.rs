//! How good a clustering is, without labels, in time linear in the neighbour lists.

use rayon::prelude::*;

use crate::clustering::Partition;
use crate::graph::NeighbourLists;
use crate::parallel::{RUN, runs};

/// The charge for an arc that leaves its cluster, next to a gain of 1 for an arc that stays.
const LEAK: f64 = 2.0;
/// The penalty on the logarithm of the number of clusters. Without it, large clusters break up as rows are added.
const FRAGMENTATION: f64 = 0.03;

/// How many nearest rows the score looks at, for data of the given mass.
pub(crate) fn quality_neighbours(total_mass: f64) -> usize {
    ((total_mass.sqrt() / 2.0) as usize).clamp(7, 15).min((total_mass - 1.0).max(1.0) as usize)
}

/// The modularity of the clusters on the graph from each row to its nearest others, less charges for arcs
/// that leave a cluster and for the number of clusters. At most 1; -3, below all else, without clusters.
///
/// Equal rows are each other's nearest, but `summarised` rows differ, so their arcs lead to the items around theirs.
pub(crate) fn quality(
    partition: &Partition,
    lists: &NeighbourLists,
    masses: &[f64],
    summarised: bool,
) -> f64 {
    if partition.clusters.is_empty() {
        return -3.0;
    }
    let total: f64 = masses.iter().sum();
    let (k, labels) =
        (quality_neighbours(if summarised { masses.len() as f64 } else { total }), &partition.labels);
    let unit_masses = masses.iter().all(|&mass| mass == 1.0);
    let arcs_inside = |item: usize| {
        let list = &lists.of(item)[..k.min(lists.of(item).len())];
        let stays = |other: u32| labels[other as usize] == labels[item];
        if unit_masses || summarised {
            return masses[item] * list.iter().filter(|&&other| stays(other)).count() as f64;
        }
        let mut inside = (masses[item] - 1.0).clamp(0.0, k as f64);
        let mut left = k as f64 - inside;
        for &other in list {
            let taken = masses[other as usize].min(left);
            (inside, left) = (inside + if stays(other) { taken } else { 0.0 }, left - taken);
        }
        inside * masses[item]
    };
    let in_run =
        |items: std::ops::Range<usize>| items.filter(|&item| labels[item] >= 0).map(arcs_inside).sum::<f64>();
    let sums: Vec<f64> = runs(labels.len(), RUN).map(in_run).collect();
    let inside = sums.iter().sum::<f64>() / (total * k as f64);
    let shares = partition.clusters.iter().map(|cluster| cluster.size / total);
    let (covered, chance) = (shares.clone().sum::<f64>(), shares.map(|share| share * share).sum::<f64>());
    inside
        - chance
        - LEAK * (covered - inside)
        - FRAGMENTATION * inside * libm::log(partition.clusters.len() as f64)
}

/// The weight of [`quality`] beside the score from labels and pairs. It breaks the many ties that a few labels leave.
const UNGUIDED_SHARE: f64 = 0.25;

/// What clusterings of the same rows are ranked by.
pub(crate) fn merit(guided: Option<f64>, quality: f64) -> f64 {
    guided.unwrap_or(0.0) + UNGUIDED_SHARE * quality
}
