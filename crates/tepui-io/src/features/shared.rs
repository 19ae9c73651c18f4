//! Features that a file stores as one row-major matrix, which the core can read in their own type.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float16Type, Float32Type, Float64Type, Int8Type, UInt8Type};
use arrow_array::{Array, ArrayRef, ArrowPrimitiveType, PrimitiveArray};
use arrow_schema::DataType;
use half::slice::HalfFloatSliceExt;
use tepui::data::{SharedValues, Values};
use tepui::job::Kind;

use super::{Choice, Matrix, Pick};
use crate::part::Part;
use crate::{Error, Result, Table, limits, vectors};

impl Table {
    /// The same numbers as [`matrix`](Self::matrix). If the file stores them as one matrix of floats, int8 or uint8,
    /// with no nulls, they keep that type, and are copied only to join the parts of a table.
    pub fn shared_matrix(&self, choice: &Choice) -> Result<Arc<dyn SharedValues>> {
        if let Some(stored) = self.stored_matrix(choice)? {
            return Ok(stored);
        }
        Ok(match self.matrix(choice)? {
            Matrix::F32(values) => Arc::new(values),
            Matrix::F64(values) => Arc::new(values),
        })
    }

    fn stored_matrix(&self, choice: &Choice) -> Result<Option<Arc<dyn SharedValues>>> {
        let must_convert = choice.kinds.iter().any(|kind| *kind != Kind::Number)
            || !self.notation.missing_numbers().is_empty();
        let arrays = self.parts.iter().map(|part| row_major(part, &choice.picks));
        let Some(arrays) = arrays.collect::<Option<Vec<_>>>().filter(|_| !must_convert) else {
            return Ok(None);
        };
        let kind = arrays[0].data_type();
        let share: fn(&ArrayRef) -> Arc<dyn SharedValues> = match kind {
            _ if arrays.iter().any(|array| array.data_type() != kind) => return Ok(None),
            DataType::Float16 => |array| {
                shared::<Float16Type>(array, |own| Values::F16(bytemuck::cast_slice(own.reinterpret_cast())))
            },
            DataType::Float32 => |array| shared::<Float32Type>(array, |own| Values::F32(own)),
            DataType::Float64 => |array| shared::<Float64Type>(array, |own| Values::F64(own)),
            DataType::Int8 => |array| shared::<Int8Type>(array, |own| Values::I8(own)),
            DataType::UInt8 => |array| shared::<UInt8Type>(array, |own| Values::U8(own)),
            _ => return Ok(None),
        };
        if arrays.len() > 1 {
            limits::check_memory(
                self.row_count() * choice.names.len() * kind.primitive_width().unwrap_or(1),
            )?;
        }
        let joined = arrow_select::concat::concat(&Vec::from_iter(arrays.iter().map(AsRef::as_ref)));
        Ok(Some(share(&joined.map_err(Error::malformed("Arrow"))?)))
    }
}

/// The features of a part's rows, if they lie row after row in one array without nulls. They do so in a column of lists
/// of one length, and in all the columns of a matrix in C order.
fn row_major(part: &Part, picks: &[Pick]) -> Option<ArrayRef> {
    let (first, n_rows) = (&part.typed(picks.first()?.column)?.values, part.rows.len());
    let array = if let [Pick { length: Some(length), .. }] = *picks {
        let (values, span) = vectors::items(first, (n_rows > 0).then_some(0)?)?;
        let is_full = |row| vectors::items(first, row).is_some_and(|(_, span)| span.len() == length);
        let are_full = first.null_count() == 0 && (0..n_rows).all(is_full);
        are_full.then(|| values.slice(span.start, n_rows * length))?
    } else {
        let is_in_place = |(position, pick): (usize, &Pick)| {
            part.typed(pick.column).is_some_and(|own| {
                Arc::ptr_eq(&own.values, first) && own.first == position && own.stride == picks.len()
            })
        };
        picks.iter().enumerate().all(is_in_place).then(|| first.slice(0, n_rows * picks.len()))?
    };
    (array.null_count() == 0).then_some(array)
}

#[derive(Debug)]
struct Shared<P: ArrowPrimitiveType> {
    array: PrimitiveArray<P>,
    view: fn(&[P::Native]) -> Values<'_>,
}

fn shared<P: ArrowPrimitiveType + std::fmt::Debug>(
    array: &ArrayRef,
    view: fn(&[P::Native]) -> Values<'_>,
) -> Arc<dyn SharedValues> {
    Arc::new(Shared { array: array.as_primitive::<P>().clone(), view })
}

impl<P: ArrowPrimitiveType + std::fmt::Debug> SharedValues for Shared<P> {
    fn values(&self) -> Values<'_> {
        (self.view)(self.array.values())
    }
}
