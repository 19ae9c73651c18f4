//! The groups of the neighbour graph as clusters of a hierarchy, which gives them strengths and lets new rows join.

use rayon::prelude::*;

use super::partition::{Cluster, Partition};
use crate::data::NONE;
use crate::graph::{Groups, Wanted};
use crate::hierarchy::{CondensedTree, Hierarchy};
use crate::select::{Selection, SelectionMethod};
use crate::union_find::UnionFind;

/// A new row joins a cluster that stands alone up to so many times the radius of its sparsest member.
const MARGIN: f64 = 2.0;

impl Selection {
    /// The groups that this selection asks for, among those of at least `least_mass`.
    pub(crate) fn wanted(&self, least_mass: usize) -> Wanted {
        Wanted {
            count: self.n_clusters,
            least_mass: least_mass as f64,
            most_mass: self.max_cluster_size.map(|size| size as f64),
            leaves: self.method == SelectionMethod::Leaf,
        }
    }
}

impl Partition {
    /// Groups that the tree joins below `epsilon` become one.
    pub fn of_groups(hierarchy: &Hierarchy, groups: &Groups, wanted: Wanted, epsilon: f64) -> Self {
        let (tree, masses) = (hierarchy.condensed(), hierarchy.graph.masses());
        let mut joined = UnionFind::new(groups.separations.len());
        for (a, b, _) in hierarchy.tree().edges().take_while(|edge| edge.2 < epsilon) {
            let [a, b] = [a, b].map(|item| groups.of_item[item as usize]);
            if a.max(b) != NONE {
                joined.unite(a, b);
            }
        }
        let (whole_of, count) = joined.numbering();
        let mut clusters = vec![Cluster::default(); count];
        for (&whole, &separation) in whole_of.iter().zip(&groups.separations) {
            let least = &mut clusters[whole as usize].separation;
            *least = Some(if count == 1 { 0.0 } else { least.unwrap_or(1.0).min(separation) });
        }
        let group_of =
            groups.of_item.iter().map(|&group| whole_of.get(group as usize).copied().unwrap_or(NONE));
        let fits = |mass: f64| {
            mass * (1.0 + 1e-12) >= wanted.least_mass && wanted.most_mass.is_none_or(|most| mass <= most)
        };
        let mut partition = Self::number(group_of.collect(), clusters, masses, fits);
        partition.measure_in(tree);
        partition
    }

    /// Gives each cluster its radii, and the largest node that holds its densest item and no other cluster's.
    fn measure_in(&mut self, tree: &CondensedTree) {
        let exits = tree.exits.iter().zip(&self.labels).filter(|item| *item.1 >= 0);
        let mut members: Vec<(i32, f64, u32)> =
            exits.map(|(exit, &label)| (label, exit.radius, exit.node)).collect();
        members.par_sort_unstable_by_key(|&(label, radius, node)| (label, radius.to_bits(), node));
        let members: Vec<_> = members.chunk_by(|a, b| a.0 == b.0).collect();
        let mut peaks_within = vec![0; tree.nodes.len()];
        members.iter().for_each(|members| peaks_within[members[0].2 as usize] += 1);
        for node in 0..tree.root() {
            peaks_within[tree.nodes[node].parent as usize] += peaks_within[node];
        }
        for (cluster, members) in self.clusters.iter_mut().zip(members) {
            let parent = |&node: &usize| (node < tree.root()).then(|| tree.nodes[node].parent as usize);
            let upwards = std::iter::successors(Some(members[0].2 as usize), parent);
            cluster.node = upwards.take_while(|&node| peaks_within[node] == 1).last();
            let sparsest = members[members.len() - 1].1;
            let birth = cluster.node.map_or(0.0, |node| tree.nodes[node].birth.next_down());
            cluster.outer_radius = birth.min(MARGIN * sparsest).max(sparsest).min(f64::MAX);
            cluster.inner_radius = members[members.len() / 4].1;
        }
    }
}
