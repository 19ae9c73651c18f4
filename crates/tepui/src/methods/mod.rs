//! One module for each method, with its parameters, its fit and its result.
//!
//! Methods are built on the stages, from [`graph`](crate::graph) to [`clustering`](crate::clustering), and no stage knows of them.

pub mod blocks;
pub mod branches;
pub mod bubbles;
pub mod classify;
pub mod dbscan;
pub mod hdbscan;
pub mod optics;
pub mod outliers;
pub mod peaks;
pub mod projection;
pub mod smoothing;
