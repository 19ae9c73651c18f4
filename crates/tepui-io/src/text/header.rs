//! Finding where a table starts below its titles, and whether its first row is a header.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::Source;
use super::sample::{Line, Sample};
use super::shape::{Kind, Shape};
use crate::error::excerpt;
use crate::notation::{Notation, looks_numeric};
use crate::remarks::{Reason, Remarks};
use crate::{DecimalMark, Error, ReadOptions, Result, Separator};

/// The top of a table.
pub(super) struct Head {
    /// One for each column, of which some may be empty; none without a header.
    pub names: Vec<String>,
    /// The header's record, and whether it has exactly one cell for each column.
    pub record: Option<(String, bool)>,
    pub shape: Shape,
    pub data_start: usize,
}

/// `top` is where the sample starts.
pub(super) fn find(
    source: &Source,
    top: usize,
    sample: &Sample,
    options: &ReadOptions,
    remarks: &mut Remarks,
) -> Result<Head> {
    let view = Top::new(source, sample, options);
    let start = view.start().ok_or(Error::Empty)?;
    let (above, first, below) = (&sample.lines[..start], &sample.lines[start], &sample.lines[start + 1..]);
    let ambiguous = || Error::AmbiguousHeader {
        place: source.place(first.span.start),
        text: excerpt(source.record(&first.span)),
    };
    let has_header = options.header.or_else(|| view.is_header(first, below)).ok_or_else(ambiguous)?;
    // A first line of the wrong width is left among the rows, to be reported as ragged.
    let names = view.names(first).filter(|_| has_header).unwrap_or_default();
    let mut passed = Vec::from_iter(above.iter().map(|line| (line, Reason::AboveTable)));
    let mut data_start = source.after(&first.span);
    if names.is_empty() {
        remarks.notes.push("there is no header, so the columns are numbered".to_owned());
        // Rows of empty cells are not in the sample, and may come first.
        let after_titles = above.last().map_or(top, |line| source.after(&line.span));
        data_start = if sample.width > 1 { after_titles } else { first.span.start };
    } else if options.header.is_none()
        && view.shape.count(&first.cells)[0] == 0
        && view.counts_up_from(first).is_some()
    {
        let place = source.place(first.span.start);
        remarks.notes.push(format!("took the numbers at {place} for a header; --no-header makes them a row"));
    }
    for line in below.iter().filter(|_| !names.is_empty()) {
        let has_units = passed.iter().any(|line| line.1 == Reason::Units);
        match view.shape.kind(&line.cells) {
            Kind::Rule => passed.push((line, Reason::Rule)),
            Kind::Note | Kind::Doubtful | Kind::Ragged if !has_units && view.is_units(line) => {
                passed.push((line, Reason::Units))
            }
            _ => break,
        }
        data_start = source.after(&line.span);
    }
    remarks.pass_over(source, passed.into_iter().map(|(line, reason)| (line.span.clone(), reason)));
    let record = (source.record(&first.span).to_owned(), first.cells.len() == sample.width);
    Ok(Head { record: (!names.is_empty()).then_some(record), names, shape: view.shape, data_start })
}

struct Top<'a> {
    source: &'a Source,
    lines: &'a [Line],
    /// The lines of the table's width.
    rows: Vec<&'a Line>,
    shape: Shape,
}

impl<'a> Top<'a> {
    fn new(source: &'a Source, &Sample { ref lines, width, .. }: &'a Sample, options: &ReadOptions) -> Self {
        let notation = Notation::new(DecimalMark::Point, &options.missing);
        let mut shape = Shape { width, numeric: Vec::new(), notation };
        let rows = Vec::from_iter(lines.iter().filter(|line| line.cells.len() == width));
        let filled =
            Vec::from_iter(rows.iter().filter(|row| row.cells.iter().any(|cell| looks_numeric(cell))));
        let is_numeric = |&column: &usize| {
            let cells = || filled[filled.len() / 2..].iter().map(|row| &row.cells[column]);
            cells().filter(|cell| looks_numeric(cell)).count()
                >= cells().filter(|cell| shape.is_name(cell)).count().max(1)
        };
        shape.numeric = (0..width).filter(is_numeric).collect();
        Self { source, lines, rows, shape }
    }

    fn is_title(&self, line: &Line) -> bool {
        let (cells, width) = (&line.cells, self.shape.width);
        let by_spaces = self.source.dialect.separator == Separator::Whitespace;
        match self.shape.kind(cells) {
            // NumPy puts `# ` before a header. With any separator but spaces, that is part of the first name.
            Kind::Comment => {
                by_spaces
                    || cells.len() != width
                    || (width > 1 && filled(line) == 1)
                    || cells[0].starts_with("##")
            }
            Kind::Note if by_spaces && cells.len() != width => self.names(line).is_none(),
            Kind::Note => {
                width > 1 && filled(line) == 1 && self.names(line).is_none_or(|names| !names[0].is_empty())
            }
            Kind::Ragged => self.gives_size(line) || (filled(line) == 1 && self.shape.is_name(&cells[0])),
            kind => kind == Kind::Rule,
        }
    }

    /// Word vectors start with their numbers of rows and of dimensions.
    fn gives_size(&self, line: &Line) -> bool {
        let Some([rows, columns]) = line.cells.first_chunk().filter(|_| line.cells.len() == 2) else {
            return false;
        };
        let fits = |columns: usize| [self.shape.width, self.shape.numeric.len()].contains(&columns);
        rows.parse().is_ok_and(|rows: usize| rows + 2 >= self.rows.len()) && columns.parse().is_ok_and(fits)
    }

