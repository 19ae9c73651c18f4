//! What a user can say about a file that does not speak for itself.

use std::str::FromStr;

use crate::text::{Dialect, Origin, Source};
use crate::{Error, Result};

/// How to read a table. Whatever is left as `None` is worked out from the file.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// What stands between fields (`--separator`).
    pub separator: Option<Separator>,
    /// Whether the first row names the columns (`--header`, `--no-header`).
    pub header: Option<bool>,
    /// What stands before the decimals (`--decimal`).
    pub decimal: Option<DecimalMark>,
    /// Whether a cell that starts with a quote goes on to the next quote (`--quotes`, `--no-quotes`).
    pub quotes: Option<bool>,
    /// Whether every line below the table is a row, even one that looks like totals or a note (`--no-footer`).
    pub no_footer: bool,
    /// The name or 1-based number of a workbook's sheet, or of an array in a file of several (`--sheet`).
    pub sheet: Option<String>,
    /// The encoding of text that has no byte-order mark (`--encoding`). Without it, text is UTF-8, and
    /// other bytes pass through as they are.
    pub encoding: Option<String>,
    /// How many lines to pass over at the top of a delimited file or a sheet (`--skip-lines`).
    pub skip_lines: usize,
    /// Further spellings of a missing value, such as `-999` (`--missing`).
    pub missing: Vec<String>,
}

impl ReadOptions {
    /// The top of a file, with commas for separators unless others are given.
    pub(crate) fn source(&self, text: String, origin: Origin) -> Source {
        let separator = self.separator.unwrap_or(Separator::Byte(b','));
        let dialect = Dialect { separator, quote: '"', quotes: self.quotes, is_arff: origin == Origin::Arff };
        Source { text, dialect, origin, first_line: 1 }
    }
}

/// How much of a file a batch holds, roughly. The limit that is reached first counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BatchSize {
    /// The most rows.
    pub rows: usize,
    /// The most bytes of text or of numbers.
    pub bytes: usize,
    /// How many rows to wait for on a slow pipe before working out its layout and columns.
    pub first_rows: usize,
}

impl Default for BatchSize {
    fn default() -> Self {
        Self { rows: 1 << 19, bytes: 16 << 20, first_rows: 1 }
    }
}

impl BatchSize {
    pub(crate) const WHOLE: Self = Self { rows: usize::MAX, bytes: usize::MAX, first_rows: 1 };

    pub(crate) fn rows_of(self, row_bytes: usize) -> usize {
        self.rows.min(self.bytes / row_bytes.max(1)).max(1)
    }

    pub(crate) fn doubled(self) -> Self {
        Self { rows: self.rows.saturating_mul(2), bytes: self.bytes.saturating_mul(2), ..self }
    }
}

/// What stands between the fields of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    /// One ASCII character.
    Byte(u8),
    /// Any run of spaces and tabs.
    Whitespace,
}

impl Separator {
    pub(crate) fn byte(self) -> u8 {
        if let Self::Byte(byte) = self { byte } else { b' ' }
    }

    pub(crate) fn is_blank(self) -> bool {
        self.byte().is_ascii_whitespace()
    }
}

impl FromStr for Separator {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.as_bytes() {
            b"tab" | b"\\t" | b"\t" => Ok(Self::Byte(b'\t')),
            b"comma" => Ok(Self::Byte(b',')),
            b"semicolon" => Ok(Self::Byte(b';')),
            b"space" | b"whitespace" | b" " => Ok(Self::Whitespace),
            &[byte] if byte.is_ascii_punctuation() && byte != b'"' => Ok(Self::Byte(byte)),
            _ => Err(Error::BadOption {
                option: "--separator",
                value: text.to_owned(),
                expected: "comma, semicolon, tab, space or one punctuation mark",
            }),
        }
    }
}

/// What stands between a number's whole part and its decimals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DecimalMark {
    /// As in 1,234.5.
    #[default]
    Point,
    /// As in 1.234,5.
    Comma,
}

impl FromStr for DecimalMark {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "." | "point" | "dot" => Ok(Self::Point),
            "," | "comma" => Ok(Self::Comma),
            _ => Err(Error::BadOption {
                option: "--decimal",
                value: text.to_owned(),
                expected: "point or comma",
            }),
        }
    }
}
