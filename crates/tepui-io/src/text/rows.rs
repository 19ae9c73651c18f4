//! Telling the rows of data from the other lines below a header.

use std::ops::Range;

use rayon::prelude::*;

use super::split::{Cells, Splitter};
use super::{Origin, Source};
use crate::limits::{self, MAX_LINE_BYTES};
use crate::notation::is_any_of;
use crate::{Error, Place, Result};

/// Why a record is not a plain row of data.
#[derive(Clone, Copy, PartialEq)]
enum Other {
    Blank,
    /// It has separators, but nothing between them.
    EmptyCells,
    Comment,
    RepeatedHeader,
    Ragged(usize),
    TooLong,
    /// A row of data, unless it is the last one. A class can be called "total" too, but then it is not
    /// the only row of that name.
    Total,
}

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
    width: usize,
    header: Option<String>,
    first_repeat: Option<Place>,
    /// The first row whose cells are all empty, and the number of them.
    empty_rows: Option<(Place, usize)>,
    totals: usize,
    dropped_total: Option<Place>,
}

impl RowFinder {
    pub fn new(width: usize, header: Option<String>) -> Self {
        Self { width, header, ..Self::default() }
    }

    /// The records from `start` on that hold data, each checked to have a cell for each column, and where
    /// the text that is left for the next call starts.
    pub fn find(
        &mut self,
        source: &Source,
        start: usize,
        portion: Portion,
    ) -> Result<(Vec<Range<usize>>, usize)> {
        let mut most = portion.rows;
        loop {
            let (mut records, mut rest) = first_records(source, start, most, portion.ends_file)?;
            let mut others = self.others(source, &records)?;
            let is_last = portion.ends_file && rest == source.given;
            let settled = if is_last { records.len() } else { self.settled(source, &records, &others) };
            // Lines that are no rows do not count, so that they cannot move the ends of batches.
            let skipped = others.iter().filter(|other| !matches!(other.1, Other::Total | Other::Ragged(_)));
            let full =
                skipped.fold(portion.rows, |end, other| end.saturating_add(usize::from(other.0 < end)));
            if settled < full && !is_last && records.len() == most {
                most = (2 * most - portion.rows).max(full + 1);
                continue;
            } else if settled < full && !is_last && portion.must_be_full {
                return Ok((Vec::new(), start));
            }
            let mut end = full.min(settled);
            while end < settled && self.settled(source, &records[..end], &others) < end {
                end += 1;
            }
            let is_last = is_last && end == records.len();
            rest = records.get(end).map_or(rest, |span| span.start);
            records.truncate(end);
            others.retain(|other| other.0 < end);
            self.drop_others(source, &mut records, &others, is_last)?;
            return Ok((records, rest));
        }
    }

    fn others(&self, source: &Source, records: &[Range<usize>]) -> Result<Vec<(usize, Other)>> {
        /// Memory is checked after so many records, since all of them may be others.
        const RUN: usize = 1 << 20;
        let classify = |splitter: &mut Splitter, index: usize| {
            let record = source.record(&records[index]);
            self.classify(source.origin, record, splitter.split(record)).map(|other| (index, other))
        };
        let mut others = Vec::new();
        for first in (0..records.len()).step_by(RUN) {
            limits::check_memory(2 * size_of_val(&others[..]))?;
            let run = (first..records.len().min(first + RUN)).into_par_iter().with_min_len(4096);
            others.par_extend(run.map_init(|| Splitter::new(source.dialect), classify).flatten_iter());
        }
        Ok(others)
    }

    fn classify(&self, origin: Origin, record: &str, cells: Cells) -> Option<Other> {
        let is_comment = match origin {
            Origin::Arff => record.starts_with('%'),
            Origin::Delimited | Origin::Sheet => record.starts_with('#') && cells.len() != self.width,
        };
        match cells.iter().map(str::trim_start).find(|cell| !cell.is_empty()) {
            _ if record.len() > MAX_LINE_BYTES => Some(Other::TooLong),
            _ if is_comment => Some(Other::Comment),
            None => {
                // In a table of one column, `""` is how a missing value differs from a blank line.
                let kind = if cells.len() > 1 { Other::EmptyCells } else { Other::Blank };
                (self.width > 1 || record != "\"\"").then_some(kind)
            }
            _ if self.header.as_deref() == Some(record) && record.contains(char::is_alphabetic) => {
                Some(Other::RepeatedHeader)
            }
            _ if cells.len() != self.width => Some(Other::Ragged(cells.len())),
            Some(first) => (first.as_bytes()[0].is_ascii_alphabetic()
                && is_any_of(first.trim_end(), &["total", "totals", "total:", "grand total"]))
            .then_some(Other::Total),
        }
    }

