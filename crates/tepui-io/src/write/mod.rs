//! Writing a table's rows with new columns beside them.

mod atomic;
mod column;
mod delimited;
mod kinds;
mod npy;
mod parquet;
mod schema;

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use flate2::Compression;
use flate2::write::GzEncoder;

pub use atomic::{check_writable, write_atomically};
pub use column::{NewColumn, Values as ColumnValues};

use crate::part::Part;
use crate::{Error, Result, Table, names};
use delimited::{Delimited, Style};
use tepui_model::Draft;

/// Where results go: standard output, or a file in the format of its extension.
#[derive(Clone, Debug)]
pub struct Output {
    file: Option<(PathBuf, Format)>,
    content: Content,
}

/// The name of the column of row numbers, as label files have it.
const ROW: &str = "row";
/// The most text that is printed or converted at once, for each thread.
const RUN_BYTES: usize = 4 << 20;

/// What becomes of the table's own columns.
#[derive(Clone, Debug, Default)]
struct Content {
    /// All of them, if empty.
    kept: Vec<String>,
    features: Vec<String>,
    keeps_formulas: bool,
}

impl Content {
    /// The columns to write, and whether the rows' numbers are written too.
    fn columns(&self, table: &Table) -> Result<(Vec<usize>, bool)> {
        if self.kept.is_empty() {
            return Ok((table.all_columns(), false));
        }
        let is_number = |name: &String| name == ROW && names::find(&table.names, ROW).is_err();
        let (numbers, own): (Vec<_>, Vec<_>) = self.kept.iter().cloned().partition(is_number);
        Ok((names::find_all(&table.names, &own)?, !numbers.is_empty()))
    }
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
        Self { file: None, content: Content::default() }
    }

    /// A file, or standard output for `-`. Fails now if the format is unknown or the file cannot be made.
    pub fn file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if path == Path::new("-") {
            return Ok(Self::stdout());
        }
        check_writable(path)?;
        let format = Format::of(path).ok_or_else(|| Error::UnknownOutputFormat { path: path.to_owned() })?;
        Ok(Self { file: Some((path.to_owned(), format)), ..Self::stdout() })
    }

    /// Writes only these of the table's columns, named as in a [`Selection`](crate::Selection). `row` is the
    /// row's number from 0, unless a column has that name.
    pub fn keeping(mut self, columns: &[String]) -> Self {
        self.content.kept = columns.to_vec();
        self
    }

    /// Names the columns that were used as numbers. Parquet gets them as numbers however they were spelled.
    pub fn with_features(mut self, columns: &[String]) -> Self {
        self.content.features = columns.to_vec();
        self
    }

    /// Whether text that a spreadsheet would evaluate gets an apostrophe in front, as it does by default.
    pub fn with_apostrophes(mut self, are_added: bool) -> Self {
        self.content.keeps_formulas = !are_added;
        self
    }

    /// Whether the format can hold columns of text, as all but .npy can.
    pub fn holds_text(&self) -> bool {
        !matches!(self.file, Some((_, Format::Npy)))
    }

    /// Fails if the format cannot hold this table. Call it before a long fit.
    pub fn check(&self, table: &Table) -> Result<()> {
        let (columns, _) = self.content.columns(table)?;
        match self.file {
            Some((_, Format::Npy)) => npy::Npy::check(table, &columns),
            _ => Ok(()),
        }
    }

    /// Writes the table's rows in order, each followed by its values of `added`.
    ///
    /// A name that the table already has gets a suffix: `cluster_2`. Setting `cancelled` stops the
    /// writing with [`Error::Cancelled`], and leaves the file as it was.
    pub fn write(&self, table: &Table, added: &[NewColumn], cancelled: &AtomicBool) -> Result<()> {
        let mut writer = self.begin()?;
        writer.write(table, added, cancelled)?;
        writer.finish(cancelled)
    }

    /// Starts writing a table that comes in batches.
    pub fn begin(&self) -> Result<Writer> {
        let Some((path, format)) = &self.file else {
            let sink = Box::new(Delimited::new(io::stdout(), Style::Pipe, |out| out.flush()));
            return Ok(Writer {
                sink,
                draft: None,
                path: "standard output".into(),
                content: self.content.clone(),
            });
        };
        let mut draft = Draft::new(path).map_err(Error::writing(path))?;
        let file = draft.file().try_clone().map_err(Error::writing(path))?;
        Ok(Writer {
            sink: format.sink(file, draft.path()),
            draft: Some(draft),
            path: path.clone(),
            content: self.content.clone(),
        })
    }

    /// Writes a table of these columns alone.
    pub fn write_columns(&self, columns: &[NewColumn], cancelled: &AtomicBool) -> Result<()> {
        let rows = columns.first().map_or(0, NewColumn::len);
        self.write(&Table::typed([""; 0], Vec::new(), rows, &[]), columns, cancelled)
    }
}

