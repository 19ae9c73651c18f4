//! Density peaks: the parameters, and the choice of a cutoff.

use std::sync::Arc;

use super::centres::Centres;
use super::cutoff::cutoff_at;
use super::density::Density;
use super::prominence::SADDLE_NEIGHBOURS;
use super::result::Peaks;
use super::uphill::Uphill;
use crate::compare::{merit, quality, quality_neighbours};
use crate::data::{Data, Guidance, Metric};
use crate::error::{refuse, require};
use crate::graph::footprint::PEAKS_BYTES;
use crate::graph::{DensityGraph, GROUP_NEIGHBOURS, GraphParams};
use crate::params::{choices, parameters};
use crate::{Monitor, Result};

pub(crate) const USUAL_FRACTION: f64 = 0.02;
/// So many rows within the cutoff give a density to within 5%, and more would only cost time.
const MOST_NEAR: f64 = 400.0;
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
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub enum Cutoff {
    /// The distance that 2% of all pairs of rows are within. Beyond 20,000 distinct rows the share falls, so that a row
    /// keeps about 400 others within it, and the time in few dimensions stays linear.
    #[default]
    Usual,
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
    /// [`Cutoff::Usual`] by default.
    pub cutoff: Cutoff,
    /// For the k-nearest kernel, counting the row itself; 10 by default.
    pub min_samples: usize,
    /// Whether rows less dense than the densest of their cluster's border are noise. Off by default.
    pub halo: bool,
    /// Euclidean by default.
    pub metric: Metric,
}

parameters!(DensityPeaks { centres, kernel, cutoff, min_samples, halo, metric });

impl Default for DensityPeaks {
    fn default() -> Self {
        let (centres, kernel, halo, metric) = Default::default();
        Self { centres, kernel, cutoff: Cutoff::Usual, min_samples: 10, halo, metric }
    }
}

impl DensityPeaks {
    /// Clusters the rows. The guidance only chooses an automatic cutoff.
    pub fn fit(&self, data: &Data, guidance: Guidance, monitor: &Monitor) -> Result<Peaks> {
        self.check()?;
        guidance.check(data.n_rows())?;
        let min_samples = if self.kernel == DensityKernel::Knn { self.min_samples } else { 2 };
        let scored = if self.cutoff == Cutoff::Auto { quality_neighbours(data.n_rows() as f64) } else { 0 };
        let scored = scored.max(if self.centres == Centres::Auto {
            SADDLE_NEIGHBOURS.max(GROUP_NEIGHBOURS)
        } else {
            0
        });
        let params = GraphParams::new(self.metric, min_samples);
        let graph = DensityGraph::prepare(data, &params, scored.max(params.core_neighbours()), monitor)?;
        self.fit_graph(&graph, guidance, monitor)
    }

    /// The same for the rows of a graph, whose metric and neighbours it takes.
    pub fn fit_graph(&self, graph: &DensityGraph, guidance: Guidance, monitor: &Monitor) -> Result<Peaks> {
        self.check()?;
        if graph.source().resolution().is_some() {
            refuse!("density peaks need the rows themselves, not bubbles");
        }
        let (space, lists) = (graph.space()?, graph.lists(0, monitor)?);
        graph.reserve_per_row(PEAKS_BYTES)?;
        let peaks = |density: Density| {
            let uphill = Uphill::new(space, &lists, density.of_items(space, &lists, monitor)?, monitor)?;
            Peaks::new(graph, density, Arc::new(uphill), self.centres, self.halo, monitor)
        };
        let within = |cutoff| {
            peaks(if self.kernel == DensityKernel::Cutoff {
                Density::Count(cutoff)
            } else {
                Density::Gaussian(cutoff)
            })
        };
        match self.cutoff {
            _ if self.kernel == DensityKernel::Knn => peaks(Density::Nearest(self.min_samples)),
            Cutoff::Distance(cutoff) => within(cutoff),
            Cutoff::Usual => {
                within(cutoff_at(space, USUAL_FRACTION.min(MOST_NEAR / space.len() as f64), monitor)?)
            }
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
                        _ => merit(guided, quality(&peaks.partition, &lists, space.masses(), false)),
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

    /// Refuses bad parameters, before any rows are read.
    pub fn check(&self) -> Result<()> {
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
            Cutoff::Usual | Cutoff::Auto => {}
        }
        let has_cutoff =
            self.kernel != DensityKernel::Knn || matches!(self.cutoff, Cutoff::Usual | Cutoff::Fraction(_));
        require!(has_cutoff, "cutoff", "does not apply to kernel=\"knn\", which takes min_samples");
        require!(self.min_samples >= 2, "min_samples", "must be at least 2, got {}", self.min_samples);
        self.centres.check()
    }
}
