//! Finding the labels that are most likely to be wrong.
//!
//! Every label is predicted without itself, as the default classifier would. A label is taken to be right with the chance
//! `1 - rate`, and otherwise to be any other class. The rate is the one under which all the labels are likeliest, and a
//! label's doubt is then its posterior chance of being wrong.

use std::sync::Arc;

use super::blend::{Blender, blend};
use super::columns::{Columns, is_embedding};
use super::discriminant::{ClassMeans, Covariance};
use super::folds::{FOLDS, Folds};
use super::pool::{FOR_EMBEDDINGS, HeldOut, Weights, best_of, choose_weights, log_likelihood};
use super::table::{ClassTable, sum_to_one};
use crate::data::{ClassCounts, Labels, NONE};
use crate::graph::footprint::SPREADING_BYTES;
use crate::graph::{Affinity, DensityGraph};
use crate::parallel::tabulate;
use crate::{Monitor, Result, memory};

/// The shares of wrong labels that are considered. Below the first, no label would ever be doubted.
const RATES: [f32; 8] = [0.005, 0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.25];
/// The power of the pooled shares that makes them the chances of the true classes. It is not fitted, since labels that are
/// swapped for a similar class would pass for an overlap of the two. From 2 to 4, the tuning sets rank alike.
const SHARPNESS: f32 = 3.0;
/// The weights for rows other than embeddings, until labels show otherwise. Three opinions are seldom misled together.
const ALL_THREE: Weights = [0.6, 0.2, 0.2];
/// Beyond this many columns a forest costs more than all the rest. On the tuning sets it then added nothing, where this share of
/// the neighbours' labels agreed.
const FOREST_COLUMNS: usize = 32;
const CLEAR_AGREEMENT: f64 = 0.7;
/// A label that none of its neighbours share still votes with this weight.
const LEAST_VOTE: f64 = 0.05;

/// How far each given label can be trusted.
#[derive(Debug, Clone, PartialEq)]
pub struct LabelAudit {
    /// For each row, the chance that its label is wrong. It is NaN for a row that has none, or takes no part.
    pub doubts: Vec<f64>,
    /// For each labelled row, its likeliest class, which is its own unless that is doubted. It is -1 for the others.
    pub suggested: Vec<i32>,
}

impl DensityGraph {
    /// Rates each label by how well the others predict it. Every row may have one.
    pub fn audit(&self, labels: &Labels, monitor: &Monitor) -> Result<LabelAudit> {
        self.reserve_per_row(SPREADING_BYTES)?;
        let counts = self.known_classes(labels)?;
        let held_out = self.hold_out_all(&counts, monitor)?;
        let weights =
            choose_weights(&held_out, if is_embedding(self.space()?) { FOR_EMBEDDINGS } else { ALL_THREE });
        let noise = LabelNoise::likeliest(&held_out, weights, counts.classes.len());

        let mut place_of_item = vec![NONE; self.n_items()];
        held_out.iter().zip(0..).for_each(|(one, at)| place_of_item[one.item as usize] = at);
        let verdict = |row: usize| {
            let item = self.item_of_row()[row];
            let Some(class) = counts.classes.binary_search(&labels[row]).ok().filter(|_| item != NONE) else {
                return (f64::NAN, -1);
            };
            // Nothing but its equals can test the only labelled item of a class.
            let shares = held_out.get(place_of_item[item as usize] as usize).map_or_else(
                || vec![1.0; counts.classes.len()],
                |one| one.opinions.pooled(weights, SHARPNESS),
            );
            let mut odds = noise.posterior(&shares, counts.of_item(item));
            let likeliest =
                (0..odds.len()).fold(class, |best, at| if odds[at] > odds[best] { at } else { best });
            let own = std::mem::take(&mut odds[class]);
            let others: f64 = odds.iter().sum();
            (others / (others + own), counts.classes[likeliest])
        };
        let (doubts, suggested) = tabulate(labels.len(), verdict).into_iter().unzip();
        Ok(LabelAudit { doubts, suggested })
    }

