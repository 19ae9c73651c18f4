//! How unlike all the fitted rows a new row is.
//!
//! A row's *remoteness* is its mean distance to its nearest items. It is compared with the same distance of the items
//! themselves, their *spacing*, which the neighbour lists give without a search. So a model needs to store nothing for
//! it, and files from before it existed have it too.

use std::sync::Arc;

use super::density_graph::DensityGraph;
use crate::arithmetic::quantile;
use crate::data::{Data, Metric, Scale, mix};
use crate::engine::{NeighbourLists, Space};
use crate::parallel::{lock, spread, tabulate};
use crate::{Monitor, Result};

/// The novelty of a row as remote as the most remote twentieth of the fitted rows. Smoothed models give no cluster
/// beyond it, since a layout hides how far a row is, and texts of another topic are only a little further than like ones.
pub const UNUSUAL: f64 = 0.5;
/// The novelty of a row more remote than nearly all the fitted rows. No model gives a cluster or a class beyond it.
pub const FOREIGN: f64 = 0.9;
/// Among this many columns or more, all distances are much alike, and few rows of any kind are as far out as [`FOREIGN`].
/// Clusters then end halfway to it, which turns away about one like row in a hundred.
const MANY_COLUMNS: usize = 32;

/// Placing a new row always finds this many nearest items, so novelty needs no search of its own.
pub(crate) const NOVELTY_NEIGHBOURS: usize = 4;
/// The shares of the items within [`UNUSUAL`] and within [`FOREIGN`].
const SHARES: (f64, f64) = (0.95, 0.999);
/// Remoteness is at most this many times the distance to the nearest item, so that a fitted row with other rounding
/// is not novel, however far it is from the rest.
const NEAREST_TIMES: f64 = 3.0;
/// The most items that the thresholds are taken from, and the pairs that the size of the data is taken from.
const SAMPLED_ITEMS: usize = 8192;
const SAMPLED_PAIRS: u64 = 1024;
/// How far the threshold of [`FOREIGN`] is raised for a small sample. With this, normal and exponential samples of 20
/// to 2,000 rows in 1 to 30 columns took at most 0.6% of further rows for foreign.
const MARGIN: f64 = 8.0;
/// The bounds on the ratio of the remoteness at [`FOREIGN`] to that at [`UNUSUAL`]. Without the upper bound, a few wild
/// rows in the fit would make nothing foreign.
const FOREIGN_TIMES: (f64, f64) = (1.05, 5.0);

/// Where some rows get their novelty from.
#[derive(Debug, Clone)]
pub(crate) enum Novelty<'a> {
    /// Nobody needs it, so it is 0.
    Ignored,
    /// By row.
    Given(&'a [f64]),
    Measured(Arc<Spacing>),
}

impl Novelty<'_> {
    /// That of a row whose nearest items are these (reduced distance, item) pairs, nearest first.
    pub fn of(&self, row: u32, nearest: &[(f64, u32)]) -> f64 {
        match self {
            Self::Ignored => 0.0,
            Self::Given(novelty) => novelty[row as usize],
            Self::Measured(spacing) => spacing.novelty(nearest),
        }
    }
}

impl Data<'_> {
    /// The novelty beyond which these rows get no cluster, from a model whose own limit is `usual`.
    pub(crate) fn novelty_limit(&self, usual: f64) -> f64 {
        self.max_novelty.unwrap_or(if self.novelty.is_some() { UNUSUAL } else { usual })
    }
}

/// What the remoteness of new rows is compared with.
#[derive(Debug)]
pub(crate) struct Spacing {
    scale: Scale,
    /// 0 for an item that has no neighbour.
    of_item: Vec<f64>,
    /// The spacing that all but the sparsest items are within.
    usual: f64,
    /// The odds of novelty grow with this power of remoteness.
    steepness: f64,
    /// For each bubble whose rows are known, the reduced distance to the farthest. A new row within it is never too
    /// novel.
    farthest: Vec<f64>,
    max_novelty: f64,
}

impl Spacing {
    /// `radii` are those of the items, if each stands for rows that differ.
    fn new(
        space: &Space,
        lists: &NeighbourLists,
        radii: Option<Vec<f64>>,
        farthest: Vec<f64>,
        max_novelty: f64,
    ) -> Self {
        let (points, scale) = (&*space.points, space.scale);
        // With bubbles, a row is compared with the nearest one alone, and the sample size is that of the rows they
        // stand for.
        let (width, n_rows) = match radii {
            Some(_) => (1, space.masses().iter().sum::<f64>().max(space.len() as f64)),
            None => (NOVELTY_NEIGHBOURS, space.len() as f64),
        };
        let nearest = |item: usize| {
            let others = lists.of(item).iter().take(width);
            others.map(move |&other| (points.between(item as u32, points, other), other))
        };
        let of_item = tabulate(space.len(), |item| {
            let spacing = mean(nearest(item).map(|near| scale.length(near.0))).unwrap_or(0.0);
            radii.as_ref().map_or(spacing, |radii| spacing.max(radii[item]))
        });
        let sample = spread(space.len(), SAMPLED_ITEMS);
        let mut positive: Vec<f64> =
            sample.clone().map(|item| of_item[item]).filter(|&own| own > 0.0).collect();
        let [median, usual] = [0.5, SHARES.0]
            .map(|share| if positive.is_empty() { 0.0 } else { quantile(&mut positive, share) });
        let mut spacing = Self { scale, of_item, usual, steepness: 1.0, farthest, max_novelty };

        let own_excess = |item: usize| spacing.of_item[item] / spacing.around(&Vec::from_iter(nearest(item)));
        let mut excesses: Vec<f64> = sample.map(own_excess).collect();
        // The top of a small sample is below the top of its distribution, and the more so the longer its tail is.
        let tail = if median > 0.0 { usual / median } else { 1.0 };
        let margin = libm::pow(tail, MARGIN / n_rows.min(SAMPLED_ITEMS as f64).sqrt());
        let beyond_items = quantile(&mut excesses, SHARES.1) * margin;
        // Many rows in few columns are so close that a hair's breadth outside them is beyond all of them. So a foreign
        // row must also be a quarter of the way, in logarithms, to the distance between unrelated rows.
        let beyond_edge = (typical_distance(space) / usual).sqrt().sqrt();
        let times = beyond_items.max(beyond_edge).clamp(FOREIGN_TIMES.0, FOREIGN_TIMES.1);
        spacing.steepness = libm::log(FOREIGN / (1.0 - FOREIGN)) / libm::log(times);
        spacing
    }