    /// Units are dashes or in brackets, or are names above several columns of numbers.
    fn is_units(&self, line: &Line) -> bool {
        let is_unit =
            |cell: &String| cell.chars().all(|letter| letter == '-') || cell.starts_with(['(', '[']);
        let [words, names, numbers] = self.shape.count(&line.cells);
        numbers == 0 && names == words && (names > 1 || line.cells.iter().all(is_unit))
    }

    /// The fullest line of names above the first row of numbers, or else the first line that is no title.
    fn start(&self) -> Option<usize> {
        let is_data = |line: &Line| {
            let fits = line.cells.len() == self.shape.width && 2 * filled(line) > self.shape.width;
            fits && matches!(self.shape.count(&line.cells), [_, 0, numbers] if numbers > 0)
        };
        let untitled = || self.lines.iter().enumerate().filter(|(_, line)| !self.is_title(line));
        let has_names =
            |names: Vec<String>| matches!(self.shape.count(&names), [_, names, numbers] if names > numbers);
        let fullness =
            |Line { cells, .. }: &Line| cells.iter().skip(1).filter(|cell| !cell.is_empty()).count();
        let names = untitled()
            .take_while(|(_, line)| !is_data(line))
            .filter(|(_, line)| self.names(line).is_some_and(has_names))
            .min_by_key(|(_, line)| (Reverse(fullness(line)), line.cells[0].starts_with("# ")));
        names.or_else(|| untitled().next()).map(|(index, _)| index)
    }

    /// A line's cells as one name for each column, if they can be.
    fn names(&self, line: &Line) -> Option<Vec<String>> {
        let (mut names, width) = (line.cells.clone(), self.shape.width);
        if names.len() + 1 == width && self.rows.iter().all(|row| row.cells[width - 1].is_empty()) {
            names.push(String::new());
        } else if names.len() + 1 == width && self.has_row_names(line) {
            names.insert(0, String::new());
        }
        while names.len() > width && names.pop_if(|name| name.is_empty()).is_some() {}
        (names.len() == width).then_some(names)
    }

    /// R starts each row with a name of its own, and gives that column no cell in the header.
    fn has_row_names(&self, header: &Line) -> bool {
        let is_quoted = |line: &Line| self.source.record(&line.span).starts_with('"');
        let names = HashSet::<_>::from_iter(self.rows.iter().map(|row| &row.cells[0]));
        let are_names = names.len() == self.rows.len()
            && names.iter().all(|name| name.parse::<u64>().is_ok() || self.shape.is_word(name));
        let is_sure = match self.source.dialect.separator {
            Separator::Byte(b',') => !self.shape.numeric.contains(&0) && header.cells.len() > 1,
            Separator::Byte(_) => header.cells.len() > 1,
            // A title may have one word fewer than the table has columns.
            Separator::Whitespace => !self.shape.numeric.contains(&0) || self.rows[0].cells[0] == "1",
        };
        (is_quoted(header) && self.rows.iter().all(|row| is_quoted(row)))
            || (are_names && is_sure && !self.gives_size(header))
    }

    /// `None` if it cannot be told.
    fn is_header(&self, first: &Line, below: &[Line]) -> Option<bool> {
        let cells = self.names(first).unwrap_or_else(|| first.cells.clone());
        let numeric = &self.shape.numeric;
        let recurs = |row: &Line| row.cells.iter().zip(&cells).any(|(a, b)| a == b && self.shape.is_word(a));
        match self.shape.count(&cells) {
            [0, _, 0] if !cells.iter().any(|cell| self.shape.is_word(cell)) || below.iter().any(recurs) => {
                Some(false)
            }
            [0, _, 0] => (numeric.is_empty() || (*numeric == [0] && cells[0].is_empty())).then_some(true),
            [0, _, _] => self.is_numbered_header(first, below),
            [_, names, 0]
                if names > 1 && numeric.iter().all(|&at| cells.get(at) == cells.get(numeric[0])) =>
            {
                None
            }
            [_, names, numbers] => (names > numbers || self.counts_up_from(first).is_some()).then_some(true),
        }
    }

    /// Headers can be numbers: pandas writes 0, 1, 2, and people write years.
    fn is_numbered_header(&self, first: &Line, below: &[Line]) -> Option<bool> {
        let has_decimals = below.iter().all(|row| row.cells.iter().any(|cell| cell.contains(['.', ','])));
        let is_wide = self.shape.numeric.len() > 3;
        match self.counts_up_from(first) {
            _ if below.is_empty() => Some(false),
            _ if has_decimals && self.gives_size(first) => None,
            Some(0) if first.cells[0].is_empty() && below.iter().all(|row| !row.cells[0].is_empty()) => {
                Some(true)
            }
            _ if below.iter().any(|row| self.counts_up_from(row).is_some()) => Some(false),
            Some(0) if has_decimals && is_wide => Some(true),
            Some(0) if has_decimals || is_wide => None,
            Some(1900..2100) => None,
            _ => Some(false),
        }
    }

    /// The first of a line's numbers, if they count up by one and the line has more than one cell.
    fn counts_up_from(&self, line: &Line) -> Option<u32> {
        let numbers = line.cells.iter().filter(|cell| looks_numeric(cell));
        let numbers: Vec<u32> = numbers.map(|cell| cell.parse().ok()).collect::<Option<_>>()?;
        let counts_up = numbers.windows(2).all(|pair| pair[1].checked_sub(pair[0]) == Some(1));
        (counts_up && (numbers.len() > 1 || line.cells == ["", "0"])).then(|| numbers[0])
    }
}

fn filled(line: &Line) -> usize {
    line.cells.iter().filter(|cell| !cell.is_empty()).count()
}
