//! What callers hand in: rows, metrics, labels and constraints, checked and in canonical form.

mod adjacency;
mod bits;
mod collapse;
mod distance;
mod features;
mod guidance;
mod half;
mod input;
mod labels;
mod mass;
mod matrix;
mod measure;
mod metric;
mod norm;
mod paired;
mod pairs;
mod points;
mod rows;
mod saving;
mod sparse;
mod transformed;
mod unit;
mod vectors;
mod whitening;

pub(crate) use bits::Bits;
pub(crate) use collapse::{Items, mix};
pub(crate) use features::Features;
pub use guidance::Guidance;
pub use half::Half;
pub use input::{Data, MAX_ROWS, SharedValues, Values};
pub(crate) use input::{Real, with_values};
pub(crate) use labels::{ClassCounts, check_labels};
pub use labels::{Constraints, Labels, count_clusters};
pub(crate) use mass::{least_mass, mass_suffices};
pub(crate) use matrix::Matrix;
pub use measure::{DistanceFunction, Measure};
pub use metric::Metric;
pub(crate) use metric::Scale;
pub(crate) use norm::Norm;
pub(crate) use paired::PairedRows;
pub(crate) use pairs::PairSample;
pub(crate) use points::{Points, plain_points, witness};
pub(crate) use rows::Rows;
pub(crate) use saving::{load_points, save_points};
pub(crate) use sparse::{SparseForm, SparseRows};
pub use transformed::Transformed;
pub(crate) use transformed::check_transform;
pub use unit::Unit;
pub(crate) use vectors::{NARROW, Storage, Vectors, normalise};

/// Stands for "no item" wherever an index is expected.
pub const NONE: u32 = u32::MAX;
