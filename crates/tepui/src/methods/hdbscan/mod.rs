//! HDBSCAN* (Campello et al. 2015), guided by labels or constraints as in Gertrudes et al. 2019, "A unified view of
//! density-based methods for semi-supervised clustering and classification". Sweeps follow CORE-SG (Neto et al.).

mod auto;
mod estimator;
mod saving;
mod size;
mod sweep;

pub(crate) use auto::min_samples_unit;
pub use estimator::Hdbscan;
pub use size::Size;
pub use sweep::{Setting, Sweep, SweepParams};
