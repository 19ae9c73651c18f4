//! From the leaves of the layout to a partition of the rows as given.

use rayon::prelude::*;

use super::borders::{is_torn, settle};
use super::merging::Dendrogram;
use super::{TOPIC_NEIGHBOURS, members};
use crate::clustering::partition::{Cluster, Partition};
use crate::clustering::representatives::exemplars;
use crate::clustering::result::Clustering;
use crate::data::NONE;
use crate::graph::{self, NeighbourLists, Wanted, spread_along};
use crate::hierarchy::{Hierarchy, Smoothed};
use crate::parallel::tabulate;
use crate::select::{Known, Selection, SelectionMethod};
use crate::{Monitor, Result};

/// A group for every item, around those that the layout is sure of.
pub(super) struct Groups {
    pub labels: Vec<i32>,
    /// The items at each group's peaks of density. They reach `min_cluster_size` and never move, so every topic does.
    pinned: Vec<bool>,
}

impl Groups {
    /// The leaves of the layout, of which none splits below `epsilon`.
    pub fn leaves(
        layout: &Hierarchy,
        epsilon: f64,
        lists: &NeighbourLists,
        monitor: &Monitor,
    ) -> Result<Self> {
        let method = SelectionMethod::Leaf;
        let leaves = Selection { method, epsilon, allow_single_cluster: true, ..Selection::default() };
        Self::around(&layout.partition(&leaves, &Known::default(), monitor)?.0, layout, lists, monitor)
    }

    /// Gives the noise of a partition of the layout to its clusters. Without clusters, all stays noise.
    fn around(
        clusters: &Partition,
        layout: &Hierarchy,
        lists: &NeighbourLists,
        monitor: &Monitor,
    ) -> Result<Self> {
        let mut pinned = vec![false; clusters.labels.len()];
        exemplars(clusters, layout.condensed())
            .concat()
            .into_iter()
            .for_each(|item| pinned[item as usize] = true);
        let mut labels = spread_along(layout.tree(), clusters.labels.clone());
        if !clusters.clusters.is_empty() {
            // Only an infinite edge, of too little mass, leaves an item out of reach.
            labels.iter_mut().for_each(|label| *label = (*label).max(0));
            let is_member = tabulate(labels.len(), |item| clusters.labels[item] >= 0);
            labels = settle(labels, &is_member, lists, None, monitor)?;
        }
        Ok(Self { labels, pinned })
    }
}

impl Hierarchy {
    /// The topics of a smoothed fit. If anything is `known`, they are the clusters of the layout that agree best with it.
    pub(in crate::clustering) fn topics(
        &self,
        smoothed: &Smoothed,
        selection: &Selection,
        known: &Known,
        monitor: &Monitor,
    ) -> Result<Clustering> {
        let (layout, lists) = (smoothed.hierarchy(self)?, self.graph.lists(TOPIC_NEIGHBOURS, monitor)?);
        let (groups, score) = if known.is_empty() {
            let Some(layout) = self.fine_enough(layout, selection.n_clusters)? else {
                // The neighbour graph gives any count.
                let partition = self.build(monitor)?.partition(selection, known, monitor)?.0;
                return Clustering::new(self, partition, selection.assign_noise, &known.counts, monitor);
            };
            let leaves = Groups::leaves(&layout, selection.epsilon, &lists, monitor)?;
            (self.merged(leaves, selection, &lists, monitor)?, None)
        } else {
            // The score is that of the selected rows, so they all keep their clusters.
            let (partition, score) = layout.partition(selection, known, monitor)?;
            let pinned = tabulate(partition.labels.len(), |item| partition.labels[item] >= 0);
            (Groups { pinned, ..Groups::around(&partition, &layout, &lists, monitor)? }, score)
        };
        let mut partition = self.without_noise(&groups, &lists)?;
        if selection.assign_noise && groups.labels.contains(&-1) {
            return Ok(Clustering {
                score,
                ..Clustering::new(self, partition, true, &known.counts, monitor)?
            });
        }
        let assigned = selection.assign_noise.then(|| {
            let mut label_of = vec![-1; groups.labels.len()];
            for (&group, &label) in groups.labels.iter().zip(&partition.labels).filter(|item| *item.1 >= 0) {
                label_of[group as usize] = label;
            }
            Vec::from_iter(groups.labels.iter().map(|&group| label_of[group as usize]))
        });
        partition.note_classes(&known.counts, assigned.as_deref());
        Ok(Clustering {
            assigned,
            score,
            ..Clustering::new(self, partition, false, &Default::default(), monitor)?
        })
    }

    /// Lowers an automatic `min_cluster_size` until the layout has a leaf for each topic that is wanted. `None` if it
    /// never has.
    fn fine_enough(&self, mut layout: Hierarchy, wanted: Option<usize>) -> Result<Option<Hierarchy>> {
        let n_leaves =
            |layout: &Hierarchy| layout.condensed().nodes().iter().filter(|node| node.is_leaf).count();
        while self.automatic == Some(0) && layout.min_cluster_size >= 4 && Some(n_leaves(&layout)) < wanted {
            layout = layout.with_min_cluster_size(layout.min_cluster_size / 2)?;
        }
        Ok((Some(n_leaves(&layout)) >= wanted).then_some(layout))
    }

