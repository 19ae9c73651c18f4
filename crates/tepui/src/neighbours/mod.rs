//! The [`Space`]: items with masses, their distances, and exact searches among them.
//!
//! Everything in here works in reduced distances (see `Scale`), and breaks ties by item number, which
//! follows from content. So no result depends on row order or on the engine that found it.

mod affinity;
mod balls;
mod cores;
mod engine;
pub(crate) mod kd;
mod lists;
mod rows;
mod search;
mod space;
mod stretch;
mod sums;
pub(crate) mod tiles;

pub(crate) use affinity::{Affinity, PLAIN_NEIGHBOURS, PLAIN_STEEPNESS};
pub(crate) use balls::{Ball, Hit};
pub(crate) use cores::reaches;
pub(crate) use engine::Engine;
pub use engine::EngineChoice;
pub use lists::NeighbourLists;
pub(crate) use rows::Rows;
pub(crate) use search::{Collector, Nearest, Queries, is_higher};
pub use space::Space;
pub(crate) use space::no_usable_row;
pub(crate) use stretch::Stretch;
pub(crate) use sums::{Kernel, Summand};
