//! Finding the groups: climb to the basins, merge those, refine the borders, and mark the noise.

use super::count::with_count;
use super::merging::{Merging, Step};
use super::noise::mark_noise;
use super::region::Pair;
use super::terrain::Terrain;
use crate::data::NONE;
use crate::parallel::tabulate;
use crate::{Monitor, Result};

/// Regions stay apart above a [clarity](Pair::clarity) of 1. If that leaves only one group, this lower threshold is
/// used: to miss the only groups that there are is the worst error, while beside clear groups each further split is one
/// more chance to be wrong.
const FIRST_CLARITY: f64 = 0.8;
/// The clarity that keeps two leaves apart. Much below it, chance alone would split every group.
const LEAF_CLARITY: f64 = 1.0 / 3.0;

/// Which groups are wanted. The default is those that the data sets apart.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Wanted {
    /// Exactly so many, if there can be.
    pub count: Option<usize>,
    pub least_mass: f64,
    /// Larger groups are left in parts.
    pub most_mass: Option<f64>,
    /// Whether each group is split further, wherever there is some evidence.
    pub leaves: bool,
}

/// Groups of items, in no order. Some may have no member.
#[derive(Debug, Clone)]
pub(crate) struct Groups {
    /// `NONE` for noise.
    pub of_item: Vec<u32>,
    /// For each group, its least separation from a neighbour; 0 if it has none.
    pub separations: Vec<f64>,
}

impl Groups {
    /// The mass of each group's members, given that of each item.
    pub fn masses(&self, of_items: &[f64]) -> Vec<f64> {
        let mut masses = vec![0.0; self.separations.len()];
        for (&group, mass) in self.of_item.iter().zip(of_items).filter(|item| *item.0 != NONE) {
            masses[group as usize] += mass;
        }
        masses
    }

    pub fn are_several(&self) -> bool {
        let mut members = self.of_item.iter().filter(|&&group| group != NONE);
        members.next().is_some_and(|first| members.any(|other| other != first))
    }
}

impl Terrain<'_> {
    /// `bridges` gives the edges of a spanning tree, as (item, item, length).
    pub fn groups<Bridges: Iterator<Item = (u32, u32, f64)>>(
        &self,
        bridges: impl FnOnce() -> Result<Bridges>,
        wanted: Wanted,
        monitor: &Monitor,
    ) -> Result<Groups> {
        let (mut basin_of, mut n_basins) = self.climb();
        // Groups about as small as basins have to be built from single items.
        let too_coarse = |count: usize| 2 * count > n_basins;
        let total: f64 = self.masses.iter().sum();
        if wanted.count.or(wanted.most_mass.map(|most| (2.0 * total / most) as usize)).is_some_and(too_coarse)
        {
            (basin_of, n_basins) = ((0..self.len() as u32).collect(), self.len());
        }
        let basins = self.basins((basin_of, n_basins), bridges)?;
        monitor.check()?;
        let mut merging = match wanted.count {
            Some(count) => with_count(&basins, count, wanted.least_mass, monitor)?,
            None => {
                let may_merge = |pair: &Pair, clarity: f64| {
                    let [a, b] = pair.sides.map(|side| side.mass);
                    wanted.most_mass.is_none_or(|most| a + b <= most)
                        && (a.min(b) < wanted.least_mass || pair.clarity() <= clarity)
                };
                let merged = |steps: &[Step], clarity: f64| {
                    Merging::new(&basins, steps, 0.0).run(|pair| may_merge(pair, clarity), monitor)
                };
                let mut merging = merged(&[], FIRST_CLARITY)?;
                if merging.roots().len() > 1 {
                    // Only the steps are kept meanwhile, since the borders take most of the memory.
                    let steps = std::mem::take(&mut merging.steps);
                    drop(merging);
                    let clearer = Some(merged(&steps, 1.0)?).filter(|clearer| clearer.roots().len() > 1);
                    merging = clearer.unwrap_or_else(|| Merging::new(&basins, &steps, 0.0));
                }
                if wanted.leaves {
                    let whole: Vec<u32> = (0..n_basins as u32).map(|basin| merging.find(basin)).collect();
                    let within = |pair: &Pair| whole[pair.ids[0] as usize] == whole[pair.ids[1] as usize];
                    merging = Merging::new(&basins, &[], 0.0)
                        .run(|pair| within(pair) && may_merge(pair, LEAF_CLARITY), monitor)?;
                }
                merging.crumb = wanted.least_mass;
                merging
            }
        };
        let roots = merging.roots();
        let group_of_basin: Vec<u32> = (0..n_basins as u32)
            .map(|basin| merging.find(basin))
            .map(|root| roots.partition_point(|&earlier| earlier < root) as u32)
            .collect();
        let mut of_item = tabulate(self.len(), |item| group_of_basin[basins.of_item[item] as usize]);
        // Straightening could carry a group past its cap.
        if roots.len() > 1 && wanted.most_mass.is_none() {
            of_item = self.straighten(&of_item, roots.len(), monitor)?;
        }
        mark_noise(&mut of_item, (self, &basins), &merging, &group_of_basin);
        let separation = |&root: &u32| merging.pairs(root).map(|pair| pair.separation()).reduce(f64::min);
        Ok(Groups {
            of_item,
            separations: roots.iter().map(|root| separation(root).unwrap_or(0.0)).collect(),
        })
    }
}
