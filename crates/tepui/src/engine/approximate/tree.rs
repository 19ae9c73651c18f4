//! A spanning tree from approximate lists: the minimum forest of their edges, and short edges between its pieces.

use crate::engine::forest::{Basins, Edge, minimum_forest};
use crate::engine::lists::NeighbourLists;
use crate::engine::space::Space;
use crate::parallel::{spread, tabulate};
use crate::union_find::UnionFind;
use crate::{Monitor, Result};

/// The pieces are joined through about so many of the items, and one more of each piece.
const SAMPLED: usize = 4096;

impl Space {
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
        if edges.len() + 1 == self.len() {
            return Ok(edges);
        }
        let mut pieces = UnionFind::new(self.len());
        edges.iter().for_each(|edge| _ = pieces.unite(edge.a, edge.b));
        let (piece_of, count) = pieces.numbering();
        let mut sample = vec![0; count];
        piece_of.iter().zip(0..).for_each(|(&piece, item)| sample[piece as usize] = item);
        sample.extend(spread(self.len(), SAMPLED).map(|item| item as u32));
        sample.sort_unstable();
        sample.dedup();

        let ((subset, originals), quiet) = (self.subset(&sample, 1), &monitor.quiet());
        let own_lists = subset.neighbour_lists(lists.width().min(12), quiet)?;
        let joins = subset.spanning_edges(&own_lists, &vec![0.0; subset.len()], quiet)?;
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
