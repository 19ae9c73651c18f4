//! Cluster numbers that carry over from one clustering of a stream to the next.

use std::collections::BTreeSet;

use super::summary::coordinates;
use crate::clustering::{Clustering, Numbering, Overlaps, inherited};
use crate::data::{Points, plain_points};
use crate::graph::Novelty;
use crate::{Monitor, Result};

/// So many numbers that are out of use are remembered.
const MAX_LAPSED: usize = 1024;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct History {
    pub current: Numbering,
    /// Numbers whose clusters have merged or faded, latest last, and the densest place of each. A cluster
    /// that forms there again gets its number back.
    pub lapsed: Vec<i32>,
    pub places: Vec<f64>,
}

impl History {
    pub fn first(clustering: &Clustering) -> Self {
        Self { current: Numbering::first(clustering.clusters().len()), ..Self::default() }
    }

    /// The numbers of `new`, where these are the numbers of `old`.
    pub fn carried(&self, old: &Clustering, new: &Clustering, monitor: &Monitor) -> Result<Self> {
        let space = new.hierarchy.graph.space()?;
        let (dim, mut overlaps) = (space.n_columns(), Overlaps::default());
        overlaps.add(
            &labels_of(old, &space.points, monitor)?,
            &new.partition.labels,
            Some(space.masses()),
        )?;
        let size = |clustering: &Clustering, label: i32| clustering.clusters()[label as usize].size;
        let related = overlaps.related(|before, after| size(old, before).min(size(new, after)));
        let mut numbers = inherited(&related, new.clusters().len());
        self.current.apply(&mut numbers);
        let used = BTreeSet::from_iter(numbers.iter().copied());

        let (mut lapsed, mut places) = (self.lapsed.clone(), self.places.clone());
        for (number, bubble) in
            self.current.numbers.iter().zip(densest(old)).filter(|entry| !used.contains(entry.0))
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
        let mut current = Numbering { numbers, next: self.current.next };
        current.complete();
        let places = kept.iter().rev().flat_map(|at| &places[at * dim..][..dim]).copied().collect();
        Ok(Self { current, lapsed: kept.iter().rev().map(|&at| lapsed[at]).collect(), places })
    }
}

/// The clusters that hold some points, before any noise is assigned.
fn labels_of(clustering: &Clustering, points: &Points, monitor: &Monitor) -> Result<Vec<i32>> {
    let ids: Vec<u32> = (0..points.len() as u32).collect();
    let places = clustering.hierarchy.place(points, &ids, &Novelty::Ignored, monitor)?;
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
