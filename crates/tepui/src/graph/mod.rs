//! The first stage: items and their distances, neighbour lists, and minimum spanning trees under mutual reachability.
//!
//! A [`DensityGraph`] holds them for every `min_samples` up to a maximum (CORE-SG; Neto et al.). The stages speak of
//! *items*: distinct rows, each with the mass of the rows that equal it.

mod affinity;
mod approximate;
mod cores;
mod density_graph;
mod exact;
pub(crate) mod footprint;
mod given;
mod grid;
mod groups;
mod kneighbors;
mod leaders;
mod levels;
mod novelty;
mod params;
mod placement;
mod portraits;
mod saving;
mod smoother;
mod source;
mod tree;
mod weighted_lists;

pub(crate) use crate::engine::{
    Adjacent, Ball, Collector, DistinctRows, Edge, Kernel, Nearest, NearestItem, Neighbour, Queries, Stretch,
    Summand, chain, compact_blocks, dendrogram_order, is_higher, keep_forest, minimum_forest,
    neighbours_across, no_usable_row, shortcuts, sort,
};
pub(crate) use crate::engine::{ApproximateSearch, joining_sample};
pub use crate::engine::{EngineChoice, NeighbourLists, Space};
pub(crate) use affinity::{Affinity, PLAIN_NEIGHBOURS, PLAIN_STEEPNESS};
pub(crate) use approximate::fewest_items;
pub(crate) use approximate::{Approximate, MANY_ITEMS};
pub(crate) use cores::CoreDistances;
pub use density_graph::DensityGraph;
pub(crate) use exact::{Exact, tile_list_width};
pub(crate) use given::Given;
pub(crate) use grid::{Coordinates, Grid};
pub(crate) use groups::{FEWEST_ROWS, GROUP_NEIGHBOURS, Groups, Wanted, typical};
pub use kneighbors::RowNeighbours;
pub(crate) use leaders::{Leaders, NOBODY, leaders_among};
pub(crate) use levels::Level;
pub use novelty::{FOREIGN, UNUSUAL};
pub(crate) use novelty::{NOVELTY_NEIGHBOURS, Novelty};
pub use params::{CoreDistance, GraphParams, Neighbors};
pub(crate) use placement::Placement;
pub use portraits::Portrait;
pub(crate) use saving::{load_tree, save_tree};
pub(crate) use smoother::{Float, SHORT, Smoother, Steps, WIDE};
pub(crate) use source::{SavedSource, Source};
pub use tree::SpanningTree;
pub(crate) use tree::spread_along;
pub(crate) use weighted_lists::WeightedLists;
