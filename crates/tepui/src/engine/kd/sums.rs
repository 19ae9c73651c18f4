//! Kernel sums on the kd-tree, eight queries at a time.

use fearless_simd::{f64x8, prelude::*, u64x8};

use super::walk::{Visitor, Walker, lanes_of};
use super::{KdTree, LANES};
use crate::arithmetic::WHOLE;
use crate::data::{NONE, Points, Scale};
use crate::engine::search::Queries;
use crate::engine::sums::{Kernel, Summand, Terms};
use crate::simd::vectorized;

struct Sums<'a, S: Simd, K> {
    simd: S,
    terms: &'a Terms<'a, K>,
    /// The item that each lane must leave out.
    own_items: f64x8<S>,
    own_values: [f64; LANES],
    limits: f64x8<S>,
    totals: u64x8<S>,
}

impl<S: Simd, K: Kernel> Visitor<S> for Sums<'_, S, K> {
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
        let Terms { kernel, scale, masses, unit } = *self.terms;
        let mut values = distance.to_array();
        if scale != Scale::Squared {
            values = values.map(|reduced| scale.squared(reduced));
        }
        for (value, &own) in values.iter_mut().zip(&self.own_values) {
            *value = kernel.term(own, *value);
        }
        let counts = distance.simd_le(self.limits) & self.own_items.simd_ne(item as u32 as f64);
        let terms = counts.select(f64x8::load_array(self.simd, values), f64x8::splat(self.simd, 0.0));
        self.totals += (terms * (masses[item] * unit) + WHOLE).to_bits() - WHOLE.to_bits();
    }
}

impl KdTree {
    pub(in crate::engine) fn sums<K: Kernel>(
        &self,
        items: &Points,
        queries: Queries,
        summands: &[Summand],
        terms: &Terms<K>,
    ) -> Vec<u64> {
        vectorized!(simd => {
            let (mut walker, mut totals) = (Walker::new(simd, self, items), Vec::new());
            for packet in summands.chunks(LANES) {
                let lanes: [Summand; LANES] = std::array::from_fn(|lane| packet[lane.min(packet.len() - 1)]);
                let ids = lanes.map(|lane| lane.id);
                let left_out = if let Queries::Items = queries { ids } else { [NONE; LANES] };
                let mut visitor = Sums {
                    simd,
                    terms,
                    own_items: lanes_of(simd, &left_out, |item| item as f64),
                    own_values: lanes.map(|lane| lane.own),
                    limits: f64x8::load_array(simd, lanes.map(|lane| lane.limit)),
                    totals: u64x8::splat(simd, 0),
                };
                walker.walk(queries.points(items), &ids, &mut visitor);
                totals.extend_from_slice(&visitor.totals.as_slice()[..packet.len()]);
            }
            totals
        })
    }
}
