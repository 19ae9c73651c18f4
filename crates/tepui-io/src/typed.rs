//! Columns of Parquet, Arrow and .npy files, whose types are declared.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, UInt64Array};
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType};

use crate::{Error, Place, Result};

/// A column whose row `r` is `values[first + r * stride]`, so the columns of a matrix share one array.
#[derive(Clone, Debug)]
pub(crate) struct TypedColumn {
    pub values: ArrayRef,
    pub first: usize,
    pub stride: usize,
    /// The list column that this is a component of, whose missing rows are missing here too.
    pub list: Option<ArrayRef>,
}

impl TypedColumn {
    pub fn new(values: ArrayRef) -> Self {
        Self { values, first: 0, stride: 1, list: None }
    }

    #[inline]
    pub fn index(&self, row: usize) -> usize {
        self.first + row * self.stride
    }

    pub fn slice(&self, rows: Range<usize>) -> Result<ArrayRef, ArrowError> {
        if self.stride == 1 {
            return Ok(self.values.slice(self.index(rows.start), rows.len()));
        }
        let indices = UInt64Array::from_iter_values(rows.map(|row| self.index(row) as u64));
        arrow_select::take::take(&self.values, &indices, None)
    }

    pub fn is_embedding(&self) -> bool {
        match self.values.data_type() {
            DataType::List(item) | DataType::LargeList(item) | DataType::FixedSizeList(item, _) => {
                item.data_type().is_numeric() || item.data_type() == &DataType::Boolean
            }
            _ => false,
        }
    }

    /// An embedding as one numeric column for each dimension.
    pub fn components(&self, name: &str) -> Result<Vec<Self>> {
        let (item, width) = match self.values.data_type() {
            DataType::FixedSizeList(item, width) => (item, *width),
            DataType::List(item) | DataType::LargeList(item) => (item, self.list_width(name)?),
            _ => return Ok(Vec::new()),
        };
        let item_type = match item.data_type() {
            DataType::Float16 | DataType::Float32 => DataType::Float32,
            _ => DataType::Float64,
        };
        let list = cast(&self.values, &DataType::new_fixed_size_list(item_type, width, true))?;
        let stride = width as usize;
        let values = list.as_fixed_size_list().values();
        Ok((0..stride)
            .map(|first| Self { values: values.clone(), first, stride, list: Some(list.clone()) })
            .collect())
    }

    /// The one length of a variable-size column's lists.
    fn list_width(&self, name: &str) -> Result<i32> {
        let length = |row| match self.values.as_list_opt::<i32>() {
            Some(lists) => lists.value_length(row) as usize,
            None => self.values.as_list::<i64>().value_length(row) as usize,
        };
        let mut present = (0..self.values.len()).filter(|&row| self.values.is_valid(row));
        let expected = present.next().map_or(0, length);
        match present.find(|&row| length(row) != expected) {
            Some(row) => Err(Error::RaggedList {
                place: Place::Row(row + 1),
                column: name.to_owned(),
                found: length(row),
                expected,
            }),
            None => i32::try_from(expected).map_err(Error::malformed("Arrow")),
        }
    }

    /// Named time zones need a database that is slow to build, so such times are shown in UTC.
    fn printable(&self) -> Result<ArrayRef> {
        match self.values.data_type() {
            DataType::Timestamp(unit, Some(zone)) if !zone.starts_with(['+', '-']) => {
                cast(&self.values, &DataType::Timestamp(*unit, Some("+00:00".into())))
            }
            _ => Ok(self.values.clone()),
        }
    }
}

fn cast(array: &ArrayRef, to: &DataType) -> Result<ArrayRef> {
    arrow_cast::cast(array, to).map_err(Error::malformed("Arrow"))
}

/// Calls `visitor(row, position in columns, text)` on each cell, row by row.
pub(crate) fn visit<'a>(
    rows: impl IntoIterator<Item = usize>,
    columns: impl Iterator<Item = &'a TypedColumn> + Clone,
    mut visitor: impl FnMut(usize, usize, &str) -> Result<()>,
) -> Result<()> {
    let arrays = columns.clone().map(TypedColumn::printable).collect::<Result<Vec<_>>>()?;
    let formatters = arrays.iter().map(|array| ArrayFormatter::try_new(array, &FormatOptions::new()));
    let formatters = formatters.collect::<Result<Vec<_>, _>>().map_err(Error::malformed("Arrow"))?;
    let mut cell = String::new();
    for row in rows {
        for (position, (column, formatter)) in columns.clone().zip(&formatters).enumerate() {
            cell.clear();
            formatter.value(column.index(row)).write(&mut cell).map_err(Error::malformed("Arrow"))?;
            visitor(row, position, &cell)?;
        }
    }
    Ok(())
}
