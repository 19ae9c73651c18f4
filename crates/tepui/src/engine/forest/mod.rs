//! What every engine's spanning-tree pass shares: edges and their order, the forest that the neighbour lists give,
//! and bounds from its paths.

mod basins;
mod edge;
mod path_bounds;

pub(crate) use basins::Basins;
pub(crate) use edge::{Adjacent, Edge, keep_forest, merged, minimum_forest, sort, sort_here};
pub(crate) use path_bounds::PathBounds;
