//! A file's rows, kept as they came.

use std::iter;
use std::sync::Arc;

use arrow_schema::DataType;

use crate::declared::Declared;
use crate::notation::Notation;
use crate::part::{Part, Storage};
use crate::typed::TypedColumn;
use crate::{Place, Remarks, Result, names};

/// Rows under named columns. A whole file comes from [`Table::read`], and its batches from
/// [`Batches`](crate::Batches).
#[derive(Debug)]
pub struct Table {
    pub(crate) names: Vec<String>,
    pub(crate) declared: Arc<Declared>,
    /// At least one.
    pub(crate) parts: Vec<Part>,
    pub(crate) notation: Notation,
    /// Whether the decimal mark is more than a default.
    pub(crate) knows_decimal: bool,
    /// The columns whose numbers depend on a decimal mark that is not known, each with a row that shows it.
    pub(crate) unsure: Vec<(usize, usize)>,
    pub(crate) remarks: Remarks,
    pub(crate) first_row: usize,
    /// Whether the file is known to end with these rows.
    pub(crate) is_last: bool,
    /// A bound on the file's number of rows, if its format gives one.
    pub(crate) most_rows: Option<usize>,
}

impl Table {
    pub(crate) fn new(declared: Arc<Declared>, storage: Storage, notation: Notation) -> Self {
        Self::of_parts(declared, [Part::new(storage)], notation)
    }

    pub(crate) fn of_parts(
        declared: Arc<Declared>,
        parts: impl IntoIterator<Item = Part>,
        notation: Notation,
    ) -> Self {
        let mut table = Self {
            names: declared.readable_names(),
            declared,
            parts: Vec::new(),
            notation,
            knows_decimal: false,
            unsure: Vec::new(),
            remarks: Remarks::default(),
            first_row: 0,
            is_last: true,
            most_rows: None,
        };
        parts.into_iter().for_each(|part| table.push(part));
        table
    }

    pub(crate) fn typed(
        names: impl IntoIterator<Item: AsRef<str>>,
        columns: Vec<TypedColumn>,
        rows: usize,
        missing: &[String],
    ) -> Self {
        let notation = Notation::new(Default::default(), missing);
        Self::new(Arc::new(Declared::by_names(names)), Storage::Typed { columns, rows }, notation)
    }

    fn push(&mut self, part: Part) {
        let first = self.row_count();
        self.parts.push(Part { rows: first..first + part.rows.len(), ..part });
    }

    /// Adds the next batch.
    pub(crate) fn append(&mut self, next: Self) {
        let first = self.row_count();
        self.unsure.extend(next.unsure.iter().map(|&(column, row)| (column, first + row)));
        self.unsure.retain(|_| !next.knows_decimal);
        next.parts.into_iter().for_each(|part| self.push(part));
        self.notation = next.notation;
    }

    /// The number of rows of data. No table that is read has none.
    pub fn row_count(&self) -> usize {
        self.parts.last().map_or(0, |part| part.rows.end)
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

    /// What the reader assumed or passed over, such as a title line, for the user to see.
    pub fn remarks(&self) -> &Remarks {
        &self.remarks
    }

    /// Where the 0-based `row` is in the file. This scans the text, so keep it for messages.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn place(&self, row: usize) -> Place {
        self.part_of(row).places()(row)
    }

    /// The places of many rows, from one scan of the text.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn places(&self, rows: &[usize]) -> Vec<Place> {
        let mut sorted = rows.to_vec();
        sorted.sort_unstable();
        let runs = sorted.chunk_by(|&a, b| self.part_of(a).rows.contains(b));
        let places =
            Vec::from_iter(runs.flat_map(|run| run.iter().copied().map(self.part_of(run[0]).places())));
        rows.iter().map(|row| places[sorted.partition_point(|other| other < row)].clone()).collect()
    }

    /// A column's numbers, by name or 1-based number, with NaN where one is missing.
    pub fn numbers(&self, column: &str) -> Result<Vec<f64>> {
        self.column_numbers(names::find(&self.names, column)?)
    }

    /// The file has at most this many rows.
    pub(crate) fn most_rows(&self) -> usize {
        if self.is_last { self.first_row + self.row_count() } else { self.most_rows.unwrap_or(usize::MAX) }
    }

    pub(crate) fn all_columns(&self) -> Vec<usize> {
        (0..self.names.len()).collect()
    }

    pub(crate) fn part_of(&self, row: usize) -> &Part {
        &self.parts[self.parts.partition_point(|part| part.rows.end <= row)]
    }

    /// `None` for text.
    pub(crate) fn data_type(&self, column: usize) -> Option<&DataType> {
        let declared = self.declared.schema.as_ref().map(|schema| schema.field(column).data_type());
        declared.or_else(|| Some(self.parts[0].typed(column)?.values.data_type()))
    }

    /// A few hundred rows spread over the whole table: enough to tell what a column holds.
    pub(crate) fn sample_rows(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        let (rows, size) = (self.row_count(), self.row_count().min(256));
        (0..size).map(move |index| index * rows / size)
    }

    /// Calls `visitor(row, position in columns, text)` on each cell, row by row.
    pub(crate) fn visit(
        &self,
        rows: impl IntoIterator<Item = usize>,
        columns: &[usize],
        mut visitor: impl FnMut(usize, usize, &str) -> Result<()>,
    ) -> Result<()> {
        let mut rows = rows.into_iter().peekable();
        while let Some(part) = rows.peek().filter(|_| !columns.is_empty()).map(|&row| self.part_of(row)) {
            part.visit(iter::from_fn(|| rows.next_if(|row| part.rows.contains(row))), columns, &mut visitor)?;
        }
        Ok(())
    }
}
