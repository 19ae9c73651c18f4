//! Files that appear whole or not at all.

use std::io::Write;
use std::path::Path;

use tepui_model::Draft;

use crate::{Error, Result};

/// Writes a temporary file beside `path`, which takes its place once it is complete.
///
/// An error removes the temporary file. A replaced file keeps its permissions, and a symbolic link is followed.
pub fn write_atomically(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let mut draft = Draft::new(path).map_err(Error::writing(path))?;
    draft.file().write_all(content.as_ref()).and_then(|()| draft.commit()).map_err(Error::writing(path))
}

/// Fails if [`write_atomically`] could not start on `path`, and leaves nothing behind.
pub fn check_writable(path: &Path) -> Result<()> {
    Draft::new(path).map(drop).map_err(Error::writing(path))
}
