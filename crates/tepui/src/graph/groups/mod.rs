//! The groups that the data sets apart, found on the k-nearest-neighbour graph. Automatic sizes and `n_clusters` use them.
//!
//! The items climb the density into small basins ([`terrain`]), which then merge, the most strongly tied first
//! ([`merging`]). Two regions stay apart if the cut between them is clearly weaker than any cut within either
//! ([`region`]). Only ratios enter, so neither the units nor the scale of the weights matter.

mod communities;
mod count;
mod dither;
mod find;
mod merging;
mod noise;
mod region;
mod terrain;

use std::sync::Arc;

use communities::has_communities;
use dither::Spots;
pub(crate) use find::{Groups, Wanted};
pub(crate) use terrain::{GROUP_NEIGHBOURS, typical};
use terrain::{Terrain, neighbour_count};

use super::footprint::GROUPS_BYTES;
use super::{DensityGraph, GraphParams, SpanningTree};
use crate::data::{Data, Scale};
use crate::parallel::{gather, lock, spread};
use crate::{Monitor, Result};

/// The fewest rows that can stand apart, which is both of HDBSCAN's usual sizes.
pub(crate) const FEWEST_ROWS: usize = 5;

/// The last groups that were asked for, with the `min_samples` of their tree.
pub(super) type Remembered = (Wanted, Option<usize>, Option<Arc<Groups>>);

impl DensityGraph {
    /// Whether the rows fall into groups: those that automatic sizes find, or communities of the neighbour graph.
    pub fn has_groups(&self, monitor: &Monitor) -> Result<bool> {
        let min_samples = self.params().max_min_samples.min(FEWEST_ROWS);
        Ok(self.has_communities(monitor)?
            || self.has_groups_in_sample(monitor)?
            || self
                .groups(Wanted::default(), Some(min_samples), monitor)?
                .is_none_or(|groups| groups.are_several()))
    }

    /// Groups that a sample shows are there in all the rows, which are then spared the search for them.
    fn has_groups_in_sample(&self, monitor: &Monitor) -> Result<bool> {
        const SAMPLED: usize = 20_000;
        let Some(items) = self.source().coordinates(self).filter(|_| self.n_items() > 4 * SAMPLED) else {
            return Ok(false);
        };
        let sample = Vec::from_iter(spread(self.n_items(), SAMPLED).map(|item| item as u32));
        let (values, masses) = (gather(items.values, items.dim, &sample), gather(self.masses(), 1, &sample));
        let (data, quiet) = (Data::dense(&values[..], items.dim)?.weighted(&masses)?, &monitor.quiet());
        Self::prepare(&data, &GraphParams::new(self.metric(), 1), GROUP_NEIGHBOURS, quiet)?.has_groups(quiet)
    }

    /// Whether the neighbour graph has more structure than one smooth density gives, even if it has no valley.
    pub(crate) fn has_communities(&self, monitor: &Monitor) -> Result<bool> {
        let (Ok(space), None) = (self.space(), self.source().resolution()) else { return Ok(false) };
        Ok(has_communities(space, &*self.lists(GROUP_NEIGHBOURS, monitor)?))
    }

    /// Finds the groups, or returns those of the last such call. With `min_samples`, a spanning tree connects the
    /// components of the k-nearest-neighbour graph; without, they stay apart.
    ///
    /// `None` if the graph cannot show groups: it came without lists, or it is a handful of items, which are all each
    /// other's neighbours. The hierarchy then has to decide.
    pub(crate) fn groups(
        &self,
        wanted: Wanted,
        min_samples: Option<usize>,
        monitor: &Monitor,
    ) -> Result<Option<Arc<Groups>>> {
        let remembered = lock(&self.0.cache).groups.clone();
        if let Some((.., groups)) = remembered.filter(|last| (last.0, last.1) == (wanted, min_samples)) {
            return Ok(groups);
        }
        let groups = self.find_groups(wanted, min_samples, true, monitor)?.map(Arc::new);
        lock(&self.0.cache).groups = Some((wanted, min_samples, groups.clone()));
        Ok(groups)
    }

    fn find_groups(
        &self,
        wanted: Wanted,
        min_samples: Option<usize>,
        may_be_rounded: bool,
        monitor: &Monitor,
    ) -> Result<Option<Groups>> {
        let (n, items) = (self.n_items(), self.source().coordinates(self));
        let k = neighbour_count(n, items.is_some_and(|items| items.dim == 1));
        let lists = self.lists(k, monitor)?;
        if lists.width() < k.min(n - 1) {
            return Ok(None);
        }
        self.reserve_per_item(GROUPS_BYTES)?;
        monitor.begin("groups", 1)?;
        let lengths = |item: usize, others: &[u32], lengths: &mut [f64]| {
            self.source().listed_distances(self, item, others, lengths);
            lengths.iter_mut().for_each(|reduced| *reduced = length(self.scale(), *reduced));
        };
        let are_bubbles = self.source().has_spread_items();
        let terrain = Terrain::new(self.masses(), are_bubbles, &lists, k, lengths, monitor)?;
        let rounded = items.filter(|_| may_be_rounded).and_then(|items| Some((items, self.grid()?)));
        if let Some((items, grid)) = rounded
            && let Some(spots) = Spots::new(items, grid, &terrain)
            && spots.weights.len() > GROUP_NEIGHBOURS
        {
            drop(terrain);
            let data = Data::dense(&spots.values[..], items.dim)?.weighted(&spots.weights)?;
            let quiet = &monitor.quiet();
            let graph = Self::prepare(&data, &GraphParams::new(self.metric(), 1), GROUP_NEIGHBOURS, quiet)?;
            let groups = graph.find_groups(wanted, Some(1), false, quiet)?;
            return Ok(groups.map(|groups| spots.gather(groups, graph.item_of_row())));
        }
        if n <= GROUP_NEIGHBOURS && wanted.count.is_none() {
            return Ok(None);
        }
        let bridges = || {
            let tree = min_samples.map(|asked| self.bridging_tree(asked, monitor)).transpose()?;
            Ok(tree.into_iter().flat_map(|tree| {
                (0..n - 1).map(move |at| {
                    (tree.edges[at].a, tree.edges[at].b, length(tree.scale, tree.edges[at].distance))
                })
            }))
        };
        terrain.groups(bridges, wanted, monitor).map(Some)
    }

    /// The tree of single linkage, which is the one that weights do not change. A source that does not have it gives
    /// that of `min_samples`.
    fn bridging_tree(&self, min_samples: usize, monitor: &Monitor) -> Result<Arc<SpanningTree>> {
        let (Ok(space), None) = (self.space(), self.source().resolution()) else {
            return Ok(self.level(min_samples, monitor)?.tree);
        };
        if self.masses().iter().all(|&mass| mass >= 1.0) {
            return Ok(self.level(1, monitor)?.tree);
        }
        Ok(Arc::new(self.source().tree(self, vec![0.0; space.len()], monitor)?))
    }
}

/// A distance that grows as a length does. The cosine distance grows as a square, so its chord is taken.
fn length(scale: Scale, reduced: f64) -> f64 {
    if scale == Scale::Cosine { reduced.sqrt() } else { scale.expand(reduced) }
}
