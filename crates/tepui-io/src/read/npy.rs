//! NumPy's .npy files.

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::matrix::{self, Element, Header, PLAIN};
use super::{Bytes, Format};
use crate::{BatchSize, Error, ReadOptions, Result};

/// The longest header, in bytes, that NumPy itself reads.
pub(super) const LONGEST_HEADER: usize = 10_000;

pub(super) fn open(bytes: Bytes, options: &ReadOptions, size: BatchSize) -> Result<Box<dyn Format>> {
    open_noted(bytes, None, options, size)
}

pub(super) fn open_noted(
    mut bytes: Bytes,
    note: Option<String>,
    options: &ReadOptions,
    size: BatchSize,
) -> Result<Box<dyn Format>> {
    let (header, start) = read_header(&mut bytes)?;
    let unsupported = || matrix::unsupported_type(header.dtype().descr());
    let DType::Plain(plain) = header.dtype() else { return Err(unsupported()) };
    let element = match plain.type_char() {
        TypeChar::Bool => Element::Bool,
        TypeChar::Float => Element::Float,
        TypeChar::Int => Element::Signed,
        TypeChar::Uint => Element::Unsigned,
        _ => return Err(unsupported()),
    };
    let header = Header {
        format: ".npy",
        shape: header.shape().iter().map(|&length| length as usize).collect(),
        element,
        value_bytes: plain.size_field() as usize,
        is_big_endian: plain.endianness() == Endianness::Big,
        is_by_column: header.order() == Order::Fortran,
        start,
        ends_file: true,
        note,
    };
    matrix::open(bytes, header, options, size)
}

/// The header and its length. Its parser takes any length and any depth on trust, so those are checked first.
pub(super) fn read_header(bytes: &mut Bytes) -> Result<(NpyHeader, usize)> {
    let length = match *bytes.peek(|start| start.len() >= 12)? {
        [_, _, _, _, _, _, 1, _, a, b, ..] => 10 + usize::from(u16::from_le_bytes([a, b])),
        [_, _, _, _, _, _, _, _, a, b, c, d, ..] => 12 + u32::from_le_bytes([a, b, c, d]) as usize,
        _ => 0,
    };
    let start = bytes.peek(|start| start.len() >= length.min(LONGEST_HEADER))?;
    let header = &start[..length.min(start.len())];
    if header.iter().skip(12).filter(|byte| b"([{".contains(byte)).count() > 2 {
        return Err(Error::Unsupported { what: "an array of records".to_owned(), fix: PLAIN });
    }
    if header.len() < length || length > LONGEST_HEADER {
        return Err(Error::malformed(".npy")("its header is cut short or damaged"));
    }
    Ok((NpyHeader::from_reader(header).map_err(Error::malformed(".npy"))?, length))
}
