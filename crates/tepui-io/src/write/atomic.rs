//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

use crate::{Error, Result};

/// Lets `fill` write a temporary file beside `path`, which takes its place only if `fill` succeeds.
///
/// An error or a panic removes the temporary file. A replaced file keeps its permissions, and a
/// symbolic link is followed.
pub fn write_atomically<E: From<Error>>(
    path: &Path,
    fill: impl FnOnce(&mut File) -> Result<(), E>,
) -> Result<(), E> {
    let mut draft = Draft::new(path)?;
    fill(draft.file.as_file_mut())?;
    Ok(draft.commit()?)
}

/// Fails if [`write_atomically`] could not start on `path`, and leaves nothing behind.
pub fn check_writable(path: &Path) -> Result<()> {
    Draft::new(path).map(drop)
}

/// A temporary file that is removed unless it is committed.
pub(super) struct Draft {
    pub file: NamedTempFile,
    path: PathBuf,
    target: PathBuf,
}

impl Draft {
    pub fn new(path: &Path) -> Result<Self> {
        let (file, target) = draft_for(path).map_err(Error::writing(path))?;
        Ok(Self { file, path: path.to_owned(), target })
    }

    pub fn commit(self) -> Result<()> {
        self.file.persist(self.target).map(drop).map_err(|failure| Error::writing(&self.path)(failure.error))
    }
}

/// A temporary file, and the real path that it is to replace.
fn draft_for(path: &Path) -> io::Result<(NamedTempFile, PathBuf)> {
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let existing = fs::metadata(&target).ok();
    let folder = target.parent().unwrap_or(&target);
    match &existing {
        Some(found) if found.is_dir() => return Err(io::Error::other("it is a folder")),
        Some(found) if !found.is_file() => return Err(io::Error::other("it is not a regular file")),
        Some(found) if found.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        None if !folder.is_dir() => return Err(io::Error::other("its folder does not exist")),
        _ => {}
    }
    // Made like any other file, since a temporary file would be private to its owner.
    let draft = Builder::new().prefix(".tepui-").make_in(folder, |draft| File::create_new(draft))?;
    if let Some(found) = existing {
        draft.as_file().set_permissions(found.permissions())?;
    }
    Ok((draft, target))
}
