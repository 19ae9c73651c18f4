//! Wide rows that are mostly zero, kept that way.

use std::cmp::Ordering;

use super::collapse::mix;
use super::features::Features;
use super::input::Layout;
use super::metric::Metric;
use super::norm::Norm;
use super::vectors::normalise;

/// What the values of sparse rows are.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum SparseForm {
    Plain,
    /// Each row has length 1.
    Unit,
    /// Each value is 1, and the distance is Jaccard's.
    Sets,
}

impl SparseForm {
    pub(super) fn of(metric: Metric) -> Self {
        match metric {
            Metric::Cosine => Self::Unit,
            Metric::Jaccard => Self::Sets,
            _ => Self::Plain,
        }
    }
}

/// Rows of (column, value) entries. Distances between them need ascending columns.
#[derive(Debug, Clone)]
pub(crate) struct SparseRows {
    pub offsets: Vec<usize>,
    pub columns: Vec<u32>,
    pub values: Vec<f64>,
    pub norm: Norm,
    pub form: SparseForm,
}

impl SparseRows {
    pub(super) fn empty(norm: Norm) -> Self {
        Self { offsets: vec![0], columns: Vec::new(), values: Vec::new(), norm, form: SparseForm::Plain }
    }

    pub(super) fn push(&mut self, entries: impl Iterator<Item = (u32, f64)>) {
        for (column, value) in entries {
            self.columns.push(column);
            self.values.push(value);
        }
        self.offsets.push(self.columns.len());
    }

    /// Drops stored zeros, and brings the values into their form. Also tells which rows can be used.
    pub(super) fn read(data: Features, norm: Norm, form: SparseForm) -> (Self, Vec<bool>) {
        let (mut rows, unit) = (Self { form, ..Self::empty(norm) }, form == SparseForm::Unit);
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
            let is_usable = values.iter().all(|value| value.is_finite()) && !(unit && values.is_empty());
            if form == SparseForm::Sets {
                values.fill(1.0);
            }
            is_usable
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
        let mut selected = Self { form: self.form, ..Self::empty(self.norm) };
        rows.iter().for_each(|&row| selected.push(self.row(row as usize)));
        selected
    }

    pub fn between(&self, a: usize, other: &Self, b: usize) -> f64 {
        let total = self.norm_of_difference(a, other, b);
        match self.form {
            // Rounding must not part the pairs that share no column, which are often most pairs.
            SparseForm::Unit if (total - 2.0).abs() < 1e-13 => 2.0,
            SparseForm::Plain | SparseForm::Unit => total,
            SparseForm::Sets => {
                Self::jaccard(total, (self.slices(a).0.len() + other.slices(b).0.len()) as f64)
            }
        }
    }

    /// The distance between sets that have `total` members between them, of which `differing` are in only one.
    #[inline(always)]
    pub fn jaccard(differing: f64, total: f64) -> f64 {
        differing / differing.midpoint(total).max(1.0)
    }

    fn norm_of_difference(&self, a: usize, other: &Self, b: usize) -> f64 {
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
