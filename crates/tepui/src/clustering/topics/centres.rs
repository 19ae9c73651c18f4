//! The means of groups of items, and the variance within and between the groups.

use fearless_simd::{f64x8, prelude::*};
use rayon::prelude::*;

use crate::data::{Metric, Points, Vectors};
use crate::graph::DensityGraph;
use crate::simd::vectorized;

pub(super) struct Centres<'a> {
    pub rows: &'a Vectors<'a>,
    pub means: Vec<Vec<f64>>,
    sizes: Vec<f64>,
    /// The sum of squared distances from each item to its group's mean.
    pub within: f64,
    /// The same from each item's group's mean to the mean of all. It is above 0.
    pub between: f64,
}

impl<'a> Centres<'a> {
    /// `None` where means say nothing: under a metric that is not Euclidean in the stored rows, for sparse rows, whose
    /// means would be dense, and for groups that share one mean. No group may be empty.
    pub fn new(graph: &'a DensityGraph, groups: &[Vec<u32>]) -> Option<Self> {
        let (Points::Vectors(rows), Metric::Euclidean | Metric::Cosine | Metric::Correlation) =
            (&*graph.space().ok()?.points, graph.metric())
        else {
            return None;
        };
        let (means, scatters): (Vec<_>, Vec<_>) = groups.par_iter().map(|items| moments(rows, items)).unzip();
        let sizes = Vec::from_iter(groups.iter().map(|items| items.len() as f64));
        let (within, between) = (scatters.iter().sum::<f64>(), scatter_between(&means, &sizes));
        let centres = Self { rows, means, sizes, within, between };
        (between > 0.0 && (within + between).is_finite()).then_some(centres)
    }

    /// The centres after the items whose labels differ have moved. No group may become empty.
    pub fn moved(mut self, before: &[i32], after: &[i32]) -> Option<Self> {
        let mut row = vec![0.0; self.rows.dim];
        for item in (0..before.len()).filter(|&item| before[item] != after[item]) {
            self.rows.read_row(item, &mut row);
            for (group, change) in [(before[item] as usize, -1.0), (after[item] as usize, 1.0)] {
                self.sizes[group] += change;
                move_towards(&mut self.means[group], &row, change / self.sizes[group]);
            }
        }
        let between = scatter_between(&self.means, &self.sizes);
        (between > 0.0).then_some(Self { within: self.within + self.between - between, between, ..self })
    }
}

fn scatter_between(means: &[Vec<f64>], sizes: &[f64]) -> f64 {
    let (mut overall, mut count, mut between) = (vec![0.0; means.first().map_or(0, Vec::len)], 0.0, 0.0);
    for (mean, &size) in means.iter().zip(sizes) {
        between += ward_cost((&overall, count), (mean, size));
        count += size;
        move_towards(&mut overall, mean, size / count);
    }
    between
}

/// The mean and the scatter. Sums are taken around the first item, so that a far origin costs no digits.
fn moments(rows: &Vectors, items: &[u32]) -> (Vec<f64>, f64) {
    let [mut first, mut row, mut sums] = [(); 3].map(|()| vec![0.0; rows.dim]);
    rows.read_row(items[0] as usize, &mut first);
    let mut squares = 0.0;
    vectorized!(_ => for (at, &item) in items.iter().enumerate().skip(1) {
        items.get(at + 1).inspect(|&&next| rows.prefetch(next as usize));
        rows.read_row(item as usize, &mut row);
        squares += squared_distance(&row, &first);
        for (sum, (value, first)) in sums.iter_mut().zip(row.iter().zip(&first)) {
            *sum += value - first;
        }
    });
    let size = items.len() as f64;
    let mean = Vec::from_iter(first.iter().zip(&sums).map(|(first, sum)| first + sum / size));
    let scatter = (squares - size * squared_distance(&mean, &first)).max(0.0);
    (mean, scatter)
}

/// What merging two groups, each a mean and a size, adds to the scatter (Ward 1963).
fn ward_cost(a: (&[f64], f64), b: (&[f64], f64)) -> f64 {
    squared_distance(a.0, b.0) * (a.1 * b.1 / (a.1 + b.1))
}

fn move_towards(mean: &mut [f64], other: &[f64], share: f64) {
    mean.iter_mut().zip(other).for_each(|(own, other)| *own += share * (other - *own));
}

/// Summed in eight lanes, which is one fixed order and also what vectors do.
pub(super) fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    vectorized!(simd => {
        let mut sums = f64x8::splat(simd, 0.0);
        for (a, b) in a.iter().zip(b) {
            let difference = f64x8::load_array_ref(simd, a) - f64x8::load_array_ref(simd, b);
            sums += difference * difference;
        }
        sums.store_slice(&mut lanes);
    });
    lanes.iter_mut().zip(a_rest.iter().zip(b_rest)).for_each(|(lane, (a, b))| *lane += (a - b) * (a - b));
    lanes.iter().sum()
}
