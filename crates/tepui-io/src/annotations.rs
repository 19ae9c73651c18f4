//! The label file: labels and pairs that are kept beside a table, by row number.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use tepui::Constraints;

use crate::error::listing;
use crate::{Classes, Error, NewColumn, Output, ReadOptions, Result, Table};

const COLUMNS: [&str; 4] = ["row", "label", "must_link", "cannot_link"];

/// What a label file says. Each of its lines gives a row a label, or links it to another row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotations {
    /// By row. `None` takes away the label that the table has.
    pub labels: BTreeMap<usize, Option<Arc<str>>>,
    /// Must-link and cannot-link pairs.
    pub pairs: Constraints,
}

impl Annotations {
    /// Reads the label file of a table with `n_rows` rows.
    pub fn read(path: &Path, n_rows: usize) -> Result<Self> {
        let table = match Table::read(path, &ReadOptions { header: Some(true), ..ReadOptions::default() }) {
            Err(Error::Empty) => return Ok(Self::default()),
            table => table?,
        };
        let wrong = Error::malformed::<String>("label");
        let names =
            Vec::from_iter(table.names().iter().map(|name| name.to_lowercase().replace([' ', '-'], "_")));
        let places = COLUMNS.map(|name| names.iter().position(|own| own == name));
        // Any other column would be lost when the file is written again.
        if places[0].is_none() || names.len() < 2 || places.iter().flatten().count() < names.len() {
            let expected = "it needs the column row, any of label, must_link and cannot_link, and no other";
            return Err(wrong(format!("{expected}; found {}", listing(table.names()))));
        }
        let mut read = Self::default();
        for (line, cells) in table.cells(0..table.row_count(), &table.all_columns())?.iter().enumerate() {
            let [row, label, must, cannot] = places.map(|place| place.map_or("", |place| &cells[place]));
            let number = |cell: &str| match cell.parse::<f64>() {
                Ok(row) if row.fract() == 0.0 && (0.0..n_rows as f64).contains(&row) => Ok(row as usize),
                _ => {
                    let (place, last) = (table.place(line), n_rows - 1);
                    Err(wrong(format!(
                        "{place}: {cell:?} is not one of the table's rows, which are 0 to {last}"
                    )))
                }
            };
            let row = number(row)?;
            let Constraints { must_link, cannot_link } = &mut read.pairs;
            for (other, pairs) in [(must, must_link), (cannot, cannot_link)] {
                pairs.extend(
                    (!other.is_empty()).then(|| number(other)).transpose()?.map(|other| (row, other)),
                );
            }
            if !label.is_empty() || (must.is_empty() && cannot.is_empty()) {
                read.labels.insert(row, Self::label(label));
            }
        }
        Ok(read)
    }

    /// A label as it is after writing and reading: trimmed, and without the apostrophe that keeps a
    /// spreadsheet from evaluating it. An empty one and -1 are unknown.
    pub fn label(text: &str) -> Option<Arc<str>> {
        let text = text.trim();
        let guarded = text.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '@', '+', '-']));
        Some(guarded.unwrap_or(text)).filter(|text| !["", "-1"].contains(text)).map(Arc::from)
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
        let columns = [numbers(row, 0), labels, numbers(must, 1), numbers(cannot, 2)];
        Output::file(path)?.write_columns(&columns, &AtomicBool::new(false))
    }

    /// The classes and each row's class, with these labels in place of the table's own.
    pub fn labels_over(&self, classes: &Classes, mut rows: Vec<i32>) -> (Classes, Vec<i32>) {
        let mut texts: Vec<String> = (0..classes.len() as i32).map(|class| classes.text(class)).collect();
        let mut places = HashMap::new();
        for (&row, label) in &self.labels {
            rows[row] = label.as_deref().map_or(-1, |label| {
                *places.entry(label).or_insert_with(|| {
                    texts.push(label.to_owned());
                    texts.len() as i32 - 1
                })
            });
        }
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
