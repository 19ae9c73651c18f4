//! What a graph is fitted with.

use crate::Result;
use crate::data::Metric;
use crate::engine::EngineChoice;
use crate::error::require;
use crate::params::{Parameters, Params, choices, parameters};

choices! {
    /// How the density around a row is measured.
    CoreDistance as "core_distance" {
        /// The distance to the `min_samples`-th nearest row, the row itself being the first.
        #[default]
        Knn = "knn",
        /// A soft minimum of the distances to all rows. It ignores `min_samples`, and takes quadratic time.
        AllPoints = "all_points",
    }
}

choices! {
    /// How the nearest neighbours are found. Only dense rows of more than 32 columns, under the Euclidean, cosine or
    /// correlation metric, have an approximate search.
    Neighbors as "neighbors" {
        /// All of them.
        #[default]
        Exact = "exact",
        /// At least nine in ten of them, in about n log n time, from 4,096 distinct rows on.
        Approximate = "approximate",
        /// The same from 50,000 distinct rows on.
        Auto = "auto",
    }
}

/// What a graph is fitted with.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GraphParams {
    /// Euclidean by default.
    pub metric: Metric,
    /// The largest `min_samples` that the graph serves; 16 by default.
    pub max_min_samples: usize,
    /// The k-nearest distance by default.
    pub core_distance: CoreDistance,
    /// Exact by default.
    pub neighbors: Neighbors,
    #[doc(hidden)]
    pub engine: EngineChoice,
}

parameters!(GraphParams { metric, max_min_samples, core_distance, neighbors, engine });

impl Default for GraphParams {
    fn default() -> Self {
        Self {
            metric: Metric::default(),
            max_min_samples: 16,
            core_distance: CoreDistance::default(),
            neighbors: Neighbors::default(),
            engine: EngineChoice::default(),
        }
    }
}

impl GraphParams {
    pub(crate) fn new(metric: Metric, max_min_samples: usize) -> Self {
        Self { metric, max_min_samples, ..Self::default() }
    }

    /// The neighbours that the largest core distance spans, among rows of weight 1.
    pub(crate) fn core_neighbours(&self) -> usize {
        if self.core_distance == CoreDistance::Knn { self.max_min_samples.saturating_sub(1) } else { 0 }
    }

    pub(crate) fn searching(self, neighbors: Neighbors) -> Self {
        Self { neighbors, ..self }
    }

    /// Refuses bad parameters, before any rows are read.
    pub fn check(&self) -> Result<()> {
        let Self { metric, max_min_samples, core_distance, .. } = *self;
        require!(max_min_samples >= 1, "min_samples", "must be at least 1, got 0");
        require!(
            core_distance == CoreDistance::Knn || metric != Metric::Precomputed,
            "core_distance",
            "cannot be all_points with precomputed distances, since it needs a dimension"
        );
        metric.checked().map(drop)
    }
}

/// It never changes a result, so it is not a parameter.
impl Parameters for EngineChoice {
    fn read(&mut self, _: &'static str, _: &Params) -> Result<()> {
        Ok(())
    }

    fn write(&self, _: &'static str, _: &mut Params) {}
}
