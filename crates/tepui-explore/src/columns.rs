//! A whole column, in the one form that the page sorts, filters and colours by.

use std::cmp::{Ordering, Reverse};

use rayon::prelude::*;
use serde::Serialize;
use tepui::job::Kind;
use tepui_io::Readings;
use ts_rs::TS;

use crate::colours::COLOURS;
use crate::packet::{F64s, I32s};
use crate::sheet::{Content, Sheet};
use crate::{Error, Result};

/// A column of more distinct words than this is free text.
const MAX_CATEGORIES: usize = 1000;
/// The share of the rows at each end that a scale of colours leaves out, so that one wild value does not take it all.
const TAIL: f64 = 0.01;

#[derive(Serialize, TS)]
pub struct Column {
    /// For each row, the place of its value among the distinct ones in order, or -1 if it has none.
    ranks: I32s,
    /// For numbers and dates.
    scale: Option<Scale>,
    /// One for each rank, unless there are too many.
    categories: Option<Vec<Category>>,
}

#[derive(Serialize, TS)]
struct Scale {
    /// The value of each rank.
    levels: F64s,
    /// Where nearly all the rows lie.
    span: [f64; 2],
    /// Whether they are seconds since 1970.
    are_dates: bool,
}

#[derive(Serialize, TS)]
struct Category {
    name: String,
    size: usize,
    colour: usize,
}

impl Sheet {
    pub fn column(&self, place: usize) -> Result<Column> {
        let (table, heading) = (&self.table, self.heading(place)?);
        if heading.content == Content::Vectors {
            return Err(Error::Refused(format!("the vectors in {} have no order", heading.name)));
        }
        let Readings { kinds, values, .. } = table.readings(&[heading.column], &self.mixing)?;
        Ok(match kinds[..] {
            [Kind::Date { .. }] => Column::of_numbers(&values, true),
            [Kind::Number] => Column::of_numbers(&values, false),
            // Identifiers are no measurements, but they sort as numbers.
            _ => match table.numbers(&heading.name) {
                Ok(values) if heading.content == Content::Numbers && values.len() == table.row_count() => {
                    Column::of_numbers(&values, false)
                }
                _ => Column::of_words(&table.texts(&heading.name)?),
            },
        })
    }
}

impl Column {
    fn of_numbers(values: &[f64], are_dates: bool) -> Self {
        // Adding zero makes one value of its two signs.
        let keys = values.iter().map(|value| value.is_finite().then_some(value + 0.0));
        let (ranks, levels) = ranked(keys, f64::total_cmp);
        let present: usize = levels.iter().map(|level| level.1).sum();
        let quantile = |share: f64| {
            let mut passed = 0;
            let reaches = |level: &&(f64, usize)| {
                passed += level.1;
                passed as f64 >= share * present as f64
            };
            levels.iter().find(reaches).map_or(0.0, |level| level.0)
        };
        let span = Some([quantile(TAIL), quantile(1.0 - TAIL)]).filter(|[low, high]| low < high);
        let span = span.unwrap_or([quantile(0.0), quantile(1.0)]);
        let are_few = levels.len() <= COLOURS && !are_dates;
        let categories = are_few.then(|| categories(&levels, f64::to_string));
        let levels = F64s(levels.into_iter().map(|level| level.0).collect());
        Self { ranks, scale: Some(Scale { levels, span, are_dates }), categories }
    }

    fn of_words(texts: &[String]) -> Self {
        let keys = texts.iter().map(|text| (!text.is_empty()).then(|| (text.to_lowercase(), text)));
        let (ranks, levels) = ranked(keys, Ord::cmp);
        let categories = (levels.len() <= MAX_CATEGORIES).then(|| categories(&levels, |key| key.1.clone()));
        Self { ranks, scale: None, categories }
    }
}

/// Each row's rank, and the distinct keys in order with their counts.
fn ranked<Key: Send>(
    keys: impl ExactSizeIterator<Item = Option<Key>>,
    order: impl Fn(&Key, &Key) -> Ordering + Sync,
) -> (I32s, Vec<(Key, usize)>) {
    let (mut ranks, mut levels) = (vec![-1; keys.len()], Vec::<(Key, usize)>::new());
    let mut rows = Vec::from_iter(keys.enumerate().filter_map(|(row, key)| Some((key?, row))));
    rows.par_sort_unstable_by(|a, b| order(&a.0, &b.0));
    for (key, row) in rows {
        match levels.last_mut() {
            Some((last, count)) if order(last, &key).is_eq() => *count += 1,
            _ => levels.push((key, 1)),
        }
        ranks[row] = levels.len() as i32 - 1;
    }
    (I32s(ranks), levels)
}

/// The largest take the colours first, so that theirs differ.
fn categories<Key>(levels: &[(Key, usize)], name: impl Fn(&Key) -> String) -> Vec<Category> {
    let mut all =
        Vec::from_iter(levels.iter().map(|(key, size)| Category { name: name(key), size: *size, colour: 0 }));
    let mut by_size = Vec::from_iter(&mut all);
    by_size.sort_by_key(|category| Reverse(category.size));
    by_size.into_iter().enumerate().for_each(|(place, category)| category.colour = place % COLOURS);
    all
}
