//! Saving a layout.

use super::estimator::Smoothing;
use crate::Result;
use crate::graph::DensityGraph;
use crate::record::Record;

impl Smoothing {
    pub(crate) fn save<'a>(&'a self, record: &mut Record<'a>) {
        self.graph.save(record);
        record.put("items.positions", &self.positions);
    }

    pub(crate) fn load(record: &mut Record, graph: DensityGraph) -> Result<Self> {
        let fits = |all: &[f32]| !all.is_empty() && all.len().is_multiple_of(graph.n_items());
        Ok(Self { positions: record.take("items.positions", fits)?, graph })
    }
}
