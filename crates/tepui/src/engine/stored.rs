//! The spanning tree of distances that are stored, in a sparse graph or a small table. It needs no search.

use super::forest::Edge;
use super::space::Space;
use crate::parallel::{RUN, runs};
use crate::union_find::UnionFind;
use rayon::prelude::*;

/// Each item's lightest given edge to each of the higher-numbered basins around it.
pub(crate) fn given_crossings(space: &Space, basin_of: &[u32], cores: &[f64]) -> Vec<Edge> {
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

/// Joins the trees of a forest by edges of infinite weight.
pub(crate) fn bridge_pieces(forest: &mut Vec<Edge>, cores: &[f64]) {
    if forest.len() + 1 == cores.len() {
        return;
    }
    let mut pieces = UnionFind::new(cores.len());
    forest.iter().for_each(|edge| _ = pieces.unite(edge.a, edge.b));
    let apart = (1..cores.len() as u32).filter(|&item| pieces.unite(0, item).is_some());
    forest.extend(apart.map(|item| Edge::new(0, item, f64::INFINITY, cores)));
}
