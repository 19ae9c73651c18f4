//! What the top of a text says about all its rows, and what has been learned from them since.

use std::sync::Arc;

use super::rows::{Portion, RowFinder};
use super::sample::{self, Sample};
use super::shape::Shape;
use super::{Dialect, Origin, Source, TextRows, decimal, header};
use crate::declared::Declared;
use crate::notation::Notation;
use crate::part::Storage;
use crate::remarks::Remarks;
use crate::{DecimalMark, ReadOptions, Result, Table, limits};

pub(crate) struct Layout {
    declared: Arc<Declared>,
    pub dialect: Dialect,
    header: Option<String>,
    finder: RowFinder,
    remarks: Remarks,
    has_stray_quote: bool,
    /// `None` while no number has shown it.
    decimal: Option<DecimalMark>,
    missing: Vec<String>,
}

/// Reads all of a text.
pub(crate) fn read(text: String, origin: Origin, options: &ReadOptions) -> Result<Table> {
    let mut source = options.source(text, origin);
    let (layout, start) = Layout::of(&mut source, options)?;
    layout.whole(source, start)
}

impl Layout {
    /// Works out whatever `options` leave open, and where the rows start.
    pub fn of(source: &mut Source, options: &ReadOptions) -> Result<(Self, usize)> {
        let top = sample::top(source, options.skip_lines);
        let sample = options
            .separator
            .map_or_else(|| Sample::best(source, top), |given| Sample::of(source, top, given));
        limits::check_columns(sample.width)?;
        source.dialect.separator = sample.separator;
        let mut remarks = Remarks::default();
        let head = header::find(source, top, &sample, options, &mut remarks)?;
        let mut layout = Self::declared(Declared::by_header(head.names, sample.width), source, options);
        layout.header = head.record.clone().and_then(|(record, is_complete)| is_complete.then_some(record));
        (layout.finder.shape, layout.finder.header) = (head.shape, head.record.map(|record| record.0));
        Ok((Self { remarks, decimal: options.decimal, ..layout }, head.data_start))
    }

    /// For a format that declares its columns.
    pub fn declared(declared: Declared, source: &Source, options: &ReadOptions) -> Self {
        let shape = Shape { width: declared.names.len(), ..Shape::default() };
        Self {
            declared: Arc::new(declared),
            dialect: source.dialect,
            header: None,
            finder: RowFinder { shape, keeps_footer: options.no_footer, ..RowFinder::default() },
            remarks: Remarks::default(),
            has_stray_quote: false,
            decimal: Some(DecimalMark::Point),
            missing: options.missing.clone(),
        }
    }

    /// Some rows from `start` on, and how much of the text that used up. In batches, the rows above a bad
    /// line come before its error.
    pub fn cut(&mut self, source: Source, start: usize, portion: Portion) -> Result<(Table, usize)> {
        let mut found = self.finder.find(&source, start, portion);
        match found.error.take() {
            Some(error) if found.rows.is_empty() || portion.rows == usize::MAX => return Err(error),
            None if portion.must_be_full && !portion.ends_file && found.rows.len() < portion.rows => {
                (found.rows, found.used) = (Vec::new(), start);
            }
            _ => self.finder.has_kept_total = found.has_kept_total,
        }
        self.remarks.pass_over(&source, found.passed.into_iter().filter(|line| line.0.start < found.used));
        if let Some(start) = found.stray_quote.filter(|_| !std::mem::replace(&mut self.has_stray_quote, true))
        {
            let fix = "--quotes lets a cell go on over the next lines";
            self.remarks.notes.push(format!("read the open quote at {} as text; {fix}", source.place(start)));
        }
        let storage = Storage::Text(TextRows { source, header: self.header.clone(), records: found.rows });
        let mut table =
            Table::new(self.declared.clone(), storage, Notation::new(DecimalMark::Point, &self.missing));
        if self.decimal.is_none() {
            self.decimal = decimal::find(&mut table, self.dialect.separator, &mut self.remarks.notes)?;
        }
        (table.notation.decimal, table.knows_decimal) =
            (self.decimal.unwrap_or_default(), self.decimal.is_some());
        Ok((Table { remarks: self.remarks.clone(), ..table }, found.used))
    }

    /// All the rows from `start` on.
    pub fn whole(mut self, source: Source, start: usize) -> Result<Table> {
        Ok(self.cut(source, start, Portion { rows: usize::MAX, must_be_full: false, ends_file: true })?.0)
    }
}
