//! The weighted k-nearest-neighbour graph, the density on it, and the basins of that density.

use rayon::prelude::*;

use super::region::{Border, Region};
use crate::arithmetic::exp2;
use crate::graph::{Leaders, NOBODY, NeighbourLists, leaders_among};
use crate::parallel::{RUN, runs, spread, tabulate};
use crate::union_find::UnionFind;
use crate::{Monitor, Result};

/// The most neighbours that are read. More would make the search cost more than the choice gains.
pub(crate) const GROUP_NEIGHBOURS: usize = 15;
/// An arc of length d between items of radii r and s weighs `exp(-STEEPNESS d² / (r s))`, as in self-tuning
/// spectral clustering (Zelnik-Manor and Perona, 2004). Values from 1 to 2 score alike.
const STEEPNESS: f64 = 1.25;
/// An item climbs to the first of so many neighbours that is denser. More would step across narrow gaps.
const CLIMB: usize = 3;
/// An item's mass beyond that of so many typical items counts as repeated rows. Less may be an ordinary weight.
const PILE: f64 = 4.0;
/// The rounds of diffusion that straighten the borders between groups. From 4 to 12 score alike.
const STRAIGHTENING: usize = 4;
/// Ratios of radii are held within this factor, so that their cubes stay finite.
const WIDEST_RATIO: f64 = 1e24;

/// How many neighbours of each item are read. A few items make small groups, which long lists would reach across.
/// In one column no two groups run side by side, while short lists would break at every chance gap.
pub(super) fn neighbour_count(n_items: usize, is_one_column: bool) -> usize {
    (if is_one_column { n_items / 4 } else { n_items.isqrt() / 2 }).clamp(7, GROUP_NEIGHBOURS)
}

/// The median of a few thousand evenly spread values that are positive and finite; 1 if there are none.
pub(crate) fn typical(values: &[f64]) -> f64 {
    let usable = |value: &f64| *value > 0.0 && value.is_finite();
    let mut sample: Vec<f64> = spread(values.len(), RUN).map(|at| values[at]).filter(usable).collect();
    sample.sort_unstable_by(f64::total_cmp);
    sample.get(sample.len().saturating_sub(1) / 2).copied().unwrap_or(1.0)
}

/// The graph that groups are found in. Only ratios of distances and of masses enter it, so no unit matters.
pub(super) struct Terrain<'a> {
    lists: &'a NeighbourLists,
    pub masses: &'a [f64],
    k: usize,
    /// The weights of the first `k` arcs of each list.
    weights: Vec<f32>,
    /// Each item's mean distance to its neighbours, over `typical_radius`.
    pub radii: Vec<f64>,
    pub typical_radius: f64,
    /// For each item, the number of equal rows that it stands for beyond itself. Empty if all masses are equal.
    piles: Vec<f64>,
    /// Each item's radius, corrected for the masses around it, so that it falls as the density rises.
    pub sparseness: Vec<f64>,
    /// Each item's estimate of one over the intrinsic dimension (Levina and Bickel, 2004).
    inverse_dimensions: Vec<f32>,
}

/// The items in small regions, and the borders between those, each listed once.
pub(super) struct Basins {
    pub of_item: Vec<u32>,
    pub regions: Vec<Region>,
    pub borders: Vec<(u32, u32, Border)>,
}

