//! The label file: labels and pairs that are kept beside a table, by row number.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use tepui::Constraints;

use crate::error::listing;
use crate::labels::is_minus_one;
use crate::notation::Notation;
use crate::{Classes, DecimalMark, Error, NewColumn, Output, ReadOptions, Result, Table, Unknown};

const COLUMNS: [&str; 4] = ["row", "label", "must_link", "cannot_link"];

/// What the user said about the table, as far as it holds for the files of labels and pairs beside it.
#[derive(Clone, Debug, Default)]
pub struct LabelFormat {
    /// What marks an unlabelled row.
    pub unknown: Unknown,
    /// As [`ReadOptions::encoding`].
    pub encoding: Option<String>,
    /// As [`ReadOptions::missing`].
    pub missing: Vec<String>,
}

impl LabelFormat {
    /// Reads such a file. The explorer saves UTF-8 whatever the table's encoding is, so that is tried first.
    pub fn read(&self, path: &Path, header: Option<bool>) -> Result<Table> {
        let read = |encoding: Option<&str>| {
            let (encoding, missing) = (encoding.map(str::to_owned), self.missing.clone());
            Table::read(path, &ReadOptions { header, encoding, missing, ..ReadOptions::default() })
        };
        match self.encoding.as_deref() {
            Some(given) if path.is_file() => read(Some("utf-8")).or_else(|_| read(Some(given))),
            given => read(given),
        }
    }

    /// A label that was typed in the explorer, as it is after writing and reading: trimmed, and without the
    /// apostrophe that keeps a spreadsheet from evaluating it. Nobody types `NA` there but as a class.
    pub fn typed(&self, text: &str) -> Option<Arc<str>> {
        let text = unguarded(text);
        let is_unknown = match self.unknown {
            Unknown::Usual => text.is_empty() || is_minus_one(text, DecimalMark::Point),
            _ => self.unknown.marks(text, &Notation::default()),
        };
        (!is_unknown).then(|| text.into())
    }
}

fn unguarded(text: &str) -> &str {
    let text = text.trim();
    text.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '@', '+', '-'])).unwrap_or(text)
}

/// A line's row, must-link and cannot-link.
type Line = [Option<usize>; 3];

/// What a label file says. Each of its lines gives a row a label, or links it to another row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotations {
    /// By row. `None` takes away the label that the table has.
    pub labels: BTreeMap<usize, Option<Arc<str>>>,
    /// Must-link and cannot-link pairs.
    pub pairs: Constraints,
    /// The user's other columns, such as notes. They are only written back.
    others: Vec<(String, HashMap<Line, String>)>,
}

impl Annotations {
    /// Reads the label file of a table with `n_rows` rows.
    pub fn read(path: &Path, n_rows: usize, format: &LabelFormat) -> Result<Self> {
        let table = match format.read(path, Some(true)) {
            Err(Error::Empty) => return Ok(Self::default()),
            table => table?,
        };
        let wrong = Error::malformed::<String>("label");
        let names =
            Vec::from_iter(table.names().iter().map(|name| name.to_lowercase().replace([' ', '-'], "_")));
        let places = COLUMNS.map(|name| names.iter().position(|own| own == name));
        if places[0].is_none() || places.iter().flatten().count() < 2 {
            let expected = "it needs the column row, and any of label, must_link and cannot_link";
            return Err(wrong(format!("{expected}; found {}", listing(table.names()))));
        }
        let lines = table.cells(0..table.row_count(), &table.all_columns())?;
        let own = Vec::from_iter(lines.iter().map(|cells| places.map(|at| at.map_or("", |at| &cells[at]))));
        let is_blank = |cell: &str| table.notation.is_missing(cell);
        format.unknown.check_signs(
            &Vec::from_iter(own.iter().map(|line| unguarded(line[1]))),
            n_rows,
            &table.notation,
        )?;
        // The explorer writes all four columns, and no word for an empty cell, as R would.
        let is_from_explorer = places == [0, 1, 2, 3].map(Some)
            && own.iter().all(|line| line[2..].iter().all(|cell| cell.is_empty() || !is_blank(cell)));
        let label_of = |text| match unguarded(text) {
            text if is_from_explorer => format.typed(text),
            text => (!format.unknown.marks(text, &table.notation)).then(|| text.into()),
        };

        let mut read = Self::default();
        let others = Vec::from_iter((0..names.len()).filter(|&column| !places.contains(&Some(column))));
        read.others = others.iter().map(|&column| (table.names()[column].clone(), HashMap::new())).collect();
        for (line, &[row, label, must, cannot]) in own.iter().enumerate() {
            if lines[line].iter().all(|cell| is_blank(cell)) {
                continue;
            }
            let number = |cell: &str| match cell.parse::<f64>() {
                Ok(row) if row.fract() == 0.0 && (0.0..n_rows as f64).contains(&row) => Ok(row as usize),
                _ => {
                    let (place, last) = (table.place(line), n_rows - 1);
                    Err(wrong(format!(
                        "{place}: {cell:?} is not one of the table's rows, which are 0 to {last}"
                    )))
                }
            };
            let other_row = |cell| (!is_blank(cell)).then(|| number(cell)).transpose();
            let (row, label) = (number(row)?, label_of(label));
            let (must, cannot) = (other_row(must)?, other_row(cannot)?);
            read.pairs.must_link.extend(must.map(|other| (row, other)));
            read.pairs.cannot_link.extend(cannot.map(|other| (row, other)));
            if label.is_some() || must.or(cannot).is_none() {
                read.labels.insert(row, label);
            }
            let written_on = [Some(row), must, cannot.filter(|_| must.is_none())];
            for ((_, kept), &column) in read.others.iter_mut().zip(&others) {
                let cell = unguarded(&lines[line][column]);
                kept.extend((!cell.is_empty()).then(|| (written_on, cell.to_owned())));
            }
        }
        // A separator at the end of each line makes a column without a name or a cell.
        read.others.retain(|(name, cells)| !cells.is_empty() || !name.starts_with("column_"));
        Ok(read)
    }

