//! NumPy's .npy files.

use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::iter;
use std::sync::Arc;

use arrow_array::types::{
    Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type, UInt8Type, UInt16Type, UInt32Type,
    UInt64Type,
};
use arrow_array::{ArrayRef, ArrowPrimitiveType, PrimitiveArray};
use bytemuck::Pod;
use half::f16;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::{Bytes, Format};
use crate::typed::TypedColumn;
use crate::{BatchSize, Error, ReadOptions, Result, Table, limits, names};

const PLAIN: &str = "save it as a plain matrix of float32 or float64";

/// Makes an array of so many values, whose bytes the function fills in.
type Load = fn(usize, &mut dyn FnMut(&mut [u8]) -> Result<()>) -> Result<ArrayRef>;

trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

enum Values {
    ByRow(Bytes),
    /// Fortran order, with the place of the first value.
    ByColumn(Box<dyn ReadSeek>, u64),
}

struct Matrix {
    values: Values,
    load: Load,
    value_bytes: usize,
    is_big_endian: bool,
    rows: usize,
    rows_read: usize,
    batch_rows: usize,
    names: Vec<String>,
    missing: Vec<String>,
}

pub(super) fn open(mut bytes: Bytes, options: &ReadOptions, size: BatchSize) -> Result<Box<dyn Format>> {
    let (header, header_bytes) = read_header(&mut bytes)?;
    let (rows, width) = match *header.shape() {
        [rows] => (rows as usize, 1),
        [rows, width] => (rows as usize, width as usize),
        ref shape => {
            let what = format!("an array of shape {shape:?}");
            return Err(Error::Unsupported { what, fix: "reshape it to rows by columns" });
        }
    };
    if rows == 0 || width == 0 {
        return Err(Error::Empty);
    }
    let (load, value_bytes, is_big_endian) = loader(&header.dtype()).ok_or_else(|| Error::Unsupported {
        what: format!("an array of dtype {}", header.dtype().descr()),
        fix: PLAIN,
    })?;
    let needed =
        rows.checked_mul(width).and_then(|count| count.checked_mul(value_bytes)?.checked_add(header_bytes));
    if needed.is_none_or(|needed| bytes.length.is_some_and(|length| length < needed)) {
        return Err(too_short(rows, width));
    }
    limits::check_columns(width)?;
    let batch_rows = size.rows_of(width * size_of::<f64>()).min(rows);
    limits::check_rows(batch_rows)?;
    limits::check_memory(batch_rows * width * value_bytes)?;

    let values = match header.order() {
        Order::Fortran if size == BatchSize::WHOLE => {
            Values::ByColumn(Box::new(Cursor::new(bytes.into_vec()?)), header_bytes as u64)
        }
        Order::Fortran => Values::ByColumn(Box::new(bytes.into_file()?), header_bytes as u64),
        Order::C => {
            bytes.read_exact(&mut vec![0; header_bytes]).map_err(|cause| bytes.failed(cause))?;
            Values::ByRow(bytes)
        }
    };
    let (names, missing) = (names::distinct(iter::repeat_n("", width)), options.missing.clone());
    Ok(Box::new(Matrix {
        values,
        load,
        value_bytes,
        is_big_endian,
        rows,
        rows_read: 0,
        batch_rows,
        names,
        missing,
    }))
}

/// The header and its length. Its parser takes any length and any depth on trust, so those are checked first.
fn read_header(bytes: &mut Bytes) -> Result<(NpyHeader, usize)> {
    /// NumPy itself reads no longer one.
    const LONGEST: usize = 10_000;
    let length = match *bytes.peek(|start| start.len() >= 12)? {
        [_, _, _, _, _, _, 1, _, a, b, ..] => 10 + usize::from(u16::from_le_bytes([a, b])),
        [_, _, _, _, _, _, _, _, a, b, c, d, ..] => 12 + u32::from_le_bytes([a, b, c, d]) as usize,
        _ => 0,
    };
    let start = bytes.peek(|start| start.len() >= length.min(LONGEST))?;
    let header = &start[..length.min(start.len())];
    if header.iter().skip(12).filter(|byte| b"([{".contains(byte)).count() > 2 {
        return Err(Error::Unsupported { what: "an array of records".to_owned(), fix: PLAIN });
    }
    if header.len() < length || length > LONGEST {
        return Err(Error::malformed(".npy")("its header is cut short or damaged"));
    }
    Ok((NpyHeader::from_reader(header).map_err(Error::malformed(".npy"))?, length))
}

