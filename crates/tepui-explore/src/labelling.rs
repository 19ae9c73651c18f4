//! The labels and pairs that are made in the page: their history, and the file that they are saved in.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use serde::Deserialize;
use tepui::{Constraints, Guidance};
use tepui_io::{Annotations, Classes, LabelFormat};

use crate::{Error, Result};

const MAX_LABEL_LETTERS: usize = 200;

/// All that is known about the rows at one moment: what they came with, and what was added.
#[derive(Default)]
pub struct Known {
    /// The labels that `labels` stand for.
    pub classes: Classes,
    /// A class for each row, or -1.
    pub labels: Vec<i32>,
    /// Must-link and cannot-link pairs.
    pub pairs: Constraints,
    /// Whether any of it is in the label file.
    pub is_annotated: bool,
}

impl Known {
    /// The same for the core.
    pub fn guidance(&self) -> Guidance<'_> {
        let labels = (!self.classes.is_empty()).then_some(&self.labels[..]);
        Guidance { labels, constraints: (!self.pairs.is_empty()).then_some(&self.pairs) }
    }
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Edit {
    Label {
        rows: Vec<usize>,
        label: String,
    },
    Link {
        rows: [usize; 2],
        together: bool,
    },
    /// Takes away the rows' labels, and the pairs that were added to them.
    Clear {
        rows: Vec<usize>,
    },
    Undo,
    Redo,
}

/// New entries for some rows, where `None` removes the entry, and all the new pairs.
#[derive(Clone)]
struct Change {
    labels: Vec<(usize, Option<Option<Arc<str>>>)>,
    pairs: Constraints,
}

pub struct Labelling {
    given: Known,
    format: LabelFormat,
    added: Annotations,
    pub known: Arc<Known>,
    undo: Vec<Change>,
    redo: Vec<Change>,
    /// The label file, and how it was when it was last read or written.
    file: Option<(PathBuf, Stamp)>,
}

type Stamp = Option<(SystemTime, u64)>;

impl Labelling {
    /// Goes on from the label file, if it exists.
    pub fn new(given: Known, format: LabelFormat, path: Option<PathBuf>) -> Result<Self> {
        let (added, known, undo, redo) = Default::default();
        let file = path.map(|path| (path.clone(), stamp(&path)));
        let mut labelling = Self { given, format, added, known, undo, redo, file };
        labelling.known = labelling.merged()?.into();
        if let Some((path, Some(_))) = &labelling.file {
            let blame = |problem: String| Error::LabelFile { path: path.clone(), problem };
            let read = Annotations::read(path, labelling.given.labels.len(), &labelling.format);
            labelling.added = read.map_err(|error| blame(error.to_string()))?;
            labelling.known = labelling.merged().map_err(|error| blame(error.to_string()))?.into();
        }
        Ok(labelling)
    }

    pub fn path(&self) -> Option<&Path> {
        self.file.as_ref().map(|file| &*file.0)
    }

    /// Whether there is anything to undo, and to redo.
    pub fn history(&self) -> (bool, bool) {
        (!self.undo.is_empty(), !self.redo.is_empty())
    }

    /// Makes an edit and saves it, or else changes nothing.
    pub fn edit(&mut self, edit: &Edit) -> Result<()> {
        let Some(change) = self.change_for(edit)? else { return Ok(()) };
        let reverse = self.apply(change);
        match self.merged().and_then(|known| self.save().map(|()| known)) {
            Ok(known) => self.known = known.into(),
            Err(error) => {
                self.apply(reverse);
                return Err(error);
            }
        }
        match edit {
            Edit::Undo => self.redo.extend(self.undo.pop().and(Some(reverse))),
            Edit::Redo => self.undo.extend(self.redo.pop().and(Some(reverse))),
            _ => {
                self.undo.push(reverse);
                self.redo.clear();
            }
        }
        Ok(())
    }

