//! The k-nearest-neighbour graph of the rows, as other programs take it.

use rayon::prelude::*;

use super::density_graph::DensityGraph;
use crate::data::NONE;
use crate::error::{refuse, require};
use crate::{Monitor, Result, memory};

/// Each row's nearest other rows, nearest first, row after row. A place that has no row holds [`NONE`] and infinity.
#[derive(Debug, Clone, PartialEq)]
pub struct RowNeighbours {
    /// The numbers of the rows.
    pub rows: Vec<u32>,
    /// Their distances.
    pub distances: Vec<f64>,
}

impl DensityGraph {
    /// The `k` nearest of each fitted row, without itself. Equal rows are each other's nearest, in the order of the
    /// table. A row that takes no part has none, and is nobody's.
    pub fn kneighbors(&self, k: usize, monitor: &Monitor) -> Result<RowNeighbours> {
        let (space, n_rows) = (self.space()?, self.n_rows());
        if self.source().resolution().is_some() {
            refuse!("a graph of bubbles does not know the neighbours of its rows");
        }
        require!((1..n_rows).contains(&k), "n_neighbors", "must be from 1 to {}, got {k}", n_rows - 1);
        memory::reserve(12.0 * k as f64 * n_rows as f64, "ask for fewer neighbours")?;
        let lists = self.lists(k, monitor)?;
        require!(
            lists.width() >= k.min(self.n_items() - 1),
            "n_neighbors",
            "is {k}, but the graph holds {}; refit with max_min_samples={}",
            lists.width(),
            k + 1
        );
        // The rows of each item, as a linked list.
        let (mut firsts, mut nexts) = (vec![NONE; self.n_items()], vec![NONE; n_rows]);
        for (row, &item) in self.item_of_row().iter().enumerate().rev().filter(|row| *row.1 != NONE) {
            nexts[row] = std::mem::replace(&mut firsts[item as usize], row as u32);
        }
        let rows_of = |item: u32| {
            let next = |&row: &u32| Some(nexts[row as usize]).filter(|&next| next != NONE);
            std::iter::successors(Some(firsts[item as usize]), next)
        };
        let (mut rows, mut distances) = (vec![NONE; n_rows * k], vec![f64::INFINITY; n_rows * k]);
        let targets = rows.par_chunks_mut(k).zip(distances.par_chunks_mut(k)).zip(self.item_of_row());
        targets.enumerate().with_min_len(256).for_each(|(own, ((rows, distances), &item))| {
            let items =
                (item != NONE).then(|| [item].into_iter().chain(lists.of(item as usize).iter().copied()));
            let nearest = items.into_iter().flatten().flat_map(|other| {
                let distance = space.distance(item, other);
                rows_of(other).filter(|&row| row as usize != own).map(move |row| (row, distance))
            });
            for ((row, distance), found) in rows.iter_mut().zip(distances).zip(nearest) {
                (*row, *distance) = found;
            }
        });
        monitor.check().map(|()| RowNeighbours { rows, distances })
    }
}
