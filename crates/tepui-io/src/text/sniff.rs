//! Working out a file's separator and decimal mark.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use super::split::{Dialect, Records, Splitter};
use crate::error::excerpt;
use crate::notation::parse_number;
use crate::table::Storage;
use crate::{DecimalMark, Error, ReadOptions, Result, Separator, Table};

pub(super) const DEFAULT_SEPARATOR: Separator = Separator::Byte(b',');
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

/// The first records from `top` on that are not blank. Comments do not count towards their number.
pub(super) fn first_lines(text: &str, top: usize, dialect: Dialect) -> Vec<Line> {
    sample(text, top, dialect).0
}

/// The same, and whether the text goes on after them.
fn sample(text: &str, top: usize, dialect: Dialect) -> (Vec<Line>, bool) {
    let (mut splitter, mut lines) = (Splitter::new(dialect), Vec::new());
    let (mut counted, mut bytes) = (0, 0);
    for span in Records::new(text, top, dialect) {
        // All the text after a quote that is never closed is one record, and says nothing of the layout.
        if span.end == text.len() && span.len() > SAMPLE_BYTES && !lines.is_empty() {
            break;
        }
        let cells = splitter.split(&text[span.clone()]);
        if cells.trimmed().all(str::is_empty) {
            continue;
        }
        if counted == SAMPLE_LINES || (counted >= FEW_LINES && bytes > SAMPLE_BYTES) {
            return (lines, true);
        }
        let line = Line { cells: cells.trimmed().map(str::to_owned).collect(), span };
        if counted > 0 || !line.is_comment() || lines.len() > SAMPLE_COMMENTS {
            (counted, bytes) = (counted + 1, bytes + line.span.len());
        }
        lines.push(line);
    }
    (lines, false)
}

/// Whether the top of a file has all the lines that its layout is worked out from.
pub(crate) fn shows_layout(text: &str, options: &ReadOptions) -> bool {
    let dialect = Dialect::csv(DEFAULT_SEPARATOR);
    Records::new(text, 0, dialect)
        .nth(options.skip_lines)
        .is_some_and(|top| sample(text, top.start, dialect).1)
}

/// Whether the last row has a number.
pub(crate) fn ends_in_numbers(table: &Table) -> bool {
    let mut found = false;
    _ = table.visit(table.row_count().checked_sub(1), &table.all_columns(), |_, _, cell| {
        found |= looks_numeric(cell);
        Ok(())
    });
    found
}

impl Line {
    pub fn is_comment(&self) -> bool {
        self.cells.first().is_some_and(|cell| cell.starts_with('#'))
    }
}

/// The commonest number of cells, and the share of lines that have it. Ties go to the earlier line.
pub(super) fn usual_width(lines: &[Line]) -> (usize, f64) {
    let all_comments = lines.iter().all(Line::is_comment);
    let widths: Vec<_> =
        lines.iter().filter(|line| all_comments || !line.is_comment()).map(|line| line.cells.len()).collect();
    let mut counts = HashMap::<usize, usize>::new();
    widths.iter().for_each(|&width| *counts.entry(width).or_default() += 1);
    let count = |width| counts.get(&width).copied().unwrap_or(0);
    let usual = widths.iter().copied().min_by_key(|&width| Reverse(count(width))).unwrap_or(0);
    (usual, count(usual) as f64 / widths.len() as f64)
}

/// Whether a cell is a number with either decimal mark.
pub(super) fn looks_numeric(cell: &str) -> bool {
    let number = parse_number(cell, DecimalMark::Point).or_else(|| parse_number(cell, DecimalMark::Comma));
    number.is_some_and(|number| !number.is_nan())
}

/// The separator that cuts the first lines most evenly, and into the most numbers.
pub(super) fn separator(text: &str, top: usize) -> Separator {
    let candidates =
        [b'\t', b';', b',', b'|'].map(Separator::Byte).into_iter().chain([Separator::Whitespace]);
    let (mut best, mut best_score) = (None, 0.0);
    for candidate in candidates {
        let lines = first_lines(text, top, Dialect::csv(candidate));
        let (width, evenness) = usual_width(&lines);
        if width < 2 {
            continue;
        }
        let cells = || lines.iter().flat_map(|line| &line.cells).filter(|cell| !cell.is_empty());
        let numeric = cells().filter(|cell| looks_numeric(cell)).count() as f64 / cells().count() as f64;
        // Spaces also occur in titles and names, so they must do clearly better than a real separator.
        let handicap = if candidate == Separator::Whitespace { 0.8 } else { 1.0 };
        let score = handicap * evenness * evenness * (0.25 + numeric);
        if score > best_score {
            (best, best_score) = (Some(candidate), score);
        }
    }
    if best == Some(Separator::Byte(b',')) && is_one_column_with_decimal_commas(text, top) {
        return Separator::Byte(b';');
    }
    best.unwrap_or(DEFAULT_SEPARATOR)
}

/// One name above rows such as `1,5` is a header, not a title over two columns.
fn is_one_column_with_decimal_commas(text: &str, top: usize) -> bool {
    let lines = first_lines(text, top, Dialect::csv(Separator::Byte(b';')));
    let is_number =
        |line: &Line| matches!(&line.cells[..], [cell] if parse_number(cell, DecimalMark::Comma).is_some());
    lines.split_first().is_some_and(|(first, rows)| {
        !first.is_comment() && !first.cells[0].contains([',', ' ']) && rows.iter().all(is_number)
    })
}

/// The mark under which more cells are numbers. Cells such as `1,234` are numbers under both.
/// `None` if no cell has either mark.
pub(super) fn decimal_mark(table: &Table) -> Result<Option<DecimalMark>> {
    let (mut points, mut commas, mut ambiguous) = (0, 0, None);
    table.visit(table.sample_rows(), &table.all_columns(), |row, column, cell| {
        match [DecimalMark::Point, DecimalMark::Comma].map(|mark| parse_number(cell, mark).is_some()) {
            [true, false] => points += 1,
            [false, true] => commas += 1,
            [true, true] if ambiguous.is_none() && cell.contains(',') => {
                ambiguous = Some((row, column, excerpt(cell)))
            }
            _ => {}
        }
        Ok(())
    })?;
    // Spreadsheets turn to semicolons because the comma is taken by decimals.
    let semicolons = matches!(&table.storage, Storage::Text(rows) if rows.source.dialect.separator == Separator::Byte(b';'));
    match ambiguous {
        _ if commas > points => Ok(Some(DecimalMark::Comma)),
        Some(_) if points == 0 && semicolons => Ok(Some(DecimalMark::Comma)),
        Some((row, column, value)) if points == 0 => Err(Error::AmbiguousDecimal {
            place: table.place(row),
            column: table.names[column].clone(),
            value,
        }),
        _ => Ok((points > 0).then_some(DecimalMark::Point)),
    }
}
