//! The parameters of OPTICS, and its fit.

use std::ops::RangeInclusive;

use super::plot::walk;
use super::xi::Xi;
use crate::clustering::{Cluster, Clustering, Partition, assigning};
use crate::data::{Data, Guidance, Metric, NONE};
use crate::error::require;
use crate::graph::{DensityGraph, GraphParams, Neighbors};
use crate::hierarchy::{Hierarchy, Ordering, check_cluster_size};
use crate::methods::dbscan::Dbscan;
use crate::params::{choices, parameters};
use crate::select::Selection;
use crate::{Monitor, Result};

choices! {
    /// Which reachability OPTICS plots, and how it takes flat clusters from the plot.
    ClusterMethod as "cluster_method" {
        /// scikit-learn's plot, and the smallest valleys between its steep slopes. Both depend on the order of the rows.
        #[default]
        Xi = "xi",
        /// scikit-learn's plot, cut at `eps`.
        Dbscan = "dbscan",
        /// The plot of mutual reachability, which does not depend on the order of the rows. The clusters are its most
        /// stable valleys, or a cut at `eps`.
        Mutual = "mutual",
    }
}

/// OPTICS. The ordering and the plot come from [`plot`](Self::plot).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Optics {
    /// The number of rows, itself included, that a row's core distance reaches; 5 by default.
    pub min_samples: usize,
    /// `None`, the default, is xi, or mutual if `eps` is given without `max_eps`.
    pub cluster_method: Option<ClusterMethod>,
    /// The height at which the plot is cut into flat clusters.
    pub eps: Option<f64>,
    /// Rows are not reached from further than this; infinite by default. It does not apply to the mutual method.
    pub max_eps: f64,
    /// The least share by which a steep step changes the reachability; 0.05 by default.
    pub xi: f64,
    /// Whether a cluster of the xi method loses last rows that were reached from outside it; on by default.
    pub predecessor_correction: bool,
    /// The fewest rows that make a cluster. `None` is `min_samples` for valleys, and no limit for a cut.
    pub min_cluster_size: Option<usize>,
    /// Gives each noise row a cluster through the neighbour graph.
    pub assign_noise: bool,
    /// Euclidean by default.
    pub metric: Metric,
    /// Exact by default.
    pub neighbors: Neighbors,
}

parameters!(Optics {
    min_samples,
    cluster_method,
    eps,
    max_eps,
    xi,
    predecessor_correction,
    min_cluster_size,
    assign_noise,
    metric,
    neighbors
});

impl Default for Optics {
    fn default() -> Self {
        Self {
            min_samples: 5,
            cluster_method: None,
            eps: None,
            max_eps: f64::INFINITY,
            xi: 0.05,
            predecessor_correction: true,
            min_cluster_size: None,
            assign_noise: false,
            metric: Metric::default(),
            neighbors: Neighbors::default(),
        }
    }
}

impl Optics {
    /// The method in effect.
    pub fn method(&self) -> ClusterMethod {
        self.cluster_method.unwrap_or(if self.eps.is_some() && self.max_eps.is_infinite() {
            ClusterMethod::Mutual
        } else {
            ClusterMethod::Xi
        })
    }

    /// Refuses bad parameters, before any rows are read.
    pub fn check(&self) -> Result<()> {
        let Self { max_eps, xi, .. } = *self;
        require!(max_eps >= 0.0, "max_eps", "must be at least 0, got {max_eps}");
        require!((0.0..=1.0).contains(&xi), "xi", "must be from 0 to 1, got {xi}");
        if let Some(eps) = self.eps {
            Dbscan { eps, ..Dbscan::default() }.check()?;
            require!(eps <= max_eps, "eps", "must be at most max_eps, which is {max_eps}, got {eps}");
        }
        let is_unlimited =
            self.method() != ClusterMethod::Mutual || self.eps.is_some() || max_eps.is_infinite();
        require!(
            is_unlimited,
            "max_eps",
            "does not apply to the stable valleys of cluster_method=\"mutual\""
        );
        self.min_cluster_size.map_or(Ok(()), check_cluster_size)?;
        GraphParams::new(self.metric, self.min_samples).check()
    }

