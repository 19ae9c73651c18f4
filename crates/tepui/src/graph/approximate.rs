//! The approximate source: lists from a search among near cells, and trees from those lists alone.

use std::sync::Arc;

use super::density_graph::DensityGraph;
use super::exact::Exact;
use super::footprint::reserve_approximate_fit;
use super::groups::GROUP_NEIGHBOURS;
use super::levels::Level;
use super::params::{CoreDistance, GraphParams, Neighbors};
use super::source::{SavedSource, Source};
use super::tree::SpanningTree;
use crate::data::{Data, Metric, NARROW, Points, Rows};
use crate::engine::{ApproximateSearch, DistinctRows, NeighbourLists, Space};
use crate::parallel::lock;
use crate::record::Record;
use crate::{Monitor, Result};

/// With fewer items, the exact search takes a few seconds at most.
pub(crate) const MANY_ITEMS: usize = 50_000;

/// With fewer items, the cells that one meets in a search for so many neighbours would be most of all.
pub(crate) fn fewest_items(neighbours: usize) -> usize {
    neighbours.saturating_mul(16).max(4096)
}

impl GraphParams {
    /// Whether dense rows of this width have an approximate search.
    pub(crate) fn has_approximate_search(&self, n_columns: usize) -> bool {
        n_columns > NARROW
            && matches!(self.metric, Metric::Euclidean | Metric::Cosine | Metric::Correlation)
            && self.core_distance == CoreDistance::Knn
    }

    /// The number of items from which that search is used.
    pub(crate) fn approximate_from(&self) -> usize {
        match self.neighbors {
            Neighbors::Exact => usize::MAX,
            Neighbors::Approximate => fewest_items(self.max_min_samples),
            Neighbors::Auto => fewest_items(self.max_min_samples).max(MANY_ITEMS),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Approximate {
    recall: f64,
}

impl Source for Approximate {
    fn level(
        &self,
        graph: &DensityGraph,
        min_samples: usize,
        _: Option<&Level>,
        monitor: &Monitor,
    ) -> Result<Level> {
        monitor.begin("core distances", graph.n_items())?;
        let cores = graph.space()?.core_distances(&*graph.lists(0, monitor)?, min_samples, monitor)?.0;
        Ok(Level { min_samples, tree: Arc::new(self.tree(graph, cores, monitor)?), depth: None })
    }

    fn tree(&self, graph: &DensityGraph, cores: Vec<f64>, monitor: &Monitor) -> Result<SpanningTree> {
        monitor.begin("spanning tree", 1)?;
        let edges = graph.space()?.listed_spanning_edges(&*graph.lists(0, monitor)?, &cores, monitor)?;
        Ok(SpanningTree { edges, cores: cores.into(), scale: graph.scale() })
    }

    /// A wider search would give other lists, and so results would depend on what was asked before.
    fn lists(&self, graph: &DensityGraph, _: usize, monitor: &Monitor) -> Result<NeighbourLists> {
        graph.lists(0, monitor).map(Arc::unwrap_or_clone)
    }

    fn save<'a>(&'a self, record: &mut Record<'a>) {
        record.put_all(Self::RECALL, [self.recall]);
    }
}

impl Approximate {
    /// The field that marks a saved graph as approximate.
    pub const RECALL: &str = "recall";
}

impl SavedSource for Approximate {
    const ITEMS_ARE_ROWS: bool = true;

    fn load(record: &mut Record, _: &GraphParams, _: &Space, _: &Rows) -> Result<Self> {
        Ok(Self {
            recall: record.take_each(Self::RECALL, 1, |recall: &f64| (0.0..=1.0).contains(recall))?[0],
        })
    }
}

impl DensityGraph {
    /// The share of the true neighbours that the search found for a sample of the rows, or `None` if it was exact.
    /// It counts the 15 nearest, or those that the largest `min_samples` needs.
    pub fn neighbor_recall(&self) -> Option<f64> {
        self.source_as::<Approximate>().map(|source| source.recall)
    }

    /// [`prepare`](Self::prepare), by the search that `params` asks for.
    pub(crate) fn search(
        data: &Data,
        params: &GraphParams,
        neighbours: usize,
        monitor: &Monitor,
    ) -> Result<Self> {
        params.check()?;
        let applies = data.is_dense() && params.has_approximate_search(data.n_columns());
        let fewest = params.approximate_from();
        if applies
            && data.n_rows() >= fewest
            && let Some(graph) = Self::approximate(data, params, fewest, monitor)?
        {
            graph.lists(neighbours.max(params.max_min_samples - 1), monitor)?;
            return Ok(graph);
        }
        monitor.could_approximate(
            applies && params.neighbors == Neighbors::Exact && data.n_rows() >= MANY_ITEMS,
        );
        let graph = Self::prepare(data, params, neighbours, monitor);
        monitor.could_approximate(false);
        graph
    }

    /// `None` if there are fewer distinct rows than `fewest`. Where the recall stays low, the graph is an exact one.
    fn approximate(
        data: &Data,
        params: &GraphParams,
        fewest: usize,
        monitor: &Monitor,
    ) -> Result<Option<Self>> {
        let checked = GROUP_NEIGHBOURS.max(params.max_min_samples - 1);
        let width = ApproximateSearch::width(checked);
        reserve_approximate_fit(data, params.metric, width)?;
        let distinct = DistinctRows::of(data, params.metric, monitor)?;
        let rows = distinct.representatives();
        let (Points::Vectors(vectors), true) = (distinct.points(), rows.len() >= fewest) else {
            return Ok(None);
        };
        let (search, order) = ApproximateSearch::new(vectors, &rows, monitor)?;
        let (space, rows) = distinct.index(Some(order), width, params.engine, monitor)?;
        let Some((lists, recall)) = search.lists(&space, checked, monitor)? else {
            return Ok(Some(Self::new(Exact, space, rows, *params)));
        };
        let graph = Self::new(Approximate { recall }, space, rows, *params);
        lock(&graph.0.cache).lists = Some(Arc::new(lists));
        Ok(Some(graph))
    }
}
