//! The table, made ready for the explorer.

use tepui_explore::{Picture, Rows};

use super::{Input, widened};
use crate::failure::is_standard;
use crate::summary::Summary;
use crate::{Failure, Result};

impl Input<'_> {
    /// `coordinates` are the names of two columns, or none.
    pub fn shown(&self, coordinates: &[String], summary: &mut Summary) -> Result<Rows> {
        let failed = Failure::of_file(self.path());
        let picture = match coordinates {
            [x, y] => {
                if self.recipe.choice.names.len() > Picture::MAX_FEATURES
                    && coordinates.iter().all(|c| self.recipe.choice.columns.contains(c))
                {
                    summary.note(format!(
                        "{x} and {y} are features too; if they are only for drawing, --ignore them"
                    ));
                }
                let column = |name| self.table.numbers(name).map_err(&failed);
                Some(Picture::of_columns((x, &column(x)?), (y, &column(y)?)))
            }
            _ if self.recipe.choice.names.len() <= Picture::MAX_FEATURES => {
                let unscaled = self.table.features_named(&self.recipe.choice.columns).map_err(&failed)?;
                Picture::of_features(&widened(unscaled.matrix), &self.recipe.choice.names, self.recipe.metric)
            }
            _ => None,
        };
        let name = self.path().file_name().filter(|_| !is_standard(self.path()));
        Ok(Rows {
            title: name.map_or("standard input".into(), |name| name.to_string_lossy().into_owned()),
            table: self.table.clone(),
            features: self.recipe.choice.columns.clone(),
            picture,
            classes: self.classes.clone(),
            labels: self.labels.clone(),
            pairs: self.guidance().constraints.cloned().unwrap_or_default(),
        })
    }
}
