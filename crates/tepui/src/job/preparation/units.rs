//! Telling from their spreads whether columns are in different units.

use rayon::prelude::*;

use super::Features;
use super::sample::Sample;
use crate::data::Metric;

/// At this ratio of spreads, the narrow column has a hundredth of the wide one's say in a squared distance.
const PLAINLY: f64 = 10.0;
/// A column's values are cut into at most so many slices of equal count, each of at least a few rows.
const SLICES: usize = 50;
const LEAST_PER_SLICE: usize = 4;

/// Whether the columns could be in different units. Rows under cosine or correlation are taken to be vectors of one
/// unit.
pub(super) fn may_differ(metric: Metric, width: usize, features: Features) -> bool {
    let adds_differences =
        matches!(metric, Metric::Euclidean | Metric::Manhattan | Metric::Chebyshev | Metric::Minkowski(_));
    adds_differences && !features.are_alike && width >= 2 && features.coordinates.len() < width
}

/// The widest column and a narrow one, if their units plainly differ. The narrowest tenth may be so by chance.
pub(super) fn unlike(sample: &Sample, coordinates: &[usize]) -> Option<[usize; 2]> {
    let spreads: Vec<f64> =
        (0..sample.width).into_par_iter().map(|column| spread(&sample.sorted(column))).collect();
    let widest_coordinate = coordinates.iter().copied().max_by(|&a, &b| spreads[a].total_cmp(&spreads[b]));
    let counts = |column: &usize| {
        spreads[*column] > 0.0 && (!coordinates.contains(column) || Some(*column) == widest_coordinate)
    };
    let mut columns = Vec::from_iter((0..sample.width).filter(counts));
    columns.sort_by(|&a, &b| spreads[a].total_cmp(&spreads[b]));
    let (&wide, &narrow) = (columns.last()?, columns.get(columns.len() / 10)?);
    (spreads[wide] >= PLAINLY * spreads[narrow]).then_some([wide, narrow])
}

/// The length that ascending values cover, leaving out gaps and tails: the median slice, times their number. A
/// deviation would take far clusters, or one far outlier, for a large unit. Where most slices are ties, it is the range.
fn spread(sorted: &[f64]) -> f64 {
    let [first, .., last] = *sorted else { return 0.0 };
    let slices = (sorted.len() / LEAST_PER_SLICE).clamp(1, SLICES);
    let border = |slice: usize| sorted[slice * (sorted.len() - 1) / slices];
    let mut lengths = Vec::from_iter((0..slices).map(|slice| border(slice + 1) - border(slice)));
    lengths.sort_unstable_by(f64::total_cmp);
    match lengths[(slices - 1) / 2] {
        0.0 => last - first,
        median => median * slices as f64,
    }
}
