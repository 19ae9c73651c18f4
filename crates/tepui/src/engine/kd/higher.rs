//! The nearest item of a greater height, such as the nearest denser one.

use fearless_simd::{f64x8, prelude::*};
use rayon::prelude::*;

use super::KdTree;
use super::walk::{Visitor, Walker, lanes_of, packets, padded};
use crate::data::{NONE, Points};
use crate::simd::vectorized;
use crate::{Monitor, Result};

struct Higher<'a, S: Simd> {
    simd: S,
    heights: &'a [f64],
    /// The greatest height in each node.
    summits: &'a [f64],
    own_items: f64x8<S>,
    own_heights: f64x8<S>,
    distances: f64x8<S>,
    found: f64x8<S>,
}

impl<S: Simd> Visitor<S> for Higher<'_, S> {
    #[inline(always)]
    fn enters(&mut self, node: usize, least: f64x8<S>) -> bool {
        (least.simd_le(self.distances) & self.own_heights.simd_le(self.summits[node])).any_true()
    }

    #[inline(always)]
    fn wants(&mut self, _: usize, distance: f64x8<S>) -> bool {
        distance.simd_le(self.distances).any_true()
    }

    #[inline(always)]
    fn meets(&mut self, item: usize, distance: f64x8<S>) {
        let (height, item) = (self.heights[item], f64x8::splat(self.simd, item as u32 as f64));
        let higher = self.own_heights.simd_lt(height)
            | (self.own_heights.simd_eq(height) & item.simd_lt(self.own_items));
        let nearer =
            distance.simd_lt(self.distances) | (distance.simd_eq(self.distances) & item.simd_lt(self.found));
        self.distances = (higher & nearer).select(distance, self.distances);
        self.found = (higher & nearer).select(item, self.found);
    }
}

impl KdTree {
    /// See `Space::nearest_higher`.
    pub fn nearest_higher(
        &self,
        points: &Points,
        items: &[u32],
        heights: &[f64],
        monitor: &Monitor,
    ) -> Result<Vec<u32>> {
        let summits = &self.summarise(|items| heights[items].iter().copied().fold(0.0, f64::max), f64::max);
        let batch = |items: &[u32]| {
            monitor.advance(items.len())?;
            vectorized!(simd => {
                let (mut walker, mut found) = (Walker::new(simd, self, points), Vec::new());
                for packet in packets(items) {
                    let ids = padded(packet);
                    let mut visitor = Higher {
                        simd,
                        heights,
                        summits,
                        own_items: lanes_of(simd, &ids, |item| item as f64),
                        own_heights: lanes_of(simd, &ids, |item| heights[item]),
                        distances: f64x8::splat(simd, f64::INFINITY),
                        found: f64x8::splat(simd, NONE.into()),
                    };
                    walker.walk(points, &ids, &mut visitor);
                    found.extend(visitor.found.iter().take(packet.len()).map(|&item| item as u32));
                }
                Ok(found)
            })
        };
        Ok(items.par_chunks(256).map(batch).collect::<Result<Vec<_>>>()?.concat())
    }
}
