//! Single rows of a table, as text.

use crate::{Result, Table, names};

impl Table {
    /// The places, from 0, of the columns meant by names, 1-based numbers and ranges such as `2-5`.
    pub fn find_columns(&self, wanted: &[String]) -> Result<Vec<usize>> {
        names::find_all(&self.names, wanted)
    }

    /// The text of the given columns in each of the given rows. Both count from 0.
    ///
    /// # Panics
    /// If there is no such row or column.
    pub fn cells(
        &self,
        rows: impl IntoIterator<Item = usize>,
        columns: &[usize],
    ) -> Result<Vec<Vec<String>>> {
        let mut cells: Vec<Vec<String>> = Vec::new();
        self.visit(rows, columns, |_, place, cell| {
            cells.extend((place == 0).then(Vec::new));
            cells.last_mut().into_iter().for_each(|row| row.push(cell.trim().to_owned()));
            Ok(())
        })?;
        Ok(cells)
    }
}
