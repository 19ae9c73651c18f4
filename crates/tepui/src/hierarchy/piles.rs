//! Piles of equal rows. Their core distance is 0, as if they were infinitely dense, so the hierarchy gives them another.
//!
//! A pile stands for the space up to the rows around it. If it has gathered `min_samples` other rows at radius r, then
//! `min_samples` of all these rows take up a radius of `r sqrt(min_samples / (mass + min_samples))`, as in the plane.
//! Neighbouring cells of a grid touch, so only their core distances part them.

use crate::data::{NONE, Scale, mass_suffices};
use crate::graph::{DensityGraph, Edge, SpanningTree, keep_forest};
use crate::parallel::{indices_where, tabulate};
use crate::union_find::UnionFind;

/// The tree in which piles have their own core distances; `None` if there is no pile.
pub(super) fn with_pile_cores(
    tree: &SpanningTree,
    graph: &DensityGraph,
    min_samples: usize,
) -> Option<SpanningTree> {
    let (n, masses) = (tree.n_items(), graph.masses());
    let piled = indices_where(n, |item| tree.core_distance(item) == 0.0);
    if piled.is_empty() {
        return None;
    }
    // Items at distance 0, which only precomputed distances have, make one pile.
    let (mut pieces, mut piece_masses) = (UnionFind::new(n), masses.to_vec());
    let mut edges = tree.edges().peekable();
    while let Some((a, b, _)) = edges.next_if(|edge| edge.2 == 0.0) {
        if let Some((kept, gone)) = pieces.unite(a, b) {
            piece_masses[kept as usize] += piece_masses[gone as usize];
        }
    }
    // For each piece, the place in `piled` of the pile in it that is still gathering. Two piles satisfy each other.
    let (mut gathering, mut waiting) = (vec![NONE; n], 0);
    let mut piles = vec![(0.0, 0.0); piled.len()];
    for (at, &item) in piled.iter().enumerate().filter(|pile| pieces.find(*pile.1) == *pile.1) {
        (gathering[item as usize], piles[at].0) = (at as u32, piece_masses[item as usize]);
        waiting += 1;
    }
    for (a, b, radius) in edges.take_while(|edge| edge.2.is_finite()) {
        let Some((kept, gone)) = pieces.unite(a, b) else { continue };
        piece_masses[kept as usize] += piece_masses[gone as usize];
        for at in [kept, gone].map(|root| std::mem::replace(&mut gathering[root as usize], NONE)) {
            let Some((mass, gathered_at)) = piles.get_mut(at as usize) else { continue };
            *gathered_at = radius;
            if mass_suffices(piece_masses[kept as usize] - *mass, min_samples) {
                waiting -= 1;
            } else {
                gathering[kept as usize] = at;
            }
        }
        if waiting == 0 {
            break;
        }
    }

    let core =
        |&(mass, radius): &(f64, f64)| radius * (min_samples as f64 / (mass + min_samples as f64)).sqrt();
    let cores =
        shared_cores(tree, piled.iter().copied().zip(piles.iter().map(core)).filter(|pile| pile.1 > 0.0));
    let raised = |edge: &Edge| Edge::new(edge.a, edge.b, tree.scale.expand(edge.weight), &cores);
    let mut edges = tabulate(tree.edges.len(), |at| raised(&tree.edges[at]));
    edges.extend(graph.touching_cells(&cores, &piled).into_iter().map(|(a, b)| Edge::new(a, b, 0.0, &cores)));
    // Most edges are still in order, which a stable sort is quick to find.
    edges.sort_by_key(|edge| edge.weight.to_bits());
    if edges.len() >= n {
        keep_forest(&mut edges, n, |item| item);
    }
    Some(SpanningTree { edges, cores: cores.into(), scale: Scale::Linear(1.0) })
}

/// The core distance of each item, given an item of each pile with the pile's. All that the tree joins to a pile below
/// that radius shares it, so the result does not depend on which of several tied edges the tree has.
fn shared_cores(tree: &SpanningTree, piles: impl Iterator<Item = (u32, f64)>) -> Vec<f64> {
    let (mut pieces, mut floors) = (UnionFind::new(tree.n_items()), vec![0.0; tree.n_items()]);
    piles.for_each(|(item, core)| floors[item as usize] = core);
    let highest = floors.iter().copied().fold(0.0, f64::max);
    for (a, b, radius) in tree.edges().take_while(|edge| edge.2 < highest) {
        let floor = floors[pieces.find(a) as usize].max(floors[pieces.find(b) as usize]);
        if let Some((kept, _)) = (floor == 0.0 || radius < floor).then(|| pieces.unite(a, b)).flatten() {
            floors[kept as usize] = floor;
        }
    }
    (0..tree.n_items())
        .map(|item| tree.core_distance(item).max(floors[pieces.find(item as u32) as usize]))
        .collect()
}
