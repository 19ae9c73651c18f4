//! A weighted geometric mean of the opinions of the graph, the discriminant and the forest, and the weights under which
//! held-out labels are likeliest.

use rayon::prelude::*;

use super::columns::Columns;
use super::discriminant::Discriminant;
use super::forest::Forest;
use super::table::{ClassTable, softmax};
use crate::data::Points;
use crate::parallel::spread;

/// Added to the shares of the graph, the discriminant and the forest, so that none can rule a class out alone.
const FLOORS: [f32; 3] = [0.01, 0.01, 0.03];
/// The weights of the two models are multiples of this. The discriminant alone leaves at least as much to the graph.
const STEP: f32 = 0.2;
/// The penalty, in log-likelihood, for each unit by which a model's weight differs from its default.
const INERTIA: f64 = 5.0;
/// Added to the share of a held-out label, so that a wrong one costs little.
const WRONG_LABEL: f32 = 0.02;
/// More held-out labels than this no longer change a choice.
pub(super) const ENOUGH_TO_CHOOSE: usize = 600;

/// The weights of the graph, the discriminant and the forest.
pub(super) type Weights = [f32; 3];

/// Those of embeddings, until labels show otherwise.
pub(super) const FOR_EMBEDDINGS: Weights = [0.6, 0.4, 0.0];

/// The logarithms of each one's shares for an item. They are empty where it has no opinion.
#[derive(Default)]
pub(super) struct Opinions([Vec<f32>; 3]);

impl Opinions {
    pub fn new(mut shares: [Vec<f32>; 3]) -> Self {
        for (shares, floor) in shares.iter_mut().zip(FLOORS) {
            let least = libm::logf(floor);
            let log = |share: f32| if share < 1e-6 { least } else { libm::logf(share + floor) };
            shares.iter_mut().for_each(|share| *share = log(*share));
        }
        Self(shares)
    }

    /// The pooled shares, raised to the power `sharpness` and scaled to sum to 1.
    pub fn pooled(&self, weights: Weights, sharpness: f32) -> Vec<f32> {
        let mut scores = vec![0.0; self.0[0].len()];
        for (logs, weight) in self.0.iter().zip(weights) {
            scores.iter_mut().zip(logs).for_each(|(score, log)| *score += weight * log);
        }
        softmax(&mut scores, sharpness);
        scores
    }
}

/// A labelled item, and the opinions of it that were formed without its label.
pub(super) struct HeldOut {
    pub item: u32,
    pub class: usize,
    pub opinions: Opinions,
}

/// The log-likelihood of a sample of the held-out labels, from the chance of each.
pub(super) fn log_likelihood(held_out: &[HeldOut], chance: impl Fn(&HeldOut) -> f32) -> f64 {
    spread(held_out.len(), ENOUGH_TO_CHOOSE).map(|at| f64::from(libm::logf(chance(&held_out[at])))).sum()
}

/// The first of the candidates with the highest score.
pub(super) fn best_of<T: Copy + Sync>(candidates: &[T], score: impl Fn(T) -> f64 + Sync) -> T {
    let scores: Vec<f64> = candidates.par_iter().map(|&candidate| score(candidate)).collect();
    candidates[(0..scores.len()).fold(0, |best, at| if scores[at] > scores[best] { at } else { best })]
}

/// The most probable weights, given the held-out labels and the `usual` ones.
pub(super) fn choose_weights(held_out: &[HeldOut], usual: Weights) -> Weights {
    let steps =
        |model: usize| if held_out.iter().all(|one| !one.opinions.0[model].is_empty()) { 6 } else { 1 };
    let (linear_steps, forest_steps) = (steps(1).min(5), steps(2));
    let candidates: Vec<Weights> = (0..linear_steps)
        .flat_map(|linear| {
            (0..forest_steps.min(6 - linear)).map(move |forest| [5 - linear - forest, linear, forest])
        })
        .map(|steps: [u8; 3]| steps.map(|count| STEP * f32::from(count)))
        .collect();
    best_of(&candidates, |weights| {
        let fit = |sharpness: f32| {
            log_likelihood(held_out, |one| one.opinions.pooled(weights, sharpness)[one.class] + WRONG_LABEL)
        };
        let best_fit = [0.8, 1.3, 2.0, 3.0].map(fit).into_iter().fold(f64::NEG_INFINITY, f64::max);
        best_fit - INERTIA * f64::from((weights[1] - usual[1]).abs() + (weights[2] - usual[2]).abs())
    })
}

/// The power of the pooled shares at which the largest is the chance of being right (temperature scaling).
pub(super) fn choose_sharpness(held_out: &[HeldOut], weights: Weights, labels_per_class: f64) -> f32 {
    // On the tuning sets the best power rose from 1, with a label for each class, to about 2, and varied by 40%.
    let usual = labels_per_class.sqrt().clamp(1.0, 2.0);
    let sharpness = |log_ratio: f64| (usual * libm::exp(log_ratio)) as f32;
    let candidates: Vec<f64> = (-10..=10).map(|step| 0.12 * f64::from(step)).collect();
    sharpness(best_of(&candidates, |log_ratio| {
        let chance = |one: &HeldOut| {
            let shares = one.opinions.pooled(weights, sharpness(log_ratio));
            let likeliest = ClassTable::likeliest(&shares) as usize;
            let confidence = shares[likeliest].min(0.999);
            if likeliest == one.class { confidence } else { 1.0 - confidence }
        };
        log_likelihood(held_out, chance) - (log_ratio / 0.4).powi(2) / 2.0
    }))
}

/// What turns the graph's shares for a point into calibrated ones. It keeps only the models that have weight.
#[derive(Debug, Clone)]
pub(super) struct Pool {
    pub weights: Weights,
    pub sharpness: f32,
    pub discriminant: Option<Discriminant>,
    pub forest: Option<Forest>,
}

impl Pool {
    /// Replaces the graph's `shares` with pooled ones, which sum to `known`. A row of zeros stays.
    pub fn apply(&self, points: &Points, point: usize, shares: &mut [f32], known: f32) {
        if shares.len() > 1 && shares.iter().any(|&share| share > 0.0) {
            let columns = Columns::of(points);
            let linear =
                self.discriminant.as_ref().zip(columns).map(|(model, columns)| model.shares(columns, point));
            let forest = self.forest.as_ref().zip(columns);
            let votes = forest.map(|(forest, columns)| forest.shares(columns, point, shares.len(), |_| true));
            let opinions =
                Opinions::new([shares.to_vec(), linear.unwrap_or_default(), votes.unwrap_or_default()]);
            shares.copy_from_slice(&opinions.pooled(self.weights, self.sharpness));
        }
        shares.iter_mut().for_each(|share| *share *= known);
    }
}
