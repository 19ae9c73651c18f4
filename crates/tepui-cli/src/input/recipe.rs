//! How the rows of a file become points. It is the same for each of its batches.

use std::path::Path;

use tepui::job::{Columns, Estimator, Job, Scaling, Transformer};
use tepui::{DensityGraph, Metric, Model};
use tepui_io::{Choice, Classes, LabelFormat, ModelFile, ModelInfo, Selection, Survey, Table, Unknown};

use super::columns::Chooser;
use crate::Result;
use crate::options::Common;
use crate::session::Session;

#[derive(Clone)]
pub struct Recipe<'a> {
    pub choice: Choice,
    /// That of the rows as they are given.
    pub metric: Metric,
    pub scaling: Option<Scaling>,
    pub transformers: Vec<Transformer>,
    /// The column of weights.
    pub weights: Option<&'a str>,
    /// The column of labels.
    pub labels: Option<&'a str>,
    pub label_format: LabelFormat,
    /// What was assumed in choosing the columns.
    pub(super) note: Option<String>,
    has_header: bool,
    pub(super) path: &'a Path,
    pub(super) common: &'a Common,
    pub(super) session: Session,
}

/// What the rows are for.
#[derive(Clone, Copy)]
pub struct Purpose<'a> {
    pub common: &'a Common,
    features: &'a [String],
    ignore: &'a [String],
    /// The columns of labels and of weights.
    pub labels: Option<&'a str>,
    pub weights: Option<&'a str>,
    metric: Metric,
    /// A model that the rows must suit, and its number of features.
    model: Option<(&'a ModelFile, usize)>,
}

impl<'a> Purpose<'a> {
    pub fn fit(common: &'a Common, job: &'a Job) -> Self {
        let Columns { features, ignore, labels, weights } = &job.columns;
        Self {
            common,
            features,
            ignore,
            labels: labels.as_deref(),
            weights: weights.as_deref(),
            metric: job.metric(),
            model: None,
        }
    }

    /// New rows are prepared as the model's own were. `graph` is that of its last step.
    pub fn predict(common: &'a Common, file: &'a ModelFile, graph: &DensityGraph) -> Self {
        let (metric, n_columns) = match file.transformers.first() {
            Some(first) => (first.metric(), first.n_columns()),
            None => (graph.metric(), graph.n_columns()),
        };
        let (features, ignore) = (&common.columns, &common.ignore);
        Self { common, features, ignore, labels: None, weights: None, metric, model: Some((file, n_columns)) }
    }
}

impl<'a> Recipe<'a> {
    /// `settle` shows a survey of the `first` batch as many more as it needs.
    pub(super) fn new(
        purpose: Purpose<'a>,
        first: &Table,
        settle: &mut dyn FnMut(&mut Survey) -> tepui_io::Result<()>,
        session: Session,
    ) -> Result<Self> {
        let Purpose { common, features, ignore, labels, weights, metric, model } = purpose;
        let reserved = labels.into_iter().chain(weights).map(str::to_owned).collect();
        let selection = Selection { columns: features.to_vec(), ignore: ignore.to_vec(), reserved };
        let mut chooser = Chooser { first, path: &common.file, selection, metric, settle, note: None };
        let choice = match model {
            Some((file, n_columns)) => chooser.of_model(&file.info, n_columns)?,
            None => chooser.by_options(first.row_count()).map_err(crate::Failure::of_file(&common.file))?,
        };
        let mut label_format = common.reading.label_format();
        if let (Unknown::Usual, Some(saved)) =
            (&label_format.unknown, model.and_then(|own| own.0.info.unknown.as_ref()))
        {
            label_format.unknown = Unknown::Only(Classes::spelled(saved));
        }
        Ok(Self {
            choice,
            labels,
            label_format,
            metric,
            scaling: model.and_then(|(file, _)| file.info.scaling.clone()),
            transformers: model.map_or_else(Vec::new, |(file, _)| file.transformers.clone()),
            weights,
            note: chooser.note,
            has_header: first.has_header(),
            path: &common.file,
            common,
            session,
        })
    }

    /// The file for a model that `estimator` has fitted on these rows.
    pub fn model_file(&self, model: Model, estimator: &Estimator, classes: &Classes) -> ModelFile {
        let Choice { names, columns, .. } = &self.choice;
        let are_named = self.has_header && names == columns;
        let info = ModelInfo {
            columns: are_named.then(|| names.clone()),
            table_columns: (!are_named).then(|| columns.clone()),
            classes: classes.0.clone(),
            unknown: classes.marker(&self.label_format.unknown),
            scaling: self.scaling.clone(),
            ..ModelInfo::of(estimator)
        };
        ModelFile { transformers: self.transformers.clone(), model, info }
    }
}
