//! Comparing clusterings and hierarchies, with the truth and with each other.

mod agreement;
mod contingency;
mod dbcv;
mod quality;

pub(crate) use agreement::representatives;
pub use contingency::{BCubed, adjusted_rand_index, bcubed, macro_f, micro_precision};
pub use dbcv::{Dbcv, dbcv, dbcv_in};
pub(crate) use quality::{merit, quality, quality_neighbours};
