//! The given source: a finished spanning tree, without the rows that it was found for.

use std::sync::{Arc, Mutex};

use super::affinity::{Affinity, PLAIN_NEIGHBOURS, PLAIN_STEEPNESS};
use super::density_graph::{Cache, DensityGraph, Shared};
use super::grid::Coordinates;
use super::levels::Level;
use super::params::GraphParams;
use super::saving::{load_item_of_row, load_masses, load_params, load_tree};
use super::source::Source;
use super::tree::SpanningTree;
use crate::data::{Rows, Scale};
use crate::engine::NeighbourLists;
use crate::record::Record;
use crate::{Error, Monitor, Result};

/// The neighbours that came with the tree. There may be none; noise is then assigned along the tree.
#[derive(Debug)]
pub(crate) struct Given {
    lists: NeighbourLists,
    /// The reduced distance of each entry of the lists.
    distances: Vec<f64>,
    /// Those of [`Source::coordinates`], if they came too.
    pub coordinates: Vec<f64>,
}

impl Given {
    /// `neighbours` and `distances` hold the lists of the items one after the other, all of one length.
    pub fn new(n_items: usize, neighbours: Vec<u32>, distances: Vec<f64>) -> Self {
        Self {
            lists: NeighbourLists::full(neighbours.len() / n_items, neighbours),
            distances,
            coordinates: Vec::new(),
        }
    }

    /// The graph that serves this one tree. `params` says what the tree was found with.
    pub fn graph(
        self,
        tree: Arc<SpanningTree>,
        masses: Vec<f64>,
        item_of_row: Vec<u32>,
        params: GraphParams,
    ) -> DensityGraph {
        let scale = tree.scale;
        let top = Level { min_samples: params.max_min_samples, tree, depth: None };
        DensityGraph(Arc::new(Shared {
            source: Box::new(self),
            space: None,
            masses: Arc::new(masses),
            scale,
            rows: Rows::new(item_of_row, None),
            params,
            cache: Mutex::new(Cache { top: Some(top), ..Cache::default() }),
            grid: Default::default(),
        }))
    }

    /// Loads a graph that was saved without a space.
    pub fn load_graph(record: &mut Record) -> Result<DensityGraph> {
        let (params, masses) = (load_params(record)?, load_masses(record)?);
        let n = masses.len();
        let item_of_row = load_item_of_row(record, n, true)?;
        let neighbours = record.take("given.neighbours", |all: &[u32]| {
            all.len().is_multiple_of(n) && all.iter().all(|&other| (other as usize) < n)
        })?;
        let distances =
            record.take_each("given.distances", neighbours.len(), |distance: &f64| *distance >= 0.0)?;
        let scale = Scale::load(record, "given.scale")?;
        let tree = load_tree(record, "top", n, scale)?;
        let are_rows = |all: &[f64]| all.len().is_multiple_of(n) && all.iter().all(|value| value.is_finite());
        let coordinates = record.take("given.coordinates", are_rows)?;
        Ok(Self { coordinates, ..Self::new(n, neighbours, distances) }.graph(
            tree,
            masses,
            item_of_row,
            params,
        ))
    }
}

impl Source for Given {
    fn level(&self, graph: &DensityGraph, _: usize, _: Option<&Level>, _: &Monitor) -> Result<Level> {
        let only = graph.params().max_min_samples;
        Err(Error::Parameter {
            name: "min_samples",
            problem: format!("must stay {only}, since the tree came without its rows"),
        })
    }

    fn lists(&self, _: &DensityGraph, _: usize, _: &Monitor) -> Result<NeighbourLists> {
        Ok(self.lists.clone())
    }

    fn listed_distances(&self, _: &DensityGraph, item: usize, _: &[u32], reduced: &mut [f64]) {
        reduced.copy_from_slice(&self.distances[item * self.lists.width()..][..reduced.len()]);
    }

    fn coordinates<'a>(&'a self, graph: &'a DensityGraph) -> Option<Coordinates<'a>> {
        let dim = self.coordinates.len() / graph.n_items();
        (dim > 0).then_some(Coordinates { values: &self.coordinates, dim })
    }

    fn affinity(&self, graph: &DensityGraph, _: &NeighbourLists) -> Result<Affinity> {
        let (width, scale) = (self.lists.width(), graph.scale());
        Ok(Affinity::new(&self.lists, graph.n_items(), (PLAIN_NEIGHBOURS, 1.0), |item, weights| {
            let distances = &self.distances[item * width..];
            weights.iter_mut().zip(distances).for_each(|(weight, &reduced)| *weight = scale.expand(reduced));
            Affinity::taper(weights, PLAIN_STEEPNESS);
        }))
    }

    fn save<'a>(&'a self, record: &mut Record<'a>) {
        record.put("given.neighbours", &self.lists.items);
        record.put("given.distances", &self.distances);
        record.put("given.coordinates", &self.coordinates);
    }
}
