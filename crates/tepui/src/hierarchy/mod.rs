//! What the spanning tree says about clusters at every radius.

mod ancestors;
mod condense;
mod condensed;
mod icicles;
mod layouts;
mod ordering;

pub(crate) use ancestors::Ancestors;
pub use condensed::{CondensedTree, Node};
pub(crate) use icicles::icicles;
pub use icicles::{Icicle, IcicleParams, Step};
pub use layouts::{CondensedRow, Merge};
pub(crate) use layouts::{condensed_rows, linkage, row_edges};
pub use ordering::Ordering;
