//! The one nearest item of very many new rows.

use fearless_simd::{f64x8, prelude::*};
use rayon::prelude::*;

use super::walk::{Visitor, Walker, narrow, padded};
use super::{KdTree, LANES};
use crate::data::Points;
use crate::engine::balls::NearestItem;
use crate::simd::vectorized;
use crate::{Monitor, Result};

const ROWS_PER_TASK: usize = 2048;
/// Rows whose homes are further apart than this many nodes do not share a packet.
const NEARBY: u32 = 16;

struct ClosestLanes<S: Simd> {
    simd: S,
    distance: f64x8<S>,
    item: f64x8<S>,
}

impl<S: Simd> Visitor<S> for ClosestLanes<S> {
    #[inline(always)]
    fn enters(&mut self, _: usize, least: f64x8<S>) -> bool {
        least.simd_le(self.distance).any_true()
    }

    #[inline(always)]
    fn wants(&mut self, _: usize, distance: f64x8<S>) -> bool {
        distance.simd_le(self.distance).any_true()
    }

    #[inline(always)]
    fn meets(&mut self, item: usize, distance: f64x8<S>) {
        let item = f64x8::splat(self.simd, item as u32 as f64);
        let wins =
            distance.simd_lt(self.distance) | (distance.simd_eq(self.distance) & item.simd_lt(self.item));
        (self.distance, self.item) = (wins.select(distance, self.distance), wins.select(item, self.item));
    }
}

impl KdTree {
    /// The nearest item of each of the given rows, roughly in the order of the items.
    pub fn closest(
        &self,
        items: &Points,
        queries: &Points,
        ids: &[u32],
        monitor: &Monitor,
    ) -> Result<Vec<NearestItem>> {
        let mut keys = vec![0; ids.len()];
        let tasks = keys.par_chunks_mut(ROWS_PER_TASK).zip(ids.par_chunks(ROWS_PER_TASK));
        tasks.for_each(|(keys, ids)| self.key_by_leaf(queries, ids, keys));
        keys.par_sort_unstable_by_key(|key| (key >> 32) as u32);
        let mut hits = vec![NearestItem::default(); ids.len()];
        hits.par_chunks_mut(ROWS_PER_TASK).zip(keys.par_chunks(ROWS_PER_TASK)).try_for_each(
            |(hits, keys)| {
                self.closest_in_order(items, queries, keys, hits);
                monitor.advance(keys.len())
            },
        )?;
        Ok(hits)
    }

    /// Writes each row's leaf above its number. Eight rows descend in step, so that no load waits for a branch.
    fn key_by_leaf(&self, queries: &Points, ids: &[u32], keys: &mut [u64]) {
        let (values, dim, _) = narrow(queries);
        for (keys, ids) in keys.chunks_mut(LANES).zip(ids.chunks(LANES)) {
            let (ids, mut places, mut moving) = (padded(ids), [0; LANES], 1);
            while moving != 0 {
                moving = 0;
                for (place, id) in places.iter_mut().zip(ids) {
                    let node = &self.nodes[*place as usize];
                    let left = values[id as usize * dim + node.axis as usize] < node.split;
                    *place += std::hint::select_unpredictable(left, node.right.min(1), node.right);
                    moving |= node.right;
                }
            }
            for (lane, key) in keys.iter_mut().enumerate() {
                *key = u64::from(places[lane]) << 32 | u64::from(ids[lane]);
            }
        }
    }

    fn closest_in_order(&self, items: &Points, queries: &Points, keys: &[u64], hits: &mut [NearestItem]) {
        let (values, dim, _) = narrow(queries);
        vectorized!(simd => {
            let mut walker = Walker::new(simd, self, items);
            let (infinity, mut first) = (f64x8::splat(simd, f64::INFINITY), 0);
            while first < keys.len() {
                let nearby = |key: &&u64| (**key >> 32) as u32 - (keys[first] >> 32) as u32 <= NEARBY;
                let count = keys[first..].iter().take(LANES).take_while(nearby).count();
                for &key in keys[first + count..].iter().take(LANES) {
                    crate::simd::prefetch(values, key as u32 as usize * dim);
                }
                let ids: [u32; LANES] = std::array::from_fn(|lane| keys[first + lane.min(count - 1)] as u32);
                let mut visitor = ClosestLanes { simd, distance: infinity, item: infinity };
                walker.walk(queries, &ids, &mut visitor);
                for (lane, hit) in hits[first..first + count].iter_mut().enumerate() {
                    *hit = NearestItem { row: ids[lane], item: visitor.item[lane] as u32, reduced: visitor.distance[lane] };
                }
                first += count;
            }
        })
    }
}
