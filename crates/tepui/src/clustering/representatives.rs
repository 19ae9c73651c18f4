//! What stands for a cluster: its exemplars, its centroid and its medoid.

use rayon::prelude::*;

use super::partition::{Cluster, Partition};
use crate::data::{Data, Metric, PairedRows, Points, Vectors, count_clusters};
use crate::error::{refuse, require};
use crate::graph::{DensityGraph, Space};
use crate::hierarchy::CondensedTree;
use crate::parallel::{spread, tabulate};
use crate::{Monitor, Result};

/// Up to this many items a medoid is exact. Beyond it, the time would be quadratic.
const EXACT_MEDOID: usize = 2048;

/// The items of each cluster.
fn members(partition: &Partition, keep: impl Fn(usize) -> bool) -> Vec<Vec<u32>> {
    let mut members = vec![Vec::new(); partition.clusters.len()];
    for (item, &label) in
        partition.labels.iter().enumerate().filter(|&(item, &label)| label >= 0 && keep(item))
    {
        members[label as usize].push(item as u32);
    }
    members
}

/// The items of each cluster that stay to the end of one of its leaves: its peaks of density. A cluster
/// that was cut out may hold no whole leaf, and then has its densest items.
pub(crate) fn exemplars(partition: &Partition, tree: &CondensedTree) -> Vec<Vec<u32>> {
    let mut densest = vec![f64::INFINITY; partition.clusters.len()];
    for (exit, &label) in tree.exits.iter().zip(&partition.labels).filter(|item| *item.1 >= 0) {
        densest[label as usize] = densest[label as usize].min(exit.radius);
    }
    members(partition, |item| {
        let (exit, label) = (tree.exits[item], partition.labels[item] as usize);
        let node = &tree.nodes[exit.node as usize];
        (node.is_leaf && exit.radius == node.death) || exit.radius == densest[label]
    })
}

/// Each cluster's mean row, weighted by `weight`, one after the other. Under cosine and correlation that
/// is the mean of unit rows, and under haversine the place beneath the mean.
pub(crate) fn centroids(
    partition: &Partition,
    space: &Space,
    weight: impl Fn(u32) -> f64 + Sync,
) -> Result<Vec<f64>> {
    if space.metric == Metric::Precomputed {
        refuse!("precomputed distances have no centroids; use the medoids");
    }
    let centroid = |items: &Vec<u32>| {
        let width = if let Points::Vectors(vectors) = &*space.points { vectors.dim } else { space.n_columns };
        let (mut mean, mut row) = (vec![0.0; width], vec![0.0; width]);
        let total: f64 = items.iter().map(|&item| weight(item)).sum();
        for &item in items {
            let mut add = |(column, value): (usize, f64)| mean[column] += value * weight(item) / total;
            match &*space.points {
                Points::Vectors(vectors) | Points::Paired(PairedRows { rows: vectors, .. }) => {
                    vectors.read_row(item as usize, &mut row);
                    row.iter().copied().enumerate().for_each(add);
                }
                Points::Sparse(rows) => {
                    rows.row(item as usize).for_each(|entry| add((entry.0 as usize, entry.1)))
                }
                Points::Bits(bits) => {
                    for (index, &word) in bits.row(item as usize).iter().enumerate() {
                        crate::simd::set_bits(word).for_each(|bit| add((64 * index + bit, 1.0)));
                    }
                }
                Points::Matrix(_) | Points::Graph(_) => {}
            }
        }
        if let Points::Vectors(Vectors { whitening: Some(whitening), .. }) = &*space.points {
            whitening.undo(&mut mean);
        }
        match (space.metric, &mean[..]) {
            (Metric::Haversine, &[x, y, z]) => vec![libm::atan2(z, libm::hypot(x, y)), libm::atan2(y, x)],
            _ => mean,
        }
    };
    Ok(members(partition, |_| true).par_iter().flat_map_iter(centroid).collect())
}

impl DensityGraph {
    /// Each item's distance from the weighted mean of the items that share its label; infinite for the label -1. Labels
    /// count up from 0.
    pub fn distances_to_centroids(&self, labels: &[i32], weights: &[f64]) -> Result<Vec<f64>> {
        let (space, n_items) = (self.space()?, self.n_items());
        let count = count_clusters(labels);
        let fits = labels.len() == n_items && weights.len() == n_items && count <= self.n_rows();
        require!(
            fits,
            "labels",
            "must count up from 0, with a label and a weight for each of {n_items} items"
        );
        if matches!(*space.points, Points::Bits(_)) || space.metric == Metric::Jaccard {
            refuse!("a mean of sets is no set, so it has no {} distance", space.metric.name());
        }
        let partition = Partition { labels: labels.to_vec(), clusters: vec![Cluster::default(); count] };
        let means = centroids(&partition, space, |item| weights[item as usize].max(f64::MIN_POSITIVE))?;
        if means.is_empty() {
            return Ok(vec![f64::INFINITY; n_items]);
        }
        let means = Data::dense(&means[..], space.n_columns)?;
        let (points, usable) = space.read(&means)?;
        let distances = tabulate(n_items, |item| match usable.get(labels[item] as usize) {
            Some(true) => space.scale.expand(points.between(labels[item] as u32, &space.points, item as u32)),
            _ => f64::INFINITY,
        });
        points.check().map(|()| distances)
    }
}

/// The item of each cluster with the least weighted sum of distances to the others. In a large cluster
/// the candidates are halved again and again, against ever more of the others.
pub(crate) fn medoids(
    partition: &Partition,
    space: &Space,
    weight: impl Fn(u32) -> f64 + Sync,
    monitor: &Monitor,
) -> Result<Vec<u32>> {
    let medoid = |items: &Vec<u32>| {
        let budget =
            if items.len() <= EXACT_MEDOID { items.len().pow(2) } else { (16 * items.len()).max(1 << 19) };
        let mut candidates = items.clone();
        loop {
            let sample = spread(items.len(), budget / candidates.len());
            let others: Vec<(u32, f64)> = sample.map(|at| (items[at], weight(items[at]))).collect();
            let cost = |&item: &u32| {
                let sum: f64 =
                    others.iter().map(|other| other.1 * space.distance(item, other.0).min(1e150)).sum();
                monitor.check().map(|()| (sum.to_bits(), item))
            };
            let mut ranked: Vec<(u64, u32)> = candidates.par_iter().map(cost).collect::<Result<_>>()?;
            ranked.sort_unstable();
            if others.len() == items.len() {
                return Ok(ranked[0].1);
            }
            candidates = ranked[..ranked.len().div_ceil(2)].iter().map(|entry| entry.1).collect();
        }
    };
    members(partition, |_| true).par_iter().map(medoid).collect()
}
