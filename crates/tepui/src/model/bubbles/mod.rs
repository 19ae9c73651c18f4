//! Clustering through data bubbles: in memory, from a summary, on a stream, and refined.

mod estimator;
mod graph;
mod numbering;
mod refinement;
mod stream;

pub use estimator::BubbleHdbscan;
pub(super) use graph::Summarised;
pub(super) use numbering::Numbering;
pub use stream::Stream;
