//! What the top of a text says about all its rows, and what has been learned from them since.

use super::rows::{Portion, RowFinder};
use super::{Dialect, Origin, Source, TextRows, header, sniff};
use crate::notation::Notation;
use crate::table::Storage;
use crate::{DecimalMark, Error, ReadOptions, Result, Table, limits, names};

pub(crate) struct Layout {
    names: Vec<String>,
    dialect: Dialect,
    origin: Origin,
    header: Option<String>,
    categories: Vec<usize>,
    finder: RowFinder,
    notes: Vec<String>,
    /// `None` while every number has been whole.
    decimal: Option<DecimalMark>,
    missing: Vec<String>,
}

impl Layout {
    /// Works out whatever `options` leave open. Returns the text too, and where its rows start.
    pub fn of(text: String, origin: Origin, options: &ReadOptions) -> Result<(Self, Source, usize)> {
        let mut source = Source::new(text, Dialect::csv(sniff::DEFAULT_SEPARATOR), origin);
        let top = source.records(0).nth(options.skip_lines).ok_or(Error::Empty)?.start;
        source.dialect.separator = options.separator.unwrap_or_else(|| sniff::separator(&source.text, top));

        let mut notes = Vec::new();
        let head = header::find(&source, top, options, &mut notes)?;
        limits::check_columns(head.names.len())?;
        let header = head.record.map(|span| source.record(&span).to_owned());
        let layout = Self {
            header: header.clone().filter(|_| head.is_complete),
            finder: RowFinder::new(head.names.len(), header),
            notes,
            decimal: options.decimal,
            ..Self::declared(names::distinct(&head.names), Vec::new(), &source, options)
        };
        Ok((layout, source, head.data_start))
    }

    /// For a format that declares its columns.
    pub fn declared(
        names: Vec<String>,
        categories: Vec<usize>,
        source: &Source,
        options: &ReadOptions,
    ) -> Self {
        Self {
            finder: RowFinder::new(names.len(), None),
            names,
            dialect: source.dialect,
            origin: source.origin,
            header: None,
            categories,
            notes: Vec::new(),
            decimal: Some(DecimalMark::Point),
            missing: options.missing.clone(),
        }
    }

    /// A later part of the text.
    pub fn source(&self, text: String, first_line: usize) -> Source {
        Source { first_line, ..Source::new(text, self.dialect, self.origin) }
    }

    /// Some rows from `start` on, and how much of the text that used up.
    pub fn cut(&mut self, source: Source, start: usize, portion: Portion) -> Result<(Table, usize)> {
        let (records, used) = self.finder.find(&source, start, portion)?;
        let (header, categories) = (self.header.clone(), self.categories.clone());
        let storage = Storage::Text(TextRows { source, header, records, categories });
        let notation = Notation::new(self.decimal.unwrap_or_default(), &self.missing);
        let mut table = Table::new(self.names.clone(), storage, notation);
        table.notes = self.notes.iter().cloned().chain(self.finder.notes()).collect();
        if self.decimal.is_none() {
            self.decimal = sniff::decimal_mark(&table)?;
            table.notation.decimal = self.decimal.unwrap_or_default();
        }
        Ok((table, used))
    }

    /// All the rows from `start` on.
    pub fn whole(mut self, source: Source, start: usize) -> Result<Table> {
        Ok(self.cut(source, start, Portion { rows: usize::MAX, must_be_full: false, ends_file: true })?.0)
    }
}
