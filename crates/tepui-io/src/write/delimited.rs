//! CSV and TSV. Records are echoed byte for byte wherever the separator stays the same.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::column::Values;
use super::{Job, Sink, Target};
use crate::notation::parse_number;
use crate::part::Part;
use crate::text::{Origin, Splitter, TextRows, quoted};
use crate::{DecimalMark, Result, Separator, undecoded};

const RUN_CELLS: usize = 1 << 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Style {
    /// For another program: the input's separator, and its records untouched.
    Pipe,
    Csv,
    Tsv,
}

pub(super) struct Delimited<W> {
    out: W,
    style: Style,
    close: fn(&mut W) -> io::Result<()>,
    /// The decimal mark of the first batch. It is `None` until the header has been written.
    decimal: Option<DecimalMark>,
    n_apostrophes: AtomicUsize,
}

impl<W> Delimited<W> {
    pub fn new(out: W, style: Style, close: fn(&mut W) -> io::Result<()>) -> Self {
        Self { out, style, close, decimal: None, n_apostrophes: AtomicUsize::new(0) }
    }
}

impl<W: Write + Send> Sink for Delimited<W> {
    fn write(&mut self, job: &Job) -> Result<()> {
        let is_first = self.decimal.is_none();
        let decimal = *self.decimal.get_or_insert(job.table.notation.decimal);
        let printer = Printer::new(job, self.style, decimal, &self.n_apostrophes);
        let mut emit = |texts: &[String]| {
            let written = texts.iter().try_for_each(|text| self.out.write_all(&undecoded::restored(text)));
            written.map_err(|cause| job.target.failed(cause))
        };
        // One wave of runs is written while the next is printed.
        let mut ready = Vec::from_iter(is_first.then(|| printer.header()));
        for wave in job.runs(RUN_CELLS).chunks(4 * rayon::current_num_threads()) {
            job.target.proceed()?;
            let print = || {
                wave.par_iter().map(|(part, rows)| printer.rows(part, rows.clone())).collect::<Result<_>>()
            };
            let (written, printed) = rayon::join(|| emit(&ready), print);
            written?;
            ready = printed?;
        }
        // Standard output passes on whole lines by itself.
        emit(&ready)
    }

    fn finish(mut self: Box<Self>, target: Target) -> Result<()> {
        (self.close)(&mut self.out).map_err(|cause| target.failed(cause))
    }

    fn n_apostrophes(&self) -> usize {
        self.n_apostrophes.load(Ordering::Relaxed)
    }
}

/// Prints each cell with a separator after it; `end_line` turns the last one into a line end.
struct Printer<'a> {
    job: &'a Job<'a>,
    style: Style,
    separator: u8,
    decimal: DecimalMark,
    /// `None` if text is written as it is, even where a spreadsheet would evaluate it.
    n_apostrophes: Option<&'a AtomicUsize>,
    is_complete: bool,
}

impl<'a> Printer<'a> {
    fn new(job: &'a Job, style: Style, decimal: DecimalMark, n_apostrophes: &'a AtomicUsize) -> Self {
        let input = job.table.parts[0].text().filter(|rows| rows.source.origin == Origin::Delimited);
        let separator = match (style, input.map(|rows| rows.source.dialect.separator)) {
            (Style::Tsv, _) => b'\t',
            (Style::Pipe, Some(Separator::Byte(byte))) => byte,
            (Style::Csv, Some(Separator::Byte(byte @ (b',' | b';')))) => byte,
            _ if decimal == DecimalMark::Comma => b';',
            _ => b',',
        };
        let n_apostrophes = (!job.content.keeps_formulas).then_some(n_apostrophes);
        Self { job, style, separator, decimal, n_apostrophes, is_complete: job.content.kept.is_empty() }
    }

