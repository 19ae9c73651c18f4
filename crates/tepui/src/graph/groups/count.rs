//! Merging the basins into a given number of groups. A *crumb* is a region too small to count as one of them.

use super::merging::{Merging, Step};
use super::region::{Pair, Region};
use super::terrain::Basins;
use crate::{Monitor, Result};

/// A region is a crumb if its mass is below the mean mass of a group divided by one of these. The first is Lumbermark's
/// (Gagolewski). A later one is used only if it gives clearly separate groups where the earlier ones do not.
const CRUMBS: [f64; 3] = [4.0, 16.0, 64.0];

/// Merges the basins into `count` groups of at least `least_mass`, or as many as there can be.
pub(super) fn with_count(
    basins: &Basins,
    count: usize,
    least_mass: f64,
    monitor: &Monitor,
) -> Result<Merging> {
    let steps = Merging::new(basins, &[], 0.0).run(|_| true, monitor)?.steps;
    let mean = basins.regions.iter().map(|region| region.mass).sum::<f64>() / count as f64;
    let finish = |floor: f64, stop: usize| {
        let is_group = |region: &Region| region.mass >= floor;
        // Crumbs join groups or each other, but make no further group.
        let keeps_count = |&Pair { sides: [a, b], .. }: &Pair| {
            is_group(a) != is_group(b) || (!is_group(a) && a.mass + b.mass < floor)
        };
        Merging::new(basins, &steps[..stop], floor).run(keeps_count, monitor)
    };
    let mut first = None;
    for floor in CRUMBS.map(|crumb| (mean / crumb).max(least_mass)) {
        let (found, stop) = last_with(basins, &steps, count, floor);
        if found == count {
            let merging = finish(floor, stop)?;
            let is_clear = |root| merging.pairs(root).all(|pair| pair.clarity() > 1.0);
            if merging.roots().into_iter().all(is_clear) {
                return Ok(merging);
            }
            first.get_or_insert(merging);
        }
    }
    first.map_or_else(|| finish(least_mass, last_with(basins, &steps, count, least_mass).1), Ok)
}

/// Replays the merges. Returns the largest number, up to `count`, of regions with a mass of at least `floor`, and the
/// most steps after which there are that many.
fn last_with(basins: &Basins, steps: &[Step], count: usize, floor: f64) -> (usize, usize) {
    let mut masses: Vec<f64> = basins.regions.iter().map(|region| region.mass).collect();
    let mut groups = masses.iter().filter(|&&mass| mass >= floor).count();
    let mut best = (if groups <= count { groups } else { 0 }, 0);
    for (taken, step) in (1..).zip(steps) {
        let (from, into) = (masses[step.from as usize], masses[step.into as usize]);
        masses[step.into as usize] += from;
        groups = groups + usize::from(from + into >= floor)
            - usize::from(from >= floor)
            - usize::from(into >= floor);
        if groups <= count {
            best = best.max((groups, taken));
        }
    }
    best
}
