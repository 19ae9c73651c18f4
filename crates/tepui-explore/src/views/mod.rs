//! What each view of the page is drawn from.

mod classes;
mod groups;
mod hierarchy;
mod names;
mod peaks;
mod scores;
mod sweep;

pub use classes::{Guesses, Labels};
pub use groups::{Found, Partition};
pub use hierarchy::{Clusters, Reachability};
pub use names::{Namer, Names};
pub use peaks::{DecisionGraph, usual_kernel};
pub use scores::{Doubts, Outliers, Piles};
pub use sweep::{Sweep, ladder};

use serde::Serialize;
use ts_rs::TS;

use crate::packet::F32s;
use crate::picture::Frame;
use crate::report::Report;
use crate::sheet::Heading;
use crate::view::{Settings, View};
use crate::{Explorer, lock};

/// What never changes, and the view to open with.
#[derive(Serialize, TS)]
pub struct Overview {
    title: String,
    rows: usize,
    features: usize,
    metric: &'static str,
    /// Those of the space that the rows were moved to, if they were.
    dimensions: Option<usize>,
    /// The rows that take no part, and so are neither in a cluster nor noise.
    missing: Vec<u32>,
    picture: Frame,
    /// Two for each row, from -1 to 1.
    positions: F32s,
    headings: Vec<Heading>,
    /// The place among the headings of the column that says most about a row.
    caption: Option<usize>,
    pub(crate) has_outliers: bool,
    /// The settings that the options gave.
    start: Settings,
    pub(crate) view: View,
    max_min_samples: usize,
    max_cluster_size: usize,
    pub(crate) report: Option<Report>,
}

impl Explorer {
    pub(crate) fn overview(&self) -> Overview {
        let (graph, view) = (&self.graph, lock(&self.view).clone());
        let half = (graph.masses().iter().sum::<f64>() / 2.0) as usize;
        let (features, metric) = self.given_space.unwrap_or((graph.n_columns(), graph.metric()));
        Overview {
            title: self.title.clone(),
            rows: graph.n_rows(),
            features,
            metric: metric.name(),
            dimensions: self.given_space.map(|_| graph.n_columns()),
            missing: graph.missing_rows().to_vec(),
            picture: self.picture.frame(graph),
            positions: F32s(self.picture.positions.as_flattened().to_vec()),
            headings: self.sheet.headings.clone(),
            caption: self.sheet.caption,
            has_outliers: self.scorer.is_some(),
            start: self.start,
            max_min_samples: self.max_min_samples().max(self.start.min_samples),
            max_cluster_size: half.max(self.start.min_cluster_size).max(view.settings.min_cluster_size),
            view,
            report: None,
        }
    }

    /// Beyond the number of rows, every row would be noise.
    pub(crate) fn max_min_samples(&self) -> usize {
        let total = self.graph.masses().iter().sum::<f64>() as usize;
        self.graph.params().max_min_samples.min(total).max(1)
    }
}
