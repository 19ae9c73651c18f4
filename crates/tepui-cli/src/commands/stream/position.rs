//! How far a stream has come in its input, so that no row of a file is learned twice.

use serde_json::{Map, Value, json};

use crate::Result;
use crate::input::{Input, Source};

const KEY: &str = "stream_input";

/// The number of rows that were learned from the latest input, and a hash of their features.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Position {
    pub rows: usize,
    hash: u64,
}

impl Position {
    pub fn saved_in(extra: &Map<String, Value>) -> Self {
        let field = |name| extra.get(KEY).and_then(|saved| saved[name].as_u64()).unwrap_or(0);
        Self { rows: field("rows") as usize, hash: field("hash") }
    }

    pub fn save_in(self, extra: &mut Map<String, Value>) {
        extra.insert(KEY.to_owned(), json!({"rows": self.rows, "hash": self.hash}));
    }

    /// Goes on to the file's row `end`, or to the end of the batch if that comes first.
    pub fn advance(&mut self, input: &Input, end: usize) {
        let first = input.table.first_row();
        let end = end.min(first + input.table.row_count());
        for number in input.numbers(self.rows - first..end - first) {
            self.hash = (self.hash.rotate_left(23) ^ number.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
        self.rows = end;
    }

    /// This position if the source starts with the very rows that led to it, and otherwise the start.
    /// A pipe always brings new rows.
    pub fn in_source(self, source: &mut Source) -> Result<Self> {
        let mut found = Self::default();
        if source.is_file() {
            while found.rows < self.rows {
                let Some(input) = source.next()? else { break };
                found.advance(&input, self.rows);
            }
            source.restart()?;
        }
        Ok(if found == self { self } else { Self::default() })
    }
}
