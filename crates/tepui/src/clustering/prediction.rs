//! New rows, and soft membership.

use rayon::prelude::*;

use super::membership::Affinities;
use super::representatives::exemplars;
use super::result::Clustering;
use crate::data::{Data, Points};
use crate::error::require;
use crate::graph::Placement;
use crate::hierarchy::glosh;
use crate::parallel::{indices_where, tabulate};
use crate::{Monitor, Result, memory};

/// The results of new rows. A row with a missing value gets -1, 0 and NaN.
#[derive(Debug, Clone, PartialEq)]
pub struct Prediction {
    /// The cluster of each row, or -1.
    pub labels: Vec<i32>,
    /// How firmly each row is in its cluster.
    pub probabilities: Vec<f64>,
    /// The GLOSH score of each row.
    pub outlier_scores: Vec<f64>,
}

/// Each row's `k` largest memberships, largest first, row after row.
#[derive(Debug, Clone, PartialEq)]
pub struct TopMemberships {
    /// How many there are for each row: as asked, or the number of clusters if that is less.
    pub k: usize,
    /// The clusters; -1 where the share is 0.
    pub clusters: Vec<i32>,
    /// Their shares.
    pub shares: Vec<f64>,
}

/// For each row: its point, if it has one, and its place in the tree.
type Located<'a> = Option<(&'a Points<'a>, u32, Placement)>;

impl Clustering {
    /// A new row joins the fitted tree at its least mutual reachability, and takes the cluster that is
    /// alive there. A row equal to a fitted one takes that row's results.
    pub fn predict(&self, data: &Data, monitor: &Monitor) -> Result<Prediction> {
        let tree = self.hierarchy.condense(monitor)?;
        let strength = self.strength();
        self.locate(Some(data), monitor, |rows| {
            let place = |row: usize| rows[row].map(|row| row.2);
            Ok(Prediction {
                labels: tabulate(rows.len(), |row| place(row).map_or(-1, |at| self.label(at))),
                probabilities: tabulate(rows.len(), |row| place(row).map_or(0.0, &strength)),
                outlier_scores: tabulate(rows.len(), |row| place(row).map_or(f64::NAN, |at| glosh(tree, at))),
            })
        })
    }

    /// Each row's share in each cluster, row after row, for new rows or else for the fitted ones.
    ///
    /// The largest share is the label's. A row's shares add up to at most 1; the rest is its share in the noise.
    pub fn membership(&self, data: Option<&Data>, monitor: &Monitor) -> Result<Vec<f64>> {
        let width = self.clusters().len();
        self.memberships(data, width, 0.0, monitor, |shares, target| target.copy_from_slice(shares))
    }

    /// The `k` largest shares of [`membership`](Self::membership), in memory that does not grow with the clusters.
    pub fn top_memberships(
        &self,
        data: Option<&Data>,
        k: usize,
        monitor: &Monitor,
    ) -> Result<TopMemberships> {
        require!(k >= 1, "top_k", "must be at least 1, got 0");
        let k = k.min(self.clusters().len());
        let top = self.memberships(data, k, (-1, 0.0), monitor, |shares, top| {
            for (cluster, &share) in (0..).zip(shares) {
                let place = top.partition_point(|held| held.1 >= share);
                if place < k {
                    top[place..].rotate_right(1);
                    top[place] = (cluster, share);
                }
            }
        })?;
        let (clusters, shares) = top.into_iter().unzip();
        Ok(TopMemberships { k, clusters, shares })
    }

    fn memberships<T: Copy + Send + Sync>(
        &self,
        data: Option<&Data>,
        width: usize,
        empty: T,
        monitor: &Monitor,
        keep: impl Fn(&[f64], &mut [T]) + Sync,
    ) -> Result<Vec<T>> {
        self.hierarchy.build(monitor)?;
        let (space, exit_radius) = (self.hierarchy.graph.space()?, self.exit_radius());
        let affinities =
            Affinities::new(space, self.clusters(), &exemplars(&self.partition, self.hierarchy.condensed()));
        self.locate(data, monitor, |rows| {
            memory::reserve(
                rows.len() as f64 * (width * size_of::<T>()) as f64,
                "ask for each row's top few only",
            )?;
            let mut table = vec![empty; rows.len() * width];
            monitor.begin("membership", rows.len())?;
            table.par_chunks_mut(256 * width.max(1)).zip(rows.par_chunks(256)).try_for_each(
                |(table, rows)| {
                    let mut shares = vec![0.0; self.clusters().len()];
                    for (target, row) in table.chunks_exact_mut(width).zip(rows) {
                        if let Some((points, id, at)) = *row {
                            affinities.write(points, id, self.label(at), exit_radius(at), &mut shares);
                            keep(&shares, target);
                        }
                    }
                    monitor.advance(rows.len())
                },
            )?;
            Ok(table)
        })
    }

    pub(super) fn locate<T>(
        &self,
        data: Option<&Data>,
        monitor: &Monitor,
        then: impl FnOnce(&[Located]) -> Result<T>,
    ) -> Result<T> {
        let (hierarchy, space) = (&self.hierarchy, self.hierarchy.graph.space()?);
        let Some(data) = data else {
            let rows = hierarchy.graph.rows();
            let of_item =
                |row, item| Some((&*space.points, item as u32, hierarchy.place_of(row, item as u32)));
            let of_guest = |guest: usize| Some((&rows.guest_points, guest as u32, hierarchy.guests[guest]));
            return then(&rows.spread_by_row(of_item, of_guest, None));
        };
        let (points, usable) = space.read(data)?;
        let ids = indices_where(usable.len(), |row| usable[row]);
        let mut rows = vec![None; usable.len()];
        for (&id, at) in ids.iter().zip(hierarchy.place(&points, &ids, monitor)?) {
            rows[id as usize] = Some((&points, id, at));
        }
        then(&rows)
    }
}
