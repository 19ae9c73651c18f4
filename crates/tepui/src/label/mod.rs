//! From trees and neighbour lists to a label for each item.

mod assign;
mod centres;
pub(crate) mod classes;
mod cut;
mod membership;
mod partition;
pub(crate) mod peaks;
mod placement;

pub(crate) use assign::{assign_noise, spread_along};
pub(crate) use centres::{centroids, exemplars, medoids};
pub(crate) use membership::Affinities;
pub use partition::Cluster;
pub(crate) use partition::Partition;
pub(crate) use placement::{Placement, place};
