//! Whether a column of whole numbers only tells rows apart.

use super::SkipReason;
use crate::notation::is_any_of;

/// With fewer rows, measurements are too often distinct by chance.
const MANY_ROWS: usize = 50;
/// Only so many of the first values are compared with each other, which bounds the memory.
const COMPARED: usize = 1 << 18;

/// What a column's values have shown so far, while they could be row numbers or identifiers.
pub(super) struct Numbering {
    ends_in_id: bool,
    rows: usize,
    last: Option<f64>,
    counts_up: bool,
    lowest: f64,
    highest: f64,
    /// The first values, sorted.
    first: Vec<f64>,
}

impl Numbering {
    /// `None` if a sample of whole numbers rules it out, as it does for most columns.
    pub fn suspect(name: &str, sample: &[f64], most_rows: usize) -> Option<Self> {
        let ends_in_id = name.to_lowercase().ends_with("id");
        let (lowest, highest) = (f64::INFINITY, f64::NEG_INFINITY);
        let new =
            || Self { ends_in_id, rows: 0, last: None, counts_up: true, lowest, highest, first: Vec::new() };
        new().add(sample, most_rows).map(|_| new())
    }

    /// Takes in the next values. `None` if they rule it out.
    pub fn add(mut self, numbers: &[f64], most_rows: usize) -> Option<Self> {
        for &number in numbers {
            self.counts_up &= self.last.replace(number).is_none_or(|last| number == last + 1.0);
            (self.lowest, self.highest) = (self.lowest.min(number), self.highest.max(number));
        }
        self.rows += numbers.len();
        let could_be = (self.ends_in_id || self.is_within(most_rows)) && !numbers.iter().any(|n| n.is_nan());
        if could_be && self.first.len() < COMPARED {
            self.first.extend(numbers.iter().take(COMPARED - self.first.len()));
            self.first.sort_unstable_by(f64::total_cmp);
            return self.first.is_sorted_by(|a, b| a < b).then_some(self);
        }
        could_be.then_some(self)
    }

    fn is_within(&self, rows: usize) -> bool {
        self.lowest >= 0.0 && self.highest <= rows as f64
    }

    pub fn reason(&self) -> Option<SkipReason> {
        let could_count_rows = self.is_within(self.rows);
        if self.rows >= 3 && could_count_rows && self.counts_up {
            return Some(SkipReason::RowNumber);
        }
        (self.rows >= MANY_ROWS && (self.ends_in_id || could_count_rows)).then_some(SkipReason::Identifier)
    }
}

/// The names that pandas, Dask and R's readr give an index that has none.
pub(super) fn is_index_name(name: &str) -> bool {
    ["__null_dask_index__", "Unnamed: 0", "...1"].contains(&name)
        || ["__index_level_", "Unnamed: 0."].iter().any(|start| name.starts_with(start))
}

pub(super) fn is_identifier_name(name: &str) -> bool {
    const WHOLE_NAMES: [&str; 7] = ["index", "idx", "key", "no.", "nr", "#", "level_0"];
    let has_id_word = name
        .split(|c: char| !c.is_alphanumeric())
        .any(|word| is_any_of(word, &["id", "uid", "uuid", "identifier"]));
    let camel_case_stem = name.strip_suffix("Id").or_else(|| name.strip_suffix("ID"));
    is_any_of(name, &WHOLE_NAMES)
        || has_id_word
        || camel_case_stem.is_some_and(|stem| stem.ends_with(char::is_lowercase))
}
