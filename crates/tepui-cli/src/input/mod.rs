//! A table, made ready for the core.

mod annotate;
mod columns;
mod describe;
mod shown;

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use tepui::{Data, Guidance, Metric, Model, Monitor, SharedValues, Transformed};
use tepui_io::{Classes, Features, Matrix, ModelFile, ModelInfo, Scaling, Table, Transformer};

use crate::constraints::Pairs;
use crate::destination::Destination;
use crate::failure::with_options;
use crate::options::{Common, Geometry};
use crate::session::Session;
use crate::summary::Summary;
use crate::{Failure, Result, degrees};

pub struct Input<'a> {
    pub table: Arc<Table>,
    /// That of the rows as they now are, which is Euclidean after a transformer.
    pub metric: Metric,
    pub n_columns: usize,
    pub given_metric: Metric,
    pub classes: Classes,
    /// A class number for each row, if a column of labels was named.
    pub labels: Option<Vec<i32>>,
    pub pairs: Option<Pairs>,
    /// Scaled, transformed, and in radians under haversine.
    values: Arc<dyn SharedValues>,
    names: Vec<String>,
    columns: Vec<String>,
    weights: Option<Vec<f64>>,
    scaling: Option<Scaling>,
    transformers: Vec<Transformer>,
    path: &'a Path,
    session: Session,
}

impl<'a> Input<'a> {
    /// Reads the rows to fit, and starts the summary with what they are.
    pub fn to_fit(
        common: &'a Common,
        geometry: &Geometry,
        labels: Option<&str>,
        destination: &Destination,
    ) -> Result<(Self, Summary)> {
        let (metric, failed) = (geometry.metric()?, Failure::of_file(&common.file));
        destination.session.unwatched(|| {
            let (table, mut summary) = (read(common, destination)?, Summary::default());
            let reserved = labels.into_iter().chain(geometry.weights.as_deref()).map(str::to_owned).collect();
            let features = columns::choose(&table, common, reserved, metric, table.row_count(), &mut summary)
                .map_err(&failed)?;
            let labels = labels.map(|column| table.labels(column)).transpose().map_err(&failed)?;
            let weights = geometry.weights.as_ref().map(|column| table.numbers(column));
            let weights = weights.transpose().map_err(&failed)?;

            describe::table(&table, &features, metric, geometry.scale, &mut summary);
            let scale = |values: &[f64], width| Scaling::standard(values, width, weights.as_deref());
            let mut input =
                Self::new(table, features, metric, geometry.scale.then_some(scale), common, destination)?;
            input.weights = weights;
            if let Some((classes, rows)) = labels.as_deref().map(Classes::encode) {
                describe::labels(&classes, &rows, &mut summary);
                (input.classes, input.labels) = (classes, Some(rows));
            }
            describe::units(&input, &mut summary);
            Ok((input, summary))
        })
    }

    /// Reads new rows, and prepares them as the model's own were.
    pub fn to_predict(
        common: &'a Common,
        ModelFile { transformers, info, .. }: &ModelFile,
        space: &tepui::Space,
        destination: &Destination,
    ) -> Result<(Self, Summary)> {
        let (metric, n_columns) = match transformers.first() {
            Some(first) => (first.metric(), first.n_columns()),
            None => (space.metric(), space.n_columns()),
        };
        let (mut input, mut summary) = destination.session.unwatched(|| {
            let (table, mut summary) = (read(common, destination)?, Summary::default());
            let features = columns::of_model(&table, common, info, (metric, n_columns), &mut summary)?;
            describe::table(&table, &features, metric, info.scaling.is_some(), &mut summary);
            let scale = info.scaling.clone().map(|saved| |_: &[f64], _| saved);
            let input = Self::new(table, features, metric, scale, common, destination)?;
            Ok((Self { classes: Classes(info.classes.clone()), ..input }, summary))
        })?;
        transformers.iter().try_for_each(|transformer| input.transform(transformer.clone(), &mut summary))?;
        Ok((input, summary))
    }

