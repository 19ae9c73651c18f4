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
mod scaling;
mod transformer;

pub use estimator::{Estimator, GraphEstimator};
pub use scaling::{ColumnMoments, Scaling};
pub use transformer::{Step, Transformer};

use crate::data::{Data, Guidance, Metric, Transformed};
use crate::error::require;
use crate::model::Model;
use crate::{Monitor, Result, memory};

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
}

/// What a job has fitted. New rows are scaled, pass through the transformers, and then reach the model.
#[derive(Debug, Clone)]
pub struct Fitted {
    /// The standardisation, if the job asked for it.
    pub scaling: Option<Scaling>,
    /// One for each of the job's [`steps`](Job::steps).
    pub transformers: Vec<Transformer>,
    /// What the estimator gave.
    pub model: Model,
}

impl Job {
    /// The job of an estimator alone.
    pub fn new(estimator: Estimator) -> Self {
        Self { columns: Columns::default(), scale: false, transformers: Vec::new(), estimator }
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
        self.estimator.check()
    }

    /// Runs the whole job on the features.
    pub fn fit(&self, data: &Data, guidance: Guidance, monitor: &Monitor) -> Result<Fitted> {
        self.check()?;
        let (scaling, mut rows) = self.scale.then(|| standardised(data)).transpose()?.unzip();
        let mut transformers = Vec::new();
        for step in self.steps() {
            let given = rows.as_ref().map_or_else(|| Ok(data.clone()), |rows| rows.data(data))?;
            let transformer = step.fit(&given, guidance, monitor)?;
            rows = Some(transformer.transform_fitted(&given, monitor)?);
            transformers.push(transformer);
        }
        let given = rows.as_ref().map_or_else(|| Ok(data.clone()), |rows| rows.data(data))?;
        Ok(Fitted {
            scaling,
            transformers,
            model: self.estimator.fit_transformed(&given, guidance, monitor)?,
        })
    }
}

fn standardised(data: &Data) -> Result<(Scaling, Transformed)> {
    let (features, n_columns) = (data.features()?, data.n_columns());
    memory::reserve(8.0 * data.n_rows() as f64 * n_columns as f64, "leave the rows unscaled")?;
    let mut values = vec![0.0; data.n_rows() * n_columns];
    values.chunks_exact_mut(n_columns).enumerate().for_each(|(row, target)| features.read_row(row, target));
    let scaling = ColumnMoments::of(&values, n_columns, data.weights).scaling();
    scaling.apply(&mut values);
    Ok((scaling, Transformed { values, n_columns }))
}
