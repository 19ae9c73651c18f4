//! Cells that hold several numbers: embeddings and points, typed or as text.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type};
use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;

use crate::limits::MAX_COLUMNS;

/// What such a cell is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Vector {
    Floats,
    /// As tokens and tags are.
    Integers,
    /// Read as y and then x, which is the order of latitude and longitude.
    Point,
}

impl Vector {
    /// The kind that a cell looks like, by its ends alone.
    pub fn of_text(cell: &str) -> Option<Self> {
        if let Some(mut items) = list_items(cell) {
            items.find(|item| !item.is_empty())?.parse::<f64>().ok()?;
            return Some(if cell.contains(['.', 'e']) { Self::Floats } else { Self::Integers });
        }
        point_items(cell).map(|_| Self::Point)
    }

    /// Any binary column could hold points, in the well-known binary form.
    pub fn of_type(kind: &DataType) -> Option<Self> {
        match kind {
            DataType::List(item) | DataType::LargeList(item) | DataType::FixedSizeList(item, _) => {
                match item.data_type() {
                    item if item.is_integer() || *item == DataType::Boolean => Some(Self::Integers),
                    item => item.is_numeric().then_some(Self::Floats),
                }
            }
            DataType::Struct(fields) => {
                match Vec::from_iter(fields.iter().map(|field| &field.name()[..]))[..] {
                    ["type", "size", "indices", "values"] => Self::of_type(fields[3].data_type()),
                    ["x", "y"] | ["x", "y", "z"] => Some(Self::Point),
                    _ => None,
                }
            }
            DataType::Binary | DataType::LargeBinary | DataType::BinaryView => Some(Self::Point),
            _ => None,
        }
    }
}

/// JSON and Python part the items with commas, and NumPy with spaces.
fn list_items(cell: &str) -> Option<impl Iterator<Item = &str>> {
    let inner = cell.trim().strip_prefix('[')?.strip_suffix(']')?.trim();
    let by_commas = inner.contains(',');
    let items =
        inner.split(move |letter: char| if by_commas { letter == ',' } else { letter.is_whitespace() });
    Some(items.map(str::trim).filter(move |item| by_commas || !item.is_empty()))
}

/// The coordinates of a point in well-known text, such as `POINT (4.9 52.4)`.
fn point_items(cell: &str) -> Option<&str> {
    let cell = if cell.starts_with("SRID=") { cell.split_once(';')?.1 } else { cell.trim() };
    let rest = cell.get(5..).filter(|_| cell.as_bytes()[..5].eq_ignore_ascii_case(b"POINT"))?;
    let rest = rest.trim_start_matches([' ', 'Z', 'M']);
    if rest == "EMPTY" { Some("") } else { rest.strip_prefix('(')?.strip_suffix(')') }
}

/// Puts a cell's numbers in `numbers`, with NaN for missing ones. `None` if it is no list and no point.
pub(crate) fn parse(cell: &str, numbers: &mut Vec<f64>) -> Option<()> {
    let number = |item: &str| {
        fast_float2::parse(item).ok().or_else(|| matches!(item, "" | "null" | "None").then_some(f64::NAN))
    };
    numbers.clear();
    if let Some(mut items) = list_items(cell) {
        return items.try_for_each(|item| number(item).map(|number| numbers.push(number)));
    }
    let mut items = point_items(cell)?.split_whitespace().map(number);
    if let Some(x) = items.next() {
        numbers.extend([items.next()??, x?]);
    }
    Some(())
}

/// The same for a row of an array whose type is a [`Vector`]. A null gives no numbers.
pub(crate) fn read(array: &ArrayRef, row: usize, numbers: &mut Vec<f64>) -> Option<()> {
    numbers.clear();
    match array.data_type() {
        kind if *kind == DataType::Null || array.is_null(row) => Some(()),
        DataType::Binary => read_point(array.as_binary::<i32>().value(row), numbers),
        DataType::LargeBinary => read_point(array.as_binary::<i64>().value(row), numbers),
        DataType::BinaryView => read_point(array.as_binary_view().value(row), numbers),
        DataType::Struct(_) => match array.as_struct().columns() {
            [_, size, indices, values] => read_spark_vector(size, indices, values, row, numbers),
            [x, y, ..] => extend(y, row..row + 1, numbers).and(extend(x, row..row + 1, numbers)),
            _ => None,
        },
        _ => items(array, row).and_then(|(values, span)| extend(values, span, numbers)),
    }
}

/// The values of all the lists, and where those of one row are.
pub(crate) fn items(lists: &ArrayRef, row: usize) -> Option<(&ArrayRef, Range<usize>)> {
    if let Some(lists) = lists.as_fixed_size_list_opt() {
        let length = lists.value_length() as usize;
        Some((lists.values(), row * length..(row + 1) * length))
    } else if let Some(lists) = lists.as_list_opt::<i32>() {
        Some((lists.values(), lists.offsets()[row] as usize..lists.offsets()[row + 1] as usize))
    } else {
        let lists = lists.as_list_opt::<i64>()?;
        Some((lists.values(), lists.offsets()[row] as usize..lists.offsets()[row + 1] as usize))
    }
}

fn extend(values: &ArrayRef, span: Range<usize>, numbers: &mut Vec<f64>) -> Option<()> {
    match values.as_primitive_opt::<Float32Type>().filter(|values| values.null_count() == 0) {
        Some(values) => numbers.extend(values.values()[span].iter().map(|&value| f64::from(value))),
        None => {
            let own = arrow_cast::cast(&values.slice(span.start, span.len()), &DataType::Float64).ok()?;
            numbers.extend(own.as_primitive::<Float64Type>().iter().map(|value| value.unwrap_or(f64::NAN)));
        }
    }
    Some(())
}

/// A dense vector has only values. A sparse one has a size, and an index for each value.
fn read_spark_vector(
    size: &ArrayRef,
    indices: &ArrayRef,
    values: &ArrayRef,
    row: usize,
    numbers: &mut Vec<f64>,
) -> Option<()> {
    if size.data_type() == &DataType::Null || size.is_null(row) {
        return read(values, row, numbers);
    }
    let (mut own_indices, mut own_values) = (Vec::new(), Vec::new());
    read(indices, row, &mut own_indices)?;
    read(values, row, &mut own_values)?;
    extend(size, row..row + 1, numbers)?;
    let size = numbers.pop()? as usize;
    numbers.resize(size.min(MAX_COLUMNS + 1), 0.0);
    for (&index, &value) in own_indices.iter().zip(&own_values) {
        *numbers.get_mut(index as usize)? = value;
    }
    Some(())
}

/// Well-known binary has a byte order, a type and the coordinates. Types 1001 to 3001 add a height or a measure.
fn read_point(bytes: &[u8], numbers: &mut Vec<f64>) -> Option<()> {
    let (&order, rest) = bytes.split_first().filter(|(order, rest)| **order <= 1 && rest.len() <= 36)?;
    let (&kind, rest) = rest.split_first_chunk()?;
    let kind = if order == 1 { u32::from_le_bytes(kind) } else { u32::from_be_bytes(kind) };
    let [x, y] = *rest.as_chunks().0.first_chunk().filter(|_| kind % 1000 == 1 && kind < 4000)?;
    numbers.extend([y, x].map(if order == 1 { f64::from_le_bytes } else { f64::from_be_bytes }));
    Some(())
}