    /// A lone word is a title if the header comes again below it.
    fn could_be_title(&self, source: &Source, span: &Range<usize>) -> bool {
        let mut splitter = Splitter::new(source.dialect);
        let mut filled = splitter.split(source.record(span)).trimmed().filter(|cell| !cell.is_empty());
        let is_word = filled.next().is_some_and(|cell| cell.starts_with(char::is_alphabetic));
        self.width > 1 && is_word && filled.next().is_none()
    }

    /// How many of the records can be judged without those that follow: all but a last title or total.
    fn settled(&self, source: &Source, records: &[Range<usize>], others: &[(usize, Other)]) -> usize {
        let kind =
            |index: usize| others.binary_search_by_key(&index, |other| other.0).ok().map(|at| others[at].1);
        let is_title = |index: usize| {
            kind(index) != Some(Other::RepeatedHeader) && self.could_be_title(source, &records[index])
        };
        let is_above_header = |index: usize| {
            (index + 1 == records.len() || kind(index + 1) == Some(Other::RepeatedHeader)) && is_title(index)
        };
        let is_row =
            |&index: &usize| matches!(kind(index), None | Some(Other::Total)) && !is_above_header(index);
        let total =
            (0..records.len()).rfind(is_row).filter(|&index| kind(index).is_some() && self.totals == 0);
        total.or(records.len().checked_sub(1).filter(|&last| is_title(last))).unwrap_or(records.len())
    }

    fn drop_others(
        &mut self,
        source: &Source,
        records: &mut Vec<Range<usize>>,
        others: &[(usize, Other)],
        is_last: bool,
    ) -> Result<()> {
        let discard = |span: &mut Range<usize>| span.end = span.start;
        let repeats = others.iter().filter(|other| other.1 == Other::RepeatedHeader);
        for above in repeats.filter_map(|other| other.0.checked_sub(1)) {
            if self.could_be_title(source, &records[above]) {
                discard(&mut records[above]);
            }
        }
        let mut total = None;
        for &(index, other) in others {
            let span = &mut records[index];
            let place = || source.place(span.start);
            match other {
                Other::RepeatedHeader => _ = self.first_repeat.get_or_insert_with(place),
                _ if Range::is_empty(span) => {}
                Other::EmptyCells => self.empty_rows.get_or_insert_with(|| (place(), 0)).1 += 1,
                Other::TooLong => return Err(Error::LongLine { place: place() }),
                Other::Ragged(found) => {
                    limits::check_columns(found)?;
                    return Err(Error::Ragged { place: place(), found, expected: self.width });
                }
                Other::Total => {
                    (self.totals, total) = (self.totals + 1, Some(span.start));
                    continue;
                }
                Other::Blank | Other::Comment => {}
            }
            discard(span);
        }
        if !others.is_empty() {
            records.retain(|span| !span.is_empty());
        }
        if let Some(last) = records.pop_if(|last| is_last && self.totals == 1 && total == Some(last.start)) {
            self.dropped_total = Some(source.place(last.start));
        }
        Ok(())
    }

    /// What has been passed over so far.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let repeat = |place| format!("the header is repeated at {place}; the parts were read as one table");
        // These may be rows whose values are all missing, and dropping them shifts the rows below.
        let empty = |(place, count)| match count {
            1 => format!("passed over 1 row whose cells are all empty, at {place}"),
            _ => format!("passed over {count} rows whose cells are all empty, the first at {place}"),
        };
        let total = |place| format!("passed over the totals at {place}");
        [self.first_repeat.map(repeat), self.empty_rows.map(empty), self.dropped_total.map(total)]
            .into_iter()
            .flatten()
    }
}

/// Up to `most` complete records from `start` on, and where the rest of the text starts.
fn first_records(
    source: &Source,
    start: usize,
    most: usize,
    ends_file: bool,
) -> Result<(Vec<Range<usize>>, usize)> {
    let mut records = Vec::new();
    for span in source.records(start).filter(|span| !span.is_empty()) {
        let is_unclosed = span.end == source.text.len();
        if records.len() == most || (is_unclosed && !ends_file) {
            return Ok((records, span.start));
        } else if is_unclosed {
            return Err(Error::UnclosedQuote { place: source.place(span.start) });
        } else if records.len() == records.capacity() {
            limits::check_rows(records.len())?;
            limits::check_memory(2 * size_of_val(&records[..]))?;
        }
        records.push(span);
    }
    Ok((records, source.given))
}