    /// From 0, for a fitted row, to 1.
    fn novelty(&self, nearest: &[(f64, u32)]) -> f64 {
        let nearest = &nearest[..nearest.len().min(NOVELTY_NEIGHBOURS)];
        let Some(remoteness) = mean(nearest.iter().map(|near| self.scale.length(near.0))) else { return 1.0 };
        let remoteness = remoteness.min(NEAREST_TIMES * self.scale.length(nearest[0].0));
        let novelty = 1.0 / (1.0 + libm::pow(remoteness / self.around(nearest), -self.steepness));
        let is_among_rows =
            self.farthest.get(nearest[0].1 as usize).is_some_and(|&farthest| nearest[0].0 <= farthest);
        if is_among_rows { novelty.min(self.max_novelty) } else { novelty }
    }

    /// The remoteness that is unusual among these items. A sparse cluster has a larger one than the rest of the data.
    fn around(&self, nearest: &[(f64, u32)]) -> f64 {
        let mut spacings = [0.0; NOVELTY_NEIGHBOURS];
        spacings.iter_mut().zip(nearest).for_each(|(spacing, near)| *spacing = self.of_item[near.1 as usize]);
        let spacings = &mut spacings[..nearest.len().max(1)];
        spacings.sort_unstable_by(f64::total_cmp);
        let median = spacings[(spacings.len() - 1) / 2].midpoint(spacings[spacings.len() / 2]);
        median.max(self.usual).max(f64::MIN_POSITIVE)
    }
}

/// Of the finite values, if there are any.
fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (total, count) =
        values.filter(|value| value.is_finite()).fold((0.0, 0.0), |sum, value| (sum.0 + value, sum.1 + 1.0));
    (count > 0.0).then(|| total / count)
}

/// The median distance between two items drawn at random.
fn typical_distance(space: &Space) -> f64 {
    let item = |pair: u64, end: u64| (mix(pair, end) % space.len() as u64) as u32;
    let length = |pair| space.scale.length(space.points.between(item(pair, 1), &space.points, item(pair, 2)));
    quantile(&mut Vec::from_iter((0..SAMPLED_PAIRS).map(length)), 0.5)
}

impl DensityGraph {
    /// The novelty beyond which a new row is in none of the clusters of these rows as they are.
    pub(crate) fn max_novelty(&self) -> f64 {
        let is_wide = |space: &Space| space.n_columns >= MANY_COLUMNS && space.metric != Metric::Precomputed;
        if !self.space().is_ok_and(is_wide) {
            FOREIGN
        } else if self.source().has_spread_items() {
            // A bubble is far wider than the spacing of its rows, so a foreign row is only a little beyond it.
            UNUSUAL
        } else {
            UNUSUAL.midpoint(FOREIGN)
        }
    }

    /// The novelty of new rows: their own if they bring it from before a transformer, and otherwise measured.
    pub(crate) fn novelty_of<'a>(&self, data: &Data<'a>, monitor: &Monitor) -> Result<Novelty<'a>> {
        match data.novelty {
            Some(given) => Ok(Novelty::Given(given)),
            None => self.spacing(monitor).map(Novelty::Measured),
        }
    }

    /// That of the rows of weight 0, which get the results of new rows.
    pub(crate) fn novelty_of_guests(&self, monitor: &Monitor) -> Result<Novelty<'static>> {
        if self.rows().guests.is_empty() {
            Ok(Novelty::Ignored)
        } else {
            self.spacing(monitor).map(Novelty::Measured)
        }
    }

    fn spacing(&self, monitor: &Monitor) -> Result<Arc<Spacing>> {
        let (spacing, lists) = {
            let cache = lock(&self.0.cache);
            (cache.spacing.clone(), cache.lists.clone())
        };
        if let Some(spacing) = spacing {
            return Ok(spacing);
        }
        // Lists that are made for this alone are not kept, or a model's file would change once it has predicted.
        let width = NOVELTY_NEIGHBOURS.min(self.n_items() - 1);
        let lists = match lists.filter(|lists| lists.width() >= width) {
            Some(lists) => lists,
            None => Arc::new(self.source().lists(self, width, &monitor.quiet())?),
        };
        let offsets = self.source().offsets();
        let mut farthest = vec![0.0; if offsets.is_empty() { 0 } else { self.n_items() }];
        for (&item, &offset) in self.item_of_row().iter().zip(offsets) {
            farthest
                .get_mut(item as usize)
                .into_iter()
                .for_each(|farthest: &mut f64| *farthest = farthest.max(offset));
        }
        let radii = self.source().radii();
        let spacing = Arc::new(Spacing::new(self.space()?, &lists, radii, farthest, self.max_novelty()));
        lock(&self.0.cache).spacing = Some(spacing.clone());
        Ok(spacing)
    }
}
