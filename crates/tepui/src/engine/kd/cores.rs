//! Core distances that span far more items than the neighbour lists hold, as under weights well below 1.
//!
//! Only the radius is needed, and not the neighbours within it. So eight queries keep their distances unsorted, and
//! find their radii together by bisection.

use fearless_simd::{f64x8, prelude::*};
use rayon::prelude::*;

use super::KdTree;
use super::walk::{Visitor, Walker, packets, padded};
use crate::data::{Points, least_mass};
use crate::simd::vectorized;
use crate::{Monitor, Result};

/// The steps of bisection during the walk, where a rough limit is enough.
const ROUGH_STEPS: usize = 3;

struct Radii<'a, S: Simd> {
    simd: S,
    masses: &'a [f64],
    needed: f64,
    /// The distances to each item that has been met, with its mass.
    met: &'a mut Vec<(f64x8<S>, f64)>,
    /// The mass that has been met since the limits were last lowered.
    fresh_mass: f64,
    /// For each lane, a distance that holds the needed mass.
    limits: f64x8<S>,
}

impl<S: Simd> Radii<'_, S> {
    /// Lowers the limits by at most so many steps. The ends of the interval are always distances that were met, so they
    /// meet at the very radius.
    #[inline(always)]
    fn bisect(&mut self, steps: usize) {
        let (zero, infinity) = (f64x8::splat(self.simd, 0.0), f64x8::splat(self.simd, f64::INFINITY));
        let (mut low, mut middle) = (zero, self.limits);
        for _ in 0..steps {
            let (mut mass, mut below, mut above) = (zero, zero, infinity);
            for &(distance, own_mass) in &*self.met {
                let is_within = distance.simd_le(middle);
                mass += is_within.select(f64x8::splat(self.simd, own_mass), zero);
                below = below.max(is_within.select(distance, zero));
                above = above.min(is_within.select(infinity, distance));
            }
            let suffices = mass.simd_ge(self.needed);
            self.limits = suffices.select(below.min(self.limits), self.limits);
            low = suffices.select(low, above);
            if !low.simd_lt(self.limits).any_true() {
                return;
            }
            let halfway = low + (self.limits - low) * 0.5;
            middle = halfway.simd_lt(self.limits).select(halfway, low);
        }
    }
}

impl<S: Simd> Visitor<S> for Radii<'_, S> {
    #[inline(always)]
    fn enters(&mut self, _: usize, least: f64x8<S>) -> bool {
        if self.fresh_mass >= 1.5 * self.needed {
            self.bisect(ROUGH_STEPS);
            let limits = self.limits;
            self.met.retain(
                #[inline(always)]
                |met| met.0.simd_le(limits).any_true(),
            );
            self.fresh_mass = 0.0;
        }
        least.simd_le(self.limits).any_true()
    }

    #[inline(always)]
    fn wants(&mut self, _: usize, distance: f64x8<S>) -> bool {
        distance.simd_le(self.limits).any_true()
    }

    #[inline(always)]
    fn meets(&mut self, item: usize, distance: f64x8<S>) {
        self.met.push((distance, self.masses[item]));
        self.fresh_mass += self.masses[item];
    }
}

impl KdTree {
    /// For each of the ascending `items`, the least reduced distance that holds a mass of `min_samples`, its own included.
    pub fn core_distances(
        &self,
        points: &Points,
        masses: &[f64],
        items: &[u32],
        min_samples: usize,
        monitor: &Monitor,
    ) -> Result<Vec<f64>> {
        let batch = |items: &[u32]| {
            vectorized!(simd => {
                let (mut walker, mut met, mut cores) = (Walker::new(simd, self, points), Vec::new(), Vec::new());
                for packet in packets(items) {
                    met.clear();
                    let (needed, limits) = (least_mass(min_samples), f64x8::splat(simd, f64::INFINITY));
                    let mut visitor = Radii { simd, masses, needed, met: &mut met, fresh_mass: 0.0, limits };
                    walker.walk(points, &padded(packet), &mut visitor);
                    visitor.bisect(usize::MAX);
                    cores.extend_from_slice(&visitor.limits.as_slice()[..packet.len()]);
                    monitor.advance(packet.len())?;
                }
                Ok(cores)
            })
        };
        Ok(items.par_chunks(256).map(batch).collect::<Result<Vec<_>>>()?.concat())
    }
}
