//! Saving a hierarchy.

use super::result::Hierarchy;
use crate::data::Scale;
use crate::graph::{DensityGraph, Level, load_tree, save_tree};
use crate::record::Record;
use crate::{Monitor, Result};

impl Hierarchy {
    pub(crate) fn save<'a>(&'a self, record: &mut Record<'a>) {
        // First, since it may have to be built, which fills in the graph.
        let tree = self.tree();
        self.graph.save(record);
        record.put_sizes("min_samples", [self.min_samples()]);
        record.put_sizes("min_cluster_size", [self.min_cluster_size]);
        if !self.graph.top_tree().is_some_and(|top| std::ptr::eq(&*top, tree)) {
            save_tree(record, "tree", tree);
        }
        if tree.scale != self.graph.scale() {
            record.put_text("tree.units", "chords");
        }
    }

    pub(crate) fn load(record: &mut Record, graph: &DensityGraph, monitor: &Monitor) -> Result<Self> {
        let scale = if record.has("tree.units") { Scale::Squared } else { graph.scale() };
        let tree = match graph.top_tree() {
            Some(top) if !record.has("tree.cores") => top,
            _ => load_tree(record, "tree", graph.n_items(), scale)?,
        };
        let level = Level { min_samples: record.take_size("min_samples", 1)?, tree, depth: None };
        Self::new(graph, &level, record.take_size("min_cluster_size", 2)?, monitor)
    }
}
