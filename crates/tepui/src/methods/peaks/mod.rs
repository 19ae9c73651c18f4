//! Density peaks (Rodriguez and Laio 2014): centres are dense, and far from anything denser.

mod centres;
mod cutoff;
mod density;
mod estimator;
mod params;
mod prominence;
mod result;
mod saving;
mod uphill;

pub use centres::Centres;
pub use estimator::{Cutoff, DensityKernel, DensityPeaks};
pub use result::{PeakPrediction, Peaks};
