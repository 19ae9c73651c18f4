//! Tables kept as text. Cells are cut out when they are needed, and records are echoed as they are.

mod decimal;
mod header;
mod layout;
mod rows;
mod sample;
mod shape;
mod split;

use std::ops::Range;

use memchr::memchr_iter;

pub(crate) use layout::{Layout, read};
pub(crate) use rows::Portion;
pub(crate) use sample::shows_layout;
pub(crate) use split::{Dialect, Splitter, quoted};

use crate::Place;

/// The kind of file that the text came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Delimited,
    Sheet,
    Arff,
}

/// Whole lines, and the way to cut them.
#[derive(Debug)]
pub(crate) struct Source {
    pub text: String,
    pub dialect: Dialect,
    pub origin: Origin,
    /// The line of the file, from 1, that the text starts at.
    pub first_line: usize,
}

impl Source {
    pub fn record(&self, span: &Range<usize>) -> &str {
        &self.text[span.clone()]
    }

    /// Where the record after this one starts.
    fn after(&self, span: &Range<usize>) -> usize {
        self.text.len().min(span.end + if self.text[span.end..].starts_with("\r\n") { 2 } else { 1 })
    }

    pub fn place(&self, offset: usize) -> Place {
        self.places()(offset)
    }

    /// Gives the places of records from their offsets, which must ascend.
    pub fn places(&self) -> impl FnMut(usize) -> Place {
        let (mut from, mut number) = (0, self.first_line);
        let mut sheet = (self.origin == Origin::Sheet).then(|| Splitter::new(self.dialect));
        move |offset| {
            let Some(splitter) = &mut sheet else {
                (from, number) = (offset, number + line_ends(&self.text[from..offset]));
                return Place::Line(number);
            };
            while from < offset {
                (from, number) = (self.after(&splitter.next(&self.text, from).0), number + 1);
            }
            Place::Row(number)
        }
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
    /// Each has a cell for each column, or is blank.
    pub records: Vec<Range<usize>>,
}
