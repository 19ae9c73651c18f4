//! The chance that an item's class has a label at all.
//!
//! An item's *cover* is how much of the diffused labels reaches it. Among the items of labelled classes, held-out labels
//! have the same cover as any other. So if the least covered items hold fewer held-out labels than their share, they belong
//! to classes without one. This is learning from positive and unlabelled examples (Elkan and Noto 2008), with a logistic
//! curve over the rank of the cover, averaged over the curves by their posterior.
//!
//! That takes a class's labels for a random sample of it. The first rows of a file often are not: they come from one writer or
//! one day, and cover the rest of their class less well. A class without a label is covered far less still. So an item
//! whose cover is near that of the held-out labels is trusted whatever its rank, and more widely the more the labels clump.

use super::blend::Blend;
use super::table::ClassTable;
use crate::data::{ClassCounts, mix};
use crate::graph::Affinity;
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

/// An item with this share of the held-out labels' cover has at least an even chance, if the labels do not clump. On the tuning
/// sets, nine in ten items of classes without a label had less.
const EVEN_COVER: f64 = 0.6;
/// An item's chance has a lower bound, whose odds are `(cover / even)^COVER_POWER`. There `even` is the held-out
/// labels' cover times `EVEN_COVER / clumping^CLUMPING_POWER`.
const COVER_POWER: f64 = 4.0;
const CLUMPING_POWER: i32 = 3;
/// A random walk of this many steps has left a clump, but seldom its class.
const FAR_STEPS: usize = 12;

/// The chance of a labelled class, by rank.
type Curve = [f64; RANKS];

/// What the held-out labels have shown so far.
pub(super) struct UnlabelledClasses {
    /// Each with the logarithm of its odds against there being a label for every class.
    curves: Vec<(Curve, f64)>,
    held_out_ranks: Vec<usize>,
    /// See [`clumping`].
    clumping: f64,
}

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
    pub fn prior(graph: &Affinity, counts: &ClassCounts) -> Self {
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
        let curves = SHARES.into_iter().flat_map(of_share).collect();
        Self { curves, held_out_ranks: Vec::new(), clumping: clumping(graph, counts) }
    }

    /// Weighs the curves by the items that `blend` held out. Each is compared with the unlabelled items of its own
    /// predicted class, since a small class often has as many labels as a large one.
    pub fn observe(&mut self, blend: &Blend, held_out: &[u32], unlabelled: &[u32]) {
        let ranking = Ranking::new(&blend.cover, unlabelled);
        let place =
            |item: usize| ((ClassTable::likeliest(blend.table.row(item)) + 1) as usize, ranking.rank(item));
        let sample: Vec<(usize, usize)> = ranking.sample.iter().map(|&item| place(item)).collect();
        let held_out: Vec<(usize, usize)> = held_out.iter().map(|&item| place(item as usize)).collect();
        self.held_out_ranks.extend(held_out.iter().map(|place| place.1));
        // The sample is itself uncertain, and up to five folds share it.
        let trust = sample.len() as f64 / (sample.len() + 5 * held_out.len()) as f64;
        for (curve, log_odds) in &mut self.curves {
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
        let highest = self.curves.iter().map(|curve| curve.1).fold(0.0, f64::max);
        let (mut mean, mut total) = ([libm::exp(-highest); RANKS], libm::exp(-highest));
        for (curve, log_odds) in &self.curves {
            let weight = libm::exp(log_odds - highest);
            mean.iter_mut().zip(curve).for_each(|(sum, chance)| *sum += weight * chance);
            total += weight;
        }
        let ranking = Ranking::new(cover, unlabelled);
        let mut ranks = self.held_out_ranks.clone();
        ranks.sort_unstable();
        let usual = ranks
            .get(ranks.len() / 2)
            .and_then(|rank| ranking.covers.get(rank * ranking.covers.len() / RANKS));
        let even =
            usual.map(|&usual| f64::from(usual) + libm::log(EVEN_COVER / self.clumping.powi(CLUMPING_POWER)));
        tabulate(cover.len(), |item| {
            let least = even
                .map_or(0.0, |even| 1.0 / (1.0 + libm::exp(COVER_POWER * (even - f64::from(cover[item])))));
            (mean[ranking.rank(item)] / total).max(least) as f32
        })
    }
}

/// How many times likelier a random walk from a label is to meet another in its first two steps than in two far ones, and at
/// least 1. Random labels gave up to 1.13 on the tuning sets, and the first rows of ordered files from 1.5.
fn clumping(graph: &Affinity, counts: &ClassCounts) -> f64 {
    /// Added to both sums, which are mostly chance below it.
    const FEW_MEETINGS: f64 = 2.0;
    // Each half of the labels walks towards the other, so that no walk meets its own start.
    let halves = Vec::from_iter(
        counts.by_item().map(|own| (own[0].0 as usize, (mix(2, own[0].0.into()) & 1) as usize)),
    );
    let mut chances = vec![[0.0; 2]; graph.len()];
    halves.iter().for_each(|&(item, half)| chances[item][half] = 1.0);
    let mut meetings = Vec::<f64>::new();
    for _ in 0..FAR_STEPS {
        chances = tabulate(graph.len(), |item| {
            let (mut sums, mut degree) = ([0.0; 2], f64::MIN_POSITIVE);
            for &(other, weight) in graph.of(item) {
                (0..2).for_each(|half| sums[half] += weight * chances[other as usize][half]);
                degree += weight;
            }
            sums.map(|sum| sum / degree)
        });
        meetings.push(halves.iter().map(|&(item, half)| chances[item][1 - half]).sum());
    }
    let [near, far] = [0, FAR_STEPS - 2].map(|first| meetings[first] + meetings[first + 1] + FEW_MEETINGS);
    (near / far).max(1.0)
}
