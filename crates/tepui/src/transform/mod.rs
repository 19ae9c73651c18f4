//! One space from another.

mod rivals;
mod weighting;

pub(crate) use weighting::{LabelWeights, check_weighting};
