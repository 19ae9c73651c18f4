//! The constraint projection, and SSDPC, which follows it with density peaks (Yan et al. 2021,
//! "Semi-supervised density peaks clustering based on constraint projection").

mod eigen;
mod estimator;
mod rotation;
mod saving;
mod scatter;
mod ssdpc;

pub use estimator::{ConstraintProjection, Projection};
pub use ssdpc::Ssdpc;