impl<'a> Terrain<'a> {
    /// `lengths_of(item, neighbours, lengths)` gives the distances to the first neighbours of an item's list.
    pub fn new(
        masses: &'a [f64],
        are_bubbles: bool,
        lists: &'a NeighbourLists,
        k: usize,
        lengths_of: impl Fn(usize, &[u32], &mut [f64]) + Sync,
        monitor: &Monitor,
    ) -> Result<Self> {
        let list = |item: usize| &lists.of(item)[..k.min(lists.of(item).len())];
        // Until all radii are known, the weights hold each arc's length over its item's radius.
        let mut weights = vec![0.0; masses.len() * k];
        let measure = |lengths: &mut Vec<f64>, (item, shares): (usize, &mut [f32])| {
            lengths.resize(list(item).len(), 0.0);
            lengths_of(item, list(item), lengths);
            let radius = lengths.iter().sum::<f64>() / lengths.len() as f64;
            let share = |length: f64| if radius > 0.0 && radius.is_finite() { length / radius } else { 1.0 };
            shares.iter_mut().zip(&*lengths).for_each(|(to, &length)| *to = share(length) as f32);
            (
                if radius.is_nan() { f64::INFINITY } else { radius },
                inverse_dimension(&shares[..lengths.len()]),
            )
        };
        let rows = weights.par_chunks_mut(k).with_min_len(RUN / 16).enumerate();
        let (mut radii, inverse_dimensions): (Vec<f64>, Vec<f32>) = rows.map_init(Vec::new, measure).unzip();
        monitor.check()?;
        let (typical_radius, typical_mass) = (typical(&radii), typical(masses));
        radii.iter_mut().for_each(|radius| *radius = bounded(*radius / typical_radius));
        weights.par_chunks_mut(k).with_min_len(RUN / 16).enumerate().for_each(|(item, weights)| {
            for (weight, &other) in weights.iter_mut().zip(list(item)) {
                *weight = kernel(f64::from(*weight).powi(2) * radii[item] / radii[other as usize]) as f32;
            }
        });
        let sparseness = radii.clone();
        let mut terrain = Self {
            lists,
            masses,
            k,
            weights,
            radii,
            typical_radius,
            piles: Vec::new(),
            sparseness,
            inverse_dimensions,
        };
        if masses.iter().any(|&mass| mass != typical_mass) {
            let logs = tabulate(masses.len(), |item| libm::log2(masses[item] / typical_mass));
            let logs_around =
                tabulate(masses.len(), |item| list(item).iter().map(|&other| logs[other as usize]).sum());
            terrain.piles = terrain.find_piles(typical_mass, are_bubbles.then_some(&logs_around));
            terrain.sparseness = terrain.weighted_sparseness(&logs, &logs_around);
        }
        monitor.check().map(|()| terrain)
    }

    /// All bubbles of a dense region are heavy, so a bubble is a pile only as far as it also outweighs its neighbours.
    /// `logs_around_bubbles` has the sum of the logarithms of those neighbours' masses, if the items are bubbles.
    fn find_piles(&self, typical_mass: f64, logs_around_bubbles: Option<&[f64]>) -> Vec<f64> {
        tabulate(self.len(), |item| {
            let count = self.arcs(item).len().max(1) as f64;
            let usual = logs_around_bubbles.map_or(1.0, |around| exp2(around[item] / count).max(1.0));
            (self.masses[item] / typical_mass / usual - PILE).clamp(0.0, WIDEST_RATIO)
        })
    }

    /// The geometric mean of the masses around an item follows their trend, but not one heavy neighbour.
    fn weighted_sparseness(&self, logs: &[f64], logs_around: &[f64]) -> Vec<f64> {
        let mean_inverse =
            self.inverse_dimensions.iter().map(|&x| f64::from(x)).sum::<f64>() / self.len() as f64;
        tabulate(self.len(), |item| {
            let count = self.arcs(item).len() as f64 + 1.0;
            let mass = exp2((logs[item] + logs_around[item]) / count) + self.pile(item) / count;
            bounded(self.radii[item] * libm::pow(mass, -mean_inverse.min(1.0)))
        })
    }

    pub fn len(&self) -> usize {
        self.masses.len()
    }

    /// An item's neighbours, nearest first, with the weights of its arcs to them.
    #[inline]
    pub fn arcs(&self, item: usize) -> impl ExactSizeIterator<Item = (u32, f64)> + Clone {
        let weights = &self.weights[item * self.k..][..self.k];
        self.lists.of(item).iter().zip(weights).map(|(&other, &weight)| (other, f64::from(weight)))
    }

