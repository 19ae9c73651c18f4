//! A spanning tree from approximate lists: the minimum forest of their edges, and short edges between its pieces.

use crate::engine::forest::{Basins, Edge, minimum_forest};
use crate::engine::lists::NeighbourLists;
use crate::engine::space::Space;
use crate::parallel::{spread, tabulate};
use crate::union_find::UnionFind;
use crate::{Monitor, Result};

/// The pieces are joined through about so many of the items, and one more of each piece.
const SAMPLED: usize = 4096;

/// The items through which the pieces of a forest are joined, ascending, and the piece of every item.
pub(crate) struct JoiningSample {
    pub items: Vec<u32>,
    piece_of: Vec<u32>,
}

/// `None` if the forest is one tree.
pub(crate) fn joining_sample(forest: &[Edge], n_items: usize) -> Option<JoiningSample> {
    if forest.len() + 1 == n_items {
        return None;
    }
    let mut pieces = UnionFind::new(n_items);
    forest.iter().for_each(|edge| _ = pieces.unite(edge.a, edge.b));
    let (piece_of, count) = pieces.numbering();
    let mut items = vec![0; count];
    piece_of.iter().zip(0..).for_each(|(&piece, item)| items[piece as usize] = item);
    items.extend(spread(n_items, SAMPLED).map(|item| item as u32));
    items.sort_unstable();
    items.dedup();
    Some(JoiningSample { items, piece_of })
}

impl Space {
    /// The exact minimum spanning tree under the plain distance.
    pub(crate) fn plain_spanning_edges(&self, monitor: &Monitor) -> Result<Vec<Edge>> {
        self.spanning_edges(&self.neighbour_lists(12, monitor)?, &vec![0.0; self.len()], monitor)
    }

    /// The edges under mutual reachability, in edge order.
    pub(crate) fn listed_spanning_edges(
        &self,
        lists: &NeighbourLists,
        cores: &[f64],
        monitor: &Monitor,
    ) -> Result<Vec<Edge>> {
        // Such lists may lead round in a circle among items of equal density, unless those are put in an order.
        let is_uphill = |item: usize, other: usize| (cores[other], other) < (cores[item], item);
        let mut edges =
            Basins::climbing(self, lists, cores, is_uphill).listed_forest(self, lists, cores, monitor)?;
        let Some(JoiningSample { items, piece_of }) = joining_sample(&edges, self.len()) else {
            return Ok(edges);
        };
        let (subset, originals) = self.subset(&items, 1);
        let joins = subset.plain_spanning_edges(&monitor.quiet())?;
        let ends = joins.iter().map(|edge| [edge.a, edge.b].map(|end| originals[end as usize]));
        let ends =
            Vec::from_iter(ends.filter(|ends| piece_of[ends[0] as usize] != piece_of[ends[1] as usize]));
        edges.append(&mut tabulate(ends.len(), |at| self.shortened(ends[at], lists, cores)));
        Ok(minimum_forest(edges, self.len()))
    }

    /// Moves the ends of an edge between two pieces along their lists, for as long as that makes it lighter.
    fn shortened(&self, [a, b]: [u32; 2], lists: &NeighbourLists, cores: &[f64]) -> Edge {
        let edge = |a: u32, b: u32| Edge::new(a, b, self.reduced(a, b), cores);
        let mut best = edge(a, b);
        loop {
            let Edge { a, b, .. } = best;
            let moves = |from: u32, to: u32| lists.of(from as usize).iter().map(move |&near| edge(near, to));
            let lighter = |best: Edge, next: Edge| if next.precedes(&best) { next } else { best };
            match moves(a, b).chain(moves(b, a)).fold(best, lighter) {
                next if next == best => return best,
                next => best = next,
            }
        }
    }
}
