//! A flat clustering of the items.

use rayon::prelude::*;

use crate::arithmetic::weighted_quantile;
use crate::data::{ClassCounts, NONE, mass_suffices};
use crate::hierarchy::CondensedTree;
use crate::parallel::{RUN, tabulate};

/// One flat cluster. Its label is its place in the list, which runs from the largest to the smallest.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Cluster {
    /// Its node in the condensed tree, if it was selected from there. A group of the neighbour graph has the node
    /// that is most like it, if there is one, and a cluster of a cut has none. Nor has one that guidance split or joined.
    pub node: Option<usize>,
    /// The number, or total weight, of its rows, before any noise is assigned.
    pub size: f64,
    /// A new row joins it at any radius up to this one.
    pub outer_radius: f64,
    /// Rows that are still in it at this radius have strength 1.
    pub inner_radius: f64,
    /// How clearly it stands apart, from 0 to 1. For a group of the neighbour graph, it is the share by which its
    /// strongest tie to another is weaker than any cut within the two. For a node, it is the share of its density that
    /// lies above that of its birth. A cluster that is alone has 0, and one of a cut or of density peaks has none.
    pub separation: Option<f64>,
    /// The classes of its labelled rows with their counts, commonest first. Empty if the cluster is new.
    pub classes: Vec<(i32, f64)>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Partition {
    /// For each item; -1 is noise.
    pub labels: Vec<i32>,
    pub clusters: Vec<Cluster>,
}

impl Partition {
    /// Numbers groups by decreasing size, then by their first item. `group_of` gives a place in `groups`,
    /// or `NONE`. Groups that are empty, or that `keep` rejects, become noise.
    pub fn number(
        group_of: Vec<u32>,
        groups: Vec<Cluster>,
        masses: &[f64],
        keep: impl Fn(f64) -> bool,
    ) -> Self {
        let mut tally = vec![(0.0, NONE); groups.len()];
        let mut item = 0;
        for run in group_of.chunk_by(|a, b| a == b) {
            if let Some((size, first)) = tally.get_mut(run[0] as usize) {
                *size += masses[item..item + run.len()].iter().sum::<f64>();
                *first = (*first).min(item as u32);
            }
            item += run.len();
        }
        let mut order: Vec<usize> =
            (0..groups.len()).filter(|&at| tally[at].1 != NONE && keep(tally[at].0)).collect();
        order.sort_unstable_by(|&a, &b| tally[b].0.total_cmp(&tally[a].0).then(tally[a].1.cmp(&tally[b].1)));
        let mut label_of = vec![-1; groups.len()];
        order.iter().zip(0..).for_each(|(&group, label)| label_of[group] = label);
        let mut labels: Vec<i32> = bytemuck::cast_vec(group_of);
        let rename = |label: &mut i32| *label = label_of.get(*label as u32 as usize).copied().unwrap_or(-1);
        labels.par_iter_mut().with_min_len(RUN).for_each(rename);
        let clusters =
            order.iter().map(|&group| Cluster { size: tally[group].0, ..groups[group].clone() }).collect();
        Self { labels, clusters }
    }

    /// A selected cluster takes every row that it had at birth.
    pub fn of_nodes(
        tree: &CondensedTree,
        selected: &[u32],
        masses: &[f64],
        epsilon: f64,
        min_size: usize,
    ) -> Self {
        let mut group_of_node = vec![NONE; tree.nodes.len()];
        selected.iter().zip(0..).for_each(|(&node, group)| group_of_node[node as usize] = group);
        for node in (0..tree.root()).rev() {
            group_of_node[node] = group_of_node[node].min(group_of_node[tree.nodes[node].parent as usize]);
        }
        let whole = selected == [tree.root() as u32];
        let fence = if whole { root_fence(tree, masses, epsilon).min(f64::MAX) } else { f64::INFINITY };
        let cluster = |&index: &u32| {
            let node = &tree.nodes[index as usize];
            let excess = node.stability / (node.stability + node.mass / node.birth);
            let outer_radius = if whole { fence } else { node.birth.next_down() };
            Cluster {
                node: Some(index as usize),
                separation: Some(if whole || excess.is_nan() { 0.0 } else { excess }),
                outer_radius,
                inner_radius: node.death,
                ..Cluster::default()
            }
        };
        let group_of = tabulate(masses.len(), |item| match tree.exits[item] {
            exit if exit.radius <= fence => group_of_node[exit.node as usize],
            _ => NONE,
        });
        let enough = |size| !whole || mass_suffices(size, min_size);
        Self::number(group_of, selected.iter().map(cluster).collect(), masses, enough)
    }

    /// Records each cluster's known classes, going by the `assigned` labels if there are any.
    pub fn note_classes(&mut self, counts: &ClassCounts, assigned: Option<&[i32]>) {
        let labels = assigned.unwrap_or(&self.labels);
        for &(item, class, mass) in &counts.entries {
            if let Ok(label) = usize::try_from(labels[item as usize]) {
                self.clusters[label].classes.push((counts.classes[class as usize], mass));
            }
        }
        for Cluster { classes, .. } in &mut self.clusters {
            classes.sort_by_key(|class| class.0);
            classes.dedup_by(|later, first| (later.0 == first.0).then(|| first.1 += later.1).is_some());
            classes.sort_by(|a, b| b.1.total_cmp(&a.1));
        }
    }
}

impl Cluster {
    /// The strength of a member that becomes noise at `radius`.
    #[inline]
    pub(crate) fn strength(&self, radius: f64) -> f64 {
        if radius <= self.inner_radius { 1.0 } else { self.inner_radius / radius }
    }
}

/// The root has no birth to bound it, so it ends at epsilon or, without one, at Tukey's far fence of the
/// radii at which rows leave it. It always holds the rows that stay to its end.
fn root_fence(tree: &CondensedTree, masses: &[f64], epsilon: f64) -> f64 {
    let death = tree.nodes[tree.root()].death;
    if epsilon > 0.0 {
        return epsilon.max(death);
    }
    let mut radii: Vec<(f64, f64)> =
        tree.exits.iter().zip(masses).map(|(exit, &mass)| (exit.radius, mass)).collect();
    radii.par_sort_unstable_by_key(|entry| (entry.0.to_bits(), entry.1.to_bits()));
    let mass = tree.nodes[tree.root()].mass;
    let [lower, upper] = [0.25, 0.75].map(|share| weighted_quantile(&radii, share * mass).unwrap_or(death));
    (upper + 3.0 * (upper - lower)).max(death)
}
