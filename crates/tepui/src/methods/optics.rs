//! OPTICS (Ankerst et al. 1999), under mutual reachability as in Campello et al. 2015.

use crate::clustering::{Clustering, assigning};
use crate::data::{Data, Guidance, Metric};
use crate::graph::{DensityGraph, GraphParams, Neighbors};
use crate::hierarchy::check_cluster_size;
use crate::methods::dbscan::Dbscan;
use crate::params::parameters;
use crate::select::Selection;
use crate::{Monitor, Result};

/// OPTICS under mutual reachability. The ordering and the plot come from [`Hierarchy::ordering`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Optics {
    /// The number of rows, itself included, that a row's core distance reaches; 5 by default.
    pub min_samples: usize,
    /// The height at which the plot is cut into flat clusters. `None` takes its most stable valleys.
    pub eps: Option<f64>,
    /// The fewest rows that make a cluster. `None` is `min_samples` for valleys, and no limit for a cut.
    pub min_cluster_size: Option<usize>,
    /// Gives each noise row a cluster through the neighbour graph.
    pub assign_noise: bool,
    /// Euclidean by default.
    pub metric: Metric,
    /// Exact by default.
    pub neighbors: Neighbors,
}

parameters!(Optics { min_samples, eps, min_cluster_size, assign_noise, metric, neighbors });

impl Default for Optics {
    fn default() -> Self {
        Self {
            min_samples: 5,
            eps: None,
            min_cluster_size: None,
            assign_noise: false,
            metric: Metric::default(),
            neighbors: Neighbors::default(),
        }
    }
}

impl Optics {
    /// Refuses bad parameters, before any rows are read.
    pub fn check(&self) -> Result<()> {
        if let Some(eps) = self.eps {
            Dbscan { eps, ..Dbscan::default() }.check()?;
        }
        self.min_cluster_size.map_or(Ok(()), check_cluster_size)?;
        GraphParams::new(self.metric, self.min_samples).check()
    }

    /// Clusters the rows.
    pub fn fit(&self, data: &Data, monitor: &Monitor) -> Result<Clustering> {
        self.check()?;
        let Self { min_samples, assign_noise, metric, neighbors, .. } = *self;
        if let (Some(eps), None) = (self.eps, self.min_cluster_size) {
            return Dbscan { eps, min_samples, border: false, assign_noise, metric, neighbors }
                .fit(data, monitor);
        }
        let size = self.min_cluster_size.unwrap_or(min_samples.max(2));
        let graph = DensityGraph::search(
            data,
            &GraphParams::new(metric, min_samples).searching(neighbors),
            assigning(assign_noise),
            monitor,
        )?;
        let hierarchy = graph.hierarchy(min_samples, size, monitor)?;
        match self.eps {
            Some(eps) => hierarchy.cut(eps, assign_noise, monitor),
            None => hierarchy.clusters(
                &Selection { assign_noise, ..Selection::default() },
                Guidance::default(),
                monitor,
            ),
        }
    }
}
