//! From bytes to tables. A format is known by its content, so standard input takes them all.
//!
//! Every format is read in batches. A whole file is read in batches of unlimited size, which are then joined.

mod arff;
mod arrays;
mod arrow;
mod batches;
mod bytes;
mod feed;
mod files;
mod geojson;
mod joined;
mod lines;
mod matrix;
mod npy;
mod several;
mod sheet;

use std::cell::Cell;
use std::io::Cursor;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use arrow_schema::SchemaRef;

pub use batches::Batches;
pub use files::Files;

use self::bytes::Bytes;
use self::several::Several;
use crate::{BatchSize, Error, ReadOptions, Remarks, Result, Table, limits};

impl Table {
    /// Reads a file, a folder, a pattern, or standard input if `path` is `-`.
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        Self::read_files(&Files::find(&[path])?, options)
    }

    /// Reads files with the same columns as one table.
    pub fn read_files(files: &Files, options: &ReadOptions) -> Result<Self> {
        if files.are_parts {
            Self::whole(Several::new(files, options, BatchSize::WHOLE, Default::default())?)
        } else {
            Self::whole(OneFile::new(Bytes::open(&files.parts[0].path)?, options, BatchSize::WHOLE)?)
        }
    }

    /// Reads the content of a file.
    pub fn from_bytes(bytes: Vec<u8>, options: &ReadOptions) -> Result<Self> {
        let length = bytes.len();
        let bytes = Bytes::new(Cursor::new(bytes), Path::new("the table"), Some(length));
        Self::whole(OneFile::new(bytes, options, BatchSize::WHOLE)?)
    }

    fn whole(format: impl Format + 'static) -> Result<Self> {
        let mut reader = Reader::new(Box::new(format));
        let mut table = reader.next()?.ok_or(Error::Empty)?;
        while let Some(next) = reader.next()? {
            limits::check_rows(reader.rows)?;
            table.append(next);
        }
        Ok(Self { remarks: reader.remarks, is_last: true, ..table })
    }
}

/// A reader of one format.
trait Format {
    /// The next rows, which may be none. The last batch has all the remarks.
    fn next(&mut self) -> Result<Option<Table>>;

    /// The types of the columns, if the file declares them.
    fn schema(&self) -> Option<SchemaRef> {
        None
    }
}

/// A format that comes in one piece.
impl Format for Option<Table> {
    fn next(&mut self) -> Result<Option<Table>> {
        Ok(self.take())
    }
}

/// A file in the format that its first bytes show.
struct OneFile {
    format: Box<dyn Format>,
    /// The name of a format that a library reads.
    library: Option<&'static str>,
    rows: usize,
}

type Open = fn(Bytes, &ReadOptions, BatchSize) -> Result<Box<dyn Format>>;

impl OneFile {
    fn new(bytes: Bytes, options: &ReadOptions, size: BatchSize) -> Result<Self> {
        let mut bytes = bytes.unzipped()?;
        let (library, open) = Self::recognise(&mut bytes)?;
        Ok(Self { format: contained(library, || open(bytes, options, size))?, library, rows: 0 })
    }

    fn recognise(bytes: &mut Bytes) -> Result<(Option<&'static str>, Open)> {
        Ok(match bytes.signature()? {
            [b'P', b'A', b'R', b'1', 0x15, ..] => (Some("Parquet"), arrow::open_parquet),
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] => (Some("Arrow"), arrow::open_file),
            [0xff, 0xff, 0xff, 0xff, ..] => (Some("Arrow"), arrow::open_stream),
            [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => (Some(".npy"), npy::open),
            [_, _, _, _, 0, 0, 0, 0, b'{', ..] => (Some("safetensors"), arrays::open_safetensors),
            [b'P', b'K', 3, 4, ..] => (Some("workbook or .npz"), arrays::open_zip),
            [0xd0, 0xcf, 0x11, 0xe0, ..] => (Some("workbook"), sheet::open),
            _ => (None, lines::open),
        })
    }

    /// The schema of a Parquet or Arrow file, without reading its rows.
    fn schema(bytes: Bytes) -> Result<Option<SchemaRef>> {
        let mut bytes = bytes.unzipped()?;
        let (library @ Some("Parquet" | "Arrow"), open) = Self::recognise(&mut bytes)? else {
            return Ok(None);
        };
        contained(library, || Ok(open(bytes, &ReadOptions::default(), BatchSize::default())?.schema()))
    }
}

impl Format for OneFile {
    fn next(&mut self) -> Result<Option<Table>> {
        let Some(mut table) = contained(self.library, || self.format.next())? else { return Ok(None) };
        table.parts.iter_mut().for_each(|part| part.first_in_file = self.rows + part.rows.start);
        self.rows += table.row_count();
        Ok(Some(table))
    }
}

/// Gives the batches that have rows, and numbers those rows.
struct Reader {
    format: Box<dyn Format>,
    rows: usize,
    remarks: Remarks,
}

impl Reader {
    fn new(format: Box<dyn Format>) -> Self {
        Self { format, rows: 0, remarks: Remarks::default() }
    }

    fn next(&mut self) -> Result<Option<Table>> {
        while let Some(mut table) = self.format.next()? {
            limits::check_columns(table.names.len())?;
            limits::check_rows(table.row_count())?;
            self.remarks.clone_from(&table.remarks);
            if table.row_count() > 0 && !table.names.is_empty() {
                table.first_row = self.rows;
                self.rows += table.row_count();
                return Ok(Some(table));
            }
        }
        if self.rows == 0 { Err(Error::Empty) } else { Ok(None) }
    }
}

thread_local!(static IS_CONTAINED: Cell<bool> = const { Cell::new(false) });

/// Whether a panic on this thread will become an error about a damaged file, for a panic hook to keep quiet.
pub fn is_panic_contained() -> bool {
    IS_CONTAINED.get()
}

/// The libraries panic on some damaged files.
fn contained<T>(library: Option<&'static str>, read: impl FnOnce() -> Result<T>) -> Result<T> {
    let Some(format) = library else { return read() };
    let outer = IS_CONTAINED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    IS_CONTAINED.set(outer);
    outcome.unwrap_or_else(|_| Err(Error::malformed(format)("it is damaged")))
}
