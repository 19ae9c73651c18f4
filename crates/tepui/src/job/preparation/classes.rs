//! Latent classes: kinds of row, within each of which the categories are independent and the numbers are normal.
//!
//! The classes share one covariance of the numbers, so that a long cloud is not cut into slices. They are fitted by
//! expectation-maximisation, one split at a time, for as long as the Bayesian information criterion rises. Real groups
//! are never quite normal, so its last splits only mend their shapes, and are taken back.

use rayon::prelude::*;

use super::power_iteration::leading_direction;
use crate::arithmetic::dot;
use crate::cholesky::Cholesky;
use crate::{Monitor, Result};

const MOST_CLASSES: usize = 24;
/// The search ends after so many splits that gain nothing. One alone may be a step towards a better fit.
const PATIENCE: usize = 2;
/// The fewest classes that have this share of the criterion's whole rise are kept. Chosen on generated segments.
const ENOUGH_RISE: f64 = 0.9;
/// But a class that adds this much to each row's log-likelihood stays, however large the first splits were.
const PLAIN_GAIN: f64 = 0.5;
/// The rounds of expectation-maximisation for a trial split, and the most for all the classes after a split is chosen.
const TRIAL_ROUNDS: usize = 6;
const MOST_ROUNDS: usize = 30;
/// A round that adds less than this to each row's log-likelihood is the last.
const SETTLED: f64 = 1e-4;
/// Added to the variances of the standardised numbers, so that no class closes in on a pile of equal values.
const RIDGE: f64 = 0.02;
/// The Dirichlet prior on a class's categories: this many rows, spread over the categories by their overall shares.
const PRIOR: f64 = 0.5;
const RUN_ROWS: usize = 256;

/// Encoded rows.
#[derive(Clone)]
pub(super) struct Rows {
    /// For each row, the column and the value of each of its features, with the numbers first.
    pub entries: Vec<Vec<(usize, f64)>>,
    pub weights: Vec<f64>,
    pub n_numbers: usize,
    pub width: usize,
}

#[derive(Clone)]
pub(super) struct Class {
    /// The weight of its rows.
    pub weight: f64,
    /// Their mean in each column.
    pub means: Vec<f64>,
    /// The linear discriminant: a coefficient for each column, and then the intercept. A row is in the class that
    /// scores highest.
    pub scores: Vec<f64>,
}

struct Fit {
    classes: Vec<Class>,
    /// For each row, its share in each class.
    shares: Vec<Vec<f64>>,
    log_likelihood: f64,
}

/// The classes that the rows give evidence of. There is at least one.
pub(super) fn find(rows: &Rows, monitor: &Monitor) -> Result<Vec<Class>> {
    monitor.begin("latent classes", MOST_CLASSES)?;
    let mut fit = rows.settle(vec![vec![1.0]; rows.entries.len()], 1);
    // The shares of a feature's categories add up to 1, and the class's own share is one more parameter.
    let n_categorical = rows.entries[0].len() - rows.n_numbers;
    let n_used =
        fit.classes[0].means.iter().enumerate().filter(|own| *own.1 > 0.0 && !rows.is_number(own.0)).count();
    let n_parameters = (rows.n_numbers + n_used - n_categorical + 1) as f64;
    let penalty = n_parameters * libm::log(fit.classes[0].weight.max(2.0)) / 2.0;
    let criterion = |fit: &Fit| fit.log_likelihood - penalty * fit.classes.len() as f64;
    let (mut found, mut best) = (vec![(criterion(&fit), fit.classes.clone())], 0);
    while found.len() < MOST_CLASSES.min(best + 1 + PATIENCE) {
        monitor.advance(1)?;
        let Some(shares) = rows.split(&fit) else { break };
        fit = rows.settle(shares, MOST_ROUNDS);
        best = if criterion(&fit) > found[best].0 { found.len() } else { best };
        found.push((criterion(&fit), fit.classes.clone()));
    }
    let (rise, total) = (|at: usize| found[at].0 - found[0].0, found[0].1[0].weight);
    let enough = (0..best).find(|&at| rise(at) >= ENOUGH_RISE * rise(best)).unwrap_or(best);
    let plain = (1..=best).rfind(|&at| rise(at) - rise(at - 1) >= PLAIN_GAIN * total).unwrap_or(0);
    Ok(found.swap_remove(enough.max(plain)).1)
}

