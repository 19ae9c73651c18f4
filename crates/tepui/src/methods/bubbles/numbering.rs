//! Cluster numbers that carry over from one clustering of a stream to the next.

use std::collections::{BTreeMap, BTreeSet};

use super::summary::coordinates;
use crate::clustering::Clustering;
use crate::data::{Points, plain_points};
use crate::{Monitor, Result};

/// A cluster inherits a number only if it shares this much of the smaller of the two.
const OVERLAP: f64 = 0.25;
/// So many numbers that are out of use are remembered.
const MAX_LAPSED: usize = 1024;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Numbering {
    /// The number of each current cluster.
    pub numbers: Vec<i32>,
    /// The lowest number that was never given.
    pub next: i32,
    /// Numbers whose clusters have merged or faded, latest last, and the densest place of each. A cluster
    /// that forms there again gets its number back.
    pub lapsed: Vec<i32>,
    pub places: Vec<f64>,
}

impl Numbering {
    pub fn first(clustering: &Clustering) -> Self {
        let next = clustering.clusters().len() as i32;
        Self { numbers: (0..next).collect(), next, ..Self::default() }
    }

    /// The numbers of `new`, where these are the numbers of `old`. The largest overlaps are matched first.
    pub fn carried(&self, old: &Clustering, new: &Clustering, monitor: &Monitor) -> Result<Self> {
        let space = new.hierarchy.graph.space()?;
        let (dim, mut shared) = (space.n_columns(), BTreeMap::<(usize, usize), f64>::new());
        for (bubble, before) in labels_of(old, &space.points, monitor)?.into_iter().enumerate() {
            if let (Ok(before), Ok(now)) = (before.try_into(), new.partition.labels[bubble].try_into()) {
                *shared.entry((before, now)).or_default() += space.masses()[bubble];
            }
        }
        let mut shared: Vec<_> = shared.into_iter().collect();
        shared.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (mut numbers, mut used) = (vec![-1; new.clusters().len()], BTreeSet::new());
        for ((before, now), mass) in shared {
            let enough = mass >= OVERLAP * old.clusters()[before].size.min(new.clusters()[now].size);
            if enough && numbers[now] == -1 && used.insert(self.numbers[before]) {
                numbers[now] = self.numbers[before];
            }
        }

        let (mut lapsed, mut places) = (self.lapsed.clone(), self.places.clone());
        for (number, bubble) in self.numbers.iter().zip(densest(old)).filter(|entry| !used.contains(entry.0))
        {
            lapsed.push(*number);
            places.extend(&coordinates(old.hierarchy.graph.space()?)[bubble * dim..][..dim]);
        }
        let homes = labels_of(new, &plain_points(places.clone(), dim), monitor)?;
        let mut kept = Vec::new();
        for (at, home) in homes.into_iter().enumerate().rev() {
            match usize::try_from(home).map(|home| &mut numbers[home]) {
                Ok(number @ -1) => *number = lapsed[at],
                _ if kept.len() < MAX_LAPSED => kept.push(at),
                _ => {}
            }
        }
        let mut next = self.next;
        for number in numbers.iter_mut().filter(|number| **number == -1) {
            (*number, next) = (next, next.saturating_add(1));
        }
        let places = kept.iter().rev().flat_map(|at| &places[at * dim..][..dim]).copied().collect();
        Ok(Self { numbers, next, lapsed: kept.iter().rev().map(|&at| lapsed[at]).collect(), places })
    }
}

/// The clusters that hold some points, before any noise is assigned.
fn labels_of(clustering: &Clustering, points: &Points, monitor: &Monitor) -> Result<Vec<i32>> {
    let ids: Vec<u32> = (0..points.len() as u32).collect();
    let places = clustering.hierarchy.place(points, &ids, monitor)?;
    Ok(places.into_iter().map(|at| clustering.cluster_at(at).map_or(-1, |label| label as i32)).collect())
}

/// For each cluster, its bubble of least core distance.
fn densest(clustering: &Clustering) -> Vec<usize> {
    let mut best = vec![(f64::INFINITY, 0); clustering.clusters().len()];
    for (bubble, (&label, &core)) in
        clustering.partition.labels.iter().zip(&*clustering.hierarchy.cores.reduced).enumerate()
    {
        if let Some(best) = best.get_mut(label as usize).filter(|best| core < best.0) {
            *best = (core, bubble);
        }
    }
    best.into_iter().map(|best| best.1).collect()
}
