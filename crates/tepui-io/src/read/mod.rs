//! From bytes to tables. A format is known by its content, so standard input takes them all.
//!
//! Every format is read in batches. A whole file is one batch of unlimited size.

mod arff;
mod arrow;
mod batches;
mod bytes;
mod feed;
mod lines;
mod npy;
mod sheet;

use std::cell::Cell;
use std::io::Cursor;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

pub use batches::Batches;

use self::bytes::Bytes;
use crate::{BatchSize, Error, ReadOptions, Result, Table, limits};

impl Table {
    /// Reads a file, or standard input if `path` is `-`.
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        Self::whole(Bytes::open(path.as_ref())?, options)
    }

    /// Reads the content of a file.
    pub fn from_bytes(bytes: Vec<u8>, options: &ReadOptions) -> Result<Self> {
        let length = bytes.len();
        Self::whole(Bytes::new(Cursor::new(bytes), Path::new("the table"), Some(length)), options)
    }

    fn whole(bytes: Bytes, options: &ReadOptions) -> Result<Self> {
        Reader::new(bytes, options, BatchSize::WHOLE)?.next()?.ok_or(Error::Empty)
    }
}

/// A reader of one format.
trait Format {
    /// The next rows, which may be none. The last batch has all the notes.
    fn next(&mut self) -> Result<Option<Table>>;
}

/// A format that comes in one piece.
impl Format for Option<Table> {
    fn next(&mut self) -> Result<Option<Table>> {
        Ok(self.take())
    }
}

/// Gives the batches that have rows, and numbers those rows.
struct Reader {
    format: Box<dyn Format>,
    /// The name of a format that a library reads.
    library: Option<&'static str>,
    rows: usize,
    notes: Vec<String>,
}

impl Reader {
    fn new(bytes: Bytes, options: &ReadOptions, size: BatchSize) -> Result<Self> {
        type Open = fn(Bytes, &ReadOptions, BatchSize) -> Result<Box<dyn Format>>;
        let mut bytes = bytes.unzipped()?;
        let (library, open): (_, Open) = match bytes.signature()? {
            [b'P', b'A', b'R', b'1', 0x15, ..] => (Some("Parquet"), arrow::open_parquet),
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] => (Some("Arrow"), arrow::open_file),
            [0xff, 0xff, 0xff, 0xff, ..] => (Some("Arrow"), arrow::open_stream),
            [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => (Some(".npy"), npy::open),
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => (Some("workbook"), sheet::open),
            _ => (None, lines::open),
        };
        let format = contained(library, || open(bytes, options, size))?;
        Ok(Self { format, library, rows: 0, notes: Vec::new() })
    }

    fn next(&mut self) -> Result<Option<Table>> {
        while let Some(mut table) = contained(self.library, || self.format.next())? {
            limits::check_columns(table.names.len())?;
            limits::check_rows(table.row_count())?;
            self.notes.clone_from(&table.notes);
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
