//! `--label-file`: labels and pairs that are kept beside the table.

use std::path::Path;

use tepui_io::Annotations;

use super::{Input, describe};
use crate::constraints::Pairs;
use crate::summary::{Summary, listed};
use crate::{Failure, Result};

impl Input<'_> {
    /// Puts the file's labels in place of the table's own, and its pairs after any others.
    pub fn annotate(&mut self, path: Option<&Path>, summary: &mut Summary) -> Result<()> {
        let Some(path) = path else { return Ok(()) };
        let n_rows = self.table.row_count();
        let added =
            Annotations::read(path, n_rows, &self.recipe.label_format).map_err(Failure::of_file(path))?;
        if added.other_columns().len() > 0 {
            summary.note(format!(
                "in {}, passed over {}",
                path.display(),
                listed(added.other_columns(), usize::MAX)
            ));
        }
        if !added.labels.is_empty() {
            let given = self.labels.take().unwrap_or_else(|| vec![-1; n_rows]);
            let (classes, labels) = added.labels_over(&self.classes, given);
            summary.forget("Labels");
            describe::labels(&classes, &labels, summary);
            (self.classes, self.labels) = (classes, Some(labels));
        }
        if !added.pairs.is_empty() {
            let given = self.pairs.take().map(|pairs| pairs.constraints).unwrap_or_default();
            self.pairs = Some(Pairs { constraints: added.pairs_after(&given), path: path.to_owned() });
        }
        self.warn_if_newer_than(path, summary);
        Ok(())
    }

    /// Labels go by row number, so they are wrong once rows have moved.
    pub fn warn_if_newer_than(&self, label_file: &Path, summary: &mut Summary) {
        let changed = |path: &Path| path.metadata().and_then(|found| found.modified());
        if matches!((changed(self.path()), changed(label_file)), (Ok(table), Ok(labels)) if table > labels) {
            let name = label_file.display();
            summary
                .warn(format!("the table is newer than {name}, whose labels are wrong if rows have moved"));
        }
    }
}
