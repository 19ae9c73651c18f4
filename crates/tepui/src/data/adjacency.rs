//! A sparse graph of precomputed distances.

use rayon::prelude::*;

use super::input::Compressed;
use super::matrix::check_cell;
use super::{Norm, SparseRows};
use crate::Result;
use crate::parallel::gather;

#[derive(Debug, Clone)]
pub(crate) struct Adjacency {
    /// Each point's (column, distance) entries. An absent one is infinite.
    pub edges: SparseRows,
    /// The matrix row of each point.
    pub rows: Vec<u32>,
}

impl Adjacency {
    /// In a square graph an edge counts both ways.
    pub(super) fn read(source: Compressed, n_rows: usize, square: bool) -> Result<Self> {
        let mut entries = Vec::new();
        for row in 0..n_rows as u32 {
            for (column, distance) in source.row(row as usize).filter(|entry| !square || entry.0 != row) {
                check_cell(row as usize, column as usize, distance)?;
                entries.push((row, column, distance + 0.0));
                if square {
                    entries.push((column, row, distance + 0.0));
                }
            }
        }
        Ok(Self::from_entries(entries, n_rows))
    }

    /// From (row, column, distance) entries in any order. Of repeated ones the shortest counts.
    pub fn from_entries(mut entries: Vec<(u32, u32, f64)>, n_rows: usize) -> Self {
        entries.retain(|entry| entry.2.is_finite());
        entries.par_sort_unstable_by_key(|&(row, column, distance)| (row, column, distance.to_bits()));
        entries.dedup_by_key(|entry| (entry.0, entry.1));
        let (mut edges, mut rest) = (SparseRows::empty(Norm::Sum), &entries[..]);
        for row in 0..n_rows as u32 {
            let own;
            (own, rest) = rest.split_at(rest.iter().take_while(|entry| entry.0 == row).count());
            edges.push(own.iter().map(|entry| (entry.1, entry.2)));
        }
        Self { edges, rows: (0..n_rows as u32).collect() }
    }

    pub fn select(&self, rows: &[u32]) -> Self {
        Self { edges: self.edges.select(rows), rows: gather(&self.rows, 1, rows) }
    }

    /// The distance from point `a` to the fitted point that is matrix column `column`.
    pub fn to_column(&self, a: usize, column: u32) -> f64 {
        let (columns, distances) = self.edges.slices(a);
        columns.binary_search(&column).map_or(f64::INFINITY, |at| distances[at])
    }
}
