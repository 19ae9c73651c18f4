//! What each view of the page is drawn from.

mod classes;
mod groups;
mod hierarchy;
mod peaks;
mod sweep;

pub use groups::Partition;
pub use peaks::PeakSettings;
pub use sweep::{ladder, sweep_view};

use serde_json::json;

use crate::packet::Packet;
use crate::{Explorer, lock};

impl Explorer {
    /// What never changes, and the settings to start from.
    pub(crate) fn overview(&self) -> Packet {
        let (graph, settings) = (&self.graph, *lock(&self.settings));
        let half = (graph.masses().iter().sum::<f64>() / 2.0) as usize;
        let (features, metric) = self.given_space.unwrap_or((graph.n_columns(), graph.metric()));
        let facts = json!({
            "title": self.title,
            "rows": self.graph.n_rows(),
            "features": features,
            "metric": metric.name(),
            "dimensions": self.given_space.map(|_| graph.n_columns()),
            "missing": self.graph.missing_rows().len(),
            "picture": self.picture.describe(),
            "columns": self.cards.describe(),
            "settings": settings,
            "kernel": self.usual_kernel().name(),
            "max_min_samples": self.max_min_samples().max(settings.min_samples),
            "max_cluster_size": half.max(settings.min_cluster_size),
        });
        Packet::new(facts).array("positions", self.picture.positions.as_flattened())
    }

    /// Beyond the number of rows, every row would be noise.
    pub(crate) fn max_min_samples(&self) -> usize {
        let total = self.graph.masses().iter().sum::<f64>() as usize;
        self.graph.params().max_min_samples.min(total).max(1)
    }
}
