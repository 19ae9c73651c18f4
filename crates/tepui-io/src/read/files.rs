//! The files that folders, patterns and lists of paths stand for.

use std::io;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use walkdir::{DirEntry, WalkDir};

use crate::error::listing;
use crate::{Error, Result};

/// What lies beside the parts in a folder, by the end of its name.
const NO_TABLES: [&str; 7] = ["crc", "html", "json", "md", "tepui", "yaml", "yml"];

/// The files that make one table, in the order of their rows.
#[derive(Clone, Debug)]
pub struct Files {
    pub(super) parts: Vec<PartFile>,
    /// Whether they are anything but one file that was named.
    pub(super) are_parts: bool,
    pub(super) notes: Vec<String>,
}

#[derive(Clone, Debug)]
pub(super) struct PartFile {
    pub path: PathBuf,
    /// The columns that Hive's layout keeps in the names of folders, such as `year=2024`.
    pub partition: Vec<(String, Option<String>)>,
}

impl Files {
    /// Each path is a file, a folder, a pattern such as `part-*.csv`, or alone `-` for standard input.
    pub fn find(paths: &[impl AsRef<Path>]) -> Result<Self> {
        let mut files = Self { parts: Vec::new(), are_parts: paths.len() != 1, notes: Vec::new() };
        for path in paths.iter().map(AsRef::as_ref) {
            let pattern = path.to_str().filter(|text| text.contains(['*', '?', '[']) && !path.exists());
            let options =
                glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
            let Some(matches) = pattern.and_then(|pattern| glob::glob_with(pattern, options).ok()) else {
                files.add(path)?;
                continue;
            };
            let matches = matches.collect::<Result<Vec<_>, _>>();
            let mut matches = matches.map_err(|error| Error::reading(path)(error.into()))?;
            if matches.is_empty() {
                return Err(Error::reading(path)(io::Error::other("no file matches this pattern")));
            }
            matches.sort_by_cached_key(|path| natural_order(path));
            files.are_parts = true;
            matches.iter().try_for_each(|path| files.add(path))?;
        }
        for path in files.paths().filter(|_| files.are_parts) {
            if path == Path::new("-") || !path.metadata().map_err(Error::reading(path))?.is_file() {
                return Err(Error::reading(path)(io::Error::other("a pipe cannot be one of several files")));
            }
        }
        if files.parts.is_empty() { Err(Error::Empty) } else { Ok(files) }
    }

    /// The path of each file.
    pub fn paths(&self) -> impl ExactSizeIterator<Item = &Path> {
        self.parts.iter().map(|part| &*part.path)
    }

    fn add(&mut self, path: &Path) -> Result<()> {
        if !path.is_dir() || path == Path::new("-") {
            self.parts.push(PartFile { path: path.to_owned(), partition: Vec::new() });
            return Ok(());
        } else if path.join("_delta_log").is_dir() {
            let what = "a Delta table, whose folder also holds deleted rows,".to_owned();
            return Err(Error::Unsupported { what, fix: "export it to Parquet" });
        }
        // Hugging Face keeps copies of the rows in files called cache-*.arrow.
        let is_visible = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_cache = name.starts_with("cache-") && name.ends_with(".arrow");
            entry.depth() == 0 || name.contains('=') || !(name.starts_with(['.', '_']) || is_cache)
        };
        let entries = WalkDir::new(path).follow_links(true).into_iter().filter_entry(is_visible);
        let entries =
            entries.collect::<Result<Vec<_>, _>>().map_err(|error| Error::reading(path)(error.into()))?;
        let mut found = Vec::from_iter(
            entries.into_iter().filter(|entry| !entry.file_type().is_dir()).map(DirEntry::into_path),
        );
        found.sort_by_cached_key(|path| natural_order(path));
        let is_other =
            |file: &PathBuf| file.extension().is_some_and(|end| NO_TABLES.iter().any(|known| end == *known));
        let (others, tables): (Vec<_>, Vec<_>) = found.into_iter().partition(is_other);
        if tables.is_empty() {
            return Err(Error::reading(path)(io::Error::other("the folder holds no table")));
        } else if !others.is_empty() {
            self.notes.push(format!("passed over {}", listing(others.iter().map(|file| file.display()))));
        }
        let part = |file: PathBuf| PartFile { partition: partition(path, &file), path: file };
        self.parts.extend(tables.into_iter().map(part));
        self.are_parts = true;
        Ok(())
    }
}

fn partition(folder: &Path, file: &Path) -> Vec<(String, Option<String>)> {
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let between = file.strip_prefix(folder).ok().and_then(Path::parent).into_iter().flatten();
    let pairs = between.filter_map(|name| name.to_str()?.split_once('='));
    pairs
        .map(|(key, value)| (decoded(key), (value != "__HIVE_DEFAULT_PARTITION__").then(|| decoded(value))))
        .collect()
}

/// A key that puts `part.2` before `part.10`.
fn natural_order(path: &Path) -> Vec<(usize, Vec<u8>)> {
    let runs = path.as_os_str().as_encoded_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run.to_vec())).collect()
}
