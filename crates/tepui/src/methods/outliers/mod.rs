//! Outlier scores: the default one, which a fitted [`Outliers`] also gives to new rows, and GLOSH (Campello et al. 2015).
//!
//! The default score compares each row with a fixed sample of the fitted rows, so its time is linear and its model is
//! small. It takes four measures, and a row is as unusual as its most unusual measure:
//!
//! | Measure | Finds | File |
//! |---|---|---|
//! | Isolation | Lone rows, and groups of up to about a tenth of the rows | `neighbourhoods` |
//! | Local ratio | Rows beside a cluster that is much denser than they are | `neighbourhoods` |
//! | Extremeness | One or two wild values among ordinary ones | `references` |
//! | Mahalanobis distance | Ordinary values in a combination that does not occur | `covariance` |
//!
//! The constants were chosen on the first half of the benchmark's outlier sets, and on generated outliers of each kind.

mod calibration;
mod covariance;
mod estimator;
mod glosh;
mod neighbourhoods;
mod reasons;
mod references;
mod result;
mod sample;
mod saving;
mod scales;

pub use estimator::{Contamination, OutlierDetector};
pub use glosh::{BubbleOutliers, OutlierScores};
pub use reasons::{Blamed, Reasons};
pub use result::Outliers;
pub use sample::OutlierSample;
