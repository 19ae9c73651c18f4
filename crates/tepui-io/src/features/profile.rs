//! What a sample of each column holds.

use crate::notation::parse_yes_no;
use crate::typed::TypedColumn;
use crate::{Result, Table};

/// A column's sampled cells, leaving out the missing ones.
#[derive(Default)]
pub(super) struct Profile {
    pub column: usize,
    pub is_embedding: bool,
    pub numbers: Vec<f64>,
    pub words: usize,
    /// How many of the words are a yes or a no.
    answers: usize,
}

impl Profile {
    const ENOUGH: usize = 256;

    pub fn of(table: &Table, columns: &[usize]) -> Result<Vec<Self>> {
        let new = |&column| {
            let is_embedding = table.typed_column(column).is_some_and(TypedColumn::is_embedding);
            Self { column, is_embedding, ..Self::default() }
        };
        let mut profiles: Vec<_> = columns.iter().map(new).collect();
        Self::fill_empty(&mut profiles, table, table.sample_rows())?;
        // The sample can miss the few values of a sparse column.
        Self::fill_empty(&mut profiles, table, 0..table.row_count())?;
        Ok(profiles)
    }

    pub fn is_empty(&self) -> bool {
        !self.is_embedding && self.numbers.is_empty() && self.words == 0
    }

    pub fn is_yes_no(&self) -> bool {
        self.numbers.is_empty() && 2 * self.answers > self.words
    }

    fn fill_empty(profiles: &mut [Self], table: &Table, rows: impl Iterator<Item = usize>) -> Result<()> {
        let mut empty: Vec<_> = profiles.iter_mut().filter(|profile| profile.is_empty()).collect();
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
