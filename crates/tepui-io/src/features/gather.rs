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
use crate::part::Part;
use crate::typed::TypedColumn;
use crate::vectors::{self, Vector};
use crate::{Error, Result, Table, limits};

/// Few enough for a block to stay in cache while its columns are filled one by one.
const BLOCK_VALUES: usize = 1 << 15;

/// Whether the file stores all these columns as floats of 32 bits or fewer.
pub(super) fn is_f32(table: &Table, picks: &[Pick]) -> bool {
    let is_narrow = |kind: &DataType| {
        let item = match kind {
            DataType::List(item) | DataType::LargeList(item) | DataType::FixedSizeList(item, _) => {
                item.data_type()
            }
            kind => kind,
        };
        matches!(item, DataType::Float16 | DataType::Float32 | DataType::Null)
    };
    let is_typed_so = |part: &Part, pick: &Pick| {
        part.typed(pick.column).is_some_and(|typed| is_narrow(typed.values.data_type()))
    };
    table.parts.iter().all(|part| picks.iter().all(|pick| is_typed_so(part, pick)))
}

pub(super) fn gather<T: Copy + Default + Send + 'static>(table: &Table, picks: &[Pick]) -> Result<Vec<T>>
where
    f64: AsPrimitive<T>,
{
    if let Some(&(column, row)) =
        table.unsure.iter().find(|unsure| picks.iter().any(|pick| pick.column == unsure.0))
    {
        let value = table.cells([row], &[column])?.concat().concat();
        return Err(Error::AmbiguousDecimal {
            place: table.place(row),
            column: table.names[column].clone(),
            value,
        });
    }
    let width: usize = picks.iter().map(|pick| pick.length.unwrap_or(1)).sum();
    limits::check_memory(table.row_count().saturating_mul(width * size_of::<T>()))?;
    let block_rows = BLOCK_VALUES.div_ceil(width);
    let mut matrix = vec![T::default(); table.row_count() * width];
    for part in &table.parts {
        let plan = Plan::new(table, part, picks, width);
        let blocks =
            matrix[part.rows.start * width..part.rows.end * width].par_chunks_mut(block_rows * width);
        let first_error =
            blocks.enumerate().find_map_first(|(index, block)| plan.fill(index * block_rows, block).err());
        first_error.map_or(Ok(()), Err)?;
    }
    Ok(matrix)
}

/// Where the matrix's columns, its slots, come from in one part of a table.
struct Plan<'a> {
    table: &'a Table,
    part: &'a Part,
    width: usize,
    /// Binary numbers and typed lists, each with its first slot.
    copied: Vec<(usize, Pick, &'a TypedColumn)>,
    parsed: Vec<(usize, Pick)>,
}

impl<'a> Plan<'a> {
    fn new(table: &'a Table, part: &'a Part, picks: &[Pick], width: usize) -> Self {
        let (mut plan, mut slot) = (Self { table, part, width, copied: Vec::new(), parsed: Vec::new() }, 0);
        for &pick in picks {
            let is_binary = |kind: &DataType| match pick.length {
                Some(_) => Vector::of_type(kind).is_some(),
                None => kind.is_integer() || kind.is_floating(),
            };
            match part.typed(pick.column).filter(|typed| is_binary(typed.values.data_type())) {
                Some(typed) => plan.copied.push((slot, pick, typed)),
                None => plan.parsed.push((slot, pick)),
            }
            slot += pick.length.unwrap_or(1);
        }
        plan
    }

    /// `first` is the block's first row within the part.
    fn fill<T: Copy + 'static>(&self, first: usize, block: &mut [T]) -> Result<()>
    where
        f64: AsPrimitive<T>,
    {
        let Self { table, part, width, .. } = *self;
        let (rows, start) = (first..first + block.len() / width, part.rows.start);
        let (missing, mut numbers) = (table.notation.missing_numbers(), Vec::new());
        let kept = |number: f64| if missing.contains(&number) { f64::NAN.as_() } else { number.as_() };
        let not_a_number = |row, column: usize, cell: &str| Error::NotANumber {
            place: table.place(row),
            column: table.names[column].clone(),
            value: excerpt(cell),
        };
        // An empty list, `[]`, is what a failed embedding leaves, and counts as missing.
        let set_vector = |slots: &mut [T], numbers: &[f64], row, column: usize| {
            match numbers.len() {
                0 => slots.fill(f64::NAN.as_()),
                found if found == slots.len() => {
                    slots.iter_mut().zip(numbers).for_each(|(slot, &number)| *slot = kept(number));
                }
                found => {
                    let (place, column) = (table.place(row), table.names[column].clone());
                    return Err(Error::RaggedList { place, column, found, expected: slots.len() });
                }
            }
            Ok(())
        };
        for &(slot, Pick { column, length, .. }, typed) in &self.copied {
            let Some(length) = length else {
                copy(typed, rows.clone(), |row, number| block[(row - first) * width + slot] = kept(number));
                continue;
            };
            for (row, slots) in rows.clone().zip(block.chunks_exact_mut(width)) {
                if vectors::read(&typed.values, row, &mut numbers).is_none() {
                    return Err(not_a_number(
                        start + row,
                        column,
                        &table.cells([start + row], &[column])?[0][0],
                    ));
                }
                set_vector(&mut slots[slot..slot + length], &numbers, start + row, column)?;
            }
        }
        let columns: Vec<_> = self.parsed.iter().map(|(_, pick)| pick.column).collect();
        part.visit(start + rows.start..start + rows.end, &columns, |row, position, cell| {
            let (slot, Pick { column, length, yes_no }) = self.parsed[position];
            let slots = &mut block[(row - start - first) * width + slot..];
            let Some(length) = length else {
                let number = table.notation.number(cell).or_else(|| parse_yes_no(cell).filter(|_| yes_no));
                slots[0] = number.ok_or_else(|| not_a_number(row, column, cell))?.as_();
                return Ok(());
            };
            let is_missing = || table.notation.number(cell).is_some_and(f64::is_nan);
            if vectors::parse(cell, &mut numbers).is_none() && !is_missing() {
                return Err(not_a_number(row, column, cell));
            }
            set_vector(&mut slots[..length], &numbers, row, column)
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
    for row in rows {
        let index = column.index(row);
        set(row, if values.is_null(index) { f64::NAN } else { values.value(index).as_() });
    }
}
