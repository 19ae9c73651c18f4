//! The part of the tree that the neighbour lists give without any search.
//!
//! No edge of an item weighs less than its core distance. So its nearest neighbour that is within that
//! distance, and no sparser, gives its lightest edge, which is in the tree. Following these edges uphill
//! gathers the items into basins, one around each local peak of density.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::edge::{Edge, keep_forest};
use super::path_bounds::PathBounds;
use super::sorting::sort;
use crate::engine::lists::NeighbourLists;
use crate::engine::space::Space;
use crate::parallel::{RUN, concat, indices_where, runs, tabulate};
use crate::simd::{LOOK_AHEAD, set_bits};
use crate::{Monitor, Result};

/// How many pairs of basins are remembered at a time. Forgetting one only leaves an edge too many.
const REMEMBERED: usize = 1 << 12;

pub(crate) struct Basins {
    pub basin_of: Vec<u32>,
    pub count: usize,
    /// The tree edges within basins, and room for all the others.
    pub edges: Vec<Edge>,
}

impl Basins {
    pub fn find(space: &Space, lists: &NeighbourLists, cores: &[f64]) -> Self {
        Self::climbing(space, lists, cores, |item, other| cores[other] <= cores[item])
    }

    /// `is_uphill(item, other)` may hold only where the other is no sparser.
    pub fn climbing(
        space: &Space,
        lists: &NeighbourLists,
        cores: &[f64],
        is_uphill: impl Fn(usize, usize) -> bool + Sync,
    ) -> Self {
        let uphill = |item: usize| {
            lists.prefetch(item + LOOK_AHEAD, 0);
            let other = *lists.of(item).iter().find(|&&other| is_uphill(item, other as usize))?;
            let distance = space.reduced(item as u32, other);
            (distance <= cores[item]).then(|| Edge::new(item as u32, other, distance, cores))
        };
        let mut edges = tabulate(space.len(), |item| uphill(item).unwrap_or(Edge::LAST));
        // Two items of equal density may choose each other. The lower one is then the peak.
        let parents = tabulate(space.len(), |item| {
            let edge = edges[item];
            let peak = edge == Edge::LAST || (edge.a == item as u32 && edges[edge.b as usize] == edge);
            AtomicU32::new(if peak { item as u32 } else { edge.a ^ edge.b ^ item as u32 })
        });
        let parent = |item: u32| parents[item as usize].load(Relaxed);
        let peaks = indices_where(space.len(), |item| parent(item as u32) == item as u32);
        let mut basin_of = tabulate(space.len(), |item| {
            let mut item = item as u32;
            while parent(item) != item {
                // Halving the path is safe under races: any ancestor is a valid parent.
                let grandparent = parent(parent(item));
                parents[item as usize].store(grandparent, Relaxed);
                item = grandparent;
            }
            item
        });
        peaks.iter().zip(0..).for_each(|(&peak, basin)| parents[peak as usize].store(basin, Relaxed));
        basin_of.par_iter_mut().with_min_len(RUN).for_each(|peak| *peak = parent(*peak));
        peaks.iter().rev().for_each(|&peak| _ = edges.swap_remove(peak as usize));
        Self { basin_of, count: peaks.len(), edges }
    }

    /// Edges between basins, among them the lightest for each pair that the first `depth` of a list joins.
    ///
    /// That much of an item's list must hold all that is nearer than its radius. An edge is then left to the end with
    /// the larger radius, and may be left out if it is longer than both.
    pub fn crossings(
        &self,
        space: &Space,
        lists: &NeighbourLists,
        (depth, radii): (usize, &[f64]),
        cores: &[f64],
        monitor: &Monitor,
    ) -> Result<Vec<Edge>> {
        let is_own = |item: usize, other: u32| radii[other as usize] <= radii[item];
        self.crossings_where(space, lists, cores, (|_| depth, is_own), |_, _, _| true, monitor)
    }

