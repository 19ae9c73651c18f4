//! A second hierarchy of the same items: that of their layout after graph smoothing.

use std::sync::Arc;

use super::result::Hierarchy;
use crate::Result;
use crate::data::Scale;
use crate::graph::{SpanningTree, load_tree, save_tree};
use crate::record::Record;

/// What a smoothed fit knows beside the hierarchy of the rows as given.
#[derive(Debug)]
pub(crate) struct Smoothed {
    /// The spanning tree of the items' positions in the layout.
    pub tree: SpanningTree,
}

impl Hierarchy {
    /// Whether it comes from a smoothed fit, so that [`clusters`](Self::clusters) selects topics. Its trees, core
    /// distances and outlier scores are still those of the rows as given.
    pub fn is_smoothed(&self) -> bool {
        self.smoothed.is_some()
    }
}

impl Smoothed {
    /// The hierarchy of the layout, with the items and the `min_cluster_size` of `original`. An automatic size
    /// counts items and not mass, so that it ignores the scale of the weights.
    pub fn hierarchy(&self, original: &Hierarchy) -> Result<Hierarchy> {
        let masses = (original.automatic != Some(0)).then(|| original.graph.masses());
        Hierarchy::from_tree(self.tree.clone(), masses, original.min_cluster_size)
    }

    pub fn save(&self, record: &mut Record) {
        save_tree(record, "layout", &self.tree);
    }

    pub fn load(record: &mut Record, n_items: usize) -> Result<Option<Arc<Self>>> {
        if !record.has("layout.cores") {
            return Ok(None);
        }
        Ok(Some(Arc::new(Self {
            tree: Arc::unwrap_or_clone(load_tree(record, "layout", n_items, Scale::Linear(1.0))?),
        })))
    }
}
