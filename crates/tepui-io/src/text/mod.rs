//! Tables kept as text. Cells are cut out when they are needed, and records are echoed as they are.

mod header;
mod rows;
mod sniff;
mod split;

use std::ops::Range;

pub(crate) use rows::index_rows;
pub(crate) use split::{Dialect, Splitter, quoted};

use crate::notation::Notation;
use crate::table::Storage;
use crate::{Error, Place, ReadOptions, Result, Table, names};
use split::Records;

/// The kind of file that the text came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Delimited,
    Sheet,
    Arff,
}

/// Text that ends in a line end, and the way to cut it.
#[derive(Debug)]
pub(crate) struct Source {
    pub text: String,
    pub dialect: Dialect,
    pub origin: Origin,
}

impl Source {
    pub fn new(mut text: String, dialect: Dialect, origin: Origin) -> Self {
        if !text.ends_with('\n') {
            text.reserve_exact(1);
            text.push('\n');
        }
        Self { text, dialect, origin }
    }

    pub fn record(&self, span: &Range<usize>) -> &str {
        &self.text[span.clone()]
    }

    pub fn place(&self, offset: usize) -> Place {
        match self.origin {
            Origin::Sheet => Place::Row(1 + self.records(0).take_while(|span| span.start < offset).count()),
            Origin::Delimited | Origin::Arff => Place::Line(line_at(&self.text, offset)),
        }
    }

    fn records(&self, start: usize) -> Records<'_> {
        Records::new(&self.text, start, self.dialect)
    }
}

/// The 1-based line of a byte, whichever line ends the text has.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + text[..offset].matches(['\r', '\n']).count() - text[..offset].matches("\r\n").count()
}

#[derive(Debug)]
pub(crate) struct TextRows {
    pub source: Source,
    /// The header's record, if it has a cell for each column.
    pub header: Option<Range<usize>>,
    /// Each has a cell for each column.
    pub records: Vec<Range<usize>>,
    /// Columns declared to hold categories, though these may be spelled as numbers.
    pub categories: Vec<usize>,
}

impl TextRows {
    pub fn visit(
        &self,
        rows: impl IntoIterator<Item = usize>,
        columns: &[usize],
        mut visitor: impl FnMut(usize, usize, &str) -> Result<()>,
    ) -> Result<()> {
        let mut splitter = Splitter::new(self.source.dialect);
        for row in rows {
            let cells = splitter.split(self.source.record(&self.records[row]));
            for (position, &column) in columns.iter().enumerate() {
                visitor(row, position, cells.get(column))?;
            }
        }
        Ok(())
    }
}

/// Reads delimited text, working out whatever `options` leave open.
pub(crate) fn read(text: String, origin: Origin, options: &ReadOptions) -> Result<Table> {
    let mut source = Source::new(text, Dialect::csv(sniff::DEFAULT_SEPARATOR), origin);
    let top = source.records(0).nth(options.skip_lines).ok_or(Error::Empty)?.start;
    source.dialect.separator = options.separator.unwrap_or_else(|| sniff::separator(&source.text, top));

    let mut notes = Vec::new();
    let head = header::find(&source, top, options, &mut notes)?;
    let names = names::distinct(&head.names);
    let header = head.record.as_ref().map(|span| source.record(span));
    let records = index_rows(&source, head.data_start, names.len(), header, &mut notes)?;
    let header = head.record.filter(|_| head.is_complete);

    let storage = Storage::Text(TextRows { source, header, records, categories: Vec::new() });
    let notation = Notation::new(options.decimal.unwrap_or_default(), &options.missing);
    let mut table = Table { names, storage, notation, notes };
    if options.decimal.is_none() {
        table.notation.decimal = sniff::decimal_mark(&table)?;
    }
    Ok(table)
}
