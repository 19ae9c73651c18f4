//! One space from another.

mod bubbles;
mod projection;
mod rivals;
mod scatter;
mod smoothing;
mod spreading;
mod weighting;

pub(crate) use bubbles::{Block, Cell, Form, Moments, Stray, Sum, coordinates, plain_points};
pub use bubbles::{Summary, Survey, Tally};
pub(crate) use projection::Rotation;
pub(crate) use scatter::terms as scatter_terms;
pub(crate) use smoothing::{COMPARED, MAX_COMPONENTS, lay_out, place_among};
pub(crate) use spreading::spread_out;
pub(crate) use weighting::{LabelWeights, check_weighting};
