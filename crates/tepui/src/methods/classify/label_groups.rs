//! The two clusterers that grow their groups from labels.

use super::estimator::{Classifier, MIN_SAMPLES, Weighting, check_some_labels};
use super::purity::Purity;
use super::result::{Classification, Rule};
use super::table::{ClassTable, doubt};
use super::weighting::check_weighting;
use crate::clustering::{Cluster, Clustering, Partition, assigning};
use crate::data::{Data, Labels, Metric};
use crate::error::require;
use crate::graph::footprint::SPREADING_BYTES;
use crate::graph::{DensityGraph, GraphParams};
use crate::params::parameters;
use crate::{Monitor, Result};

/// SSDBSCAN++: each largest group whose labelled rows all have one class takes that class. The rest is noise.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ssdbscan {
    /// The rows, itself included, that a row's core distance reaches; 4 by default.
    pub min_samples: usize,
    /// Gives each noise row a group, and so a class, through the neighbour graph.
    pub assign_noise: bool,
    /// Euclidean by default.
    pub metric: Metric,
}

parameters!(Ssdbscan { min_samples, assign_noise, metric });

impl Default for Ssdbscan {
    fn default() -> Self {
        Self { min_samples: MIN_SAMPLES, assign_noise: false, metric: Metric::default() }
    }
}

impl Ssdbscan {
    /// Refuses bad parameters, before any rows are read.
    pub fn check(&self) -> Result<()> {
        GraphParams::new(self.metric, self.min_samples).check()
    }

    /// Finds the classes, and the [groups](Classification::groups); one class can own several.
    pub fn fit(&self, data: &Data, labels: &Labels, monitor: &Monitor) -> Result<Classification> {
        check_some_labels(labels, data.n_rows())?;
        let params = GraphParams::new(self.metric, self.min_samples);
        let graph = DensityGraph::prepare(data, &params, assigning(self.assign_noise), monitor)?;
        let (counts, masses) = (graph.known_classes(labels)?, graph.masses());
        let hierarchy = graph.hierarchy(self.min_samples, self.min_samples.max(2), monitor)?;
        let purity = Purity::new(hierarchy.tree(), &counts, masses);
        let widest = hierarchy.tree().heaviest();
        let cluster = |ends_at: f64| Cluster {
            outer_radius: ends_at.next_down().clamp(0.0, widest),
            inner_radius: ends_at,
            ..Cluster::default()
        };
        let clusters = purity.groups.iter().map(|group| cluster(group.ends_at)).collect();
        let partition = Partition::number(purity.group_of.clone(), clusters, masses, |_| true);
        let mut class_of_group = vec![0; partition.clusters.len()];
        for (&label, &group) in partition.labels.iter().zip(&purity.group_of).filter(|item| *item.0 >= 0) {
            class_of_group[label as usize] = purity.groups[group as usize].class as usize;
        }
        let groups = Clustering::new(&hierarchy, partition, self.assign_noise, &counts, monitor)?;
        let mut table = ClassTable::zeros(masses.len(), counts.classes.len())?;
        table.update(|item, row| {
            if let Ok(label) = usize::try_from(groups.item_labels()[item]) {
                row[class_of_group[label]] = 1.0;
                doubt(row, purity.margin(item).max(1e-3) as f32);
            }
        });
        table.pin(&counts);
        Classification::new(&graph, labels, counts, table, Rule::Groups, Some(groups), monitor)
    }
}

/// HISSCLU: label expansion under pairwise weighting, and its k-clustering.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hissclu {
    /// The rows, itself included, that a row's core distance reaches, and the fewest in a group; 4 by default.
    pub min_samples: usize,
    /// The largest weight; 10 by default.
    pub rho: f64,
    /// How sharply weights peak at a border; 5 by default.
    pub xi: f64,
    /// Groups are cut at this share of the largest reachability; 0.2 by default.
    pub cut: f64,
    /// Gives each noise row a group through the neighbour graph.
    pub assign_noise: bool,
    /// Euclidean by default.
    pub metric: Metric,
}

parameters!(Hissclu { min_samples, rho, xi, cut, assign_noise, metric });

impl Default for Hissclu {
    fn default() -> Self {
        Self {
            min_samples: MIN_SAMPLES,
            rho: 10.0,
            xi: 5.0,
            cut: 0.2,
            assign_noise: false,
            metric: Metric::default(),
        }
    }
}

impl Hissclu {
    /// Refuses bad parameters, before any rows are read.
    pub fn check(&self) -> Result<()> {
        require!(self.cut > 0.0 && self.cut <= 1.0, "cut", "must be above 0 and at most 1, got {}", self.cut);
        check_weighting(self.rho, self.xi)?;
        GraphParams::new(self.metric, self.min_samples).check()
    }

    /// Finds the classes, and the [groups](Classification::groups) of the k-clustering.
    pub fn fit(&self, data: &Data, labels: &Labels, monitor: &Monitor) -> Result<Classification> {
        let Self { min_samples, rho, xi, cut, assign_noise, metric } = *self;
        self.check()?;
        check_some_labels(labels, data.n_rows())?;
        let graph = DensityGraph::prepare(
            data,
            &GraphParams::new(metric, min_samples),
            assigning(assign_noise),
            monitor,
        )?;
        let counts = graph.known_classes(labels)?;
        let classifier =
            Classifier { min_samples, weighting: Weighting::Pairwise, rho, xi, ..Classifier::default() };
        graph.reserve_per_row(SPREADING_BYTES)?;
        let (table, hierarchy) = graph.expand(&classifier, &counts, monitor)?;
        let widest = hierarchy.tree().heaviest();
        let partition =
            Partition::cut(hierarchy.tree(), graph.masses(), cut * widest, hierarchy.min_cluster_size);
        let groups = Clustering::new(&hierarchy, partition, assign_noise, &counts, monitor)?;
        Classification::new(&graph, labels, counts, table, Rule::Tree(hierarchy), Some(groups), monitor)
    }
}
