//! SSDPC: the constraint projection, followed by density peaks.

use super::estimator::{ConstraintProjection, Projection};
use crate::data::{Data, Guidance, Metric};
use crate::methods::peaks::{DensityPeaks, Peaks};
use crate::{Monitor, Result};

/// Semi-supervised density peaks: the constraint projection, then density peaks in its space.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Ssdpc {
    /// The clustering. Its metric is that of the rows as given, Euclidean or cosine.
    pub peaks: DensityPeaks,
    /// Keeps only this many of the best directions.
    pub n_components: Option<usize>,
}

impl Ssdpc {
    /// Clusters the rows. New rows go through the projection, and then to [`Peaks::predict`].
    pub fn fit(&self, data: &Data, guidance: Guidance, monitor: &Monitor) -> Result<(Projection, Peaks)> {
        self.peaks.check()?;
        let projection = ConstraintProjection { n_components: self.n_components, metric: self.peaks.metric }
            .fit(data, guidance)?;
        let projected = projection.transform(data, monitor)?;
        let peaks = DensityPeaks { metric: Metric::Euclidean, ..self.peaks }.fit(
            &projected.data(data)?,
            guidance,
            monitor,
        )?;
        Ok((projection, peaks))
    }
}
