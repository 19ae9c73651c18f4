//! From a row's measures to one score, which means the same on any data.

use crate::arithmetic::quantile;

/// A row's local ratio, isolation, extremeness and Mahalanobis distance. Some data has only the first two or three.
pub(super) type Measures = [f32; 4];

/// A local ratio of this counts as much as the median of another measure. Lower ones are mostly chance.
const USUAL_RATIO: f64 = 2.0;
/// The step in its logarithm that counts as one standard deviation.
const RATIO_DEVIATION: f64 = 0.15;
/// Added to a measure before its logarithm is taken, as a share of its median, since it may be 0.
const OFFSET: f64 = 0.1;
/// The interquartile range of a normal distribution, in standard deviations.
const NORMAL_QUARTILES: f64 = 1.35;
/// Differences in a measure of less than this share of it are taken for rounding.
const LEAST_DEVIATION: f64 = 1e-3;
/// The threshold is this many times as far above the median as the 90th percentile is, within `THRESHOLDS` standard
/// deviations. About one row in a hundred of a normal distribution is then beyond it.
const TAIL_LENGTHS: f64 = 1.75;
const THRESHOLDS: (f64, f64) = (2.75, 6.0);

/// The logarithm of a measure, fitted by a normal distribution in a way that outliers do not sway.
#[derive(Debug, Clone, Copy)]
pub(super) struct LogNormal {
    pub offset: f64,
    pub centre: f64,
    pub deviation: f64,
}

impl LogNormal {
    fn fit(mut values: Vec<f64>) -> Self {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let typical = [quantile(&mut values, 0.5), mean].into_iter().find(|&value| value > 0.0);
        let offset = OFFSET * typical.unwrap_or(1.0);
        values.sort_unstable_by(f64::total_cmp);
        values.iter_mut().for_each(|value| *value = libm::log(*value + offset));
        let [lower, centre, upper] = [0.25, 0.5, 0.75].map(|share| quantile(&mut values.clone(), share));
        // The quartiles meet if most rows are equal. Half the mean deviation is otherwise the smaller estimate.
        let half_mean =
            values.iter().map(|value| (value - centre).abs()).sum::<f64>() / (2 * values.len()) as f64;
        Self {
            offset,
            centre,
            deviation: ((upper - lower) / NORMAL_QUARTILES).max(half_mean).max(LEAST_DEVIATION),
        }
    }

    fn z_score(&self, value: f32) -> f64 {
        (libm::log(f64::from(value) + self.offset) - self.centre) / self.deviation
    }
}

#[derive(Debug, Clone)]
pub(super) struct Calibration {
    /// For each measure after the local ratio, which has a meaning of its own.
    pub measures: Vec<LogNormal>,
    /// The z-score that gets a score of a half.
    pub threshold: f64,
}

impl Calibration {
    /// From the first `count` measures of a sample of the rows.
    pub fn fit(sample: &[Measures], count: usize) -> Self {
        let of_measure = |at: usize| LogNormal::fit(sample.iter().map(|row| row[at].into()).collect());
        let mut calibration = Self { measures: (1..count).map(of_measure).collect(), threshold: 1.0 };
        let mut z_scores: Vec<f64> = sample.iter().map(|row| calibration.z_score(row)).collect();
        let [median, high] = [0.5, 0.9].map(|share| quantile(&mut z_scores, share));
        // It stays clear of the 90th percentile in any case: more than a tenth of the rows are not outliers.
        calibration.threshold =
            (median + TAIL_LENGTHS * (high - median)).clamp(THRESHOLDS.0, THRESHOLDS.1).max(1.25 * high);
        calibration
    }

    /// From 0 to 1. It is about 0.07 for a typical row, and nears 1 slowly enough to keep far rows in order.
    pub fn score(&self, measures: &Measures) -> f64 {
        let beyond = 2.0 * (self.z_score(measures) / self.threshold - 1.0);
        0.5 + 0.5 * beyond / (1.0 + beyond * beyond).sqrt()
    }

    /// Whether the local ratio is the row's most unusual measure.
    pub fn is_local(&self, measures: &Measures) -> bool {
        local_z_score(measures) >= self.z_score(measures)
    }

    fn z_score(&self, measures: &Measures) -> f64 {
        let others = self.measures.iter().zip(&measures[1..]).map(|(normal, &value)| normal.z_score(value));
        others.fold(local_z_score(measures), f64::max)
    }
}

fn local_z_score(measures: &Measures) -> f64 {
    libm::log(f64::from(measures[0].min(f32::MAX)) / USUAL_RATIO) / RATIO_DEVIATION
}
