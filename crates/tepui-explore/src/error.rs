//! The one error type of the crate.

use std::path::PathBuf;

/// Why the explorer could not start, or could not answer. Each message is one line.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The core refused.
    #[error(transparent)]
    Core(#[from] tepui::Error),
    /// A table could not be read or written.
    #[error(transparent)]
    Table(#[from] tepui_io::Error),
    /// The label file cannot be used.
    #[error("{}: {problem}", path.display())]
    LabelFile {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },
    /// The server could not start.
    #[error("cannot listen on port {port}: {cause}")]
    Listen {
        /// The port that was asked for.
        port: u16,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The question makes no sense for these rows.
    #[error("{0}")]
    Refused(String),
}

/// The result of any fallible step.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// Takes the core's errors out, for a caller that has its own words for them.
    pub fn apart<T>(result: Result<T>) -> tepui::Result<Result<T>> {
        match result {
            Err(Self::Core(error)) => Err(error),
            other => Ok(other),
        }
    }
}
