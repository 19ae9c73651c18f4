//! Telling embeddings, and other wide rows, from tables of measurements.

use rayon::prelude::*;

use crate::data::{Data, Metric};
use crate::parallel::{RUN, runs};

/// From about this many columns, distances are so alike that most rows are noise without smoothing.
const WIDE: usize = 32;
/// Lengths with less than this share of the variance are all alike, as those of unit rows are after rounding.
const NEGLIGIBLE: f64 = 1e-4;
/// Lengths with more than this share of the variance are too much of the data to drop. Images have up to a tenth.
const SUBSTANTIAL: f64 = 0.25;
/// The best split of normal values in two explains 0.64 of their variance, and that of two groups nearly all.
const TWO_GROUPS: f64 = 0.7;

pub(crate) fn is_wide(data: &Data) -> bool {
    data.n_columns() >= WIDE
}

/// The metric for rows of which nothing else is known: cosine for embeddings and other wide rows, whose lengths say
/// little, and otherwise Euclidean. That includes wide rows whose lengths fall into groups, or of which some are zero.
pub fn natural_metric(data: &Data) -> Metric {
    let Some((mut lengths, scatter)) = is_wide(data).then(|| lengths_and_scatter(data)).flatten() else {
        return Metric::Euclidean;
    };
    // Among unit rows, a row of zeros is an embedding that failed.
    let n_rows = lengths.len();
    lengths.retain(|&length| length > 0.0);
    lengths.par_sort_unstable_by(f64::total_cmp);
    let count = lengths.len() as f64;
    let mean = lengths.iter().sum::<f64>() / count;
    let spread: f64 = lengths.iter().map(|length| (length - mean).powi(2)).sum();
    // Otsu's method: the most that a split into the shorter and the longer explains.
    let (mut below, mut explained) = (0.0, 0.0_f64);
    for (shorter, length) in (1..lengths.len()).zip(&lengths) {
        below += length - mean;
        explained = explained.max(below * below * count / (shorter as f64 * (count - shorter as f64)));
    }
    let says_little =
        lengths.len() == n_rows && spread < SUBSTANTIAL * scatter && explained < TWO_GROUPS * spread;
    if count > 0.0 && spread < NEGLIGIBLE * scatter || says_little {
        Metric::Cosine
    } else {
        Metric::Euclidean
    }
}

/// The length of each finite row, and the sum of their squared distances to their mean.
fn lengths_and_scatter(data: &Data) -> Option<(Vec<f64>, f64)> {
    let (rows, width) = (data.features().ok()?, data.n_columns());
    // Sparse rows can have millions of columns, of which each row is read whole.
    if data.stored().len() < data.n_rows() * width {
        return None;
    }
    let in_run = |run: std::ops::Range<usize>| {
        let (mut lengths, mut sums, mut values) = (Vec::new(), vec![0.0; width], vec![0.0; width]);
        for row in run {
            rows.read_row(row, &mut values);
            let length = values.iter().map(|value| value * value).sum::<f64>().sqrt();
            if length.is_finite() {
                lengths.push(length);
                sums.iter_mut().zip(&values).for_each(|(sum, value)| *sum += value);
            }
        }
        (lengths, sums)
    };
    let (lengths, sums): (Vec<_>, Vec<_>) = runs(data.n_rows(), RUN).map(in_run).unzip();
    let lengths = lengths.concat();
    let centre: f64 = (0..width).map(|column| sums.iter().map(|run| run[column]).sum::<f64>().powi(2)).sum();
    let scatter = lengths.iter().map(|length| length * length).sum::<f64>() - centre / lengths.len() as f64;
    Some((lengths, scatter))
}
