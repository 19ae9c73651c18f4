//! Cutting text into records and cells, and our rules for which quotes count. `csv_core` reads the quoted cells.

use std::borrow::Cow;
use std::ops::Range;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};
use memchr::{memchr_iter, memchr2, memchr3};

use crate::Separator;
use crate::limits::MAX_COLUMNS;
use crate::notation::looks_numeric;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Dialect {
    pub separator: Separator,
    pub quote: char,
    /// As [`ReadOptions::quotes`](crate::ReadOptions::quotes).
    pub quotes: Option<bool>,
    /// ARFF escapes quotes with a backslash only, and has no line ends within cells.
    pub is_arff: bool,
}

/// A cell as a CSV field.
pub(crate) fn quoted(cell: &str, separator: u8) -> Cow<'_, str> {
    if cell.bytes().any(|byte| byte == separator || matches!(byte, b'"' | b'\r' | b'\n')) {
        format!("\"{}\"", cell.replace('"', "\"\"")).into()
    } else {
        cell.into()
    }
}

/// What became of a record's quotes. Of several, the last in this order counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Quotes {
    Closed,
    /// One was open at the end of the line, and was read as text.
    Stray,
    /// One is closed on a later line, in the middle of a cell.
    Broken,
    /// One is open at the end of the text.
    Open,
}

pub(crate) struct Splitter {
    dialect: Dialect,
    /// For cells that double their quotes, and for cells that escape them.
    readers: [Reader; 2],
    buffer: Vec<u8>,
    /// The cells of a record that has quotes or runs of spaces, each followed by one byte.
    copied: String,
    /// The offset at which each cell ends. Cells past the limit on columns count as one.
    ends: Vec<usize>,
}

impl Splitter {
    pub fn new(dialect: Dialect) -> Self {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(dialect.separator.byte()).quote(dialect.quote as u8);
        let readers = [builder.build(), builder.escape(Some(b'\\')).build()];
        Self { dialect, readers, buffer: vec![0; 1024], copied: String::new(), ends: Vec::new() }
    }

    /// The cells of a record that [`next`](Self::next) has found.
    #[inline]
    pub fn split<'a>(&'a mut self, record: &'a str) -> Cells<'a> {
        let line = self.cut_plain(record);
        _ = line.is_none().then(|| self.cut_quoted(record));
        Cells { text: line.unwrap_or(&self.copied), ends: &self.ends }
    }

