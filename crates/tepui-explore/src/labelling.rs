//! The labels and pairs that are made in the page: their history, and the file that they are saved in.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use serde::Serialize;
use tepui::{Constraints, Guidance};
use tepui_io::{Annotations, Classes, LabelFormat};
use ts_rs::TS;

use crate::edits::{Change, Edit, check_pairs};
use crate::{Error, Result};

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

/// Where the edits stand, each in a few words.
#[derive(Serialize, TS)]
pub struct History {
    revision: usize,
    /// What the last edit did.
    last: Option<String>,
    /// The edit that Undo would take back.
    undo: Option<String>,
    redo: Option<String>,
}

pub struct Labelling {
    pub given: Known,
    pub format: LabelFormat,
    pub added: Annotations,
    pub known: Arc<Known>,
    /// The number of edits so far.
    pub revision: usize,
    last: Option<String>,
    undo: Vec<Change>,
    redo: Vec<Change>,
    /// The label file, and how it was when it was last read or written.
    file: Option<(PathBuf, Stamp)>,
}

type Stamp = Option<(SystemTime, u64)>;

impl Labelling {
    /// Goes on from the label file, if it exists.
    pub fn new(given: Known, format: LabelFormat, path: Option<PathBuf>) -> Result<Self> {
        let (added, known, revision, last, undo, redo) = Default::default();
        let file = path.map(|path| (path.clone(), stamp(&path)));
        let mut labelling = Self { given, format, added, known, revision, last, undo, redo, file };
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

    pub fn history(&self) -> History {
        let [undo, redo] = [&self.undo, &self.redo].map(|changes| Some(changes.last()?.summary.clone()));
        History { revision: self.revision, last: self.last.clone(), undo, redo }
    }

    /// Makes an edit and saves it, or else changes nothing.
    pub fn edit(&mut self, edit: &Edit) -> Result<()> {
        let change = match *edit {
            Edit::Undo { seen: Some(seen) } | Edit::Redo { seen: Some(seen) } if seen != self.revision => {
                let problem =
                    "the labels were changed in another tab, so nothing was done; they are shown now";
                return Err(Error::Refused(problem.to_owned()));
            }
            Edit::Undo { .. } => self.undo.last().cloned(),
            Edit::Redo { .. } => self.redo.last().cloned(),
            _ => Some(self.change_for(edit)?),
        };
        let Some(change) = change else { return Ok(()) };
        let reverse = self.apply(change);
        match self.settle(matches!(edit, Edit::Undo { .. } | Edit::Redo { .. })) {
            Ok(Some(known)) => self.known = known.into(),
            unsettled => {
                self.apply(reverse);
                return unsettled.map(drop);
            }
        }
        self.revision += 1;
        let summary = &reverse.summary;
        self.last = Some(match edit {
            Edit::Undo { .. } => format!("Undone: {summary}"),
            Edit::Redo { .. } => format!("Redone: {summary}"),
            _ => summary.clone(),
        });
        match edit {
            Edit::Undo { .. } => self.redo.extend(self.undo.pop().and(Some(reverse))),
            Edit::Redo { .. } => self.undo.extend(self.redo.pop().and(Some(reverse))),
            _ => {
                self.undo.push(reverse);
                self.redo.clear();
            }
        }
        Ok(())
    }

    /// Checks and saves what has been applied. A new edit that changes nothing gives `None`, and so no step to undo.
    fn settle(&mut self, is_from_history: bool) -> Result<Option<Known>> {
        let (old, new) = (&self.known, self.merged()?);
        if !is_from_history {
            if new.labels == old.labels && new.classes.0 == old.classes.0 && new.pairs == old.pairs {
                return Ok(None);
            }
            check_pairs(old, &new)?;
        }
        self.save().map(|()| Some(new))
    }

    /// Returns the change that reverses this one.
    fn apply(&mut self, Change { mut labels, pairs, summary }: Change) -> Change {
        for (row, entry) in &mut labels {
            *entry = match entry.take() {
                Some(label) => self.added.labels.insert(*row, label),
                None => self.added.labels.remove(row),
            };
        }
        Change { labels, pairs: std::mem::replace(&mut self.added.pairs, pairs), summary }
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

fn stamp(path: &Path) -> Stamp {
    let found = fs::metadata(path).ok()?;
    Some((found.modified().ok()?, found.len()))
}
