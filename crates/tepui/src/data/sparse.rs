//! Wide rows that are mostly zero, kept that way.

use std::cmp::Ordering;

use super::collapse::mix;
use super::features::Features;
use super::input::Layout;
use super::norm::Norm;
use super::vectors::normalise;

/// Rows of (column, value) entries. Distances between them need ascending columns.
#[derive(Debug, Clone)]
pub(crate) struct SparseRows {
    pub offsets: Vec<usize>,
    pub columns: Vec<u32>,
    pub values: Vec<f64>,
    pub norm: Norm,
}

impl SparseRows {
    pub(super) fn empty(norm: Norm) -> Self {
        Self { offsets: vec![0], columns: Vec::new(), values: Vec::new(), norm }
    }

    pub(super) fn push(&mut self, entries: impl Iterator<Item = (u32, f64)>) {
        for (column, value) in entries {
            self.columns.push(column);
            self.values.push(value);
        }
        self.offsets.push(self.columns.len());
    }

    /// Drops stored zeros, and scales to unit length if asked. Also tells which rows can be used.
    pub(super) fn read(data: Features, norm: Norm, unit: bool) -> (Self, Vec<bool>) {
        let mut rows = Self::empty(norm);
        let stored = |entry: &(u32, f64)| entry.1 != 0.0;
        let read_row = |row| {
            if let Layout::Sparse(sparse) = data.layout {
                rows.push(sparse.row(row).filter(stored));
            } else {
                let cell = |column| (column as u32, data.stored().at(row * data.n_columns() + column));
                rows.push((0..data.n_columns()).map(cell).filter(stored));
            }
            let values = &mut rows.values[rows.offsets[row]..];
            if unit {
                normalise(values);
            }
            values.iter().all(|value| value.is_finite()) && !(unit && values.is_empty())
        };
        let usable = (0..data.n_rows()).map(read_row).collect();
        (rows, usable)
    }

    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline]
    pub fn slices(&self, row: usize) -> (&[u32], &[f64]) {
        let entries = self.offsets[row]..self.offsets[row + 1];
        (&self.columns[entries.clone()], &self.values[entries])
    }

    #[inline]
    pub fn row(&self, row: usize) -> impl Iterator<Item = (u32, f64)> + Clone {
        let (columns, values) = self.slices(row);
        columns.iter().copied().zip(values.iter().copied())
    }

    pub fn hash(&self, row: usize) -> u64 {
        self.row(row).fold(0, |hash, (column, value)| mix(mix(hash, column.into()), value.to_bits()))
    }

    pub fn compare(&self, a: usize, b: usize) -> Ordering {
        let entries = |row| self.row(row).map(|(column, value)| (column, value.to_bits()));
        entries(a).cmp(entries(b))
    }

    pub fn select(&self, rows: &[u32]) -> Self {
        let mut selected = Self::empty(self.norm);
        rows.iter().for_each(|&row| selected.push(self.row(row as usize)));
        selected
    }

    pub fn between(&self, a: usize, other: &Self, b: usize) -> f64 {
        let (mut left, mut right) = (self.row(a).peekable(), other.row(b).peekable());
        let mut total = 0.0;
        loop {
            let column = match (left.peek(), right.peek()) {
                (Some(x), Some(y)) => x.0.min(y.0),
                (Some(only), None) | (None, Some(only)) => only.0,
                (None, None) => return total,
            };
            let x = left.next_if(|entry| entry.0 == column).map_or(0.0, |entry| entry.1);
            let y = right.next_if(|entry| entry.0 == column).map_or(0.0, |entry| entry.1);
            total = self.norm.add(total, x - y);
        }
    }
}
