//! The file of must-link and cannot-link pairs.

use std::path::{Path, PathBuf};

use tepui::Constraints;
use tepui_io::LabelFormat;

use crate::{Failure, Result};

const LAYOUT: &str = "each line is two row numbers, counted from 0, and must-link or cannot-link";

/// Constraints, and the file to blame for them.
pub struct Pairs {
    pub constraints: Constraints,
    pub path: PathBuf,
}

/// The rows are in the two columns before the kind, so an index before them and notes after it do no harm.
pub fn read(path: &Path, format: &LabelFormat) -> Result<Pairs> {
    let failed = Failure::of_file(path);
    let table = match format.read(path, None) {
        // A header of such a file has no row numbers in it.
        Err(tepui_io::Error::AmbiguousHeader { .. }) => format.read(path, Some(false)),
        read => read,
    };
    let table = table.map_err(&failed)?;
    let width = table.names().len();
    if width < 3 {
        return Err(Failure::in_file(path, format!("expected 3 columns, found {width}; {LAYOUT}")));
    }
    let lines = table.cells(0..table.row_count(), &Vec::from_iter(0..width)).map_err(&failed)?;
    let kind_column =
        lines.iter().find_map(|cells| (2..width).find(|&at| is_must_link(&cells[at]).is_some())).unwrap_or(2);

    let mut constraints = Constraints::default();
    for (row, cells) in lines.iter().enumerate().filter(|line| !line.1.iter().all(String::is_empty)) {
        let [first, second, kind] = [2, 1, 0].map(|back| cells[kind_column - back].as_str());
        let wrong = |cell: &str, expected: &str| {
            Failure::in_file(path, format!("{}: {cell:?} is not {expected}; {LAYOUT}", table.place(row)))
        };
        let number = |cell: &str| {
            cell.strip_suffix(".0").unwrap_or(cell).parse().map_err(|_| wrong(cell, "a row number"))
        };
        let pairs = match is_must_link(kind).ok_or_else(|| wrong(kind, "a kind of pair"))? {
            true => &mut constraints.must_link,
            false => &mut constraints.cannot_link,
        };
        pairs.push((number(first)?, number(second)?));
    }
    Ok(Pairs { constraints, path: path.to_owned() })
}

fn is_must_link(kind: &str) -> Option<bool> {
    match kind.to_lowercase().replace(['-', '_', ' '], "").as_str() {
        "mustlink" | "must" | "ml" => Some(true),
        "cannotlink" | "cannot" | "cl" => Some(false),
        _ => None,
    }
}
