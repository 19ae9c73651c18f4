//! Placing a row by the values that it has: each hole gets the value of the rows that are nearest in those.
//!
//! A column's mean would put the row between the clusters, and gather all such rows into a cluster of their own.

use rayon::prelude::*;

use super::Kind;
use super::sample::Sample;
use crate::data::Metric;
use crate::simd::vectorized;
use crate::{Monitor, Result};

/// The donors are the sampled rows that holes are filled from. So many include about five rows of a cluster with 0.5%
/// of the table.
const MOST_DONORS: usize = 1024;
/// Wide tables keep fewer, down to a sixteenth.
const MOST_VALUES: usize = 1 << 16;
/// The median of an odd number is a value that one of them has, and outvotes two donors from another cluster.
const NEAREST: usize = 5;
/// Two standardised numbers differ by this much in the mean square, and so do two categories.
const MISMATCH: f64 = 2.0;

/// Rows that lend their values to others.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Filling {
    columns: Vec<Column>,
}

#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Column {
    /// The value of each donor.
    values: Vec<f64>,
    /// What a difference is divided by, or `None` for categories.
    scale: Option<f64>,
}

/// Whether holes can be filled at all. One value of two does not place a row, and a place or a time cannot be guessed.
pub(super) fn suits(metric: Metric, width: usize) -> bool {
    width > 2 && !matches!(metric, Metric::Haversine | Metric::SpaceTime | Metric::Precomputed)
}

impl Filling {
    /// The donors are the rows with the fewest holes. `None` if a column has no value at all.
    pub(super) fn fit(sample: &Sample, kinds: &[Kind], is_standardised: bool) -> Option<Self> {
        let count = (MOST_VALUES / sample.width).clamp(MOST_DONORS / 16, MOST_DONORS);
        let mut donors = Vec::from_iter(sample.rows());
        donors.sort_by_cached_key(|row| n_holes(row));
        // Beyond the complete rows, only as many as it takes to have a choice.
        let complete = donors.partition_point(|row| n_holes(row) == 0);
        donors.truncate(complete.max(donors.len().div_ceil(4)));
        let donors = Vec::from_iter(crate::parallel::spread(donors.len(), count).map(|at| donors[at]));
        let column = |column: usize| {
            let (sorted, is_category) =
                (sample.sorted(column), matches!(kinds.get(column), Some(Kind::Category(_))));
            let usual = usual(&sorted, is_category)?;
            let values =
                donors.iter().map(|row| if row[column].is_nan() { usual } else { row[column] }).collect();
            let deviation = crate::job::ColumnMoments::of(&sorted, 1, None).scaling().scales[0];
            Some(Column {
                values,
                scale: (!is_category).then_some(if is_standardised { deviation } else { 1.0 }),
            })
        };
        Some(Self { columns: (0..sample.width).into_par_iter().map(column).collect::<Option<_>>()? })
    }

    /// Whether a row of a table with `width` features is placed despite so many holes: it needs most of its values.
    pub fn places(holes: usize, width: usize) -> bool {
        2 * holes < width
    }

    pub(super) fn n_features(&self) -> usize {
        self.columns.len()
    }

    pub(super) fn is_sound(&self) -> bool {
        let count = self.columns.first().map_or(0, |column| column.values.len());
        count > 0 && self.columns.iter().all(|column| column.values.len() == count)
    }

    /// Fills the holes in rows that lie one after the other. A row with too many, or with an infinite value, stays.
    pub(super) fn apply(&self, values: &mut [f64], monitor: &Monitor) -> Result<()> {
        let width = self.n_features();
        monitor.begin("filling holes", values.len() / width)?;
        values.par_chunks_mut(256 * width).try_for_each(|rows| {
            let mut distances = vec![0.0; self.columns[0].values.len()];
            for row in rows.chunks_exact_mut(width) {
                let holes = n_holes(row);
                if holes > 0 && Self::places(holes, width) && !row.iter().any(|value| value.is_infinite()) {
                    self.fill(row, &mut distances);
                }
            }
            monitor.advance(rows.len() / width)
        })
    }

    fn fill(&self, row: &mut [f64], distances: &mut [f64]) {
        distances.fill(0.0);
        for (&own, Column { values, scale }) in row.iter().zip(&self.columns).filter(|cell| !cell.0.is_nan())
        {
            let pairs = distances.iter_mut().zip(values);
            match scale.map(f64::recip) {
                Some(factor) => vectorized!(_ => for (total, value) in pairs {
                    let difference = (value - own) * factor;
                    *total += difference * difference;
                }),
                None => vectorized!(_ => for (total, &value) in pairs {
                    *total += if value == own { 0.0 } else { MISMATCH };
                }),
            }
        }
        let nearest = nearest(distances);
        for (own, Column { values, scale }) in
            row.iter_mut().zip(&self.columns).filter(|cell| cell.0.is_nan())
        {
            let mut lent = Vec::from_iter(nearest.iter().map(|&donor| values[donor]));
            lent.sort_unstable_by(f64::total_cmp);
            *own = usual(&lent, scale.is_none()).unwrap_or(f64::NAN);
        }
    }
}

fn n_holes(row: &[f64]) -> usize {
    row.iter().filter(|value| value.is_nan()).count()
}

/// The donors at the least distances. The earlier wins a tie.
fn nearest(distances: &[f64]) -> Vec<usize> {
    let (mut found, mut limit) = (Vec::<usize>::with_capacity(NEAREST + 1), f64::INFINITY);
    for (donor, &distance) in distances.iter().enumerate() {
        if distance < limit {
            found.insert(found.partition_point(|&other| distances[other] <= distance), donor);
            found.truncate(NEAREST);
            limit = found.get(NEAREST - 1).map_or(limit, |&last| distances[last]);
        }
    }
    found
}

/// The median of ascending numbers, or the commonest of ascending categories.
fn usual(sorted: &[f64], is_category: bool) -> Option<f64> {
    if is_category {
        sorted.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map(|run| run[0])
    } else {
        sorted.get(sorted.len() / 2).copied()
    }
}
