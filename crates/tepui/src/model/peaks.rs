//! Density peaks: the parameters, the decision graph, and the clusters picked from it.

use std::sync::Arc;

use super::estimators::graph_params;
use super::{DensityGraph, Guidance};
use crate::compare::{quality, quality_neighbours};
use crate::data::{NONE, Points};
use crate::error::{choices, require};
use crate::label::Partition;
use crate::label::peaks::{
    Centres, Density, SADDLE_NEIGHBOURS, Uphill, cutoff_at, follow, halo_levels, nearest_denser, prominent,
    rough_cutoff,
};
use crate::neighbours::Queries;
use crate::parallel::indices_where;
use crate::{Data, Metric, Monitor, Result};

const USUAL_FRACTION: f64 = 0.02;
/// The shares of all pairs that an automatic cutoff is chosen from. The earlier wins a tie.
const FRACTIONS: [f64; 5] = [USUAL_FRACTION, 0.01, 0.04, 0.005, 0.08];

choices! {
    /// How the density of a row is measured.
    DensityKernel as "kernel" {
        /// The sum over the other rows of `exp(-(d/cutoff)²)`.
        #[default]
        Gaussian = "gaussian",
        /// The number of other rows nearer than the cutoff.
        Cutoff = "cutoff",
        /// One over the distance to the `min_samples`-th nearest row. Only this one takes less than quadratic time.
        Knn = "knn",
    }
}

/// The radius of the Gaussian and cutoff kernels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cutoff {
    /// The distance that this share of all pairs of rows are within.
    Fraction(f64),
    /// This distance.
    Distance(f64),
    /// The share, from 0.5% to 8%, whose clusters score best: by the labels and pairs if there are any.
    Auto,
}

/// Clustering by density peaks.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DensityPeaks {
    /// Automatic by default.
    pub centres: Centres,
    /// Gaussian by default.
    pub kernel: DensityKernel,
    /// 2% of all pairs by default.
    pub cutoff: Cutoff,
    /// For the k-nearest kernel, counting the row itself; 10 by default.
    pub min_samples: usize,
    /// Whether rows less dense than the densest of their cluster's border are noise. Off by default.
    pub halo: bool,
    /// Euclidean by default.
    pub metric: Metric,
}

impl Default for DensityPeaks {
    fn default() -> Self {
        let (centres, kernel, halo, metric) = Default::default();
        Self { centres, kernel, cutoff: Cutoff::Fraction(USUAL_FRACTION), min_samples: 10, halo, metric }
    }
}

impl DensityPeaks {
    /// Clusters the rows. The guidance only chooses an automatic cutoff.
    pub fn fit(&self, data: &Data, guidance: Guidance, monitor: &Monitor) -> Result<Peaks> {
        self.check()?;
        guidance.check(data.n_rows())?;
        let min_samples = if self.kernel == DensityKernel::Knn { self.min_samples } else { 2 };
        let scored = if self.cutoff == Cutoff::Auto { quality_neighbours(data.n_rows() as f64) } else { 0 };
        let scored = scored.max(if self.centres == Centres::Auto { SADDLE_NEIGHBOURS } else { 0 });
        let graph = DensityGraph::prepare(data, &graph_params(self.metric, min_samples), scored, monitor)?;
        let (space, lists) = (graph.space(), graph.lists(0, monitor)?);
        let peaks = |density: Density| {
            let uphill = Uphill::new(space, &lists, density.of_items(space, &lists, monitor)?, monitor)?;
            Peaks::new(&graph, density, Arc::new(uphill), self.centres, self.halo, monitor)
        };
        let within = |cutoff| {
            peaks(if self.kernel == DensityKernel::Cutoff {
                Density::Count(cutoff)
            } else {
                Density::Gaussian(cutoff)
            })
        };
        match self.cutoff {
            _ if self.kernel == DensityKernel::Knn => peaks(Density::Nearest(min_samples)),
            Cutoff::Distance(cutoff) => within(cutoff),
            Cutoff::Fraction(fraction) => within(cutoff_at(space, fraction, monitor)?),
            Cutoff::Auto => {
                let (known, lists) = (
                    guidance.by_item(graph.rows())?,
                    graph.lists(quality_neighbours(graph.total_mass()), monitor)?,
                );
                let rated = |fraction| {
                    let peaks = within(cutoff_at(space, fraction, monitor)?)?;
                    let guided = known.flat_score(&peaks.partition.labels);
                    // Left to itself, a good cutoff is one that makes its centres stand out.
                    let merit = match (guided, peaks.gap) {
                        (None, Some(gap)) => gap,
                        _ => super::sweep::merit(guided, quality(&peaks.partition, &lists, space.masses())),
                    };
                    Ok((merit, peaks))
                };
                let better = |best: (f64, Peaks), &fraction| {
                    rated(fraction).map(|next: (f64, Peaks)| if next.0 > best.0 { next } else { best })
                };
                Ok(FRACTIONS[1..].iter().try_fold(rated(FRACTIONS[0])?, better)?.1)
            }
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        match self.cutoff {
            Cutoff::Fraction(share) => require!(
                share > 0.0 && share <= 1.0,
                "neighbor_fraction",
                "must be above 0 and at most 1, got {share}"
            ),
            Cutoff::Distance(cutoff) => require!(
                (1e-150..=1e150).contains(&cutoff),
                "cutoff",
                "must be from 1e-150 to 1e150, got {cutoff}"
            ),
            Cutoff::Auto => {}
        }
        let has_cutoff = self.kernel != DensityKernel::Knn || matches!(self.cutoff, Cutoff::Fraction(_));
        require!(has_cutoff, "cutoff", "does not apply to kernel=\"knn\", which takes min_samples");
        require!(self.min_samples >= 2, "min_samples", "must be at least 2, got {}", self.min_samples);
        self.centres.check()
    }
}

/// The decision graph, and the clusters of one choice of centres. Equal rows share all their values.
#[derive(Debug, Clone)]
pub struct Peaks {
    pub(super) graph: DensityGraph,
    pub(super) density: Density,
    pub(super) uphill: Arc<Uphill>,
    /// By label.
    pub(super) centres: Vec<u32>,
    pub(super) partition: Partition,
    /// By label, the density below which a row is noise; 0 without the halo.
    pub(super) halo_levels: Vec<f64>,
    pub(super) guests: Vec<Climb>,
    /// How far automatic centres stand out.
    pub(super) gap: Option<f64>,
}

/// A row's density, and the item that it follows, at the distance `delta`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Climb {
    density: f64,
    delta: f64,
    leader: u32,
}

