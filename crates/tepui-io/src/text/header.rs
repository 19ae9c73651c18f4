//! Finding where a table starts below its titles, and whether its first row is a header.

use std::cmp::Reverse;
use std::ops::Range;

use super::Source;
use super::sniff::{Line, first_lines, looks_numeric, usual_width};
use crate::error::excerpt;
use crate::notation::Notation;
use crate::{DecimalMark, Error, ReadOptions, Result};

/// The top of a table.
pub(super) struct Head {
    /// One for each column; empty where the file gives none.
    pub names: Vec<String>,
    pub record: Option<Range<usize>>,
    /// Whether the record has exactly one cell for each column.
    pub is_complete: bool,
    pub data_start: usize,
}

pub(super) fn find(
    source: &Source,
    top: usize,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<Head> {
    let lines = first_lines(&source.text, top, source.dialect);
    let sample = Sample::new(source, &lines, options);
    let start = sample.start().ok_or(Error::Empty)?;
    let (above, first, below) = (&lines[..start], &lines[start], &lines[start + 1..]);
    let describe = |line: &Line| (source.place(line.span.start), excerpt(source.record(&line.span)));

    let has_header = options.header.or_else(|| sample.is_header(first, below)).ok_or_else(|| {
        let (place, text) = describe(first);
        Error::AmbiguousHeader { place, text }
    })?;
    if let Some((place, text)) = above.first().map(describe) {
        let more = if start > 1 { format!(" and {} more", start - 1) } else { String::new() };
        notes.push(format!("passed over {place} ({text:?}){more} above the table"));
    }
    let units = below.first().filter(|line| has_header && sample.is_units(line));
    if let Some((place, text)) = units.map(describe) {
        notes.push(format!("passed over the units at {place} ({text:?})"));
    }
    Ok(match sample.names(first).filter(|_| has_header) {
        Some(names) => Head {
            names,
            record: Some(first.span.clone()),
            is_complete: first.cells.len() == sample.width,
            data_start: units.unwrap_or(first).span.end,
        },
        // A first line of the wrong width is left among the rows, to be reported as ragged.
        None => {
            notes.push("there is no header, so the columns are numbered".to_owned());
            let names = vec![String::new(); sample.width];
            Head { names, record: None, is_complete: false, data_start: first.span.start }
        }
    })
}

/// The first lines of a file, and what they say about its columns.
struct Sample<'a> {
    source: &'a Source,
    lines: &'a [Line],
    notation: Notation,
    width: usize,
    numeric_columns: Vec<usize>,
}

impl<'a> Sample<'a> {
    fn new(source: &'a Source, lines: &'a [Line], options: &ReadOptions) -> Self {
        let (width, _) = usual_width(lines);
        let notation = Notation::new(DecimalMark::Point, &options.missing);
        let mut sample = Self { source, lines, notation, width, numeric_columns: Vec::new() };
        let rows: Vec<_> = lines.iter().filter(|line| line.cells.len() == width).collect();
        let lower_half = &rows[rows.len() / 2..];
        let is_numeric = |&column: &usize| {
            let cells = || lower_half.iter().map(|line| &line.cells[column]);
            let words = cells().filter(|cell| sample.is_word(cell)).count();
            cells().filter(|cell| looks_numeric(cell)).count() >= words.max(1)
        };
        sample.numeric_columns = (0..width).filter(is_numeric).collect();
        sample
    }

    fn is_word(&self, cell: &str) -> bool {
        self.notation.number(cell).is_none() && !looks_numeric(cell)
    }

    /// How many words and how many numbers a line has in the numeric columns.
    fn words_and_numbers(&self, line: &Line) -> (usize, usize) {
        let cells = || self.numeric_columns.iter().filter_map(|&column| line.cells.get(column));
        (
            cells().filter(|cell| self.is_word(cell)).count(),
            cells().filter(|cell| looks_numeric(cell)).count(),
        )
    }

    fn is_title(&self, line: &Line) -> bool {
        let lone_word = self.width > 1 && filled(line) == 1 && self.is_word(&line.cells[0]);
        lone_word || (line.is_comment() && line.cells.len() != self.width)
    }

