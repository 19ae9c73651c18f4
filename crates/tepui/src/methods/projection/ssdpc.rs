//! SSDPC: the constraint projection, followed by density peaks.

use super::estimator::{ConstraintProjection, Projection};
use crate::data::{Data, Guidance, Metric};
use crate::methods::peaks::{DensityPeaks, Peaks};
use crate::params::parameters;
use crate::{Monitor, Result};

/// Semi-supervised density peaks: the constraint projection, then density peaks in its space.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Ssdpc {
    /// The clustering. Its metric is that of the rows as given, Euclidean or cosine.
    pub peaks: DensityPeaks,
    /// Keeps only this many of the best directions.
    pub n_components: Option<usize>,
}

parameters!(Ssdpc { peaks, n_components });

impl Ssdpc {
    /// The projection, and the clustering that follows it.
    pub fn steps(&self) -> (ConstraintProjection, DensityPeaks) {
        let projection = ConstraintProjection { n_components: self.n_components, metric: self.peaks.metric };
        (projection, DensityPeaks { metric: Metric::Euclidean, ..self.peaks })
    }

    /// Refuses bad parameters, before any rows are read.
    pub fn check(&self) -> Result<()> {
        let (projection, peaks) = self.steps();
        peaks.check().and_then(|()| projection.check())
    }

    /// Clusters the rows. New rows go through the projection, and then to [`Peaks::predict`].
    pub fn fit(&self, data: &Data, guidance: Guidance, monitor: &Monitor) -> Result<(Projection, Peaks)> {
        self.check()?;
        let (projection, peaks) = self.steps();
        let projection = projection.fit(data, guidance)?;
        let projected = projection.transform(data, monitor)?;
        Ok((projection, peaks.fit(&projected.data(data)?, guidance, monitor)?))
    }
}
