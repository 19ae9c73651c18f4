//! The numeric matrix that a table holds.

mod gather;
mod identifier;
mod mixing;
mod numbering;
mod profile;
mod shared;
mod skip;
mod survey;
mod words;

pub use mixing::{Mixing, Readings};
pub use skip::{SkipReason, Skipped};
pub use survey::Survey;

use tepui::job::Kind;

use crate::{Result, Table};
use gather::{gather, is_f32};

/// Which columns to take as features. Each entry is a name, a 1-based number, or a range such as `2-5`.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Exactly these, in this order (`--columns`). If empty, every column of measurements.
    pub columns: Vec<String>,
    /// Not these (`--ignore`).
    pub ignore: Vec<String>,
    /// The columns that hold labels or weights.
    pub reserved: Vec<String>,
}

/// Row-major values, with NaN for missing ones.
#[derive(Clone, Debug, PartialEq)]
pub enum Matrix {
    /// The file stores every feature in 32 bits or fewer, as floats.
    F32(Vec<f32>),
    /// Any other table.
    F64(Vec<f64>),
}

/// A table's features.
#[derive(Clone, Debug)]
pub struct Features {
    /// A row of `names.len()` values for each row of the table.
    pub matrix: Matrix,
    /// A name for each column of the matrix. An embedding `e` gives `e[0]`, `e[1]` and so on.
    pub names: Vec<String>,
    /// The table's columns that were used: what to save for [`Table::features_named`].
    pub columns: Vec<String>,
    /// The columns that were left out without the user asking.
    pub skipped: Vec<Skipped>,
}

/// The features that a [`Survey`] chose, for every batch of its file.
#[derive(Clone, Debug)]
pub struct Choice {
    /// As [`Features::names`].
    pub names: Vec<String>,
    /// As [`Features::columns`].
    pub columns: Vec<String>,
    /// As [`Features::skipped`].
    pub skipped: Vec<Skipped>,
    /// What each feature's numbers stand for.
    pub kinds: Vec<Kind>,
    picks: Vec<Pick>,
}

#[derive(Clone, Copy, Debug)]
struct Pick {
    column: usize,
    /// That of an embedding or a point.
    length: Option<usize>,
    yes_no: bool,
}

impl Table {
    /// The selected columns as a matrix. A word among a feature's numbers is an error.
    pub fn features(&self, selection: &Selection) -> Result<Features> {
        self.chosen(Survey::new(self, selection)?.choice()?)
    }

    /// The columns with these names, as [`Survey::named`] finds them.
    pub fn features_named(&self, columns: &[String]) -> Result<Features> {
        self.chosen(Survey::named(self, columns)?.choice()?)
    }

    fn chosen(&self, choice: Choice) -> Result<Features> {
        let (matrix, Choice { names, columns, skipped, .. }) = (self.matrix(&choice)?, choice);
        Ok(Features { matrix, names, columns, skipped })
    }

    /// The values of the features that were chosen for this table's file.
    ///
    /// # Panics
    /// If the choice was made for a file with more columns.
    pub fn matrix(&self, choice: &Choice) -> Result<Matrix> {
        let picks = &choice.picks;
        Ok(if choice.kinds.iter().any(|kind| *kind != Kind::Number) {
            Matrix::F64(self.mixed_matrix(picks, &choice.kinds, true)?)
        } else if is_f32(self, picks) {
            Matrix::F32(gather(self, picks)?)
        } else {
            Matrix::F64(gather(self, picks)?)
        })
    }

    pub(crate) fn column_numbers(&self, column: usize) -> Result<Vec<f64>> {
        gather(self, &[Pick { column, length: None, yes_no: false }])
    }
}
