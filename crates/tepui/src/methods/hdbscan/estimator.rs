//! The parameters of HDBSCAN*, and its fit.

use super::ladder::MIN_SAMPLES_TRIED;
use super::size::Size;
use super::smoothed::Smooth;
use crate::clustering::{Clustering, assigning};
use crate::data::{Data, Guidance, Metric};
use crate::error::require;
use crate::graph::{
    CoreDistance, DensityGraph, FEWEST_ROWS, GROUP_NEIGHBOURS, GraphParams, Neighbors, PLAIN_NEIGHBOURS,
    typical,
};
use crate::hierarchy::{Hierarchy, check_alpha, check_cluster_size, check_persistence};
use crate::methods::smoothing::{GraphSmoothing, check_components};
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
    /// Distances between rows are divided by this, and core distances are not; 1 by default.
    pub alpha: f64,
    /// Clusters of less [persistence](Hierarchy::with_persistence) are left out of the hierarchy; 0 by default.
    pub persistence: f64,
    /// How flat clusters are taken from the hierarchy.
    pub selection: Selection,
    /// Off by default. [`metric`](Self::metric) describes the rows as given either way.
    pub smooth: Smooth,
    /// The dimensions of the layout that smoothing makes, from 1 to 32; 8 by default.
    pub n_components: usize,
    /// `None`, the default, is [`Neighbors::Auto`] for a smoothed fit, and otherwise exact.
    pub neighbors: Option<Neighbors>,
}

parameters!(Hdbscan {
    min_cluster_size,
    min_samples,
    metric,
    core_distance,
    alpha,
    persistence as "cluster_selection_persistence",
    selection,
    smooth,
    n_components,
    neighbors
});

impl Default for Hdbscan {
    fn default() -> Self {
        let (min_samples, metric, core_distance, selection, smooth) = Default::default();
        let n_components = GraphSmoothing::default().n_components;
        Self {
            min_cluster_size: Size::Fixed(5),
            min_samples,
            metric,
            core_distance,
            alpha: 1.0,
            persistence: 0.0,
            selection,
            smooth,
            n_components,
            neighbors: None,
        }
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
        check_components(self.n_components)?;
        check_alpha(self.alpha)?;
        check_persistence(self.persistence)?;
        if let Some(name) = self.shaping_parameter() {
            require!(
                !self.is_automatic() && self.selection.n_clusters.is_none() && self.smooth != Smooth::Always,
                name,
                "needs numbers for min_cluster_size and min_samples, and neither n_clusters nor smoothing"
            );
        }
        self.graph_params().check()
    }

    /// `min_samples`, or else `min_cluster_size`.
    pub(crate) fn effective_min_samples(&self) -> Size {
        self.min_samples.unwrap_or(self.min_cluster_size)
    }

    /// Whether either size is automatic.
    pub(crate) fn is_automatic(&self) -> bool {
        self.min_cluster_size == Size::Auto || self.min_samples == Some(Size::Auto)
    }

    /// The name of a given parameter that acts on the tree of exact HDBSCAN* alone.
    pub(crate) fn shaping_parameter(&self) -> Option<&'static str> {
        let given = [
            ("alpha", self.alpha != 1.0),
            ("cluster_selection_persistence", self.persistence != 0.0),
            ("cluster_selection_epsilon_max", self.selection.epsilon_max.is_some()),
        ];
        given.into_iter().find(|own| own.1).map(|own| own.0)
    }

    pub(crate) fn graph_params(&self) -> GraphParams {
        let max_min_samples = match self.effective_min_samples() {
            Size::Fixed(min_samples) => min_samples,
            Size::Auto => MIN_SAMPLES_TRIED[MIN_SAMPLES_TRIED.len() - 1],
        };
        let params = GraphParams::new(self.metric, max_min_samples).searching(self.search());
        GraphParams { core_distance: self.core_distance, ..params }
    }

    /// The search of this fit, once [smoothing is decided](Self::suited_to).
    pub fn search(&self) -> Neighbors {
        self.neighbors.unwrap_or(if self.smooth == Smooth::Always {
            Neighbors::Auto
        } else {
            Neighbors::Exact
        })
    }

    /// The `min_samples` and `min_cluster_size` that give the clusters of this fit's hierarchy again.
    pub fn sizes_giving(&self, hierarchy: &Hierarchy) -> [Size; 2] {
        if hierarchy.is_automatic() {
            return [self.effective_min_samples(), self.min_cluster_size];
        }
        [hierarchy.min_samples(), hierarchy.min_cluster_size()].map(Size::Fixed)
    }

    /// The neighbours to list from the start, so that the selection needs no second search.
    pub(crate) fn neighbours(&self) -> usize {
        let needs_groups = self.is_automatic() || self.selection.n_clusters.is_some();
        assigning(self.selection.assign_noise).max(if needs_groups { GROUP_NEIGHBOURS } else { 0 })
    }

    /// Clusters the rows.
    pub fn fit(&self, data: &Data, guidance: Guidance, monitor: &Monitor) -> Result<Clustering> {
        self.check()?;
        guidance.check(data.n_rows())?;
        if self.smooths(data) {
            return self.smoothed_hierarchy(data, monitor)?.clusters(&self.selection, guidance, monitor);
        }
        let min_samples = self.effective_min_samples();
        let mut params = self.graph_params();
        let is_guided = guidance.labels.is_some() || guidance.constraints.is_some();
        let guides_afterwards = is_guided && self.selection.guides_afterwards();
        if min_samples == Size::Auto && (guides_afterwards || !is_guided) {
            // The automatic size counts rows of a typical weight, and a larger one would take in many more.
            let row_mass = data.weights.map_or(1.0, |weights| typical(weights).min(1.0));
            params.max_min_samples = (FEWEST_ROWS as f64 * row_mass).ceil() as usize;
        }
        let neighbours = self.neighbours().max(if guides_afterwards { PLAIN_NEIGHBOURS } else { 0 });
        let graph = DensityGraph::search(data, &params, neighbours, monitor)?;
        let hierarchy =
            graph.best_hierarchy(min_samples, self.min_cluster_size, &self.selection, guidance, monitor)?;
        let hierarchy = hierarchy.with_alpha(self.alpha, monitor)?.with_persistence(self.persistence)?;
        hierarchy.clusters(&self.selection, guidance, monitor)
    }
}
