//! The second pass between two sets of items, which passes over the pairs within either.

use std::sync::Mutex;

use rayon::prelude::*;

use super::Pass;
use crate::engine::forest::{Edge, PathBounds};
use crate::engine::lists::NeighbourLists;
use crate::engine::search::Queries;
use crate::engine::space::Space;
use crate::engine::tiles::Sieve;
use crate::engine::tiles::blocks::cut_blocks;
use crate::parallel::lock;
use crate::{Monitor, Result};

/// The edges between the first `n_first` items and the others that could improve `forest`.
pub(crate) fn survivors_across(
    space: &Space,
    sieve: &dyn Sieve,
    lists: &NeighbourLists,
    (cores, radii): (&[f64], &[f64]),
    (forest, n_first): (&[Edge], u32),
    monitor: &Monitor,
) -> Result<Vec<Edge>> {
    let bounds = PathBounds::new(forest, space.len());
    let radii = bounds.order.iter().map(|&item| radii[item as usize]).collect();
    let pass = Pass { space, lists, cores, radii, bounds, survivors: Mutex::default() };
    let (bounds, order) = (&pass.bounds, &pass.bounds.order);

    // The sets are interleaved in dendrogram order, and each is cut into blocks of its own places.
    let is_first = |place: usize| order[place] < n_first;
    let mut blocks: Vec<Vec<usize>> = Vec::new();
    for first in [true, false] {
        let places: Vec<usize> = (0..order.len()).filter(|&place| is_first(place) == first).collect();
        let cuts = cut_blocks(places.len(), |at| bounds.weight(places[at - 1], places[at]));
        blocks.extend(cuts.into_iter().map(|cut| places[cut].to_vec()));
    }
    blocks.sort_unstable_by_key(|block| block[0]);
    let items: Vec<Vec<u32>> =
        blocks.iter().map(|block| block.iter().map(|&place| order[place]).collect()).collect();
    let separation = sieve.separation(&items.iter().map(Vec::as_slice).collect::<Vec<_>>(), monitor)?;

    monitor.begin("spanning tree", blocks.len())?;
    blocks.iter().enumerate().par_bridge().try_for_each(|(index, block)| {
        let (start, gate) = (block[0], block[block.len() - 1]);
        let (panel, view) = (sieve.panel(Queries::Items, &items[index]), pass.view(block.clone(), gate));
        for (later, rows) in blocks.iter().enumerate().skip(index) {
            let (apart, end) = (separation.between(index, later), gate.max(rows[rows.len() - 1]));
            if is_first(rows[0]) != is_first(start) && apart <= bounds.weight(start, end) {
                pass.compare(&*panel, &view, rows.iter().copied(), apart);
                monitor.check()?;
            }
        }
        monitor.advance(1)
    })?;
    Ok(std::mem::take(&mut *lock(&pass.survivors)))
}
