//! How the rows of a file become points. It is the same for each of its batches.

use std::path::Path;
use std::sync::LazyLock;

use tepui::data::Unit;
use tepui::job::{Columns, Estimator, Job, Preparation, Preparing, Scaling, Transformer, Within};
use tepui::{Metric, Model};
use tepui_io::{Choice, Classes, LabelFormat, Mixing, ModelFile, ModelInfo, Selection, Table, Unknown};

use super::columns::{Chooser, Settle};
use crate::degrees::{self, Showing};
use crate::options::Common;
use crate::session::Session;
use crate::{Failure, Result};

#[derive(Clone)]
pub struct Recipe<'a> {
    pub choice: Choice,
    /// The metric of the rows before any transformer.
    pub metric: Metric,
    pub scaling: Option<Scaling>,
    pub preparation: Preparation,
    pub transformers: Vec<Transformer>,
    /// The column of weights.
    pub weights: Option<&'a str>,
    /// The column of labels.
    pub labels: Option<&'a str>,
    pub label_format: LabelFormat,
    /// The columns that are no features because they have another part to play.
    pub(super) roles: Vec<String>,
    pub(super) mixing: Mixing,
    /// The skipped columns that `--mixed` would use.
    pub(super) mixable: Vec<String>,
    /// What was assumed in choosing the columns.
    pub(super) note: Option<String>,
    has_header: bool,
    pub(super) path: &'a Path,
    pub common: &'a Common,
    pub session: Session,
}

/// What the rows are for.
#[derive(Clone, Copy)]
pub struct Purpose<'a> {
    pub common: &'a Common,
    /// The columns that a job names. Without them, `--columns` and `--ignore` apply.
    columns: Option<&'a Columns>,
    preparing: Preparing,
    /// The columns of labels and of weights.
    pub labels: Option<&'a str>,
    pub weights: Option<&'a str>,
    metric: Metric,
    /// A model that the rows must suit, and its number of features.
    model: Option<(&'a ModelFile, usize)>,
}

impl<'a> Purpose<'a> {
    pub fn fit(common: &'a Common, job: &'a Job) -> Self {
        let (labels, weights) = (job.columns.labels.as_deref(), job.columns.weights.as_deref());
        let (columns, preparing) = (Some(&job.columns), job.preparing);
        Self { common, columns, preparing, labels, weights, metric: job.metric(), model: None }
    }

    /// New rows are prepared as the model's own were.
    pub fn predict(common: &'a Common, file: &'a ModelFile) -> Self {
        let (metric, model) =
            (file.metric().unwrap_or_default(), Some((file, file.n_columns().unwrap_or_default())));
        let preparing =
            file.info.preparation.as_ref().map_or_else(Preparing::default, |saved| saved.preparing);
        Self { common, columns: None, preparing, labels: None, weights: None, metric, model }
    }

    /// Finds a model's features by its saved names, if it has any. It serves `--numbers-from`, where `--columns` and
    /// `--ignore` are meant for the new fit.
    pub(super) fn by_saved_names(self) -> Self {
        static NONE_GIVEN: LazyLock<Columns> = LazyLock::new(Columns::default);
        let has_names =
            |(file, _): (&ModelFile, usize)| file.info.columns.is_some() || file.info.table_columns.is_some();
        if self.model.is_some_and(has_names) { Self { columns: Some(&NONE_GIVEN), ..self } } else { self }
    }
}

impl<'a> Recipe<'a> {
    /// Chooses the features from the `first` batch. `settle` shows the survey later batches until its choice is
    /// final, and is `None` for a whole table.
    pub(super) fn new(
        purpose: Purpose<'a>,
        first: &Table,
        settle: Option<Settle>,
        session: Session,
    ) -> Result<Self> {
        let Purpose { common, preparing, labels, weights, metric, model, .. } = purpose;
        let (failed, saved) = (Failure::of_file(&common.file), model.map(|own| &own.0.info));
        let columns = purpose.columns.cloned().unwrap_or_else(|| common.columns());
        let reserved = Vec::from_iter(labels.into_iter().chain(weights).map(str::to_owned));
        let others = Vec::from_iter(columns.time.iter().chain(&columns.by).chain(&columns.text).cloned());
        let roles = [&reserved[..], &others].concat();
        let selection =
            Selection { columns: columns.features, ignore: [columns.ignore, others].concat(), reserved };
        let mixing = Mixing {
            all: columns.mixed,
            categories: columns.categories,
            day_first: common.reading.day_first(),
        };
        let mixes = (model.is_none() && settle.is_none()).then_some(&mixing);
        let geometry = match preparing.within {
            Some(Within { unit: Some(_), .. }) => Metric::Haversine,
            _ => metric,
        };
        let mut chooser = Chooser {
            first,
            path: &common.file,
            selection,
            metric: geometry,
            mixing: mixes,
            settle,
            note: None,
            mixable: Vec::new(),
        };
        let mut choice = match model {
            Some((file, n_columns)) => chooser.of_model(&file.info, n_columns)?,
            None => chooser.by_options(first.row_count()).map_err(&failed)?,
        };
        let (note, mixable) = (chooser.note, chooser.mixable);
        let are_places = choice.is_point(0) || degrees::coordinates(&choice.names).is_some();
        if common.context.assumes_places && !are_places {
            return Err(degrees::needs_haversine());
        }
        choice.add_time(first, &columns.time, columns.has_numeric_time, mixing.day_first).map_err(&failed)?;
        let preparation = saved.and_then(|info| info.preparation.clone());
        let preparation = preparation.unwrap_or(Preparation { preparing, ..Preparation::default() });
        if model.is_some() {
            choice.read_as(first, &preparation.kinds, mixing.day_first).map_err(&failed)?;
        }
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
            preparation,
            roles,
            mixing,
            mixable,
            note,
            has_header: first.has_header(),
            path: &common.file,
            common,
            session,
        })
    }

    /// Whether the first two features are a latitude and a longitude.
    pub fn is_on_earth(&self) -> bool {
        self.metric == Metric::Haversine
            || self.preparation.preparing.within.is_some_and(|own| own.unit.is_some())
    }

    pub fn showing(&self) -> Showing {
        Showing { on_earth: self.is_on_earth().then_some((self.preparation.preparing.unit, self.metric)) }
    }

    /// The file for a model that `estimator` has fitted on these rows.
    pub fn model_file(&self, model: Model, estimator: &Estimator, classes: &Classes) -> ModelFile {
        let Choice { names, columns, .. } = &self.choice;
        // A matrix can have a named column of labels beside it.
        let is_nameless = |name: &String| {
            name.strip_prefix("column_").is_some_and(|number| number.parse::<usize>().is_ok())
        };
        let are_named = self.has_header && names == columns && !names.iter().all(is_nameless);
        let preparing = self.preparation.preparing;
        let is_prepared = self.preparation.n_features().is_some()
            || preparing.unit != Unit::Degree
            || (preparing.auto_scale && self.scaling.is_some());
        let info = ModelInfo {
            columns: are_named.then(|| names.clone()),
            table_columns: (!are_named).then(|| columns.clone()),
            classes: classes.0.clone(),
            unknown: classes.marker(&self.label_format.unknown),
            scaling: self.scaling.clone(),
            preparation: is_prepared.then(|| self.preparation.clone()),
            ..ModelInfo::of(estimator)
        };
        ModelFile { transformers: self.transformers.clone(), model, info }
    }
}
