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

const ROWS_PER_TASK: usize = 1024;

/// The results of new rows. A row with a missing value gets -1, 0, NaN and NaN.
#[derive(Debug, Clone, PartialEq)]
pub struct Prediction {
    /// The cluster of each row, or -1.
    pub labels: Vec<i32>,
    /// How firmly each row is in its cluster.
    pub probabilities: Vec<f64>,
    /// The GLOSH score of each row.
    pub outlier_scores: Vec<f64>,
    /// How unlike all the fitted rows each row is, from 0 to 1.
    pub novelty: Vec<f64>,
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
    /// alive there, unless it is [too novel](Self::max_novelty). A row equal to a fitted one takes that row's results.
    pub fn predict(&self, data: &Data, monitor: &Monitor) -> Result<Prediction> {
        let tree = self.hierarchy.condense(monitor)?;
        let (strength, judged) = (self.strength(), self.judging(data));
        let places = self.place(data, monitor)?.1;
        Ok(Prediction {
            labels: tabulate(places.len(), |row| places[row].map(&judged).map_or(-1, |at| self.label(at))),
            probabilities: tabulate(places.len(), |row| places[row].map(&judged).map_or(0.0, &strength)),
            outlier_scores: tabulate(places.len(), |row| places[row].map_or(f64::NAN, |at| glosh(tree, at))),
            novelty: tabulate(places.len(), |row| places[row].map_or(f64::NAN, |at| at.novelty)),
        })
    }

    /// For each new row, the fitted row through which it joins the tree, or -1.
    pub fn connecting_rows(&self, data: &Data, monitor: &Monitor) -> Result<Vec<i32>> {
        let (places, first_rows) = (self.place(data, monitor)?.1, self.hierarchy.first_rows());
        let row_of = |at: Option<Placement>| Some(*first_rows.get(at?.host as usize)? as i32);
        Ok(places.into_iter().map(|at| row_of(at).unwrap_or(-1)).collect())
    }

    /// Each row's share in each cluster, row after row, for new rows or else for the fitted ones.
    ///
    /// The largest share is the label's. A row's shares add up to at most 1; the rest is its share in the noise.
    pub fn membership(&self, data: Option<&Data>, monitor: &Monitor) -> Result<Vec<f64>> {
        let width = self.clusters().len();
        self.memberships(data, width, 0.0, monitor, |shares, target| {
            shares.iter().for_each(|&(cluster, share)| target[cluster as usize] = share);
        })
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
            for &(cluster, share) in shares {
                let place = top.partition_point(|held| held.1 >= share);
                if place < k {
                    top[place..].rotate_right(1);
                    top[place] = (cluster as i32, share);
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
        keep: impl Fn(&[(u32, f64)], &mut [T]) + Sync,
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
            let targets = table.chunks_exact_mut(width.max(1));
            let mut located =
                Vec::from_iter(targets.zip(rows).filter_map(|own| Some((own.0, own.1.as_ref()?))));
            // Rows that lie together share their search and their landmarks. Those of weight 0 have points of their own.
            located.par_sort_unstable_by_key(|own| (std::ptr::from_ref(own.1.0).addr(), own.1.2.host));
            located.par_chunks_mut(ROWS_PER_TASK).try_for_each(|located| {
                for alike in located.chunk_by_mut(|a, b| std::ptr::eq(a.1.0, b.1.0)) {
                    let ids = Vec::from_iter(alike.iter().map(|own| own.1.1));
                    let near = affinities.near(alike[0].1.0, &ids, &monitor.quiet())?;
                    for ((target, (points, id, at)), near) in alike.iter_mut().zip(near) {
                        keep(
                            &affinities.shares(points, *id, self.label(*at), exit_radius(*at), &near),
                            target,
                        );
                    }
                }
                monitor.advance(located.len())
            })?;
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
        let ((points, places), judged) = (self.place(data, monitor)?, self.judging(data));
        then(&tabulate(places.len(), |row| places[row].map(|at| (&points, row as u32, judged(at)))))
    }

    /// The points of new rows, and the place in the tree of each that can be used.
    fn place<'a>(&self, data: &'a Data, monitor: &Monitor) -> Result<(Points<'a>, Vec<Option<Placement>>)> {
        let graph = &self.hierarchy.graph;
        let (points, usable) = graph.space()?.read(data)?;
        let (ids, novelty) =
            (indices_where(usable.len(), |row| usable[row]), graph.novelty_of(data, monitor)?);
        let mut places = vec![None; usable.len()];
        for (&id, at) in ids.iter().zip(self.hierarchy.place(&points, &ids, &novelty, monitor)?) {
            places[id as usize] = Some(at);
        }
        Ok((points, places))
    }

    /// Applies the limit on novelty that holds for `data`. A row beyond it gets an infinite novelty and any other gets
    /// 0, so that no later test against the model's own limit changes the outcome.
    fn judging(&self, data: &Data) -> impl Fn(Placement) -> Placement + Sync + Send {
        let limit = data.novelty_limit(self.max_novelty());
        move |at| Placement { novelty: if at.novelty > limit { f64::INFINITY } else { 0.0 }, ..at }
    }
}