    fn pile(&self, item: usize) -> f64 {
        self.piles.get(item).copied().unwrap_or(0.0)
    }

    /// The basins of the density, after one step of smoothing. They hold about ten items each.
    pub fn climb(&self) -> (Vec<u32>, usize) {
        let logs = tabulate(self.len(), |item| libm::log(self.sparseness[item]));
        let depths = tabulate(self.len(), |item| {
            let add = |(sum, total), (other, weight)| (sum + weight * logs[other as usize], total + weight);
            let own = kernel(1.0) * (1.0 + self.pile(item));
            let (sum, total) = self.arcs(item).fold((own * logs[item], own), add);
            (sum / total) as f32
        });
        let uphill = tabulate(self.len(), |item| {
            let mut near = self.arcs(item).take(CLIMB).filter(|arc| arc.1 >= kernel(2.0));
            near.find(|arc| (depths[arc.0 as usize], arc.0) < (depths[item], item as u32)).map(|arc| arc.0)
        });
        let mut basins = UnionFind::new(self.len());
        (0..).zip(uphill).for_each(|(item, other)| _ = other.map(|other| basins.unite(item, other)));
        basins.numbering()
    }

    /// Sums the arcs within and between the given sets of items. Where the lists leave the sets apart, the `bridges`,
    /// as (item, item, length) from the shortest up, join them.
    pub fn basins<Bridges: Iterator<Item = (u32, u32, f64)>>(
        &self,
        (of_item, count): (Vec<u32>, usize),
        bridges: impl FnOnce() -> Result<Bridges>,
    ) -> Result<Basins> {
        let mut by_basin: Vec<u64> =
            tabulate(self.len(), |item| u64::from(of_item[item]) << 32 | item as u64);
        by_basin.par_sort_unstable();
        let members: Vec<&[u64]> = by_basin.chunk_by(|a, b| a >> 32 == b >> 32).collect();
        let densities = tabulate(self.len(), |item| Border::density_at(self.sparseness[item]));
        let tally = |basins: std::ops::Range<usize>| {
            let (mut regions, mut borders, mut leaving) = (Vec::new(), Vec::new(), Vec::new());
            for basin in basins {
                let mut region = Region::default();
                for item in members[basin].iter().map(|&key| key as u32 as usize) {
                    let (pile, inverse_dimension) = (self.pile(item), self.inverse_dimensions[item]);
                    region.add_item(self.masses[item], pile, f64::from(inverse_dimension));
                    // The rows of a pile are each other's neighbours.
                    region.add_arcs(2.0 * pile * self.k as f64 * kernel(1.0), densities[item]);
                    for (other, weight) in self.arcs(item) {
                        let (other, beyond) = (other as usize, of_item[other as usize]);
                        if beyond == basin as u32 {
                            region.add_arcs(2.0 * weight, densities[item].min(densities[other]));
                        } else {
                            let border =
                                Border::arc(weight, self.sparseness[item].max(self.sparseness[other]));
                            match leaving.iter_mut().rev().take(8).find(|(known, _)| *known == beyond) {
                                Some((_, known)) => *known += border,
                                None => leaving.push((beyond, border)),
                            }
                        }
                    }
                }
                let own = basin as u32;
                borders.extend(
                    leaving.drain(..).map(|(other, border)| (own.min(other), own.max(other), border)),
                );
                regions.push(region);
            }
            (regions, borders)
        };
        let (regions, borders): (Vec<Vec<_>>, Vec<Vec<_>>) = runs(count, RUN / 16).map(tally).unzip();
        let (mut regions, mut borders) = (regions.concat(), borders.concat());
        borders.par_sort_by_key(|border| (border.0, border.1));
        borders.dedup_by(|next, kept| {
            ((next.0, next.1) == (kept.0, kept.1)).then(|| kept.2 += next.2).is_some()
        });

        let mut pieces = UnionFind::new(count);
        let is_apart =
            borders.iter().filter_map(|border| pieces.unite(border.0, border.1)).count() + 1 < count;
        for (a, b, length) in is_apart.then(bridges).transpose()?.into_iter().flatten() {
            let (a, b) = (a as usize, b as usize);
            if pieces.unite(of_item[a], of_item[b]).is_some() {
                // No list holds the other end, so that is further than either radius.
                let length = bounded(length / self.typical_radius).max(self.radii[a]).max(self.radii[b]);
                let sparseness = (length / 2.0).max(self.sparseness[a]).max(self.sparseness[b]);
                let weight = kernel(length * length / (self.radii[a] * self.radii[b]));
                borders.push((of_item[a], of_item[b], Border::arc(weight, sparseness)));
            }
        }
        for (a, b, border) in &borders {
            [a, b].into_iter().for_each(|&end| regions[end as usize].add_border(border));
        }
        Ok(Basins { of_item, regions, borders })
    }

