//! Choosing `min_samples` and `min_cluster_size` from a short ladder of values, by labels or pairs.

use std::sync::Mutex;

use super::size::Size;
use super::sweep::{Judge, Rank};
use crate::graph::{CoreDistance, DensityGraph};
use crate::hierarchy::Hierarchy;
use crate::parallel::lock;
use crate::select::{Known, Selection};
use crate::{Monitor, Result};

/// The values of `min_samples` that are tried. Beyond 16 the neighbour search costs more than the choice gains.
pub(crate) const MIN_SAMPLES_TRIED: [usize; 4] = [2, 4, 8, 16];
const SIZE_RUNGS: usize = 5;

/// The factor on [`MIN_SAMPLES_TRIED`] where an item summarises `resolution` rows, so that the values tried span from
/// half an item to four.
pub(crate) fn min_samples_unit(resolution: f64) -> usize {
    (resolution / 4.0).ceil() as usize
}

/// Evenly spaced on a log scale, from a handful of rows to twice the root of their number.
fn cluster_sizes(total_mass: f64, unit: f64) -> Vec<usize> {
    let total_mass = total_mass / unit;
    let low = (total_mass / 4.0).floor().clamp(2.0, 5.0);
    let high = (2.0 * total_mass.sqrt()).max(low);
    let rung = |step: usize| {
        (unit * low * libm::pow(high / low, step as f64 / (SIZE_RUNGS - 1) as f64)).round() as usize
    };
    let mut sizes: Vec<usize> = (0..SIZE_RUNGS).map(rung).collect();
    sizes.dedup();
    sizes
}

impl DensityGraph {
    /// The hierarchy whose selection scores best, as in a [sweep](Self::sweep).
    pub(super) fn best_of_ladder(
        &self,
        min_samples: Size,
        min_cluster_size: Size,
        selection: &Selection,
        known: Known,
        monitor: &Monitor,
    ) -> Result<Hierarchy> {
        let (most, total) = (self.params().max_min_samples, self.total_mass());
        let resolution = self.source().resolution().unwrap_or(1.0);
        let samples = match min_samples {
            Size::Fixed(samples) => vec![samples],
            _ if self.params().core_distance == CoreDistance::AllPoints => vec![most],
            _ => {
                let unit = min_samples_unit(resolution);
                let fits = |&rung: &usize| rung as f64 <= (total / unit as f64 / 2.0).max(2.0);
                let mut rungs: Vec<usize> =
                    MIN_SAMPLES_TRIED.into_iter().filter(fits).map(|rung| (rung * unit).min(most)).collect();
                rungs.dedup();
                rungs
            }
        };
        let sizes =
            min_cluster_size.fixed().map_or_else(|| cluster_sizes(total, resolution), |size| vec![size]);
        let (judge, best) = (Judge::new(self, None, selection, known, monitor)?, Leader::default());
        self.walk(&samples, monitor, |level, quiet| {
            let mut hierarchy = Hierarchy::new(self, level, sizes[0], quiet)?;
            for &size in &sizes {
                hierarchy = hierarchy.with_min_cluster_size(size)?;
                let (partition, score) = hierarchy.partition(selection, &judge.known, quiet)?;
                best.offer(judge.rate(&hierarchy, &partition, score)?.rank, &hierarchy);
                quiet.check()?;
            }
            Ok(())
        })?;
        Ok(best.winner())
    }
}

/// The best hierarchy so far. No two settings have the same rank, so the order of the offers does not matter.
#[derive(Default)]
struct Leader(Mutex<Option<(Rank, Hierarchy)>>);

impl Leader {
    fn offer(&self, rank: Rank, hierarchy: &Hierarchy) {
        let mut leader = lock(&self.0);
        if leader.as_ref().is_none_or(|leader| rank > leader.0) {
            *leader = Some((rank, hierarchy.clone()));
        }
    }

    fn winner(self) -> Hierarchy {
        lock(&self.0).take().expect("the ladder always has a rung").1
    }
}
