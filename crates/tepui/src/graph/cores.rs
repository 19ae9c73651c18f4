//! Core distances: the radius within which each item has a mass of `min_samples`.

use std::sync::Arc;

use super::novelty::NOVELTY_NEIGHBOURS;
use crate::data::{Scale, mass_suffices};
use crate::engine::{Engine, Kernel, Nearest, NeighbourLists, Queries, Space, Summand};
use crate::parallel::{indices_where, tabulate};
use crate::simd::LOOK_AHEAD;
use crate::{Monitor, Result};

/// The core distance of each item for one `min_samples`.
#[derive(Debug, Clone)]
pub(crate) struct CoreDistances {
    pub min_samples: usize,
    pub reduced: Arc<Vec<f64>>,
    pub scale: Scale,
}

/// Makes an answer from a query and its nearest, as (reduced distance, item).
type FromNearest<'a, T> = &'a (dyn Fn(u32, &[(f64, u32)]) -> T + Sync);

impl Space {
    /// The place in `others` at which `own` mass grows to `min_samples`.
    #[inline]
    fn place_reaching(
        &self,
        mut own: f64,
        others: impl Iterator<Item = u32>,
        min_samples: usize,
    ) -> Option<usize> {
        others.into_iter().position(|other| {
            own += self.masses[other as usize];
            mass_suffices(own, min_samples)
        })
    }

    /// The reduced core distance of each item, and how much of each list holds all that is nearer
    /// than that. Only weights below 1 can make the lists too short for it.
    pub(crate) fn core_distances(
        &self,
        lists: &NeighbourLists,
        min_samples: usize,
        monitor: &Monitor,
    ) -> Result<(Vec<f64>, Option<usize>)> {
        let unit_masses = min_samples >= 2 && self.masses.iter().all(|&mass| mass == 1.0);
        let mut cores = tabulate(self.len(), |item| {
            lists.prefetch(item + LOOK_AHEAD, min_samples.saturating_sub(2).min(lists.width));
            let (mass, list) = (self.masses[item], lists.of(item));
            let place = match unit_masses {
                true => Some(min_samples - 2).filter(|&place| place < list.len()),
                false if mass_suffices(mass, min_samples) => return 0.0,
                false => self.place_reaching(mass, list.iter().copied(), min_samples),
            };
            let listed_all = list.len() < lists.width || list.len() == self.len() - 1;
            match place {
                Some(place) => self.reduced(item as u32, list[place]),
                None if listed_all => f64::INFINITY,
                None => f64::NAN,
            }
        });
        let short = indices_where(self.len(), |item| cores[item].is_nan());
        let found = self.unlisted_cores(&short, lists.width, min_samples, monitor)?;
        short.iter().zip(found).for_each(|(&item, core)| cores[item as usize] = core);
        let whole_masses = unit_masses || self.masses.iter().all(|&mass| mass >= 1.0);
        Ok((cores, short.is_empty().then_some(if whole_masses { min_samples - 1 } else { lists.width })))
    }

    /// The core distances of the ascending `items`, whose lists of `width` hold too little mass.
    fn unlisted_cores(
        &self,
        items: &[u32],
        width: usize,
        min_samples: usize,
        monitor: &Monitor,
    ) -> Result<Vec<f64>> {
        if items.is_empty() {
            return Ok(Vec::new());
        }
        let total: f64 = self.masses.iter().sum();
        if let (Engine::Kd(tree), None) = (&*self.engine, &self.stretch)
            && mass_suffices(total, min_samples)
        {
            return tree.core_distances(&self.points, &self.masses, items, min_samples, monitor);
        }
        // So many items of the mean mass make up `min_samples`, and a search for fewer would only be repeated.
        let expected = (1.1 * min_samples as f64 * self.len() as f64 / total) as usize;
        let sizes = (expected.max(2 * width), min_samples);
        let found = self.searched_cores(Queries::Items, items, sizes, &|_, _| (), monitor)?;
        Ok(found.into_iter().map(|found| found.0).collect())
    }

