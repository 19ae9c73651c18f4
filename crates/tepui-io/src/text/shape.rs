//! What a table's rows look like, and how other lines differ from them.

use crate::notation::{Notation, is_any_of, is_censored, looks_numeric};

#[derive(Default)]
pub(super) struct Shape {
    pub width: usize,
    /// The columns that mostly hold numbers.
    pub numeric: Vec<usize>,
    pub notation: Notation,
}

/// What a line is, judged by itself.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Row,
    Blank,
    Comment,
    /// Dashes or equals signs.
    Rule,
    /// Prose or a setting, which a title or a footer may be.
    Note,
    Total,
    /// A row, unless it belongs to the note above it.
    Doubtful,
    Ragged,
}

impl Shape {
    pub fn is_word(&self, cell: &str) -> bool {
        self.notation.number(cell).is_none() && !looks_numeric(cell) && cell != "[]"
    }

    /// A word that does not stand for a measurement, as `<LOD` does.
    pub fn is_name(&self, cell: &str) -> bool {
        self.is_word(cell) && !is_censored(cell)
    }

    /// How many words, how many names and how many numbers a line has in the numeric columns.
    pub fn count(&self, cells: &[impl AsRef<str>]) -> [usize; 3] {
        let count = |test: &dyn Fn(&str) -> bool| {
            self.numeric.iter().filter(|&&at| cells.get(at).is_some_and(|cell| test(cell.as_ref()))).count()
        };
        [count(&|cell| self.is_word(cell)), count(&|cell| self.is_name(cell)), count(&looks_numeric)]
    }

    /// `cells` are trimmed.
    pub fn kind(&self, cells: &[impl AsRef<str>]) -> Kind {
        let filled = || cells.iter().map(AsRef::as_ref).filter(|cell| !cell.is_empty());
        let fits = cells.len() == self.width;
        let Some(first) = filled().next() else { return if fits { Kind::Doubtful } else { Kind::Blank } };
        let [words, names, numbers] = self.count(cells);
        let is_marked = first == "#" || first.starts_with("# ") || first.starts_with("##");
        let is_prose = self.is_name(first) && first.contains(char::is_alphabetic);
        let is_setting = first.ends_with(':') || filled().take(2).any(|cell| cell.contains('='));
        let is_unlike_rows = match fits {
            true => names > 0 && (numbers == 0 || is_setting),
            false => self.numeric.first() == Some(&0) || is_setting || !filled().any(looks_numeric),
        };
        let is_drawn = |cell: &str| cell.chars().all(|letter| "-=+:| ".contains(letter));
        if cells[0].as_ref().starts_with('#') && (!fits || (is_marked && words > 0)) {
            Kind::Comment
        } else if filled().all(is_drawn) && filled().any(|cell| self.is_word(cell) && cell.len() > 2) {
            Kind::Rule
        } else if fits && is_total(first) {
            Kind::Total
        } else if is_prose && is_unlike_rows {
            Kind::Note
        } else if !fits {
            Kind::Ragged
        } else if words > 0 || (is_prose && self.width > 1 && filled().count() == 1) {
            Kind::Doubtful
        } else {
            Kind::Row
        }
    }
}

#[inline]
pub(super) fn is_total(cell: &str) -> bool {
    is_any_of(cell, &["total", "totals", "total:", "grand total"])
}
