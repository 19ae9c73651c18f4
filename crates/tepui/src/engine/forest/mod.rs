//! What every engine's spanning-tree pass shares: edges and their order, the forest that the neighbour lists give,
//! and bounds from its paths.

mod basins;
mod edge;
mod path_bounds;
mod sorting;

pub(crate) use basins::Basins;
pub(crate) use edge::{Adjacent, Edge, keep_forest, merged, minimum_forest};
pub(crate) use path_bounds::PathBounds;
pub(crate) use sorting::{sort, sort_here};
