//! Exact density-based clustering, classification and outlier detection.
//!
//! One idea carries the crate: build one density graph, then answer every question from it. Results
//! depend on the data alone, never on the order of the rows, the threads or the processor.
//!
//! For one clustering, fill in an estimator:
//!
//! ```
//! use tepui::{Data, Guidance, Hdbscan, Monitor};
//!
//! let values = [0.0, 1.0, 2.0, 3.0, 8.0, 13.0, 14.0, 15.0, 16.0];
//! let hdbscan = Hdbscan { min_cluster_size: 3.into(), ..Hdbscan::default() };
//! let clustering = hdbscan.fit(&Data::dense(&values[..], 1)?, Guidance::default(), &Monitor::default())?;
//! assert_eq!(clustering.labels(), [0, 0, 0, 0, -1, 1, 1, 1, 1]);
//!
//! let new = clustering.predict(&Data::dense(&[14.5, 100.0][..], 1)?, &Monitor::default())?;
//! assert_eq!(new.labels, [1, -1]);
//! # Ok::<(), tepui::Error>(())
//! ```
//!
//! To ask more than once, keep the [`DensityGraph`]. Other sizes and other labels then cost a small share
//! of the fit:
//!
//! ```
//! use tepui::{Data, DensityGraph, GraphParams, Guidance, Monitor, Selection};
//!
//! let values = [0.0, 1.0, 2.0, 3.0, 8.0, 13.0, 14.0, 15.0, 16.0];
//! let monitor = &Monitor::default();
//! let graph = DensityGraph::fit(&Data::dense(&values[..], 1)?, &GraphParams::default(), monitor)?;
//! let hierarchy = graph.hierarchy(2, 3, monitor)?;
//!
//! let classes = [7, -1, -1, -1, -1, -1, -1, -1, -1];
//! let clustering = hierarchy.clusters(&Selection::default(), Guidance::labels(&classes), monitor)?;
//! assert_eq!(clustering.clusters()[0].classes, [(7, 1.0)]);
//! assert!(clustering.clusters()[1].classes.is_empty());
//! # Ok::<(), tepui::Error>(())
//! ```
//!
//! [`Run`] adds a thread count, progress and cancellation to any of these calls. The stages' own values
//! ([`Space`], [`NeighbourLists`], [`SpanningTree`], [`CondensedTree`]) are open to read. They speak of
//! *items*: distinct rows, each with the mass of the rows that equal it.

#![warn(missing_docs)]

mod arithmetic;
mod cholesky;
pub mod clustering;
mod compare;
pub mod data;
mod device;
mod engine;
mod error;
pub mod graph;
pub mod hierarchy;
pub mod job;
pub mod memory;
pub mod methods;
mod model;
mod monitor;
mod parallel;
pub mod params;
pub mod record;
mod run;
pub mod select;
mod simd;
mod union_find;

// What most programs need. Everything else is in the module of its stage or its method.
pub use clustering::Clustering;
pub use data::{Constraints, Data, Guidance, Labels, Metric};
pub use device::Device;
pub use error::{Error, Result};
pub use graph::{DensityGraph, GraphParams, Neighbors};
pub use hierarchy::Hierarchy;
pub use methods::blocks;
pub use methods::bubbles::{BubbleHdbscan, Stream, Survey, Tally};
pub use methods::classify::{Classification, Classifier, Hissclu, Ssdbscan};
pub use methods::dbscan::Dbscan;
pub use methods::hdbscan::{Hdbscan, Size, Smooth, SweepParams};
pub use methods::optics::Optics;
pub use methods::outliers::{OutlierDetector, OutlierScores, Outliers};
pub use methods::peaks::{DensityPeaks, Peaks};
pub use methods::projection::{ConstraintProjection, Projection, Ssdpc};
pub use methods::smoothing::{GraphSmoothing, Smoothing};
pub use model::{Grouped, Model};
pub use monitor::{Monitor, Progress};
pub use run::Run;
pub use select::Selection;

/// Scores for clusterings and classifications. The HAI is [`Hierarchy::agreement`].
pub mod metrics {
    pub use crate::compare::{
        BCubed, Dbcv, adjusted_rand_index, bcubed, dbcv, dbcv_in, macro_f, micro_precision,
    };
}

/// Ways to force an engine or an instruction set, for tests and benchmarks. None changes a result.
#[doc(hidden)]
pub mod tuning {
    pub use crate::device::gpu;
    pub use crate::engine::EngineChoice;
    pub use crate::simd::InstructionSet;
}
