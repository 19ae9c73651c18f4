//! Neighbour lists and general searches on the kd-tree.

use fearless_simd::{f64x8, mask64x8, prelude::*};
use rayon::prelude::*;

use super::walk::{Visitor, Walker, lanes_of, narrow, padded};
use super::{KdNode, KdTree, LANES};
use crate::arithmetic::WHOLE;
use crate::data::Points;
use crate::parallel::spread;
use crate::simd::{set_bits, vectorized};
use crate::{Monitor, Result};

/// Insertion is quadratic in the length of a list. Beyond this one the general search is faster.
pub(crate) const MAX_LIST: usize = 128;
const LEAVES_PER_TASK: usize = 16;
/// Queries whose homes are further apart than this many items do not share a packet.
const NEARBY: u32 = 64;

/// Keeps a sorted list in each lane, and inserts into all eight without a branch.
struct LaneLists<'a, S: Simd> {
    simd: S,
    own: f64x8<S>,
    /// Distance and item, by rank.
    slots: &'a mut [[f64x8<S>; 2]],
    farthest: f64x8<S>,
    steps: usize,
}

impl<S: Simd> Visitor<S> for LaneLists<'_, S> {
    #[inline(always)]
    fn enters(&mut self, _: usize, least: f64x8<S>) -> bool {
        self.steps += 2;
        least.simd_le(self.farthest).any_true()
    }

    #[inline(always)]
    fn wants(&mut self, _: usize, distance: f64x8<S>) -> bool {
        self.steps += 1;
        distance.simd_le(self.farthest).any_true()
    }

    #[inline(always)]
    fn meets(&mut self, item: usize, distance: f64x8<S>) {
        let item = f64x8::splat(self.simd, item as u32 as f64);
        let distance = item.simd_eq(self.own).select(f64x8::splat(self.simd, f64::INFINITY), distance);
        let (mut carried_distance, mut previous_item) = (distance, item);
        let mut is_placed = mask64x8::splat(self.simd, false);
        // A long list is entered where the first lane needs it, found four slots at a time.
        let mut first = 0;
        if self.slots.len() > 16 {
            first = self.slots.len();
            while first > 0 && distance.simd_le(self.slots[first - 1][0]).any_true() {
                first = first.saturating_sub(4);
            }
        }
        for slot in &mut self.slots[first..] {
            let [held_distance, held_item] = *slot;
            let before =
                distance.simd_lt(held_distance) | (distance.simd_eq(held_distance) & item.simd_lt(held_item));
            // A plain choice between a new value and the held one would compile to a masked store. AMD's processors
            // before Zen 4 do that in microcode, which would take most of the search's time.
            *slot = [
                carried_distance.min(held_distance),
                is_placed.select(previous_item, before.select(item, held_item)),
            ];
            (carried_distance, previous_item, is_placed) = (distance.max(held_distance), held_item, before);
        }
        self.farthest = self.slots[self.slots.len() - 1][0];
    }
}

/// Hands each item within a lane's limit to a callback, which returns that lane's new limit.
struct Within<'a, S: Simd> {
    limits: f64x8<S>,
    first_query: usize,
    offer: &'a mut dyn FnMut(usize, u32, f64) -> f64,
}

impl<S: Simd> Visitor<S> for Within<'_, S> {
    #[inline(always)]
    fn enters(&mut self, _: usize, least: f64x8<S>) -> bool {
        least.simd_le(self.limits).any_true()
    }

    #[inline(always)]
    fn wants(&mut self, _: usize, distance: f64x8<S>) -> bool {
        distance.simd_le(self.limits).any_true()
    }

    #[inline(always)]
    fn meets(&mut self, item: usize, distance: f64x8<S>) {
        for lane in set_bits(distance.simd_le(self.limits).to_bitmask()) {
            self.limits[lane] = (self.offer)(self.first_query + lane, item as u32, distance[lane]);
        }
    }
}

impl KdTree {
    fn leaves(&self) -> Vec<&KdNode> {
        self.nodes.iter().filter(|node| node.right == 0).collect()
    }

