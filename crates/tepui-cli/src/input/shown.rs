//! The table, made ready for the explorer.

use std::collections::HashSet;
use std::sync::Arc;

use tepui::job::{Estimator, Features, Job, Preparing};
use tepui::{Data, Metric, Monitor};
use tepui_describe::Subject;
use tepui_explore::{Picture, Rows, Scorer, Shown};

use super::Input;
use crate::failure::is_standard;
use crate::options::Common;
use crate::summary::Summary;
use crate::{Failure, Result};

impl Input<'_> {
    /// The columns that the user did not leave out, whether by `--ignore` or by naming others in `--columns`.
    pub fn columns_left_in(&self) -> tepui_io::Result<Vec<usize>> {
        let Common { columns, ignore, .. } = self.recipe.common;
        let reserved = self.recipe.labels.into_iter().chain(self.recipe.weights).map(str::to_owned);
        let mut kept = match columns.is_empty() {
            true => Vec::from_iter(0..self.table.names().len()),
            false => self.table.find_columns(&Vec::from_iter(reserved.chain(columns.iter().cloned())))?,
        };
        let ignored = HashSet::<_>::from_iter(self.table.find_columns(ignore)?);
        kept.retain(|column| !ignored.contains(column));
        Ok(kept)
    }

    /// The column to name rows by, if there is one that the user did not ignore.
    pub fn identifier(&self) -> Option<usize> {
        let ignored = self.table.find_columns(&self.recipe.common.ignore).ok()?;
        self.table.identifier(&self.recipe.choice, |column| !ignored.contains(&column))
    }

    /// `coordinates` are the names of two columns, or none.
    pub fn shown(&self, coordinates: &[String], shown: Shown, summary: &mut Summary) -> Result<Rows> {
        let failed = Failure::of_file(self.path());
        let (names, columns) = (&self.recipe.choice.names, &self.recipe.choice.columns);
        let picture = match coordinates {
            [x, y] => {
                if names.len() > Picture::MAX_FEATURES
                    && coordinates.iter().all(|name| columns.contains(name))
                {
                    summary.note(format!(
                        "{x} and {y} are features too; if they are only for drawing, --ignore them"
                    ));
                }
                let column = |name| self.table.numbers(name).map_err(&failed);
                Some(Picture::of_columns((x, &column(x)?), (y, &column(y)?)))
            }
            _ if names.len() <= Picture::MAX_FEATURES => {
                Picture::of_features(&self.table, columns, self.recipe.metric).map_err(&failed)?
            }
            _ => None,
        };
        let name = self.path().file_name().filter(|_| !is_standard(self.path()));
        Ok(Rows {
            title: name.map_or("standard input".into(), |name| name.to_string_lossy().into_owned()),
            space: (!self.recipe.transformers.is_empty()).then_some((names.len(), self.recipe.metric)),
            table: self.table.clone(),
            features: columns.clone(),
            shown,
            subject: Subject { text: self.job.and_then(|job| job.columns.text.clone()), ..self.subject()? },
            scorer: self.job.map(|job| self.scorer(job)),
            picture,
            classes: self.classes.clone(),
            labels: self.labels.clone(),
            pairs: self.guidance().constraints.cloned().unwrap_or_default(),
            label_format: self.recipe.label_format.clone(),
        })
    }

    /// Gives the scores that `tepui outliers` does under the same options. It reads the features again when it is
    /// called, since that command prepares them in its own way.
    fn scorer(&self, job: &Job) -> Scorer {
        let (recipe, context) = (&self.recipe, &self.recipe.common.context);
        let detector = context.outlier_detector(job.metric());
        let job = Job {
            scale: job.scale,
            preparing: Preparing { auto_scale: context.has_auto_scale, ..job.preparing },
            ..Job::new(Estimator::OutlierDetector(detector))
        };
        let (table, choice, weights) = (self.table.clone(), recipe.choice.clone(), self.weights.clone());
        let (coordinates, are_alike) = (recipe.coordinates(), recipe.has_alike_features());
        Box::new(move |monitor: &Monitor| {
            let mut matrix = table.shared_matrix(&choice)?;
            if detector.metric == Metric::Haversine {
                let degrees = matrix.values();
                matrix = Arc::new(Vec::from_iter((0..degrees.len()).map(|at| degrees.at(at).to_radians())));
            }
            let given = Data::dense(matrix.values(), choice.names.len())?;
            let given = weights.iter().try_fold(given, |data, weights| data.weighted(weights))?;
            let features = Features { kinds: &choice.kinds, coordinates: &coordinates, are_alike };
            let prepared = job.prepare(&given, features, monitor)?.rows;
            let data = prepared.as_ref().map_or_else(|| Ok(given.clone()), |rows| rows.data(&given))?;
            Ok(detector.fit(&data, monitor)?.scores(&data, monitor)?)
        })
    }
}
