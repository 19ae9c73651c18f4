//! Density peaks (Rodriguez and Laio 2014): centres are dense, and far from anything denser.

mod centres;
mod cutoff;
mod density;
mod prominence;
mod uphill;

pub use centres::Centres;
pub(crate) use centres::{follow, halo_levels};
pub(crate) use cutoff::{cutoff_at, rough_cutoff};
pub(crate) use density::Density;
pub(crate) use prominence::{SADDLE_NEIGHBOURS, prominent};
pub(crate) use uphill::{Uphill, nearest_denser};
