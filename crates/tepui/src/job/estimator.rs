//! Every estimator as one type, with its name and its parameters.

use super::transformer::Step;
use crate::data::{Data, Guidance, Metric, Unit};
use crate::error::require;
use crate::graph::{DensityGraph, GraphParams};
use crate::methods::bubbles::{BubbleDistance, BubbleHdbscan, BubbleParams};
use crate::methods::classify::{Classifier, Hissclu, Ssdbscan};
use crate::methods::dbscan::Dbscan;
use crate::methods::hdbscan::Hdbscan;
use crate::methods::optics::Optics;
use crate::methods::outliers::OutlierDetector;
use crate::methods::peaks::DensityPeaks;
use crate::methods::projection::{ConstraintProjection, Ssdpc};
use crate::methods::smoothing::GraphSmoothing;
use crate::model::Model;
use crate::params::{Params, Value, parameters};
use crate::{Error, Monitor, Result};

/// Declares the estimators, each with its parameters and the name of its class in Python.
macro_rules! estimators {
    ($($variant:ident($params:ident) = $name:literal,)+) => {
        /// An estimator and its parameters. It is serialised as `{"estimator": name, "params": {...}}`.
        #[derive(Debug, Clone, Copy, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(into = "Named", try_from = "Named"))]
        pub enum Estimator {
            $(#[doc = concat!("Python's `", $name, "`.")] $variant($params),)+
        }

        impl Estimator {
            /// The name of each estimator.
            pub const NAMES: &[&str] = &[$($name),+];

            /// The estimator of that name, with these parameters and the defaults for the rest. Under haversine, a
            /// distance may be a text such as `200m`.
            pub fn named(name: &str, params: &Params) -> Result<Self> {
                let params = without_units(params)?;
                match name {
                    $($name => params.read().map(Self::$variant),)+
                    _ => Err(Error::Parameter {
                        name: "estimator",
                        problem: format!("must be one of {}, got {name:?}", Self::NAMES.join(", ")),
                    }),
                }
            }

            /// The name of its class in Python.
            pub fn name(&self) -> &'static str {
                match self { $(Self::$variant(_) => $name,)+ }
            }

            /// All of its parameters.
            pub fn params(&self) -> Params {
                match self { $(Self::$variant(own) => Params::of(own),)+ }
            }

            /// Refuses bad parameters, before any rows are read.
            pub fn check(&self) -> Result<()> {
                match self { $(Self::$variant(own) => own.check(),)+ }
            }
        }
    };
}

estimators! {
    Hdbscan(Hdbscan) = "HDBSCAN",
    GuidedHdbscan(Hdbscan) = "GuidedHDBSCAN",
    BubbleHdbscan(BubbleHdbscan) = "BubbleHDBSCAN",
    Dbscan(Dbscan) = "DBSCAN",
    Optics(Optics) = "OPTICS",
    Classifier(Classifier) = "DensityClassifier",
    Ssdbscan(Ssdbscan) = "SSDBSCAN",
    Hissclu(Hissclu) = "HISSCLU",
    DensityPeaks(DensityPeaks) = "DensityPeaks",
    Ssdpc(Ssdpc) = "SSDPC",
    OutlierDetector(OutlierDetector) = "OutlierDetector",
    DensityGraph(GraphEstimator) = "DensityGraph",
    ConstraintProjection(ConstraintProjection) = "ConstraintProjection",
    GraphSmoothing(GraphSmoothing) = "GraphSmoothing",
}

impl Estimator {
    /// The parameters that are distances, and so may have a unit such as `km` where the rows are places.
    pub const DISTANCES: [&str; 6] = [
        "eps",
        "max_eps",
        "cluster_selection_epsilon",
        "cluster_selection_epsilon_max",
        "cutoff",
        "min_delta",
    ];

    /// The same estimator with its default parameters.
    pub fn with_defaults(&self) -> Self {
        Self::named(self.name(), &Params::default()).expect("the defaults are of the right types")
    }

    /// The metric of the rows that it takes.
    pub fn metric(&self) -> Metric {
        self.params().read().expect("every estimator has a metric")
    }

    /// The transformer that is part of the estimator, if there is one.
    pub(super) fn own_transformer(&self) -> Option<Step> {
        if let Self::Ssdpc(own) = self { Some(Step::Projection(own.steps().0)) } else { None }
    }

