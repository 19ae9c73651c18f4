//! A centre and a scale for each column, so that no unit of measurement decides which rows are unusual.

use rayon::prelude::*;

use super::sample::SAMPLE_SIZE;
use crate::arithmetic::quantile;
use crate::data::Vectors;

/// The scales come from the whole sample up to 128 columns, and beyond that from fewer rows.
const MOST_VALUES: usize = 128 * SAMPLE_SIZE;
/// A deviation counts as at most this many times the column's 90th percentile, so that a sentinel such as -9999 does
/// not become the scale.
const WILDEST: f64 = 20.0;
/// A new value in a constant column is as far out as it would be had the sample held it once.
const UNSEEN: f64 = SAMPLE_SIZE.isqrt() as f64;
/// A value this close to a constant, as a share of it, differs only by rounding.
const ROUNDING: f64 = 1e-9;
/// Fourth powers of standard values, and sums of them, must fit in f32.
const FARTHEST: f64 = 1e8;

/// A column's weight comes from the differences between `STEPS + 1` evenly spaced quantiles of `WEIGHED_ROWS` rows,
/// without the outer two on each side.
const STEPS: usize = 40;
const WEIGHED_ROWS: usize = 1024;
/// A step of more than this many times the median one crosses a gap. The steps of a normal distribution are within it.
const GAP: f64 = 3.0;
/// Heavier columns would leave f32 too few digits for the others.
const HEAVIEST: f64 = 100.0;

#[derive(Debug, Clone, Default)]
pub(super) struct ColumnScales {
    pub centres: Vec<f64>,
    /// One over each scale, and 0 for a constant column.
    pub factors: Vec<f64>,
    /// What each column counts for in a distance, once its large values are compressed. See [`weight`].
    pub weights: Vec<f32>,
}

impl ColumnScales {
    /// The median, and the mean deviation from it over the root of the share of rows that deviate at all. Without that
    /// root, each 1 in a column of mostly 0 would be extreme.
    pub fn of_measurements(vectors: &Vectors, rows: &[u32]) -> Self {
        // Among many columns each scale matters little, and taking them would be most of the fit.
        let rows = &rows[..rows.len().min((MOST_VALUES / vectors.dim).max(WEIGHED_ROWS))];
        let of_column = |column: usize| {
            let value = |&row: &u32| vectors.values().at(row as usize * vectors.dim + column);
            let mut values: Vec<f64> = rows.iter().map(value).collect();
            let centre = quantile(&mut values.clone(), 0.5);
            values.iter_mut().for_each(|value| *value = (*value - centre).abs());
            values.retain(|&deviation| deviation > 0.0);
            if values.is_empty() {
                return (centre, 0.0, 1.0);
            }
            let cap = WILDEST * quantile(&mut values.clone(), 0.9);
            let total: f64 = values.iter().map(|deviation| deviation.min(cap)).sum();
            let factor = ((rows.len() as f64 * values.len() as f64).sqrt() / total).min(f64::MAX);
            let standard = |row: &u32| ((value(row) - centre) * factor).clamp(-FARTHEST, FARTHEST);
            (centre, factor, weight(rows.iter().take(WEIGHED_ROWS).map(standard).collect()))
        };
        let columns: Vec<_> = (0..vectors.dim).into_par_iter().with_min_len(8).map(of_column).collect();
        let (centres, factors, weights) = columns.into_iter().collect();
        Self { centres, factors, weights }
    }

    /// Unit vectors keep their shape. They are only moved to one of them, so that f32 tells close ones apart.
    pub fn of_directions(vectors: &Vectors, row: u32) -> Self {
        let mut centres = vec![0.0; vectors.dim];
        vectors.read_row(row as usize, &mut centres);
        Self { centres, factors: vec![1.0; vectors.dim], weights: vec![1.0; vectors.dim] }
    }

    /// Writes a row's standard values: its deviations from the centres, in scales.
    #[inline(always)]
    pub fn standardise(&self, vectors: &Vectors, row: usize, target: &mut [f64]) {
        vectors.read_row(row, target);
        for ((value, &centre), &factor) in target.iter_mut().zip(&self.centres).zip(&self.factors) {
            let deviation = *value - centre;
            let unseen =
                if deviation.abs() > ROUNDING * centre.abs() { UNSEEN.copysign(deviation) } else { 0.0 };
            *value = if factor > 0.0 { (deviation * factor).clamp(-FARTHEST, FARTHEST) } else { unseen };
        }
    }
}

/// The span of a column's standard values, over that span without its gaps. A column that sets clusters far apart gets
/// a large scale, which would flatten each cluster and hide the rows beside it. This gives the clusters back their width.
fn weight(mut values: Vec<f64>) -> f32 {
    values.sort_unstable_by(f64::total_cmp);
    let compressed = |step: usize| {
        let value = values[step * (values.len() - 1) / STEPS];
        value / (value * value + 1.0).sqrt().sqrt()
    };
    let mut steps: Vec<f64> = (2..STEPS - 2).map(|step| compressed(step + 1) - compressed(step)).collect();
    // Within a pile, a step is 0 or a rounding error.
    steps.retain(|&step| step > 1e-6);
    if steps.is_empty() {
        return 1.0;
    }
    let longest = GAP * quantile(&mut steps.clone(), 0.5);
    let without_gaps: f64 = steps.iter().map(|step| step.min(longest)).sum();
    (steps.iter().sum::<f64>() / without_gaps).min(HEAVIEST) as f32
}
