//! The numeric matrix that a table holds.

mod gather;
mod profile;
mod skip;

use std::collections::HashMap;

pub use skip::{SkipReason, Skipped};

use crate::error::listing;
use crate::{Error, Result, Table, names};
use gather::Plan;
use profile::Profile;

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

impl Table {
    /// The selected columns as a matrix. A word among a feature's numbers is an error.
    pub fn features(&self, selection: &Selection) -> Result<Features> {
        let asked = names::find_all(&self.names, &selection.columns)?;
        let ignored = names::find_all(&self.names, &selection.ignore)?;
        let reserved = names::find_all(&self.names, &selection.reserved)?;
        if let Some(&column) =
            asked.iter().find(|column| reserved.contains(column) && !ignored.contains(column))
        {
            return Err(Error::ReservedColumn { column: self.names[column].clone() });
        }
        let automatic = asked.is_empty();
        let mut columns = if automatic { self.all_columns() } else { asked };
        columns.retain(|column| !ignored.contains(column) && !reserved.contains(column));

        let profiles = Profile::of(self, &columns)?;
        let (kept, skipped) = if automatic { skip::sift(self, profiles) } else { (profiles, Vec::new()) };
        self.assemble(&kept, skipped)
    }

    /// The columns with exactly these names, in this order, as a saved model needs them.
    pub fn features_named(&self, columns: &[String]) -> Result<Features> {
        let by_name: HashMap<_, _> = self.names.iter().zip(0..).collect();
        let find =
            |name: &String| by_name.get(name).copied().ok_or_else(|| names::unknown(&self.names, name));
        let columns = columns.iter().map(find).collect::<Result<Vec<_>>>()?;
        self.assemble(&Profile::of(self, &columns)?, Vec::new())
    }

    pub(crate) fn column_numbers(&self, column: usize) -> Result<Vec<f64>> {
        let mut plan = Plan::new(self);
        plan.add_scalar(column, false);
        plan.gather()
    }

    fn assemble(&self, kept: &[Profile], skipped: Vec<Skipped>) -> Result<Features> {
        let mut plan = Plan::new(self);
        for profile in kept {
            plan.add(profile.column, profile.is_yes_no())?;
        }
        if plan.names.is_empty() {
            let skipped = if skipped.is_empty() { "none".to_owned() } else { listing(&skipped) };
            return Err(Error::NoFeatures { skipped });
        }
        let matrix = if plan.is_f32() { Matrix::F32(plan.gather()?) } else { Matrix::F64(plan.gather()?) };
        let columns = kept.iter().map(|profile| self.names[profile.column].clone()).collect();
        Ok(Features { matrix, names: plan.names, columns, skipped })
    }
}
