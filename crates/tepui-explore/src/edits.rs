//! The edits that the page can ask for: what each changes, what it is called, and which are refused.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::Deserialize;
use tepui::{Constraints, Guidance};
use ts_rs::TS;

use crate::labelling::{Labelling, check_row};
use crate::{Error, Known, Result};

const MAX_LABEL_LETTERS: usize = 200;
/// A summary names so many of the labels that were replaced.
const NAMED: usize = 3;

#[derive(Deserialize, TS)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Edit {
    Label {
        rows: Vec<usize>,
        label: String,
    },
    /// Takes away the rows' labels, and the pairs that were added to them.
    Clear {
        rows: Vec<usize>,
    },
    Link {
        rows: [usize; 2],
        together: bool,
    },
    Unlink {
        rows: [usize; 2],
    },
    /// Gives the rows of a class another label. One that is in use merges the two classes.
    Rename {
        class: String,
        label: String,
    },
    Delete {
        class: String,
    },
    /// `seen` is the revision that the page shows. It must be the last, or the page would undo what it has not seen.
    Undo {
        seen: Option<usize>,
    },
    Redo {
        seen: Option<usize>,
    },
}

/// New entries for some rows, where `None` removes the entry, and all the new pairs.
#[derive(Clone)]
pub struct Change {
    pub labels: Vec<(usize, Option<Option<Arc<str>>>)>,
    pub pairs: Constraints,
    /// What the edit did, for the user.
    pub summary: String,
}

impl Labelling {
    /// For any edit but undo and redo.
    pub fn change_for(&self, edit: &Edit) -> Result<Change> {
        let mut pairs = self.added.pairs.clone();
        let mut remove_pairs = |is_removed: &dyn Fn(usize, usize) -> bool| {
            pairs.must_link.retain(|&(a, b)| !is_removed(a, b));
            pairs.cannot_link.retain(|&(a, b)| !is_removed(a, b));
        };
        let labelled = |rows: &[usize], label: Arc<str>| {
            rows.iter().map(|&row| (row, Some(Some(label.clone())))).collect()
        };
        let cleared = |rows: &[usize]| {
            rows.iter().map(|&row| (row, (self.given.labels[row] >= 0).then_some(None))).collect()
        };
        let (labels, summary) = match edit {
            Edit::Label { rows, label } => {
                let (rows, label) = (self.distinct(rows)?, self.checked(label)?);
                let replaced = self
                    .labels_on(&rows, &label)
                    .map_or_else(String::new, |old| format!(", replacing {old}"));
                (
                    labelled(&rows, label.clone()),
                    format!("Labelled {} “{label}”{replaced}", counted(rows.len())),
                )
            }
            Edit::Clear { rows } => {
                let rows = self.distinct(rows)?;
                remove_pairs(&|a, b| rows.binary_search(&a).or(rows.binary_search(&b)).is_ok());
                let removed = self.labels_on(&rows, "").unwrap_or_else(|| "their pairs".to_owned());
                (cleared(&rows), format!("Unlabelled {}, removing {removed}", counted(rows.len())))
            }
            Edit::Rename { class, label } => {
                let (rows, label) = (self.rows_of(class)?, self.checked(label)?);
                let summary = match self.class_named(&label) {
                    Some(_) => format!("Merged “{class}” into “{label}”"),
                    None => format!("Renamed “{class}” to “{label}”"),
                };
                (labelled(&rows, label), summary)
            }
            Edit::Delete { class } => {
                let rows = self.rows_of(class)?;
                (cleared(&rows), format!("Deleted “{class}” from {}", counted(rows.len())))
            }
            &Edit::Link { rows, together } => {
                let (a, b) = self.pair(rows)?;
                if self.is_new_link((a, b), together)? {
                    if together { &mut pairs.must_link } else { &mut pairs.cannot_link }.push((a, b));
                }
                (Vec::new(), format!("Added a {} between rows {a} and {b}", kind(together)))
            }
            &Edit::Unlink { rows } => {
                let (a, b) = self.pair(rows)?;
                remove_pairs(&|x, y| (x.min(y), x.max(y)) == (a, b));
                (Vec::new(), format!("Removed the pair of rows {a} and {b}"))
            }
            Edit::Undo { .. } | Edit::Redo { .. } => unreachable!("their changes are in the history"),
        };
        Ok(Change { labels, pairs, summary })
    }

