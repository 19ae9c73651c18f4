//! Linear discriminant analysis, learnt from the labels and from the classes that the graph gives the other items.
//!
//! A class mean over all of a class's likely items is far steadier than one over its few labels. It corrects the graph
//! where labels have leaked along a chain of neighbours, which is common among text embeddings.

use rayon::prelude::*;

use super::columns::Columns;
use super::table::{ClassTable, softmax, top_two};
use crate::arithmetic::dot_in_lanes;
use crate::cholesky::Cholesky;
use crate::data::ClassCounts;
use crate::graph::Space;
use crate::parallel::spread;
use crate::simd::vectorized;

/// In a class mean, a label counts as this many items whose class is only predicted.
const LABEL_WEIGHT: f64 = 10.0;
/// A mean over this many items is as good as one over all.
const MEAN_SAMPLE: usize = 512;
/// Scores are scaled so that the best class leads by this much on average, in natural logarithms.
const MEAN_LEAD: f64 = 3.0;
const LEAD_SAMPLE: usize = 256;
/// Larger models, as of hashed words in many classes, would take more memory than the rows.
const MAX_COEFFICIENTS: usize = 1 << 23;
/// Shrinkage hides the error of a covariance over this many items.
const COVARIANCE_SAMPLE: usize = 4096;
/// A covariance takes time with the cube of the columns.
const MAX_COVARIANCE_COLUMNS: usize = 1024;

/// The classes whose scores are summed side by side.
pub(super) const LANES: usize = 16;

/// The score of a class is its bias plus the product of its coefficients with the point.
#[derive(Debug, Clone)]
pub(super) struct Discriminant {
    /// For each [`LANES`] classes, those of each column. The last classes are padded with zeros.
    pub coefficients: Vec<[f64; LANES]>,
    pub biases: Vec<f64>,
}

/// For each class, the weighted items that its mean is taken over, and that mean.
pub(super) struct ClassMeans {
    members: Vec<Vec<(usize, f64)>>,
    means: Vec<Vec<f64>>,
}

impl ClassMeans {
    /// Returns nothing if the items have no columns, or too many.
    pub fn new(space: &Space, counts: &ClassCounts, beliefs: &ClassTable) -> Option<Self> {
        let (columns, n_columns) = (Columns::of(&space.points)?, Columns::count(space));
        if n_columns.saturating_mul(beliefs.width.next_multiple_of(LANES)) > MAX_COEFFICIENTS {
            return None;
        }
        let mut predicted = vec![Vec::new(); beliefs.width];
        for item in spread(beliefs.len(), 2 * MEAN_SAMPLE * beliefs.width) {
            if let Ok(class) = usize::try_from(ClassTable::likeliest(beliefs.row(item))) {
                predicted[class].push((item, f64::from(beliefs.row(item)[class])));
            }
        }
        let stride = (beliefs.len() as f64 / (2 * MEAN_SAMPLE * beliefs.width) as f64).max(1.0);
        let mut members: Vec<Vec<(usize, f64)>> = predicted.iter().map(|all| thinned(all, stride)).collect();
        let mut labelled = vec![Vec::new(); beliefs.width];
        counts
            .entries
            .iter()
            .for_each(|&(item, class, _)| labelled[class as usize].push((item as usize, 1.0)));
        members
            .iter_mut()
            .zip(&labelled)
            .for_each(|(members, all)| members.extend(thinned(all, LABEL_WEIGHT)));
        let mean = |members: &Vec<(usize, f64)>| {
            let (mut mean, total) =
                (vec![0.0; n_columns], members.iter().map(|member| member.1).sum::<f64>());
            members.iter().for_each(|&(item, weight)| columns.add_to(&mut mean, item, weight / total));
            mean
        };
        Some(Self { means: members.par_iter().map(mean).collect(), members })
    }
}

/// A sample of the weighted items, with `factor` times their total weight.
fn thinned(all: &[(usize, f64)], factor: f64) -> Vec<(usize, f64)> {
    let factor = factor * all.len() as f64 / all.len().min(MEAN_SAMPLE) as f64;
    spread(all.len(), MEAN_SAMPLE).map(|at| (all[at].0, factor * all[at].1)).collect()
}

/// The Cholesky factor of the covariance within classes, shrunk towards a sphere.
pub(super) struct Covariance(Cholesky<true>);

