//! Choosing flat clusters from the hierarchy.
//!
//! One optimiser (FOSC) serves every criterion: stability, BCubed and constraints are just scores for it.

mod by_count;
mod fosc;
mod known;
mod params;
mod scores;

pub(crate) use fosc::topmost;
pub use fosc::{Scores, select};
pub use params::{Criterion, Selection, SelectionMethod};
pub(crate) use scores::{Known, bcubed_terms};
