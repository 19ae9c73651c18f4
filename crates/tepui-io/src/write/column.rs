//! The columns that results add to a table.

use std::iter::repeat_n;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float32Array, Float64Array};
use tepui::job::Grouping;

use super::parquet::to_array;
use crate::typed::TypedColumn;
use crate::{Error, Matrix, Result, Table, limits};

/// A named column with one value for each row.
#[derive(Clone, Debug)]
pub struct NewColumn {
    pub(super) name: String,
    pub(super) values: Values,
}

/// The values of a [`NewColumn`].
#[derive(Clone, Debug)]
pub enum Values {
    /// Whole numbers.
    Integers(Vec<Option<i64>>),
    /// Numbers, with NaN for missing ones.
    Floats(Vec<f64>),
    /// Text.
    Texts(Vec<Option<String>>),
}

impl NewColumn {
    /// Whole numbers.
    pub fn integers(name: impl Into<String>, values: impl IntoIterator<Item: Into<i64>>) -> Self {
        Self::optional_integers(name, values.into_iter().map(|value| Some(value.into())).collect())
    }

    /// Whole numbers, with `None` for missing ones.
    pub fn optional_integers(name: impl Into<String>, values: Vec<Option<i64>>) -> Self {
        Self { name: name.into(), values: Values::Integers(values) }
    }

    /// Numbers, with NaN for missing ones.
    pub fn floats(name: impl Into<String>, values: impl IntoIterator<Item: Into<f64>>) -> Self {
        Self { name: name.into(), values: Values::Floats(values.into_iter().map(Into::into).collect()) }
    }

    /// Text, with `None` for missing values.
    pub fn texts(
        name: impl Into<String>,
        values: impl IntoIterator<Item = Option<impl Into<String>>>,
    ) -> Self {
        let values = values.into_iter().map(|text| text.map(Into::into)).collect();
        Self { name: name.into(), values: Values::Texts(values) }
    }

    /// The name, before any suffix that a table makes it take.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The values.
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// Adds the values of the same column in the next batch.
    pub fn append(&mut self, next: &Self) {
        match (&mut self.values, &next.values) {
            (Values::Integers(own), Values::Integers(more)) => own.extend(more),
            (Values::Floats(own), Values::Floats(more)) => own.extend(more),
            (Values::Texts(own), Values::Texts(more)) => own.extend_from_slice(more),
            _ => unreachable!("a column has one type in all batches"),
        }
    }

    /// Changes each value of a column of [`floats`](Self::floats), as for another unit.
    pub fn map_floats(&mut self, change: impl Fn(f64) -> f64) {
        if let Values::Floats(values) = &mut self.values {
            values.iter_mut().for_each(|value| *value = change(*value));
        }
    }

    /// Numbers labels from `first` and not from 0. Noise stays -1.
    pub(crate) fn count_from(&mut self, first: i32) {
        if let Values::Integers(labels) = &mut self.values {
            labels
                .iter_mut()
                .flatten()
                .filter(|label| **label >= 0)
                .for_each(|label| *label += i64::from(first));
        }
    }

    /// A column like this one for all the rows, from that of each group. It is empty where a group has none.
    pub(crate) fn scattered<'a>(
        &self,
        grouping: &Grouping,
        parts: impl Iterator<Item = Option<&'a Self>>,
    ) -> Self {
        macro_rules! scatter {
            ($variant:ident, $absent:expr) => {{
                let own = |part: Option<&'a Self>| match part.map(|part| &part.values) {
                    Some(Values::$variant(values)) => values.iter().cloned(),
                    _ => [].iter().cloned(),
                };
                Values::$variant(grouping.scatter(parts.map(own), $absent))
            }};
        }
        let values = match self.values {
            Values::Integers(_) => scatter!(Integers, None),
            Values::Floats(_) => scatter!(Floats, f64::NAN),
            Values::Texts(_) => scatter!(Texts, None),
        };
        Self { name: self.name.clone(), values }
    }

    /// The values as an array, with `null` for missing and infinite ones.
    pub fn to_json(&self) -> serde_json::Value {
        match &self.values {
            Values::Integers(values) => values[..].into(),
            Values::Floats(values) => values[..].into(),
            Values::Texts(values) => values[..].into(),
        }
    }

    pub(super) fn len(&self) -> usize {
        match &self.values {
            Values::Integers(values) => values.len(),
            Values::Floats(values) => values.len(),
            Values::Texts(values) => values.len(),
        }
    }
}

impl Table {
    /// A table of these columns, each of which has `rows` values.
    pub fn of_columns(columns: &[NewColumn], rows: usize) -> Result<Self> {
        check_lengths(columns, rows)?;
        let typed = columns.iter().map(|column| TypedColumn::new(to_array(&column.values, 0..rows)));
        Ok(Self::typed(columns.iter().map(NewColumn::name), typed.collect(), rows, &[]))
    }

    /// A table of rows of `width` values each, whose columns have no names, and of further columns `beside` them.
    /// `missing` is as in [`ReadOptions`](crate::ReadOptions).
    pub fn of_matrix(matrix: Matrix, width: usize, beside: &[NewColumn], missing: &[String]) -> Result<Self> {
        let values: ArrayRef = match matrix {
            Matrix::F32(values) => Arc::new(Float32Array::from(values)),
            Matrix::F64(values) => Arc::new(Float64Array::from(values)),
        };
        let rows = values.len().checked_div(width).filter(|&rows| rows > 0).ok_or(Error::Empty)?;
        limits::check_columns(width)?;
        limits::check_rows(rows)?;
        check_lengths(beside, rows)?;
        let own = (0..width).map(|first| TypedColumn { values: values.clone(), first, stride: width });
        let others = beside.iter().map(|column| TypedColumn::new(to_array(&column.values, 0..rows)));
        let names = repeat_n("", width).chain(beside.iter().map(NewColumn::name));
        Ok(Self::typed(names, own.chain(others).collect(), rows, missing))
    }
}

pub(super) fn check_lengths(columns: &[NewColumn], expected: usize) -> Result<()> {
    match columns.iter().find(|column| column.len() != expected) {
        Some(column) => {
            Err(Error::WrongLength { column: column.name.clone(), found: column.len(), expected })
        }
        None => Ok(()),
    }
}
