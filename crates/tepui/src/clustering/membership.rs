//! Soft membership: how near a row is to each cluster.

use std::borrow::Cow;

use super::partition::Cluster;
use crate::data::Points;
use crate::graph::{Queries, Space};
use crate::parallel::spread;
use crate::{Monitor, Result};

/// Distances to a cluster are taken to this many of its exemplars.
const LANDMARKS: usize = 8;
/// Among more clusters than this, a row has shares only in its own and in the nearest few. Shares in all of them would
/// take time quadratic in the rows, and the many far ones would together outweigh the near.
const MANY_CLUSTERS: usize = 256;
const NEAREST_CLUSTERS: usize = 16;

pub(crate) struct Affinities<'a> {
    space: &'a Space,
    clusters: &'a [Cluster],
    landmarks: Vec<Vec<u32>>,
    /// The number of each cluster, which all rows share where the clusters are few.
    all: Vec<u32>,
    /// Where the clusters are many: a space of one landmark for each, and the cluster of each of its items.
    middles: Option<(Space, Vec<u32>)>,
}

impl<'a> Affinities<'a> {
    pub fn new(space: &'a Space, clusters: &'a [Cluster], exemplars: &[Vec<u32>]) -> Self {
        let thin = |items: &Vec<u32>| spread(items.len(), LANDMARKS).map(|at| items[at]).collect();
        let middles = (clusters.len() > MANY_CLUSTERS).then(|| {
            let middle = |(items, cluster): (&Vec<u32>, u32)| Some((*items.get(items.len() / 2)?, cluster));
            let mut middles = Vec::from_iter(exemplars.iter().zip(0..).filter_map(middle));
            middles.sort_unstable();
            let (subset, items) =
                space.subset(&Vec::from_iter(middles.iter().map(|own| own.0)), NEAREST_CLUSTERS);
            (
                subset,
                items.iter().map(|&item| middles[middles.partition_point(|own| own.0 < item)].1).collect(),
            )
        });
        let all = (0..clusters.len() as u32).collect();
        Self { space, clusters, landmarks: exemplars.iter().map(thin).collect(), all, middles }
    }

    /// For each of the given points, the clusters that it may have a share in.
    pub fn near(&self, points: &Points, ids: &[u32], monitor: &Monitor) -> Result<Vec<Cow<'_, [u32]>>> {
        let Some((middles, cluster_of)) = &self.middles else {
            return Ok(vec![Cow::Borrowed(&self.all[..]); ids.len()]);
        };
        let found = middles.nearest(Queries::New(points), ids, NEAREST_CLUSTERS, monitor)?;
        Ok(found.iter().map(|near| near.iter().map(|near| cluster_of[near.1 as usize]).collect()).collect())
    }

    /// A row's shares in its own cluster and the `near` ones, given its label and the radius at which it becomes noise.
    ///
    /// Shares fall with the square of the distance to each cluster. The row's own cluster is at its
    /// radius, and no other is nearer than that, so the largest share is always the label's. They add up
    /// to the row's strength in the nearest cluster; what is left of 1 is its share in the noise.
    pub fn shares(&self, points: &Points, id: u32, label: i32, radius: f64, near: &[u32]) -> Vec<(u32, f64)> {
        let (own, radius) = (u32::try_from(label).ok(), radius.clamp(1e-150, 1e150));
        let distance = |cluster: u32| {
            if Some(cluster) == own {
                return (cluster, radius);
            }
            let nearest = points.least_between(id, &self.space.points, &self.landmarks[cluster as usize]);
            let distance = self.space.scale.expand(nearest);
            (cluster, distance.max(self.clusters[cluster as usize].outer_radius).max(radius * (1.0 + 1e-6)))
        };
        let mut shares =
            Vec::from_iter(near.iter().copied().chain(own.filter(|own| !near.contains(own))).map(distance));
        let closest = shares.iter().copied().min_by(|a, b| a.1.total_cmp(&b.1));
        let Some((nearest, least)) = closest.filter(|closest| closest.1.is_finite()) else {
            return Vec::new();
        };
        shares.iter_mut().for_each(|share| share.1 = (least / share.1).powi(2));
        let total: f64 = shares.iter().map(|share| share.1).sum();
        let scale = self.clusters[nearest as usize].strength(least).max(1e-100) / total;
        shares.iter_mut().for_each(|share| share.1 *= scale);
        shares
    }
}
