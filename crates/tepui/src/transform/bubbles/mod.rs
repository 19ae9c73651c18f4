//! Data bubbles: many rows summarised by few (Breunig et al. 2001).
//!
//! A [`Survey`] samples more seeds than bubbles are wanted. A [`Tally`] sums the rows around their nearest
//! seeds, and keeps the farthest ones apart. The cheapest neighbours then merge, until a [`Summary`] of the
//! wanted size is left. Since merging knows the true counts and gaps, small dense groups and outliers last.

mod batch;
mod fold;
mod shrink;
mod summary;
mod sums;
mod survey;
mod tally;

pub(crate) use batch::{Batch, Form, euclidean_space, plain_points};
pub(crate) use fold::Block;
pub use summary::Summary;
pub(crate) use summary::{Moments, coordinates};
pub(crate) use sums::Sum;
pub use survey::Survey;
pub use tally::Tally;
pub(crate) use tally::{Cell, Stray};
