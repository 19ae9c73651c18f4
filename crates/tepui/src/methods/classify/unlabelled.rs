//! The chance that an item's class has a label at all.
//!
//! An item's *cover* is how much of the diffused labels reaches it. Among the items of labelled classes, held-out labels
//! have the same cover as any other. So if the least covered items hold fewer held-out labels than their share, they belong
//! to classes without one. This is learning from positive and unlabelled examples (Elkan and Noto 2008), with a logistic
//! curve over the rank of the cover, averaged over the curves by their posterior.

use super::blend::Blend;
use super::table::ClassTable;
use crate::parallel::{spread, tabulate};

const RANKS: usize = 128;
const SAMPLE: usize = 2048;
/// The shares of the items that may be in classes without a label.
const SHARES: [f64; 16] =
    [0.01, 0.02, 0.04, 0.07, 0.1, 0.14, 0.18, 0.22, 0.27, 0.33, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];
/// How sharply the cover may set them apart, as the slope of the curve over the logit of the rank.
const SLOPES: [f64; 3] = [2.0, 4.0, 8.0];
/// The prior odds that some class has no label.
const PRIOR_ODDS: f64 = 0.25;
/// Even the least covered item may have a labelled class.
const LEAST_CHANCE: f64 = 0.01;

/// The chance of a labelled class, by rank.
type Curve = [f64; RANKS];

/// The curves, each with the logarithm of its odds against there being a label for every class.
pub(super) struct UnlabelledClasses(Vec<(Curve, f64)>);

/// A sample of the unlabelled items, in order of their cover.
struct Ranking<'a> {
    cover: &'a [f32],
    sample: Vec<usize>,
    covers: Vec<f32>,
}

impl<'a> Ranking<'a> {
    fn new(cover: &'a [f32], unlabelled: &[u32]) -> Self {
        let mut sample: Vec<usize> =
            spread(unlabelled.len(), SAMPLE).map(|at| unlabelled[at] as usize).collect();
        sample.sort_by(|&a, &b| cover[a].total_cmp(&cover[b]));
        Self { cover, covers: sample.iter().map(|&item| cover[item]).collect(), sample }
    }

    /// From 0 up to `RANKS`. Ties take their middle.
    fn rank(&self, item: usize) -> usize {
        let below = self.covers.partition_point(|&cover| cover < self.cover[item]);
        let up_to = self.covers.partition_point(|&cover| cover <= self.cover[item]);
        RANKS * (below + up_to + 1) / (2 * self.covers.len() + 2)
    }
}

impl UnlabelledClasses {
    pub fn prior() -> Self {
        let logit = |share: f64| libm::log(share / (1.0 - share));
        let logits: Curve = std::array::from_fn(|rank| logit((rank as f64 + 0.5) / RANKS as f64));
        let curve = |share: f64, slope: f64| {
            let midpoint = logit(share);
            logits.map(|at| LEAST_CHANCE + (1.0 - LEAST_CHANCE) / (1.0 + libm::exp(slope * (midpoint - at))))
        };
        // Small shares are likelier.
        let prior = |share: f64| libm::exp(-3.0 * share);
        let unit = PRIOR_ODDS / (SLOPES.len() as f64 * SHARES.map(prior).iter().sum::<f64>());
        let of_share = |share: f64| SLOPES.map(|slope| (curve(share, slope), libm::log(unit * prior(share))));
        Self(SHARES.into_iter().flat_map(of_share).collect())
    }

    /// Weighs the curves by the items that `blend` held out. Each is compared with the unlabelled items of its own
    /// predicted class, since a small class often has as many labels as a large one.
    pub fn observe(&mut self, blend: &Blend, held_out: &[u32], unlabelled: &[u32]) {
        let ranking = Ranking::new(&blend.cover, unlabelled);
        let place =
            |item: usize| ((ClassTable::likeliest(blend.table.row(item)) + 1) as usize, ranking.rank(item));
        let sample: Vec<(usize, usize)> = ranking.sample.iter().map(|&item| place(item)).collect();
        let held_out: Vec<(usize, usize)> = held_out.iter().map(|&item| place(item as usize)).collect();
        // The sample is itself uncertain, and up to five folds share it.
        let trust = sample.len() as f64 / (sample.len() + 5 * held_out.len()) as f64;
        for (curve, log_odds) in &mut self.0 {
            let mut classes = vec![(0.0, 0.0); blend.table.width + 1];
            for &(class, rank) in &sample {
                classes[class] = (classes[class].0 + curve[rank], classes[class].1 + 1.0);
            }
            for &(class, rank) in &held_out {
                let (sum, count) = classes[class];
                *log_odds += trust * libm::log(curve[rank] * (count + 1.0) / (sum + curve[rank]));
            }
        }
    }

    /// For each item, the chance that its class has a label.
    pub fn known(&self, cover: &[f32], unlabelled: &[u32]) -> Vec<f32> {
        let highest = self.0.iter().map(|curve| curve.1).fold(0.0, f64::max);
        let (mut mean, mut total) = ([libm::exp(-highest); RANKS], libm::exp(-highest));
        for (curve, log_odds) in &self.0 {
            let weight = libm::exp(log_odds - highest);
            mean.iter_mut().zip(curve).for_each(|(sum, chance)| *sum += weight * chance);
            total += weight;
        }
        let ranking = Ranking::new(cover, unlabelled);
        tabulate(cover.len(), |item| (mean[ranking.rank(item)] / total) as f32)
    }
}
