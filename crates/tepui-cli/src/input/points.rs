//! A table of points, such as GeoJSON, whose rows are places without anybody saying so.

use tepui::job::Job;
use tepui_io::{Error, Matrix, Selection, Table};

use crate::options::Common;
use crate::{Failure, Result, degrees};

impl Common {
    /// The whole table: the one at hand, or else that in the files.
    pub(super) fn read_table(&self) -> Result<Table> {
        let read =
            |files| Table::read_files(files, &self.reading.options()).map_err(Failure::of_file(&self.file));
        self.context.take_table().map_or_else(|| read(self.file.files()?), Ok)
    }
}

/// Returns the table, or [`Failure::HoldsPoints`] if its points should be the features: if the file declares them, or
/// they are all there is. Degrees are measured along the Earth, and the coordinates of a map as they are.
pub(super) fn offer(table: Table, common: &Common, job: &Job) -> Result<Table> {
    let failed = Failure::of_file(&common.file);
    let found = common.context.chooses_geometry.then(|| table.point_column()).transpose().map_err(&failed)?;
    let Some((column, is_declared)) = found.flatten() else { return Ok(table) };
    let own = &job.columns;
    let roles = [&own.labels, &own.weights, &own.by, &own.text].into_iter().flatten().chain(&own.time);
    let selection = Selection { ignore: roles.chain(&own.ignore).cloned().collect(), ..Selection::default() };
    let is_ignored =
        table.find_columns(&selection.ignore).map_err(&failed)?.iter().any(|&at| table.names()[at] == column);
    if is_ignored || !(is_declared || matches!(table.features(&selection), Err(Error::NoFeatures { .. }))) {
        return Ok(table);
    }
    let are_degrees = match table.features_named(std::slice::from_ref(&column)).map_err(&failed)?.matrix {
        Matrix::F64(places) => degrees::first_impossible(places.as_chunks().0.iter().copied()).is_none(),
        Matrix::F32(_) => false,
    };
    let option = match are_degrees && !table.is_projected() {
        true => "--metric=haversine".into(),
        false => {
            format!("--columns={}", table.names().iter().position(|name| *name == column).unwrap_or(0) + 1)
        }
    };
    Err(Failure::HoldsPoints { table: Box::new(table), option })
}
