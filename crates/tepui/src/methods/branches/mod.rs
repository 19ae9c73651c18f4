//! Branches within clusters: FLASC (Bot, Peeters, Liesenborgs and Aerts, 2025).
//!
//! A branch need not be a peak of density. It is a part of a cluster that comes apart from the rest when the rows nearest
//! to the cluster's centroid are taken away. So each cluster gets a second hierarchy, in which a row's *centrality*, one
//! over its distance from the centroid, takes the place of the radius.
//!
//! This method uses only the public stages, and so could live in another crate.

mod detector;
mod links;
mod result;

pub use detector::{BranchDetector, BranchGraph};
pub use result::{Branches, ClusterBranches};
