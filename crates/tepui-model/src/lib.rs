//! The model file of tepui, which Rust, Python and the command line share.
//!
//! A program that only loads a model and applies it needs this crate and `tepui`, and none of the table formats of `tepui-io`.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod chain;
mod container;
mod draft;
mod error;
mod file;
mod info;

pub use container::FORMAT_VERSION;
pub use draft::Draft;
pub use error::{Error, Result};
pub use file::ModelFile;
pub use info::{GroupNames, ModelInfo};
