//! The decision graph of density peaks, and the clusters picked from it.

use std::sync::Arc;

use super::centres::{Centres, follow, halo_levels};
use super::cutoff::rough_cutoff;
use super::density::Density;
use super::estimator::USUAL_FRACTION;
use super::prominence::{SADDLE_NEIGHBOURS, prominent};
use super::uphill::{Uphill, nearest_denser};
use crate::clustering::Partition;
use crate::data::{Data, NONE, Points};
use crate::graph::{DensityGraph, NOVELTY_NEIGHBOURS, Nearest, Novelty, Queries};
use crate::parallel::indices_where;
use crate::{Monitor, Result};

/// The decision graph, and the clusters of one choice of centres. Equal rows share all their values.
#[derive(Debug, Clone)]
pub struct Peaks {
    pub(crate) graph: DensityGraph,
    pub(crate) density: Density,
    pub(crate) uphill: Arc<Uphill>,
    /// By label.
    pub(crate) centres: Vec<u32>,
    pub(crate) partition: Partition,
    /// By label, the density below which a row is noise; 0 without the halo.
    pub(crate) halo_levels: Vec<f64>,
    pub(crate) guests: Vec<Climb>,
    /// How far automatic centres stand out.
    pub(crate) gap: Option<f64>,
}

/// The results of rows under density peaks. A row with a missing value gets -1, and otherwise NaN.
#[derive(Debug, Clone, PartialEq)]
pub struct PeakPrediction {
    /// The cluster of each row, or -1.
    pub labels: Vec<i32>,
    /// The density of each row among the fitted ones.
    pub densities: Vec<f64>,
    /// Each row's distance to the nearest denser fitted row. A new row that has none takes the nearest of all.
    pub deltas: Vec<f64>,
    /// How unlike all the fitted rows each row is, from 0 to 1.
    pub novelty: Vec<f64>,
}

/// A row's place in the decision graph, and the item whose cluster it takes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Climb {
    density: f64,
    delta: f64,
    host: u32,
    novelty: f64,
}

impl Peaks {
    pub(crate) fn new(
        graph: &DensityGraph,
        density: Density,
        uphill: Arc<Uphill>,
        centres: Centres,
        halo: bool,
        monitor: &Monitor,
    ) -> Result<Self> {
        monitor.begin("clusters", 1)?;
        let (centres, gap) = match centres.pick(&uphill) {
            Some(centres) => (centres, None),
            None if !graph.has_groups(monitor)? => (uphill.ranked_by(|item| uphill.densities[item], 1), None),
            None => {
                let radius = match density.cutoff() {
                    Some(cutoff) => cutoff,
                    None => rough_cutoff(graph.space()?, USUAL_FRACTION),
                };
                let (centres, gap) = prominent(&uphill, &*graph.lists(SADDLE_NEIGHBOURS, monitor)?, radius);
                (centres, Some(gap))
            }
        };
        let mut peaks = Self { gap, ..Self::around(graph, density, centres, uphill, monitor)? };
        if halo {
            peaks.halo_levels =
                halo_levels(graph.space()?, &peaks.uphill, density, &peaks.partition, monitor)?;
        }
        Ok(peaks)
    }

    pub(crate) fn around(
        graph: &DensityGraph,
        density: Density,
        mut centres: Vec<u32>,
        uphill: Arc<Uphill>,
        monitor: &Monitor,
    ) -> Result<Self> {
        let partition = follow(&uphill, &centres, graph.masses());
        centres.sort_unstable_by_key(|&centre| partition.labels[centre as usize]);
        let halo_levels = vec![0.0; centres.len()];
        let mut peaks = Self {
            graph: graph.clone(),
            density,
            uphill,
            centres,
            partition,
            halo_levels,
            guests: Vec::new(),
            gap: None,
        };
        let guests = &graph.rows().guest_points;
        let ids = Vec::from_iter(0..guests.len() as u32);
        peaks.guests =
            peaks.climb(guests, &ids, &graph.novelty_of_guests(monitor)?, graph.max_novelty(), monitor)?;
        Ok(peaks)
    }

    /// Other centres on the same decision graph. No density or delta is computed again.
    pub fn with_centres(&self, centres: Centres, halo: bool, monitor: &Monitor) -> Result<Self> {
        centres.check()?;
        Self::new(&self.graph, self.density, self.uphill.clone(), centres, halo, monitor)
    }

    /// The graph that this came from.
    pub fn graph(&self) -> &DensityGraph {
        &self.graph
    }

    /// The cluster of each row, numbered from the largest down; -1 in the halo, if that was asked for.
    pub fn labels(&self) -> Vec<i32> {
        self.by_row(|climb| self.label(climb), -1)
    }

