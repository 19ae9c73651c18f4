//! DBSCAN (Ester et al. 1996), and DBSCAN* without border rows (Campello et al. 2015).

use crate::clustering::{Clustering, Partition, assigning};
use crate::data::{Data, Metric};
use crate::error::require;
use crate::graph::{CoreDistances, DensityGraph, GraphParams, Neighbors};
use crate::hierarchy::Hierarchy;
use crate::params::parameters;
use crate::{Monitor, Result};

/// DBSCAN, in memory that does not grow with `eps`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Dbscan {
    /// The radius of a row's neighbourhood; 0.5 by default.
    pub eps: f64,
    /// The rows, itself included, that a core row has within `eps`; 5 by default.
    pub min_samples: usize,
    /// Whether a row within `eps` of a core row joins the one that reaches it most cheaply. `false` gives DBSCAN*.
    pub border: bool,
    /// Gives each noise row a cluster through the neighbour graph.
    pub assign_noise: bool,
    /// Euclidean by default.
    pub metric: Metric,
    /// Exact by default.
    pub neighbors: Neighbors,
}

parameters!(Dbscan { eps, min_samples, border, assign_noise, metric, neighbors });

impl Default for Dbscan {
    fn default() -> Self {
        let (metric, neighbors) = Default::default();
        Self { eps: 0.5, min_samples: 5, border: true, assign_noise: false, metric, neighbors }
    }
}

impl Dbscan {
    /// Refuses bad parameters, before any rows are read.
    pub fn check(&self) -> Result<()> {
        require!(self.eps > 0.0, "eps", "must be above 0, got {}", self.eps);
        GraphParams::new(self.metric, self.min_samples).check()
    }

    /// Clusters the rows. The core rows are those whose core distance is at most `eps`.
    pub fn fit(&self, data: &Data, monitor: &Monitor) -> Result<Clustering> {
        self.check()?;
        let params = GraphParams::new(self.metric, self.min_samples).searching(self.neighbors);
        let graph = DensityGraph::search(data, &params, assigning(self.assign_noise), monitor)?;
        let (space, lists, size) = (graph.space()?, graph.lists(0, monitor)?, self.min_samples.max(2));
        let (hierarchy, mut partition) = if space.finds_pieces_directly() {
            let cores = space.core_distances(&lists, self.min_samples, monitor)?.0;
            let limit = space.scale.last_below(self.eps.next_up());
            let pieces = space.pieces_within(&lists, &cores, limit, monitor)?;
            let cores =
                CoreDistances { min_samples: self.min_samples, reduced: cores.into(), scale: space.scale };
            let hierarchy = Hierarchy::of_cores(&graph, cores, size, monitor)?;
            (hierarchy, Partition::of_pieces(pieces, graph.masses(), self.eps, 1))
        } else {
            let hierarchy = graph.hierarchy(self.min_samples, size, monitor)?;
            let partition = Partition::cut(hierarchy.tree(), graph.masses(), self.eps, 1);
            (hierarchy, partition)
        };
        monitor.begin("clusters", 1)?;
        if self.border {
            partition = partition.with_border(&hierarchy.cores.reduced, space, &lists, monitor)?;
        }
        let clustering =
            Clustering::new(&hierarchy, partition, self.assign_noise, &Default::default(), monitor)?;
        Ok(Clustering { border: self.border, ..clustering })
    }
}
