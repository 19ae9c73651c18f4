//! A sparse graph of precomputed distances.

use std::sync::Arc;

use rayon::prelude::*;

use super::input::Compressed;
use super::matrix::check_cell;
use super::{Norm, SparseRows, mix};
use crate::Result;
use crate::parallel::{RUN, for_each_row, gather, runs, tabulate};

#[derive(Debug, Clone)]
pub(crate) struct Adjacency {
    /// Each point's (column, distance) entries. An absent one is infinite.
    pub edges: Arc<SparseRows>,
    /// The matrix row of each point.
    pub rows: Vec<u32>,
}

impl Adjacency {
    /// In a square graph an edge counts both ways. Of two distances for one pair, the shorter counts.
    pub(super) fn read(source: Compressed, n_rows: usize, square: bool) -> Result<Self> {
        let counts = |row: usize, (column, distance): (u32, f64)| {
            distance != f64::INFINITY && !(square && column as usize == row)
        };
        let given = |row: usize| {
            source.row(row).filter(move |&entry| counts(row, entry)).map(|entry| (entry.0, entry.1 + 0.0))
        };
        let edges = collect(n_rows, given);
        if edges
            .values
            .par_chunks(RUN)
            .any(|run| !run.iter().fold(true, |all, &distance| all & (distance >= 0.0)))
        {
            (0..n_rows).try_for_each(|row| {
                given(row).try_for_each(|entry| check_cell(row, entry.0 as usize, entry.1))
            })?;
        }
        let edges = if square && !is_symmetric(&edges) { symmetrised(&edges) } else { edges };
        Ok(Self { edges: Arc::new(edges), rows: (0..n_rows as u32).collect() })
    }

    pub fn select(&self, rows: &[u32]) -> Self {
        let all = rows.iter().copied().eq(0..self.rows.len() as u32);
        let edges = if all { self.edges.clone() } else { Arc::new(self.edges.select(rows)) };
        Self { edges, rows: gather(&self.rows, 1, rows) }
    }

    /// The distance from point `a` to the fitted point that is matrix column `column`.
    pub fn to_column(&self, a: usize, column: u32) -> f64 {
        let (columns, distances) = self.edges.slices(a);
        columns.binary_search(&column).map_or(f64::INFINITY, |at| distances[at])
    }
}

fn collect<I: Iterator<Item = (u32, f64)>>(n_rows: usize, entries: impl Fn(usize) -> I + Sync) -> SparseRows {
    let mut offsets = tabulate(n_rows + 1, |row| if row < n_rows { entries(row).count() } else { 0 });
    let total = offsets.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    let (mut columns, mut values) = (vec![0; total], vec![0.0; total]);
    for_each_row(&offsets, &mut columns, |row, slots| {
        slots.iter_mut().zip(entries(row)).for_each(|(slot, entry)| *slot = entry.0)
    });
    for_each_row(&offsets, &mut values, |row, slots| {
        slots.iter_mut().zip(entries(row)).for_each(|(slot, entry)| *slot = entry.1)
    });
    SparseRows { offsets, columns, values, norm: Norm::Sum }
}

/// Compares a 64-bit fingerprint of the two triangles, which takes no lookup of any mirrored entry.
fn is_symmetric(edges: &SparseRows) -> bool {
    let signed = |row: usize, (column, distance): (u32, f64)| {
        let (row, column) = (row as u64, u64::from(column));
        let hash = mix(mix(1, row.min(column) << 32 | row.max(column)), distance.to_bits());
        if row < column { hash } else { hash.wrapping_neg() }
    };
    let of_row = |row: usize| edges.row(row).fold(0u64, |sum, entry| sum.wrapping_add(signed(row, entry)));
    runs(edges.len(), RUN)
        .map(|rows| rows.map(of_row).fold(0, u64::wrapping_add))
        .reduce(|| 0, u64::wrapping_add)
        == 0
}

fn symmetrised(edges: &SparseRows) -> SparseRows {
    // Most edges of a neighbour graph are there both ways already, so only the others are turned round.
    let unmatched = |row: usize| {
        edges.row(row).filter_map(move |(column, distance)| {
            let (columns, distances) = edges.slices(column as usize);
            let matched = columns.binary_search(&(row as u32)).is_ok_and(|at| distances[at] <= distance);
            (!matched).then_some((column, row as u32, distance))
        })
    };
    let mut turned: Vec<(u32, u32, f64)> =
        (0..edges.len()).into_par_iter().flat_map_iter(unmatched).collect();
    turned.par_sort_unstable_by_key(|entry| (entry.0, entry.1));
    let starts = tabulate(edges.len() + 1, |row| turned.partition_point(|entry| (entry.0 as usize) < row));
    collect(edges.len(), |row| {
        let mut own = edges.row(row).peekable();
        let mut added =
            turned[starts[row]..starts[row + 1]].iter().map(|entry| (entry.1, entry.2)).peekable();
        std::iter::from_fn(move || {
            let column = own.peek().into_iter().chain(added.peek()).map(|entry| entry.0).min()?;
            let given = own.next_if(|entry| entry.0 == column);
            added.next_if(|entry| entry.0 == column).or(given)
        })
    })
}
