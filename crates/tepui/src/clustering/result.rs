//! Flat clusters, with one stored selection behind labels, strengths and predictions alike.

use std::sync::OnceLock;

use super::assign::diffuse_into_noise;
use super::layers::ItemLayers;
use super::partition::{Cluster, Partition};
use super::representatives::{centroids, exemplars, medoids};
use crate::data::{ClassCounts, Constraints, NONE};
use crate::graph::footprint::ASSIGNING_BYTES;
use crate::graph::{PLAIN_NEIGHBOURS, Placement, UNUSUAL};
use crate::hierarchy::{Hierarchy, Icicle, IcicleParams};
use crate::{Monitor, Result};

/// A flat clustering of the rows. Clusters are numbered from the largest down, and noise is -1.
#[derive(Debug, Clone)]
pub struct Clustering {
    pub(crate) hierarchy: Hierarchy,
    pub(crate) partition: Partition,
    /// The items' labels once noise is assigned, if it was.
    pub(crate) assigned: Option<Vec<i32>>,
    /// Whether a row too sparse to be a core row may still join, as in DBSCAN.
    pub(crate) border: bool,
    pub(crate) score: Option<f64>,
    pub(crate) violated: Constraints,
    /// Derived from the labels on first use.
    pub(crate) layers: OnceLock<ItemLayers>,
    /// Whether the automatic criterion guided it, which meets every pair that can be met.
    pub(crate) meets_pairs: bool,
}

impl Clustering {
    pub(crate) fn new(
        hierarchy: &Hierarchy,
        mut partition: Partition,
        assign_noise: bool,
        counts: &ClassCounts,
        monitor: &Monitor,
    ) -> Result<Self> {
        let mut assigned = None;
        if assign_noise && !partition.clusters.is_empty() {
            let lists = hierarchy.graph.lists(PLAIN_NEIGHBOURS, monitor)?;
            let tree = hierarchy.build_tree(monitor)?;
            hierarchy.graph.reserve_per_item(ASSIGNING_BYTES)?;
            monitor.begin("assigning noise", 1)?;
            let graph = hierarchy.graph.source().affinity(&hierarchy.graph, &lists)?;
            assigned = Some(diffuse_into_noise(&partition, &graph, tree, monitor)?);
        }
        partition.note_classes(counts, assigned.as_deref());
        let (hierarchy, violated) = (hierarchy.clone(), Constraints::default());
        Ok(Self {
            hierarchy,
            partition,
            assigned,
            border: false,
            score: None,
            violated,
            layers: OnceLock::new(),
            meets_pairs: false,
        })
    }

    /// The hierarchy that the clusters were taken from.
    pub fn hierarchy(&self) -> &Hierarchy {
        &self.hierarchy
    }

    /// The clusters, by label.
    pub fn clusters(&self) -> &[Cluster] {
        &self.partition.clusters
    }

    /// The cluster of each row, or -1.
    pub fn labels(&self) -> Vec<i32> {
        self.hierarchy.by_row(|at| self.label(at), -1)
    }

    /// The cluster of each item, after noise is assigned if it is.
    pub(crate) fn item_labels(&self) -> &[i32] {
        self.assigned.as_deref().unwrap_or(&self.partition.labels)
    }

    /// How firmly each row is in its cluster, from 0 to 1. It is 0 for noise, assigned or not.
    pub fn probabilities(&self) -> Vec<f64> {
        let strength = self.strength();
        self.hierarchy.by_row(strength, 0.0)
    }

    /// The criterion's value for these clusters, from 0 to 1, if labels or pairs guided them.
    pub fn score(&self) -> Option<f64> {
        self.score
    }

    /// The given pairs that the clusters do not satisfy.
    pub fn violated(&self) -> &Constraints {
        &self.violated
    }

    /// For each cluster, the rows at its peaks of density.
    pub fn exemplars(&self) -> Vec<Vec<usize>> {
        let mut cluster_of = vec![NONE; self.partition.labels.len()];
        for (cluster, items) in (0..).zip(exemplars(&self.partition, self.hierarchy.condensed())) {
            items.into_iter().for_each(|item| cluster_of[item as usize] = cluster);
        }
        let mut rows = vec![Vec::new(); self.clusters().len()];
        for (row, &item) in self.hierarchy.graph.item_of_row().iter().enumerate().filter(|row| *row.1 != NONE)
        {
            rows.get_mut(cluster_of[item as usize] as usize).into_iter().for_each(|rows| rows.push(row));
        }
        rows
    }