    fn merged(
        &self,
        leaves: Groups,
        selection: &Selection,
        lists: &NeighbourLists,
        monitor: &Monitor,
    ) -> Result<Groups> {
        if selection.method == SelectionMethod::Leaf && selection.max_cluster_size.is_none()
            || leaves.labels.contains(&-1)
        {
            return Ok(leaves);
        }
        let tree = Dendrogram::new(&self.graph, lists, &leaves.labels, None, monitor)?;
        let chooses = selection.n_clusters.is_none() && selection.method == SelectionMethod::Eom;
        // Most embeddings never need these, and the graph keeps them once they are found.
        let valleys = || self.graph.groups(Wanted::default(), None, monitor);
        let count = match selection.n_clusters {
            Some(count) => count,
            None if !chooses => tree.n_leaves,
            // A layout makes clumps of anything, so the rows as given say whether there are groups at all.
            None if self.is_automatic()
                && !self.graph.has_communities(monitor)?
                && valleys()?.is_some_and(|groups| !groups.are_several()) =>
            {
                1
            }
            None => tree.best_count(if selection.allow_single_cluster { 1 } else { 2 }),
        };
        let may_stay_whole =
            chooses && (tree.nodes_at(count)..tree.nodes.len()).any(|node| tree.is_isolated(node));
        let is_whole =
            if may_stay_whole { without_valleys(&tree, &leaves, valleys()?.as_deref()) } else { Vec::new() };
        let mut masses = vec![0.0; tree.nodes.len()];
        leaves.labels.iter().zip(self.graph.masses()).for_each(|(&leaf, mass)| masses[leaf as usize] += mass);
        for (index, node) in tree.nodes.iter().enumerate() {
            masses[index] += node.children.into_iter().flatten().map(|child| masses[child]).sum::<f64>();
        }
        let cover = tree.cover(|node| {
            (node < tree.nodes_at(count) || may_stay_whole && is_whole[node] && tree.is_isolated(node))
                && selection.max_cluster_size.is_none_or(|size| masses[node] <= size as f64)
        });
        let mut kept = Vec::from_iter(cover.iter().copied().filter(|&node| node != NONE));
        kept.sort_unstable();
        kept.dedup();
        let topic_of =
            Vec::from_iter(cover.iter().map(|node| kept.binary_search(node).map_or(-1, |at| at as i32)));
        let mut labels = tabulate(leaves.labels.len(), |item| topic_of[leaves.labels[item] as usize]);
        // Rows that move could take a topic beyond the cap.
        if selection.max_cluster_size.is_none() {
            labels = settle(labels, &leaves.pinned, lists, Some(&self.graph), monitor)?;
        }
        Ok(Groups { labels, ..leaves })
    }

    /// A row is noise if it is torn between topics, or far sparser than the rest of its own.
    fn without_noise(&self, groups: &Groups, lists: &NeighbourLists) -> Result<Partition> {
        /// A pile of equal rows has a core distance of 0, so the distance to this many other items bounds it below.
        const NEAREST: usize = 3;
        let (space, Groups { labels, pinned }) = (self.graph.space()?, groups);
        let radii = tabulate(labels.len(), |item| {
            let near = lists.of(item).iter().take(NEAREST).next_back();
            self.core_distance(item as u32).max(near.map_or(0.0, |&other| space.distance(item as u32, other)))
        });
        let cluster = |items: &Vec<u32>| {
            let mut own = Vec::from_iter(items.iter().map(|&item| radii[item as usize]));
            own.sort_unstable_by(f64::total_cmp);
            let [lower, upper] = [1, 3].map(|quarters| own[own.len() * quarters / 4]);
            // Tukey's far fence. In many dimensions the quartiles nearly meet, and it would cut off ordinary rows.
            let outer_radius = (upper + 3.0 * (upper - lower)).max(1.5 * upper).min(f64::MAX);
            Cluster { outer_radius, inner_radius: lower, ..Cluster::default() }
        };
        let clusters: Vec<Cluster> = members(labels).par_iter().map(cluster).collect();
        let group_of = tabulate(labels.len(), |item| {
            let is_noise =
                |cluster: &Cluster| radii[item] > cluster.outer_radius || is_torn(lists, labels, item);
            match clusters.get(labels[item] as usize) {
                Some(cluster) if pinned[item] || !is_noise(cluster) => labels[item] as u32,
                _ => NONE,
            }
        });
        Ok(Partition::number(group_of, clusters, self.graph.masses(), |_| true))
    }
}

/// For each node, whether no valley of density runs through it. A leaf counts for the group that most of its items are in.
fn without_valleys(tree: &Dendrogram, leaves: &Groups, valleys: Option<&graph::Groups>) -> Vec<bool> {
    const SEVERAL: Option<u32> = Some(NONE);
    let group_of_leaf = |items: &Vec<u32>| {
        let of_item = |&item: &u32| valleys.map_or(0, |groups| groups.of_item[item as usize]);
        let mut groups = Vec::from_iter(items.iter().map(of_item).filter(|&group| group != NONE));
        groups.sort_unstable();
        groups.chunk_by(|a, b| a == b).max_by_key(|alike| alike.len()).map(|alike| alike[0])
    };
    let mut groups = Vec::from_iter(members(&leaves.labels).iter().map(group_of_leaf));
    for [a, b] in tree.nodes.iter().filter_map(|node| node.children) {
        let differ = groups[a].zip(groups[b]).is_some_and(|(a, b)| a != b);
        groups.push(if differ { SEVERAL } else { groups[a].or(groups[b]) });
    }
    groups.into_iter().map(|group| group != SEVERAL).collect()
}
