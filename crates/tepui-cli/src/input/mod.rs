//! A table, made ready for the core.

mod annotate;
mod columns;
pub mod describe;
mod jobs;
mod missing;
mod points;
mod prepare;
mod recipe;
mod shown;
mod source;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use tepui::data::{SharedValues, Transformed, Values};
use tepui::job::{ColumnMoments, Job, Preparing};
use tepui::{Guidance, Hdbscan, Metric};
use tepui_io::{Classes, ModelFile, Table};

pub use self::missing::Missing;
pub use self::recipe::{Purpose, Recipe};
pub use self::source::{Passes, Source};
use crate::constraints::Pairs;
use crate::destination::Destination;
use crate::options::{Common, Given};
use crate::summary::Summary;
use crate::{Failure, Result};

/// About how many values a thread takes at a time.
const RUN_VALUES: usize = 1 << 15;
/// Each run has moments for every column, which must stay small beside its rows.
const LEAST_RUN_ROWS: usize = 1024;

/// Runs the same code on the slice inside any kind of [`Values`].
macro_rules! with_values {
    ($values:expr, $slice:ident => $body:expr) => {
        match $values {
            Values::F32($slice) => $body,
            Values::F64($slice) => $body,
            Values::U8($slice) => $body,
            Values::I8($slice) => $body,
            Values::F16($slice) => $body,
        }
    };
}

/// A whole file, or a batch of one.
pub struct Input<'a> {
    pub table: Arc<Table>,
    pub recipe: Arc<Recipe<'a>>,
    /// The metric of `values`, which is Euclidean after a transformer.
    pub metric: Metric,
    pub n_columns: usize,
    pub classes: Classes,
    /// A class number for each row, if a column of labels was named.
    pub labels: Option<Vec<i32>>,
    pub pairs: Option<Pairs>,
    /// What the rows were read for, unless they are a batch.
    job: Option<&'a Job>,
    /// The features as they were read.
    features: Arc<dyn SharedValues>,
    /// The rows that the core takes: prepared, transformed, and in radians under haversine.
    values: Arc<dyn SharedValues>,
    weights: Option<Vec<f64>>,
    /// The novelty of new rows, measured before they were smoothed.
    novelty: Option<Vec<f64>>,
}

impl<'a> Input<'a> {
    /// Reads all the rows to fit, and starts the summary with what they are.
    pub fn to_fit(common: &'a Common, job: &'a Job, destination: &Destination) -> Result<(Self, Summary)> {
        let purpose = Purpose::fit(common, job);
        let mut input = destination.session.unwatched(|| {
            let table = points::offer(common.read_table()?, common, job)?;
            let recipe = Recipe::new(purpose, &table, None, destination.session)?;
            destination.prepare(&table, &recipe.choice.columns)?;
            Self::new(Arc::new(recipe), table.into())
        })?;
        common.context.host.iter().for_each(|host| host.outcome().table = Some(input.table.clone()));
        input.job = Some(job);
        input.check_plain_distance()?;
        // Filling is fitted for the holes in these rows, and for those in the new rows that a saved model may meet.
        let may_fill =
            destination.keeps_model() || destination.session.unwatched(|| Ok(input.has_missing_values()))?;
        let preparing = Preparing { fill: job.preparing.fill && may_fill, ..job.preparing };
        let unlike = input.prepare(&Job { preparing, ..job.clone() })?;
        destination.session.unwatched(|| {
            let mut summary = describe::table(&input.recipe, input.table.row_count(), input.table.remarks());
            input.describe_preparation(unlike, &mut summary);
            if let Some(column) = &job.columns.labels {
                let (classes, rows) = Classes::encode(&input.read_labels(column, &Classes::default())?);
                describe::labels(&classes, &rows, &mut summary);
                (input.classes, input.labels) = (classes, Some(rows));
            }
            describe::units(&input.recipe, || input.moments_in_parallel(), &mut summary);
            Ok((input, summary))
        })
    }

    /// The same rows of the table, prepared as a saved model needs them.
    pub fn as_new_rows_of<'b>(&'b self, file: &'b ModelFile) -> Result<Input<'b>> {
        let purpose = Purpose::predict(self.recipe.common, file).by_saved_names();
        let recipe = Recipe::new(purpose, &self.table, None, self.recipe.session)?;
        Input::of_batch(recipe.into(), self.table.clone())
    }

    fn of_batch(recipe: Arc<Recipe<'a>>, table: impl Into<Arc<Table>>) -> Result<Self> {
        let table = table.into();
        let mut input = recipe.session.unwatched(|| Self::new(recipe.clone(), table))?;
        input.prepare_again()?;
        for transformer in &recipe.transformers {
            input.set_rows(input.apply(|data, monitor| transformer.transform(data, monitor))?);
        }
        Ok(input)
    }

