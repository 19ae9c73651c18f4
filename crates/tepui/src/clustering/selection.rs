//! Flat clusters from a hierarchy: by selection, or by a cut.

use std::sync::Arc;

use super::partition::Partition;
use super::result::Clustering;
use crate::data::Guidance;
use crate::error::require;
use crate::graph::footprint::SPREADING_BYTES;
use crate::graph::spread_along;
use crate::hierarchy::Hierarchy;
use crate::parallel::{indices_where, lock, tabulate};
use crate::select::{Known, Scores, Selection, select, topmost};
use crate::{Monitor, Result};

/// The cached clusters of a selection without guidance. It is not a [`Clustering`], which would own the hierarchy that
/// caches it.
struct Unguided {
    selection: Selection,
    partition: Partition,
    assigned: Option<Vec<i32>>,
}

impl Hierarchy {
    /// Selects flat clusters by stability. An [automatic](Self::is_automatic) hierarchy and a given number of clusters take
    /// the groups of the neighbour graph. Labels and pairs guide them as the [criterion](Selection::criterion) says.
    pub fn clusters(
        &self,
        selection: &Selection,
        guidance: Guidance,
        monitor: &Monitor,
    ) -> Result<Clustering> {
        selection.check()?;
        let known = self.graph.known(guidance)?;
        monitor.begin("clusters", 1)?;
        let mut clustering = self.clustering(selection, &known, monitor)?;
        clustering.violated =
            guidance.constraints.map(|pairs| pairs.violated_by(&clustering.labels())).unwrap_or_default();
        Ok(clustering)
    }

    pub(crate) fn clustering(
        &self,
        selection: &Selection,
        known: &Known,
        monitor: &Monitor,
    ) -> Result<Clustering> {
        if known.is_empty() {
            self.unguided(selection, monitor)
        } else if selection.guides_afterwards() {
            self.graph.reserve_per_row(SPREADING_BYTES)?;
            self.unguided(selection, monitor)?.follow(known, selection, monitor)
        } else {
            self.selected(selection, known, monitor)
        }
    }

    /// The last result is kept, since labels and pairs change far more often than the selection does.
    fn unguided(&self, selection: &Selection, monitor: &Monitor) -> Result<Clustering> {
        let kept = lock(&self.unguided).clone();
        let last = kept.as_deref().and_then(|kept| kept.downcast_ref::<Unguided>());
        if let Some(Unguided { partition, assigned, .. }) = last.filter(|last| last.selection == *selection) {
            let plain = Clustering::new(self, partition.clone(), false, &Default::default(), monitor)?;
            return Ok(Clustering { assigned: assigned.clone(), ..plain });
        }
        let clustering = self.selected(selection, &Known::default(), monitor)?;
        let (partition, assigned) = (clustering.partition.clone(), clustering.assigned.clone());
        *lock(&self.unguided) = Some(Arc::new(Unguided { selection: *selection, partition, assigned }));
        Ok(clustering)
    }

    fn selected(&self, selection: &Selection, known: &Known, monitor: &Monitor) -> Result<Clustering> {
        if let Some(smoothed) = &self.smoothed {
            require!(
                selection.epsilon_max.is_none(),
                "cluster_selection_epsilon_max",
                "does not go with smoothing"
            );
            return self.topics(smoothed, selection, known, monitor);
        }
        let (partition, score) = self.build(monitor)?.partition(selection, known, monitor)?;
        Ok(Clustering {
            score,
            ..Clustering::new(self, partition, selection.assign_noise, &known.counts, monitor)?
        })
    }

    /// The clusters of a selection of your own: the given nodes of the [condensed tree](Self::condensed), of which none
    /// may lie within another.
    pub fn clusters_of_nodes(
        &self,
        nodes: &[usize],
        assign_noise: bool,
        monitor: &Monitor,
    ) -> Result<Clustering> {
        let tree = self.build(monitor)?.condensed();
        let mut wanted = vec![false; tree.nodes().len()];
        for &node in nodes {
            require!(node < wanted.len(), "nodes", "are numbered 0 to {}, got {node}", tree.root());
            wanted[node] = true;
        }
        let selected = topmost(tree, &wanted);
        require!(selected.len() == nodes.len(), "nodes", "must differ, and none may lie within another");
        let partition = Partition::of_nodes(tree, &selected, self.graph.masses(), 0.0, self.min_cluster_size);
        Clustering::new(self, partition, assign_noise, &Default::default(), monitor)
    }

