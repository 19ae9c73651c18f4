//! Columns of Parquet, Arrow and .npy files, whose types are declared.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Float16Type;
use arrow_array::{Array, ArrayRef, UInt64Array};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions, array_value_to_string};
use arrow_schema::{ArrowError, DataType, FieldRef};

use crate::{Error, Result};

/// A column whose row `r` is `values[first + r * stride]`, so the columns of a matrix share one array.
#[derive(Clone, Debug)]
pub(crate) struct TypedColumn {
    pub values: ArrayRef,
    pub first: usize,
    pub stride: usize,
}

impl TypedColumn {
    pub fn new(values: ArrayRef) -> Self {
        Self { values, first: 0, stride: 1 }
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
}

/// Named time zones need a database that is slow to build, so such times are shown in UTC.
fn in_utc(kind: &DataType) -> DataType {
    let inner = |field: &FieldRef| Arc::new(field.as_ref().clone().with_data_type(in_utc(field.data_type())));
    match kind {
        DataType::Timestamp(unit, Some(zone)) if !zone.starts_with(['+', '-']) => {
            DataType::Timestamp(*unit, Some("+00:00".into()))
        }
        DataType::List(item) => DataType::List(inner(item)),
        DataType::LargeList(item) => DataType::LargeList(inner(item)),
        DataType::FixedSizeList(item, length) => DataType::FixedSizeList(inner(item), *length),
        DataType::Map(entry, is_sorted) => DataType::Map(inner(entry), *is_sorted),
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(inner).collect()),
        DataType::Dictionary(key, value) => DataType::Dictionary(key.clone(), Box::new(in_utc(value))),
        other => other.clone(),
    }
}

/// Calls `visitor(row, position in columns, text)` on each cell, row by row.
pub(crate) fn visit<'a>(
    rows: impl IntoIterator<Item = usize>,
    columns: impl Iterator<Item = &'a TypedColumn> + Clone,
    mut visitor: impl FnMut(usize, usize, &str) -> Result<()>,
) -> Result<()> {
    let failed = Error::malformed("Arrow");
    let printable = |column: &TypedColumn| cast(&column.values, &in_utc(column.values.data_type()));
    let arrays = columns.clone().map(printable).collect::<Result<Vec<_>, _>>().map_err(&failed)?;
    let formatters = arrays.iter().map(|array| ArrayFormatter::try_new(array, &FormatOptions::new()));
    let formatters = formatters.collect::<Result<Vec<_>, _>>().map_err(&failed)?;
    let halves = Vec::from_iter(arrays.iter().map(AsArray::as_primitive_opt::<Float16Type>));
    let mut cell = String::new();
    for row in rows {
        for (position, (column, formatter)) in columns.clone().zip(&formatters).enumerate() {
            cell.clear();
            if let Some(halves) = halves[position].filter(|halves| halves.is_valid(column.index(row))) {
                // Arrow would print 1.0 as `1`, unlike the wider floats.
                cell.push_str(zmij::Buffer::new().format(halves.value(column.index(row)).to_f32()));
            } else if formatter.value(column.index(row)).write(&mut cell).is_err() {
                // A time beyond the calendar, such as DuckDB's infinity, is shown as its number.
                let number = cast(&column.values.slice(column.index(row), 1), &DataType::Int64);
                cell = number.and_then(|number| array_value_to_string(&number, 0)).map_err(&failed)?;
            }
            visitor(row, position, &cell)?;
        }
    }
    Ok(())
}
