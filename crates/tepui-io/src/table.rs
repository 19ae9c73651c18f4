//! A file's rows, kept as they came.

use crate::notation::{Notation, parse_number};
use crate::text::TextRows;
use crate::typed::{self, TypedColumn};
use crate::{Place, Result, names};

/// Rows under named columns. Make one with [`Table::read`].
#[derive(Debug)]
pub struct Table {
    pub(crate) names: Vec<String>,
    pub(crate) storage: Storage,
    pub(crate) notation: Notation,
    pub(crate) notes: Vec<String>,
}

#[derive(Debug)]
pub(crate) enum Storage {
    Text(TextRows),
    Typed { columns: Vec<TypedColumn>, rows: usize },
}

impl Table {
    pub(crate) fn typed(
        names: Vec<String>,
        columns: Vec<TypedColumn>,
        rows: usize,
        missing: &[String],
    ) -> Self {
        let notation = Notation::new(Default::default(), missing);
        Self { names, storage: Storage::Typed { columns, rows }, notation, notes: Vec::new() }
    }

    /// The number of rows of data, which is never 0.
    pub fn row_count(&self) -> usize {
        match &self.storage {
            Storage::Text(text) => text.records.len(),
            Storage::Typed { rows, .. } => *rows,
        }
    }

    /// The columns' names: trimmed, distinct, and `column_1`, `column_2`... where the file gives none.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether the file names any of its columns.
    pub fn has_header(&self) -> bool {
        self.names != names::distinct(self.names.iter().map(|_| ""))
    }

    /// What the reader passed over or assumed, such as a title line, for the user to see.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Where the 0-based `row` is in the file. This scans the text, so keep it for messages.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn place(&self, row: usize) -> Place {
        match &self.storage {
            Storage::Text(text) => text.source.place(text.records[row].start),
            Storage::Typed { .. } => Place::Row(row + 1),
        }
    }

    /// A column's trimmed text, by name or 1-based number, with `None` where it is missing or -1.
    pub fn labels(&self, column: &str) -> Result<Vec<Option<String>>> {
        let column = names::find(&self.names, column)?;
        let mut labels = Vec::with_capacity(self.row_count());
        self.visit(0..self.row_count(), &[column], |_, _, cell| {
            let unknown =
                self.notation.is_missing(cell) || parse_number(cell, self.notation.decimal) == Some(-1.0);
            labels.push((!unknown).then(|| cell.trim().to_owned()));
            Ok(())
        })?;
        Ok(labels)
    }

    /// A column's numbers, by name or 1-based number, with NaN where one is missing.
    pub fn numbers(&self, column: &str) -> Result<Vec<f64>> {
        self.column_numbers(names::find(&self.names, column)?)
    }

    pub(crate) fn all_columns(&self) -> Vec<usize> {
        (0..self.names.len()).collect()
    }

    pub(crate) fn typed_column(&self, column: usize) -> Option<&TypedColumn> {
        match &self.storage {
            Storage::Text(_) => None,
            Storage::Typed { columns, .. } => Some(&columns[column]),
        }
    }

    /// A few hundred rows spread over the whole table: enough to tell what a column holds.
    pub(crate) fn sample_rows(&self) -> impl Iterator<Item = usize> + use<> {
        let (rows, size) = (self.row_count(), self.row_count().min(256));
        (0..size).map(move |index| index * rows / size)
    }

    /// Calls `visitor(row, position in columns, text)` on each cell, row by row.
    pub(crate) fn visit(
        &self,
        rows: impl IntoIterator<Item = usize>,
        columns: &[usize],
        visitor: impl FnMut(usize, usize, &str) -> Result<()>,
    ) -> Result<()> {
        match &self.storage {
            _ if columns.is_empty() => Ok(()),
            Storage::Text(text) => text.visit(rows, columns, visitor),
            Storage::Typed { columns: all, .. } => {
                typed::visit(rows, columns.iter().map(|&column| &all[column]), visitor)
            }
        }
    }
}
