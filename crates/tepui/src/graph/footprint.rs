//! The memory that each stage takes at its peak, beyond what it is given.
//!
//! The figures are the largest that `tests/memory.rs` measures, rounded up.

use super::density_graph::DensityGraph;
use crate::data::{Data, Metric, NARROW};
use crate::engine::{ApproximateSearch, Engine, Floors, Space};
use crate::{Result, memory};

const ADVICE: &str =
    "use a smaller min_samples, summarise the rows by bubbles, or fit a sample and predict the rest";

/// For each item: the search for a spanning tree, with the tree.
pub(crate) const TREE_BYTES: f64 = 160.0;
/// For each item, times the factor by which `min_samples` is lowered: the edges that may enter the tree.
pub(crate) const LOWERING_BYTES: f64 = 56.0;
/// For each row: the condensed tree, a selection from it, and the largest table of results.
pub(crate) const RESULT_BYTES: f64 = 160.0;
/// For each item: the weighted graph of its ten nearest, while that is built.
pub(crate) const AFFINITY_BYTES: f64 = 360.0;
/// For each item: the weighted neighbour graph, and the diffusion over it.
pub(crate) const ASSIGNING_BYTES: f64 = 400.0;

/// For each item: the weights of its arcs, and the basins with their borders.
pub(crate) const GROUPS_BYTES: f64 = 460.0;
/// For each row: the weighted neighbour graph, and the positions of a layout or the beliefs of a classifier.
pub(crate) const SPREADING_BYTES: f64 = 760.0;
/// For each row: its density and its nearest denser row, with a search for each.
pub(crate) const PEAKS_BYTES: f64 = 400.0;

/// Fails unless there is memory to index the rows, to list `width` neighbours for each, and to find their tree.
pub(crate) fn reserve_fit(data: &Data, metric: Metric, width: usize) -> Result<()> {
    let lists = list_bytes(data.n_rows(), width, data.n_columns() <= NARROW);
    memory::reserve(data.copy_bytes(metric) + (lists + TREE_BYTES) * data.n_rows() as f64, ADVICE)
}

/// The same for the approximate search.
pub(super) fn reserve_approximate_fit(data: &Data, metric: Metric, width: usize) -> Result<()> {
    let search = ApproximateSearch::bytes(data.n_columns(), width);
    memory::reserve(data.copy_bytes(metric) + search * data.n_rows() as f64, ADVICE)
}

/// For each row. A kd-tree writes the lists directly, while tiles keep candidates for them, and floors.
fn list_bytes(n_rows: usize, width: usize, by_kd_tree: bool) -> f64 {
    let width = width.max(12) as f64;
    if by_kd_tree { 4.0 * width } else { 112.0 * width + Floors::bytes(n_rows) }
}

impl DensityGraph {
    /// Fails unless there are `bytes` of memory for each row, or for each item if they are more.
    pub fn reserve_per_row(&self, bytes: f64) -> Result<()> {
        self.reserve(0.0, bytes)
    }

    /// The same for work on the items alone, which with bubbles are far fewer than the rows.
    pub(crate) fn reserve_per_item(&self, bytes: f64) -> Result<()> {
        self.reserve(bytes, 0.0)
    }

    /// The same for work that needs both at once.
    pub(super) fn reserve(&self, per_item: f64, per_row: f64) -> Result<()> {
        let (n_items, n_rows) = (self.n_items() as f64, self.n_rows() as f64);
        memory::reserve(per_item * n_items + per_row * n_rows.max(n_items), ADVICE)
    }
}

impl Space {
    pub(crate) fn reserve_lists(&self, width: usize) -> Result<()> {
        memory::reserve(
            list_bytes(self.len(), width, matches!(*self.engine, Engine::Kd(_))) * self.len() as f64,
            ADVICE,
        )
    }
}
