//! The heaviest edge on the path between any two items of a forest, in constant time.

use std::ops::RangeInclusive;

use super::Edge;
use crate::data::NONE;
use crate::parallel::tabulate;
use crate::union_find::UnionFind;

/// The items in dendrogram order. There, the heaviest edge between two places is the heaviest of those
/// that joined consecutive places between them.
pub(super) struct PathBounds<'a> {
    forest: &'a [Edge],
    pub order: Vec<u32>,
    /// `ranks[level][place]` is the last edge among the `2^level` gaps from `place` on. The gap at a
    /// place lies just before it, and is `NONE` between two trees.
    ranks: Vec<Vec<u32>>,
}

impl<'a> PathBounds<'a> {
    /// `forest` is in edge order.
    pub fn new(forest: &'a [Edge], n_items: usize) -> Self {
        let (order, gaps) = Self::order(forest, n_items);
        let mut ranks = vec![gaps];
        for span in (0..n_items.ilog2()).map(|level| 1 << level) {
            let shorter = &ranks[ranks.len() - 1];
            ranks.push(shorter.iter().zip(&shorter[span..]).map(|(&a, &b)| a.max(b)).collect());
        }
        Self { forest, order, ranks }
    }

    /// The items in dendrogram order, and the edge of the gap at each place.
    pub fn order(forest: &[Edge], n_items: usize) -> (Vec<u32>, Vec<u32>) {
        // Each set is a chain that starts at its root. The larger goes first, so that stragglers come last.
        let mut sets = UnionFind::new(n_items);
        let mut last: Vec<u32> = (0..n_items as u32).collect();
        let (mut next, mut gap_before) = (vec![NONE; n_items], vec![NONE; n_items]);
        for (rank, edge) in (0..).zip(forest) {
            if let Some((kept, gone)) = sets.unite(edge.a, edge.b) {
                next[last[kept as usize] as usize] = gone;
                (last[kept as usize], gap_before[gone as usize]) = (last[gone as usize], rank);
            }
        }
        let chain = |root| {
            std::iter::successors(Some(root), |&item| Some(next[item as usize]).filter(|&to| to != NONE))
        };
        let order: Vec<u32> =
            (0..n_items as u32).filter(|&item| gap_before[item as usize] == NONE).flat_map(chain).collect();
        let gaps = tabulate(n_items, |place| gap_before[order[place] as usize]);
        (order, gaps)
    }

    #[inline]
    fn heaviest(&self, gaps: RangeInclusive<usize>) -> &Edge {
        let (first, end) = (*gaps.start(), gaps.end() + 1);
        let level = (end - first).ilog2();
        let ranks = &self.ranks[level as usize];
        self.forest.get(ranks[first].max(ranks[end - (1 << level)]) as usize).unwrap_or(&Edge::LAST)
    }

    /// The last edge, in edge order, on the path between two different places.
    #[inline]
    pub fn edge(&self, a: usize, b: usize) -> &Edge {
        self.heaviest(a.min(b) + 1..=a.max(b))
    }

    /// The weight of that edge; 0 from a place to itself.
    #[inline]
    pub fn weight(&self, a: usize, b: usize) -> f64 {
        if a == b { 0.0 } else { self.edge(a, b).weight }
    }
}
