//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

/// A temporary file that takes the place of another when it is committed, and is removed otherwise.
///
/// A replaced file keeps its permissions, and a symbolic link is followed.
#[derive(Debug)]
pub struct Draft {
    file: NamedTempFile,
    target: PathBuf,
}

impl Draft {
    /// Starts an empty file beside `path`.
    pub fn new(path: &Path) -> io::Result<Self> {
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
        Ok(Self { file: draft, target })
    }

    /// The file to write to.
    pub fn file(&mut self) -> &mut File {
        self.file.as_file_mut()
    }

    /// Where the temporary file is.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Puts the file in its place.
    pub fn commit(self) -> io::Result<()> {
        self.file.persist(self.target).map(drop).map_err(|failure| failure.error)
    }
}
