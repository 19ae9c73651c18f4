//! Consecutive rows of one file. A table is a list of these, so that nothing is copied to join them.

use std::ops::Range;
use std::sync::Arc;

use crate::text::{Splitter, TextRows};
use crate::typed::{self, TypedColumn};
use crate::{Place, Result};

#[derive(Debug)]
pub(crate) struct Part {
    pub storage: Storage,
    /// Its rows within the table.
    pub rows: Range<usize>,
    /// How many of its file's rows come before it.
    pub first_in_file: usize,
    /// The file's name, if it is one of several.
    pub file: Option<Arc<str>>,
}

#[derive(Debug)]
pub(crate) enum Storage {
    Text(TextRows),
    Typed { columns: Vec<TypedColumn>, rows: usize },
}

impl Part {
    pub fn new(storage: Storage) -> Self {
        let count = match &storage {
            Storage::Text(text) => text.records.len(),
            Storage::Typed { rows, .. } => *rows,
        };
        Self { storage, rows: 0..count, first_in_file: 0, file: None }
    }

    pub fn text(&self) -> Option<&TextRows> {
        if let Storage::Text(text) = &self.storage { Some(text) } else { None }
    }

    pub fn typed(&self, column: usize) -> Option<&TypedColumn> {
        if let Storage::Typed { columns, .. } = &self.storage { Some(&columns[column]) } else { None }
    }

    /// Roughly the bytes of text and lists in a row.
    pub fn row_bytes(&self) -> usize {
        let bytes = match &self.storage {
            Storage::Text(text) => text.source.text.len(),
            Storage::Typed { columns, .. } => columns
                .iter()
                .filter(|column| !column.values.data_type().is_primitive())
                .map(|column| column.values.get_buffer_memory_size())
                .sum(),
        };
        bytes / self.rows.len().max(1)
    }

    /// Gives the places of the table's rows, which must ascend.
    pub fn places(&self) -> impl FnMut(usize) -> Place {
        let mut text = self.text().map(|text| (&text.records, text.source.places()));
        move |row| {
            let place = match (&mut text, row - self.rows.start) {
                (Some((records, place)), own) => place(records[own].start),
                (None, own) => Place::Row(self.first_in_file + own + 1),
            };
            place.of(self.file.as_ref())
        }
    }

    /// As [`Table::visit`](crate::Table::visit), for those of the table's rows that are in this part.
    pub fn visit(
        &self,
        rows: impl Iterator<Item = usize>,
        columns: &[usize],
        mut visitor: impl FnMut(usize, usize, &str) -> Result<()>,
    ) -> Result<()> {
        let first = self.rows.start;
        match &self.storage {
            _ if columns.is_empty() => {}
            Storage::Text(text) => {
                let mut splitter = Splitter::new(text.source.dialect);
                for row in rows {
                    let cells = splitter.split(text.source.record(&text.records[row - first]));
                    for (position, &column) in columns.iter().enumerate() {
                        visitor(row, position, cells.get(column))?;
                    }
                }
            }
            Storage::Typed { columns: all, .. } => typed::visit(
                rows.map(|row| row - first),
                columns.iter().map(|&column| &all[column]),
                |row, position, cell| visitor(first + row, position, cell),
            )?,
        }
        Ok(())
    }
}
