//! The tree itself: from a search, or from the tree of a larger `min_samples`.

use std::sync::Arc;

use rayon::prelude::*;

use crate::data::{MAX_ROWS, Scale};
use crate::engine::{Basins, Edge, NeighbourLists, Space, bridge_pieces, minimum_forest, sort};
use crate::error::require;
use crate::parallel::RUN;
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
    /// The minimum spanning tree of any weighted graph on the items `0..n_items`, given as (item, item, weight).
    ///
    /// The weights are taken as they are, so every core distance is 0. Parts that no edge connects are joined at an
    /// infinite weight.
    pub fn from_edges(n_items: usize, edges: impl IntoIterator<Item = (u32, u32, f64)>) -> Result<Self> {
        require!((1..=MAX_ROWS).contains(&n_items), "n_items", "must be 1 to {MAX_ROWS}, got {n_items}");
        let cores = vec![0.0; n_items];
        let checked = |(a, b, weight): (u32, u32, f64)| {
            require!(
                (a.max(b) as usize) < n_items,
                "edges",
                "must join items below {n_items}, got ({a}, {b})"
            );
            require!(weight >= 0.0, "edges", "must have weights of at least 0, but ({a}, {b}) has {weight}");
            // Edges are ordered by the bits of their weights, in which -0 would come last.
            Ok(Edge::new(a, b, weight.abs(), &cores))
        };
        let mut edges = minimum_forest(edges.into_iter().map(checked).collect::<Result<_>>()?, n_items);
        bridge_pieces(&mut edges, &cores);
        sort(&mut edges);
        Ok(Self { edges, cores: cores.into(), scale: Scale::Linear(1.0) })
    }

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
        let edges = space.spanning_edges(lists, &cores, monitor)?;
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
        let mut candidates = basins.crossings(space, lists, (depth, &self.cores), &cores, monitor)?;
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

/// Gives each item labelled -1 the label that the tree reaches it from most cheaply.
pub(crate) fn spread_along(tree: &SpanningTree, mut labels: Vec<i32>) -> Vec<i32> {
    let (mut sets, given) = (UnionFind::new(labels.len()), labels.clone());
    let open = |edge: &&Edge| given[edge.a as usize].min(given[edge.b as usize]) == -1;
    for edge in tree.edges.iter().filter(open).filter(|edge| edge.distance.is_finite()) {
        let ends = [edge.a, edge.b].map(|end| labels[sets.find(end) as usize]);
        if let Some((root, _)) = ends.contains(&-1).then(|| sets.unite(edge.a, edge.b)).flatten() {
            labels[root as usize] = ends[0].max(ends[1]);
        }
    }
    (0..labels.len() as u32).map(|item| labels[sets.find(item) as usize]).collect()
}