    /// Core distances by ever wider searches, in bounded memory. A new row counts as a mass of 1. `also` makes a
    /// second answer from each query's nearest in the first search.
    pub(crate) fn searched_cores<T: Send>(
        &self,
        queries: Queries,
        ids: &[u32],
        (first_width, min_samples): (usize, usize),
        also: FromNearest<T>,
        monitor: &Monitor,
    ) -> Result<Vec<(f64, T)>> {
        let own = |id: u32| if let Queries::Items = queries { self.masses[id as usize] } else { 1.0 };
        let newcomer = if let Queries::Items = queries { 0.0 } else { 1.0 };
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let has_cores = mass_suffices(self.masses.iter().sum::<f64>() + newcomer, min_samples);
        let width = if has_cores { first_width } else { NOVELTY_NEIGHBOURS }.clamp(1, self.len());
        let answer = |id, nearest: Nearest| {
            let found = nearest.finish();
            let core = match self.place_reaching(own(id), found.iter().map(|found| found.1), min_samples) {
                _ if mass_suffices(own(id), min_samples) => 0.0,
                Some(place) => found[place].0,
                None if !has_cores || found.len() < width || width == self.len() => f64::INFINITY,
                None => f64::NAN,
            };
            (core, also(id, &found))
        };
        let mut answers = self.search(queries, ids, monitor, |_| Nearest::new(width), answer)?;
        let short: Vec<usize> = (0..ids.len()).filter(|&at| answers[at].0.is_nan()).collect();
        let short_ids: Vec<u32> = short.iter().map(|&at| ids[at]).collect();
        let found =
            self.searched_cores(queries, &short_ids, (4 * width, min_samples), &|_, _| (), monitor)?;
        short.into_iter().zip(found).for_each(|(at, (core, ()))| answers[at].0 = core);
        Ok(answers)
    }

    /// The reduced all-points core distance of each query: `r * mean((r/d)^dim)^(-1/dim)` over the other
    /// rows, where r is the least of their distances d. Unlike the paper's form, it cannot overflow.
    pub(crate) fn all_points_cores(
        &self,
        queries: Queries,
        ids: &[u32],
        scale: Scale,
        monitor: &Monitor,
    ) -> Result<Vec<f64>> {
        let own = |id: u32| if let Queries::Items = queries { self.masses[id as usize] } else { 0.0 };
        let (total, dim) = (self.masses.iter().sum::<f64>(), self.n_columns as f64);
        monitor.begin("core distances", 2 * ids.len())?;
        let nearest = self.closest(queries, ids, |_, _| true, monitor)?;
        // All that lies further adds nothing to the sum, so many dimensions need few pairs.
        let range = libm::pow(self.negligible_term(), -1.0 / dim);
        let summand = |(&id, &(reduced, _)): (&u32, &(f64, u32))| {
            let own = if mass_suffices(own(id), 2) { 0.0 } else { scale.squared(reduced) };
            let limit = if own > 0.0 && own.is_finite() { scale.cover(own.sqrt() * range) } else { -1.0 };
            Summand { id, own, limit }
        };
        let summands: Vec<Summand> = ids.iter().zip(&nearest).map(summand).collect();
        let sums = self.kernel_sums(queries, &summands, &InversePower(self.n_columns), scale, monitor)?;
        let core = |at: usize| match summands[at].own {
            radius @ (0.0 | f64::INFINITY) => radius,
            squared => {
                let mean = sums[at].max(self.masses[nearest[at].1 as usize]) / (total - own(ids[at]));
                scale.reduce(squared.sqrt() * libm::pow(mean, -1.0 / dim))
            }
        };
        Ok((0..ids.len()).map(core).collect())
    }
}

/// `(r/d)^dim`, by squaring: the standard library leaves the rounding of `powi` open.
struct InversePower(usize);

impl Kernel for InversePower {
    #[inline(always)]
    fn term(&self, nearest: f64, squared: f64) -> f64 {
        let mut base = nearest / squared;
        let (mut power, mut exponent) = (if self.0 % 2 == 1 { base.sqrt() } else { 1.0 }, self.0 / 2);
        // Small powers take a fixed number of steps, which lets eight lanes go at once.
        for bit in 0..5 {
            power *= if exponent >> bit & 1 == 1 { base } else { 1.0 };
            base *= base;
        }
        exponent >>= 5;
        while exponent > 0 {
            power *= if exponent % 2 == 1 { base } else { 1.0 };
            (base, exponent) = (base * base, exponent / 2);
        }
        power
    }
}
