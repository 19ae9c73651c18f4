//! Giving columns distinct names, and finding the ones that a user means.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::error::listing;
use crate::{Error, Result};

/// Trims names, calls a nameless column `column_N`, and gives repeats a suffix.
pub(crate) fn distinct(names: impl IntoIterator<Item: AsRef<str>>) -> Vec<String> {
    // Each name that is taken, with the last suffix that a repeat of it got.
    let mut taken = HashMap::<String, usize>::new();
    let name_column = |(name, number): (_, usize)| {
        let stem = match AsRef::<str>::as_ref(&name).trim() {
            "" => format!("column_{number}"),
            name => name.to_owned(),
        };
        let (mut name, mut copy) = (stem.clone(), taken.get(&stem).copied().unwrap_or(1));
        while taken.contains_key(&name) {
            copy += 1;
            name = format!("{stem}_{copy}");
        }
        taken.insert(name.clone(), 1);
        taken.insert(stem, copy);
        name
    };
    names.into_iter().zip(1..).map(name_column).collect()
}

/// The column with this name, in any case if only one fits, or else with this 1-based number.
pub(crate) fn find(names: &[String], wanted: &str) -> Result<usize> {
    let wanted = wanted.trim();
    if let Some(column) = names.iter().position(|name| name == wanted) {
        return Ok(column);
    }
    let lowercase = wanted.to_lowercase();
    let alike: Vec<_> =
        (0..names.len()).filter(|&column| names[column].to_lowercase() == lowercase).collect();
    match alike[..] {
        [column] => Ok(column),
        [] => by_number(names, wanted).ok_or_else(|| unknown(names, wanted)),
        _ => Err(Error::AmbiguousColumn {
            name: wanted.to_owned(),
            columns: listing(alike.iter().map(|&column| &names[column])),
        }),
    }
}

/// The columns meant by names, numbers and ranges such as `2-5`, once each, in the order given.
pub(crate) fn find_all(names: &[String], wanted: &[String]) -> Result<Vec<usize>> {
    let mut columns = Vec::new();
    for wanted in wanted {
        match find(names, wanted) {
            Ok(column) => columns.push(column),
            Err(error) => columns.extend(by_range(names, wanted).ok_or(error)?),
        }
    }
    let mut seen = HashSet::new();
    columns.retain(|&column| seen.insert(column));
    Ok(columns)
}

pub(crate) fn unknown(names: &[String], wanted: &str) -> Error {
    Error::UnknownColumn { name: wanted.to_owned(), columns: listing(names) }
}

fn by_number(names: &[String], number: &str) -> Option<usize> {
    number.trim().parse::<usize>().ok()?.checked_sub(1).filter(|&column| column < names.len())
}

fn by_range(names: &[String], range: &str) -> Option<Range<usize>> {
    let (first, last) = range.split_once("..").or_else(|| range.split_once('-'))?;
    let (first, last) = (by_number(names, first)?, by_number(names, last)?);
    (first <= last).then_some(first..last + 1)
}
