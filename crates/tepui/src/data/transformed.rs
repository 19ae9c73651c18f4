//! Rows that a transformer has moved to a new space.

use super::input::Data;
use super::metric::Metric;
use crate::Result;
use crate::error::require;

/// Rows in a new space, meant for Euclidean distance. A row that could not be used is all NaN.
#[derive(Debug, Clone, PartialEq)]
pub struct Transformed {
    /// The rows, one after the other.
    pub values: Vec<f64>,
    /// The number of values in each.
    pub n_columns: usize,
    /// That of each new row, if a [`Transformer`](crate::job::Transformer) has smoothed it.
    pub novelty: Option<Vec<f64>>,
}

impl Transformed {
    /// These rows as the input of an estimator, with the weights, the [measure](Data::measured_by) and the limit on
    /// novelty of the `original` rows.
    pub fn data<'a>(&'a self, original: &Data<'a>) -> Result<Data<'a>> {
        let mut data = Data::dense(&self.values[..], self.n_columns)?;
        data.max_novelty = original.max_novelty;
        data.measure = original.measure;
        if let Some(novelty) = &self.novelty {
            data = data.with_novelty(novelty)?;
        }
        original.weights.map_or(Ok(data.clone()), |weights| data.weighted(weights))
    }
}

pub(crate) fn check_transform(metric: Metric, n_components: Option<usize>) -> Result<()> {
    let needs = "must be euclidean or cosine for a transformer, which needs vectors";
    require!(
        matches!(metric.checked()?, Metric::Euclidean | Metric::Cosine),
        "metric",
        "{needs}, got {}",
        metric.name()
    );
    require!(n_components != Some(0), "n_components", "must be at least 1, got 0");
    Ok(())
}
