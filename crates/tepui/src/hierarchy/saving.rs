//! Saving a hierarchy.

use super::result::Hierarchy;
use super::smoothed::Smoothed;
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
        if let Some(least_mass) = self.automatic {
            record.put_sizes("automatic", [least_mass]);
        }
        if self.persistence > 0.0 {
            record.put_all("persistence", [self.persistence]);
        }
        if self.has_pile_cores {
            record.put_text("piles", "cores");
        }
        if !self.graph.top_tree().is_some_and(|top| std::ptr::eq(&*top, tree)) {
            save_tree(record, "tree", tree);
        }
        if tree.scale != self.graph.scale() {
            record.put_text("tree.units", "chords");
        }
        self.smoothed.iter().for_each(|smoothed| smoothed.save(record));
    }

    pub(crate) fn load(record: &mut Record, graph: &DensityGraph, monitor: &Monitor) -> Result<Self> {
        let scale = if record.has("tree.units") { Scale::Squared } else { graph.scale() };
        let tree = match graph.top_tree() {
            Some(top) if !record.has("tree.cores") => top,
            _ => load_tree(record, "tree", graph.n_items(), scale)?,
        };
        let level = Level { min_samples: record.take_size("min_samples", 1)?, tree, depth: None };
        let mut hierarchy = Self::new(graph, &level, record.take_size("min_cluster_size", 2)?, monitor)?;
        hierarchy.automatic =
            record.has("automatic").then(|| record.take_size("automatic", 0)).transpose()?;
        // The nodes that an older file names are those of a tree without pile cores.
        hierarchy.has_pile_cores &= record.has("piles");
        if record.has("persistence") {
            hierarchy.persistence = record.take_each("persistence", 1, |least: &f64| *least > 0.0)?[0];
        }
        hierarchy.smoothed = Smoothed::load(record, graph.n_items())?;
        Ok(hierarchy)
    }
}
