//! The transformers that rows pass through before they reach a model.

use tepui::data::Transformed;
use tepui::record::{Field, Record};
use tepui::{Data, Metric, Model, Monitor, Projection, Smoothing};

use super::container::damaged;
use crate::Result;

/// A fitted step that gives rows new coordinates.
#[derive(Clone, Debug)]
pub enum Transformer {
    /// The constraint projection.
    Projection(Projection),
    /// Graph smoothing.
    Smoothing(Smoothing),
}

impl Transformer {
    /// The number of columns that it takes.
    pub fn n_columns(&self) -> usize {
        match self {
            Self::Projection(own) => own.n_columns(),
            Self::Smoothing(own) => own.graph().n_columns(),
        }
    }

    /// The number of columns that it gives.
    pub fn n_components(&self) -> usize {
        match self {
            Self::Projection(own) => own.n_components(),
            Self::Smoothing(own) => own.n_components(),
        }
    }

    /// The metric of the rows that it takes.
    pub fn metric(&self) -> Metric {
        match self {
            // A projection tells its metric only in its record.
            Self::Projection(_) => match self.to_model().to_record().0.get("metric") {
                Some(Field::Text(name)) => Metric::named(name, None).unwrap_or_default(),
                _ => Metric::default(),
            },
            Self::Smoothing(own) => own.graph().metric(),
        }
    }

    /// The coordinates of new rows.
    pub fn transform(&self, data: &Data, monitor: &Monitor) -> tepui::Result<Transformed> {
        match self {
            Self::Projection(own) => own.transform(data, monitor),
            Self::Smoothing(own) => own.transform(data, monitor),
        }
    }

    /// The same as a model of its own.
    pub fn to_model(&self) -> Model {
        match self.clone() {
            Self::Projection(own) => Model::Projection(own),
            Self::Smoothing(own) => Model::Smoothing(own),
        }
    }
}

fn prefix(place: usize) -> String {
    format!("transformers.{place}.")
}

/// One record for the chain: the model's fields, and each transformer's under a prefix.
pub(super) fn join<'a>(transformers: &'a [Model], model: &'a Model) -> Record<'a> {
    let mut record = model.to_record();
    for (place, transformer) in transformers.iter().enumerate() {
        let fields = transformer.to_record().0.into_iter();
        record.0.extend(fields.map(|(name, field)| (prefix(place) + &name, field)));
    }
    record
}

/// Takes the transformers out of a record, and leaves the model's own fields.
pub(super) fn split(record: &mut Record, monitor: &Monitor) -> Result<Vec<Transformer>> {
    let mut transformers = Vec::new();
    loop {
        let prefix = prefix(transformers.len());
        let names: Vec<_> = record.0.keys().filter(|name| name.starts_with(&prefix)).cloned().collect();
        if names.is_empty() {
            return Ok(transformers);
        }
        let take = |name: &String| Some((name[prefix.len()..].to_owned(), record.0.remove(name)?));
        transformers.push(
            match Model::from_record(Record(names.iter().filter_map(take).collect()), monitor)? {
                Model::Projection(own) => Transformer::Projection(own),
                Model::Smoothing(own) => Transformer::Smoothing(own),
                other => return Err(damaged(&format!("one of its transformers is a {}", other.kind()))),
            },
        );
    }
}
