//! Everything that can go wrong, each in one line that names the cause, the place and the fix.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use crate::limits::{MAX_COLUMNS, MAX_LINE_BYTES};

/// The result of reading or writing a table.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Where a row is in its file, counted from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// A line of a text file.
    Line(usize),
    /// A row of a sheet or of a binary table.
    Row(usize),
    /// A place in one of several files, with that file's name.
    InFile(Box<Place>, Arc<str>),
}

impl Place {
    pub(crate) fn of(self, file: Option<&Arc<str>>) -> Self {
        match file {
            Some(file) => Self::InFile(Box::new(self), file.clone()),
            None => self,
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(number) => write!(f, "line {number}"),
            Self::Row(number) => write!(f, "row {number}"),
            Self::InFile(place, file) => write!(f, "{place} of {file}"),
        }
    }
}

/// Why a table or a model could not be read or written.
///
/// Messages about a table's content leave out the file's name, for the caller to put in front.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
#[non_exhaustive]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    /// Whoever read standard output has gone, as `head` does. Programs exit quietly on this.
    #[error("the output pipe was closed")]
    ClosedPipe,
    #[error("cancelled")]
    Cancelled,

    #[error("the file has no rows of data")]
    Empty,
    #[error("in {file}, {cause}")]
    InPart { file: String, cause: Box<Error> },
    #[error("the files' columns differ: {difference}; name only the files that belong together")]
    PartsDiffer { difference: String },
    #[error("the file changed while it was being read; wait until it is complete, or use tepui stream")]
    Changed,
    #[error("{place} is longer than the limit of {} MiB; check its line ends and quotes", MAX_LINE_BYTES >> 20)]
    LongLine { place: Place },
    #[error(
        "the table has more than the limit of {MAX_COLUMNS} columns; check its line ends, or transpose it"
    )]
    TooManyColumns,
    #[error(
        "the table has more than the limit of {} rows; cluster it in batches with --bubbles",
        tepui::data::MAX_ROWS
    )]
    TooManyRows,
    #[error("not a readable {format} file: {cause}")]
    Malformed { format: &'static str, cause: String },
    #[error("{what} cannot be read; {fix}")]
    Unsupported { what: String, fix: &'static str },
    #[error("{value:?} is not a value for {option}; use {expected}")]
    BadOption { option: &'static str, value: String, expected: &'static str },
    #[error("{place} is not {encoding} text; name the encoding, such as --encoding windows-1252")]
    Encoding { place: Place, encoding: &'static str },
    #[error("{place} opens a quote that is never closed; close it, or read quotes as text with --no-quotes")]
    UnclosedQuote { place: Place },
    #[error(
        "{place} has {found} field{} where the table has {expected}; correct it, or set --separator or --skip-lines",
        if *found == 1 { "" } else { "s" }
    )]
    Ragged { place: Place, found: usize, expected: usize },
    #[error("{place} ({text:?}) could be a header or data; say which with --header or --no-header")]
    AmbiguousHeader { place: Place, text: String },
    #[error(
        "{place}, column {column:?}: the {} in {value:?} could mark decimals or thousands; \
         say which with --decimal comma or --decimal point",
        if value.contains(',') { "comma" } else { "point" }
    )]
    AmbiguousDecimal { place: Place, column: String, value: String },
    #[error("several sheets hold numbers ({sheets}); choose one with --sheet")]
    AmbiguousSheet { sheets: String },
    #[error("several arrays are matrices ({arrays}); choose one with --sheet")]
    AmbiguousArray { arrays: String },
    #[error("there is no sheet or array {name:?}; --sheet takes one of {sheets}")]
    UnknownSheet { name: String, sheets: String },

    #[error("there is no column {name:?}; the columns are {columns}")]
    UnknownColumn { name: String, columns: String },
    #[error("{name:?} could be any of the columns {columns}; give the exact name or the column's number")]
    AmbiguousColumn { name: String, columns: String },
    #[error(
        "the labels are only -1 and 1, and -1 means unknown; if both are classes, use --unknown '' or name \
         the label of an unlabelled row; if 1 is the only class, use --unknown -1"
    )]
    SignedLabels,
    #[error("column {column:?} holds labels or weights, so it cannot be a feature; take it out of --columns")]
    ReservedColumn { column: String },
    #[error(
        "no column is left to use as a feature; skipped: {skipped}; \
         use categories and dates with --mixed, or name the features with --columns"
    )]
    NoFeatures { skipped: String },
    #[error(
        "{place}, column {column:?}: {value:?} is not a number; \
         correct it, declare it with --missing, or leave the column out with --ignore"
    )]
    NotANumber { place: Place, column: String, value: String },
    #[error(
        "{place}, column {column:?}: {value:?} is not {expected}; correct it, or declare it with --missing"
    )]
    NotADate { place: Place, column: String, value: String, expected: &'static str },
    #[error(
        "{place}, column {column:?}: {value:?} could start with the day or with the month; \
         say which with --day-first or --month-first"
    )]
    AmbiguousDate { place: Place, column: String, value: String },
    #[error(
        "column {column:?} has dates with the month first and with the day first, as {examples}; correct them"
    )]
    MixedDates { column: String, examples: String },
    #[error(
        "column {column:?} has too many different values to hold categories; take it out of --categories"
    )]
    TooManyCategories { column: String },
    #[error(
        "{place}, column {column:?}: the list has {found} values where others have {expected}; \
         correct it, or leave the column out with --ignore"
    )]
    RaggedList { place: Place, column: String, found: usize, expected: usize },

    #[error(
        "cannot tell which format to write to {}; end its name in .csv, .tsv, .csv.gz, .tsv.gz, .parquet or .npy",
        path.display()
    )]
    UnknownOutputFormat { path: PathBuf },
    #[error("a .npy file holds only numbers, but column {column:?} has {value:?}; write .csv or .parquet")]
    TextInNpy { column: String, value: String },
    #[error("the new column {column:?} has {found} values for {expected} rows")]
    WrongLength { column: String, found: usize, expected: usize },

    /// A model file is foreign, damaged or too new.
    #[error(transparent)]
    ModelFile(tepui_model::Error),
    /// The model's fields do not fit together, loading it was cancelled, or memory is short.
    #[error(transparent)]
    Model(#[from] tepui::Error),
}