    /// The features as they are, still to be prepared.
    fn new(recipe: Arc<Recipe<'a>>, table: Arc<Table>) -> Result<Self> {
        let (failed, n_columns) = (Failure::of_file(recipe.path), recipe.choice.names.len());
        let features = table.shared_matrix(&recipe.choice).map_err(&failed)?;
        let weights = recipe.weights.map(|column| table.numbers(column)).transpose().map_err(&failed)?;
        let (classes, labels, pairs) = Default::default();
        let input = Self {
            table,
            metric: recipe.metric,
            recipe,
            n_columns,
            classes,
            labels,
            pairs,
            job: None,
            values: features.clone(),
            features,
            weights,
            novelty: None,
        };
        input.check_places().map(|()| input)
    }

    /// The labels in a column, which follow those of the `earlier` batches.
    pub fn read_labels(&self, column: &str, earlier: &Classes) -> Result<Vec<Option<String>>> {
        let (unknown, failed) = (&self.recipe.label_format.unknown, Failure::of_file(self.path()));
        let labels = self.table.labels_but(column, unknown).map_err(&failed)?;
        if earlier.is_empty() {
            self.table.check_signs(column, unknown).map_err(&failed)?;
        }
        Ok(labels)
    }

    pub fn path(&self) -> &'a Path {
        self.recipe.path
    }

    /// Fits the job's transformers, and moves the rows through them.
    pub fn transform(&mut self, job: &Job, summary: &mut Summary) -> Result<()> {
        for step in job.steps() {
            let (rows, transformer) = self.compute(|data, monitor| {
                let transformer = step.fit(data, self.guidance(), monitor)?;
                Ok((transformer.transform_fitted(data, monitor)?, transformer))
            })?;
            describe::transformer(&transformer, summary);
            self.set_rows(rows);
            Arc::make_mut(&mut self.recipe).transformers.push(transformer);
        }
        Ok(())
    }

    /// Decides from the rows whether to smooth them, and then under which metric, unless the user has said.
    pub fn suit(&mut self, hdbscan: Hdbscan, given: Given, summary: &mut Summary) -> Result<Hdbscan> {
        let is_prepared = self.recipe.scaling.is_some()
            || self.recipe.preparation.encoding.is_some()
            || !self.recipe.transformers.is_empty();
        let chooses_metric = !given.has("metric") && !is_prepared;
        let suited = self.apply(|data, _| Ok(hdbscan.suited_to(data, chooses_metric)))?;
        if suited.metric != self.metric {
            self.metric = suited.metric;
            Arc::make_mut(&mut self.recipe).metric = suited.metric;
        }
        describe::smoothing(&hdbscan, &suited, summary);
        Ok(suited)
    }

    /// Fits the job's estimator to the rows as they now are.
    pub fn fit(&self, job: &Job) -> Result<ModelFile> {
        let model =
            self.compute(|data, monitor| job.estimator.fit_transformed(data, self.guidance(), monitor))?;
        Ok(self.recipe.model_file(model, &job.estimator, &self.classes))
    }

    fn set_rows(&mut self, rows: Transformed) {
        self.novelty = rows.novelty;
        (self.values, self.n_columns, self.metric) =
            (Arc::new(rows.values), rows.n_columns, Metric::Euclidean);
    }

    pub fn guidance(&self) -> Guidance<'_> {
        let constraints = self.pairs.as_ref().map(|pairs| &pairs.constraints);
        Guidance { labels: self.labels.as_deref(), constraints }
    }

    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    pub fn moments(&self) -> ColumnMoments {
        self.moments_of(0..self.table.row_count())
    }

    /// The same up to rounding, from runs of rows that the threads share.
    fn moments_in_parallel(&self) -> ColumnMoments {
        let (n_rows, run) = (self.table.row_count(), RUN_VALUES.div_ceil(self.n_columns).max(LEAST_RUN_ROWS));
        let firsts = (0..n_rows).into_par_iter().step_by(run);
        let runs: Vec<_> = firsts.map(|first| self.moments_of(first..n_rows.min(first + run))).collect();
        let mut moments = ColumnMoments::default();
        runs.iter().for_each(|run| moments.merge(run));
        moments
    }

    fn moments_of(&self, rows: Range<usize>) -> ColumnMoments {
        let cells = rows.start * self.n_columns..rows.end * self.n_columns;
        let weights = self.weights.as_ref().map(|weights| &weights[rows]);
        with_values!(self.values.values(), values => ColumnMoments::of(&values[cells], self.n_columns, weights))
    }

    fn has_missing_values(&self) -> bool {
        fn has_nan<T: Copy + Into<f64>>(run: &[T]) -> bool {
            run.iter().any(|&value| value.into().is_nan())
        }
        with_values!(self.features.values(), values => values.par_chunks(RUN_VALUES).any(has_nan))
    }

    /// The values of these rows.
    pub fn numbers(&self, rows: Range<usize>) -> Vec<f64> {
        let values = self.values.values();
        (rows.start * self.n_columns..rows.end * self.n_columns).map(|at| values.at(at)).collect()
    }
}
