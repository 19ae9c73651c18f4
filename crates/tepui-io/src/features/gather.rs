//! Filling a row-major matrix from a table's columns, a block of rows at a time.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrowPrimitiveType, downcast_integer, types};
use arrow_schema::DataType;
use num_traits::AsPrimitive;
use rayon::prelude::*;

use super::Pick;
use crate::error::excerpt;
use crate::notation::parse_yes_no;
use crate::typed::TypedColumn;
use crate::{Error, Result, Table, limits};

/// Few enough for a block to stay in cache while its columns are filled one by one.
const BLOCK_VALUES: usize = 1 << 15;

/// Where each column of the matrix, its slot, comes from.
pub(super) struct Plan<'a> {
    table: &'a Table,
    /// Binary numbers with their slots.
    copied: Vec<(usize, TypedColumn)>,
    parsed: Vec<Parsed>,
}

struct Parsed {
    column: usize,
    slot: usize,
    yes_no: bool,
}

impl<'a> Plan<'a> {
    pub fn new(table: &'a Table) -> Self {
        Self { table, copied: Vec::new(), parsed: Vec::new() }
    }

    fn width(&self) -> usize {
        self.copied.len() + self.parsed.len()
    }

    pub fn add(&mut self, Pick { column, list_width, yes_no }: Pick) -> Result<()> {
        let slot = self.width();
        let is_binary = |kind: &DataType| kind.is_integer() || kind.is_floating();
        match (self.table.typed_column(column), list_width) {
            (Some(embedding), Some(expected)) => {
                if let Some((row, found)) = embedding.first_other_length(expected) {
                    let (place, column) = (self.table.place(row), self.table.names[column].clone());
                    return Err(Error::RaggedList { place, column, found, expected });
                }
                self.copied.extend((slot..).zip(embedding.components(expected)?));
            }
            (Some(typed), None) if is_binary(typed.values.data_type()) => {
                self.copied.push((slot, typed.clone()))
            }
            _ => self.parsed.push(Parsed { column, slot, yes_no }),
        }
        Ok(())
    }

    pub fn is_f32(&self) -> bool {
        let is_narrow =
            |column: &TypedColumn| matches!(column.values.data_type(), DataType::Float16 | DataType::Float32);
        self.parsed.is_empty() && self.copied.iter().all(|(_, column)| is_narrow(column))
    }

    pub fn gather<T: Copy + Default + Send + 'static>(&self) -> Result<Vec<T>>
    where
        f64: AsPrimitive<T>,
    {
        let width = self.width();
        limits::check_memory(self.table.row_count().saturating_mul(width * size_of::<T>()))?;
        let block_rows = BLOCK_VALUES.div_ceil(width);
        let mut matrix = vec![T::default(); self.table.row_count() * width];
        let first_error =
            matrix.par_chunks_mut(block_rows * width).enumerate().find_map_first(|(index, block)| {
                let first = index * block_rows;
                let rows = first..first + block.len() / width;
                self.fill(rows, |row, slot, number| block[(row - first) * width + slot] = number.as_()).err()
            });
        first_error.map_or(Ok(matrix), Err)
    }

    fn fill(&self, rows: Range<usize>, mut set: impl FnMut(usize, usize, f64)) -> Result<()> {
        let Table { notation, names, .. } = self.table;
        let missing = notation.missing_numbers();
        for (slot, column) in &self.copied {
            copy(column, rows.clone(), |row, number| {
                set(row, *slot, if missing.contains(&number) { f64::NAN } else { number });
            });
        }
        let columns: Vec<_> = self.parsed.iter().map(|parsed| parsed.column).collect();
        self.table.visit(rows, &columns, |row, position, cell| {
            let Parsed { column, slot, yes_no } = self.parsed[position];
            let Some(number) = notation.number(cell).or_else(|| parse_yes_no(cell).filter(|_| yes_no)) else {
                let (place, column) = (self.table.place(row), names[column].clone());
                return Err(Error::NotANumber { place, column, value: excerpt(cell) });
            };
            set(row, slot, number);
            Ok(())
        })
    }
}

fn copy(column: &TypedColumn, rows: Range<usize>, set: impl FnMut(usize, f64)) {
    macro_rules! copy_as {
        ($kind:ty) => {
            copy_primitive::<$kind>(column, rows, set)
        };
    }
    downcast_integer! {
        column.values.data_type() => (copy_as),
        DataType::Float16 => copy_as!(types::Float16Type),
        DataType::Float32 => copy_as!(types::Float32Type),
        _ => copy_as!(types::Float64Type),
    }
}

fn copy_primitive<P>(column: &TypedColumn, rows: Range<usize>, mut set: impl FnMut(usize, f64))
where
    P: ArrowPrimitiveType<Native: AsPrimitive<f64>>,
{
    let values = column.values.as_primitive::<P>();
    let absent_lists = column.list.as_ref().and_then(|list| list.nulls());
    for row in rows {
        let index = column.index(row);
        let missing = values.is_null(index) || absent_lists.is_some_and(|lists| lists.is_null(row));
        set(row, if missing { f64::NAN } else { values.value(index).as_() });
    }
}