    /// The density of each row; NaN for a row with a missing value.
    pub fn densities(&self) -> Vec<f64> {
        self.by_row(|climb| climb.density, f64::NAN)
    }

    /// Each row's distance to the nearest denser one. The densest has its largest distance.
    pub fn deltas(&self) -> Vec<f64> {
        self.by_row(|climb| climb.delta, f64::NAN)
    }

    /// The row at the centre of each cluster.
    pub fn centres(&self) -> Vec<usize> {
        let first_rows = self.graph.rows().first_rows(self.graph.n_items());
        self.centres.iter().map(|&centre| first_rows[centre as usize] as usize).collect()
    }

    /// The cutoff distance, unless the kernel is the k-nearest one.
    pub fn cutoff(&self) -> Option<f64> {
        self.density.cutoff()
    }

    /// A new row takes the cluster of the nearest fitted row. It does not go on to a denser one, since a row
    /// that is denser than its own centre would find that only in another cluster. A [foreign](crate::graph::FOREIGN) row is noise.
    pub fn predict(&self, data: &Data, monitor: &Monitor) -> Result<Vec<i32>> {
        Ok(self.place(data, monitor)?.labels)
    }

    /// The labels of [`predict`](Self::predict), and where the rows lie in the decision graph.
    pub fn place(&self, data: &Data, monitor: &Monitor) -> Result<PeakPrediction> {
        let (points, usable) = self.graph.space()?.read(data)?;
        let ids = indices_where(usable.len(), |row| usable[row]);
        let (novelty, limit) =
            (self.graph.novelty_of(data, monitor)?, data.novelty_limit(self.graph.max_novelty()));
        let missing = Climb { density: f64::NAN, delta: f64::NAN, host: NONE, novelty: f64::NAN };
        let mut climbs = vec![missing; usable.len()];
        ids.iter()
            .zip(self.climb(&points, &ids, &novelty, limit, monitor)?)
            .for_each(|(&row, climb)| climbs[row as usize] = climb);
        let (labels, densities, deltas, novelty) = climbs
            .into_iter()
            .map(|climb| (self.label(climb), climb.density, climb.delta, climb.novelty))
            .collect();
        Ok(PeakPrediction { labels, densities, deltas, novelty })
    }

    fn of_item(&self, item: usize) -> Climb {
        Climb {
            density: self.uphill.densities[item],
            delta: self.uphill.deltas[item],
            host: item as u32,
            novelty: 0.0,
        }
    }

    fn by_row<T: Copy + Send + Sync>(&self, value: impl Fn(Climb) -> T + Sync, missing: T) -> Vec<T> {
        self.graph.rows().spread(|item| value(self.of_item(item)), |guest| value(self.guests[guest]), missing)
    }

    fn label(&self, climb: Climb) -> i32 {
        let label = self.partition.labels.get(climb.host as usize).copied().unwrap_or(-1);
        if self.halo_levels.get(label as usize).is_some_and(|&level| climb.density >= level) {
            label
        } else {
            -1
        }
    }

    /// A row whose novelty is above `limit` gets no host.
    fn climb(
        &self,
        points: &Points,
        ids: &[u32],
        novelty: &Novelty,
        limit: f64,
        monitor: &Monitor,
    ) -> Result<Vec<Climb>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let (space, queries) = (self.graph.space()?, Queries::New(points));
        let closest = |id: u32, nearest: Nearest| {
            let nearest = nearest.finish();
            let first = nearest.first().copied().filter(|first| first.0.is_finite());
            (first.unwrap_or((f64::INFINITY, NONE)), novelty.of(id, &nearest))
        };
        let found = space.search(queries, ids, monitor, |_| Nearest::new(NOVELTY_NEIGHBOURS), closest)?;
        let ((distances, nearest), novelty): ((Vec<f64>, Vec<u32>), Vec<f64>) = found.into_iter().unzip();
        let densities = self.density.of_new_rows(space, queries, ids, &distances, monitor)?;
        let denser = nearest_denser(space, &self.uphill, queries, (ids, &densities), monitor)?;
        let climb = |at: usize| {
            let (host, novelty) = (if novelty[at] > limit { NONE } else { nearest[at] }, novelty[at]);
            match (space.scale.expand(distances[at]), denser[at]) {
                (0.0, _) => Climb { host, novelty, ..self.of_item(nearest[at] as usize) },
                (delta, NONE) => Climb { density: densities[at], delta, host, novelty },
                (_, denser) => {
                    let delta = space.scale.expand(points.between(ids[at], &space.points, denser));
                    Climb { density: densities[at], delta, host, novelty }
                }
            }
        };
        Ok((0..ids.len()).map(climb).collect())
    }
}