    fn hold_out_all(&self, counts: &ClassCounts, monitor: &Monitor) -> Result<Vec<HeldOut>> {
        let (space, width) = (self.space()?, counts.classes.len());
        memory::reserve(12.0 * counts.entries.len() as f64 * width as f64, "audit fewer labels at a time")?;
        let no_beliefs = ClassTable { width, values: Vec::new() };
        let n_labels = counts.by_item().count();
        let means = ClassMeans::new(space, counts, &no_beliefs);
        let covariance = means.and_then(|means| Covariance::new(space, &means, n_labels));
        let votes = NeighbourVotes::new(self.mutual_affinity(monitor)?, counts);
        // Where most neighbours have a label, their votes leave nothing for a diffusion to add.
        let blender =
            (2 * n_labels < space.len()).then(|| Blender::of_graph(self, counts, monitor)).transpose()?;
        let mut folds = Folds::new(space, counts, FOLDS);
        if Columns::count(space) <= FOREST_COLUMNS || votes.agreement() < CLEAR_AGREEMENT {
            folds = folds.with_forest(monitor)?;
        }
        monitor.begin("holding out labels", folds.folds.len())?;
        let mut held_out = Vec::new();
        for fold in &folds.folds {
            let kept = folds.without(fold);
            let blend =
                blender.as_ref().map(|blender| blend(blender, &kept, &monitor.quiet())).transpose()?;
            let beliefs = blend.as_ref().map(|blend| &blend.table);
            let means = ClassMeans::new(space, &kept, beliefs.unwrap_or(&no_beliefs));
            held_out.extend(folds.opinions(fold, means, covariance.as_ref(), |item| {
                let mut shares = beliefs.map_or_else(|| vec![0.0; width], |table| table.row(item).to_vec());
                votes.add_to(item, &mut shares);
                shares
            }));
            monitor.advance(1)?;
        }
        Ok(held_out)
    }
}

/// The labels within two steps of an item, which place a border more finely than diffusion where labels are many.
struct NeighbourVotes {
    graph: Arc<Affinity>,
    degrees: Vec<f64>,
    /// For each item, its class or `NONE`, and the weight of its vote: the share of its neighbours that agree.
    votes: Vec<(u32, f64)>,
}

impl NeighbourVotes {
    fn new(graph: Arc<Affinity>, counts: &ClassCounts) -> Self {
        let class_of = counts.majority_of_each(graph.len());
        let degrees = tabulate(graph.len(), |item| graph.degree(item).max(f64::MIN_POSITIVE));
        let vote = |item: usize| {
            let agreeing = graph.of(item).iter().filter(|arc| class_of[arc.0 as usize] == class_of[item]);
            (class_of[item], LEAST_VOTE + agreeing.map(|arc| arc.1).sum::<f64>() / degrees[item])
        };
        Self { votes: tabulate(graph.len(), vote), degrees, graph }
    }

    /// The mean share of a labelled item's neighbours that have its label.
    fn agreement(&self) -> f64 {
        let labelled = || self.votes.iter().filter(|vote| vote.0 != NONE);
        labelled().map(|vote| vote.1 - LEAST_VOTE).sum::<f64>() / labelled().count() as f64
    }

    /// Adds the votes where a random walk stops after one step and after two, except the item's own.
    fn add_to(&self, item: usize, shares: &mut [f32]) {
        let steps = |from: usize| {
            self.graph.of(from).iter().map(move |&(to, weight)| (to as usize, weight / self.degrees[from]))
        };
        for (near, first) in steps(item) {
            for (voter, second) in steps(near).filter(|step| step.0 != item).chain([(near, 1.0)]) {
                let (class, vote) = self.votes[voter];
                if class != NONE {
                    shares[class as usize] += (first * second * vote) as f32;
                }
            }
        }
        sum_to_one(shares);
    }
}

/// How the labels arise from the true classes.
#[derive(Clone, Copy)]
struct LabelNoise {
    /// The share of wrong labels.
    rate: f32,
    /// The chance of each particular wrong label.
    each_wrong: f32,
}

impl LabelNoise {
    fn likeliest(held_out: &[HeldOut], weights: Weights, width: usize) -> Self {
        let candidates = RATES.map(|rate| Self { rate, each_wrong: rate / (width - 1).max(1) as f32 });
        best_of(&candidates, |noise| {
            log_likelihood(held_out, |one| {
                let share = one.opinions.pooled(weights, SHARPNESS)[one.class];
                share * (1.0 - noise.rate) + (1.0 - share) * noise.each_wrong
            })
        })
    }

    /// The odds of each true class for an item, given the (item, class, mass) entries of its labels.
    fn posterior(&self, shares: &[f32], entries: &[(u32, u32, f64)]) -> Vec<f64> {
        let per_label = libm::log(f64::from((1.0 - self.rate) / self.each_wrong));
        let most = entries.iter().map(|entry| entry.2).fold(1.0, f64::max);
        let factor = |labels: f64| libm::exp((per_label * (labels - most)).max(-600.0));
        let unnamed = factor(0.0);
        let mut odds: Vec<f64> = shares.iter().map(|&share| f64::from(share) * unnamed).collect();
        for &(_, class, mass) in entries {
            odds[class as usize] = f64::from(shares[class as usize]) * factor(mass.max(1.0));
        }
        odds
    }
}
