//! The search behind each Borůvka round: the lightest edge that leaves each component.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fearless_simd::{f64x8, mask64x8, prelude::*, u64x8};
use rayon::prelude::*;

use super::sides::Sides;
use super::walk::{Visitor, Walker, lanes_of, packets, padded};
use super::{KdTree, LANES};
use crate::data::NONE;
use crate::engine::space::Space;
use crate::engine::stretch::Stretch;
use crate::simd::{set_bits, vectorized};
use crate::{Monitor, Result};

const ITEMS_PER_TASK: usize = 512;

/// A pair of items in different components, with its reduced distance.
pub(crate) type OutgoingEdge = (u32, u32, f64);

/// What stays the same from round to round, and what each round teaches the next.
pub(crate) struct OutgoingSearch<'a> {
    space: &'a Space,
    tree: &'a KdTree,
    cores: &'a [f64],
    least_core: Vec<f64>,
    /// In a stretched space: each node's least factor.
    least_factor: Vec<f64>,
    /// For each item, a weight that none of its outgoing edges is below, apart from those that the caller knows.
    floors: Vec<f64>,
}

impl<'a> OutgoingSearch<'a> {
    pub fn new(space: &'a Space, tree: &'a KdTree, cores: &'a [f64], floors: Vec<f64>) -> Self {
        let least = |values: &[f64]| values.iter().copied().fold(f64::INFINITY, f64::min);
        let least_core = tree.summarise(|items| least(&cores[items]), f64::min);
        let least_factor = space.stretch.as_ref().map_or_else(Vec::new, |stretch| {
            tree.summarise(|items| least(&stretch.factors[items]), f64::min)
        });
        Self { space, tree, cores, least_core, least_factor, floors }
    }

    /// Returns outgoing edges that include, for each component, the first in edge order if its weight is within
    /// the component's bound. A negative bound lets a component sit out.
    pub fn round(
        &mut self,
        component_of: &[u32],
        bounds: &[f64],
        monitor: &Monitor,
    ) -> Result<Vec<OutgoingEdge>> {
        let mut floors = std::mem::take(&mut self.floors);
        let round = Round {
            search: self,
            component_of,
            node_component: self.tree.summarise(|items| common(&component_of[items]), |a, b| common(&[a, b])),
            sides: self
                .space
                .stretch
                .as_ref()
                .map(|stretch| Sides::new(self.tree, &stretch.sides, component_of)),
            bounds: bounds.iter().map(|bound| AtomicU64::new(bound.to_bits())).collect(),
        };
        let task = |mut outgoing: Vec<OutgoingEdge>, (index, floors): (usize, &mut [f64])| {
            round.search_from(index * ITEMS_PER_TASK, floors, &mut outgoing);
            monitor.check().map(|()| outgoing)
        };
        // The costly items lie together, so each thread needs many small shares.
        let share = (floors.len() / ITEMS_PER_TASK / (16 * rayon::current_num_threads())).clamp(1, 16);
        let tasks = floors.par_chunks_mut(ITEMS_PER_TASK).with_max_len(share).enumerate();
        let outgoing: Result<Vec<Vec<OutgoingEdge>>> = tasks.try_fold(Vec::new, task).collect();
        self.floors = floors;
        Ok(outgoing?.concat())
    }
}

/// The value that all share, or `NONE`.
#[inline]
fn common(values: &[u32]) -> u32 {
    if values.iter().fold(true, |all, &value| all & (value == values[0])) { values[0] } else { NONE }
}

struct Round<'a> {
    search: &'a OutgoingSearch<'a>,
    component_of: &'a [u32],
    node_component: Vec<u32>,
    sides: Option<Sides<'a>>,
    /// The bits of each component's lightest outgoing edge weight so far. Threads race to lower it, which changes
    /// the work done but not the first outgoing edge, since equal weights are never pruned.
    bounds: Vec<AtomicU64>,
}

impl Round<'_> {
    #[inline(always)]
    fn bound(&self, item: usize) -> f64 {
        f64::from_bits(self.bounds[self.component_of[item] as usize].load(Relaxed))
    }

    /// Searches from those of the items from `start` on whose floor is within their component's bound.
    fn search_from(&self, start: usize, floors: &mut [f64], outgoing: &mut Vec<OutgoingEdge>) {
        let (mut hopeful, mut count) = ([0; ITEMS_PER_TASK], 0);
        for (item, &floor) in (start..).zip(&*floors) {
            hopeful[count] = item as u32;
            count += usize::from(floor <= self.bound(item));
        }
        if count == 0 {
            return;
        }
        let (space, waiting) = (self.search.space, &hopeful[..count]);
        vectorized!(simd => {
            let mut walker = Walker::new(simd, self.search.tree, &space.points);
            for packet in packets(waiting) {
                if packet.iter().all(|&item| floors[item as usize - start] > self.bound(item as usize)) {
                    continue;
                }
                let ids = padded(packet);
                let mut visitor = Exits::new(simd, self, ids, packet.len());
                walker.walk(&space.points, &ids, &mut visitor);
                for (lane, &item) in packet.iter().enumerate() {
                    floors[item as usize - start] = floors[item as usize - start].max(visitor.floor[lane]);
                    let (weight, distance, other) = visitor.best[lane];
                    let bound = &self.bounds[self.component_of[item as usize] as usize];
                    if other != NONE && weight.to_bits() <= bound.fetch_min(weight.to_bits(), Relaxed) {
                        outgoing.push((item, other, distance));
                    }
                }
            }
        })
    }
}

