//! Graph smoothing: a layout of the k-nearest-neighbour graph in a few dimensions, in which embeddings cluster well.
//!
//! It plays the part of UMAP (McInnes et al. 2018), but has no random numbers, so its result depends on the data alone.

mod estimator;
mod layout;
mod saving;
mod spreading;

pub use estimator::{GraphSmoothing, Smoothing};