    /// The record at `start`, without its line end. Unless its quotes are closed, it is one line.
    #[inline]
    pub(super) fn next<'a>(&'a mut self, text: &'a str, start: usize) -> (Range<usize>, Quotes, Cells<'a>) {
        let line = self.cut_plain(&text[start..]);
        let (length, quotes) =
            line.map_or_else(|| self.cut_record(&text[start..]), |line| (line.len(), Quotes::Closed));
        let cells = Cells { text: line.unwrap_or(&self.copied), ends: &self.ends };
        (start..start + length, quotes, cells)
    }

    /// Finds the cells of the first line, and returns the line, if it has no quotes and so needs no copy.
    #[inline]
    fn cut_plain<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let is_blank = text.is_empty() || text.starts_with(['\r', '\n']);
        if is_blank || self.dialect.separator == Separator::Whitespace {
            return None;
        }
        let bytes = text.as_bytes();
        let quote = if self.dialect.quotes == Some(false) { b'\n' } else { self.dialect.quote as u8 };
        let length = memchr3(b'\n', b'\r', quote, bytes).unwrap_or(bytes.len());
        if !matches!(bytes.get(length), None | Some(b'\n' | b'\r')) {
            return None;
        }
        self.ends.clear();
        self.ends.extend(memchr_iter(self.dialect.separator.byte(), &bytes[..length]).take(MAX_COLUMNS));
        self.ends.push(length);
        Some(&text[..length])
    }

    /// Cuts a record that has quotes, and may span lines. Files with tabs or spaces are often written without
    /// quoting, so there an open quote is plain text if its line and the next both look like rows.
    fn cut_record(&mut self, text: &str) -> (usize, Quotes) {
        let line = first_line(text);
        if self.cut_quoted(line).1 == Quotes::Closed || self.dialect.is_arff {
            return (line.len(), Quotes::Closed);
        }
        let may_stray = self.dialect.quotes.is_none() && self.dialect.separator.is_blank();
        let quote = self.dialect.quote;
        let mut numbers = |line| Vec::from_iter(self.split(line).iter().map(looks_numeric));
        let next_line = text[line.len()..].split(['\r', '\n']).find(|line| !line.trim().is_empty());
        let (own, next) = (numbers(line), numbers(next_line.unwrap_or_default()));
        // A cell of two lines is the last of the first line, and the first of the next.
        let opens_last = self.split(line).iter().last().is_some_and(|cell| cell.starts_with(quote));
        let is_one_cell =
            opens_last && next_line.is_some_and(|next| self.split(next).get(0).ends_with(quote));
        let are_rows =
            !is_one_cell && own.len() == next.len() && own.iter().zip(next).any(|(&own, next)| own && next);
        let quotes = match if may_stray && are_rows { (0, Quotes::Stray) } else { self.cut_quoted(text) } {
            closed @ (_, Quotes::Closed) => return closed,
            (_, Quotes::Broken) if may_stray => Quotes::Stray,
            (_, quotes) => quotes,
        };
        (self.cut_quoted(line).0, quotes)
    }

    /// Copies the cells of the first record one by one, and returns its length.
    fn cut_quoted(&mut self, text: &str) -> (usize, Quotes) {
        let by_spaces = self.dialect.separator == Separator::Whitespace;
        let separator = char::from(self.dialect.separator.byte());
        let is_separator = |letter| letter == separator || (by_spaces && letter == '\t');
        let (mut rest, mut quotes) = (text, Quotes::Closed);
        self.copied.clear();
        self.ends.clear();
        loop {
            let bare = rest.trim_start_matches(|letter| letter == ' ' || (by_spaces && letter == '\t'));
            rest = if by_spaces { bare } else { rest };
            if by_spaces && (rest.is_empty() || rest.starts_with(['\r', '\n'])) {
                return (text.len() - rest.len(), quotes);
            }
            rest = self.unquote(bare, &mut quotes).unwrap_or_else(|| {
                let end = rest.find(|letter| is_separator(letter) || matches!(letter, '\r' | '\n'));
                let (cell, rest) = rest.split_at(end.unwrap_or(rest.len()));
                self.copied.push_str(cell);
                rest
            });
            self.ends.truncate(MAX_COLUMNS);
            self.ends.push(self.copied.len());
            self.copied.push(' ');
            let Some(after) = rest.strip_prefix(is_separator) else {
                return (text.len() - rest.len(), quotes);
            };
            rest = after;
        }
    }

    /// Copies the first cell if quotes enclose the whole of it, and returns the text after it.
    fn unquote<'a>(&mut self, text: &'a str, quotes: &mut Quotes) -> Option<&'a str> {
        let Dialect { quote, is_arff, .. } = self.dialect;
        if !text.starts_with(quote) || self.dialect.quotes == Some(false) {
            return None;
        }
        let mut failure = Quotes::Closed;
        for (reader, escape) in self.readers.iter_mut().zip([quote, '\\']).skip(is_arff.into()) {
            let input = if escape == quote { text } else { first_line(text) };
            let (mut end, mut written, mut result) = (0, 0, ReadFieldResult::InputEmpty);
            reader.reset();
            while end < input.len() && !matches!(result, ReadFieldResult::Field { .. }) {
                self.buffer.resize(self.buffer.len().max(2 * written), 0);
                let step = reader.read_field(&input.as_bytes()[end..], &mut self.buffer[written..]);
                (result, end, written) = (step.0, end + step.1, written + step.2);
            }
            let has_ended = matches!(result, ReadFieldResult::Field { .. });
            let (field, rest) = text.split_at(end - usize::from(has_ended));
            let inner = field.trim_end_matches(' ')[1..].strip_suffix(quote);
            let is_escaped = |inner: &str| !inner.replace(&format!("{escape}{quote}"), "").contains(quote);
            if inner.is_some_and(|inner| !inner.contains(quote) || is_escaped(inner)) {
                self.copied.push_str(&String::from_utf8_lossy(&self.buffer[..written]));
                return Some(rest);
            } else if escape == quote && field.contains(['\r', '\n']) {
                failure = if has_ended { Quotes::Broken } else { Quotes::Open };
            } else if escape == quote && !has_ended && field.matches(quote).count() % 2 == 1 {
                failure = Quotes::Open;
            }
        }
        *quotes = failure.max(*quotes);
        None
    }
}

fn first_line(text: &str) -> &str {
    &text[..memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len())]
}

/// The cells of one record, without their quotes.
#[derive(Clone, Copy)]
pub(crate) struct Cells<'a> {
    text: &'a str,
    ends: &'a [usize],
}

impl<'a> Cells<'a> {
    pub fn len(self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn get(self, column: usize) -> &'a str {
        let Some(&end) = self.ends.get(column) else { return "" };
        let start = column.checked_sub(1).map_or(0, |before| self.ends[before] + 1);
        self.text.get(start..end).unwrap_or("")
    }

    pub fn iter(self) -> impl Iterator<Item = &'a str> {
        (0..self.len()).map(move |column| self.get(column))
    }
}
