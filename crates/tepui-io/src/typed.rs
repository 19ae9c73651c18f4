//! Columns of Parquet, Arrow and .npy files, whose types are declared.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, UInt64Array};
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType};

use crate::{Error, Result, limits};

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

    /// An embedding, whose lists all have this length, as one numeric column for each dimension.
    pub fn components(&self, width: usize) -> Result<Vec<Self>> {
        let (DataType::FixedSizeList(item, _) | DataType::List(item) | DataType::LargeList(item)) =
            self.values.data_type()
        else {
            return Ok(Vec::new());
        };
        limits::check_memory(self.values.len().saturating_mul(width * size_of::<f32>()))?;
        let item_type = match item.data_type() {
            DataType::Float16 | DataType::Float32 => DataType::Float32,
            _ => DataType::Float64,
        };
        let list = cast(&self.values, &DataType::new_fixed_size_list(item_type, width as i32, true))?;
        let values = list.as_fixed_size_list().values();
        Ok((0..width)
            .map(|first| Self { values: values.clone(), first, stride: width, list: Some(list.clone()) })
            .collect())
    }

    /// The length of an embedding's lists, by its type or else by the first that is present.
    pub fn list_width(&self) -> Option<usize> {
        match self.values.data_type() {
            DataType::FixedSizeList(_, width) => Some(*width as usize),
            _ => self.lengths().next().map(|(_, length)| length),
        }
    }

    /// The first row whose list has another length, and that length.
    pub fn first_other_length(&self, expected: usize) -> Option<(usize, usize)> {
        self.lengths().find(|&(_, length)| length != expected)
    }

    /// Each row that has a list of variable size, with that size.
    fn lengths(&self) -> impl Iterator<Item = (usize, usize)> {
        let (short, long) = (self.values.as_list_opt::<i32>(), self.values.as_list_opt::<i64>());
        let length = move |row| match short {
            Some(lists) => Some((row, lists.value_length(row) as usize)),
            None => Some((row, long?.value_length(row) as usize)),
        };
        (0..self.values.len()).filter(|&row| self.values.is_valid(row)).map_while(length)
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