    /// Moves the items near each border to the group that diffusion brings them most of. A basin may straddle a
    /// border, which this mends. Each group keeps its densest item.
    pub fn straighten(&self, group_of: &[u32], count: usize, monitor: &Monitor) -> Result<Vec<u32>> {
        let mut leaders: Vec<Leaders> = tabulate(self.len(), |item| [(group_of[item] as i32, 1.0), NOBODY]);
        // An item that has only one group so far is marked with it, which is quicker to read than its leaders.
        let mut only: Vec<i32> = bytemuck::cast_vec(group_of.to_vec());
        for _ in 0..STRAIGHTENING {
            let step = |items: std::ops::Range<usize>| {
                let mut totals = Vec::new();
                let is_near = |&item: &usize| {
                    only[item] < 0 || self.arcs(item).any(|(other, _)| only[other as usize] != only[item])
                };
                let update = |item: usize| {
                    let arcs = self.arcs(item).chain([(item as u32, kernel(1.0))]);
                    (item, leaders_among(arcs, &leaders, &mut totals))
                };
                items.filter(is_near).map(update).collect::<Vec<_>>()
            };
            let updates: Vec<_> = runs(self.len(), RUN).map(step).collect();
            for (item, updated) in updates.into_iter().flatten() {
                (leaders[item], only[item]) = (updated, if updated[1] == NOBODY { updated[0].0 } else { -1 });
            }
            monitor.check()?;
        }
        let mut straight = tabulate(self.len(), |item| leaders[item][0].0 as u32);
        let mut densest = vec![(f64::INFINITY, 0); count];
        for (item, &group) in group_of.iter().enumerate() {
            if self.sparseness[item] < densest[group as usize].0 {
                densest[group as usize] = (self.sparseness[item], item);
            }
        }
        densest.iter().for_each(|&(_, item)| straight[item] = group_of[item]);
        Ok(straight)
    }
}

/// The weight of an arc, from its squared length over the product of its ends' radii. It never reaches 0.
#[inline]
fn kernel(squared: f64) -> f64 {
    exp2(-(STEEPNESS * std::f64::consts::LOG2_E * squared).min(43.0))
}

fn bounded(ratio: f64) -> f64 {
    ratio.clamp(1.0 / WIDEST_RATIO, WIDEST_RATIO)
}

/// The mean logarithm of the last distance over each earlier one.
pub(super) fn inverse_dimension(distances: &[f32]) -> f32 {
    let Some((&last, nearer)) = distances.split_last().filter(|(_, nearer)| !nearer.is_empty()) else {
        return 1.0;
    };
    let product: f64 = nearer.iter().map(|&distance| f64::from(distance / last).max(1e-3)).product();
    (-libm::log(product) / nearer.len() as f64) as f32
}
