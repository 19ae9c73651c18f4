//! HDBSCAN* (Campello et al. 2015), guided by labels or constraints as in Gertrudes et al. 2019, "A unified view of
//! density-based methods for semi-supervised clustering and classification". Sweeps follow CORE-SG (Neto et al.).

mod auto;
mod estimator;
mod ladder;
mod saving;
mod size;
mod smoothed;
mod sweep;

pub use estimator::Hdbscan;
pub(crate) use ladder::min_samples_unit;
pub use size::Size;
pub use smoothed::{Smooth, SmoothedGraph};
pub use sweep::{Setting, Sweep, SweepParams};
