//! Sums of a kernel over all items, which take quadratic time but linear memory.
//!
//! Terms are rounded to fixed point before they are added, so that their order cannot matter.

use rayon::prelude::*;

use super::choice::Engine;
use super::search::{Collector, Queries};
use super::space::Space;
use crate::arithmetic::WHOLE;
use crate::data::Scale;
use crate::{Monitor, Result};

/// A term from 0 to 1, from a value of the query's own and a squared distance.
pub(crate) trait Kernel: Sync {
    /// Must be `#[inline(always)]`, and free of calls, for the kd-tree to take eight at a time.
    fn term(&self, own: f64, squared: f64) -> f64;
}

/// One query of a sum.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Summand {
    pub id: u32,
    pub own: f64,
    /// A reduced distance beyond which every term rounds to 0.
    pub limit: f64,
}

/// What turns a pair into a whole number.
pub(super) struct Terms<'a, K> {
    pub kernel: &'a K,
    pub scale: Scale,
    pub masses: &'a [f64],
    /// The power of two that stands for a mass of 1.
    pub unit: f64,
}

struct KernelSum<'a, K> {
    terms: &'a Terms<'a, K>,
    summand: Summand,
    total: u64,
}

impl<K: Kernel> Collector for KernelSum<'_, K> {
    fn limit(&self) -> f64 {
        self.summand.limit
    }

    #[inline]
    fn offer(&mut self, item: u32, reduced: f64) {
        let Terms { kernel, scale, masses, unit } = *self.terms;
        let term = kernel.term(self.summand.own, scale.squared(reduced)) * (masses[item as usize] * unit);
        self.total += (term + WHOLE).to_bits() - WHOLE.to_bits();
    }
}

impl Space {
    /// The power of two that stands for a mass of 1: each term fits 52 bits, and their sum 63.
    fn fixed_unit(&self) -> f64 {
        let (total, heaviest) =
            self.masses.iter().fold((0.0, 0.0), |all, &mass| (all.0 + mass, mass.max(all.1)));
        libm::scalbn(1.0, (51 - libm::frexp(heaviest).1).min(62 - libm::frexp(total).1))
    }

    /// The size below which a kernel's terms round to 0.
    pub(crate) fn negligible_term(&self) -> f64 {
        0.25 / self.fixed_unit() / self.masses.iter().copied().fold(0.0, f64::max)
    }

    /// For each summand, the sum over the other items of their mass times the kernel. Their ids ascend.
    pub(crate) fn kernel_sums<K: Kernel>(
        &self,
        queries: Queries,
        summands: &[Summand],
        kernel: &K,
        scale: Scale,
        monitor: &Monitor,
    ) -> Result<Vec<f64>> {
        let terms = &Terms { kernel, scale, masses: &self.masses, unit: self.fixed_unit() };
        let totals = if let (Engine::Kd(tree), None) = (&*self.engine, &self.stretch) {
            let batch = |summands: &[Summand]| {
                monitor.advance(summands.len()).map(|()| tree.sums(&self.points, queries, summands, terms))
            };
            summands.par_chunks(32).with_max_len(4).map(batch).collect::<Result<Vec<_>>>()?.concat()
        } else {
            let ids: Vec<u32> = summands.iter().map(|summand| summand.id).collect();
            let start = |id| KernelSum {
                terms,
                summand: summands[ids.partition_point(|&other| other < id)],
                total: 0,
            };
            self.search(queries, &ids, monitor, start, |_, sum| sum.total)?
        };
        Ok(totals.into_iter().map(|total| total as f64 / terms.unit).collect())
    }
}