    /// The names of the file's columns that hold neither labels nor pairs.
    pub fn other_columns(&self) -> impl ExactSizeIterator<Item = &str> {
        self.others.iter().map(|column| column.0.as_str())
    }

    /// Whether there are no labels and no pairs.
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty() && self.pairs.is_empty()
    }

    /// Writes the file, whole or not at all, in the format of its extension.
    pub fn write(&self, path: &Path) -> Result<()> {
        let Constraints { must_link, cannot_link } = &self.pairs;
        let lines = || {
            let labels = self.labels.iter().map(|(&row, label)| (label.as_deref(), [Some(row), None, None]));
            labels
                .chain(must_link.iter().map(|&(row, other)| (None, [Some(row), Some(other), None])))
                .chain(cannot_link.iter().map(|&(row, other)| (None, [Some(row), None, Some(other)])))
        };
        let numbers = |name, at: usize| {
            NewColumn::optional_integers(name, lines().map(|line| line.1[at].map(|row| row as i64)).collect())
        };
        let [row, label, must, cannot] = COLUMNS;
        let labels = NewColumn::texts(label, lines().map(|line| line.0));
        let mut columns = vec![numbers(row, 0), labels, numbers(must, 1), numbers(cannot, 2)];
        for (name, cells) in &self.others {
            columns.push(NewColumn::texts(name, lines().map(|line| cells.get(&line.1))));
        }
        Output::file(path)?.write_columns(&columns, &AtomicBool::new(false))
    }

    /// The classes and each row's class, with these labels in place of the table's own.
    pub fn labels_over(&self, classes: &Classes, mut rows: Vec<i32>) -> (Classes, Vec<i32>) {
        let mut all = classes.clone();
        let own = all
            .extend(&Vec::from_iter(self.labels.values().map(|label| label.as_deref().map(str::to_owned))));
        self.labels.keys().zip(own).for_each(|(&row, class)| rows[row] = class);
        let texts = Vec::from_iter((0..all.len() as i32).map(|class| all.text(class)));
        let mut used = vec![false; texts.len()];
        rows.iter().filter(|&&place| place >= 0).for_each(|&place| used[place as usize] = true);
        let texts: Vec<_> = texts.into_iter().zip(used).map(|(text, used)| used.then_some(text)).collect();
        let (classes, class_of) = Classes::encode(&texts);
        rows.iter_mut().filter(|place| **place >= 0).for_each(|place| *place = class_of[*place as usize]);
        (classes, rows)
    }

    /// The given pairs, and then these.
    pub fn pairs_after(&self, given: &Constraints) -> Constraints {
        Constraints {
            must_link: [&given.must_link[..], &self.pairs.must_link].concat(),
            cannot_link: [&given.cannot_link[..], &self.pairs.cannot_link].concat(),
        }
    }
}
