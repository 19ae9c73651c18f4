//! Workbooks. A sheet is turned into CSV, so that titles, headers and blank rows are handled once.

use std::io::{Cursor, Read, Seek};

use calamine::{Cell, Data, DataRef, DataType, Range, Reader, Sheets};

use super::{Bytes, Format};
use crate::error::listing;
use crate::text::{self, Origin};
use crate::{BatchSize, DecimalMark, Error, ReadOptions, Result, Separator, Table, limits, names};

/// A string is stored once however many cells share it. A sheet may grow to this many times the file's size,
/// which is the ratio that Apache POI allows, or to [`ANY_TEXT_BYTES`].
const MOST_GROWTH: usize = 100;
const ANY_TEXT_BYTES: usize = 128 << 20;

pub(super) fn open(bytes: Bytes, options: &ReadOptions, _: BatchSize) -> Result<Box<dyn Format>> {
    Ok(Box::new(Some(read(&bytes.into_vec()?, options)?)))
}

pub(super) fn open_from(mut file: impl Read + Seek, options: &ReadOptions) -> Result<Box<dyn Format>> {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map_err(Error::malformed("workbook"))?;
    Ok(Box::new(Some(read(&bytes, options)?)))
}

fn read(bytes: &[u8], options: &ReadOptions) -> Result<Table> {
    let mut workbook =
        calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| Error::Unsupported {
            what: "a damaged workbook or a zip archive".to_owned(),
            fix: "save the workbook again, or unpack the archive and name the table inside",
        })?;
    let all = workbook.sheet_names();
    let mut load = |name: &str| cells_of(&mut workbook, name, ANY_TEXT_BYTES.max(MOST_GROWTH * bytes.len()));
    let (name, cells) = match &options.sheet {
        Some(wanted) => {
            let unknown = |_| Error::UnknownSheet { name: wanted.clone(), sheets: listing(&all) };
            let name = &all[names::find(&all, wanted).map_err(unknown)?];
            (name, load(name)?)
        }
        None => the_sheet_with_data(all.iter().map(|name| Ok((name, load(name)?))).collect::<Result<_>>()?)?,
    };

    let read_with = |decimal| {
        let options =
            ReadOptions { separator: Some(Separator::Byte(b',')), quotes: None, decimal, ..options.clone() };
        text::read(to_csv(&cells, decimal), Origin::Sheet, &options)
    };
    let mut table = read_with(options.decimal)?;
    if options.decimal.is_none() && table.notation.decimal == DecimalMark::Comma {
        // Numbers stored as text have decimal commas, so true numbers must be spelled with them too.
        table = read_with(Some(DecimalMark::Comma))?;
    }
    if all.len() > 1 {
        table.remarks.notes.insert(0, format!("read the sheet {name:?}"));
    }
    Ok(table)
}

/// A sheet is held as a full rectangle, which one stray cell can make huge, so its size is checked first.
fn cells_of(workbook: &mut Sheets<Cursor<&[u8]>>, name: &str, most_text: usize) -> Result<Range<Data>> {
    let Sheets::Xlsx(book) = workbook else {
        return workbook.worksheet_range(name).map_err(Error::malformed("workbook"));
    };
    let mut reader = match book.worksheet_cells_reader(name) {
        Err(calamine::XlsxError::NotAWorksheet(_)) => return Ok(Range::empty()),
        reader => reader.map_err(Error::malformed("workbook"))?,
    };
    let (mut cells, mut rows, mut columns) = (Vec::new(), 0.0, 0.0);
    let (mut text, mut reserved) = (0, 0);
    while let Some(cell) = reader.next_cell().map_err(Error::malformed("workbook"))? {
        if let DataRef::SharedString(shared) = cell.get_value() {
            text += shared.len();
            if text > most_text {
                let what =
                    format!("a sheet whose shared strings repeat to over {} MiB of text", most_text >> 20);
                return Err(Error::Unsupported {
                    what,
                    fix: "remove the column of long text, or save the table as Parquet",
                });
            } else if text > reserved {
                // Memory for as many cells again, and for the CSV text of all of them.
                reserved = 2 * text;
                limits::check_memory(text + reserved)?;
            }
        }
        if !cell.get_value().is_empty() {
            let (row, column) = cell.get_position();
            (rows, columns) =
                (f64::max(rows, f64::from(row) + 1.0), f64::max(columns, f64::from(column) + 1.0));
            cells.push(Cell::new((row, column), Data::from(cell.get_value().clone())));
        }
    }
    // Half as much again for the text that it is turned into.
    let bytes = 1.5 * rows * columns * size_of::<Data>() as f64;
    tepui::memory::reserve(bytes, "clear any stray cell far from the table, or save the sheet as CSV")?;
    Range::from_sparse(cells).map_err(Error::malformed("workbook"))
}

type NamedSheet<'a> = (&'a String, Range<Data>);

/// The only sheet with numbers in more than one row, or else the fullest.
fn the_sheet_with_data(sheets: Vec<NamedSheet>) -> Result<NamedSheet> {
    let holds_numbers = |cells: &Range<Data>| {
        cells.rows().filter(|row| row.iter().any(|cell| cell.is_float() || cell.is_int())).nth(1).is_some()
    };
    let numeric: Vec<_> =
        sheets.iter().filter(|(_, cells)| holds_numbers(cells)).map(|(name, _)| name).collect();
    if numeric.len() > 1 {
        return Err(Error::AmbiguousSheet { sheets: listing(numeric) });
    }
    sheets
        .into_iter()
        .max_by_key(|(_, cells)| (holds_numbers(cells), cells.used_cells().count()))
        .ok_or(Error::Empty)
}

fn to_csv(cells: &Range<Data>, decimal: Option<DecimalMark>) -> String {
    // Empty lines stand for the rows above the first cell, so that messages give the sheet's row numbers.
    let mut csv = "\n".repeat(cells.start().map_or(0, |(row, _)| row as usize));
    for row in cells.rows() {
        let fields: Vec<_> =
            row.iter().map(|cell| text::quoted(&spell(cell, decimal), b',').into_owned()).collect();
        csv += &fields.join(",");
        csv.push('\n');
    }
    csv
}

fn spell(cell: &Data, decimal: Option<DecimalMark>) -> String {
    match cell {
        Data::Float(number) if decimal == Some(DecimalMark::Comma) => number.to_string().replace('.', ","),
        Data::DateTime(time) if time.is_datetime() => match time.as_datetime() {
            Some(time) => time.to_string().trim_end_matches(" 00:00:00").to_owned(),
            None => cell.to_string(),
        },
        _ => cell.to_string(),
    }
}
