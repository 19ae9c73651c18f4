//! The tree of items that are never all in one place.
//!
//! Forests merge by Kruskal's algorithm, in any grouping. And the second pass needs of the whole forest only
//! the heaviest weight between its own items, which a chain through them in dendrogram order preserves.

use super::second_pass::{complete_beyond, survivors_across};
use crate::engine::forest::{Edge, PathBounds, minimum_forest, sort};
use crate::engine::lists::NeighbourLists;
use crate::engine::space::Space;
use crate::{Monitor, Result};

/// The items of a forest in dendrogram order, and the weight of the path to each from the one before it.
pub(crate) fn dendrogram_order(forest: &[Edge], n_items: usize) -> (Vec<u32>, Vec<f64>) {
    let (order, gaps) = PathBounds::order(forest, n_items);
    (order, gaps.iter().map(|&rank| forest.get(rank as usize).unwrap_or(&Edge::LAST).weight).collect())
}

/// A forest that stands for the whole one among the items that `number` gives a new number.
///
/// Its edges have an infinite distance, so each comes after every real edge of its weight.
pub(crate) fn chain(order: &[u32], gaps: &[f64], number: impl Fn(u32) -> Option<u32>) -> Vec<Edge> {
    let (mut chain, mut previous, mut weight) = (Vec::new(), None::<u32>, 0.0);
    for (&item, &gap) in order.iter().zip(gaps) {
        weight = gap.max(weight);
        if let Some(item) = number(item) {
            if let Some(other) = previous.replace(item).filter(|_| weight.is_finite()) {
                chain.push(Edge { weight, distance: f64::INFINITY, a: item.min(other), b: item.max(other) });
            }
            weight = 0.0;
        }
    }
    sort(&mut chain);
    chain
}

/// The edges that could improve the forest that `chain` stands for: among all items of `space`, or only
/// between its first `n_first` and the others. That forest accounts for every edge within an item's radius.
pub(crate) fn shortcuts(
    space: &Space,
    cores_and_radii: (&[f64], &[f64]),
    mut chain: Vec<Edge>,
    n_first: Option<u32>,
    monitor: &Monitor,
) -> Result<Vec<Edge>> {
    let (sieve, lists) = (space.engine.sieve(), NeighbourLists::full(0, Vec::new()));
    let mut forest = match n_first {
        None => complete_beyond(space, sieve, &lists, cores_and_radii, chain, monitor)?,
        Some(n_first) => {
            chain.extend(survivors_across(
                space,
                sieve,
                &lists,
                cores_and_radii,
                (&chain, n_first),
                monitor,
            )?);
            minimum_forest(chain, space.len())
        }
    };
    forest.retain(|edge| edge.distance.is_finite());
    Ok(forest)
}
