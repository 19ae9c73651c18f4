//! CSV and TSV. Records are echoed byte for byte wherever the separator stays the same.

use std::io::{self, Write};
use std::ops::Range;

use rayon::prelude::*;

use super::column::Values;
use super::{Job, Sink, Target};
use crate::notation::parse_number;
use crate::table::Storage;
use crate::text::{Origin, Splitter, TextRows, quoted};
use crate::{DecimalMark, Result, Separator};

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
    /// That of the first batch, once it and the header are written.
    decimal: Option<DecimalMark>,
}

impl<W> Delimited<W> {
    pub fn new(out: W, style: Style, close: fn(&mut W) -> io::Result<()>) -> Self {
        Self { out, style, close, decimal: None }
    }
}

impl<W: Write + Send> Sink for Delimited<W> {
    fn write(&mut self, job: &Job) -> Result<()> {
        let is_first = self.decimal.is_none();
        let printer = Printer::new(job, self.style, *self.decimal.get_or_insert(job.table.notation.decimal));
        let mut emit = |texts: &[String]| {
            let written = texts.iter().try_for_each(|text| self.out.write_all(text.as_bytes()));
            written.map_err(|cause| job.target.failed(cause))
        };
        // One wave of runs is written while the next is printed.
        let mut ready = Vec::from_iter(is_first.then(|| printer.header()));
        for wave in job.runs(RUN_CELLS).chunks(4 * rayon::current_num_threads()) {
            job.target.proceed()?;
            let print = || wave.par_iter().map(|rows| printer.rows(rows.clone())).collect::<Result<_>>();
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
}

/// Prints each cell with a separator after it; `end_line` turns the last one into a line end.
struct Printer<'a> {
    job: &'a Job<'a>,
    style: Style,
    separator: u8,
    decimal: DecimalMark,
    /// The input, if its records are already in the output's dialect.
    echo: Option<&'a TextRows>,
}

impl<'a> Printer<'a> {
    fn new(job: &'a Job, style: Style, decimal: DecimalMark) -> Self {
        let input = match &job.table.storage {
            Storage::Text(rows) if rows.source.origin == Origin::Delimited => Some(rows),
            _ => None,
        };
        let separator = match (style, input.map(|rows| rows.source.dialect.separator)) {
            (Style::Tsv, _) => b'\t',
            (Style::Pipe, Some(Separator::Byte(byte))) => byte,
            (Style::Csv, Some(Separator::Byte(byte @ (b',' | b';')))) => byte,
            _ if decimal == DecimalMark::Comma => b';',
            _ => b',',
        };
        let echo = input.filter(|rows| rows.source.dialect.separator == Separator::Byte(separator));
        Self { job, style, separator, decimal, echo }
    }

    fn header(&self) -> String {
        let mut out = String::new();
        let mut names = &self.job.names[..];
        if let Some(input @ TextRows { header: Some(header), .. }) = self.echo {
            self.record(&mut out, header, &mut Splitter::new(input.source.dialect));
            names = &names[self.job.table.names.len()..];
        }
        names.iter().for_each(|name| self.text(&mut out, name));
        end_line(&mut out);
        out
    }

    fn rows(&self, rows: Range<usize>) -> Result<String> {
        let mut out = String::with_capacity(16 * RUN_CELLS);
        let columns = self.job.table.all_columns();
        if let Some(input) = self.echo {
            let mut splitter = Splitter::new(input.source.dialect);
            for row in rows {
                self.record(&mut out, input.source.record(&input.records[row]), &mut splitter);
                self.end_row(&mut out, row);
            }
        } else if columns.is_empty() {
            rows.for_each(|row| self.end_row(&mut out, row));
        } else {
            self.job.table.visit(rows, &columns, |row, column, cell| {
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
        if self.style != Style::Pipe && self.could_hold_formula(record) {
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
        for column in self.job.added {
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
        if is_formula(cell) {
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