/// A class's score for a row.
pub(super) fn score(scores: &[f64], entries: impl Iterator<Item = (usize, f64)>) -> f64 {
    entries.fold(scores[scores.len() - 1], |total, (column, value)| total + value * scores[column])
}

impl Rows {
    fn is_number(&self, column: usize) -> bool {
        self.entries[0][..self.n_numbers].iter().any(|entry| entry.0 == column)
    }

    /// The rows' shares once the class that gains the most is split in two. `None` if no class can be.
    fn split(&self, fit: &Fit) -> Option<Vec<Vec<f64>>> {
        let trial = |class: usize| {
            let members = Vec::from_iter((0..self.entries.len()).filter(|&row| fit.shares[row][class] > 0.5));
            let entries = members.iter().map(|&row| self.entries[row].clone()).collect();
            let own =
                Self { entries, weights: members.iter().map(|&row| self.weights[row]).collect(), ..*self };
            let (whole, halves) = (!members.is_empty()).then(|| own.halved())??;
            Some((halves.log_likelihood - whole.log_likelihood, class, halves.classes))
        };
        let trials: Vec<_> = (0..fit.classes.len()).into_par_iter().filter_map(trial).collect();
        let (_, class, halves) = trials.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
        let shares = |(entries, shares): (&Vec<(usize, f64)>, &Vec<f64>)| {
            let (mut shares, parts) = (shares.clone(), posterior(&halves, entries).0);
            shares.push(shares[class] * parts[1]);
            shares[class] *= parts[0];
            shares
        };
        Some(self.entries.iter().zip(&fit.shares).map(shares).collect())
    }

    /// These rows fitted as one class, and as two that start from either side of their first principal component.
    fn halved(&self) -> Option<(Fit, Fit)> {
        let whole = self.settle(vec![vec![1.0]; self.entries.len()], 1);
        let means = &whole.classes[0].means;
        let along = |direction: &[f64]| {
            let offset = dot(means, direction);
            let position = |entries: &Vec<(usize, f64)>| {
                entries.iter().map(|&(column, value)| value * direction[column]).sum::<f64>() - offset
            };
            Vec::from_iter(self.entries.iter().map(position))
        };
        // The positions add up to 0, so the means need not be taken from the rows.
        let scatter = |direction: &[f64]| {
            let mut product = vec![0.0; self.width];
            for ((entries, weight), position) in self.entries.iter().zip(&self.weights).zip(along(direction))
            {
                entries.iter().for_each(|&(column, value)| product[column] += weight * position * value);
            }
            product
        };
        let (direction, variance) = leading_direction(self.width, scatter);
        let side = |position: f64| vec![f64::from(position > 0.0), f64::from(position <= 0.0)];
        (variance > 1e-9 * whole.classes[0].weight)
            .then(|| along(&direction).into_iter().map(side).collect())
            .map(|shares| (whole, self.settle(shares, TRIAL_ROUNDS)))
    }

    /// Expectation-maximisation from the given responsibilities, `shares`, until it converges or has taken
    /// `most_rounds`.
    fn settle(&self, shares: Vec<Vec<f64>>, most_rounds: usize) -> Fit {
        let (count, total) = (self.n_numbers, self.weights.iter().sum::<f64>());
        let mut products = vec![0.0; count * count];
        for (entries, weight) in self.entries.iter().zip(&self.weights) {
            let pairs = entries[..count].iter().flat_map(|a| entries[..count].iter().map(move |b| a.1 * b.1));
            products.iter_mut().zip(pairs).for_each(|(sum, product)| *sum += weight * product);
        }
        let mut fit = Fit { classes: Vec::new(), shares, log_likelihood: f64::NEG_INFINITY };
        for _ in 0..most_rounds {
            let (classes, constant) = self.classes(&fit.shares, &products, total);
            let rows =
                self.entries.par_iter().with_min_len(RUN_ROWS).map(|entries| posterior(&classes, entries));
            let (shares, likelihoods): (Vec<_>, Vec<_>) = rows.unzip();
            let (before, log_likelihood) = (fit.log_likelihood, constant + dot(&likelihoods, &self.weights));
            fit = Fit { classes, shares, log_likelihood };
            if log_likelihood - before < SETTLED * total {
                break;
            }
        }
        fit
    }

