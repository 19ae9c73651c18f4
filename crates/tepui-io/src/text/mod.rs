//! Tables kept as text. Cells are cut out when they are needed, and records are echoed as they are.

mod header;
mod layout;
mod rows;
mod sniff;
mod split;

use std::ops::Range;

use memchr::memchr_iter;

pub(crate) use layout::Layout;
pub(crate) use rows::Portion;
pub(crate) use sniff::{ends_in_numbers, shows_layout};
pub(crate) use split::{Dialect, Splitter, quoted};

use crate::{Place, ReadOptions, Result, Table};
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
    /// The length of the text before it was given a last line end.
    pub given: usize,
    /// The line of the file, from 1, that the text starts at.
    pub first_line: usize,
}

impl Source {
    pub fn new(mut text: String, dialect: Dialect, origin: Origin) -> Self {
        let given = text.len();
        if !text.ends_with('\n') {
            text.reserve_exact(1);
            text.push('\n');
        }
        Self { text, dialect, origin, given, first_line: 1 }
    }

    pub fn record(&self, span: &Range<usize>) -> &str {
        &self.text[span.clone()]
    }

    pub fn place(&self, offset: usize) -> Place {
        self.place_after(0, self.first_line, offset).1
    }

    /// The places of ascending offsets, each the start of a record.
    pub fn places(&self, offsets: impl Iterator<Item = usize>) -> impl Iterator<Item = Place> {
        offsets.scan((0, self.first_line), |(from, number), offset| {
            let (found, place) = self.place_after(*from, *number, offset);
            (*from, *number) = (offset, found);
            Some(place)
        })
    }

    /// The number and the place of `offset`, given the `number` of the record that starts at `from`.
    fn place_after(&self, from: usize, number: usize, offset: usize) -> (usize, Place) {
        if self.origin == Origin::Sheet {
            let row = number + self.records(from).take_while(|span| span.start < offset).count();
            return (row, Place::Row(row));
        }
        let line = number + line_ends(&self.text[from..offset]);
        (line, Place::Line(line))
    }

    fn records(&self, start: usize) -> Records<'_> {
        Records::new(&self.text, start, self.dialect)
    }
}

/// The number of line ends, whichever kind the text has.
pub(crate) fn line_ends(text: &str) -> usize {
    let bytes = text.as_bytes();
    let lone_returns = memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n')).count();
    memchr_iter(b'\n', bytes).count() + lone_returns
}

#[derive(Debug)]
pub(crate) struct TextRows {
    pub source: Source,
    /// The header's record, if it has a cell for each column.
    pub header: Option<String>,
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
    let (layout, source, start) = Layout::of(text, origin, options)?;
    layout.whole(source, start)
}
