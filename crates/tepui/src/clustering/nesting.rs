//! The layers above and below any clusters, from the spanning tree and the condensed tree.

use super::layers::{MOST_FINER, coarser_counts};
use crate::data::{NONE, count_clusters};
use crate::graph::spread_along;
use crate::hierarchy::Hierarchy;
use crate::parallel::tabulate;
use crate::union_find::UnionFind;
use crate::{Monitor, Result};

/// A cluster is divided if its parts, without the largest, have this excess of mass for each unit of its own mass. The
/// chance bumps of a Gaussian of two or more dimensions have less.
const LEAST_EXCESS: f64 = 0.2;

/// Marks a node whose rows lie in several clusters.
const MIXED: i32 = i32::MAX;

impl Hierarchy {
    /// The items' groups in the layers that are finer and coarser than `labels`, each list nearest first.
    pub(super) fn layers_in_tree(&self, labels: &[i32], monitor: &Monitor) -> Result<[Vec<Vec<u32>>; 2]> {
        monitor.begin("layers", 1)?;
        let finer = std::iter::successors(self.divided(labels), |labels| self.divided(labels));
        let finer = finer.take(MOST_FINER).map(bytemuck::cast_vec).collect();
        monitor.check()?;
        Ok([finer, self.joined(labels)])
    }

    /// Joins the clusters by single linkage along the spanning tree.
    fn joined(&self, labels: &[i32]) -> Vec<Vec<u32>> {
        let count = count_clusters(labels);
        // Each cluster is one element, and each noise item another. A set's `cluster` is any that it holds.
        let element = |item: u32| u32::try_from(labels[item as usize]).unwrap_or(count as u32 + item);
        let mut sets = UnionFind::new(count + labels.len());
        let mut cluster = Vec::from_iter((0..count as u32).chain(std::iter::repeat_n(NONE, labels.len())));
        let mut merges = Vec::new();
        for (a, b, height) in self.tree().edges() {
            if let Some((root, gone)) = sets.unite(element(a), element(b)) {
                let (a, b) = (cluster[root as usize], cluster[gone as usize]);
                merges.extend((a.max(b) != NONE).then_some((a, b, height)));
                cluster[root as usize] = a.min(b);
            }
        }
        let heights = Vec::from_iter(merges.iter().rev().map(|merge| merge.2));
        let layer = |left: usize| {
            let mut sets = UnionFind::new(count);
            merges[..count - left].iter().for_each(|&(a, b, _)| _ = sets.unite(a, b));
            let group_of = sets.numbering().0;
            tabulate(labels.len(), |item| group_of.get(labels[item] as usize).copied().unwrap_or(NONE))
        };
        coarser_counts(&heights, count).into_iter().map(layer).collect()
    }

    /// Divides each cluster into the most stable nodes within it, where they stand clearly apart. `None` if none is divided.
    fn divided(&self, labels: &[i32]) -> Option<Vec<i32>> {
        let (tree, count) = (self.condensed(), count_clusters(labels));
        let mut masses = vec![0.0; count];
        for (&label, mass) in labels.iter().zip(self.graph.masses()).filter(|item| *item.0 >= 0) {
            masses[label as usize] += mass;
        }
        // Each cluster keeps its number for its largest part, and the other parts get new ones.
        let (mut part_of_node, mut cluster_of_part) =
            (vec![-1; tree.nodes.len()], Vec::from_iter(0..count as i32));
        for (cluster, mut parts) in (0..).zip(self.stable_parts(labels)) {
            parts.sort_by(|&a, &b| tree.nodes[b].mass.total_cmp(&tree.nodes[a].mass));
            let excess =
                parts.iter().skip(1).map(|&node| tree.nodes[node].stability * tree.nodes[node].birth);
            if excess.sum::<f64>() >= LEAST_EXCESS * masses[cluster as usize] {
                part_of_node[parts[0]] = cluster;
                for &node in &parts[1..] {
                    part_of_node[node] = cluster_of_part.len() as i32;
                    cluster_of_part.push(cluster);
                }
            }
        }
        if cluster_of_part.len() == count {
            return None;
        }
        for node in (0..tree.root()).rev() {
            part_of_node[node] = part_of_node[node].max(part_of_node[tree.nodes[node].parent as usize]);
        }
        let parts = tabulate(labels.len(), |item| part_of_node[tree.exits[item].node as usize]);
        let parts = spread_along(self.tree(), parts);
        Some(tabulate(labels.len(), |item| match cluster_of_part.get(parts[item] as usize) {
            Some(&cluster) if cluster == labels[item] => parts[item],
            _ => labels[item],
        }))
    }

    /// For each cluster, the selection by excess of mass among the nodes within it, other than one that spans it all.
    fn stable_parts(&self, labels: &[i32]) -> Vec<Vec<usize>> {
        let (nodes, children) = (self.condensed().nodes(), self.condensed().children());
        let below = |node: usize| children[node].iter().map(|&child| child as usize);
        let mut best = Vec::<f64>::new();
        for (index, node) in nodes.iter().enumerate() {
            best.push(node.stability.max(below(index).map(|child| best[child]).sum()));
        }
        let parts = |tops: Vec<usize>| {
            let mut pending = if let [only] = tops[..] { below(only).collect() } else { tops };
            let mut parts = Vec::new();
            while let Some(node) = pending.pop() {
                if nodes[node].stability >= best[node] {
                    parts.push(node);
                } else {
                    pending.extend(below(node));
                }
            }
            parts
        };
        self.nodes_within(labels).into_iter().map(parts).collect()
    }

    /// For each cluster, the highest nodes of the condensed tree that hold its rows and no other cluster's.
    pub(super) fn nodes_within(&self, labels: &[i32]) -> Vec<Vec<usize>> {
        let tree = self.condensed();
        let add = |owner: &mut i32, label: i32| {
            *owner = if *owner == label || label.min(*owner) < 0 { label.max(*owner) } else { MIXED };
        };
        let mut owners = vec![-1; tree.nodes.len()];
        tree.exits.iter().zip(labels).for_each(|(exit, &label)| add(&mut owners[exit.node as usize], label));
        for node in 0..tree.root() {
            let owner = owners[node];
            add(&mut owners[tree.nodes[node].parent as usize], owner);
        }
        let mut tops = vec![Vec::new(); count_clusters(labels)];
        for (node, &owner) in owners.iter().enumerate() {
            if owners.get(tree.nodes[node].parent as usize) != Some(&owner) {
                tops.get_mut(owner as usize).into_iter().for_each(|tops| tops.push(node));
            }
        }
        tops
    }
}
