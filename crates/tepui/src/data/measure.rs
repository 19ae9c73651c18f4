//! What some metrics need beside their name.

use std::sync::Arc;

/// A distance of your own between two rows, for [`Metric::Function`](super::Metric::Function).
///
/// It must give the same value whenever it is asked about the same two rows. An error ends the fit with its message.
pub type DistanceFunction = dyn Fn(&[f64], &[f64]) -> Result<f64, String> + Send + Sync;

/// The part of a metric that is given with the rows, by [`Data::measured_by`](super::Data::measured_by).
#[derive(Clone)]
pub enum Measure {
    /// For `seuclidean`, the variance of each column. For `mahalanobis`, the covariance matrix, row after row.
    Covariance(Vec<f64>),
    /// For `mahalanobis`, the inverse of that matrix.
    InverseCovariance(Vec<f64>),
    /// For `function`.
    Function(Arc<DistanceFunction>),
}

impl std::fmt::Debug for Measure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("Measure")
    }
}
