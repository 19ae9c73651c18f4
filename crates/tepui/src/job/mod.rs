//! The front door: a whole job as one value.
//!
//! The command line, the bindings, the explorer's export and the model file all make or read a [`Job`]. With the feature
//! `serde` it can be serialised.
//!
//! ```
//! use tepui::job::{Estimator, Job};
//! use tepui::{Data, Guidance, Hdbscan, Model, Monitor};
//!
//! let hdbscan = Hdbscan { min_cluster_size: 3.into(), ..Hdbscan::default() };
//! let job = Job { scale: true, ..Job::new(Estimator::Hdbscan(hdbscan)) };
//! let values = [0.0, 1.0, 2.0, 3.0, 13.0, 14.0, 15.0];
//! let fitted = job.fit(&Data::dense(&values[..], 1)?, Guidance::default(), &Monitor::default())?;
//! let Model::Clustering(clustering) = fitted.model else { unreachable!() };
//! assert_eq!(clustering.labels(), [0, 0, 0, 0, 1, 1, 1]);
//! # Ok::<(), tepui::Error>(())
//! ```

mod estimator;
mod grouping;
mod preparation;
mod scaling;
mod transformer;

pub use estimator::{Estimator, GraphEstimator};
pub use grouping::Grouping;
pub use preparation::{
    Encoding, Features, Filling, Kind, Mixed, Preparation, Prepared, Preparing, SpaceTime, Within,
};
pub use scaling::{ColumnMoments, Scaling};
pub use transformer::{Step, Transformer};

use crate::data::{Data, Guidance, Metric};
use crate::error::require;
use crate::model::Model;
use crate::{Monitor, Result};

/// Which columns are used, how they are prepared, the transformers, and the estimator with its parameters.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Job {
    /// For whoever reads the rows from a table.
    #[cfg_attr(feature = "serde", serde(default))]
    pub columns: Columns,
    /// Whether each feature is first standardised to mean 0 and deviation 1.
    #[cfg_attr(feature = "serde", serde(default))]
    pub scale: bool,
    /// What else is done for a table. By default, nothing.
    #[cfg_attr(feature = "serde", serde(default))]
    pub preparing: Preparing,
    /// What the rows then pass through, in order. Each gives rows that are meant for Euclidean distance.
    #[cfg_attr(feature = "serde", serde(default))]
    pub transformers: Vec<Step>,
    /// What is fitted to the result.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub estimator: Estimator,
}

/// The part that each column of a table plays. Columns are given by name, by number from 1, or as a range.
#[derive(Debug, Clone, PartialEq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Columns {
    /// The features. If it is empty, they are all the measurements.
    pub features: Vec<String>,
    /// Those that are left out.
    pub ignore: Vec<String>,
    /// The one with the classes of some rows.
    pub labels: Option<String>,
    /// The one that says how many rows each row counts as.
    pub weights: Option<String>,
    /// Whether categories, yes/no columns and dates are features without being named.
    pub mixed: bool,
    /// Those whose numbers are codes for categories.
    pub categories: Vec<String>,
    /// The one with each row's time, or a date and a time of day.
    pub time: Vec<String>,
    /// Whether those times are plain numbers, and not dates.
    pub has_numeric_time: bool,
    /// The one whose groups are each fitted apart, with [`Estimator::fit_groups`].
    pub by: Option<String>,
    /// The one with the texts that name the clusters.
    pub text: Option<String>,
}

/// What a job has fitted. New rows are [prepared](Preparation::apply), pass through the transformers, and then reach the model.
#[derive(Debug, Clone)]
pub struct Fitted {
    /// What was fitted to the columns.
    pub preparation: Preparation,
    /// The standardisation, if there is any.
    pub scaling: Option<Scaling>,
    /// One for each of the job's [`steps`](Job::steps).
    pub transformers: Vec<Transformer>,
    /// What the estimator gave.
    pub model: Model,
}

impl Job {
    /// The job of an estimator alone.
    pub fn new(estimator: Estimator) -> Self {
        Self {
            columns: Columns::default(),
            scale: false,
            preparing: Preparing::default(),
            transformers: Vec::new(),
            estimator,
        }
    }

    /// The transformers, followed by any that is part of the estimator, as SSDPC's projection is.
    pub fn steps(&self) -> impl Iterator<Item = Step> {
        self.transformers.iter().copied().chain(self.estimator.own_transformer())
    }

    /// The metric of the rows as they are given.
    pub fn metric(&self) -> Metric {
        self.transformers.first().map_or(self.estimator, |&first| first.into()).metric()
    }

    /// Refuses bad parameters, before any rows are read.
    pub fn check(&self) -> Result<()> {
        self.transformers.iter().try_for_each(|&step| Estimator::from(step).check())?;
        if self.scale {
            let metric = self.metric();
            require!(metric.has_units(), "scale", "does not go with metric={}", metric.name());
        }
        let Preparing { gower, within, .. } = self.preparing;
        require!(!gower || self.metric() == Metric::Manhattan, "gower", "needs metric=manhattan");
        require!(
            !gower || !self.scale,
            "scale",
            "does not go with metric=gower, which divides by each range"
        );
        require!(within.is_none() || self.metric() == Metric::SpaceTime, "within", "needs metric=spacetime");
        self.estimator.check()
    }

    /// Runs the whole job on features that are numbers.
    pub fn fit(&self, data: &Data, guidance: Guidance, monitor: &Monitor) -> Result<Fitted> {
        self.check()?;
        let Prepared { preparation, scaling, mut rows, .. } =
            self.prepare(data, Features::default(), monitor)?;
        let mut transformers = Vec::new();
        for step in self.steps() {
            let given = rows.as_ref().map_or_else(|| Ok(data.clone()), |rows| rows.data(data))?;
            let transformer = step.fit(&given, guidance, monitor)?;
            rows = Some(transformer.transform_fitted(&given, monitor)?);
            transformers.push(transformer);
        }
        let given = rows.as_ref().map_or_else(|| Ok(data.clone()), |rows| rows.data(data))?;
        Ok(Fitted {
            preparation,
            scaling,
            transformers,
            model: self.estimator.fit_transformed(&given, guidance, monitor)?,
        })
    }
}