    /// Fills the neighbour lists of all items.
    pub fn fill_lists(&self, points: &Points, mut lists: &mut [u32], monitor: &Monitor) -> Result<()> {
        let width = lists.len() / points.len();
        let leaves = self.leaves();
        let mut tasks = Vec::new();
        for leaves in leaves.chunks(LEAVES_PER_TASK) {
            let own;
            (own, lists) =
                lists.split_at_mut((leaves[leaves.len() - 1].end - leaves[0].start) as usize * width);
            tasks.push((leaves, own));
        }
        tasks.into_par_iter().with_max_len(16).try_for_each(|(leaves, lists)| {
            self.list_leaves(points, leaves, width, lists);
            monitor.advance(lists.len() / width)
        })
    }

    /// Fills the lists of the items in `leaves`, and returns the work done, in distances taken.
    fn list_leaves(&self, points: &Points, leaves: &[&KdNode], width: usize, lists: &mut [u32]) -> usize {
        vectorized!(simd => {
            let mut walker = Walker::new(simd, self, points);
            let (infinity, unset) = (f64x8::splat(simd, f64::INFINITY), f64x8::splat(simd, -1.0));
            let mut slots = vec![[infinity, unset]; width];
            let (mut lists, mut steps) = (lists.chunks_exact_mut(width), 0);
            for leaf in leaves {
                for start in (leaf.start..leaf.end).step_by(LANES) {
                    let ids: [u32; LANES] = std::array::from_fn(|lane| (start + lane as u32).min(leaf.end - 1));
                    slots.fill([infinity, unset]);
                    let own = lanes_of(simd, &ids, |id| id as u32 as f64);
                    let mut visitor = LaneLists { simd, own, slots: &mut slots, farthest: infinity, steps };
                    walker.walk(points, &ids, &mut visitor);
                    steps = visitor.steps;
                    for (lane, list) in (0..LANES.min((leaf.end - start) as usize)).zip(&mut lists) {
                        for (entry, slot) in list.iter_mut().zip(&slots) {
                            *entry = (slot[1][lane] + WHOLE).to_bits() as u32;
                        }
                    }
                }
            }
            steps
        })
    }

    /// The cycles that an item is expected to cost, neighbours and spanning tree together.
    pub fn probe(&self, points: &Points, k: usize) -> f64 {
        let (_, dim, _) = narrow(points);
        if dim <= 4 {
            return 0.0;
        }
        let leaves = self.leaves();
        let sample: Vec<&KdNode> =
            spread(leaves.len(), (leaves.len() / 32).clamp(4, 16)).map(|at| leaves[at]).collect();
        let queries: usize = sample.iter().map(|leaf| leaf.items().len()).sum();
        let steps =
            |leaf: &&KdNode| self.list_leaves(points, &[leaf], k, &mut vec![0; leaf.items().len() * k]);
        sample.par_iter().map(steps).sum::<usize>() as f64 / queries as f64 * 1.5 * (4.0 + dim as f64)
    }

    /// The first item of the leaf that a new row falls into.
    pub fn home(&self, queries: &Points, id: u32) -> u32 {
        let (values, dim, _) = narrow(queries);
        let mut index = 0;
        while let node @ KdNode { right: 1.., .. } = self.nodes[index] {
            let left = values[id as usize * dim + node.axis as usize] < node.split;
            index += if left { 1 } else { node.right as usize };
        }
        self.nodes[index].start
    }

    /// The kd-tree's side of the general search. `homes` gives each query's place among the items.
    #[expect(
        clippy::too_many_arguments,
        reason = "the arguments of the general search, plus the tree's points"
    )]
    pub fn scan(
        &self,
        items: &Points,
        queries: &Points,
        ids: &[u32],
        homes: &[(u32, u32)],
        limits: &[f64],
        monitor: &Monitor,
        offer: &mut dyn FnMut(usize, u32, f64) -> f64,
    ) -> Result<()> {
        vectorized!(simd => {
            let mut walker = Walker::new(simd, self, items);
            let mut first = 0;
            while first < ids.len() {
                let nearby = |home: &&(u32, u32)| home.0.abs_diff(homes[first].0) <= NEARBY;
                let count = homes[first..].iter().take(LANES).take_while(nearby).count();
                let mut lanes = [-1.0; LANES];
                lanes[..count].copy_from_slice(&limits[first..first + count]);
                let mut visitor = Within { limits: f64x8::load_array(simd, lanes), first_query: first, offer };
                walker.walk(queries, &padded(&ids[first..first + count]), &mut visitor);
                monitor.check()?;
                first += count;
            }
            Ok(())
        })
    }
}
