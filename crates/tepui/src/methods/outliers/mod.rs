//! Outlier scores by GLOSH (Campello et al. 2015).

mod glosh;

pub use glosh::{BubbleOutliers, OutlierScores};