    /// Each cluster's mean row, weighted by strength, one after the other. Under cosine and correlation it
    /// is the mean of unit rows.
    pub fn centroids(&self) -> Result<Vec<f64>> {
        centroids(&self.partition, self.hierarchy.graph.space()?, self.weight())
    }

    /// For each cluster, the row with the least sum of distances to the others, weighted by strength. It is
    /// exact up to 2,048 distinct rows, and found by sampling beyond.
    pub fn medoids(&self, monitor: &Monitor) -> Result<Vec<usize>> {
        let graph = &self.hierarchy.graph;
        let first_rows = self.hierarchy.first_rows();
        let medoids = medoids(&self.partition, graph.space()?, self.weight(), monitor)?;
        Ok(medoids.into_iter().map(|item| first_rows[item as usize] as usize).collect())
    }

    /// Lays out the condensed tree with these clusters marked. The clusters of a cut are not nodes, and get no mark.
    pub fn icicles(&self, params: &IcicleParams) -> Result<Vec<Icicle>> {
        let nodes =
            self.clusters().iter().enumerate().filter_map(|(label, cluster)| Some((label, cluster.node?)));
        self.hierarchy.icicles_marking(nodes, params)
    }

    fn weight(&self) -> impl Fn(u32) -> f64 + Sync {
        let (strength, masses) = (self.strength(), self.hierarchy.graph.masses());
        move |item| masses[item as usize] * strength(Placement::on(item)).max(f64::MIN_POSITIVE)
    }

    /// The novelty beyond which a new row is noise, unless the rows set [their own](crate::Data::with_max_novelty).
    /// A cut has none, since its radius already says how far out a row may be.
    pub fn max_novelty(&self) -> f64 {
        match (self.hierarchy.is_smoothed(), self.is_cut() && self.assigned.is_none()) {
            (true, _) => UNUSUAL,
            (false, false) => self.hierarchy.graph.max_novelty(),
            (false, true) => 1.0,
        }
    }

    #[inline]
    fn admits(&self, at: Placement) -> bool {
        // No model's limit is lower than this, which spares most rows a look at all the clusters.
        at.novelty <= UNUSUAL || (at.novelty <= 1.0 && at.novelty <= self.max_novelty())
    }

    fn is_cut(&self) -> bool {
        let is_selected = |cluster: &Cluster| cluster.node.is_some() || cluster.separation.is_some();
        // Guidance may have split or joined every cluster that was selected.
        !self.clusters().iter().any(is_selected) && (!self.meets_pairs || self.hierarchy.is_smoothed())
    }

    /// The cluster of the row's host, if the row joins the tree within that cluster's outer radius and is not too
    /// novel.
    #[inline]
    pub(crate) fn cluster_at(&self, at: Placement) -> Option<usize> {
        let label = usize::try_from(*self.partition.labels.get(at.host as usize)?)
            .ok()
            .filter(|_| self.admits(at))?;
        (if self.border { at.reachability } else { at.radius() }
            <= self.partition.clusters[label].outer_radius)
            .then_some(label)
    }

    #[inline]
    pub(crate) fn label(&self, at: Placement) -> i32 {
        match &self.assigned {
            Some(labels) => labels.get(at.host as usize).copied().filter(|_| self.admits(at)).unwrap_or(-1),
            None => self.cluster_at(at).map_or(-1, |label| label as i32),
        }
    }

    /// The radius at which a row becomes noise. In a cut, that is where it stops being a core row.
    pub(crate) fn exit_radius(&self) -> impl Fn(Placement) -> f64 + Sync + Send {
        let condensed = (!self.is_cut()).then(|| self.hierarchy.condensed());
        move |at| match (at.host, condensed) {
            (NONE, _) => f64::INFINITY,
            _ if !self.admits(at) => f64::INFINITY,
            (host, Some(tree)) => at.radius().max(tree.exits[host as usize].radius),
            (host, None) => at.radius().max(self.hierarchy.core_distance(host)),
        }
    }

    pub(crate) fn strength(&self) -> impl Fn(Placement) -> f64 + Sync + Send {
        let exit_radius = self.exit_radius();
        move |at| {
            self.cluster_at(at).map_or(0.0, |label| self.partition.clusters[label].strength(exit_radius(at)))
        }
    }
}