    fn new(
        table: Table,
        Features { matrix, names, columns, .. }: Features,
        metric: Metric,
        scale: Option<impl FnOnce(&[f64], usize) -> Scaling>,
        common: &'a Common,
        destination: &Destination,
    ) -> Result<Self> {
        let (path, session, mut scaling) = (&*common.file, destination.session, None);
        let values: Arc<dyn SharedValues> = match (matrix, scale) {
            (matrix, Some(scale)) => {
                let mut values = widened(matrix);
                scaling.insert(scale(&values, names.len())).apply(&mut values);
                Arc::new(values)
            }
            (matrix, None) if metric == Metric::Haversine && names.len() == 2 => {
                let places = widened(matrix);
                if let Some((row, column, problem)) = degrees::first_impossible(&places) {
                    let (place, name) = (table.place(row), &names[column]);
                    let fix = "name the latitude and then the longitude with --columns";
                    return Err(Failure::in_file(
                        path,
                        format!("{place}, column {name:?}: {problem}; {fix}"),
                    ));
                }
                Arc::new(places.into_iter().map(f64::to_radians).collect::<Vec<_>>())
            }
            (Matrix::F32(values), None) => Arc::new(values),
            (Matrix::F64(values), None) => Arc::new(values),
        };
        let (classes, labels, pairs, weights, transformers) = Default::default();
        Ok(Self {
            table: table.into(),
            metric,
            n_columns: names.len(),
            given_metric: metric,
            classes,
            labels,
            pairs,
            values,
            names,
            columns,
            weights,
            scaling,
            transformers,
            path,
            session,
        })
    }

    /// Moves the rows through a transformer.
    pub fn transform(&mut self, transformer: Transformer, summary: &mut Summary) -> Result<()> {
        let rows = self.compute(|data, monitor| transformer.transform(data, monitor))?;
        self.replace_rows(rows, transformer, summary);
        Ok(())
    }

    /// Goes on with the rows that a transformer gave.
    pub fn replace_rows(&mut self, rows: Transformed, transformer: Transformer, summary: &mut Summary) {
        describe::transformer(&transformer, summary);
        (self.values, self.n_columns, self.metric) =
            (Arc::new(rows.values), rows.n_columns, Metric::Euclidean);
        self.transformers.push(transformer);
    }

    pub fn guidance(&self) -> Guidance<'_> {
        let constraints = self.pairs.as_ref().map(|pairs| &pairs.constraints);
        Guidance { labels: self.labels.as_deref(), constraints }
    }

    /// Runs a job of the core on these rows, and puts its complaints in terms of the file.
    pub fn compute<T: Send>(
        &self,
        job: impl FnOnce(&Data, &Monitor) -> tepui::Result<T> + Send,
    ) -> Result<T> {
        let result = self.session.watched(|monitor| {
            let data = match self.metric {
                // The graph keeps a matrix of distances, and needs no copy of one that it can share.
                Metric::Precomputed => Data::shared(self.values.clone(), self.n_columns)?,
                _ => Data::dense(self.values.values(), self.n_columns)?,
            };
            match &self.weights {
                Some(weights) => job(&data.weighted(weights)?, monitor),
                None => job(&data, monitor),
            }
        });
        result.map_err(|error| match (&error, &self.pairs) {
            (tepui::Error::Data(message), Some(pairs)) if message.contains("-link pair") => {
                Failure::in_file(&pairs.path, message)
            }
            (tepui::Error::Data(message), _) => {
                Failure::in_file(self.path, with_options(&self.with_place(message)))
            }
            _ => error.into(),
        })
    }

    /// Turns the core's `row 7` into its place in the file.
    fn with_place(&self, message: &str) -> String {
        let placed = message.split_once("row ").and_then(|(before, rest)| {
            let (number, after) = rest.split_once(' ')?;
            let row = number.parse().ok().filter(|&row| row < self.table.row_count())?;
            Some(format!("{before}{} {after}", self.table.place(row)))
        });
        placed.unwrap_or_else(|| message.to_owned())
    }

    /// The file for a model fitted on these rows. Each of `params` is a JSON object; later ones prevail.
    pub fn model_file(
        &self,
        model: Model,
        estimator: &str,
        params: impl IntoIterator<Item = Value>,
    ) -> ModelFile {
        let power = if let Metric::Minkowski(p) = self.metric {
            json!({"metric_params": {"p": p}})
        } else {
            json!({})
        };
        let parts = [json!({"metric": self.metric.name()}), power].into_iter().chain(params);
        let are_named = self.table.has_header() && self.names == self.columns;
        let info = ModelInfo {
            estimator: estimator.to_owned(),
            params: parts.filter_map(|part| part.as_object().cloned()).flatten().collect(),
            columns: are_named.then(|| self.names.clone()),
            table_columns: (!are_named).then(|| self.columns.clone()),
            classes: self.classes.0.clone(),
            scaling: self.scaling.clone(),
            ..ModelInfo::default()
        };
        ModelFile { transformers: self.transformers.clone(), model, info }
    }
}

fn read(common: &Common, destination: &Destination) -> Result<Table> {
    let table =
        Table::read(&common.file, &common.reading.options()).map_err(Failure::of_file(&common.file))?;
    destination.check(&table).map(|()| table)
}

fn widened(matrix: Matrix) -> Vec<f64> {
    match matrix {
        Matrix::F32(values) => values.into_iter().map(f64::from).collect(),
        Matrix::F64(values) => values,
    }
}