/// Writes the batches of one table as [`Output::write`] would write it whole. Standard output gets each at
/// once. A file appears at [`finish`](Self::finish), or not at all.
pub struct Writer {
    sink: Box<dyn Sink>,
    content: Content,
    draft: Option<Draft>,
    path: PathBuf,
}

impl Writer {
    /// Writes the next rows. Each batch must have the columns of the first.
    pub fn write(&mut self, table: &Table, added: &[NewColumn], cancelled: &AtomicBool) -> Result<()> {
        column::check_lengths(added, table.row_count())?;
        let (columns, is_numbered) = self.content.columns(table)?;
        let rows = (table.first_row as i64..).take(table.row_count());
        let numbers = is_numbered.then(|| NewColumn::integers(ROW, rows));
        let added = Vec::from_iter(numbers.iter().chain(added));
        let own_names = columns.iter().map(|&column| &table.declared.names[column]);
        let names = names::distinct(own_names.chain(added.iter().map(|column| &column.name)));
        let target = Target { path: &self.path, cancelled };
        self.sink.write(&Job { table, columns, added, names, content: &self.content, target })
    }

    /// How many cells have been given an apostrophe, so that a spreadsheet does not evaluate them.
    pub fn n_apostrophes(&self) -> usize {
        self.sink.n_apostrophes()
    }

    /// Completes the file and gives it its name.
    pub fn finish(self, cancelled: &AtomicBool) -> Result<()> {
        let target = Target { path: &self.path, cancelled };
        self.sink.finish(target)?;
        self.draft.map_or(Ok(()), |draft| {
            target.proceed().and_then(|()| draft.commit().map_err(Error::writing(&self.path)))
        })
    }

    /// The temporary file, for a process to remove if it must exit without dropping the writer.
    pub fn draft(&self) -> Option<&Path> {
        self.draft.as_ref().map(|draft| draft.path())
    }
}

/// A writer of one format.
trait Sink: Send {
    fn write(&mut self, job: &Job) -> Result<()>;
    fn finish(self: Box<Self>, target: Target) -> Result<()>;

    fn n_apostrophes(&self) -> usize {
        0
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

    fn sink(self, file: File, path: &Path) -> Box<dyn Sink> {
        match self {
            Self::Plain(style) => Box::new(Delimited::new(file, style, |_| Ok(()))),
            Self::Gzip(style) => Box::new(Delimited::new(
                GzEncoder::new(file, Compression::fast()),
                style,
                GzEncoder::try_finish,
            )),
            Self::Parquet => Box::new(parquet::Parquet::new(file, path)),
            Self::Npy => Box::new(npy::Npy::new(file)),
        }
    }
}

/// The file to blame, and the flag to watch.
#[derive(Clone, Copy)]
struct Target<'a> {
    path: &'a Path,
    cancelled: &'a AtomicBool,
}

impl Target<'_> {
    fn proceed(self) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    fn failed(self, cause: io::Error) -> Error {
        Error::writing(self.path)(cause)
    }
}

/// One batch to write.
struct Job<'a> {
    table: &'a Table,
    /// Those of the table that are written.
    columns: Vec<usize>,
    added: Vec<&'a NewColumn>,
    /// Of those columns, and then of the added ones.
    names: Vec<String>,
    content: &'a Content,
    target: Target<'a>,
}

impl<'a> Job<'a> {
    /// All the rows, in runs of at most about `cells` cells that each lie in one part.
    fn runs(&self, cells: usize) -> Vec<(&'a Part, Range<usize>)> {
        let runs = |part: &'a Part| {
            let size =
                cells.div_ceil(self.names.len().max(1)).min(RUN_BYTES.div_ceil(part.row_bytes().max(1)));
            part.rows.clone().step_by(size).map(move |first| (part, first..part.rows.end.min(first + size)))
        };
        self.table.parts.iter().flat_map(runs).collect()
    }

    /// Whether the column at this position is an index that the file gave no name.
    fn is_nameless(&self, position: usize) -> bool {
        self.columns.get(position).is_some_and(|&column| column < self.table.declared.n_nameless)
    }
}