    /// Clusters the rows. Under the xi and dbscan methods, clusters are numbered in the order of the plot.
    pub fn fit(&self, data: &Data, monitor: &Monitor) -> Result<Clustering> {
        self.check()?;
        let Self { min_samples, assign_noise, metric, neighbors, .. } = *self;
        if let (ClusterMethod::Mutual, Some(eps), None) = (self.method(), self.eps, self.min_cluster_size) {
            return Dbscan { eps, min_samples, border: false, assign_noise, metric, neighbors }
                .fit(data, monitor);
        }
        let params = GraphParams::new(metric, min_samples).searching(neighbors);
        let neighbours = params.core_neighbours().max(assigning(assign_noise));
        let graph = DensityGraph::search(data, &params, neighbours, monitor)?;
        let mut hierarchy = graph.hierarchy(min_samples, self.least_size(), monitor)?;
        match (self.method(), self.eps) {
            (ClusterMethod::Mutual, Some(eps)) => hierarchy.cut(eps, assign_noise, monitor),
            (ClusterMethod::Mutual, None) => hierarchy.clusters(
                &Selection { assign_noise, ..Selection::default() },
                Guidance::default(),
                monitor,
            ),
            _ => {
                monitor.begin("ordering", 1)?;
                let plot = self.plot(&hierarchy, monitor)?;
                let partition = self.partition(&hierarchy, &plot);
                hierarchy.optics_plot = Some((self.max_eps, plot.into()));
                let clustering =
                    Clustering::new(&hierarchy, partition, assign_noise, &Default::default(), monitor)?;
                Ok(Clustering { border: true, ..clustering })
            }
        }
    }

    /// The ordering and the reachability plot, from the hierarchy of a fit with these parameters. A fit by the xi or
    /// the dbscan method keeps its plot, so that this only copies it.
    pub fn plot(&self, hierarchy: &Hierarchy, monitor: &Monitor) -> Result<Ordering> {
        match self.method() {
            ClusterMethod::Mutual => Ok(hierarchy.build(monitor)?.ordering()),
            ClusterMethod::Xi | ClusterMethod::Dbscan => match &hierarchy.optics_plot {
                Some((max_eps, plot)) if *max_eps == self.max_eps => Ok(Ordering::clone(plot)),
                _ => walk(hierarchy, self.max_eps, monitor),
            },
        }
    }

    /// All the valleys between steep slopes of a plot, as places in its ordering. Each comes before those that hold it.
    pub fn valleys(&self, plot: &Ordering) -> Vec<RangeInclusive<usize>> {
        let Self { xi: steepness, min_samples: patience, predecessor_correction, .. } = *self;
        Xi { steepness, patience, min_cluster_size: self.least_size(), predecessor_correction }.clusters(plot)
    }

    fn least_size(&self) -> usize {
        self.min_cluster_size.unwrap_or(self.min_samples.max(2))
    }

    /// The flat clusters, as places in the ordering, each with the radius within which a new row joins it.
    fn flat(&self, hierarchy: &Hierarchy, plot: &Ordering) -> Vec<(RangeInclusive<usize>, f64)> {
        let height = |place: usize| plot.reachability[plot.rows[place] as usize];
        let mut flat: Vec<(RangeInclusive<usize>, f64)> = Vec::new();
        if self.method() == ClusterMethod::Xi {
            for valley in self.valleys(plot) {
                if flat.last().is_none_or(|last| last.0.end() < valley.start()) {
                    let within = valley.clone().skip(1).map(height).filter(|height| height.is_finite());
                    flat.push((valley, within.fold(0.0, f64::max)));
                }
            }
            return flat;
        }
        let (eps, item_of_row) =
            (self.eps.unwrap_or(self.max_eps).min(f64::MAX), hierarchy.graph.item_of_row());
        for (place, item) in plot.rows.iter().map(|&row| item_of_row[row as usize]).enumerate() {
            match flat.last_mut() {
                Some(last) if height(place) <= eps => last.0 = *last.0.start()..=place,
                _ if item != NONE && hierarchy.core_distance(item) <= eps => flat.push((place..=place, eps)),
                _ => {}
            }
        }
        flat.retain(|own| self.min_cluster_size.is_none_or(|size| own.0.clone().count() >= size));
        flat
    }

    /// Equal rows are one item, which is in the first cluster that holds any of them.
    fn partition(&self, hierarchy: &Hierarchy, plot: &Ordering) -> Partition {
        let (masses, item_of_row) = (hierarchy.graph.masses(), hierarchy.graph.item_of_row());
        let mut partition = Partition { labels: vec![-1; masses.len()], clusters: Vec::new() };
        for (places, radius) in self.flat(hierarchy, plot) {
            let mut size = 0.0;
            for item in plot.rows[places].iter().map(|&row| item_of_row[row as usize] as usize) {
                if partition.labels.get(item) == Some(&-1) {
                    partition.labels[item] = partition.clusters.len() as i32;
                    size += masses[item];
                }
            }
            let cluster = Cluster { size, outer_radius: radius, inner_radius: radius, ..Cluster::default() };
            partition.clusters.extend((size > 0.0).then_some(cluster));
        }
        partition
    }
}
