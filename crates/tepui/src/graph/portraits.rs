//! How clearly each cluster stands apart, and which rows are typical of it, from an equal sample of each.

use rayon::prelude::*;

use super::density_graph::DensityGraph;
use crate::data::count_clusters;
use crate::engine::Space;
use crate::error::refuse;
use crate::{Monitor, Result, memory};

/// The items that stand for a cluster. With a fixed number, more rows do not make touching clusters look apart.
const SAMPLE: usize = 30;
/// A third of the sample reaches across a border from well inside a cluster, but not from its far side.
const NEIGHBOURS: usize = 10;
const TYPICAL: usize = 3;
/// The memory for a cluster without rows. Every number up to the highest label gets a portrait.
const BYTES_PER_CLUSTER: f64 = 128.0;

/// What the distances say about one cluster.
#[derive(Debug, Clone, PartialEq)]
pub struct Portrait {
    /// From 0 to 1: among up to 30 rows of each cluster, the share of its rows' 10 nearest that are its own. Noise takes
    /// no part. It is NaN for a cluster without rows.
    pub distinctness: f64,
    /// Up to three distinct rows of that sample, those with the least sum of distances to the others first.
    pub typical_rows: Vec<usize>,
}

impl DensityGraph {
    /// A portrait of each cluster in any labelling of the fitted rows, where a negative label is noise.
    pub fn portraits(&self, labels: &[i32], monitor: &Monitor) -> Result<Vec<Portrait>> {
        if labels.len() != self.n_rows() {
            refuse!("there are {} labels for {} rows", labels.len(), self.n_rows());
        }
        let (space, count) = (self.space()?, count_clusters(labels));
        memory::reserve(BYTES_PER_CLUSTER * count as f64, "number the clusters from 0, without gaps")?;
        let first_rows = self.rows().first_rows(self.n_items());
        let label_of = |item: u32| labels.get(first_rows[item as usize] as usize).copied().unwrap_or(-1);
        let mut members = vec![Vec::new(); count];
        for item in 0..self.n_items() as u32 {
            members.get_mut(label_of(item) as usize).into_iter().for_each(|own| own.push(item));
        }
        let samples: Vec<Vec<u32>> = members.iter().map(|items| sample(items, self.masses())).collect();
        let distinctnesses = distinctnesses(space, &samples, label_of, monitor)?;
        let portrait = |(sample, distinctness): (&Vec<u32>, f64)| {
            let central = most_central(space, sample).map(|item| first_rows[item as usize] as usize);
            monitor.check().map(|()| Portrait { distinctness, typical_rows: central.collect() })
        };
        samples.par_iter().zip(distinctnesses).map(portrait).collect()
    }
}

/// Items at even steps of mass. Items are numbered by content, so the rows' order has no say.
fn sample(items: &[u32], masses: &[f64]) -> Vec<u32> {
    if items.len() <= SAMPLE {
        return items.to_vec();
    }
    let step = items.iter().map(|&item| masses[item as usize]).sum::<f64>() / SAMPLE as f64;
    let mut passed = step / 2.0;
    let crosses_a_step = |item: &u32| {
        let before = (passed / step).floor();
        passed += masses[*item as usize];
        (passed / step).floor() > before
    };
    items.iter().copied().filter(crosses_a_step).collect()
}

fn distinctnesses(
    space: &Space,
    samples: &[Vec<u32>],
    label_of: impl Fn(u32) -> i32,
    monitor: &Monitor,
) -> Result<Vec<f64>> {
    let mut all = samples.concat();
    all.sort_unstable();
    // For each cluster, the neighbours that are its own and those that were looked at.
    let mut counts = vec![[0.0; 2]; samples.len()];
    if all.len() > 1 {
        let (sampled, originals) = space.subset(&all, NEIGHBOURS);
        let lists = sampled.neighbour_lists(NEIGHBOURS, monitor)?;
        for (item, &original) in originals.iter().enumerate() {
            let label = label_of(original);
            for &other in lists.of(item).iter().take(samples[label as usize].len() - 1) {
                counts[label as usize][0] += f64::from(label_of(originals[other as usize]) == label);
                counts[label as usize][1] += 1.0;
            }
        }
    }
    // One pile of equal rows has only itself for neighbours.
    let share = |([own, all], sample): ([f64; 2], &Vec<u32>)| if sample.len() == 1 { 1.0 } else { own / all };
    Ok(counts.into_iter().zip(samples).map(share).collect())
}

fn most_central(space: &Space, sample: &[u32]) -> impl Iterator<Item = u32> + use<> {
    let mut sums = vec![0.0; sample.len()];
    for (a, &item) in sample.iter().enumerate() {
        for (b, &other) in sample[..a].iter().enumerate() {
            // A sparse graph of distances has infinite ones.
            let distance = space.distance(item, other).min(1e150);
            sums[a] += distance;
            sums[b] += distance;
        }
    }
    let mut ranked = Vec::from_iter(sums.into_iter().map(f64::to_bits).zip(sample.iter().copied()));
    ranked.sort_unstable();
    ranked.into_iter().take(TYPICAL).map(|(_, item)| item)
}