struct Exits<'a, S: Simd> {
    round: &'a Round<'a>,
    component: f64x8<S>,
    core: f64x8<S>,
    bound: f64x8<S>,
    /// The least weight seen, or ruled out, towards another component.
    floor: f64x8<S>,
    stretch: Option<Stretched<'a, S>>,
    /// Each lane's first outgoing edge in edge order, as (weight, distance, other item).
    best: [(f64, f64, u32); LANES],
}

/// What the lanes know in a stretched space.
struct Stretched<'a, S: Simd> {
    given: &'a Stretch,
    node_sides: &'a [u64],
    side: f64x8<S>,
    factor: f64x8<S>,
    /// The bit of `node_sides` that stands for an outgoing edge on the lane's own side.
    wanted: u64x8<S>,
}

impl<S: Simd> Stretched<'_, S> {
    #[inline(always)]
    fn of(&self, same_side: mask64x8<S>, far_factor: f64) -> f64x8<S> {
        same_side.select(self.factor.max(far_factor), f64x8::splat(self.side.simd, self.given.across))
    }
}

impl<'a, S: Simd> Exits<'a, S> {
    #[inline(always)]
    fn new(simd: S, round: &'a Round, ids: [u32; LANES], used: usize) -> Self {
        let mut bound = lanes_of(simd, &ids, |item| round.bound(item));
        bound.as_mut_slice()[used..].fill(-1.0);
        let mut stretch = None;
        if let (Some(given), Some(sides)) = (round.search.space.stretch.as_deref(), &round.sides) {
            stretch = Some(Stretched {
                given,
                node_sides: &sides.of_node,
                side: lanes_of(simd, &ids, |item| given.sides[item].into()),
                factor: lanes_of(simd, &ids, |item| given.factors[item]),
                wanted: u64x8::load_array(simd, ids.map(|item| sides.wanted_by(item as usize))),
            });
        }
        Self {
            round,
            component: lanes_of(simd, &ids, |item| round.component_of[item].into()),
            core: lanes_of(simd, &ids, |item| round.search.cores[item]),
            bound,
            floor: f64x8::splat(simd, f64::INFINITY),
            stretch,
            best: [(f64::INFINITY, f64::INFINITY, NONE); LANES],
        }
    }

    /// The weight and the distance of each lane's edge to an item.
    #[inline(always)]
    fn edges_to(&self, item: usize, mut distance: f64x8<S>) -> (f64x8<S>, f64x8<S>) {
        if let Some(lanes) = &self.stretch {
            distance *=
                lanes.of(lanes.side.simd_eq(f64::from(lanes.given.sides[item])), lanes.given.factors[item]);
        }
        (distance.max(self.core).max(self.round.search.cores[item]), distance)
    }

    #[inline(always)]
    fn foreign_to(&self, component: u32) -> mask64x8<S> {
        self.component.simd_ne(f64::from(component))
    }
}

impl<S: Simd> Visitor<S> for Exits<'_, S> {
    #[inline(always)]
    fn ignores(&self, node: usize) -> bool {
        !self.foreign_to(self.round.node_component[node]).any_true()
    }

    #[inline(always)]
    fn enters(&mut self, node: usize, mut least: f64x8<S>) -> bool {
        let search = self.round.search;
        if let Some(lanes) = &self.stretch {
            least *= lanes.of((lanes.wanted & lanes.node_sides[node]).simd_ne(0), search.least_factor[node]);
        }
        let weight = least.max(self.core).max(search.least_core[node]);
        let foreign = self.foreign_to(self.round.node_component[node]);
        if (foreign & weight.simd_le(self.bound)).any_true() {
            return true;
        }
        self.floor = foreign.select(self.floor.min(weight), self.floor);
        false
    }

    #[inline(always)]
    fn wants(&mut self, item: usize, plain: f64x8<S>) -> bool {
        let (weight, foreign) =
            (self.edges_to(item, plain).0, self.foreign_to(self.round.component_of[item]));
        self.floor = foreign.select(self.floor.min(weight), self.floor);
        (foreign & weight.simd_le(self.bound)).any_true()
    }

    #[inline(always)]
    fn meets(&mut self, item: usize, plain: f64x8<S>) {
        let (weight, distance) = self.edges_to(item, plain);
        let foreign = self.foreign_to(self.round.component_of[item]);
        for lane in set_bits((foreign & weight.simd_le(self.bound)).to_bitmask()) {
            let exit = (weight[lane], distance[lane], item as u32);
            if exit < self.best[lane] {
                self.best[lane] = exit;
                let siblings = self.component.simd_eq(self.component[lane]);
                self.bound = siblings.select(self.bound.min(exit.0), self.bound);
            }
        }
    }
}
