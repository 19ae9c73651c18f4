//! What the spanning tree says about clusters at every radius.

mod ancestors;
mod condense;
mod condensed;
mod icicles;
mod layouts;
mod ordering;
mod persistence;
mod piles;
mod result;
mod saving;
mod smoothed;

pub(crate) use ancestors::Ancestors;
pub use condensed::{CondensedTree, Node};
pub use icicles::{Icicle, IcicleParams, Step};
pub use layouts::{CondensedRow, Merge};
pub use ordering::Ordering;
pub use result::Hierarchy;
pub(crate) use result::{check_alpha, check_cluster_size, check_persistence, glosh};
pub(crate) use smoothed::Smoothed;
