//! The three densities.

use std::f64::consts::LOG2_E;

use crate::arithmetic::exp2;
use crate::graph::{Kernel, NeighbourLists, Queries, Space, Summand};
use crate::parallel::tabulate;
use crate::{Monitor, Result};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Density {
    /// The sum over the other rows of `exp(-(d/cutoff)²)`.
    Gaussian(f64),
    /// The number of other rows nearer than the cutoff.
    Count(f64),
    /// One over the core distance.
    Nearest(usize),
}

/// The Gaussian as a share of its value at the query's nearest item, so that a lone row keeps its digits.
struct Bell {
    per_square: f64,
}

impl Kernel for Bell {
    #[inline(always)]
    fn term(&self, nearest: f64, squared: f64) -> f64 {
        exp2((nearest - squared) * self.per_square)
    }
}

/// The cutoff kernel: every row within the limit counts 1.
struct Flat;

impl Kernel for Flat {
    #[inline(always)]
    fn term(&self, _: f64, _: f64) -> f64 {
        1.0
    }
}

impl Density {
    pub fn cutoff(self) -> Option<f64> {
        match self {
            Self::Gaussian(cutoff) | Self::Count(cutoff) => Some(cutoff),
            Self::Nearest(_) => None,
        }
    }

    pub fn of_items(self, space: &Space, lists: &NeighbourLists, monitor: &Monitor) -> Result<Vec<f64>> {
        let nearest = |item: usize| {
            lists.of(item).first().map_or(f64::INFINITY, |&other| space.reduced(item as u32, other))
        };
        if let Self::Nearest(min_samples) = self {
            let cores = space.core_distances(lists, min_samples, monitor)?.0;
            // A pile would be infinitely dense. It reaches to its nearest other item, and counts by its mass.
            let apart = |item: usize| {
                lists.of(item).iter().map(|&other| space.distance(item as u32, other)).find(|&d| d > 0.0)
            };
            return Ok(tabulate(space.len(), |item| match space.scale.expand(cores[item]) {
                0.0 => (space.masses()[item] / min_samples as f64).max(1.0) / apart(item).unwrap_or(1.0),
                core => 1.0 / core,
            }));
        }
        let ids: Vec<u32> = (0..space.len() as u32).collect();
        let others = self.sums(space, Queries::Items, &ids, &tabulate(space.len(), nearest), monitor)?;
        Ok(others.iter().zip(space.masses()).map(|(others, mass)| others + (mass - 1.0).max(0.0)).collect())
    }

    /// `nearest` holds each new row's reduced distance to its nearest item.
    pub fn of_new_rows(
        self,
        space: &Space,
        queries: Queries,
        ids: &[u32],
        nearest: &[f64],
        monitor: &Monitor,
    ) -> Result<Vec<f64>> {
        let Self::Nearest(min_samples) = self else {
            return self.sums(space, queries, ids, nearest, monitor);
        };
        let cores =
            space.searched_cores(queries, ids, (min_samples - 1, min_samples), &|_, _| (), monitor)?;
        Ok(cores.into_iter().map(|(core, ())| 1.0 / space.scale.expand(core)).collect())
    }

    fn sums(
        self,
        space: &Space,
        queries: Queries,
        ids: &[u32],
        nearest: &[f64],
        monitor: &Monitor,
    ) -> Result<Vec<f64>> {
        let scale = space.scale;
        monitor.begin("densities", ids.len())?;
        let Self::Gaussian(cutoff) = self else {
            let limit = self.range(space, 0.0);
            let summands: Vec<Summand> = ids.iter().map(|&id| Summand { id, own: 0.0, limit }).collect();
            return space.kernel_sums(queries, &summands, &Flat, scale, monitor);
        };
        let (bell, tail) =
            (Bell { per_square: LOG2_E / (cutoff * cutoff) }, -libm::log(space.negligible_term()));
        let summand = |(&id, &nearest): (&u32, &f64)| {
            let own = scale.squared(nearest).min(f64::MAX);
            Summand { id, own, limit: scale.cover((own + tail * cutoff * cutoff).sqrt()).min(f64::MAX) }
        };
        let summands: Vec<Summand> = ids.iter().zip(nearest).map(summand).collect();
        let sums = space.kernel_sums(queries, &summands, &bell, scale, monitor)?;
        Ok(sums.iter().zip(summands).map(|(sum, summand)| sum * bell.term(0.0, summand.own)).collect())
    }

    /// The largest reduced distance at which a row of the given density has another as its neighbour.
    pub fn range(self, space: &Space, density: f64) -> f64 {
        match self {
            Self::Gaussian(cutoff) | Self::Count(cutoff) => space.scale.last_below(cutoff),
            Self::Nearest(_) => space.scale.cover(1.0 / density).min(f64::MAX),
        }
    }
}