    fn change_for(&self, edit: &Edit) -> Result<Option<Change>> {
        let mut pairs = self.added.pairs.clone();
        let mut keep_pairs = |keep: &dyn Fn(usize, usize) -> bool| {
            pairs.must_link.retain(|&(a, b)| keep(a, b));
            pairs.cannot_link.retain(|&(a, b)| keep(a, b));
        };
        let labels = match edit {
            Edit::Undo => return Ok(self.undo.last().cloned()),
            Edit::Redo => return Ok(self.redo.last().cloned()),
            Edit::Label { rows, label } => {
                let label = Some(checked(label, &self.format)?);
                self.distinct(rows)?.into_iter().map(|row| (row, Some(label.clone()))).collect()
            }
            Edit::Clear { rows } => {
                let rows = self.distinct(rows)?;
                keep_pairs(&|a, b| rows.binary_search(&a).or(rows.binary_search(&b)).is_err());
                rows.iter().map(|&row| (row, (self.given.labels[row] >= 0).then_some(None))).collect()
            }
            Edit::Link { rows, together } => {
                let [first, second] = self.distinct(rows)?[..] else {
                    return Err(Error::Refused("a pair needs two different rows".to_owned()));
                };
                keep_pairs(&|a, b| (a.min(b), a.max(b)) != (first, second));
                if *together { &mut pairs.must_link } else { &mut pairs.cannot_link }.push((first, second));
                Vec::new()
            }
        };
        Ok(Some(Change { labels, pairs }))
    }

    /// The rows once each, ascending.
    fn distinct(&self, rows: &[usize]) -> Result<Vec<usize>> {
        let mut rows = rows.to_vec();
        rows.sort_unstable();
        rows.dedup();
        rows.last().map_or(Ok(()), |&last| check_row(last, self.given.labels.len()))?;
        Ok(rows)
    }

    /// Returns the change that reverses this one.
    fn apply(&mut self, Change { mut labels, pairs }: Change) -> Change {
        for (row, entry) in &mut labels {
            *entry = match entry.take() {
                Some(label) => self.added.labels.insert(*row, label),
                None => self.added.labels.remove(row),
            };
        }
        Change { labels, pairs: std::mem::replace(&mut self.added.pairs, pairs) }
    }

    fn merged(&self) -> Result<Known> {
        let (classes, labels) = self.added.labels_over(&self.given.classes, self.given.labels.clone());
        let (pairs, is_annotated) = (self.added.pairs_after(&self.given.pairs), !self.added.is_empty());
        let known = Known { classes, labels, pairs, is_annotated };
        known.guidance().check(known.labels.len())?;
        Ok(known)
    }

    fn save(&mut self) -> Result<()> {
        let Some((path, seen)) = &mut self.file else { return Ok(()) };
        if stamp(path).is_some_and(|now| Some(now) != *seen) {
            let problem = "another program has changed it; start the explorer again to go on from there";
            return Err(Error::LabelFile { path: path.clone(), problem: problem.to_owned() });
        }
        self.added.write(path)?;
        *seen = stamp(path);
        Ok(())
    }
}

pub fn check_row(row: usize, n_rows: usize) -> Result<()> {
    if row >= n_rows {
        return Err(Error::Refused(format!("there is no row {row}; the rows are 0 to {}", n_rows - 1)));
    }
    Ok(())
}

fn checked(label: &str, format: &LabelFormat) -> Result<Arc<str>> {
    let problem = match format.typed(label) {
        None => format!("a label cannot be empty or mean unknown, as {label:?} does"),
        Some(label) if label.contains(char::is_control) => "a label must be one line of text".to_owned(),
        Some(label) if label.chars().count() > MAX_LABEL_LETTERS => {
            format!("a label has at most {MAX_LABEL_LETTERS} characters")
        }
        Some(label) => return Ok(label),
    };
    Err(Error::Refused(problem))
}

fn stamp(path: &Path) -> Stamp {
    let found = fs::metadata(path).ok()?;
    Some((found.modified().ok()?, found.len()))
}
