//! Classification from a few labels: the methods and baselines of Gertrudes et al. 2019, "A unified view of density-based
//! methods for semi-supervised clustering and classification", and a default that blends them.

mod audit;
mod auto;
mod blend;
mod columns;
mod discriminant;
mod estimator;
mod expansion;
mod folds;
mod forest;
mod harmonic;
mod label_groups;
#[cfg(feature = "linalg")]
mod lapsvm;
mod pool;
mod purity;
mod result;
mod rivals;
mod saving;
mod suggest;
mod table;
mod unlabelled;
mod weighting;

pub use audit::LabelAudit;
pub use estimator::{Classifier, Method, Weighting};
pub use label_groups::{Hissclu, Ssdbscan};
pub use result::{ClassPrediction, Classification};
