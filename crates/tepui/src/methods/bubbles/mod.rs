//! HDBSCAN* on data bubbles (Breunig et al. 2001) by CORE-SSG, from "Efficient density-based models for multiple
//! machine learning solutions over large datasets": in memory, from a summary, on a stream, and refined.

mod estimator;
mod numbering;
mod refinement;
mod saving;
mod source;
mod stream;
mod summary;
mod trees;

pub use estimator::BubbleHdbscan;
pub use source::BubbleParams;
pub(crate) use source::BubbleSource;
pub use stream::Stream;
pub use summary::{Summary, Survey, Tally};
pub use trees::BubbleDistance;
