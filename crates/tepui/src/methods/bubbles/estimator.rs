//! HDBSCAN* of a summary.

use super::source::BubbleParams;
use super::summary::{Form, Summary};
use super::trees::BubbleDistance;
use crate::clustering::Clustering;
use crate::data::{Data, Guidance};
use crate::error::require;
use crate::graph::DensityGraph;
use crate::methods::hdbscan::{Hdbscan, Size, Smooth, min_samples_unit};
use crate::params::parameters;
use crate::{Monitor, Result};

/// HDBSCAN* on data bubbles. The result is approximate, and its cost grows with the rows only linearly.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BubbleHdbscan {
    /// Its sizes count rows, not bubbles, and are automatic by default. The metric is Euclidean or cosine.
    pub hdbscan: Hdbscan,
    /// The most bubbles that stand for the rows; 10,000 by default.
    pub n_bubbles: usize,
    /// In a [`Stream`](crate::Stream), a row's weight halves with each so many later rows. `None` forgets nothing.
    pub half_life: Option<f64>,
    /// How distances are estimated from the bubbles.
    pub bubble_distance: BubbleDistance,
}

parameters!(BubbleHdbscan { hdbscan, n_bubbles, half_life, bubble_distance });

impl Default for BubbleHdbscan {
    fn default() -> Self {
        Self {
            hdbscan: Hdbscan { min_cluster_size: Size::Auto, ..Hdbscan::default() },
            n_bubbles: 10_000,
            half_life: None,
            bubble_distance: BubbleDistance::default(),
        }
    }
}

impl BubbleHdbscan {
    /// Refuses bad parameters, before any rows are read.
    pub fn check(&self) -> Result<()> {
        if let Some(rows) = self.half_life {
            require!(rows >= 1.0 && rows.is_finite(), "half_life", "must be at least 1 row, got {rows}");
        }
        require!(
            self.hdbscan.smooth != Smooth::Always,
            "smooth",
            "needs the rows themselves, and so no bubbles"
        );
        let shaping = self.hdbscan.shaping_parameter();
        require!(shaping.is_none(), shaping.unwrap_or_default(), "must keep its default with bubbles");
        self.hdbscan.check()?;
        BubbleParams { n_bubbles: self.n_bubbles, bubble_distance: self.bubble_distance }
            .check(&self.hdbscan.graph_params())
    }

    /// Summarises the rows in two passes, clusters the bubbles, and gives each row the results of the
    /// nearest. No row fades.
    pub fn fit(&self, data: &Data, guidance: Guidance, monitor: &Monitor) -> Result<Clustering> {
        self.check()?;
        guidance.check(data.n_rows())?;
        let summary = Summary::of(data, guidance.labels, self.n_bubbles, self.hdbscan.metric, monitor)?;
        let graph = self.graph(&summary, Some(data), monitor)?;
        self.select(&graph, Guidance { labels: None, ..guidance }, monitor)
    }

    /// Clusters a summary, guided by its class counts if it has any. The result has a row for each bubble;
    /// [`Clustering::predict`] labels the rows themselves.
    pub fn cluster(&self, summary: &Summary, monitor: &Monitor) -> Result<Clustering> {
        self.check()?;
        let graph = self.graph(summary, None, monitor)?;
        self.select(&graph, Guidance::default(), monitor)
    }

    pub(crate) fn form(&self) -> Result<Form> {
        Form::new(self.n_bubbles, self.hdbscan.metric)
    }

    fn graph(&self, summary: &Summary, data: Option<&Data>, monitor: &Monitor) -> Result<DensityGraph> {
        let mut params = self.hdbscan.graph_params();
        if self.hdbscan.effective_min_samples() == Size::Auto {
            params.max_min_samples *= min_samples_unit(summary.resolution());
        }
        DensityGraph::of_bubbles(summary, data, &params, self.bubble_distance, monitor)
    }

    fn select(&self, graph: &DensityGraph, guidance: Guidance, monitor: &Monitor) -> Result<Clustering> {
        let Hdbscan { min_cluster_size, selection, .. } = &self.hdbscan;
        let hierarchy = graph.best_hierarchy(
            self.hdbscan.effective_min_samples(),
            *min_cluster_size,
            selection,
            guidance,
            monitor,
        )?;
        hierarchy.clusters(selection, guidance, monitor)
    }
}
