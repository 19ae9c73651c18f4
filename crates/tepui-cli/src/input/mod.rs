//! A table, made ready for the core.

mod annotate;
mod columns;
pub mod describe;
mod jobs;
mod missing;
mod recipe;
mod shown;
mod source;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use tepui::data::{SharedValues, Transformed, Values};
use tepui::job::{ColumnMoments, Job};
use tepui::{Guidance, Hdbscan, Metric};
use tepui_io::{Classes, Matrix, ModelFile, Table};

pub use self::missing::Missing;
pub use self::recipe::{Purpose, Recipe};
pub use self::source::{Passes, Source};
use crate::constraints::Pairs;
use crate::destination::Destination;
use crate::options::{Common, Given};
use crate::summary::Summary;
use crate::{Failure, Result, degrees};

/// A whole file, or a batch of one.
pub struct Input<'a> {
    pub table: Arc<Table>,
    pub recipe: Arc<Recipe<'a>>,
    /// That of the rows as they now are, which is Euclidean after a transformer.
    pub metric: Metric,
    pub n_columns: usize,
    pub classes: Classes,
    /// A class number for each row, if a column of labels was named.
    pub labels: Option<Vec<i32>>,
    pub pairs: Option<Pairs>,
    /// Scaled, transformed, and in radians under haversine.
    values: Arc<dyn SharedValues>,
    weights: Option<Vec<f64>>,
}

impl<'a> Input<'a> {
    /// Reads all the rows to fit, and starts the summary with what they are.
    pub fn to_fit(common: &'a Common, job: &'a Job, destination: &Destination) -> Result<(Self, Summary)> {
        let (purpose, failed) = (Purpose::fit(common, job), Failure::of_file(&common.file));
        destination.session.unwatched(|| {
            let table =
                Table::read_files(common.file.files()?, &common.reading.options()).map_err(&failed)?;
            let recipe = Recipe::new(purpose, &table, &mut |_| Ok(()), destination.session)?;
            destination.prepare(&table, &recipe.choice.columns)?;
            let mut input = Self::new(Arc::new(recipe), table, job.scale)?;
            let mut summary = describe::table(&input.recipe, input.table.row_count(), input.table.remarks());
            if let Some(column) = &job.columns.labels {
                let (classes, rows) = Classes::encode(&input.read_labels(column, &Classes::default())?);
                describe::labels(&classes, &rows, &mut summary);
                (input.classes, input.labels) = (classes, Some(rows));
            }
            describe::units(&input.recipe, || input.moments(), &mut summary);
            Ok((input, summary))
        })
    }

    fn of_batch(recipe: Arc<Recipe<'a>>, table: Table) -> Result<Self> {
        let mut input = recipe.session.unwatched(|| Self::new(recipe.clone(), table, false))?;
        for transformer in &recipe.transformers {
            input.set_rows(input.apply(|data, monitor| transformer.transform(data, monitor))?);
        }
        Ok(input)
    }

    /// With `standardise`, the recipe gets the scaling of these rows.
    fn new(mut recipe: Arc<Recipe<'a>>, table: Table, standardise: bool) -> Result<Self> {
        let (failed, n_columns) = (Failure::of_file(recipe.path), recipe.choice.names.len());
        let matrix = table.matrix(&recipe.choice).map_err(&failed)?;
        let weights = recipe.weights.map(|column| table.numbers(column)).transpose().map_err(&failed)?;
        let values: Arc<dyn SharedValues> = match matrix {
            matrix if standardise || recipe.scaling.is_some() => {
                let mut values = widened(matrix);
                if standardise {
                    let moments = ColumnMoments::of(&values, n_columns, weights.as_deref());
                    Arc::make_mut(&mut recipe).scaling = Some(moments.scaling());
                }
                recipe.scaling.iter().for_each(|scaling| scaling.apply(&mut values));
                Arc::new(values)
            }
            matrix if recipe.metric == Metric::Haversine && n_columns == 2 => {
                let places = widened(matrix);
                if let Some((row, column, problem)) = degrees::first_impossible(&places) {
                    let (place, name) = (table.place(row), &recipe.choice.names[column]);
                    let fix = "name the latitude and then the longitude with --columns";
                    return Err(Failure::in_file(
                        recipe.path,
                        format!("{place}, column {name:?}: {problem}; {fix}"),
                    ));
                }
                Arc::new(places.into_iter().map(f64::to_radians).collect::<Vec<_>>())
            }
            Matrix::F32(values) => Arc::new(values),
            Matrix::F64(values) => Arc::new(values),
        };
        let (classes, labels, pairs) = Default::default();
        Ok(Self {
            table: table.into(),
            metric: recipe.metric,
            recipe,
            n_columns,
            classes,
            labels,
            pairs,
            values,
            weights,
        })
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
        let is_prepared = self.recipe.scaling.is_some() || !self.recipe.transformers.is_empty();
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
        (self.values, self.n_columns, self.metric) =
            (Arc::new(rows.values), rows.n_columns, Metric::Euclidean);
    }

    pub fn guidance(&self) -> Guidance<'_> {
        let constraints = self.pairs.as_ref().map(|pairs| &pairs.constraints);
        Guidance { labels: self.labels.as_deref(), constraints }
    }

    pub fn moments(&self) -> ColumnMoments {
        let weights = self.weights.as_deref();
        match self.values.values() {
            Values::F32(values) => ColumnMoments::of(values, self.n_columns, weights),
            Values::F64(values) => ColumnMoments::of(values, self.n_columns, weights),
            Values::U8(values) => ColumnMoments::of(values, self.n_columns, weights),
        }
    }

    /// The values of these rows.
    pub fn numbers(&self, rows: Range<usize>) -> Vec<f64> {
        let span = rows.start * self.n_columns..rows.end * self.n_columns;
        match self.values.values() {
            Values::F32(values) => values[span].iter().map(|&value| value.into()).collect(),
            Values::F64(values) => values[span].to_vec(),
            Values::U8(values) => values[span].iter().map(|&value| value.into()).collect(),
        }
    }
}

fn widened(matrix: Matrix) -> Vec<f64> {
    match matrix {
        Matrix::F32(values) => values.into_iter().map(f64::from).collect(),
        Matrix::F64(values) => values,
    }
}
