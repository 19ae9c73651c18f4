//! The columns that results add to a table.

/// A named column with one value for each row.
#[derive(Clone, Debug)]
pub struct NewColumn {
    pub(super) name: String,
    pub(super) values: Values,
}

#[derive(Clone, Debug)]
pub(super) enum Values {
    Integers(Vec<i64>),
    Floats(Vec<f64>),
    Texts(Vec<Option<String>>),
}

impl NewColumn {
    /// Whole numbers.
    pub fn integers(name: impl Into<String>, values: impl IntoIterator<Item: Into<i64>>) -> Self {
        Self { name: name.into(), values: Values::Integers(values.into_iter().map(Into::into).collect()) }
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

    pub(super) fn len(&self) -> usize {
        match &self.values {
            Values::Integers(values) => values.len(),
            Values::Floats(values) => values.len(),
            Values::Texts(values) => values.len(),
        }
    }
}
