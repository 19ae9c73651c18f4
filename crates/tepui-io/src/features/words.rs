//! Columns that are spelled in words, read as numbers: categories and dates.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use rayon::prelude::*;
use tepui::job::Kind;

use crate::dates::{Date, time_of_day};
use crate::error::excerpt;
use crate::labels::class_key;
use crate::{Error, Result, Table, limits, undecoded};

/// A column of more categories than this is an identifier or free text.
const MOST_CATEGORIES: usize = 10_000;
const BLOCK_ROWS: usize = 1 << 14;

/// What a sample of a column's cells look like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Look {
    Dates,
    Categories,
    /// Names, identifiers or sentences.
    Text,
}

/// What all the cells of one column have shown.
#[derive(Clone, Default)]
pub(super) struct Census {
    /// How many are not missing.
    pub present: usize,
    /// The least spelling of each category, by its [`key`].
    spellings: HashMap<String, String>,
    /// The first rows whose dates have the month first, have the day first, and could have either.
    orders: [Option<usize>; 3],
}

/// What the spellings of one category share: `Yes` and `yes` are one, and so are `1` and `1.0`.
fn key(cell: &str) -> Cow<'_, str> {
    match class_key(cell.trim()) {
        key if key.is_ascii() && !key.bytes().any(|byte| byte.is_ascii_uppercase()) => key,
        key => undecoded::readable(&key).to_lowercase().into(),
    }
}

impl Table {
    /// Blocks of rows for threads to take.
    fn blocks(&self) -> impl IndexedParallelIterator<Item = Range<usize>> + use<> {
        let n_rows = self.row_count();
        (0..n_rows.div_ceil(BLOCK_ROWS))
            .into_par_iter()
            .map(move |at| at * BLOCK_ROWS..n_rows.min((at + 1) * BLOCK_ROWS))
    }

    pub(super) fn looks(&self, columns: &[usize]) -> Result<Vec<Look>> {
        let mut cells = vec![Vec::new(); columns.len()];
        self.visit(self.sample_rows(), columns, |_, position, cell| {
            cells[position].extend((!self.notation.is_missing(cell)).then(|| cell.trim().to_owned()));
            Ok(())
        })?;
        let look = |cells: Vec<String>| {
            let distinct = HashSet::<_>::from_iter(&cells).len();
            match cells.iter().filter(|cell| Date::parse(cell).is_some()).count() {
                dates if 2 * dates > cells.len() => Look::Dates,
                // The limit is this high since a sample of a column with many categories repeats only a few of them.
                _ if 10 * distinct > 9 * cells.len() && !cells.is_empty() => Look::Text,
                _ => Look::Categories,
            }
        };
        Ok(cells.into_iter().map(look).collect())
    }

    /// Goes through all the cells of columns of dates or categories.
    pub(super) fn censuses(&self, columns: &[usize], looks: &[Look]) -> Result<Vec<Census>> {
        let of_block = |rows: Range<usize>| {
            let mut censuses = vec![Census::default(); columns.len()];
            let mut seen = vec![HashSet::<String>::new(); columns.len()];
            self.visit(rows, columns, |row, position, cell| {
                let (census, seen) = (&mut censuses[position], &mut seen[position]);
                if self.notation.is_missing(cell) {
                    return Ok(());
                }
                census.present += 1;
                if looks[position] == Look::Dates {
                    let date = Date::parse(cell);
                    let order = date.and_then(|date| {
                        date.shows_order().map(usize::from).or(date.is_ambiguous().then_some(2))
                    });
                    order.inspect(|&order| _ = census.orders[order].get_or_insert(row));
                } else if !seen.contains(cell) && seen.insert(cell.to_owned()) {
                    census.note(key(cell).into_owned(), undecoded::readable(cell.trim()));
                }
                Ok(())
            })?;
            Ok(censuses)
        };
        let merge = |earlier: Vec<Census>, later| {
            Ok(earlier.into_iter().zip::<Vec<_>>(later).map(|(a, b)| a.merged(b)).collect())
        };
        self.blocks().map(of_block).try_reduce(|| vec![Census::default(); columns.len()], merge)
    }