    /// The minimum forest of all listed edges, in edge order, for where distances are costly. The items that
    /// others climb to go first. They join the basins so lightly that few other edges need a distance.
    pub fn listed_forest(
        self,
        space: &Space,
        lists: &NeighbourLists,
        cores: &[f64],
        monitor: &Monitor,
    ) -> Result<Vec<Edge>> {
        let mut is_hub = vec![false; space.len()];
        let denser =
            |edge: &Edge| if cores[edge.a as usize] <= cores[edge.b as usize] { edge.a } else { edge.b };
        self.edges.iter().for_each(|edge| is_hub[denser(edge) as usize] = true);
        let depth = |hubs: bool| {
            let is_hub = &is_hub;
            move |item: usize| if is_hub[item] == hubs { lists.width() } else { 0 }
        };
        let mut candidates =
            self.crossings_where(space, lists, cores, (depth(true), |_, _| true), |_, _, _| true, monitor)?;
        let basin = |item: u32| self.basin_of[item as usize];
        sort(&mut candidates);
        keep_forest(&mut candidates, self.count, basin);

        let joins: Vec<Edge> =
            candidates.iter().map(|edge| Edge { a: basin(edge.a), b: basin(edge.b), ..*edge }).collect();
        let (bounds, mut places) = (PathBounds::new(&joins, self.count), vec![0; self.count]);
        bounds.order.iter().enumerate().for_each(|(place, &basin)| places[basin as usize] = place);
        let may_be_lighter =
            |a: u32, b: u32, least| least <= bounds.weight(places[a as usize], places[b as usize]);
        candidates.append(&mut self.crossings_where(
            space,
            lists,
            cores,
            (depth(false), |_, _| true),
            may_be_lighter,
            monitor,
        )?);
        Ok(self.joined_by(candidates))
    }

    /// Reads each list to its own `depth`, and takes the edges that `is_own(item, other)` leaves to it and that are
    /// `wanted` for their two basins and the least that they can weigh.
    fn crossings_where(
        &self,
        space: &Space,
        lists: &NeighbourLists,
        cores: &[f64],
        (depth, is_own): (impl Fn(usize) -> usize + Sync, impl Fn(usize, u32) -> bool + Sync),
        wanted: impl Fn(u32, u32, f64) -> bool + Sync,
        monitor: &Monitor,
    ) -> Result<Vec<Edge>> {
        let remembered = REMEMBERED.min((8 * self.count).next_power_of_two());
        let in_run = |items: std::ops::Range<usize>| {
            let (mut lightest, mut crossings) = (vec![(0, Edge::LAST); remembered], Vec::new());
            for item in items {
                let (own, list) = (self.basin_of[item], lists.of(item));
                let leaves = |other: u32| (self.basin_of[other as usize] != own) & is_own(item, other);
                for other in filter_by_mask(&list[..depth(item).min(list.len())], leaves) {
                    let theirs = self.basin_of[other as usize];
                    let pair = u64::from(own.min(theirs)) << 32 | u64::from(own.max(theirs));
                    let slot = &mut lightest
                        [(pair.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize & (remembered - 1)];
                    let least = cores[item].max(cores[other as usize]);
                    if (slot.0 == pair && slot.1.weight < least) || !wanted(own, theirs, least) {
                        continue;
                    }
                    let edge = Edge::new(item as u32, other, space.reduced(item as u32, other), cores);
                    if slot.0 != pair && slot.0 != 0 {
                        crossings.push(slot.1);
                    }
                    if slot.0 != pair || edge.precedes(&slot.1) {
                        *slot = (pair, edge);
                    }
                }
                if item % 256 == 0 {
                    monitor.check()?;
                }
            }
            crossings.extend(lightest.into_iter().filter(|slot| slot.0 != 0).map(|slot| slot.1));
            Ok(crossings)
        };
        let run = (space.len() / (2 * rayon::current_num_threads()))
            .clamp(if space.points.narrow().is_some() { RUN / 2 } else { RUN / 16 }, 8 * RUN);
        Ok(concat(&runs(space.len(), run).map(in_run).collect::<Result<Vec<Vec<Edge>>>>()?))
    }

    /// The minimum forest of the basins' own edges and the `candidates`, in edge order.
    pub fn joined_by(mut self, mut candidates: Vec<Edge>) -> Vec<Edge> {
        sort(&mut candidates);
        keep_forest(&mut candidates, self.count, |item| self.basin_of[item as usize]);
        self.edges.append(&mut candidates);
        sort(&mut self.edges);
        self.edges
    }
}

/// The values that pass a test whose outcome is too erratic for a branch.
#[inline(always)]
fn filter_by_mask(values: &[u32], test: impl Fn(u32) -> bool) -> impl Iterator<Item = u32> {
    values.chunks(64).flat_map(move |values| {
        let mask = values.iter().rev().fold(0, |mask, &value| mask << 1 | u64::from(test(value)));
        set_bits(mask).map(|at| values[at])
    })
}
