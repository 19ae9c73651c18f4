//! Telling the rows of data from the other lines below a header.

use std::ops::Range;

use rayon::prelude::*;

use super::split::{Cells, Splitter};
use super::{Origin, Source};
use crate::notation::is_any_of;
use crate::{Error, Result};

/// Why a record is not a row of data.
#[derive(Clone, Copy, PartialEq)]
enum Other {
    Blank,
    /// It has separators, but nothing between them.
    EmptyCells,
    Comment,
    RepeatedHeader,
    Ragged(usize),
}

/// The records from `start` on that hold data, each checked to have `width` cells.
pub(crate) fn index_rows(
    source: &Source,
    start: usize,
    width: usize,
    header: Option<&str>,
    notes: &mut Vec<String>,
) -> Result<Vec<Range<usize>>> {
    let mut records: Vec<_> = source.records(start).filter(|span| !span.is_empty()).collect();
    if let Some(unclosed) = records.last().filter(|span| span.end == source.text.len()) {
        return Err(Error::UnclosedQuote { place: source.place(unclosed.start) });
    }
    let others: Vec<(usize, Other)> = records
        .par_iter()
        .enumerate()
        .with_min_len(4096)
        .map_init(
            || Splitter::new(source.dialect),
            |splitter, (index, span)| {
                let record = source.record(span);
                classify(source.origin, record, splitter.split(record), width, header)
                    .map(|other| (index, other))
            },
        )
        .flatten_iter()
        .collect();

    let mut splitter = Splitter::new(source.dialect);
    let mut filled = |span: &Range<usize>| -> Vec<String> {
        splitter
            .split(source.record(span))
            .trimmed()
            .filter(|cell| !cell.is_empty())
            .map(str::to_owned)
            .collect()
    };
    let repeats: Vec<_> =
        others.iter().filter(|(_, other)| *other == Other::RepeatedHeader).map(|&(index, _)| index).collect();
    if let Some(&first) = repeats.first() {
        let place = source.place(records[first].start);
        notes.push(format!("the header is repeated at {place}; the parts were read as one table"));
    }
    // These may be rows whose values are all missing, and dropping them shifts the rows below.
    let mut empty = others.iter().filter(|(_, other)| *other == Other::EmptyCells);
    if let Some(&(first, _)) = empty.next() {
        let place = source.place(records[first].start);
        notes.push(match empty.count() {
            0 => format!("passed over 1 row whose cells are all empty, at {place}"),
            more => format!("passed over {} rows whose cells are all empty, the first at {place}", more + 1),
        });
    }
    for title in repeats.iter().filter_map(|index| index.checked_sub(1)) {
        if matches!(&filled(&records[title])[..], [lone] if width > 1 && lone.starts_with(char::is_alphabetic))
        {
            discard(&mut records[title]);
        }
    }
    for &(index, other) in &others {
        match other {
            Other::Ragged(found) if !records[index].is_empty() => {
                return Err(Error::Ragged {
                    place: source.place(records[index].start),
                    found,
                    expected: width,
                });
            }
            _ => discard(&mut records[index]),
        }
    }
    if !others.is_empty() {
        records.retain(|span| !span.is_empty());
    }

    // A class can be called "total" too, but then it is not the only row of that name.
    let mut is_total = |span: &Range<usize>| {
        filled(span)
            .first()
            .is_some_and(|cell| is_any_of(cell, &["total", "totals", "total:", "grand total"]))
    };
    if let [above @ .., last] = &records[..]
        && is_total(last)
        && !above.iter().any(is_total)
    {
        notes.push(format!("passed over the totals at {}", source.place(last.start)));
        records.pop();
    }
    Ok(records)
}

fn discard(span: &mut Range<usize>) {
    span.end = span.start;
}

fn classify(origin: Origin, record: &str, cells: Cells, width: usize, header: Option<&str>) -> Option<Other> {
    let is_comment = match origin {
        Origin::Arff => record.starts_with('%'),
        Origin::Delimited | Origin::Sheet => record.starts_with('#') && cells.len() != width,
    };
    if is_comment {
        Some(Other::Comment)
    } else if cells.iter().all(|cell| cell.trim_start().is_empty()) {
        // In a table of one column, `""` is how a missing value differs from a blank line.
        let kind = if cells.len() > 1 { Other::EmptyCells } else { Other::Blank };
        (width > 1 || record != "\"\"").then_some(kind)
    } else if header == Some(record) && record.contains(char::is_alphabetic) {
        Some(Other::RepeatedHeader)
    } else {
        (cells.len() != width).then_some(Other::Ragged(cells.len()))
    }
}
