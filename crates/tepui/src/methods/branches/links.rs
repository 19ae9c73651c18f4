//! The edges within each cluster that its hierarchy of centrality is built from.

use super::detector::BranchGraph;
use crate::hierarchy::Hierarchy;
use crate::{Monitor, Result};

/// The items of a hierarchy, each with its cluster, or -1, and its centrality.
pub(super) struct Members<'a> {
    pub hierarchy: &'a Hierarchy,
    pub labels: &'a [i32],
    pub n_clusters: usize,
    pub centralities: &'a [f64],
}

impl Members<'_> {
    /// Edges between items that hold a minimum spanning tree of each cluster's graph, where an edge weighs the larger
    /// centrality of its ends.
    pub fn links(&self, graph: BranchGraph, monitor: &Monitor) -> Result<Vec<(u32, u32)>> {
        let tree = self.hierarchy.build_tree(monitor)?.edges();
        let spanning = tree.filter(|edge| self.are_together(edge.0, edge.1) && edge.2.is_finite());
        let mut links = Vec::from_iter(spanning.clone().map(|edge| (edge.0, edge.1)));
        match graph {
            BranchGraph::Core => {
                // The `hdbscan` package counts a row among the `min_samples` neighbours of this graph, though not in
                // its core distance.
                let count = self.hierarchy.min_samples().saturating_sub(2);
                let lists = self.hierarchy.graph().lists(count, monitor)?;
                for item in 0..self.labels.len() as u32 {
                    let near = lists.of(item as usize).iter().take(count);
                    links.extend(
                        near.filter(|&&other| self.are_together(item, other)).map(|&other| (item, other)),
                    );
                }
            }
            BranchGraph::Full => {
                let mut radii = vec![0.0; self.n_clusters];
                spanning.for_each(|(item, _, weight)| radii[self.labels[item as usize] as usize] = weight);
                links.extend(self.within(&radii, monitor)?);
            }
        }
        Ok(links)
    }

    fn are_together(&self, a: u32, b: u32) -> bool {
        self.labels[a as usize] >= 0 && self.labels[a as usize] == self.labels[b as usize]
    }

    fn is_further_out(&self, other: u32, item: u32) -> bool {
        let rank = |item: u32| (self.centralities[item as usize], item);
        self.are_together(item, other) && rank(other) < rank(item)
    }

    /// All pairs within a cluster's radius can be quadratic in number, but few of them matter. An edge to an item further
    /// out weighs the least that any edge of an item can, so following such edges gathers the items into basins, each around
    /// one tip. An item then needs only one edge to each other basin that it meets.
    fn within(&self, radii: &[f64], monitor: &Monitor) -> Result<Vec<(u32, u32)>> {
        let (graph, radius) =
            (self.hierarchy.graph(), |item: u32| radii[self.labels[item as usize] as usize]);
        let (space, lists) = (graph.space()?, graph.lists(0, monitor)?);
        let items = Vec::from_iter((0..space.len() as u32).filter(|&item| self.labels[item as usize] >= 0));
        let mut inwards = items.clone();
        inwards.sort_by(|&a, &b| self.centralities[a as usize].total_cmp(&self.centralities[b as usize]));
        let (mut tips, mut links) = (Vec::from_iter(0..space.len() as u32), Vec::new());
        for item in inwards {
            let outer = lists.of(item as usize).iter().find(|&&other| self.is_further_out(other, item));
            if let Some(&outer) = outer.filter(|&&outer| space.distance(item, outer) <= radius(item)) {
                tips[item as usize] = tips[outer as usize];
                links.push((item, outer));
            }
        }
        let meet = |met: &mut Vec<(u32, u32)>, item: u32, other: u32| {
            let tip = tips[other as usize];
            if tip != tips[item as usize]
                && self.is_further_out(other, item)
                && let Err(place) = met.binary_search_by_key(&tip, |known| known.0)
            {
                met.insert(place, (tip, other));
            }
        };
        let met = space.fold_within(&items, radius, meet, monitor)?;
        links.extend(
            items.iter().zip(met).flat_map(|(&item, met)| met.into_iter().map(move |own| (item, own.1))),
        );
        Ok(links)
    }
}
