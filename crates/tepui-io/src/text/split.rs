//! Cutting text into records, and records into cells.
//!
//! Most lines have no quotes, and are cut in place. Those that do go through `csv_core`.

use std::borrow::Cow;
use std::ops::Range;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};
use memchr::{memchr, memchr2_iter, memchr3};

use crate::Separator;
use crate::limits::MAX_COLUMNS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Dialect {
    pub separator: Separator,
    pub quote: u8,
    pub escape: Option<u8>,
}

impl Dialect {
    pub fn csv(separator: Separator) -> Self {
        Self { separator, quote: b'"', escape: None }
    }

    fn reader(self) -> Reader {
        let delimiter = match self.separator {
            Separator::Byte(byte) => byte,
            Separator::Whitespace => b' ',
        };
        ReaderBuilder::new().delimiter(delimiter).quote(self.quote).escape(self.escape).build()
    }

    /// Drops the spaces before a field where they separate it, or would hide its opening quote.
    fn without_padding(self, field: &[u8]) -> &[u8] {
        let bare = &field[field.iter().take_while(|&&byte| byte == b' ').count()..];
        if self.separator == Separator::Whitespace || bare.first() == Some(&self.quote) {
            bare
        } else {
            field
        }
    }
}

/// A cell as a CSV field.
pub(crate) fn quoted(cell: &str, separator: u8) -> Cow<'_, str> {
    if cell.bytes().any(|byte| byte == separator || matches!(byte, b'"' | b'\r' | b'\n')) {
        format!("\"{}\"", cell.replace('"', "\"\"")).into()
    } else {
        cell.into()
    }
}

/// The spans of a text's records, blank ones too, without their line ends.
///
/// The text must end in a line end, so only a record with an unclosed quote reaches its last byte.
pub(crate) struct Records<'a> {
    text: &'a [u8],
    position: usize,
    dialect: Dialect,
    reader: Option<Reader>,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, position: usize, dialect: Dialect) -> Self {
        Self { text: text.as_bytes(), position, dialect, reader: None }
    }

    fn end_of_quoted_record(&mut self) -> usize {
        let reader = self.reader.get_or_insert_with(|| self.dialect.reader());
        reader.reset();
        let (mut end, mut discarded) = (self.position, [0; 256]);
        while end < self.text.len() {
            let (result, read, _) = reader.read_field(&self.text[end..], &mut discarded);
            let taken = &self.text[end..end + read];
            end += read;
            if result == (ReadFieldResult::Field { record_end: true }) {
                return end - 1;
            }
            // A line end that ended nothing is within quotes, and so is all up to the next quote.
            let is_quoted = result == ReadFieldResult::OutputFull
                && self.dialect.escape.is_none()
                && taken.contains(&b'\n')
                && !taken.contains(&self.dialect.quote);
            if is_quoted {
                end = memchr(self.dialect.quote, &self.text[end..]).map_or(self.text.len(), |at| end + at);
            }
        }
        end
    }
}

impl Iterator for Records<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Self::Item> {
        let start = self.position;
        let mut end = start + memchr3(b'\n', b'\r', self.dialect.quote, self.text.get(start..)?)?;
        if self.text[end] == self.dialect.quote {
            end = self.end_of_quoted_record();
        }
        self.position = end + if self.text[end..].starts_with(b"\r\n") { 2 } else { 1 };
        Some(start..end)
    }
}

/// Cuts records into cells, reusing its buffers. It stops just past the limit on their number.
pub(crate) struct Splitter {
    dialect: Dialect,
    reader: Option<Reader>,
    unquoted: Vec<u8>,
    spans: Vec<Range<usize>>,
}

impl Splitter {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, reader: None, unquoted: Vec::new(), spans: Vec::new() }
    }

    pub fn split<'a>(&'a mut self, record: &'a str) -> Cells<'a> {
        if self.split_in_place(record.as_bytes()) {
            return Cells { text: record, spans: &self.spans };
        }
        let length = self.unquote(record.as_bytes());
        // Only ASCII bytes were taken out, so this is still UTF-8.
        Cells { text: str::from_utf8(&self.unquoted[..length]).unwrap_or(record), spans: &self.spans }
    }

    /// Gives up, with `false`, on meeting a quote.
    fn split_in_place(&mut self, record: &[u8]) -> bool {
        self.spans.clear();
        let mut start = 0;
        match self.dialect.separator {
            Separator::Byte(separator) => {
                for end in memchr2_iter(separator, self.dialect.quote, record).take(MAX_COLUMNS) {
                    if record[end] != separator {
                        return false;
                    }
                    self.spans.push(start..end);
                    start = end + 1;
                }
                self.spans.push(start..record.len());
                true
            }
            Separator::Whitespace => {
                for end in memchr2_iter(b' ', b'\t', record).chain([record.len()]) {
                    if start < end && self.spans.len() <= MAX_COLUMNS {
                        self.spans.push(start..end);
                    }
                    start = end + 1;
                }
                memchr(self.dialect.quote, record).is_none()
            }
        }
    }

    /// Copies the cells' content into `unquoted`, and returns its length.
    fn unquote(&mut self, mut record: &[u8]) -> usize {
        let reader = self.reader.get_or_insert_with(|| self.dialect.reader());
        reader.reset();
        self.spans.clear();
        self.unquoted.resize(record.len() + 1, 0);
        let (mut start, mut end, mut consumed) = (0, 0, 0);
        loop {
            if consumed == 0 {
                record = self.dialect.without_padding(record);
            }
            let (result, read, written) = reader.read_field(record, &mut self.unquoted[end..]);
            (record, end, consumed) = (&record[read..], end + written, consumed + read);
            match result {
                _ if self.spans.len() > MAX_COLUMNS => return end,
                ReadFieldResult::InputEmpty => {}
                ReadFieldResult::Field { .. } => {
                    if consumed > 0 || self.dialect.separator != Separator::Whitespace {
                        self.spans.push(start..end);
                    }
                    (start, consumed) = (end, 0);
                }
                ReadFieldResult::End | ReadFieldResult::OutputFull => return end,
            }
        }
    }
}

/// The cells of one record, without their quotes.
#[derive(Clone, Copy)]
pub(crate) struct Cells<'a> {
    text: &'a str,
    spans: &'a [Range<usize>],
}

impl<'a> Cells<'a> {
    pub fn len(self) -> usize {
        self.spans.len()
    }

    #[inline]
    pub fn get(self, column: usize) -> &'a str {
        self.spans.get(column).and_then(|span| self.text.get(span.clone())).unwrap_or("")
    }

    pub fn iter(self) -> impl Iterator<Item = &'a str> {
        (0..self.len()).map(move |column| self.get(column))
    }

    pub fn trimmed(self) -> impl Iterator<Item = &'a str> {
        self.iter().map(str::trim)
    }
}
