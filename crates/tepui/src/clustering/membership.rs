//! Soft membership: how near a row is to each cluster.

use super::partition::Cluster;
use crate::data::Points;
use crate::graph::Space;
use crate::parallel::spread;

/// Distances to a cluster are taken to this many of its exemplars.
const LANDMARKS: usize = 8;

pub(crate) struct Affinities<'a> {
    space: &'a Space,
    clusters: &'a [Cluster],
    landmarks: Vec<Vec<u32>>,
}

impl<'a> Affinities<'a> {
    pub fn new(space: &'a Space, clusters: &'a [Cluster], exemplars: &[Vec<u32>]) -> Self {
        let thin = |items: &Vec<u32>| spread(items.len(), LANDMARKS).map(|at| items[at]).collect();
        Self { space, clusters, landmarks: exemplars.iter().map(thin).collect() }
    }

    /// Writes a row's share in each cluster, given its label and the radius at which it becomes noise.
    ///
    /// Shares fall with the square of the distance to each cluster. The row's own cluster is at its
    /// radius, and no other is nearer than that, so the largest share is always the label's. They add up
    /// to the row's strength in the nearest cluster; what is left of 1 is its share in the noise.
    pub fn write(&self, points: &Points, id: u32, label: i32, radius: f64, shares: &mut [f64]) {
        let own = usize::try_from(label).ok();
        let radius = radius.clamp(1e-150, 1e150);
        for ((share, cluster), landmarks) in shares.iter_mut().zip(self.clusters).zip(&self.landmarks) {
            let nearest = landmarks.iter().map(|&item| points.between(id, &self.space.points, item));
            let distance = self.space.scale.expand(nearest.fold(f64::INFINITY, f64::min));
            *share = distance.max(cluster.outer_radius).max(radius * (1.0 + 1e-6));
        }
        own.into_iter().for_each(|own| shares[own] = radius);
        let Some(nearest) = (0..shares.len()).min_by(|&a, &b| shares[a].total_cmp(&shares[b])) else {
            return;
        };
        let least = shares[nearest];
        if least.is_infinite() {
            return shares.fill(0.0);
        }
        shares.iter_mut().for_each(|share| *share = (least / *share).powi(2));
        let scale = self.clusters[nearest].strength(least).max(1e-100) / shares.iter().sum::<f64>();
        shares.iter_mut().for_each(|share| *share *= scale);
    }
}
