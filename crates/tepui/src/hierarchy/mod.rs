//! What the spanning tree says about clusters at every radius.

mod ancestors;
mod condense;
mod condensed;
mod icicles;
mod layouts;
mod ordering;
mod result;
mod saving;

pub(crate) use ancestors::Ancestors;
pub use condensed::{CondensedTree, Node};
pub use icicles::{Icicle, IcicleParams, Step};
pub use layouts::{CondensedRow, Merge};
pub use ordering::Ordering;
pub use result::Hierarchy;
pub(crate) use result::{check_cluster_size, glosh};
