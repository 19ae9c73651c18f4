//! NumPy's .npy files.

use std::sync::Arc;
use std::{io, iter};

use arrow_array::types::{
    Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type, UInt8Type, UInt16Type, UInt32Type,
    UInt64Type,
};
use arrow_array::{ArrayRef, ArrowPrimitiveType, PrimitiveArray};
use half::f16;
use npyz::{DType, Deserialize, NpyFile, Order, TypeChar};

use crate::typed::TypedColumn;
use crate::{Error, ReadOptions, Result, Table, names};

pub(super) fn read(bytes: &[u8], options: &ReadOptions) -> Result<Table> {
    let file = NpyFile::new(bytes).map_err(Error::malformed(".npy"))?;
    let (rows, width) = match *file.shape() {
        [rows] => (rows as usize, 1),
        [rows, width] => (rows as usize, width as usize),
        ref shape => {
            let what = format!("an array of shape {shape:?}");
            return Err(Error::Unsupported { what, fix: "reshape it to rows by columns" });
        }
    };
    if rows == 0 {
        return Err(Error::Empty);
    }
    if rows.saturating_mul(width) > bytes.len() {
        return Err(Error::malformed(".npy")(format!("it is too short for {rows} rows of {width} values")));
    }
    let (column_stride, stride) = if file.order() == Order::C { (1, width) } else { (rows, 1) };
    let all = TypedColumn::new(read_values(file)?);
    let columns =
        (0..width).map(|column| TypedColumn { first: column * column_stride, stride, ..all.clone() });
    Ok(Table::typed(names::distinct(iter::repeat_n("", width)), columns.collect(), rows, &options.missing))
}

fn read_values(file: NpyFile<&[u8]>) -> Result<ArrayRef> {
    let kind = match file.dtype() {
        DType::Plain(plain) => Some((plain.type_char(), plain.size_field())),
        _ => None,
    };
    let values = match kind {
        Some((TypeChar::Bool, _)) => read_as::<bool, UInt8Type>(file),
        Some((TypeChar::Float, 2)) => read_as::<f16, Float32Type>(file),
        Some((TypeChar::Float, 4)) => read_as::<f32, Float32Type>(file),
        Some((TypeChar::Float, 8)) => read_as::<f64, Float64Type>(file),
        Some((TypeChar::Int, 1)) => read_as::<i8, Int8Type>(file),
        Some((TypeChar::Int, 2)) => read_as::<i16, Int16Type>(file),
        Some((TypeChar::Int, 4)) => read_as::<i32, Int32Type>(file),
        Some((TypeChar::Int, 8)) => read_as::<i64, Int64Type>(file),
        Some((TypeChar::Uint, 1)) => read_as::<u8, UInt8Type>(file),
        Some((TypeChar::Uint, 2)) => read_as::<u16, UInt16Type>(file),
        Some((TypeChar::Uint, 4)) => read_as::<u32, UInt32Type>(file),
        Some((TypeChar::Uint, 8)) => read_as::<u64, UInt64Type>(file),
        _ => {
            let what = format!("an array of dtype {}", file.dtype().descr());
            return Err(Error::Unsupported { what, fix: "save it as a plain matrix of float32 or float64" });
        }
    };
    values.map_err(Error::malformed(".npy"))
}

fn read_as<Stored, Kept>(file: NpyFile<&[u8]>) -> io::Result<ArrayRef>
where
    Stored: Deserialize + Into<Kept::Native>,
    Kept: ArrowPrimitiveType,
{
    let values: Vec<_> = file.into_vec::<Stored>()?.into_iter().map(Into::into).collect();
    Ok(Arc::new(PrimitiveArray::<Kept>::new(values.into(), None)))
}
