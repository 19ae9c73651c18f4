//! Tables in and out for the `tepui` command line, and the [`ModelFile`] that it shares with Python.
//!
//! A [`Table`] keeps a file's rows as they came. [`Table::features`] takes a numeric matrix from it,
//! and an [`Output`] writes the same rows back with [`NewColumn`]s beside them.
//!
//! A file larger than memory comes as [`Batches`] of tables. A [`Survey`] chooses the features for all of
//! them, and a [`Writer`] takes them one by one.
//!
//! ```
//! use std::sync::atomic::AtomicBool;
//! use tepui_io::{Matrix, NewColumn, Output, ReadOptions, Selection, Table};
//!
//! let table = Table::from_bytes("name;x\nash;1,5\nelm;2,5\n".into(), &ReadOptions::default())?;
//! let features = table.features(&Selection::default())?;
//! assert_eq!(features.matrix, Matrix::F64(vec![1.5, 2.5]));
//! assert_eq!(features.skipped[0].to_string(), "name (text)");
//!
//! let cancelled = AtomicBool::new(false);
//! Output::stdout().write(&table, &[NewColumn::integers("cluster", [0, -1])], &cancelled)?;
//! # Ok::<(), tepui_io::Error>(())
//! ```
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod added;
mod annotations;
mod cells;
mod classes;
mod dates;
mod declared;
mod error;
mod features;
pub mod groups;
mod labels;
mod limits;

mod names;
mod notation;
mod options;
mod part;
mod read;
mod remarks;
pub mod results;
mod table;
mod text;
mod typed;
mod undecoded;
mod vectors;
mod write;

pub use annotations::{Annotations, LabelFormat};
pub use classes::Classes;
pub use dates::format_date;
pub use error::{Error, Place, Result};
pub use features::{Choice, Features, Matrix, Mixing, Readings, Selection, SkipReason, Skipped, Survey};
pub use labels::Unknown;
pub use limits::{MAX_COLUMNS, MAX_LINE_BYTES};
pub use options::{BatchSize, DecimalMark, ReadOptions, Separator};
pub use read::{Batches, Files, is_panic_contained};
pub use remarks::{PassedLine, Reason, Remarks};
pub use table::Table;
pub use tepui_model::{GroupNames, ModelFile, ModelInfo};
pub use write::{ColumnValues, NewColumn, Output, Writer, check_writable, write_atomically};

/// The manual's Rust examples, which need both crates.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;
