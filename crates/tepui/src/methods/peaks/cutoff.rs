//! The distance of a given rank among all pairs of rows, without listing the pairs.
//!
//! A sample of pairs brackets it. Each pass then counts the pairs below the bracket, and makes a histogram of
//! those within; the bin that holds the rank is the next bracket, until it holds one value.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::arithmetic::weighted_quantile;
use crate::data::PairSample;
use crate::graph::{Collector, Queries, Space};
use crate::{Monitor, Result};

const SAMPLE: usize = 1 << 16;
const MAX_BINS: usize = 1 << 17;

/// The pairs whose reduced distances have bits from `low` to `high`. Masses are in fixed point, where the
/// order of a sum cannot matter.
struct Histogram<'a> {
    masses: &'a [f64],
    unit: f64,
    low: u64,
    high: u64,
    shift: u32,
    /// Each bin's mass, and its lowest and highest bits.
    bins: Vec<[AtomicU64; 3]>,
}

/// Adds the pairs of one item to the histogram.
struct PairCounter<'a> {
    histogram: &'a Histogram<'a>,
    own: u32,
    below: u64,
}

impl Collector for PairCounter<'_> {
    fn limit(&self) -> f64 {
        f64::from_bits(self.histogram.high)
    }

    #[inline]
    fn offer(&mut self, item: u32, reduced: f64) {
        if item < self.own {
            return;
        }
        let Histogram { masses, unit, low, shift, ref bins, .. } = *self.histogram;
        let pairs = ((masses[item as usize] * unit * masses[self.own as usize]) as i64).max(1) as u64;
        let Some(above) = reduced.to_bits().checked_sub(low) else { return self.below += pairs };
        let [mass, lowest, highest] = &bins[(above >> shift) as usize];
        mass.fetch_add(pairs, Relaxed);
        if reduced.to_bits() < lowest.load(Relaxed) {
            lowest.fetch_min(reduced.to_bits(), Relaxed);
        }
        if reduced.to_bits() > highest.load(Relaxed) {
            highest.fetch_max(reduced.to_bits(), Relaxed);
        }
    }
}

/// The distance that `fraction` of all pairs of rows are within. If that is 0 or infinite, it is the nearest
/// distance that is neither; if there is none, 1.
pub(crate) fn cutoff_at(space: &Space, fraction: f64, monitor: &Monitor) -> Result<f64> {
    let (masses, total) = (space.masses(), space.masses().iter().sum::<f64>());
    let unit = libm::scalbn(1.0, 61 - 2 * libm::frexp(total).1);
    let equal_pairs: f64 = masses.iter().map(|mass| mass * (mass - 1.0).max(0.0) / 2.0).sum();
    let all_pairs = equal_pairs + (total * total - masses.iter().map(|mass| mass * mass).sum::<f64>()) / 2.0;
    let rank = ((fraction * all_pairs).round().max(all_pairs.min(1.0) * fraction) - equal_pairs).max(0.0);
    let (least, most) = (space.scale.cover(0.0).to_bits() + 1, f64::MAX.to_bits());
    let ([mut low, mut high], mut rank) =
        (bracket(space, fraction).map(|bits| bits.clamp(least, most)), (rank * unit) as u64);
    let items: Vec<u32> = (0..space.len() as u32).collect();
    loop {
        monitor.begin("cutoff", items.len())?;
        let count = MAX_BINS.min(2 * items.len()).next_power_of_two();
        let shift = (u64::BITS - (high - low).leading_zeros()).saturating_sub(count.ilog2());
        let bins = (0..count).map(|_| [0, u64::MAX, 0].map(AtomicU64::new)).collect();
        let histogram = &Histogram { masses, unit, low, high, shift, bins };
        let start = |own| PairCounter { histogram, own, below: 0 };
        let mut reached: u64 =
            space.search(Queries::Items, &items, monitor, start, |_, tally| tally.below)?.iter().sum();
        if rank <= reached && low > least {
            low = least;
            continue;
        }
        rank = rank.max(reached + 1);
        let filled = histogram
            .bins
            .iter()
            .map(|bin| bin.each_ref().map(|field| field.load(Relaxed)))
            .filter(|bin| bin[0] > 0);
        let holds_rank = |bin: &[u64; 3]| {
            reached += bin[0];
            reached >= rank
        };
        match (filled.clone().find(holds_rank), filled.last()) {
            (Some([_, lowest, highest]), _) if lowest < highest => (low, high) = (lowest, highest),
            (Some([_, only, _]), _) => return Ok(space.scale.expand(f64::from_bits(only))),
            _ if high < most || low > least => (low, high) = (least, most),
            (None, last) => return Ok(last.map_or(1.0, |bin| space.scale.expand(f64::from_bits(bin[2])))),
        }
    }
}

/// A positive distance that at least about `fraction` of all pairs are within, from a sample alone.
pub(crate) fn rough_cutoff(space: &Space, fraction: f64) -> f64 {
    let mut estimates = [fraction, 0.5, 0.9]
        .into_iter()
        .map(|share| space.scale.expand(f64::from_bits(bracket(space, share)[1])));
    estimates.find(|distance| distance.is_normal()).unwrap_or(1.0)
}

/// The bits of two reduced distances that almost surely have the wanted one between them.
fn bracket(space: &Space, fraction: f64) -> [u64; 2] {
    let mut sample: Vec<(u64, f64)> = PairSample::new(space.masses(), SAMPLE.min(4 * space.len()).max(64))
        .pairs()
        .iter()
        .map(|&(a, b, weight)| (space.reduced(a, b).to_bits(), weight))
        .collect();
    sample.sort_unstable_by_key(|pair| pair.0);
    let total: f64 = sample.iter().map(|pair| pair.1).sum();
    let margin = 4.0 * (fraction / sample.len() as f64).sqrt() + 4.0 / sample.len() as f64;
    [fraction - margin, fraction + margin].map(|share| {
        if share <= 0.0 { 0 } else { weighted_quantile(&sample, share * total).unwrap_or(u64::MAX) }
    })
}
