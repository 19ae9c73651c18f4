//! What the spanning tree says about clusters at every radius.

mod ancestors;
mod condense;
mod condensed;
mod icicles;
mod layouts;
mod ordering;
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
pub(crate) use result::{check_cluster_size, glosh};
pub(crate) use smoothed::Smoothed;