    /// The part's records, if they are already in the output's dialect.
    fn echo(&self, part: &'a Part) -> Option<&'a TextRows> {
        part.text().filter(|TextRows { source, .. }| {
            let is_alike = source.dialect.separator == Separator::Byte(self.separator);
            self.is_complete && is_alike && source.origin == Origin::Delimited
        })
    }

    fn header(&self) -> String {
        let (mut out, mut echoed) = (String::new(), 0);
        if let Some(input @ TextRows { header: Some(header), .. }) = self.echo(&self.job.table.parts[0]) {
            self.record(&mut out, header, &mut Splitter::new(input.source.dialect));
            echoed = self.job.columns.len();
        }
        for (position, name) in self.job.names.iter().enumerate().skip(echoed) {
            self.text(&mut out, if self.job.is_nameless(position) { "" } else { name });
        }
        end_line(&mut out);
        out
    }

    fn rows(&self, part: &'a Part, rows: Range<usize>) -> Result<String> {
        let mut out = String::with_capacity(16 * RUN_CELLS);
        let columns = &self.job.columns;
        if let Some(input) = self.echo(part) {
            let mut splitter = Splitter::new(input.source.dialect);
            for row in rows {
                self.record(
                    &mut out,
                    input.source.record(&input.records[row - part.rows.start]),
                    &mut splitter,
                );
                self.end_row(&mut out, row);
            }
        } else if columns.is_empty() {
            rows.for_each(|row| self.end_row(&mut out, row));
        } else {
            part.visit(rows, columns, |row, column, cell| {
                self.text(&mut out, cell);
                if column + 1 == columns.len() {
                    self.end_row(&mut out, row);
                }
                Ok(())
            })?;
        }
        Ok(out)
    }

    fn record(&self, out: &mut String, record: &str, splitter: &mut Splitter) {
        if self.style != Style::Pipe && self.n_apostrophes.is_some() && self.could_hold_formula(record) {
            let cells = splitter.split(record);
            if cells.iter().any(is_formula) {
                return cells.iter().for_each(|cell| self.text(out, cell));
            }
        }
        self.field(out, record);
    }

    /// A quick test that clears most records of plain numbers, negative ones too, without cutting them.
    fn could_hold_formula(&self, record: &str) -> bool {
        let is_plain =
            |byte: u8| byte.is_ascii_digit() | (b','..=b'.').contains(&byte) | (byte == self.separator);
        let bytes = record.as_bytes();
        let inner_minus = |(&before, &byte): (&u8, &u8)| (byte == b'-') & (before != self.separator);
        // Folding without an early exit lets the compiler use vector instructions.
        bytes.iter().fold(false, |found, &byte| found | !is_plain(byte))
            | bytes.iter().zip(bytes.iter().skip(1)).fold(false, |found, pair| found | inner_minus(pair))
    }

    fn end_row(&self, out: &mut String, row: usize) {
        for column in &self.job.added {
            match &column.values {
                Values::Integers(values) => match values[row] {
                    Some(value) => self.field(out, itoa::Buffer::new().format(value)),
                    None => self.field(out, ""),
                },
                Values::Floats(values) => self.float(out, values[row]),
                Values::Texts(values) => self.text(out, values[row].as_deref().unwrap_or("")),
            }
        }
        end_line(out);
    }

    fn float(&self, out: &mut String, number: f64) {
        let mut buffer = zmij::Buffer::new();
        let digits = if number.is_nan() { "" } else { buffer.format(number) };
        match self.decimal {
            DecimalMark::Point => self.field(out, digits),
            DecimalMark::Comma => self.field(out, &quoted(&digits.replace('.', ","), self.separator)),
        }
    }

    fn text(&self, out: &mut String, cell: &str) {
        if let Some(count) = self.n_apostrophes.filter(|_| is_formula(cell)) {
            count.fetch_add(1, Ordering::Relaxed);
            self.field(out, &quoted(&format!("'{cell}"), self.separator));
        } else {
            self.field(out, &quoted(cell, self.separator));
        }
    }

    fn field(&self, out: &mut String, field: &str) {
        out.push_str(field);
        out.push(char::from(self.separator));
    }
}

fn end_line(out: &mut String) {
    out.pop();
    out.push('\n');
}

/// Whether a spreadsheet would evaluate the cell, unless an apostrophe comes first.
fn is_formula(cell: &str) -> bool {
    match cell.trim_ascii().as_bytes() {
        [b'=' | b'@', _, ..] => true,
        [b'+' | b'-', _, ..] => [DecimalMark::Point, DecimalMark::Comma]
            .into_iter()
            .all(|mark| parse_number(cell, mark).is_none()),
        _ => false,
    }
}
