//! The tree itself: from a search, or from the tree of a larger `min_samples`.

use std::sync::Arc;

use rayon::prelude::*;

use super::basins::Basins;
use super::edge::sort;
use super::{Edge, boruvka, second_pass};
use crate::data::Scale;
use crate::neighbours::{Engine, NeighbourLists, Space};
use crate::parallel::{RUN, runs};
use crate::union_find::UnionFind;
use crate::{Monitor, Result};

/// The minimum spanning tree of the items under mutual reachability.
///
/// Edges are ordered by weight, then distance, then their ends, which makes the tree unique. Pieces of a
/// sparse distance graph are joined by edges of infinite weight.
#[derive(Debug, Clone, PartialEq)]
pub struct SpanningTree {
    /// In edge order.
    pub(crate) edges: Vec<Edge>,
    /// Reduced, as the edges are.
    pub(crate) cores: Arc<Vec<f64>>,
    pub(crate) scale: Scale,
}

impl SpanningTree {
    /// Finds the tree for the given reduced core distances.
    pub(crate) fn search(
        space: &Space,
        lists: &NeighbourLists,
        cores: Vec<f64>,
        monitor: &Monitor,
    ) -> Result<Self> {
        if cores.iter().all(|core| core.is_infinite()) {
            // With too little mass all weights tie, and nothing could be pruned. Distance then decides alone.
            let plain = Self::search(space, lists, vec![0.0; cores.len()], monitor)?;
            let edges = plain.edges.iter().map(|edge| Edge { weight: f64::INFINITY, ..*edge }).collect();
            return Ok(Self { edges, cores: cores.into(), ..plain });
        }
        monitor.begin("spanning tree", 1)?;
        let basins = Basins::find(space, lists, &cores);
        let edges = match &*space.engine {
            Engine::Kd(tree) => {
                let mut edges = boruvka::complete(space, tree, lists, &cores, basins, monitor)?;
                monitor.begin("sorting", 1)?;
                sort(&mut edges);
                edges
            }
            Engine::Tiles(sieve) => {
                let forest = basins.listed_forest(space, lists, &cores, monitor)?;
                second_pass::complete(space, &**sieve, lists, &cores, forest, monitor)?
            }
            Engine::Graph(_) | Engine::Table => {
                let candidates = given_crossings(space, &basins.basin_of, &cores);
                let mut forest = basins.joined_by(candidates);
                bridge_pieces(&mut forest, &cores);
                forest
            }
        };
        Ok(Self { edges, cores: cores.into(), scale: space.scale })
    }

    /// The tree for smaller core distances, with no search (CORE-SG). The first `depth` of each list must
    /// hold all that is nearer than the item's core distance in `self`.
    ///
    /// Any other edge weighed its plain distance already, while the rest only got lighter. So if it was
    /// not in this tree, it is not in the new one.
    pub(crate) fn lowered(
        &self,
        space: &Space,
        lists: &NeighbourLists,
        depth: usize,
        cores: Vec<f64>,
        monitor: &Monitor,
    ) -> Result<Self> {
        let basins = Basins::find(space, lists, &cores);
        let mut candidates = basins.crossings(space, lists, depth, &cores, monitor)?;
        let crosses = |edge: &&Edge| basins.basin_of[edge.a as usize] != basins.basin_of[edge.b as usize];
        let kept = self.edges.par_iter().with_min_len(RUN).filter(crosses);
        candidates.par_extend(kept.map(|edge| Edge::new(edge.a, edge.b, edge.distance, &cores)));
        Ok(Self { edges: basins.joined_by(candidates), cores: cores.into(), scale: self.scale })
    }

    /// The same edges, each multiplied by `factor` of its ends. The result is no longer a minimum tree.
    pub(crate) fn reweighted(&self, factor: impl Fn(u32, u32) -> f64) -> Self {
        let true_edge = |edge: &Edge| Edge {
            weight: self.scale.expand(edge.weight) * factor(edge.a, edge.b),
            distance: self.scale.expand(edge.distance),
            ..*edge
        };
        let mut edges: Vec<Edge> = self.edges.iter().map(true_edge).collect();
        sort(&mut edges);
        Self {
            edges,
            cores: Arc::new(self.cores.iter().map(|&core| self.scale.expand(core)).collect()),
            scale: Scale::Linear(1.0),
        }
    }

    /// The largest finite weight, or 0.
    pub(crate) fn heaviest(&self) -> f64 {
        self.edges().map(|edge| edge.2).rfind(|weight| weight.is_finite()).unwrap_or(0.0)
    }

    /// The number of items.
    pub fn n_items(&self) -> usize {
        self.cores.len()
    }

    /// The core distance of an item.
    #[inline]
    pub fn core_distance(&self, item: usize) -> f64 {
        self.scale.expand(self.cores[item])
    }

    /// The edges as (item, item, weight), lightest first.
    pub fn edges(&self) -> impl DoubleEndedIterator<Item = (u32, u32, f64)> + ExactSizeIterator + Clone {
        self.edges.iter().map(|edge| (edge.a, edge.b, self.scale.expand(edge.weight)))
    }
}

/// Each item's lightest given edge to each of the higher-numbered basins around it.
fn given_crossings(space: &Space, basin_of: &[u32], cores: &[f64]) -> Vec<Edge> {
    /// An item seldom touches more basins than this. If it does, a few edges too many are kept.
    const RECENT: usize = 16;
    let in_run = |items: std::ops::Range<usize>| {
        let (mut crossings, mut lightest) = (Vec::new(), Vec::<(u32, Edge)>::new());
        for item in items {
            space.each_given(item as u32, |other, distance| {
                let basin = basin_of[other as usize];
                if basin > basin_of[item] {
                    let edge = || Edge::new(item as u32, other, distance, cores);
                    match lightest.iter_mut().rev().take(RECENT).find(|known| known.0 == basin) {
                        Some(known) if distance <= known.1.weight && edge().precedes(&known.1) => {
                            known.1 = edge()
                        }
                        Some(_) => {}
                        None => lightest.push((basin, edge())),
                    }
                }
            });
            crossings.extend(lightest.drain(..).map(|known| known.1));
        }
        crossings
    };
    runs(space.len(), RUN).map(in_run).collect::<Vec<_>>().concat()
}

fn bridge_pieces(forest: &mut Vec<Edge>, cores: &[f64]) {
    if forest.len() + 1 == cores.len() {
        return;
    }
    let mut pieces = UnionFind::new(cores.len());
    forest.iter().for_each(|edge| _ = pieces.unite(edge.a, edge.b));
    let apart = (1..cores.len() as u32).filter(|&item| pieces.unite(0, item).is_some());
    forest.extend(apart.map(|item| Edge::new(0, item, f64::INFINITY, cores)));
}
