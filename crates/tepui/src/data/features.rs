//! Rows whose values are features, not distances.

use std::ops::Deref;

use super::input::{Data, Layout, Real, with_values};
use crate::Result;

/// The one way to read rows of features. It can be had only if sparse rows have ascending columns.
#[derive(Clone, Copy)]
pub(crate) struct Features<'a>(pub(super) &'a Data<'a>);

impl<'a> Data<'a> {
    pub(crate) fn features(&'a self) -> Result<Features<'a>> {
        if let Layout::Sparse(sparse) = self.layout {
            sparse.check_ascending()?;
        }
        Ok(Features(self))
    }
}

impl Features<'_> {
    /// Writes out one row in full.
    pub fn read_row(self, row: usize, target: &mut [f64]) {
        if let Layout::Sparse(sparse) = self.layout {
            target.fill(0.0);
            sparse.row(row).for_each(|(column, value)| target[column as usize] = value);
        } else {
            with_values!(self.stored(), values => {
                target.iter_mut().zip(&values[row * self.n_columns()..]).for_each(|(to, from)| *to = from.wide());
            });
        }
    }
}

impl<'a> Deref for Features<'a> {
    type Target = Data<'a>;

    fn deref(&self) -> &Data<'a> {
        self.0
    }
}
