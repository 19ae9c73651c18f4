//! The one seam of the pipeline: where a graph gets its neighbours and its trees.
//!
//! They are [exact](super::exact), [approximate](super::approximate), [given by the caller](super::given), or brought by a
//! method, as data bubbles are. The later stages ask the graph, and never which source it has.

use std::any::Any;
use std::fmt::Debug;

use super::affinity::Affinity;
use super::cores::CoreDistances;
use super::density_graph::DensityGraph;
use super::grid::Coordinates;
use super::levels::Level;
use super::novelty::Novelty;
use super::params::GraphParams;
use super::placement::{Placement, place};
use super::tree::SpanningTree;
use crate::data::{ClassCounts, Metric, Points, Rows};
use crate::engine::{NeighbourLists, Space};
use crate::record::Record;
use crate::{Monitor, Result};

/// The provided methods are right for a source whose items are the rows themselves, with a space to search.
pub(crate) trait Source: Any + Debug + Send + Sync {
    /// The tree for `min_samples`. `above` is the tree of a larger value, unless this is the graph's maximum.
    fn level(
        &self,
        graph: &DensityGraph,
        min_samples: usize,
        above: Option<&Level>,
        monitor: &Monitor,
    ) -> Result<Level>;

    /// The tree for any reduced core distances.
    fn tree(&self, graph: &DensityGraph, cores: Vec<f64>, monitor: &Monitor) -> Result<SpanningTree> {
        SpanningTree::search(graph.space()?, &*graph.lists(0, monitor)?, cores, monitor)
    }

    /// Each item's `width` nearest others, or as many as the source has.
    fn lists(&self, graph: &DensityGraph, width: usize, monitor: &Monitor) -> Result<NeighbourLists> {
        graph.space()?.reserve_lists(width)?;
        graph.space()?.neighbour_lists(width, monitor)
    }

    /// Writes the reduced distances from an item to `others`, which are the first of its list.
    fn listed_distances(&self, graph: &DensityGraph, item: usize, others: &[u32], reduced: &mut [f64]) {
        let space = graph.space().expect("a source without a space gives its own distances");
        reduced.iter_mut().zip(others).for_each(|(to, &other)| *to = space.reduced(item as u32, other));
    }

    /// The items' coordinates, if they are few, and the metric takes them as they were given.
    fn coordinates<'a>(&'a self, graph: &'a DensityGraph) -> Option<Coordinates<'a>> {
        let (values, dim, _) = graph.space().ok()?.points.narrow()?;
        matches!(
            graph.metric(),
            Metric::Euclidean | Metric::Manhattan | Metric::Chebyshev | Metric::Minkowski(_)
        )
        .then_some(Coordinates { values, dim })
    }

    /// The weighted k-nearest-neighbour graph through which noise is assigned.
    fn affinity(&self, graph: &DensityGraph, lists: &NeighbourLists) -> Result<Affinity> {
        Ok(Affinity::plain(graph.space()?, lists))
    }

    /// Where the given rows of `points` join the tree that has these core distances.
    fn place_new(
        &self,
        graph: &DensityGraph,
        cores: &CoreDistances,
        points: &Points,
        ids: &[u32],
        novelty: &Novelty,
        monitor: &Monitor,
    ) -> Result<Vec<Placement>> {
        place(graph.space()?, cores, graph.params().core_distance, points, ids, novelty, monitor)
    }

    /// Where a fitted row of the given item joins that tree.
    fn place_fitted(&self, _cores: &CoreDistances, _row: usize, item: u32) -> Placement {
        Placement::on(item)
    }

    /// The labels that came with the items. They guide a selection that is given no others.
    fn class_counts(&self) -> Result<Option<ClassCounts>> {
        Ok(None)
    }

    /// The mean mass of an item, if each item summarises rows that differ. Nothing smaller can be told apart.
    fn resolution(&self) -> Option<f64> {
        None
    }

    /// The root mean square distance from each item to its rows, if each item summarises rows that differ.
    fn radii(&self) -> Option<Vec<f64>> {
        None
    }

    /// Whether any item does stand for rows that differ. With room for every row, no bubble does.
    fn has_spread_items(&self) -> bool {
        false
    }

    /// The reduced distance from each fitted row to its item, if the items are not the rows and those are known.
    fn offsets(&self) -> &[f64] {
        &[]
    }

    /// Adds what the source holds beside the graph's space, rows, lists and tree.
    fn save<'a>(&'a self, _record: &mut Record<'a>) {}
}

/// A source that is saved with a space, and can be loaded with it.
pub(crate) trait SavedSource: Source + Sized {
    /// Whether each item is a row, or a pile of equal rows. Otherwise an item may have no row at all.
    const ITEMS_ARE_ROWS: bool;

    fn load(record: &mut Record, params: &GraphParams, space: &Space, rows: &Rows) -> Result<Self>;
}
