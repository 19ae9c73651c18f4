//! Writing a table's rows with new columns beside them.

mod atomic;
mod column;
mod delimited;
mod npy;
mod parquet;

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use flate2::Compression;
use flate2::write::GzEncoder;

pub use atomic::{check_writable, write_atomically};
pub use column::NewColumn;

use crate::{Error, Result, Table, names};
use delimited::Style;

/// Where results go: standard output, or a file in the format of its extension.
#[derive(Clone, Debug)]
pub struct Output {
    file: Option<(PathBuf, Format)>,
}

#[derive(Clone, Copy, Debug)]
enum Format {
    Plain(Style),
    Gzip(Style),
    Parquet,
    Npy,
}

impl Output {
    /// Standard output, as CSV with the input's separator and decimal mark.
    pub fn stdout() -> Self {
        Self { file: None }
    }

    /// A file, or standard output for `-`. Fails now if the format is unknown or the file cannot be made.
    pub fn file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if path == Path::new("-") {
            return Ok(Self::stdout());
        }
        check_writable(path)?;
        let format = Format::of(path).ok_or_else(|| Error::UnknownOutputFormat { path: path.to_owned() })?;
        Ok(Self { file: Some((path.to_owned(), format)) })
    }

    /// Fails if the format cannot hold this table. Call it before a long fit.
    pub fn check(&self, table: &Table) -> Result<()> {
        match self.file {
            Some((_, Format::Npy)) => npy::numbers_of(table).map(drop),
            _ => Ok(()),
        }
    }

    /// Writes the table's rows in order, each followed by its values of `added`.
    ///
    /// A name that the table already has gets a suffix: `cluster_2`. Setting `cancelled` stops the
    /// writing with [`Error::Cancelled`], and leaves the file as it was.
    pub fn write(&self, table: &Table, added: &[NewColumn], cancelled: &AtomicBool) -> Result<()> {
        let path = self.file.as_ref().map_or(Path::new("standard output"), |(path, _)| path);
        let job = Job::new(table, added, path, cancelled)?;
        let Some((_, format)) = self.file else {
            return delimited::write(&job, Style::Pipe, &mut io::stdout());
        };
        write_atomically(path, |file| {
            format.write(&job, file)?;
            job.proceed()
        })
    }

    /// Writes a table of these columns alone.
    pub fn write_columns(&self, columns: &[NewColumn], cancelled: &AtomicBool) -> Result<()> {
        let rows = columns.first().map_or(0, NewColumn::len);
        self.write(&Table::typed(Vec::new(), Vec::new(), rows, &[]), columns, cancelled)
    }
}

impl Format {
    fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        let uncompressed = name.strip_suffix(".gz");
        let text = if uncompressed.is_some() { Self::Gzip } else { Self::Plain };
        match uncompressed.unwrap_or(&name).rsplit_once('.')?.1 {
            "csv" | "txt" => Some(text(Style::Csv)),
            "tsv" | "tab" => Some(text(Style::Tsv)),
            "parquet" | "pq" if uncompressed.is_none() => Some(Self::Parquet),
            "npy" if uncompressed.is_none() => Some(Self::Npy),
            _ => None,
        }
    }

    fn write(self, job: &Job, file: &mut File) -> Result<()> {
        match self {
            Self::Plain(style) => delimited::write(job, style, file),
            Self::Gzip(style) => {
                let mut encoder = GzEncoder::new(file, Compression::fast());
                delimited::write(job, style, &mut encoder)?;
                encoder.try_finish().map_err(|cause| job.failed(cause))
            }
            Self::Parquet => parquet::write(job, file),
            Self::Npy => npy::write(job, file),
        }
    }
}

/// What every format's writer needs.
struct Job<'a> {
    table: &'a Table,
    added: &'a [NewColumn],
    /// Of the table's columns, and then of the added ones.
    names: Vec<String>,
    path: &'a Path,
    cancelled: &'a AtomicBool,
}

impl<'a> Job<'a> {
    fn new(
        table: &'a Table,
        added: &'a [NewColumn],
        path: &'a Path,
        cancelled: &'a AtomicBool,
    ) -> Result<Self> {
        let expected = table.row_count();
        if let Some(column) = added.iter().find(|column| column.len() != expected) {
            return Err(Error::WrongLength { column: column.name.clone(), found: column.len(), expected });
        }
        let names = names::distinct(table.names.iter().chain(added.iter().map(|column| &column.name)));
        Ok(Self { table, added, names, path, cancelled })
    }

    /// All the rows, in runs of about `cells` cells.
    fn batches(&self, cells: usize) -> Vec<Range<usize>> {
        let (rows, size) = (self.table.row_count(), cells.div_ceil(self.names.len().max(1)));
        (0..rows).step_by(size).map(|first| first..rows.min(first + size)).collect()
    }

    fn proceed(&self) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    fn failed(&self, cause: io::Error) -> Error {
        match cause.kind() {
            io::ErrorKind::BrokenPipe => Error::ClosedPipe,
            _ => Error::Write { path: self.path.to_owned(), cause },
        }
    }
}
