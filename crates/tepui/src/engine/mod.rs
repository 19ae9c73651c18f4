//! Searches among the items of a [`Space`], and the spanning-tree pass of each engine.
//!
//! `kd` serves few dimensions and `tiles` everything else; `gpu` takes over the tiles' dot products. These are exact,
//! and `approximate` is not. All of them work in reduced distances (see `Scale`), and break ties by item number, which follows from content. So no result depends
//! on the order of the rows or on the engine that found it. Later stages get at all this through `graph`.

mod approximate;
mod balls;
mod choice;
mod forest;
mod gpu;
pub(crate) mod kd;
mod lists;
mod search;
mod space;
mod spanning;
mod stored;
mod stretch;
mod sums;
pub(crate) mod tiles;

pub(crate) use approximate::{ApproximateSearch, joining_sample};
pub(crate) use balls::{Ball, NearestItem};
pub(crate) use choice::Engine;
pub use choice::EngineChoice;
pub(crate) use forest::{Adjacent, Basins, Edge, keep_forest, minimum_forest, sort};
pub(crate) use kd::MAX_LIST;
pub use lists::NeighbourLists;
pub(crate) use search::{Collector, Nearest, Queries, is_higher};
pub use space::Space;
pub(crate) use space::{DistinctRows, no_usable_row};
pub(crate) use stored::bridge_pieces;
pub(crate) use stretch::Stretch;
pub(crate) use sums::{Kernel, Summand};
pub(crate) use tiles::{
    Floors, Neighbour, chain, compact_blocks, dendrogram_order, neighbours_across, shortcuts,
};
