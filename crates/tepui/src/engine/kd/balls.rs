//! Searching among items that have a radius, for those whose surfaces are within a limit.

use fearless_simd::{f64x8, prelude::*};

use super::KdTree;
use super::walk::{Visitor, Walker, lanes_of, packets, padded};
use crate::data::{NONE, Points};
use crate::engine::balls::Ball;
use crate::simd::{set_bits, vectorized};

struct Touching<'a, S: Simd> {
    simd: S,
    balls: &'a [Ball],
    nodes: &'a [Ball],
    radii: f64x8<S>,
    groups: f64x8<S>,
    limits: f64x8<S>,
    first_query: usize,
    offer: &'a mut dyn FnMut(usize, u32, f64) -> f64,
}

impl<S: Simd> Touching<'_, S> {
    /// The lanes that want a ball whose centre is at the given squared distances.
    #[inline(always)]
    fn wanting(&self, ball: &Ball, squared: f64x8<S>) -> u64 {
        let span = (self.limits + self.radii + ball.radius) * Ball::SLACK;
        let low_enough = f64x8::splat(self.simd, ball.floor).simd_le(self.limits);
        let same = f64x8::splat(self.simd, f64::from(ball.group)).simd_eq(self.groups);
        (squared.simd_le(span * span) & low_enough).to_bitmask() & !same.to_bitmask()
    }
}

impl<S: Simd> Visitor<S> for Touching<'_, S> {
    #[inline(always)]
    fn enters(&mut self, node: usize, least: f64x8<S>) -> bool {
        self.wanting(&self.nodes[node], least) != 0
    }

    #[inline(always)]
    fn wants(&mut self, item: usize, distance: f64x8<S>) -> bool {
        self.wanting(&self.balls[item], distance) != 0
    }

    #[inline(always)]
    fn meets(&mut self, item: usize, distance: f64x8<S>) {
        for lane in set_bits(self.wanting(&self.balls[item], distance)) {
            self.limits[lane] = (self.offer)(self.first_query + lane, item as u32, distance[lane]);
        }
    }
}

impl KdTree {
    /// For each node, a ball that is wanted whenever one of its items is.
    pub fn node_balls(&self, balls: &[Ball]) -> Vec<Ball> {
        let merge = |a: Ball, b: Ball| Ball {
            radius: a.radius.max(b.radius),
            floor: a.floor.min(b.floor),
            group: if a.group == b.group { a.group } else { NONE },
        };
        self.summarise(|items| balls[items].iter().copied().reduce(merge).unwrap_or_default(), merge)
    }

    /// Calls `offer(query, item, squared distance)`, which returns that query's new limit, for each ball
    /// that one of the ascending `ids` wants.
    pub fn scan_balls(
        &self,
        points: &Points,
        (balls, nodes): (&[Ball], &[Ball]),
        ids: &[u32],
        limits: &[f64],
        offer: &mut dyn FnMut(usize, u32, f64) -> f64,
    ) {
        vectorized!(simd => {
            let (mut walker, mut first_query) = (Walker::new(simd, self, points), 0);
            for packet in packets(ids) {
                let (ids, mut lanes) = (padded(packet), [-1.0; super::LANES]);
                lanes[..packet.len()].copy_from_slice(&limits[first_query..][..packet.len()]);
                let radii = lanes_of(simd, &ids, |id| balls[id].radius);
                let groups = lanes_of(simd, &ids, |id| f64::from(balls[id].group));
                let limits = f64x8::load_array(simd, lanes);
                let mut visitor = Touching { simd, balls, nodes, radii, groups, limits, first_query, offer };
                walker.walk(points, &ids, &mut visitor);
                first_query += packet.len();
            }
        })
    }
}