    /// Refuses a link that says the opposite of an earlier one, or of the two labels.
    fn is_new_link(&self, (a, b): (usize, usize), together: bool) -> Result<bool> {
        let Known { pairs, labels, classes, .. } = &*self.known;
        let is_linked = |together: bool| {
            let pairs = if together { &pairs.must_link } else { &pairs.cannot_link };
            pairs.contains(&(a, b)) || pairs.contains(&(b, a))
        };
        let problem = if is_linked(!together) {
            format!("rows {a} and {b} have a {} already; remove that pair first", kind(!together))
        } else if !together && labels[a] >= 0 && labels[a] == labels[b] {
            format!(
                "rows {a} and {b} are both labelled “{}”, so they cannot be kept apart",
                classes.text(labels[a])
            )
        } else {
            return Ok(!is_linked(together));
        };
        Err(Error::Refused(problem))
    }

    /// The commonest labels on these rows, apart from one, as in `3 “refund” and 1 “fee”`.
    fn labels_on(&self, rows: &[usize], except: &str) -> Option<String> {
        let (known, except, mut counts) =
            (&self.known, self.class_named(except), BTreeMap::<i32, usize>::new());
        let classes =
            rows.iter().map(|&row| known.labels[row]).filter(|&class| class >= 0 && Some(class) != except);
        classes.for_each(|class| *counts.entry(class).or_default() += 1);
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|entry| Reverse(entry.1));
        let rest: usize = counts.iter().skip(NAMED).map(|entry| entry.1).sum();
        let named = counts
            .iter()
            .take(NAMED)
            .map(|&(class, count)| format!("{count} “{}”", known.classes.text(class)));
        let mut parts = Vec::from_iter(named.chain((rest > 0).then(|| format!("{rest} more"))));
        let last = parts.pop()?;
        Some(if parts.is_empty() { last } else { format!("{} and {last}", parts.join(", ")) })
    }

    fn class_named(&self, name: &str) -> Option<i32> {
        (0..self.known.classes.len() as i32).find(|&class| self.known.classes.text(class) == name)
    }

    fn rows_of(&self, name: &str) -> Result<Vec<usize>> {
        let class =
            self.class_named(name).ok_or_else(|| Error::Refused(format!("there is no class “{name}”")))?;
        Ok((0..self.known.labels.len()).filter(|&row| self.known.labels[row] == class).collect())
    }

    /// The rows once each, ascending.
    fn distinct(&self, rows: &[usize]) -> Result<Vec<usize>> {
        let mut rows = rows.to_vec();
        rows.sort_unstable();
        rows.dedup();
        rows.last().map_or(Ok(()), |&last| check_row(last, self.given.labels.len()))?;
        Ok(rows)
    }

    fn pair(&self, rows: [usize; 2]) -> Result<(usize, usize)> {
        match self.distinct(&rows)?[..] {
            [first, second] => Ok((first, second)),
            _ => Err(Error::Refused("a pair needs two different rows".to_owned())),
        }
    }

    fn checked(&self, label: &str) -> Result<Arc<str>> {
        let problem = match self.format.typed(label) {
            None => format!("a label cannot be empty or mean unknown, as {label:?} does"),
            Some(label) if label.contains(char::is_control) => "a label must be one line of text".to_owned(),
            Some(label) if label.chars().count() > MAX_LABEL_LETTERS => {
                format!("a label has at most {MAX_LABEL_LETTERS} characters")
            }
            Some(label) => return Ok(label),
        };
        Err(Error::Refused(problem))
    }
}

/// Refuses an edit after which labels and must-links tie together two rows that a cannot-link parts. A file may hold
/// such a pair from before, and must not block every edit.
pub fn check_pairs(old: &Known, new: &Known) -> Result<()> {
    if parts_what_is_tied(new) && !parts_what_is_tied(old) {
        let problem =
            "that would put the two rows of a cannot-link in one class; remove the pair or a label first";
        return Err(Error::Refused(problem.to_owned()));
    }
    Ok(())
}

/// The core finds such a contradiction among pairs, so rows of one label are given to it as must-links.
fn parts_what_is_tied(known: &Known) -> bool {
    let (mut pairs, mut first_rows) = (known.pairs.clone(), HashMap::new());
    let rows = known.pairs.must_link.iter().chain(&known.pairs.cannot_link).flat_map(|&(a, b)| [a, b]);
    for row in rows.filter(|&row| known.labels[row] >= 0) {
        pairs.must_link.push((row, *first_rows.entry(known.labels[row]).or_insert(row)));
    }
    Guidance { labels: None, constraints: Some(&pairs) }.check(known.labels.len()).is_err()
}

fn kind(together: bool) -> &'static str {
    if together { "must-link" } else { "cannot-link" }
}

fn counted(rows: usize) -> String {
    format!("{rows} {}", if rows == 1 { "row" } else { "rows" })
}
