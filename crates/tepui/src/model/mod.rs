//! Parameters with their defaults, and the only code that wires the stages together.

mod auto;
pub mod blocks;
mod bubbles;
mod classification;
mod classifiers;
mod clustering;
mod decision_graph;
mod drawing;
mod estimators;
mod graph;
mod guidance;
mod hierarchy;
mod label_groups;
mod peaks;
mod prediction;
mod saving;
mod smoothing;
mod sweep;
mod transformers;

pub use bubbles::{BubbleHdbscan, Stream};
pub use classification::{ClassPrediction, Classification};
pub use classifiers::{Classifier, Method, Weighting};
pub use clustering::Clustering;
pub use decision_graph::Peaks;
pub use estimators::{Dbscan, Hdbscan, Optics, OutlierScores, Size};
pub use graph::{CoreDistance, DensityGraph, GraphParams};
pub use guidance::Guidance;
pub use hierarchy::Hierarchy;
pub use label_groups::{Hissclu, Ssdbscan};
pub use peaks::{Cutoff, DensityKernel, DensityPeaks};
pub use prediction::{Prediction, TopMemberships};
pub use saving::{Field, Model, Record};
pub use smoothing::{GraphSmoothing, Smoothing};
pub use sweep::{Setting, Sweep, SweepParams};
pub use transformers::{ConstraintProjection, Projection, Ssdpc, Transformed};
