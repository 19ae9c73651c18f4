//! The file of must-link and cannot-link pairs.

use std::path::{Path, PathBuf};

use tepui::Constraints;
use tepui_io::{ReadOptions, Table};

use crate::{Failure, Result};

const LAYOUT: &str = "each line is two row numbers, counted from 0, and must-link or cannot-link";

/// Constraints, and the file to blame for them.
pub struct Pairs {
    pub constraints: Constraints,
    pub path: PathBuf,
}

pub fn read(path: &Path) -> Result<Pairs> {
    let failed = Failure::of_file(path);
    let table = Table::read(path, &ReadOptions::default()).map_err(&failed)?;
    let [first, second, kind] = table.names() else {
        return Err(Failure::in_file(
            path,
            format!("expected 3 columns, found {}; {LAYOUT}", table.names().len()),
        ));
    };
    let column = |name: &str| table.labels(name).map_err(&failed);
    let columns = [column(first)?, column(second)?, column(kind)?];

    let mut constraints = Constraints::default();
    for row in 0..table.row_count() {
        let [first, second, kind] = columns.each_ref().map(|cells| cells[row].as_deref().unwrap_or(""));
        let wrong = |cell: &str, expected: &str| {
            Failure::in_file(path, format!("{}: {cell:?} is not {expected}; {LAYOUT}", table.place(row)))
        };
        let number = |cell: &str| cell.parse().map_err(|_| wrong(cell, "a row number"));
        let pairs = match kind.to_lowercase().replace(['-', '_', ' '], "").as_str() {
            "mustlink" | "must" | "ml" => &mut constraints.must_link,
            "cannotlink" | "cannot" | "cl" => &mut constraints.cannot_link,
            _ => return Err(wrong(kind, "a kind of pair")),
        };
        pairs.push((number(first)?, number(second)?));
    }
    Ok(Pairs { constraints, path: path.to_owned() })
}