impl Peaks {
    fn new(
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
            None => {
                let radius = density.cutoff().unwrap_or_else(|| rough_cutoff(graph.space(), USUAL_FRACTION));
                let (centres, gap) = prominent(&uphill, &*graph.lists(SADDLE_NEIGHBOURS, monitor)?, radius);
                (centres, Some(gap))
            }
        };
        let mut peaks = Self { gap, ..Self::around(graph, density, centres, uphill, monitor)? };
        if halo {
            peaks.halo_levels =
                halo_levels(graph.space(), &peaks.uphill, density, &peaks.partition, monitor)?;
        }
        Ok(peaks)
    }

    pub(super) fn around(
        graph: &DensityGraph,
        density: Density,
        mut centres: Vec<u32>,
        uphill: Arc<Uphill>,
        monitor: &Monitor,
    ) -> Result<Self> {
        let partition = follow(&uphill, &centres, graph.space().masses());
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
        peaks.guests = peaks.climb(guests, &(0..guests.len() as u32).collect::<Vec<_>>(), monitor)?;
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
        let first_rows = self.graph.rows().first_rows(self.graph.space().len());
        self.centres.iter().map(|&centre| first_rows[centre as usize] as usize).collect()
    }

    /// The cutoff distance, unless the kernel is the k-nearest one.
    pub fn cutoff(&self) -> Option<f64> {
        self.density.cutoff()
    }

    /// A new row follows the nearest fitted row that is denser, or else the nearest of all.
    pub fn predict(&self, data: &Data, monitor: &Monitor) -> Result<Vec<i32>> {
        let (points, usable) = self.graph.space().read(data)?;
        let (ids, mut labels) = (indices_where(usable.len(), |row| usable[row]), vec![-1; usable.len()]);
        ids.iter()
            .zip(self.climb(&points, &ids, monitor)?)
            .for_each(|(&row, climb)| labels[row as usize] = self.label(climb));
        Ok(labels)
    }

    fn of_item(&self, item: usize) -> Climb {
        Climb { density: self.uphill.densities[item], delta: self.uphill.deltas[item], leader: item as u32 }
    }

    fn by_row<T: Copy + Send + Sync>(&self, value: impl Fn(Climb) -> T + Sync, missing: T) -> Vec<T> {
        self.graph.rows().spread(|item| value(self.of_item(item)), |guest| value(self.guests[guest]), missing)
    }

    fn label(&self, climb: Climb) -> i32 {
        let label = self.partition.labels.get(climb.leader as usize).copied().unwrap_or(-1);
        if self.halo_levels.get(label as usize).is_some_and(|&level| climb.density >= level) {
            label
        } else {
            -1
        }
    }

    fn climb(&self, points: &Points, ids: &[u32], monitor: &Monitor) -> Result<Vec<Climb>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let (space, queries) = (self.graph.space(), Queries::New(points));
        let (distances, nearest): (Vec<f64>, Vec<u32>) =
            space.closest(queries, ids, |_, _| true, monitor)?.into_iter().unzip();
        let densities = self.density.of_new_rows(space, queries, ids, &distances, monitor)?;
        let denser = nearest_denser(space, &self.uphill, queries, (ids, &densities), monitor)?;
        let climb = |at: usize| match (space.scale.expand(distances[at]), denser[at]) {
            (0.0, _) => self.of_item(nearest[at] as usize),
            (delta, NONE) => Climb { density: densities[at], delta, leader: nearest[at] },
            (_, leader) => {
                let delta = space.scale.expand(points.between(ids[at], &space.points, leader));
                Climb { density: densities[at], delta, leader }
            }
        };
        Ok((0..ids.len()).map(climb).collect())
    }
}
