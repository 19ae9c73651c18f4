//! What a sample of each column holds.

use super::numbering::Numbering;
use crate::notation::parse_yes_no;
use crate::table::Storage;
use crate::{Result, Table};

/// A column's sampled cells, leaving out the missing ones.
#[derive(Default)]
pub(super) struct Profile {
    pub column: usize,
    pub is_embedding: bool,
    /// The length of an embedding, once a row has shown it.
    pub list_width: Option<usize>,
    pub is_declared_text: bool,
    pub is_category: bool,
    pub numbers: Vec<f64>,
    pub words: usize,
    /// How many of the words are a yes or a no.
    answers: usize,
    pub numbering: Option<Numbering>,
}

impl Profile {
    const ENOUGH: usize = 256;

    pub fn new(table: &Table, column: usize) -> Self {
        let typed = table.typed_column(column);
        Self {
            column,
            is_embedding: typed.is_some_and(|typed| typed.is_embedding()),
            is_declared_text: typed.is_some_and(|typed| !typed.values.data_type().is_numeric()),
            is_category: matches!(&table.storage, Storage::Text(rows) if rows.categories.binary_search(&column).is_ok()),
            ..Self::default()
        }
    }

    /// Samples the columns that have had no value so far.
    pub fn fill(profiles: &mut [Self], table: &Table) -> Result<()> {
        for profile in profiles.iter_mut().filter(|profile| profile.is_embedding && profile.is_empty()) {
            profile.list_width = table.typed_column(profile.column).and_then(|typed| typed.list_width());
        }
        Self::fill_empty(profiles, table, table.sample_rows())?;
        // The sample can miss the few values of a sparse column.
        Self::fill_empty(profiles, table, 0..table.row_count())
    }

    pub fn is_empty(&self) -> bool {
        self.list_width.is_none() && self.numbers.is_empty() && self.words == 0
    }

    pub fn is_yes_no(&self) -> bool {
        self.numbers.is_empty() && 2 * self.answers > self.words
    }

    pub fn has_whole_numbers(&self) -> bool {
        !self.numbers.is_empty() && self.numbers.iter().all(|number| number.fract() == 0.0)
    }

    fn fill_empty(profiles: &mut [Self], table: &Table, rows: impl Iterator<Item = usize>) -> Result<()> {
        let mut empty: Vec<_> =
            profiles.iter_mut().filter(|profile| profile.is_empty() && !profile.is_embedding).collect();
        let columns: Vec<_> = empty.iter().map(|profile| profile.column).collect();
        table.visit(rows, &columns, |_, position, cell| {
            let profile = &mut empty[position];
            if profile.numbers.len() + profile.words < Self::ENOUGH {
                match table.notation.number(cell) {
                    Some(number) if number.is_nan() => {}
                    Some(number) => profile.numbers.push(number),
                    None => {
                        profile.words += 1;
                        profile.answers += usize::from(parse_yes_no(cell).is_some());
                    }
                }
            }
            Ok(())
        })
    }
}
