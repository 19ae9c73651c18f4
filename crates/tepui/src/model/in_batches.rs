//! What a file that is read in batches needs of a summary, beyond its clusters.

use super::estimators::graph_params;
use crate::data::{Labels, check_labels};
use crate::{
    Clustering, Data, DensityGraph, Guidance, Monitor, OutlierScores, Result, Selection, Stream, Summary,
};

/// [`OutlierScores`] fitted to a summary, to score its rows batch by batch. The scores are approximate.
#[derive(Debug, Clone)]
pub struct BubbleOutliers(Vec<Clustering>);

impl OutlierScores {
    /// Fits the bubbles.
    pub fn of_summary(&self, summary: &Summary, monitor: &Monitor) -> Result<BubbleOutliers> {
        let graph =
            DensityGraph::of_summary(summary, &graph_params(self.metric, self.largest_size()), monitor)?;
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

impl BubbleOutliers {
    /// The score of each row, from 0 to 1; NaN for a row with a missing value.
    pub fn scores(&self, data: &Data, monitor: &Monitor) -> Result<Vec<f64>> {
        self.0.iter().try_fold(vec![f64::NAN; data.n_rows()], |highest, clustering| {
            let scores = clustering.predict(data, monitor)?.outlier_scores;
            Ok(highest.into_iter().zip(scores).map(|(a, b)| a.max(b)).collect())
        })
    }
}

impl Stream {
    /// Like [`push`](Self::push), but passes over the rows that have a missing value.
    pub fn push_usable(&mut self, data: &Data, labels: Option<&Labels>, monitor: &Monitor) -> Result<()> {
        labels.map_or(Ok(()), |labels| check_labels(labels, data.n_rows()))?;
        let (mut kept, form) = (Vec::new(), self.params().form()?);
        form.each_batch(data, |first, batch| {
            kept.extend((first..).zip(&batch.usable).filter(|row| *row.1).map(|row| row.0));
            Ok(())
        })?;
        if kept.len() == data.n_rows() {
            return self.push(data, labels, monitor);
        }
        let weights =
            Vec::from_iter(kept.iter().map(|&row| data.weights.map_or(1.0, |weights| weights[row])));
        if weights.iter().all(|&weight| weight == 0.0) {
            return Ok(());
        }
        let (features, width) = (data.features()?, data.n_columns());
        let mut values = vec![0.0; kept.len() * width];
        kept.iter()
            .zip(values.chunks_exact_mut(width))
            .for_each(|(&row, target)| features.read_row(row, target));
        let labels = labels.map(|labels| Vec::from_iter(kept.iter().map(|&row| labels[row])));
        self.push(&Data::dense(&values[..], width)?.weighted(&weights)?, labels.as_deref(), monitor)
    }
}
