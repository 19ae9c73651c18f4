//! Which cells of a label column are classes, and which spellings are one class.

use std::borrow::Cow;

use crate::notation::{Notation, parse_number};
use crate::{DecimalMark, Error, Result, Table, names};

/// Labels of 1 on at most this share of the rows, or on one row, are a few labels of one class.
const FEW: f64 = 0.05;

/// What marks an unlabelled row, beside an empty cell (`--unknown`).
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Unknown {
    /// -1, `NA` and the other spellings of a missing value.
    #[default]
    Usual,
    /// This label alone. It is empty if there is none.
    Only(String),
}

impl Unknown {
    /// The user's own marker, if one was given.
    pub fn new(marker: Option<&str>) -> Self {
        marker.map_or(Self::Usual, |marker| Self::Only(marker.trim().to_owned()))
    }

    /// Whether a trimmed cell leaves its row unlabelled.
    pub(crate) fn marks(&self, cell: &str, notation: &Notation) -> bool {
        match self {
            Self::Usual => notation.is_missing(cell) || is_minus_one(cell, notation.decimal),
            Self::Only(marker) => {
                cell.is_empty() || class_key(cell) == class_key(marker) || notation.is_declared_missing(cell)
            }
        }
    }

    /// Refuses labels in which -1 looks like the other class of a pair, unless the user has said what it is.
    pub(crate) fn check_signs(
        &self,
        cells: &[impl AsRef<str>],
        n_rows: usize,
        notation: &Notation,
    ) -> Result<()> {
        let (mut minus, mut plus) = (0, 0);
        for cell in cells.iter().map(AsRef::as_ref).filter(|cell| !notation.is_missing(cell)) {
            match parse_number(cell, notation.decimal) {
                Some(-1.0) => minus += 1,
                Some(1.0) => plus += 1,
                _ => return Ok(()),
            }
        }
        let are_few = minus + plus == n_rows && plus as f64 <= (FEW * n_rows as f64).max(1.0);
        if *self == Self::Usual && minus > 0 && plus > 0 && !are_few {
            Err(Error::SignedLabels)
        } else {
            Ok(())
        }
    }
}

pub(crate) fn is_minus_one(cell: &str, decimal: DecimalMark) -> bool {
    parse_number(cell, decimal) == Some(-1.0)
}

/// What the spellings of one class share. A whole number is one class as `1`, `1.0` or `1.0e+00`, since
/// programs write it in all these ways. Codes such as `007`, `12E3` and `1.10` are taken letter by letter.
pub(crate) fn class_key(label: &str) -> Cow<'_, str> {
    let digits = label.strip_prefix(['-', '+']).unwrap_or(label).as_bytes();
    let is_padded = matches!(digits, [b'0', b'0'..=b'9', ..]);
    let is_decimal = label.contains('.') || label.ends_with(",0") || digits.iter().all(u8::is_ascii_digit);
    match label.strip_suffix(",0").unwrap_or(label).parse::<f64>() {
        // From 1e15 on, two whole numbers may round to one.
        Ok(number) if is_decimal && !is_padded && number.fract() == 0.0 && number.abs() < 1e15 => {
            (number as i64).to_string().into()
        }
        _ => label.into(),
    }
}

impl Table {
    /// A column's trimmed text, by name or 1-based number, with `None` where it is missing or -1.
    pub fn labels(&self, column: &str) -> Result<Vec<Option<String>>> {
        self.labels_but(column, &Unknown::Usual)
    }

    /// The same, with `None` where `unknown` says so.
    pub fn labels_but(&self, column: &str, unknown: &Unknown) -> Result<Vec<Option<String>>> {
        let cells = self.label_cells(column)?.into_iter();
        Ok(cells.map(|cell| (!unknown.marks(&cell, &self.notation)).then_some(cell)).collect())
    }

    /// Fails if the column's labels are -1 and 1, so that taking -1 as unknown would lose a class.
    pub fn check_signs(&self, column: &str, unknown: &Unknown) -> Result<()> {
        unknown.check_signs(&self.label_cells(column)?, self.row_count(), &self.notation)
    }

    fn label_cells(&self, column: &str) -> Result<Vec<String>> {
        let column = names::find(&self.names, column)?;
        let is_float = self.data_type(column).is_some_and(|kind| kind.is_floating());
        let mut cells = Vec::with_capacity(self.row_count());
        self.visit(0..self.row_count(), &[column], |_, _, cell| {
            cells.push(if is_float && cell == "NaN" { "" } else { cell.trim() }.to_owned());
            Ok(())
        })?;
        Ok(cells)
    }
}
