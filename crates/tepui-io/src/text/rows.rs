//! Telling the rows of data from the other lines below a header.

use std::ops::Range;

use super::Source;
use super::shape::{Kind, Shape, is_total};
use super::split::{Cells, Quotes, Splitter};
use crate::limits::{self, MAX_LINE_BYTES};
use crate::remarks::Reason;
use crate::{Error, Result};

/// The most lines of a footer, which must be held until the file's end shows that they are one.
const FOOTER_LINES: usize = 1000;

/// How much of a text to take.
#[derive(Clone, Copy)]
pub(crate) struct Portion {
    /// The most rows of data.
    pub rows: usize,
    /// Whether to take none, and so ask for more text, if there are fewer.
    pub must_be_full: bool,
    pub ends_file: bool,
}

/// Finds the rows of a text, which may come in parts.
#[derive(Default)]
pub(super) struct RowFinder {
    pub shape: Shape,
    pub header: Option<String>,
    pub keeps_footer: bool,
    /// Whether a row that starts with "total" has been kept. If so, that is a class, and a last row of that name is
    /// no footer.
    pub has_kept_total: bool,
}

#[derive(Default)]
pub(super) struct Found {
    pub rows: Vec<Range<usize>>,
    pub passed: Vec<(Range<usize>, Reason)>,
    /// Where the text that is left for the next call starts.
    pub used: usize,
    /// The first record with a quote that was read as text.
    pub stray_quote: Option<usize>,
    pub has_kept_total: bool,
    /// What stopped the search, after these rows.
    pub error: Option<Error>,
}

/// A line that may be a row or part of a footer, as later lines will show, with its number of cells.
type Held = (Range<usize>, Kind, usize);

impl RowFinder {
    pub fn find(&self, source: &Source, mut start: usize, portion: Portion) -> Found {
        let mut found = Found { used: start, has_kept_total: self.has_kept_total, ..Found::default() };
        let (mut splitter, mut held) = (Splitter::new(source.dialect), Vec::new());
        let mut search = || {
            while start < source.text.len() && found.rows.len() < portion.rows {
                let (span, quotes, cells) = splitter.next(&source.text, start);
                let (record, place) = (source.record(&span), || source.place(span.start));
                let is_header = self.header.as_deref() == Some(record.trim_start_matches('\u{feff}'))
                    && (record.contains(char::is_alphabetic) || self.shape.width > 3);
                let kind = if is_header { Kind::Row } else { self.kind(source, record, cells) };
                match quotes {
                    _ if record.len() > MAX_LINE_BYTES => return Err(Error::LongLine { place: place() }),
                    Quotes::Closed => {}
                    Quotes::Open if !portion.ends_file => return Ok(()),
                    _ if kind == Kind::Comment => {}
                    _ if source.dialect.quotes.is_none() && source.dialect.separator.is_blank() => {
                        found.stray_quote.get_or_insert(span.start);
                    }
                    _ => return Err(Error::UnclosedQuote { place: place() }),
                }
                start = source.after(&span);
                let is_below_note =
                    || held.iter().any(|line: &Held| matches!(line.1, Kind::Note | Kind::Total));
                let must_wait = match kind {
                    Kind::Row => false,
                    Kind::Comment | Kind::Ragged => !held.is_empty(),
                    Kind::Blank => !held.is_empty() || self.shape.width == 1,
                    _ => cells.iter().any(|cell| !cell.trim().is_empty()) || is_below_note(),
                };
                held.extend((!is_header).then(|| (span.clone(), kind, cells.len())));
                if !must_wait || held.len() > FOOTER_LINES {
                    self.settle(source, &mut held, is_header, &mut found)?;
                    found.passed.extend(is_header.then_some((span, Reason::RepeatedHeader)));
                    found.used = start;
                }
            }
            if portion.ends_file && start == source.text.len() {
                self.settle(source, &mut held, true, &mut found)?;
                found.used = start;
            }
            Ok(())
        };
        found.error = search().err();
        found.rows.truncate(found.rows.partition_point(|span| span.start < found.used));
        found
    }

    #[inline]
    fn kind(&self, source: &Source, record: &str, cells: Cells) -> Kind {
        let has_number = |&column: &usize| {
            matches!(
                cells.get(column).trim_ascii_start().as_bytes(),
                [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..]
            )
        };
        let fits = cells.len() == self.shape.width;
        if record.trim_ascii_start().is_empty() && (source.dialect.is_arff || !record.contains('\t')) {
            // This is how a row of missing values looks between single spaces.
            let is_row = cells.len() == 0 && self.shape.width > 1 && record.len() + 1 == self.shape.width;
            if is_row { Kind::Doubtful } else { Kind::Blank }
        } else if source.dialect.is_arff {
            if record.trim_start().starts_with('%') {
                Kind::Comment
            } else if fits {
                Kind::Row
            } else {
                Kind::Ragged
            }
        } else if fits && self.shape.numeric.first().is_some_and(has_number) && !record.starts_with('#') {
            let first = cells.iter().map(str::trim_ascii).find(|cell| !cell.is_empty());
            if first.is_some_and(is_total) { Kind::Total } else { Kind::Row }
        } else {
            self.shape.kind(&Vec::from_iter(cells.iter().map(str::trim)))
        }
    }

    /// Makes rows of the held lines, or passes over them. A block ends at a repeated header or with the file.
    #[inline]
    fn settle(
        &self,
        source: &Source,
        held: &mut Vec<Held>,
        ends_block: bool,
        found: &mut Found,
    ) -> Result<()> {
        let may_pass = ends_block && !self.keeps_footer;
        let is_above_header =
            ends_block && held.last().is_some_and(|last| source.after(&last.0) < source.text.len());
        let (count, mut in_footer) = (held.len(), false);
        for (index, (span, kind, cells)) in held.drain(..).enumerate() {
            let fits = cells == self.shape.width || cells == 0;
            let reason = match kind {
                Kind::Blank if self.shape.width > 1 || source.dialect.is_arff || in_footer => continue,
                Kind::Blank | Kind::Note | Kind::Rule if may_pass => Reason::BelowTable,
                Kind::Comment => Reason::Comment,
                Kind::Rule if !fits => Reason::Rule,
                Kind::Total if may_pass && !found.has_kept_total => Reason::Total,
                Kind::Doubtful if may_pass && (in_footer || (is_above_header && index + 1 == count)) => {
                    Reason::BelowTable
                }
                Kind::Ragged if in_footer && source.record(&span).contains(char::is_alphabetic) => {
                    Reason::BelowTable
                }
                _ if !fits && kind != Kind::Blank => {
                    limits::check_columns(cells)?;
                    return Err(Error::Ragged {
                        place: source.place(span.start),
                        found: cells,
                        expected: self.shape.width,
                    });
                }
                _ => {
                    if found.rows.len() == found.rows.capacity() {
                        limits::check_rows(found.rows.len())?;
                        limits::check_memory(2 * size_of_val(&found.rows[..]))?;
                    }
                    found.has_kept_total |= kind == Kind::Total;
                    found.rows.push(span);
                    continue;
                }
            };
            in_footer |= may_pass && matches!(kind, Kind::Note | Kind::Total);
            found.passed.push((span, reason));
        }
        Ok(())
    }
}
