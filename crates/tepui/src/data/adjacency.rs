//! A sparse graph of precomputed distances.

use std::sync::Arc;

use rayon::prelude::*;

use super::collapse::mix;
use super::input::Compressed;
use super::matrix::{at_least_zero, check_cell};
use super::norm::Norm;
use super::sparse::SparseRows;
use crate::Result;
use crate::parallel::{RUN, gather, row_runs, runs, tabulate};

#[derive(Debug, Clone)]
pub(crate) struct Adjacency {
    /// Each point's (column, distance) entries, nearest first. An absent one is infinite.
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
            source
                .row(row)
                .filter(move |&entry| counts(row, entry))
                .map(|entry| (entry.0, at_least_zero(entry.1)))
        };
        let mut edges = collect(n_rows, given, BY_DISTANCE);
        // Negative numbers and NaN have the highest bits, and so come last in their rows.
        if (0..n_rows).into_par_iter().with_min_len(RUN).any(|row| {
            edges.slices(row).1.last().is_some_and(|last| last.to_bits() > f64::INFINITY.to_bits())
        }) {
            (0..n_rows).try_for_each(|row| {
                given(row).try_for_each(|entry| check_cell(row, entry.0 as usize, entry.1))
            })?;
        }
        if !is_clean(&edges, square) {
            let by_column = collect(n_rows, given, BY_COLUMN);
            edges = cleaned(&by_column, square);
        }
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
        columns.iter().position(|&other| other == column).map_or(f64::INFINITY, |at| distances[at])
    }
}

const BY_DISTANCE: bool = true;
const BY_COLUMN: bool = false;

/// Gathers each row's entries, and sorts them by one of their two parts and then by the other.
fn collect<I: Iterator<Item = (u32, f64)>>(
    n_rows: usize,
    entries: impl Fn(usize) -> I + Sync,
    by_distance: bool,
) -> SparseRows {
    let mut offsets = tabulate(n_rows + 1, |row| if row < n_rows { entries(row).count() } else { 0 });
    let total = offsets.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    let (mut columns, mut values) = (vec![0; total], vec![0.0; total]);
    let (column_shift, distance_shift) = if by_distance { (0, 32) } else { (64, 0) };
    let key = |(column, distance): (u32, f64)| {
        u128::from(column) << column_shift | u128::from(distance.to_bits()) << distance_shift
    };
    let tasks = row_runs(&offsets, &mut columns).into_par_iter().zip(row_runs(&offsets, &mut values));
    tasks.for_each(|((rows, columns), (_, values))| {
        let (mut slots, mut keys) = (columns.iter_mut().zip(values), Vec::new());
        for row in rows {
            keys.extend(entries(row).map(key));
            keys.sort_unstable();
            for (key, (column, value)) in keys.drain(..).zip(&mut slots) {
                (*column, *value) =
                    ((key >> column_shift) as u32, f64::from_bits((key >> distance_shift) as u64));
            }
        }
    });
    SparseRows { offsets, columns, values, ..SparseRows::empty(Norm::Sum) }
}

/// Whether no entry is repeated and, in a square graph, each has its mirror. The second compares 64-bit
/// fingerprints of the two triangles, which takes no lookup.
fn is_clean(edges: &SparseRows, square: bool) -> bool {
    let signed = |row: usize, (column, distance): (u32, f64)| {
        let (row, column) = (row as u64, u64::from(column));
        let hash = mix(mix(1, row.min(column) << 32 | row.max(column)), distance.to_bits());
        if row < column { hash } else { hash.wrapping_neg() }
    };
    let in_run = |rows: std::ops::Range<usize>| {
        let (mut columns, mut sum) = (Vec::new(), 0u64);
        for row in rows {
            all_differ(edges.slices(row).0, &mut columns).then_some(())?;
            sum = edges.row(row).fold(sum, |sum, entry| sum.wrapping_add(signed(row, entry)));
        }
        Some(sum)
    };
    runs(edges.len(), RUN)
        .map(in_run)
        .try_reduce(|| 0, |a, b| Some(a.wrapping_add(b)))
        .is_some_and(|sum| sum == 0 || !square)
}

fn all_differ(columns: &[u32], scratch: &mut Vec<u32>) -> bool {
    // In a short row, columns that differ in their low bits settle it without a sort.
    let mut seen = [0u64; 64];
    let mut is_new = |column: u32| {
        let (word, bit) = (&mut seen[column as usize / 64 % 64], 1 << (column % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    };
    columns.iter().all(|&column| is_new(column)) || {
        columns.clone_into(scratch);
        scratch.sort_unstable();
        scratch.is_sorted_by(|a, b| a < b)
    }
}

/// Keeps the shortest entry of each pair, both ways in a square graph. `edges` are sorted by column.
fn cleaned(edges: &SparseRows, square: bool) -> SparseRows {
    // Most edges of a neighbour graph are there both ways already, so only the others are turned round.
    let unmatched = |row: usize| {
        edges.row(row).filter_map(move |(column, distance)| {
            let (columns, distances) = edges.slices(column as usize);
            let at = columns.partition_point(|&other| (other as usize) < row);
            let matched = columns.get(at) == Some(&(row as u32)) && distances[at] <= distance;
            (!matched).then_some((column, row as u32, distance))
        })
    };
    let mut turned: Vec<(u32, u32, f64)> =
        (0..if square { edges.len() } else { 0 }).into_par_iter().flat_map_iter(unmatched).collect();
    turned.par_sort_unstable_by_key(|entry| (entry.0, entry.1));
    let starts = tabulate(edges.len() + 1, |row| turned.partition_point(|entry| (entry.0 as usize) < row));
    let merged = |row: usize| {
        let mut own = edges.row(row).peekable();
        let mut added =
            turned[starts[row]..starts[row + 1]].iter().map(|entry| (entry.1, entry.2)).peekable();
        std::iter::from_fn(move || {
            let column = own.peek().into_iter().chain(added.peek()).map(|entry| entry.0).min()?;
            let same = |entry: &(u32, f64)| entry.0 == column;
            let entries = std::iter::from_fn(|| own.next_if(same).or_else(|| added.next_if(same)));
            Some((column, entries.map(|entry| entry.1).fold(f64::INFINITY, f64::min)))
        })
    };
    collect(edges.len(), merged, BY_DISTANCE)
}
