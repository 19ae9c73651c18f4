//! What a reader assumed or passed over, for the user to see.

use std::fmt;
use std::ops::Range;

use crate::text::Source;
use crate::{Place, undecoded};

/// A stream may have comments without end, so only so many lines are kept.
const LISTED_LINES: usize = 10_000;

/// What a reader has to say about a file, besides its rows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Remarks {
    /// What was assumed, each with the option that overrides it.
    pub notes: Vec<String>,
    /// The first 10,000 lines that were passed over, in order.
    pub passed_over: Vec<PassedLine>,
    /// The number of all such lines.
    pub n_passed_over: usize,
}

/// A line that is neither the header nor a row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PassedLine {
    /// Where it is.
    pub place: Place,
    /// What it was taken for.
    pub reason: Reason,
    /// The whole line.
    pub text: String,
}

/// What a line that is no row was taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// A title, a comment or the table's size.
    AboveTable,
    /// The units under the header.
    Units,
    /// Dashes.
    Rule,
    /// A comment among the rows.
    Comment,
    /// The header again.
    RepeatedHeader,
    /// A last row called `Total`.
    Total,
    /// A note below the table, or the title of its next block.
    BelowTable,
}

impl Reason {
    /// How to make a row of such a line, if it could be one.
    pub fn remedy(self) -> Option<&'static str> {
        match self {
            Self::Units => Some("if these are missing values, name them with --missing"),
            Self::Total | Self::BelowTable => Some("--no-footer keeps such lines as rows"),
            _ => None,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::AboveTable => "above the table",
            Self::Units => "units",
            Self::Rule => "rule",
            Self::Comment => "comment",
            Self::RepeatedHeader => "repeated header",
            Self::Total => "totals",
            Self::BelowTable => "below the table",
        })
    }
}

impl Remarks {
    /// Adds these records, which are in order.
    pub(crate) fn pass_over(
        &mut self,
        source: &Source,
        records: impl Iterator<Item = (Range<usize>, Reason)>,
    ) {
        let mut place = source.places();
        for (span, reason) in records {
            if self.n_passed_over < LISTED_LINES {
                let text = undecoded::readable(source.record(&span));
                self.passed_over.push(PassedLine { place: place(span.start), reason, text });
            }
            self.n_passed_over += 1;
        }
    }

    /// Adds those of one of several files. A note that an earlier file had is not repeated.
    pub(crate) fn add_file(&mut self, file: &std::sync::Arc<str>, own: &Self) {
        for note in &own.notes {
            if !self.notes.iter().any(|known| known.ends_with(note)) {
                self.notes.push(format!("{file}: {note}"));
            }
        }
        let lines = own.passed_over.iter().take(LISTED_LINES - self.passed_over.len());
        self.passed_over.extend(
            lines.map(|line| PassedLine { place: line.place.clone().of(Some(file)), ..line.clone() }),
        );
        self.n_passed_over += own.n_passed_over;
    }
}
