//! OPTICS (Ankerst, Breunig, Kriegel and Sander 1999), as scikit-learn has it, or under the mutual reachability of
//! Campello et al. 2015.

mod estimator;
mod plot;
mod xi;

pub use estimator::{ClusterMethod, Optics};
