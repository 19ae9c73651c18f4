//! The first lines of a file, which show its separator and its number of columns.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use super::split::Quotes;
use super::{Dialect, Source, Splitter};
use crate::notation::{looks_numeric, parse_number};
use crate::vectors::Vector;
use crate::{DecimalMark, Separator};

const SAMPLE_LINES: usize = 64;
/// Very long lines are sampled only up to this length in all, though never fewer than [`FEW_LINES`].
const SAMPLE_BYTES: usize = 1 << 20;
const FEW_LINES: usize = 4;
/// The most comments above a table that are looked at.
const SAMPLE_COMMENTS: usize = 100_000;

/// A record near the top of a file, with its cells trimmed.
pub(super) struct Line {
    pub span: Range<usize>,
    pub cells: Vec<String>,
}

/// The first records that have any content. Comments above the table do not count towards their number.
pub(super) struct Sample {
    pub separator: Separator,
    pub lines: Vec<Line>,
    pub width: usize,
    /// The characters of the numbers in the lines of that width, and the count of those lines.
    support: (usize, usize),
    /// Whether the text goes on after the lines.
    is_full: bool,
}

impl Sample {
    pub fn of(source: &Source, top: usize, separator: Separator) -> Self {
        let (mut splitter, mut lines) = (Splitter::new(Dialect { separator, ..source.dialect }), Vec::new());
        let (mut start, mut counted, mut bytes, mut is_full) = (top, 0, 0, false);
        let mut widths = HashMap::<usize, (usize, usize, Reverse<usize>)>::new();
        while start < source.text.len() && !is_full {
            let (span, quotes, cells) = splitter.next(&source.text, start);
            // What follows an open quote may be one cell, so it says nothing of the layout.
            start = if quotes == Quotes::Open { source.text.len() } else { source.after(&span) };
            let cells = Vec::from_iter(cells.iter().map(|cell| cell.trim().to_owned()));
            if cells.iter().all(String::is_empty) {
                continue;
            }
            let is_comment = cells[0].starts_with('#');
            let support = widths.entry(cells.len()).or_insert((0, 0, Reverse(start)));
            if !is_comment || counted > 0 || lines.len() > SAMPLE_COMMENTS {
                // Cutting `1, 2` at its space leaves the comma, which is no part of a number.
                let numbers = cells.iter().filter(|cell| looks_numeric(cell) && !cell.ends_with(','));
                support.0 += numbers.map(String::len).sum::<usize>();
                support.1 += usize::from(!is_comment);
                (counted, bytes) = (counted + 1, bytes + span.len());
            }
            lines.push(Line { span, cells });
            is_full = counted == SAMPLE_LINES || (counted >= FEW_LINES && bytes > SAMPLE_BYTES);
        }
        let (width, (digits, count, _)) = widths.into_iter().max_by_key(|entry| entry.1).unwrap_or_default();
        Self { separator, lines, width, support: (digits, count), is_full }
    }

    /// By the separator that leaves most characters in numbers, within lines of one width.
    pub fn best(source: &Source, top: usize) -> Self {
        let [tab, semicolon, comma, bar] = b"\t;,|".map(|byte| Self::of(source, top, Separator::Byte(byte)));
        if comma.width == 2 && semicolon.is_one_column_with_decimal_commas() {
            return semicolon;
        } else if comma.width == 1 && comma.lines.iter().any(|line| Vector::of_text(&line.cells[0]).is_some())
        {
            return comma;
        }
        let mut found = Vec::from_iter([tab, semicolon, comma, bar].into_iter().filter(|one| one.width > 1));
        // Spaces also occur in prose, so they must cut as many lines evenly as any other separator.
        let spaces = Self::of(source, top, Separator::Whitespace);
        let beats = |other: &Self| {
            let are_tabs = other.separator == Separator::Byte(b'\t') && other.width == spaces.width;
            other.support.1 <= spaces.support.1 && !(are_tabs && 2 * other.support.1 > spaces.support.1)
        };
        if spaces.width > 1 && found.iter().all(beats) {
            found.push(spaces);
        }
        let best = found.into_iter().min_by_key(|one| Reverse(one.support));
        best.unwrap_or_else(|| Self::of(source, top, Separator::Byte(b',')))
    }

    /// One name above rows such as `1,5` is a header, not a title over two columns.
    fn is_one_column_with_decimal_commas(&self) -> bool {
        let is_number = |line: &Line| parse_number(&line.cells[0], DecimalMark::Comma).is_some();
        self.width == 1
            && !self.lines[0].cells[0].contains([',', ' ', '#'])
            && self.lines[1..].iter().all(is_number)
    }
}

/// Where the text goes on after its first `skipped` records.
pub(super) fn top(source: &Source, skipped: usize) -> usize {
    let mut splitter = Splitter::new(source.dialect);
    let skip =
        |start, _| (start < source.text.len()).then(|| source.after(&splitter.next(&source.text, start).0));
    (0..skipped).try_fold(0, skip).unwrap_or(source.text.len())
}

/// Whether the top of a file has all the lines that its layout is worked out from.
pub(crate) fn shows_layout(source: &Source, skipped: usize) -> bool {
    Sample::of(source, top(source, skipped), source.dialect.separator).is_full
}
