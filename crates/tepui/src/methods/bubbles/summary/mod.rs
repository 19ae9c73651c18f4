//! Data bubbles: many rows summarised by few (Breunig et al. 2001).
//!
//! A [`Survey`] samples more seeds than bubbles are wanted. A [`Tally`] sums the rows around their nearest
//! seeds, and keeps the farthest ones apart. The cheapest neighbours then merge, until a [`Summary`] of the
//! wanted size is left. Since merging knows the true counts and gaps, small dense groups and outliers last.

mod batch;
mod fold;
mod result;
mod saving;
mod shrink;
mod sums;
mod survey;
mod tally;

pub(crate) use batch::Form;
pub(crate) use fold::RowBuffer;
pub use result::Summary;
pub(crate) use result::coordinates;
pub(crate) use saving::is_mass;
pub use survey::Survey;
pub use tally::Tally;
