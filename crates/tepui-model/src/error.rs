//! Why a model could not be saved or loaded.

use std::io;
use std::path::PathBuf;

/// The result of saving or loading a model.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a model could not be saved or loaded. A message about a file's content leaves out its name.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
#[non_exhaustive]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("cancelled")]
    Cancelled,
    #[error("not a tepui model file; make one with --save, or with save() in Python")]
    NotAModel,
    #[error(
        "the model file is truncated: its {length} bytes are not what its header promises; copy or save it again"
    )]
    TruncatedModel { length: usize },
    #[error("the model file is damaged: {cause}; copy or save it again")]
    DamagedModel { cause: String },
    #[error("the model file has format version {found}, and this tepui reads up to {known}; upgrade tepui")]
    NewerModel { found: u64, known: u64 },
    /// The model's fields do not fit together, loading it was cancelled, or memory is short.
    #[error(transparent)]
    Model(#[from] tepui::Error),
}
