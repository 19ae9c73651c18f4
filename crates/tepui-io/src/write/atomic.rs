//! Files that appear whole or not at all.

use std::fs::File;
use std::path::Path;

use tepui_model::Draft;

use crate::{Error, Result};

/// Lets `fill` write a temporary file beside `path`, which takes its place only if `fill` succeeds.
///
/// An error or a panic removes the temporary file. A replaced file keeps its permissions, and a
/// symbolic link is followed.
pub fn write_atomically<E: From<Error>>(
    path: &Path,
    fill: impl FnOnce(&mut File) -> Result<(), E>,
) -> Result<(), E> {
    let mut draft = Draft::new(path).map_err(Error::writing(path))?;
    fill(draft.file())?;
    Ok(draft.commit().map_err(Error::writing(path))?)
}

/// Fails if [`write_atomically`] could not start on `path`, and leaves nothing behind.
pub fn check_writable(path: &Path) -> Result<()> {
    Draft::new(path).map(drop).map_err(Error::writing(path))
}
