//! Graph smoothing: a layout of the k-nearest-neighbour graph in a few dimensions, in which embeddings cluster well.
//!
//! It plays the part of UMAP (McInnes et al. 2018), but has no random numbers, so its result depends on the data alone.

mod estimator;
mod layout;
mod saving;
mod spreading;
mod wide_rows;

pub(crate) use estimator::check_components;
pub use estimator::{GraphSmoothing, Smoothing};
pub(crate) use wide_rows::is_wide;
pub use wide_rows::natural_metric;
