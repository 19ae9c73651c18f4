//! Guidance that changes only what it concerns ([`Criterion::Auto`](crate::select::Criterion::Auto)).
//!
//! It starts from clusters that were found without guidance, and works on the k-nearest-neighbour graph:
//!
//! 1. [`gather`] unites a class that many labels show fixed sizes to have shattered.
//! 2. [`split`] divides each cluster among the [`groups`] in it that must be parted.
//! 3. [`merge`] undoes the splits, and makes the joins, that the [`evidence`] calls for. Both work on [`cells`].
//! 4. [`settle`] moves the named rows that are still in the wrong cluster.

mod cells;
mod draft;
mod evidence;
mod gather;
mod groups;
mod merge;
mod obstacle;
mod settle;
mod split;

use rayon::prelude::*;

use self::cells::Cells;
use self::draft::Draft;
use self::groups::Groups;
use self::merge::Regions;
pub use self::obstacle::Obstacle;
use super::Clustering;
use crate::select::{Known, Selection};
use crate::{Monitor, Result};

/// The least typicality of a clustered item that a label or a pair names. It is above 0, since 0 marks noise.
const LEAST_TYPICALITY: f64 = 0.01;

impl Clustering {
    /// These clusters, changed so that they agree with what is known. Of the selection that found them, only the limits on
    /// their number and size are read.
    pub(crate) fn follow(mut self, known: &Known, selection: &Selection, monitor: &Monitor) -> Result<Self> {
        let groups = Groups::new(known, self.hierarchy.graph.n_items());
        if !groups.are_met_by(self.item_labels()) {
            let draft = self.redraft(known, &groups, selection, monitor)?;
            (self.partition, self.assigned) = draft.finish(self.hierarchy.graph.masses());
        }
        self.partition.note_classes(&known.counts, self.assigned.as_deref());
        Ok(Self { score: known.flat_score(self.item_labels()), meets_pairs: true, ..self })
    }

    fn redraft(
        &self,
        known: &Known,
        groups: &Groups,
        selection: &Selection,
        monitor: &Monitor,
    ) -> Result<Draft> {
        let (hierarchy, graph) = (&self.hierarchy, &self.hierarchy.graph);
        // A tree that was given without its rows has no neighbours, so there rows can only be moved.
        let affinity = graph.space().is_ok().then(|| graph.mutual_affinity(monitor)).transpose()?;
        monitor.begin("following the guidance", 1)?;
        let mut draft = Draft::new(self, affinity.as_deref());
        // Groups of the graph and topics are never shattered by chance, as the nodes of a tree with small sizes are.
        if !hierarchy.is_automatic() && !hierarchy.is_smoothed() && selection.n_clusters.is_none() {
            gather::gather(&mut draft, hierarchy, known, selection, monitor)?;
        }
        let cells =
            affinity.clone().map(|affinity| Cells::new(&draft.labels, graph.masses(), groups, affinity));
        let typicality = typicalities(&draft, groups, cells.as_ref());
        if let Some(cells) = &cells {
            let pieces = split::split(cells, draft.clusters.len(), groups, &typicality, monitor)?;
            let regions = Regions::new(cells, &pieces, known, &typicality).decide(selection);
            draft.regroup(cells, &pieces, &regions);
        }
        settle::settle(&mut draft, hierarchy, affinity.as_deref(), groups, &typicality, selection);
        Ok(draft)
    }
}

/// For each item, how much a label or a pair on it says about its cluster. It is 0 for noise, and for an item that none names.
fn typicalities(draft: &Draft, groups: &Groups, cells: Option<&Cells>) -> Vec<f32> {
    let typicality = |&(item, _): &(u32, u32)| match draft.is_placed(item as usize) {
        true => cells.map_or(1.0, |cells| cells.typicality(item).max(LEAST_TYPICALITY)) as f32,
        false => 0.0,
    };
    let found: Vec<f32> = groups.members.par_iter().with_min_len(64).map(typicality).collect();
    let mut all = vec![0.0; draft.labels.len()];
    groups.members.iter().zip(found).for_each(|(member, value)| all[member.0 as usize] = value);
    all
}