fn too_short(rows: usize, width: usize) -> Error {
    Error::malformed(".npy")(format!("it is too short for {rows} rows of {width} values"))
}

impl Format for Matrix {
    fn next(&mut self) -> Result<Option<Table>> {
        let Self { value_bytes, rows: all_rows, rows_read: first, .. } = *self;
        let (rows, width) = (self.batch_rows.min(all_rows - first), self.names.len());
        if rows == 0 {
            return Ok(None);
        }
        let is_short = |cause: &io::Error| cause.kind() == io::ErrorKind::UnexpectedEof;
        let all = TypedColumn::new((self.load)(rows * width, &mut |target| {
            match &mut self.values {
                Values::ByRow(bytes) => bytes.read_exact(target).map_err(|cause| {
                    if is_short(&cause) { too_short(all_rows, width) } else { bytes.failed(cause) }
                })?,
                Values::ByColumn(file, start) => {
                    for (column, target) in target.chunks_exact_mut(rows * value_bytes).enumerate() {
                        let place =
                            SeekFrom::Start(*start + ((column * all_rows + first) * value_bytes) as u64);
                        file.seek(place).and_then(|_| file.read_exact(target)).map_err(|cause| {
                            if is_short(&cause) {
                                too_short(all_rows, width)
                            } else {
                                Error::malformed(".npy")(cause)
                            }
                        })?;
                    }
                }
            }
            if self.is_big_endian {
                target.chunks_exact_mut(value_bytes).for_each(<[u8]>::reverse);
            }
            Ok(())
        })?);
        self.rows_read += rows;
        let (column_stride, stride) = if let Values::ByRow(_) = self.values { (1, width) } else { (rows, 1) };
        let columns =
            (0..width).map(|column| TypedColumn { first: column * column_stride, stride, ..all.clone() });
        let table = Table::typed(self.names.clone(), columns.collect(), rows, &self.missing);
        Ok(Some(Table { is_last: self.rows_read == all_rows, most_rows: Some(all_rows), ..table }))
    }
}

/// How to load values of this type, their size, and whether they are big-endian.
fn loader(dtype: &DType) -> Option<(Load, usize, bool)> {
    let DType::Plain(plain) = dtype else { return None };
    let load: Load = match (plain.type_char(), plain.size_field()) {
        (TypeChar::Bool, 1) => |count, fill| load_as::<u8, UInt8Type>(count, fill, |byte| byte.min(1)),
        (TypeChar::Float, 2) => {
            |count, fill| load_as::<u16, Float32Type>(count, fill, |bits| f16::from_bits(bits).into())
        }
        (TypeChar::Float, 4) => load::<Float32Type>,
        (TypeChar::Float, 8) => load::<Float64Type>,
        (TypeChar::Int, 1) => load::<Int8Type>,
        (TypeChar::Int, 2) => load::<Int16Type>,
        (TypeChar::Int, 4) => load::<Int32Type>,
        (TypeChar::Int, 8) => load::<Int64Type>,
        (TypeChar::Uint, 1) => load::<UInt8Type>,
        (TypeChar::Uint, 2) => load::<UInt16Type>,
        (TypeChar::Uint, 4) => load::<UInt32Type>,
        (TypeChar::Uint, 8) => load::<UInt64Type>,
        _ => return None,
    };
    Some((load, plain.size_field() as usize, plain.endianness() == Endianness::Big))
}

fn load<Kept: ArrowPrimitiveType<Native: Pod>>(
    count: usize,
    fill: &mut dyn FnMut(&mut [u8]) -> Result<()>,
) -> Result<ArrayRef> {
    load_as::<Kept::Native, Kept>(count, fill, |value| value)
}

fn load_as<Stored: Pod, Kept: ArrowPrimitiveType>(
    count: usize,
    fill: &mut dyn FnMut(&mut [u8]) -> Result<()>,
    convert: impl Fn(Stored) -> Kept::Native,
) -> Result<ArrayRef> {
    let mut stored = bytemuck::zeroed_vec::<Stored>(count);
    fill(bytemuck::cast_slice_mut(&mut stored))?;
    let values: Vec<_> = stored.into_iter().map(convert).collect();
    Ok(Arc::new(PrimitiveArray::<Kept>::new(values.into(), None)))
}
