//! The heaviest edge on the path between any two items of a forest, in constant time.

use super::edge::Edge;
use crate::data::NONE;
use crate::union_find::UnionFind;

/// Gaps are grouped in runs of this length, which keeps the table over the runs small.
const RUN: usize = 16;

/// The items in dendrogram order. There, the heaviest edge between two places is the heaviest of those
/// that joined consecutive places between them.
pub(crate) struct PathBounds<'a> {
    forest: &'a [Edge],
    pub order: Vec<u32>,
    /// The edge of the gap just before each place; `NONE` between two trees.
    gaps: Vec<u32>,
    /// The last edge among the gaps of a place's run that come up to it, and among those from it on.
    up_to: Vec<u32>,
    onwards: Vec<u32>,
    /// `runs[level][run]` is the last edge in the `2^level` runs from `run` on.
    runs: Vec<Vec<u32>>,
}

impl<'a> PathBounds<'a> {
    /// `forest` is in edge order. Edges that close a cycle are passed over.
    pub fn new(forest: &'a [Edge], n_items: usize) -> Self {
        let (order, gaps) = Self::order(forest, n_items);
        let (mut up_to, mut onwards) = (gaps.clone(), gaps.clone());
        for (up_to, onwards) in up_to.chunks_mut(RUN).zip(onwards.chunks_mut(RUN)) {
            (1..up_to.len()).for_each(|at| up_to[at] = up_to[at].max(up_to[at - 1]));
            (1..onwards.len()).rev().for_each(|at| onwards[at - 1] = onwards[at - 1].max(onwards[at]));
        }
        let mut runs: Vec<Vec<u32>> = vec![onwards.iter().step_by(RUN).copied().collect()];
        for span in (0..runs[0].len().ilog2()).map(|level| 1 << level) {
            let shorter = &runs[runs.len() - 1];
            runs.push(shorter.iter().zip(&shorter[span..]).map(|(&a, &b)| a.max(b)).collect());
        }
        Self { forest, order, gaps, up_to, onwards, runs }
    }

    /// The items in dendrogram order, and the edge of the gap at each place.
    pub fn order(forest: &[Edge], n_items: usize) -> (Vec<u32>, Vec<u32>) {
        // Each set starts at its root. The larger goes first, so that stragglers come last.
        let (mut sets, mut sizes) = (UnionFind::new(n_items), vec![1; n_items]);
        let mut joins = Vec::with_capacity(n_items);
        for (rank, edge) in (0..).zip(forest) {
            if let Some((kept, gone)) = sets.unite(edge.a, edge.b) {
                joins.push((kept, gone, sizes[kept as usize], rank));
                sizes[kept as usize] += std::mem::take(&mut sizes[gone as usize]);
            }
        }
        let (mut order, mut gaps, mut places, mut end) = (vec![0; n_items], vec![NONE; n_items], sizes, 0);
        for (root, place) in (0..).zip(&mut places).filter(|root| *root.1 > 0) {
            order[end as usize] = root;
            (*place, end) = (end, end + *place);
        }
        for (kept, gone, offset, rank) in joins.into_iter().rev() {
            let place = places[kept as usize] + offset;
            (places[gone as usize], order[place as usize], gaps[place as usize]) = (place, gone, rank);
        }
        (order, gaps)
    }

    /// The last edge, in edge order, on the path between two different places.
    #[inline]
    pub fn edge(&self, a: usize, b: usize) -> &Edge {
        let (first, last) = (a.min(b) + 1, a.max(b));
        let (next_run, last_run) = (first / RUN + 1, last / RUN);
        let rank = if next_run > last_run {
            self.gaps[first..=last].iter().copied().fold(0, u32::max)
        } else {
            let between = (last_run - next_run).checked_ilog2().map_or(0, |level| {
                let runs = &self.runs[level as usize];
                runs[next_run].max(runs[last_run - (1 << level)])
            });
            between.max(self.onwards[first]).max(self.up_to[last])
        };
        self.forest.get(rank as usize).unwrap_or(&Edge::LAST)
    }

    /// The weight of that edge; 0 from a place to itself.
    #[inline]
    pub fn weight(&self, a: usize, b: usize) -> f64 {
        if a == b { 0.0 } else { self.edge(a, b).weight }
    }
}
