//! A file's rows, kept as they came.

use crate::notation::{Notation, parse_number};
use crate::text::TextRows;
use crate::typed::{self, TypedColumn};
use crate::{Place, Result, names};

/// Rows under named columns. A whole file comes from [`Table::read`], and its parts from
/// [`Batches`](crate::Batches).
#[derive(Debug)]
pub struct Table {
    pub(crate) names: Vec<String>,
    pub(crate) storage: Storage,
    pub(crate) notation: Notation,
    pub(crate) notes: Vec<String>,
    pub(crate) first_row: usize,
    /// Whether the file is known to end with these rows.
    pub(crate) is_last: bool,
    /// A bound on the file's number of rows, if its format gives one.
    pub(crate) most_rows: Option<usize>,
}

#[derive(Debug)]
pub(crate) enum Storage {
    Text(TextRows),
    Typed { columns: Vec<TypedColumn>, rows: usize },
}

impl Table {
    pub(crate) fn new(names: Vec<String>, storage: Storage, notation: Notation) -> Self {
        Self { names, storage, notation, notes: Vec::new(), first_row: 0, is_last: true, most_rows: None }
    }

    pub(crate) fn typed(
        names: Vec<String>,
        columns: Vec<TypedColumn>,
        rows: usize,
        missing: &[String],
    ) -> Self {
        Self::new(names, Storage::Typed { columns, rows }, Notation::new(Default::default(), missing))
    }

    /// The number of rows of data, which is never 0.
    pub fn row_count(&self) -> usize {
        match &self.storage {
            Storage::Text(text) => text.records.len(),
            Storage::Typed { rows, .. } => *rows,
        }
    }

    /// How many of the file's rows come before these.
    pub fn first_row(&self) -> usize {
        self.first_row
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
            Storage::Typed { .. } => Place::Row(self.first_row + row + 1),
        }
    }

    /// The places of many rows, from one scan of the text.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn places(&self, rows: &[usize]) -> Vec<Place> {
        let Storage::Text(text) = &self.storage else {
            return rows.iter().map(|&row| self.place(row)).collect();
        };
        let mut sorted = rows.to_vec();
        sorted.sort_unstable();
        let places: Vec<_> = text.source.places(sorted.iter().map(|&row| text.records[row].start)).collect();
        rows.iter().map(|row| places[sorted.partition_point(|other| other < row)]).collect()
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

    /// The file has at most this many rows.
    pub(crate) fn most_rows(&self) -> usize {
        if self.is_last { self.first_row + self.row_count() } else { self.most_rows.unwrap_or(usize::MAX) }
    }

    /// The text that the rows were cut from, as it was given.
    pub(crate) fn text(&self) -> &str {
        match &self.storage {
            Storage::Text(rows) => &rows.source.text[..rows.source.given],
            Storage::Typed { .. } => "",
        }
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
