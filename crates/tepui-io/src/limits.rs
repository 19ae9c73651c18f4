//! The largest tables that are read. Each limit is checked before it could cost memory.

use crate::{Error, Result};

/// The most columns in a table, and the most features.
pub const MAX_COLUMNS: usize = 1_000_000;

/// The most bytes in a line of text, or in a record whose quotes span lines.
pub const MAX_LINE_BYTES: usize = 64 << 20;

pub(crate) fn check_columns(count: usize) -> Result<()> {
    if count > MAX_COLUMNS { Err(Error::TooManyColumns) } else { Ok(()) }
}

/// Refuses more rows than can be held at once. Batches have no limit on their number.
pub(crate) fn check_rows(count: usize) -> Result<()> {
    if count > tepui::data::MAX_ROWS { Err(Error::TooManyRows) } else { Ok(()) }
}

/// Fails unless `bytes` more can be had.
pub(crate) fn check_memory(bytes: usize) -> Result<()> {
    Ok(tepui::memory::reserve(bytes as f64, "cluster the file in batches with --bubbles")?)
}

/// The capacity that a buffer should have to take `needed` bytes, if there is memory for it.
pub(crate) fn grown(capacity: usize, needed: usize) -> Result<usize> {
    if needed <= capacity {
        return Ok(capacity);
    }
    let grown = needed.max(capacity + capacity / 2);
    // The allocator may have to hold the old buffer and the new one at once.
    check_memory(grown).map(|()| grown)
}
