//! The columns that results add to a table.

use super::parquet::to_array;
use crate::typed::TypedColumn;
use crate::{Error, Result, Table};

/// A named column with one value for each row.
#[derive(Clone, Debug)]
pub struct NewColumn {
    pub(super) name: String,
    pub(super) values: Values,
}

#[derive(Clone, Debug)]
pub(super) enum Values {
    Integers(Vec<Option<i64>>),
    Floats(Vec<f64>),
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
}

pub(super) fn check_lengths(columns: &[NewColumn], expected: usize) -> Result<()> {
    match columns.iter().find(|column| column.len() != expected) {
        Some(column) => {
            Err(Error::WrongLength { column: column.name.clone(), found: column.len(), expected })
        }
        None => Ok(()),
    }
}
