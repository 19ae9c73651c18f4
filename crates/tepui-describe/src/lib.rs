//! What sets each cluster apart: its columns in their own units, its words, and its place and time.
//!
//! ```
//! use tepui::job::Kind;
//! use tepui_describe::{Clusters, Columns, Rows};
//!
//! let ages = Vec::from_iter((0..40).map(|row| if row < 20 { 25.0 } else { 60.0 }));
//! let labels = Vec::from_iter((0..40).map(|row| row / 20));
//! let columns = Columns { names: &["age".into()], kinds: &[Kind::Number], values: ages[..].into() };
//! let rows = Rows { columns: Some(columns), ..Rows::default() };
//! let description = rows.describe(&[Clusters { labels: &labels, ..Clusters::default() }], &Default::default())?;
//! assert_eq!(description.lines[0].name, "low age");
//! assert_eq!(description.lines[0].contrasts[0].to_string(), "age 25 against 60");
//! # Ok::<(), tepui::Error>(())
//! ```
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod contrasts;
mod describe;
mod keywords;
mod members;
mod output;
mod phrases;
mod places;
mod subject;

pub use contrasts::{Columns, Contrast};
pub use describe::{Clusters, Description, Line, Rows, Times};
pub use places::{Extent, Place};
pub use subject::{Detail, Subject};