    /// The selection, and its score if anything is known.
    pub(crate) fn partition(
        &self,
        selection: &Selection,
        known: &Known,
        monitor: &Monitor,
    ) -> Result<(Partition, Option<f64>)> {
        let wants_nodes = self.automatic.is_none() || selection.epsilon_max.is_some();
        if !known.is_empty() || (wants_nodes && selection.n_clusters.is_none()) {
            return self.select_nodes(selection, known, monitor);
        }
        let wanted = selection.wanted(self.automatic.unwrap_or(self.min_cluster_size));
        Ok(match self.graph.groups(wanted, Some(self.min_samples()), monitor)? {
            Some(groups) => (Partition::of_groups(self, &groups, wanted, selection.epsilon), None),
            None => {
                let allow_single_cluster = selection.allow_single_cluster || selection.n_clusters.is_none();
                self.select_nodes(&Selection { allow_single_cluster, ..*selection }, known, monitor)?
            }
        })
    }

    fn select_nodes(
        &self,
        selection: &Selection,
        known: &Known,
        monitor: &Monitor,
    ) -> Result<(Partition, Option<f64>)> {
        let tree = self.condensed();
        let scores = if known.is_empty() {
            Scores::zero(tree)
        } else if selection.assign_noise {
            // No row will stay noise, so each known row counts in the leaf that it would be assigned to.
            let leaf = |node: u32| if tree.nodes[node as usize].is_leaf { node as i32 } else { -1 };
            let leaves =
                spread_along(self.tree(), tabulate(tree.exits.len(), |item| leaf(tree.exits[item].node)));
            let node_of =
                |item: u32| u32::try_from(leaves[item as usize]).unwrap_or(tree.exits[item as usize].node);
            known.scores(tree, node_of, selection.criterion)
        } else {
            known.scores(tree, |item| tree.exits[item as usize].node, selection.criterion)
        };
        let selected = select(tree, &scores, selection, monitor)?;
        let masses = self.graph.masses();
        let mut partition =
            Partition::of_nodes(tree, &selected, masses, selection.epsilon, self.min_cluster_size);
        // A cluster that is just one pile has no spread, so it takes no new row beyond the pile's own core distance.
        let piles =
            indices_where(masses.len(), |item| self.has_pile_cores && self.cores.reduced[item] == 0.0);
        for pile in piles.into_iter().map(|pile| pile as usize) {
            let cluster = partition.clusters.get_mut(partition.labels[pile] as usize);
            if let Some(cluster) = cluster.filter(|cluster| cluster.size == masses[pile]) {
                cluster.outer_radius =
                    cluster.outer_radius.min(tree.exits[pile].radius.max(selection.epsilon));
            }
        }
        Ok((partition, (!known.is_empty()).then(|| scores.total(tree, &selected))))
    }

    /// The `epsilon` with which this selection gives `count` clusters, or the fewest above that. It is 0 if the selection
    /// has no more than `count` without one.
    pub fn epsilon_for(&self, count: usize, selection: &Selection, monitor: &Monitor) -> Result<f64> {
        require!(count >= 1, "n_clusters", "must be at least 1, got 0");
        let tree = self.build(monitor)?.condensed();
        let mut births = Vec::from_iter(tree.nodes[..tree.root()].iter().map(|node| node.birth));
        births.sort_unstable_by(f64::total_cmp);
        births.dedup();
        let above_all = births.last().map(|highest| 2.0 * highest);
        let between = births.windows(2).map(|pair| pair[0].midpoint(pair[1])).chain(above_all);
        let candidates = Vec::from_iter([0.0].into_iter().chain(between.filter(|own| own.is_finite())));
        let count_at = |&epsilon: &f64| {
            let selection = Selection { epsilon, n_clusters: None, ..*selection };
            select(tree, &Scores::zero(tree), &selection, monitor).map_or(0, |nodes| nodes.len())
        };
        let enough = &candidates[..candidates.partition_point(|own| count_at(own) >= count).max(1)];
        let fewest = count_at(&enough[enough.len() - 1]);
        Ok(enough[enough.partition_point(|own| count_at(own) > fewest)])
    }

    /// The clusters at one radius (DBSCAN*), leaving those below `min_cluster_size` as noise.
    pub fn cut(&self, eps: f64, assign_noise: bool, monitor: &Monitor) -> Result<Clustering> {
        self.cut_keeping(eps, self.min_cluster_size, assign_noise, monitor)
    }

    /// The same with another least size, which may be 1.
    pub fn cut_keeping(
        &self,
        eps: f64,
        min_size: usize,
        assign_noise: bool,
        monitor: &Monitor,
    ) -> Result<Clustering> {
        require!(eps >= 0.0, "eps", "must be at least 0, got {eps}");
        require!(min_size >= 1, "min_cluster_size", "must be at least 1, got 0");
        let partition = Partition::cut(self.build_tree(monitor)?, self.graph.masses(), eps, min_size);
        Clustering::new(self, partition, assign_noise, &Default::default(), monitor)
    }
}