    /// Whether the day comes first in a column's dates: as `given`, as they show, or else as `saved` from a fit.
    pub(super) fn date_order(
        &self,
        column: usize,
        census: &Census,
        given: Option<bool>,
        saved: Option<bool>,
    ) -> Result<Option<bool>> {
        let cell =
            |row: usize| Ok::<_, Error>((self.place(row), excerpt(&self.cells([row], &[column])?[0][0])));
        let name = self.names[column].clone();
        match (given, census.orders) {
            (Some(_), _) => Ok(given),
            (_, [Some(month_first), Some(day_first), _]) => {
                let ((place, value), (other_place, other)) = (cell(month_first)?, cell(day_first)?);
                Err(Error::MixedDates {
                    column: name,
                    examples: format!("{value:?} on {place} and {other:?} on {other_place}"),
                })
            }
            (_, [None, None, Some(row)]) if saved.is_none() => {
                cell(row).and_then(|(place, value)| Err(Error::AmbiguousDate { place, column: name, value }))
            }
            (_, [None, None, _]) => Ok(saved),
            (_, [_, day_first, _]) => Ok(Some(day_first.is_some())),
        }
    }

    /// The numbers that columns of these kinds stand for, row by row. Unless `is_strict`, a bad cell is missing.
    pub(super) fn coded(&self, columns: &[usize], kinds: &[Kind], is_strict: bool) -> Result<Vec<f64>> {
        let codes = |kind: &Kind| match kind {
            Kind::Category(names) => {
                names.iter().zip(0..).map(|(name, code)| (key(name).into_owned(), code)).collect()
            }
            _ => HashMap::<String, u32>::new(),
        };
        let (codes, width) = (Vec::from_iter(kinds.iter().map(codes)), columns.len().max(1));
        limits::check_memory(self.row_count().saturating_mul(width * size_of::<f64>()))?;
        let mut values = vec![f64::NAN; self.row_count() * columns.len()];
        let fill = |(values, rows): (&mut [f64], Range<usize>)| {
            let first = rows.start;
            self.visit(rows, columns, |row, position, cell| {
                let value = match &kinds[position] {
                    Kind::Number => self.notation.number(cell),
                    _ if self.notation.is_missing(cell) || cell == "NaT" => Some(f64::NAN),
                    Kind::Category(names) => {
                        Some(codes[position].get(&*key(cell)).map_or(names.len() as f64, |&code| code.into()))
                    }
                    Kind::Date { day_first } => {
                        Date::parse(cell).and_then(|date| date.seconds(*day_first == Some(true)))
                    }
                    Kind::TimeOfDay => time_of_day(cell),
                };
                if value.is_none() && is_strict {
                    let (place, column) = (self.place(row), self.names[columns[position]].clone());
                    let expected = if kinds[position] == Kind::TimeOfDay {
                        "a time such as 13:45"
                    } else {
                        "a date such as 2024-01-31"
                    };
                    return Err(Error::NotADate { place, column, value: excerpt(cell), expected });
                }
                values[(row - first) * width + position] = value.unwrap_or(f64::NAN);
                Ok(())
            })
            .err()
        };
        let first_error = values.par_chunks_mut(BLOCK_ROWS * width).zip(self.blocks()).find_map_first(fill);
        first_error.map_or(Ok(values), Err)
    }

    /// The trimmed text of a column, by name or 1-based number. It is empty where it is missing.
    pub fn texts(&self, column: &str) -> Result<Vec<String>> {
        let column = crate::names::find(&self.names, column)?;
        let of_block = |rows: Range<usize>| {
            let mut texts = Vec::with_capacity(rows.len());
            self.visit(rows, &[column], |_, _, cell| {
                let is_missing = matches!(cell, "NaN" | "NaT") || self.notation.is_declared_missing(cell);
                texts.push(if is_missing { String::new() } else { undecoded::readable(cell.trim()) });
                Ok(())
            })?;
            Ok(texts)
        };
        Ok(self.blocks().map(of_block).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}

impl Census {
    fn note(&mut self, key: String, spelling: String) {
        if let Some(least) = self.spellings.get_mut(&key) {
            *least = spelling.min(std::mem::take(least));
        } else if self.spellings.len() <= MOST_CATEGORIES {
            self.spellings.insert(key, spelling);
        }
    }

    fn merged(mut self, later: Self) -> Self {
        self.present += later.present;
        later.spellings.into_iter().for_each(|(key, spelling)| self.note(key, spelling));
        self.orders = std::array::from_fn(|order| self.orders[order].or(later.orders[order]));
        self
    }

    /// The column's categories, unless they are too many, or most rows have their own.
    pub fn categories(&self) -> Option<Kind> {
        let mut names = Vec::from_iter(self.spellings.values().cloned());
        names.sort_unstable();
        (names.len() <= MOST_CATEGORIES.min(self.present / 2).max(2)).then_some(Kind::Category(names))
    }
}