    /// The maximisation step. It also returns the part of the log-likelihood that is the same in all classes.
    /// `products` are the weighted sums of the products of the numbers.
    fn classes(&self, shares: &[Vec<f64>], products: &[f64], total: f64) -> (Vec<Class>, f64) {
        let class = |class: usize| {
            let (mut weight, mut sums) = (f64::MIN_POSITIVE, vec![0.0; self.width]);
            for ((entries, own), shares) in self.entries.iter().zip(&self.weights).zip(shares) {
                // Most rows have next to no share in most classes.
                if shares[class] > 1e-9 {
                    weight += own * shares[class];
                    entries.iter().for_each(|&(column, value)| sums[column] += own * shares[class] * value);
                }
            }
            Class {
                weight,
                means: sums.into_iter().map(|sum| sum / weight).collect(),
                scores: vec![0.0; self.width + 1],
            }
        };
        let mut classes: Vec<Class> = (0..shares[0].len()).into_par_iter().map(class).collect();

        let numbers = Vec::from_iter(self.entries[0][..self.n_numbers].iter().map(|entry| entry.0));
        let within = |a: usize, b: usize| {
            let between: f64 =
                classes.iter().map(|own| own.weight * own.means[numbers[a]] * own.means[numbers[b]]).sum();
            (products[a * numbers.len() + b] - between) / total + if a == b { RIDGE } else { 0.0 }
        };
        let covariance: Cholesky = Cholesky::of(numbers.len(), f64::EPSILON, within);
        let solved = |values: &[f64]| {
            let mut values = values.to_vec();
            covariance.solve(&mut values);
            values
        };
        let squares: f64 =
            products.chunks(numbers.len().max(1)).enumerate().map(|(at, row)| solved(row)[at]).sum();

        // A category's column has one value, so a mean there is that value times the category's share.
        let mut values = vec![0.0; self.width];
        self.entries
            .iter()
            .flat_map(|entries| &entries[self.n_numbers..])
            .for_each(|&(column, value)| values[column] = value);
        let overall = Vec::from_iter(
            (0..self.width)
                .map(|column| classes.iter().map(|own| own.weight * own.means[column]).sum::<f64>() / total),
        );
        for Class { weight, means, scores } in &mut classes {
            for column in (0..self.width).filter(|&column| values[column] > 0.0 && overall[column] > 0.0) {
                let share =
                    (*weight * means[column] + PRIOR * overall[column]) / (*weight + PRIOR) / values[column];
                scores[column] = libm::log(share) / values[column];
            }
            let centre = Vec::from_iter(numbers.iter().map(|&column| means[column]));
            let slopes = solved(&centre);
            numbers.iter().zip(&slopes).for_each(|(&column, &slope)| scores[column] = slope);
            scores[self.width] = libm::log(*weight / total) - dot(&slopes, &centre) / 2.0;
        }
        (classes, -(squares + total * covariance.log_determinant()) / 2.0)
    }
}

/// A row's share in each class, and the logarithm of the sum of its likelihoods.
fn posterior(classes: &[Class], entries: &[(usize, f64)]) -> (Vec<f64>, f64) {
    let mut shares =
        Vec::from_iter(classes.iter().map(|class| score(&class.scores, entries.iter().copied())));
    let most = shares.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    shares
        .iter_mut()
        .for_each(|share| *share = if *share - most < -30.0 { 0.0 } else { libm::exp(*share - most) });
    let total: f64 = shares.iter().sum();
    shares.iter_mut().for_each(|share| *share /= total);
    (shares, most + libm::log(total))
}
