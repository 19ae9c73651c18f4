//! The transformers that rows pass through before they reach an estimator.

use super::estimator::Estimator;
use crate::data::{Data, Guidance, Metric, Transformed};
use crate::graph::{MANY_ITEMS, Neighbors};
use crate::methods::projection::{ConstraintProjection, Projection};
use crate::methods::smoothing::{GraphSmoothing, Smoothing};
use crate::model::Model;
use crate::{Error, Monitor, Result};

/// The parameters of a transformer.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(into = "Estimator", try_from = "Estimator")
)]
pub enum Step {
    /// The constraint projection.
    Projection(ConstraintProjection),
    /// Graph smoothing.
    Smoothing(GraphSmoothing),
}

impl Step {
    /// Fits the transformer.
    pub fn fit(&self, data: &Data, guidance: Guidance, monitor: &Monitor) -> Result<Transformer> {
        match self {
            Self::Projection(own) => own.fit(data, guidance).map(Transformer::Projection),
            Self::Smoothing(own) => own.fit(data, monitor).map(Transformer::Smoothing),
        }
    }
}

impl From<Step> for Estimator {
    fn from(step: Step) -> Self {
        match step {
            Step::Projection(own) => Self::ConstraintProjection(own),
            Step::Smoothing(own) => Self::GraphSmoothing(own),
        }
    }
}

impl TryFrom<Estimator> for Step {
    type Error = Error;

    fn try_from(estimator: Estimator) -> Result<Self> {
        match estimator {
            Estimator::ConstraintProjection(own) => Ok(Self::Projection(own)),
            Estimator::GraphSmoothing(own) => Ok(Self::Smoothing(own)),
            other => Err(Error::Parameter {
                name: "transformers",
                problem: format!("cannot hold a {}", other.name()),
            }),
        }
    }
}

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
            Self::Projection(own) => own.metric(),
            Self::Smoothing(own) => own.graph().metric(),
        }
    }

    /// The coordinates of new rows, for the next step of a job. Smoothing passes on each row's novelty, and leaves it to
    /// the model what to make of that.
    pub fn transform(&self, data: &Data, monitor: &Monitor) -> Result<Transformed> {
        match self {
            Self::Projection(own) => own.transform(data, monitor),
            Self::Smoothing(own) => own.place_new(data, 1.0, monitor),
        }
    }

    /// The coordinates of the rows that it was fitted on, which are `data`.
    pub fn transform_fitted(&self, data: &Data, monitor: &Monitor) -> Result<Transformed> {
        match self {
            Self::Projection(own) => own.transform(data, monitor),
            Self::Smoothing(own) => own.fitted(monitor),
        }
    }

    /// The parameters that give this transformer again.
    pub fn step(&self) -> Step {
        let (n_components, metric) = (self.n_components(), self.metric());
        match self {
            Self::Projection(_) => {
                Step::Projection(ConstraintProjection { n_components: Some(n_components), metric })
            }
            Self::Smoothing(own) => {
                let is_exact = own.graph().neighbor_recall().is_none();
                let neighbors = match (is_exact, own.graph().n_items() >= MANY_ITEMS) {
                    (true, true) => Neighbors::Exact,
                    (false, false) => Neighbors::Approximate,
                    _ => Neighbors::Auto,
                };
                Step::Smoothing(GraphSmoothing { n_components, metric, neighbors })
            }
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
