//! What a sample of each column holds.

use arrow_schema::DataType;
use tepui::job::Kind;

use super::SkipReason;
use super::numbering::Numbering;
use crate::notation::parse_yes_no;
use crate::vectors::{self, Vector};
use crate::{Result, Table};

/// A column's sampled cells, leaving out the missing ones.
#[derive(Default)]
pub(super) struct Profile {
    pub column: usize,
    /// What the file says the column is.
    pub role: Option<SkipReason>,
    /// `None` for text.
    pub data_type: Option<DataType>,
    pub numbers: Vec<f64>,
    pub words: usize,
    /// How many of the words are a yes or a no.
    answers: usize,
    /// The kind of the cells that hold several numbers, and the length of each.
    vector: Option<Vector>,
    lengths: Vec<usize>,
    pub numbering: Option<Numbering>,
    /// How many rows have a value, where that is counted: in columns of words, and if the sample has many holes.
    pub present: Option<usize>,
    /// How its words are read, if it is a feature despite them.
    pub kind: Option<Kind>,
}

impl Profile {
    const ENOUGH: usize = 256;

    pub fn new(table: &Table, column: usize) -> Self {
        let data_type = table.data_type(column).cloned();
        let vector = data_type.as_ref().and_then(Vector::of_type);
        Self { column, role: table.declared.roles[column], data_type, vector, ..Self::default() }
    }

    /// Samples the columns that have had no value so far.
    pub fn fill(profiles: &mut [Self], table: &Table) -> Result<()> {
        Self::fill_empty(profiles, table, table.sample_rows())?;
        for profile in profiles.iter_mut().filter(|_| table.first_row == 0) {
            // A column is skipped if half of it is empty. Where a quarter of the sample is, all its values are
            // counted.
            let has_many_holes = 4 * profile.count() < 3 * table.sample_rows().count();
            profile.present = has_many_holes.then_some(0);
        }
        // The sample can miss the few values of a sparse column.
        Self::fill_empty(profiles, table, 0..table.row_count())?;
        profiles.iter_mut().for_each(|profile| profile.look_for_other_length(table));
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.count() == 0
    }

    fn count(&self) -> usize {
        self.numbers.len() + self.words + self.lengths.len()
    }

    pub fn is_yes_no(&self) -> bool {
        self.numbers.is_empty() && 2 * self.answers > self.words
    }

    pub fn has_whole_numbers(&self) -> bool {
        !self.numbers.is_empty() && self.numbers.iter().all(|number| number.fract() == 0.0)
    }

    /// The kind of the cells, if most of them hold several numbers.
    pub fn vector(&self) -> Option<Vector> {
        self.vector.filter(|_| self.is_empty() || 2 * self.lengths.len() > self.count())
    }

    /// The commonest length of the lists, the earliest among equals, and the share that have it.
    pub fn usual_length(&self) -> (usize, f64) {
        let count = |length: usize| self.lengths.iter().filter(|&&other| other == length).count();
        let by_type =
            if let Some(DataType::FixedSizeList(_, length)) = self.data_type { length as usize } else { 0 };
        let usual = self.lengths.iter().rev().copied().max_by_key(|&length| count(length));
        usual.map_or((by_type, 1.0), |usual| (usual, count(usual) as f64 / self.lengths.len() as f64))
    }

    /// Whether the cells are read as text. Other types are never printed to find out what they are.
    fn is_spelled(&self) -> bool {
        let is_scalar = |kind: &DataType| kind.is_numeric() || kind.is_string() || *kind == DataType::Boolean;
        self.data_type.as_ref().is_none_or(|kind| match kind {
            DataType::Dictionary(_, values) => is_scalar(values),
            kind => is_scalar(kind),
        })
    }

    fn fill_empty(
        profiles: &mut [Self],
        table: &Table,
        rows: impl Iterator<Item = usize> + Clone,
    ) -> Result<()> {
        let (mut spelled, others): (Vec<_>, Vec<_>) = profiles
            .iter_mut()
            .filter(|profile| profile.is_empty())
            .partition(|profile| profile.is_spelled());
        let mut numbers = Vec::new();
        for profile in others {
            for row in rows.clone() {
                let part = table.part_of(row);
                let Some(typed) = part.typed(profile.column).filter(|_| profile.count() < Self::ENOUGH)
                else {
                    break;
                };
                let row = row - part.rows.start;
                match profile.vector.and_then(|_| vectors::read(&typed.values, row, &mut numbers)) {
                    Some(()) => profile.lengths.extend(Some(numbers.len()).filter(|&length| length > 0)),
                    None => profile.words += 1 - typed.values.slice(row, 1).logical_null_count(),
                }
            }
        }
        let columns: Vec<_> = spelled.iter().map(|profile| profile.column).collect();
        table.visit(rows, &columns, |_, position, cell| {
            let profile = &mut spelled[position];
            if profile.count() < Self::ENOUGH {
                match table.notation.number(cell) {
                    Some(number) if number.is_nan() => {}
                    Some(number) => profile.numbers.push(number),
                    None => profile.add_word(cell, &mut numbers),
                }
            }
            Ok(())
        })
    }

    fn add_word(&mut self, cell: &str, numbers: &mut Vec<f64>) {
        match Vector::of_text(cell) {
            // A list that NumPy has cut short counts too, so that it is reported and not skipped.
            Some(vector) if vectors::parse(cell, numbers).is_some() || cell.contains(" ... ") => {
                self.vector = self.vector.filter(|&kind| kind != Vector::Integers).or(Some(vector));
                self.lengths.extend(Some(numbers.len()).filter(|&length| length > 0));
            }
            _ if cell.trim() == "[]" => {}
            _ => {
                self.words += 1;
                self.answers += usize::from(parse_yes_no(cell).is_some());
            }
        }
    }

    /// Looks through all the rows for a list of another length. Token ids that were truncated have one length in
    /// nearly every row, so a sample would take them for an embedding.
    fn look_for_other_length(&mut self, table: &Table) {
        if let (Some(Vector::Integers), (usual, 1.0)) = (self.vector, self.usual_length()) {
            let arrays = table.parts.iter().filter_map(|part| Some(&part.typed(self.column)?.values));
            let lengths = arrays.flat_map(|lists| {
                (0..lists.len()).filter_map(|row| Some(vectors::items(lists, row)?.1.len()))
            });
            self.lengths.extend({ lengths }.find(|&length| length != usual && length > 0));
        }
    }
}
