//! Borůvka's rounds over the complete graph of bubbles. Their distance is no metric, so the search is by
//! their means, widened by their extents.

use super::shapes::Shapes;
use crate::graph::{Collector, Edge, Space};
use crate::parallel::indices_where;
use crate::union_find::UnionFind;
use crate::{Monitor, Result};

/// Finds a bubble's lightest edge out of its component, if that is no heavier than `best`.
struct LightestOutgoing<'a> {
    own: u32,
    shapes: &'a Shapes,
    cores: &'a [f64],
    best: Edge,
}

impl Collector for LightestOutgoing<'_> {
    fn limit(&self) -> f64 {
        self.best.weight
    }

    #[inline]
    fn offer(&mut self, item: u32, reduced: f64) {
        let edge = self.shapes.edge(self.own, item, reduced, self.cores);
        if edge.precedes(&self.best) {
            self.best = edge;
        }
    }
}

/// The edges of the minimum tree, in no particular order.
pub(super) fn tree_edges(
    space: &Space,
    shapes: &Shapes,
    cores: &[f64],
    monitor: &Monitor,
) -> Result<Vec<Edge>> {
    let n = space.len();
    if n > 1 && cores.iter().all(|core| core.is_infinite()) {
        // With too little mass all weights tie, and nothing could be pruned. Distance then decides alone.
        let plain = tree_edges(space, shapes, &vec![0.0; n], monitor)?;
        return Ok(plain.iter().map(|edge| Edge { weight: f64::INFINITY, ..*edge }).collect());
    }
    let (mut sets, mut edges, quiet) = (UnionFind::new(n), Vec::with_capacity(n), monitor.quiet());
    // For each bubble: the lightest outgoing edge that its last search found, and a lower bound on the weight of any.
    let (mut outgoing, mut floors) = (vec![Edge::LAST; n], cores.to_vec());
    monitor.begin("spanning tree", n)?;
    while edges.len() + 1 < n {
        let (component_of, count) = sets.numbering();
        let component = |bubble: usize| component_of[bubble] as usize;
        let leads_out =
            |edge: &Edge| edge.a != Edge::LAST.a && component(edge.a as usize) != component(edge.b as usize);
        let (mut best, mut sizes) = (vec![Edge::LAST; count], vec![0; count]);
        let note = |best: &mut [Edge], edge: &Edge| {
            for known in [edge.a, edge.b].map(|end| component(end as usize)) {
                best[known] = if edge.precedes(&best[known]) { *edge } else { best[known] };
            }
        };
        outgoing.iter().filter(|edge| leads_out(edge)).for_each(|edge| note(&mut best, edge));
        // Items that follow each other lie together, which gives every component a first bound.
        for a in (1..n as u32).filter(|&a| component(a as usize) != component(a as usize - 1)) {
            note(&mut best, &shapes.edge(a, a - 1, space.reduced(a, a - 1), cores));
        }
        (0..n).for_each(|bubble| sizes[component(bubble)] += 1);
        let largest = (0..count).max_by_key(|&component| sizes[component]).unwrap_or(0);
        let open = |bubble: usize, best: &[Edge]| {
            component(bubble) != largest
                && !leads_out(&outgoing[bubble])
                && floors[bubble] <= best[component(bubble)].weight
        };
        let balls = shapes.balls(cores, &component_of);
        // One bubble in sixteen searches first, which tightens the bounds for the rest.
        let mut searched = Vec::new();
        for is_early in [true, false] {
            let ids = indices_where(n, |bubble| (bubble % 256 < 16) == is_early && open(bubble, &best));
            let bound = |own: u32| Edge { weight: best[component(own as usize)].weight, ..Edge::LAST };
            let start = |own| LightestOutgoing { own, shapes, cores, best: bound(own) };
            let found = space.search_balls(&balls, &ids, &quiet, start, |search| search)?;
            found
                .iter()
                .filter(|search| leads_out(&search.best))
                .for_each(|search| note(&mut best, &search.best));
            searched.extend(found);
        }
        for search in searched {
            (outgoing[search.own as usize], floors[search.own as usize]) = (search.best, search.best.weight);
        }
        let before = edges.len();
        best.swap_remove(largest);
        edges.extend(best.into_iter().filter(|edge| sets.unite(edge.a, edge.b).is_some()));
        monitor.advance(edges.len() - before)?;
    }
    Ok(edges)
}