    /// Fits rows that have passed all of the job's [`steps`](super::Job::steps). Guidance that it has no use for is
    /// passed over.
    pub fn fit_transformed(&self, data: &Data, guidance: Guidance, monitor: &Monitor) -> Result<Model> {
        let labels = guidance.labels.unwrap_or_default();
        match self {
            Self::Hdbscan(own) => own.fit(data, Guidance::default(), monitor).map(Model::Clustering),
            Self::GuidedHdbscan(own) => own.fit(data, guidance, monitor).map(Model::Clustering),
            Self::BubbleHdbscan(own) => own.fit(data, guidance, monitor).map(Model::Clustering),
            Self::Dbscan(own) => own.fit(data, monitor).map(Model::Clustering),
            Self::Optics(own) => own.fit(data, monitor).map(Model::Clustering),
            Self::Classifier(own) => own.fit(data, labels, monitor).map(Model::Classification),
            Self::Ssdbscan(own) => own.fit(data, labels, monitor).map(Model::Classification),
            Self::Hissclu(own) => own.fit(data, labels, monitor).map(Model::Classification),
            Self::DensityPeaks(own) => own.fit(data, guidance, monitor).map(Model::Peaks),
            Self::Ssdpc(own) => own.steps().1.fit(data, guidance, monitor).map(Model::Peaks),
            Self::OutlierDetector(own) => own.fit(data, monitor).map(Model::Outliers),
            Self::DensityGraph(own) => own.fit(data, monitor).map(Model::Graph),
            Self::ConstraintProjection(own) => own.fit(data, guidance).map(Model::Projection),
            Self::GraphSmoothing(own) => own.fit(data, monitor).map(Model::Smoothing),
        }
    }
}

/// The parameters with each distance that has a unit in radians.
fn without_units(params: &Params) -> Result<Params> {
    let mut plain = params.clone();
    for name in Estimator::DISTANCES {
        let Some(Value::Text(text)) = params.0.get(name) else { continue };
        let Some((count, unit)) = Unit::split(text) else { continue };
        let metric: Metric = params.read()?;
        if metric != Metric::Haversine {
            let problem = format!("is {text:?}, and a distance with a unit needs metric=haversine");
            return Err(Error::Parameter { name, problem });
        }
        plain.set(name, &unit.to_distance(count, metric));
    }
    Ok(plain)
}

/// A density graph, of the rows themselves or of their bubbles.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct GraphEstimator {
    /// What the graph is fitted with.
    pub graph: GraphParams,
    /// Summarises the rows by at most this many data bubbles, which makes every result approximate.
    pub n_bubbles: Option<usize>,
    /// How distances are estimated from bubbles, if there are any.
    pub bubble_distance: BubbleDistance,
}

parameters!(GraphEstimator { graph, n_bubbles, bubble_distance });

impl From<GraphParams> for Estimator {
    fn from(graph: GraphParams) -> Self {
        Self::DensityGraph(GraphEstimator { graph, ..GraphEstimator::default() })
    }
}

impl GraphEstimator {
    fn bubbles(&self) -> Option<BubbleParams> {
        self.n_bubbles.map(|n_bubbles| BubbleParams { n_bubbles, bubble_distance: self.bubble_distance })
    }

    /// Refuses bad parameters, before any rows are read.
    pub fn check(&self) -> Result<()> {
        require!(self.graph.max_min_samples >= 1, "max_min_samples", "must be at least 1, got 0");
        self.bubbles().map_or_else(|| self.graph.check(), |bubbles| bubbles.check(&self.graph))
    }

    /// Fits the graph.
    pub fn fit(&self, data: &Data, monitor: &Monitor) -> Result<DensityGraph> {
        match self.bubbles() {
            Some(bubbles) => bubbles.fit_graph(data, &self.graph, monitor),
            None => DensityGraph::fit(data, &self.graph, monitor),
        }
    }
}

#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
struct Named {
    estimator: String,
    #[serde(default)]
    params: Params,
}

#[cfg(feature = "serde")]
impl From<Estimator> for Named {
    fn from(estimator: Estimator) -> Self {
        Self { estimator: estimator.name().into(), params: estimator.params() }
    }
}

#[cfg(feature = "serde")]
impl TryFrom<Named> for Estimator {
    type Error = Error;

    fn try_from(named: Named) -> Result<Self> {
        Self::named(&named.estimator, &named.params)
    }
}
