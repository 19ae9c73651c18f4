//! The minimum spanning tree under mutual reachability, and every smaller `min_samples` from it.

mod basins;
mod boruvka;
mod bubbles;
mod edge;
pub(crate) mod in_parts;
mod path_bounds;
mod pieces;
mod second_pass;
mod tree;

pub use bubbles::BubbleDistance;
pub(crate) use bubbles::Bubbles;
pub(crate) use edge::{Adjacent, Edge};
pub(crate) use pieces::pieces_within;
pub use tree::SpanningTree;