    /// Units are dashes or in brackets, or are words above several columns of numbers.
    fn is_units(&self, line: &Line) -> bool {
        let is_unit = |cell: &String| {
            cell.chars().all(|c| c == '-') || (cell.starts_with(['(', '[']) && cell.ends_with([')', ']']))
        };
        let (words, numbers) = self.words_and_numbers(line);
        numbers == 0 && (words > 1 || line.cells.iter().all(is_unit))
    }

    /// The fullest line of names above the first row of numbers, or else the first line that is no title.
    fn start(&self) -> Option<usize> {
        let is_data = |line: &Line| {
            line.cells.len() == self.width
                && 2 * filled(line) > self.width
                && matches!(self.words_and_numbers(line), (0, 1..))
        };
        let untitled = || self.lines.iter().enumerate().filter(|(_, line)| !self.is_title(line));
        let names = untitled()
            .take_while(|(_, line)| !is_data(line))
            .filter(|(_, line)| self.names(line).is_some())
            .filter(|(_, line)| matches!(self.words_and_numbers(line), (words, numbers) if words > numbers))
            .min_by_key(|(_, line)| Reverse(filled(line) + usize::from(line.cells[0].is_empty())));
        names.or_else(|| untitled().next()).map(|(index, _)| index)
    }

    /// A line's cells as one name for each column, if they can be.
    fn names(&self, line: &Line) -> Option<Vec<String>> {
        let mut names = line.cells.clone();
        if names.len() + 1 == self.width {
            let mut rows = self.lines.iter().filter(|row| row.cells.len() == self.width);
            if rows.all(|row| row.cells[self.width - 1].is_empty()) {
                names.push(String::new());
            } else if self.source.record(&line.span).starts_with('"') && self.has_row_names() {
                names.insert(0, String::new());
            }
        }
        while names.len() > self.width && names.pop_if(|name| name.is_empty()).is_some() {}
        (names.len() == self.width).then_some(names)
    }

    /// R starts each row with its quoted name, and gives that column no cell in the header.
    fn has_row_names(&self) -> bool {
        self.lines.last().is_some_and(|row| self.source.record(&row.span).starts_with('"'))
    }

    /// `None` if it cannot be told.
    fn is_header(&self, first: &Line, below: &[Line]) -> Option<bool> {
        match self.words_and_numbers(first) {
            (0, 0) => {
                let recurs =
                    |row: &Line| row.cells.iter().zip(&first.cells).any(|(a, b)| a == b && !a.is_empty());
                Some(first.cells.iter().any(|cell| self.is_word(cell)) && !below.iter().any(recurs))
            }
            (0, _) => self.is_numbered_header(first, below),
            (words, numbers) => (words > numbers || self.counts_up_from(first).is_some()).then_some(true),
        }
    }

    /// Headers can be numbers: pandas writes 0, 1, 2, and people write years.
    fn is_numbered_header(&self, first: &Line, below: &[Line]) -> Option<bool> {
        let lacks_decimals = |row: &Line| !row.cells.iter().any(|cell| cell.contains(['.', ',']));
        match self.counts_up_from(first) {
            _ if below.is_empty() || below.iter().any(|row| self.counts_up_from(row).is_some()) => {
                Some(false)
            }
            Some(0) if first.cells[0].is_empty() => Some(true),
            Some(0) if !below.iter().any(lacks_decimals) => Some(true),
            Some(0) if self.width > 3 => None,
            Some(1900..2100) => None,
            _ => Some(false),
        }
    }

    /// The first of a line's numbers, if it has several and they count up by one.
    fn counts_up_from(&self, line: &Line) -> Option<u32> {
        let numbers = line.cells.iter().filter(|cell| looks_numeric(cell));
        let numbers: Vec<u32> = numbers.map(|cell| cell.parse().ok()).collect::<Option<_>>()?;
        let counts_up =
            numbers.len() > 1 && numbers.windows(2).all(|pair| pair[1].checked_sub(pair[0]) == Some(1));
        counts_up.then(|| numbers[0])
    }
}

fn filled(line: &Line) -> usize {
    line.cells.iter().filter(|cell| !cell.is_empty()).count()
}
