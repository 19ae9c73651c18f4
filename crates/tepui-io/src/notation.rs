//! How numbers, missing values and yes/no answers are spelled in a cell.

use crate::DecimalMark;
use crate::vectors::Vector;

/// Missing in any column.
const MISSING: [&str; 12] =
    ["", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N"];
/// Missing only where a number is expected, in any case: `-`, `Na` and `none` can be real classes.
const NO_NUMBER: [&str; 7] = ["-", "--", ".", "na", "n/a", "none", "null"];

/// A file's way of writing values.
#[derive(Clone, Debug, Default)]
pub(crate) struct Notation {
    pub decimal: DecimalMark,
    /// The user's own spellings of a missing value.
    pub missing: Vec<String>,
}

impl Notation {
    pub fn new(decimal: DecimalMark, missing: &[String]) -> Self {
        Self { decimal, missing: missing.iter().map(|word| word.trim().to_owned()).collect() }
    }

    pub fn is_missing(&self, cell: &str) -> bool {
        MISSING.contains(&cell.trim()) || self.is_declared_missing(cell)
    }

    /// The cell's number, NaN if it is missing, or `None` if it is a word.
    #[inline]
    pub fn number(&self, cell: &str) -> Option<f64> {
        if self.is_declared_missing(cell) {
            return Some(f64::NAN);
        }
        parse_number(cell, self.decimal).or_else(|| {
            let cell = cell.trim();
            let missing = self.is_missing(cell) || is_any_of(cell, &NO_NUMBER);
            missing.then_some(f64::NAN)
        })
    }

    /// The numbers that the user declared as missing.
    pub fn missing_numbers(&self) -> Vec<f64> {
        self.missing.iter().filter_map(|word| parse_number(word, self.decimal)).collect()
    }

    #[inline]
    pub fn is_declared_missing(&self, cell: &str) -> bool {
        self.missing.iter().any(|word| word == cell.trim())
    }
}

/// Whether a cell is a number with either decimal mark, or a list of numbers.
pub(crate) fn looks_numeric(cell: &str) -> bool {
    let number = parse_number(cell, DecimalMark::Point).or_else(|| parse_number(cell, DecimalMark::Comma));
    number.is_some_and(|number| !number.is_nan()) || Vector::of_text(cell).is_some()
}

/// Whether a word stands for a measurement that was out of range or failed, as `<LOD` and `#DIV/0!` do.
pub(crate) fn is_censored(word: &str) -> bool {
    word.starts_with(['<', '>', '≤', '≥'])
        || (word.starts_with('#') && word.ends_with(['!', '?']))
        || is_any_of(word, &["nd", "n.d.", "bdl", "lod", "loq"])
}

/// 1 for a yes and 0 for a no.
pub(crate) fn parse_yes_no(cell: &str) -> Option<f64> {
    let yes = is_any_of(cell.trim(), &["y", "yes", "t", "true"]);
    (yes || is_any_of(cell.trim(), &["n", "no", "f", "false"])).then_some(f64::from(yes))
}

pub(crate) fn is_any_of(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

#[inline]
pub(crate) fn parse_number(cell: &str, decimal: DecimalMark) -> Option<f64> {
    parse_plain(cell, decimal).or_else(|| parse_formatted(cell.trim(), decimal))
}

#[inline]
fn parse_plain(text: &str, decimal: DecimalMark) -> Option<f64> {
    if decimal == DecimalMark::Point {
        return fast_float2::parse(text).ok();
    }
    let mut buffer = [0; 64];
    let respelled = buffer.get_mut(..text.len())?;
    for (to, from) in respelled.iter_mut().zip(text.bytes()) {
        *to = match from {
            b',' => b'.',
            b'.' => return None,
            other => other,
        };
    }
    fast_float2::parse(respelled).ok()
}

/// A number as typeset for people: with a true minus sign, or with its thousands grouped.
fn parse_formatted(text: &str, decimal: DecimalMark) -> Option<f64> {
    if let Some(number) = parse_plain(text, decimal) {
        return Some(number);
    }
    let (sign, digits) = text.strip_prefix(['-', '\u{2212}']).map_or((1.0, text), |rest| (-1.0, rest));
    if !digits.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    let (mark, other_mark) = match decimal {
        DecimalMark::Point => ('.', ','),
        DecimalMark::Comma => (',', '.'),
    };
    let group_marks = [other_mark, ' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}'];
    let (whole, decimals) = digits.split_at(digits.find(mark).unwrap_or(digits.len()));
    if let Some((first, rest)) = whole.split_once(group_marks) {
        let in_threes = first.len() <= 3 && rest.split(group_marks).all(|group| group.len() == 3);
        if !in_threes || first.starts_with('0') {
            return None;
        }
    }
    parse_plain(&(whole.replace(group_marks, "") + decimals), decimal).map(|number| sign * number)
}
