//! Outlier scores, of the rows themselves or from their summary.

use crate::clustering::Clustering;
use crate::data::{Data, Guidance, Metric};
use crate::graph::{DensityGraph, GraphParams};
use crate::hierarchy::Hierarchy;
use crate::methods::bubbles::{BubbleDistance, Summary};
use crate::methods::hdbscan::Size;
use crate::params::parameters;
use crate::select::Selection;
use crate::{Monitor, Result};

/// Outlier scores by GLOSH.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct OutlierScores {
    /// The value of both sizes. By default a row's score is the higher of those at 16 and at 64, which
    /// finds both lone rows beside a dense cluster and small groups of outliers.
    pub min_samples: Size,
    /// Euclidean by default.
    pub metric: Metric,
}

parameters!(OutlierScores { min_samples, metric });

impl Default for OutlierScores {
    fn default() -> Self {
        Self { min_samples: Size::Auto, metric: Metric::default() }
    }
}

impl OutlierScores {
    /// Refuses bad parameters, before any rows are read.
    pub fn check(&self) -> Result<()> {
        GraphParams::new(self.metric, self.largest_size()).check()
    }

    fn largest_size(&self) -> usize {
        self.sizes(f64::INFINITY)[0]
    }

    /// The sizes that are pooled for rows of this total mass, the largest first.
    fn sizes(&self, mass: f64) -> Vec<usize> {
        match self.min_samples {
            Size::Fixed(size) => vec![size],
            Size::Auto => [64, 16].map(|size| size.min((mass as usize / 4).max(2))).into(),
        }
    }

    /// The score of each row, from 0 to 1; NaN for a row with a missing value.
    pub fn fit(&self, data: &Data, monitor: &Monitor) -> Result<Vec<f64>> {
        let params = GraphParams::new(self.metric, self.largest_size());
        let graph = DensityGraph::prepare(data, &params, params.core_neighbours(), monitor)?;
        let sizes = self.sizes(graph.total_mass());
        let scores = graph.walk(&sizes, monitor, |level, quiet| {
            Ok(Hierarchy::new(&graph, level, level.min_samples.max(2), quiet)?.outlier_scores())
        })?;
        Ok((0..graph.n_rows())
            .map(|row| scores.iter().map(|scores| scores[row]).fold(f64::NAN, f64::max))
            .collect())
    }

    /// Fits the bubbles.
    pub fn of_summary(
        &self,
        summary: &Summary,
        bubble_distance: BubbleDistance,
        monitor: &Monitor,
    ) -> Result<BubbleOutliers> {
        let params = GraphParams::new(self.metric, self.largest_size());
        let graph = DensityGraph::of_summary(summary, &params, bubble_distance, monitor)?;
        let fit = |size: usize| {
            graph.hierarchy(size, size.max(2), monitor)?.clusters(
                &Selection::default(),
                Guidance::default(),
                monitor,
            )
        };
        self.sizes(graph.total_mass()).into_iter().map(fit).collect::<Result<_>>().map(BubbleOutliers)
    }
}

/// [`OutlierScores`] fitted to a summary, to score its rows batch by batch. The scores are approximate.
#[derive(Debug, Clone)]
pub struct BubbleOutliers(Vec<Clustering>);

impl BubbleOutliers {
    /// The score of each row, from 0 to 1; NaN for a row with a missing value.
    pub fn scores(&self, data: &Data, monitor: &Monitor) -> Result<Vec<f64>> {
        self.0.iter().try_fold(vec![f64::NAN; data.n_rows()], |highest, clustering| {
            let scores = clustering.predict(data, monitor)?.outlier_scores;
            Ok(highest.into_iter().zip(scores).map(|(a, b)| a.max(b)).collect())
        })
    }
}
