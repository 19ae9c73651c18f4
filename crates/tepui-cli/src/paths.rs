//! The paths that name the table.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use clap::Args;
use tepui_io::Files;

use crate::failure::is_standard;
use crate::{Failure, Result};

/// As a path, it is what messages call the table.
#[derive(Args)]
pub struct TablePaths {
    /// The table: CSV, TSV, Parquet, Arrow, .npy, .npz, safetensors, .xlsx or ARFF, plain or gzipped; or a
    /// folder, a pattern or several files with the same columns; - is standard input
    #[arg(id = "file", value_name = "FILE", required = true, help_heading = None)]
    pub given: Vec<PathBuf>,
    #[arg(skip)]
    name: OnceLock<PathBuf>,
    #[arg(skip)]
    files: OnceLock<Files>,
}

impl TablePaths {
    /// Folders are listed once, so that every pass reads the same files.
    pub fn files(&self) -> Result<&Files> {
        if let Some(files) = self.files.get() {
            return Ok(files);
        }
        let files = Files::find(&self.given).map_err(Failure::of_file(self))?;
        Ok(self.files.get_or_init(|| files))
    }

    /// A file beside the table, unless that is several paths, a pattern or standard input.
    pub fn beside(&self, ending: &str) -> Option<PathBuf> {
        let [path] = &self.given[..] else { return None };
        if is_standard(path) || (!path.exists() && self.files().ok()?.paths().ne([path])) {
            return None;
        }
        let path = if path.file_name().is_some() { path.clone() } else { path.canonicalize().ok()? };
        let mut name = path.file_name()?.to_owned();
        name.push(ending);
        Some(path.with_file_name(name))
    }
}

impl Deref for TablePaths {
    type Target = Path;

    fn deref(&self) -> &Path {
        self.name.get_or_init(|| match &self.given[..] {
            [first, rest @ ..] if !rest.is_empty() => {
                format!("{} and {} more", first.display(), rest.len()).into()
            }
            one => one.iter().collect(),
        })
    }
}
