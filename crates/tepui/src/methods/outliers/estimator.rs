//! The parameters of the default outlier score, and its fit.

use rayon::prelude::*;

use super::calibration::Calibration;
use super::covariance::Covariance;
use super::neighbourhoods::Neighbourhoods;
use super::references::{Kind, References};
use super::result::{Gauge, Outliers};
use super::sample::{OutlierSample, Sample};
use crate::data::{Data, Metric, Points};
use crate::error::{refuse, require};
use crate::graph::no_usable_row;
use crate::params::{Scalar, Value, parameters};
use crate::{Monitor, Result};

/// The score that the calibration gives to a row at its threshold.
const AUTOMATIC_THRESHOLD: f64 = 0.5;

/// Which rows are flagged as outliers.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub enum Contamination {
    /// Those with a score above a half: at most a tenth of the fitted rows, and about one in a hundred if none stand out.
    #[default]
    Auto,
    /// This share of the fitted rows, above 0 and at most a half, and all new rows that score as high.
    Share(f64),
}

impl Scalar for Contamination {
    fn expected() -> String {
        "\"auto\" or a number".into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Text(word) if word == "auto" => Some(Self::Auto),
            _ => f64::from_value(value).map(Self::Share),
        }
    }

    fn to_value(&self) -> Value {
        match *self {
            Self::Auto => Value::Text("auto".into()),
            Self::Share(share) => Value::Number(share),
        }
    }
}

/// Finds lone rows, local outliers and small groups, among the fitted rows and among new ones.
///
/// ```
/// use tepui::{Data, Monitor, OutlierDetector};
///
/// let readings: Vec<f64> = (0..200).map(|row| 20.0 + f64::from(row % 17) / 10.0).collect();
/// let outliers = OutlierDetector::default().fit(&Data::dense(&readings[..], 1)?, &Monitor::default())?;
/// let scores = outliers.scores(&Data::dense(&[20.7, 35.0][..], 1)?, &Monitor::default())?;
/// assert!(!outliers.flags(scores[0]) && outliers.flags(scores[1]));
/// # Ok::<(), tepui::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct OutlierDetector {
    /// It never changes a score.
    pub contamination: Contamination,
    /// Manhattan by default. Under it and the other norms, each column of dense rows first gets a scale of its own.
    pub metric: Metric,
}

parameters!(OutlierDetector { contamination, metric });

impl Default for OutlierDetector {
    fn default() -> Self {
        Self { contamination: Contamination::Auto, metric: Metric::Manhattan }
    }
}

impl OutlierDetector {
    /// Refuses bad parameters, before any rows are read.
    pub fn check(&self) -> Result<()> {
        if let Contamination::Share(share) = self.contamination {
            require!(
                share > 0.0 && share <= 0.5,
                "contamination",
                "must be above 0 and at most 0.5, got {share}"
            );
        }
        self.metric.checked().map(drop)
    }

    /// Fits a sample of the rows. Only a given share of outliers needs all of them scored.
    pub fn fit(&self, data: &Data, monitor: &Monitor) -> Result<Outliers> {
        let (mut outliers, _) = self.fit_part(data, monitor)?;
        if let Contamination::Share(share) = self.contamination {
            outliers.threshold = threshold_for(share, &outliers.scores(data, monitor)?, data.weights);
        }
        Ok(outliers)
    }

    /// Fits rows that came in batches. A given share of outliers is then that of the sample.
    pub fn fit_sample(&self, sample: &OutlierSample, monitor: &Monitor) -> Result<Outliers> {
        let (mut outliers, scores) = self.fit_part(&sample.data()?, monitor)?;
        if let Contamination::Share(share) = self.contamination {
            outliers.threshold = threshold_for(share, &scores, None);
        }
        Ok(Outliers { n_rows: sample.n_rows, ..outliers })
    }

    /// Also returns the scores of the sample.
    fn fit_part(&self, data: &Data, monitor: &Monitor) -> Result<(Outliers, Vec<f64>)> {
        self.check()?;
        monitor.begin("sampling", 1)?;
        let (metric, quiet) = (self.metric.checked()?, &monitor.quiet());
        let (points, usable) = Points::read(data, metric, None)?;
        if let Points::Graph(_) = points {
            refuse!(
                "the default outlier score needs all distances, and a sparse graph has only some; use GLOSH"
            );
        }
        let Sample { rows: sample, .. } = Sample::draw(&points, &usable, data.weights)?;
        if sample.is_empty() {
            return Err(no_usable_row(metric));
        }
        let references = References::of_sample(&points, &sample, metric, data.n_columns());
        let own_rows = &sample[..references.len()];
        let neighbourhoods = Neighbourhoods::fit(&references, &points, own_rows, quiet)?;
        let mut gauge = Gauge { references, neighbourhoods, covariance: None };
        if gauge.references.kind() == Kind::Measurements {
            let isolations =
                Vec::from_iter(gauge.measure(&points, own_rows, quiet)?.iter().map(|row| row[1]));
            gauge.covariance = Covariance::fit(&gauge.references, &isolations);
        }
        let measures = gauge.measure(&points, &sample, quiet)?;
        let calibration = Calibration::fit(&measures, gauge.n_measures());
        let scores = measures.iter().map(|row| calibration.score(row)).collect();
        let outliers = Outliers {
            gauge: gauge.into(),
            calibration,
            threshold: AUTOMATIC_THRESHOLD,
            n_rows: data.n_rows(),
        };
        Ok((outliers, scores))
    }
}

/// The lowest score that at most `share` of the rows' weight lies above.
fn threshold_for(share: f64, scores: &[f64], weights: Option<&[f64]>) -> f64 {
    let weighted =
        scores.iter().enumerate().map(|(row, &score)| (score, weights.map_or(1.0, |all| all[row])));
    let mut rows: Vec<(f64, f64)> =
        weighted.filter(|(score, weight)| !score.is_nan() && *weight > 0.0).collect();
    rows.par_sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.total_cmp(&b.1)));
    // The margin keeps 0.29 of 100 rows from being 28.
    let mut left = share * rows.iter().map(|row| row.1).sum::<f64>() * (1.0 + 1e-12);
    let first_kept = rows.iter().find(|row| {
        left -= row.1;
        left < 0.0
    });
    first_kept.map_or(AUTOMATIC_THRESHOLD, |row| row.0)
}
