//! The parameters of HDBSCAN*, and its fit.

use super::auto::MIN_SAMPLES_TRIED;
use super::size::Size;
use crate::clustering::{Clustering, assigning};
use crate::compare::quality_neighbours;
use crate::data::{Data, Guidance, Metric};
use crate::graph::{CoreDistance, DensityGraph, GraphParams};
use crate::hierarchy::check_cluster_size;
use crate::params::parameters;
use crate::select::Selection;
use crate::{Monitor, Result};

/// HDBSCAN*, optionally guided by labels or constraints. The defaults are scikit-learn's.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hdbscan {
    /// The fewest rows that make a cluster; 5 by default.
    pub min_cluster_size: Size,
    /// The number of rows, itself included, that a row's core distance reaches. `None` follows `min_cluster_size`.
    pub min_samples: Option<Size>,
    /// Euclidean by default.
    pub metric: Metric,
    /// The k-nearest distance by default.
    pub core_distance: CoreDistance,
    /// How flat clusters are taken from the hierarchy.
    pub selection: Selection,
}

parameters!(Hdbscan { min_cluster_size, min_samples, metric, core_distance, selection });

impl Default for Hdbscan {
    fn default() -> Self {
        let (min_samples, metric, core_distance, selection) = Default::default();
        Self { min_cluster_size: Size::Fixed(5), min_samples, metric, core_distance, selection }
    }
}

impl Hdbscan {
    /// The defaults of the command line, which leave both sizes to the data.
    pub fn automatic() -> Self {
        Self { min_cluster_size: Size::Auto, min_samples: Some(Size::Auto), ..Self::default() }
    }

    /// Refuses bad parameters, before any rows are read.
    pub fn check(&self) -> Result<()> {
        if let Size::Fixed(size) = self.min_cluster_size {
            check_cluster_size(size)?;
        }
        self.selection.check()?;
        self.graph_params().check()
    }

    pub(crate) fn graph_params(&self) -> GraphParams {
        let max_min_samples = match self.min_samples.unwrap_or(self.min_cluster_size) {
            Size::Fixed(min_samples) => min_samples,
            Size::Auto => MIN_SAMPLES_TRIED[MIN_SAMPLES_TRIED.len() - 1],
        };
        GraphParams { core_distance: self.core_distance, ..GraphParams::new(self.metric, max_min_samples) }
    }

    /// Clusters the rows.
    pub fn fit(&self, data: &Data, guidance: Guidance, monitor: &Monitor) -> Result<Clustering> {
        self.check()?;
        guidance.check(data.n_rows())?;
        let min_samples = self.min_samples.unwrap_or(self.min_cluster_size);
        let scored =
            if self.min_cluster_size == Size::Auto { quality_neighbours(data.n_rows() as f64) } else { 0 };
        let graph = DensityGraph::prepare(
            data,
            &self.graph_params(),
            scored.max(assigning(self.selection.assign_noise)),
            monitor,
        )?;
        let hierarchy =
            graph.best_hierarchy(min_samples, self.min_cluster_size, &self.selection, guidance, monitor)?;
        hierarchy.clusters(&self.selection, guidance, monitor)
    }
}