impl From<tepui_model::Error> for Error {
    fn from(error: tepui_model::Error) -> Self {
        match error {
            tepui_model::Error::Read { path, cause } => Self::Read { path, cause },
            tepui_model::Error::Write { path, cause } => Self::Write { path, cause },
            tepui_model::Error::Cancelled => Self::Cancelled,
            tepui_model::Error::Model(error) => Self::Model(error),
            error => Self::ModelFile(error),
        }
    }
}

impl Error {
    /// For `map_err`.
    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Read { path: path.to_owned(), cause }
    }

    /// For `map_err`.
    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| match cause.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Write { path: path.to_owned(), cause },
        }
    }

    /// Names the file, among several, whose content is at fault.
    pub(crate) fn in_part(self, file: &str) -> Self {
        match self {
            Self::Read { .. } | Self::Write { .. } | Self::BadOption { .. } => self,
            _ => Self::InPart { file: file.to_owned(), cause: Box::new(self) },
        }
    }

    /// Wraps the complaint of a format's library, for `map_err`.
    pub(crate) fn malformed<E: fmt::Display>(format: &'static str) -> impl Fn(E) -> Self {
        move |cause| Self::Malformed { format, cause: cause.to_string().replace(['\r', '\n'], " ") }
    }
}

/// As much of a cell or line as fits in a message.
pub(crate) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    let text = crate::undecoded::readable(text.trim());
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}

/// As much of a list as fits in a message.
pub(crate) fn listing(items: impl IntoIterator<Item: fmt::Display>) -> String {
    const LONGEST: usize = 12;
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(LONGEST).map(|item| item.to_string()).collect();
    let shown = shown.join(", ").replace(['\r', '\n'], " ");
    match items.count() {
        0 => shown,
        rest => format!("{shown} and {rest} more"),
    }
}
