//! A matrix of binary numbers, as .npy and safetensors files hold it.

use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::iter;
use std::sync::Arc;

use arrow_array::types::{
    Float16Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type, UInt8Type, UInt16Type,
    UInt32Type, UInt64Type,
};
use arrow_array::{ArrayRef, ArrowPrimitiveType, PrimitiveArray};
use bytemuck::Pod;
use half::{bf16, f16};

use super::{Bytes, Format, joined};
use crate::typed::TypedColumn;
use crate::{BatchSize, Error, ReadOptions, Result, Table, limits};

pub(super) const PLAIN: &str = "save it as a plain matrix of float32 or float64";

/// What a file says about its matrix.
pub(super) struct Header {
    pub format: &'static str,
    pub shape: Vec<usize>,
    pub element: Element,
    pub value_bytes: usize,
    pub is_big_endian: bool,
    pub is_by_column: bool,
    /// How many of the unread bytes come before the values.
    pub start: usize,
    /// Whether nothing should follow the values.
    pub ends_file: bool,
    pub note: Option<String>,
}

#[derive(Clone, Copy)]
pub(super) enum Element {
    Bool,
    Float,
    BrainFloat,
    Signed,
    Unsigned,
}

/// Makes an array of so many values, whose bytes the function fills in.
type Load = fn(usize, &mut dyn FnMut(&mut [u8]) -> Result<()>) -> Result<ArrayRef>;

trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

enum Values {
    ByRow(Bytes),
    ByColumn(Box<dyn ReadSeek>),
}

struct Matrix {
    header: Header,
    values: Values,
    load: Load,
    rows: usize,
    width: usize,
    rows_read: usize,
    batch_rows: usize,
    missing: Vec<String>,
}

pub(super) fn open(
    mut bytes: Bytes,
    header: Header,
    options: &ReadOptions,
    size: BatchSize,
) -> Result<Box<dyn Format>> {
    let (rows, width) = match header.shape[..] {
        [rows] => (rows, 1),
        [rows, width] => (rows, width),
        ref shape => {
            let what = format!("an array of shape {shape:?}");
            return Err(Error::Unsupported { what, fix: "reshape it to rows by columns" });
        }
    };
    if rows == 0 || width == 0 {
        return Err(Error::Empty);
    }
    let Header { value_bytes, start, .. } = header;
    let load = loader(header.element, value_bytes)
        .ok_or_else(|| unsupported_type(format!("float{}", 8 * value_bytes)))?;
    let needed = rows.checked_mul(width).and_then(|count| count.checked_mul(value_bytes)?.checked_add(start));
    if needed.is_none_or(|needed| bytes.length.is_some_and(|length| length < needed)) {
        return Err(header.too_short());
    }
    limits::check_columns(width)?;
    let batch_rows = size.rows_of(width * size_of::<f64>()).min(rows);
    limits::check_rows(batch_rows)?;
    limits::check_memory(batch_rows * width * value_bytes)?;

    let values = match header.is_by_column {
        true if size == BatchSize::WHOLE => Values::ByColumn(Box::new(Cursor::new(bytes.into_vec()?))),
        true => Values::ByColumn(Box::new(bytes.into_file()?)),
        false => {
            io::copy(&mut bytes.by_ref().take(start as u64), &mut io::sink())
                .map_err(|cause| bytes.failed(cause))?;
            Values::ByRow(bytes)
        }
    };
    let missing = options.missing.clone();
    Ok(Box::new(Matrix { header, values, load, rows, width, rows_read: 0, batch_rows, missing }))
}

pub(super) fn unsupported_type(name: impl std::fmt::Display) -> Error {
    Error::Unsupported { what: format!("an array of dtype {name}"), fix: PLAIN }
}

impl Header {
    fn too_short(&self) -> Error {
        Error::malformed(self.format)(format!("it is too short for its shape {:?}", self.shape))
    }
}

impl Format for Matrix {
    fn next(&mut self) -> Result<Option<Table>> {
        let Self { rows: all_rows, rows_read: first, width, ref header, .. } = *self;
        let Header { value_bytes, start, format, .. } = *header;
        let rows = self.batch_rows.min(all_rows - first);
        if rows == 0 {
            return Ok(None);
        }
        let is_short = |cause: &io::Error| cause.kind() == io::ErrorKind::UnexpectedEof;
        let all = TypedColumn::new((self.load)(rows * width, &mut |target| {
            match &mut self.values {
                Values::ByRow(bytes) => bytes.read_exact(target).map_err(|cause| {
                    if is_short(&cause) { header.too_short() } else { bytes.failed(cause) }
                })?,
                Values::ByColumn(file) => {
                    for (column, target) in target.chunks_exact_mut(rows * value_bytes).enumerate() {
                        let place =
                            SeekFrom::Start((start + (column * all_rows + first) * value_bytes) as u64);
                        file.seek(place).and_then(|_| file.read_exact(target)).map_err(|cause| {
                            if is_short(&cause) {
                                header.too_short()
                            } else {
                                Error::malformed(format)(cause)
                            }
                        })?;
                    }
                }
            }
            if header.is_big_endian {
                target.chunks_exact_mut(value_bytes).for_each(<[u8]>::reverse);
            }
            Ok(())
        })?);
        self.rows_read += rows;
        let is_last = self.rows_read == all_rows;
        let (rest, column_stride, stride): (&mut dyn Read, _, _) = match &mut self.values {
            Values::ByRow(bytes) => (bytes, 1, width),
            Values::ByColumn(file) => (file, rows, 1),
        };
        if is_last && header.ends_file && rest.read_exact(&mut [0]).is_ok() {
            return Err(joined::refusal(format));
        }
        let columns =
            (0..width).map(|column| TypedColumn { first: column * column_stride, stride, ..all.clone() });
        let mut table = Table::typed(iter::repeat_n("", width), columns.collect(), rows, &self.missing);
        table.remarks.notes.extend(header.note.clone());
        Ok(Some(Table { is_last, most_rows: Some(all_rows), ..table }))
    }
}

fn loader(element: Element, bytes: usize) -> Option<Load> {
    Some(match (element, bytes) {
        (Element::Bool, 1) => |count, fill| load_as::<u8, UInt8Type>(count, fill, |byte| byte.min(1)),
        (Element::Float, 2) => |count, fill| load_as::<u16, Float16Type>(count, fill, f16::from_bits),
        (Element::BrainFloat, 2) => {
            |count, fill| load_as::<u16, Float32Type>(count, fill, |bits| bf16::from_bits(bits).into())
        }
        (Element::Float, 4) => load::<Float32Type>,
        (Element::Float, 8) => load::<Float64Type>,
        (Element::Signed, 1) => load::<Int8Type>,
        (Element::Signed, 2) => load::<Int16Type>,
        (Element::Signed, 4) => load::<Int32Type>,
        (Element::Signed, 8) => load::<Int64Type>,
        (Element::Unsigned, 1) => load::<UInt8Type>,
        (Element::Unsigned, 2) => load::<UInt16Type>,
        (Element::Unsigned, 4) => load::<UInt32Type>,
        (Element::Unsigned, 8) => load::<UInt64Type>,
        _ => return None,
    })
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
