//! Working out a file's decimal mark.

use crate::notation::parse_number;
use crate::{DecimalMark, Result, Separator, Table};

/// The mark under which more cells are numbers, or `None` if no cell settles it. Then the columns where it
/// matters are listed in the table, which refuses to make numbers of them.
pub(super) fn find(
    table: &mut Table,
    separator: Separator,
    notes: &mut Vec<String>,
) -> Result<Option<DecimalMark>> {
    // Spreadsheets turn to semicolons because the comma is taken by decimals.
    let by_semicolons = separator == Separator::Byte(b';');
    let columns = table.all_columns();
    let (mut points, mut commas) = (0, 0);
    // For each column, the first row with a cell such as `1,234`, with one such as `1.234`, and with no mark.
    let mut firsts = vec![[None; 3]; columns.len()];
    let every_row = 0..if by_semicolons { table.row_count() } else { 0 };
    for rows in [&mut table.sample_rows() as &mut dyn Iterator<Item = usize>, &mut { every_row }] {
        table.visit(rows, &columns, |row, column, cell| {
            let kind = [',', '.'].iter().position(|&mark| cell.contains(mark)).unwrap_or(2);
            match [DecimalMark::Point, DecimalMark::Comma]
                .map(|mark| parse_number(cell, mark).is_some_and(f64::is_finite))
            {
                [true, true] => _ = firsts[column][kind].get_or_insert(row),
                [point, comma] => {
                    (points, commas) = (points + usize::from(point), commas + usize::from(comma))
                }
            }
            Ok(())
        })?;
        if points + commas > 0 {
            return Ok(Some(if commas > points { DecimalMark::Comma } else { DecimalMark::Point }));
        } else if by_semicolons && firsts.iter().any(|[comma, ..]| comma.is_some()) {
            return Ok(Some(DecimalMark::Comma));
        }
    }
    let doubt = |[comma, point, whole]: [Option<usize>; 3]| {
        comma.or(point.filter(|_| by_semicolons && whole.is_some()))
    };
    table.unsure =
        Vec::from_iter(firsts.iter().enumerate().filter_map(|(column, &rows)| Some((column, doubt(rows)?))));
    let is_assumed = by_semicolons && table.unsure.is_empty() && firsts.iter().any(|rows| rows[1].is_some());
    notes
        .extend(is_assumed.then(|| {
            "took the points to mark decimals; with --decimal comma they mark thousands".to_owned()
        }));
    Ok(is_assumed.then_some(DecimalMark::Point))
}
