//! The layers above and below the topics of a smoothed fit.

use std::collections::BTreeMap;

use super::TOPIC_NEIGHBOURS;
use super::merging::Dendrogram;
use super::selection::Groups;
use crate::clustering::layers::{coarser_counts, finer_counts};
use crate::data::count_clusters;
use crate::data::{NONE, mass_suffices};
use crate::graph::NeighbourLists;
use crate::hierarchy::{Hierarchy, Smoothed};
use crate::parallel::tabulate;
use crate::{Monitor, Result};

impl Hierarchy {
    /// The items' groups in the layers that are finer and coarser than `topics`, each list nearest first. The merging is
    /// done again from the topics as they now are, since rows have moved, and guidance may have joined or split some.
    pub(in crate::clustering) fn layers_of_topics(
        &self,
        smoothed: &Smoothed,
        topics: &[i32],
        monitor: &Monitor,
    ) -> Result<[Vec<Vec<u32>>; 2]> {
        let (layout, lists) = (smoothed.hierarchy(self)?, self.graph.lists(TOPIC_NEIGHBOURS, monitor)?);
        let n_topics = count_clusters(topics);
        if n_topics == 0 || n_topics == 1 && self.is_automatic() {
            return Ok(Default::default());
        }
        let leaves = Groups::leaves(&layout, 0.0, &lists, monitor)?.labels;
        let (parts, topic_of_part) = parts(&layout, topics, n_topics, &leaves, &lists);
        let tree = Dendrogram::new(&self.graph, &lists, &parts, Some(&topic_of_part), monitor)?;
        let merges = &tree.nodes[tree.n_leaves..];
        let heights = Vec::from_iter(merges.iter().rev().map(|node| 1.0 / node.affinity));
        let layer = |count: usize| {
            let cover = tree.cover(|node| node < tree.nodes_at(count));
            tabulate(parts.len(), |item| cover.get(parts[item] as usize).copied().unwrap_or(NONE))
        };
        let counts = [finer_counts(&heights, n_topics), coarser_counts(&heights, n_topics)];
        Ok(counts.map(|counts| counts.into_iter().map(layer).collect()))
    }
}

/// Divides each topic by the leaves, into parts of at least `min_cluster_size`. Returns each item's part, and each part's
/// topic. An item of a smaller remnant joins the nearest part of its topic.
fn parts(
    layout: &Hierarchy,
    topics: &[i32],
    n_topics: usize,
    leaves: &[i32],
    lists: &NeighbourLists,
) -> (Vec<i32>, Vec<i32>) {
    let mut masses = BTreeMap::<(i32, i32), f64>::new();
    for (item, mass) in layout.graph.masses().iter().enumerate().filter(|item| topics[item.0] >= 0) {
        *masses.entry((topics[item], leaves[item])).or_default() += mass;
    }
    masses.retain(|_, &mut mass| mass_suffices(mass, layout.min_cluster_size));
    let keys = Vec::from_iter(masses.keys().copied());
    let mut topic_of_part = Vec::from_iter(keys.iter().map(|key| key.0));
    // Leaves are numbered from the largest down, so a topic's first part is among its largest.
    let first_part = |topic: i32| {
        let first = keys.partition_point(|key| key.0 < topic);
        if keys.get(first).is_some_and(|key| key.0 == topic) {
            return first;
        }
        topic_of_part.push(topic);
        topic_of_part.len() - 1
    };
    let first_parts = Vec::from_iter((0..n_topics as i32).map(first_part));
    let own_part = |item: usize| keys.binary_search(&(topics[item], leaves[item])).ok();
    let parts = tabulate(topics.len(), |item| {
        let Some(&first) = first_parts.get(topics[item] as usize) else { return -1 };
        let near = lists.of(item).iter().take(TOPIC_NEIGHBOURS).map(|&other| other as usize);
        let mut alike = [item].into_iter().chain(near).filter(|&other| topics[other] == topics[item]);
        alike.find_map(own_part).unwrap_or(first) as i32
    });
    (parts, topic_of_part)
}