impl Covariance {
    /// Returns nothing while the labels are too few for the columns, since a sphere then does as well.
    pub fn new(space: &Space, classes: &ClassMeans, n_labels: usize) -> Option<Self> {
        let (columns, n_columns) = (Columns::of(&space.points)?, Columns::count(space));
        let shrinkage = (2.0 * n_columns as f64 / n_labels as f64).max(0.1);
        if shrinkage > 3.0 || n_columns > MAX_COVARIANCE_COLUMNS {
            return None;
        }
        let members = classes.members.iter().zip(&classes.means);
        let members: Vec<_> =
            members.flat_map(|(members, mean)| members.iter().map(move |member| (member.0, mean))).collect();
        let residual = |at: usize| {
            let (item, mean) = members[at];
            let mut residual = mean.clone();
            columns.add_to(&mut residual, item, -1.0);
            residual
        };
        let sample = Vec::from_iter(spread(members.len(), COVARIANCE_SAMPLE));
        let mut residuals: Vec<Vec<f64>> = sample.into_par_iter().with_min_len(64).map(residual).collect();
        residuals.resize(residuals.len().next_multiple_of(4), vec![0.0; n_columns]);
        let mut lower: Vec<Vec<f64>> = (1..=n_columns).map(|len| vec![0.0; len]).collect();
        lower.par_chunks_mut(16).for_each(|rows| vectorized!(_ => add_outer_products(rows, &residuals)));
        let ridge = shrinkage * lower.iter().map(|row| row[row.len() - 1]).sum::<f64>() / n_columns as f64;
        if !ridge.is_normal() {
            return None;
        }
        lower.iter_mut().enumerate().for_each(|(at, row)| row[at] += ridge);
        Some(Self(Cholesky::of(n_columns, 0.0, |row, column| lower[row][column])))
    }
}

#[inline(always)]
fn add_outer_products(rows: &mut [Vec<f64>], residuals: &[Vec<f64>]) {
    // Four at a time, since loading and storing the sums costs more than the products.
    for four in residuals.as_chunks::<4>().0 {
        for row in rows.iter_mut() {
            let [a, b, c, d] = [0, 1, 2, 3].map(|at| &four[at][..row.len()]);
            let factors = [a, b, c, d].map(|residual| residual[row.len() - 1]);
            for (at, sum) in row.iter_mut().enumerate() {
                *sum += (factors[0] * a[at] + factors[1] * b[at]) + (factors[2] * c[at] + factors[3] * d[at]);
            }
        }
    }
}

/// The product of a point's (column, value) pairs with the coefficients of each class.
#[inline(always)]
fn products(values: &[(usize, f64)], coefficients: &[[f64; LANES]]) -> [f64; LANES] {
    let mut sums = [0.0; LANES];
    for &(column, value) in values {
        let own = &coefficients[column];
        for lane in 0..LANES {
            sums[lane] += value * own[lane];
        }
    }
    sums
}

impl Discriminant {
    /// Returns nothing if a class has no item, or if the means tell no classes apart.
    pub fn new(space: &Space, classes: &ClassMeans, covariance: Option<&Covariance>) -> Option<Self> {
        let columns = Columns::of(&space.points)?;
        if classes.members.iter().any(Vec::is_empty) {
            return None;
        }
        // Measuring from one of the means keeps columns with a large offset from cancelling.
        let origin = &classes.means[0];
        let line = |mean: &Vec<f64>| {
            let mut direction: Vec<f64> = mean.iter().zip(origin).map(|(to, from)| to - from).collect();
            if let Some(covariance) = covariance {
                covariance.0.solve(&mut direction);
            }
            let bias = -(dot_in_lanes(&direction, mean) + dot_in_lanes(&direction, origin)) / 2.0;
            (direction, bias)
        };
        let (directions, biases): (Vec<Vec<f64>>, Vec<f64>) = classes.means.par_iter().map(line).unzip();
        let lanes = |classes: &[Vec<f64>], column: usize| {
            std::array::from_fn(|lane| classes.get(lane).map_or(0.0, |direction| direction[column]))
        };
        let coefficients =
            directions.chunks(LANES).flat_map(|classes| (0..origin.len()).map(move |at| lanes(classes, at)));
        let mut model = Self { coefficients: coefficients.collect(), biases };
        let lead = |item: usize| {
            let (first, second) = top_two(&model.scores(columns, item), f64::NEG_INFINITY);
            first - second
        };
        let sample: Vec<usize> = spread(space.len(), LEAD_SAMPLE).collect();
        let leads: Vec<f64> = sample.into_par_iter().with_min_len(32).map(lead).collect();
        let scale = MEAN_LEAD * leads.len() as f64 / leads.iter().sum::<f64>();
        model.coefficients.iter_mut().flatten().chain(&mut model.biases).for_each(|value| *value *= scale);
        model
            .coefficients
            .iter()
            .flatten()
            .chain(&model.biases)
            .all(|value| value.is_finite())
            .then_some(model)
    }

    fn scores(&self, columns: Columns, point: usize) -> Vec<f64> {
        let mut scores = self.biases.clone();
        let n_columns = self.coefficients.len() / scores.len().div_ceil(LANES);
        let values = columns.entries(point);
        for (scores, coefficients) in scores.chunks_mut(LANES).zip(self.coefficients.chunks(n_columns)) {
            let sums = vectorized!(_ => products(&values, coefficients));
            scores.iter_mut().zip(sums).for_each(|(score, sum)| *score += sum);
        }
        scores
    }

    /// A point's share in each class.
    pub fn shares(&self, columns: Columns, point: usize) -> Vec<f32> {
        let scores = self.scores(columns, point);
        let best = top_two(&scores, f64::NEG_INFINITY).0;
        // `max` also replaces the NaN of a new row so large that its scores overflow.
        let mut shares: Vec<f32> = scores.iter().map(|score| (score - best).max(-50.0) as f32).collect();
        softmax(&mut shares, 1.0);
        shares
    }
}
