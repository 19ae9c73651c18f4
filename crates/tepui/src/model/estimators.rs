//! The clusterers: parameters with their defaults, and a `fit` for each.

use super::graph::check_cluster_size;
use super::{Clustering, CoreDistance, DensityGraph, GraphParams, Guidance, Hierarchy, auto};
use crate::compare::quality_neighbours;
use crate::error::require;
use crate::label::Partition;
use crate::neighbours::{Engine, PLAIN_NEIGHBOURS};
use crate::select::Selection;
use crate::spanning::pieces_within;
use crate::{Data, Error, Metric, Monitor, Result};

/// A number of rows, given or left to the data.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Size {
    /// Chosen from a short ladder of values, by the score of the clusters.
    Auto,
    /// This many.
    Fixed(usize),
}

impl From<usize> for Size {
    fn from(rows: usize) -> Self {
        Self::Fixed(rows)
    }
}

impl std::str::FromStr for Size {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        match word.parse() {
            Ok(rows) => Ok(Self::Fixed(rows)),
            Err(_) if word.eq_ignore_ascii_case("auto") => Ok(Self::Auto),
            Err(_) => Err(Error::Parameter {
                name: "a size",
                problem: format!("is a whole number or \"auto\", got {word:?}"),
            }),
        }
    }
}

/// HDBSCAN*, optionally guided by labels or constraints. The defaults are scikit-learn's.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hdbscan {
    /// The fewest rows that make a cluster; 5 by default.
    pub min_cluster_size: Size,
    /// The number of rows, itself included, that a row's core distance reaches. `None` follows `min_cluster_size`.
    pub min_samples: Option<Size>,
    /// Euclidean by default.
    pub metric: Metric,
    /// The k-nearest distance by default.
    pub core_distance: CoreDistance,
    /// How flat clusters are taken from the hierarchy.
    pub selection: Selection,
}

impl Default for Hdbscan {
    fn default() -> Self {
        let (min_samples, metric, core_distance, selection) = Default::default();
        Self { min_cluster_size: Size::Fixed(5), min_samples, metric, core_distance, selection }
    }
}

impl Hdbscan {
    /// Refuses bad parameters, before any rows are read.
    pub fn check(&self) -> Result<()> {
        if let Size::Fixed(size) = self.min_cluster_size {
            check_cluster_size(size)?;
        }
        self.selection.check()?;
        self.graph_params().check()
    }

    pub(super) fn graph_params(&self) -> GraphParams {
        let max_min_samples = match self.min_samples.unwrap_or(self.min_cluster_size) {
            Size::Fixed(min_samples) => min_samples,
            Size::Auto => auto::MIN_SAMPLES[auto::MIN_SAMPLES.len() - 1],
        };
        GraphParams { core_distance: self.core_distance, ..graph_params(self.metric, max_min_samples) }
    }

    /// Clusters the rows.
    pub fn fit(&self, data: &Data, guidance: Guidance, monitor: &Monitor) -> Result<Clustering> {
        self.check()?;
        guidance.check(data.n_rows())?;
        let min_samples = self.min_samples.unwrap_or(self.min_cluster_size);
        let scored =
            if self.min_cluster_size == Size::Auto { quality_neighbours(data.n_rows() as f64) } else { 0 };
        let graph = DensityGraph::prepare(
            data,
            &self.graph_params(),
            scored.max(assigning(self.selection.assign_noise)),
            monitor,
        )?;
        let hierarchy =
            graph.best_hierarchy(min_samples, self.min_cluster_size, &self.selection, guidance, monitor)?;
        hierarchy.clusters(&self.selection, guidance, monitor)
    }
}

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
}

impl Default for Dbscan {
    fn default() -> Self {
        Self { eps: 0.5, min_samples: 5, border: true, assign_noise: false, metric: Metric::default() }
    }
}

impl Dbscan {
    /// Refuses bad parameters, before any rows are read.
    pub fn check(&self) -> Result<()> {
        require!(self.eps > 0.0, "eps", "must be above 0, got {}", self.eps);
        graph_params(self.metric, self.min_samples).check()
    }

    /// Clusters the rows. The core rows are those whose core distance is at most `eps`.
    pub fn fit(&self, data: &Data, monitor: &Monitor) -> Result<Clustering> {
        self.check()?;
        let params = graph_params(self.metric, self.min_samples);
        let graph = DensityGraph::prepare(data, &params, assigning(self.assign_noise), monitor)?;
        let (space, lists, size) = (graph.space(), graph.lists(0, monitor)?, self.min_samples.max(2));
        let (hierarchy, mut partition) = if let Engine::Kd(tree) = &*space.engine {
            let cores = space.core_distances(&lists, self.min_samples, monitor)?.0;
            let limit = space.scale.last_below(self.eps.next_up());
            let pieces = pieces_within(space, tree, &lists, &cores, limit, monitor)?;
            let hierarchy =
                Hierarchy::of_cores(&graph, (cores.into(), space.scale), self.min_samples, size, monitor)?;
            (hierarchy, Partition::of_pieces(pieces, space, self.eps, 1))
        } else {
            // With tiles, the whole tree costs no more than its pieces.
            let hierarchy = graph.hierarchy(self.min_samples, size, monitor)?;
            let partition = Partition::cut(hierarchy.tree(), space, self.eps, 1);
            (hierarchy, partition)
        };
        monitor.begin("clusters", 1)?;
        if self.border {
            partition = partition.with_border(&hierarchy.cores.0, space, &lists, monitor)?;
        }
        let clustering =
            Clustering::new(&hierarchy, partition, self.assign_noise, &Default::default(), monitor)?;
        Ok(Clustering { border: self.border, ..clustering })
    }
}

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
}

impl Default for Optics {
    fn default() -> Self {
        Self {
            min_samples: 5,
            eps: None,
            min_cluster_size: None,
            assign_noise: false,
            metric: Metric::default(),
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
        graph_params(self.metric, self.min_samples).check()
    }

    /// Clusters the rows.
    pub fn fit(&self, data: &Data, monitor: &Monitor) -> Result<Clustering> {
        self.check()?;
        let Self { min_samples, assign_noise, metric, .. } = *self;
        if let (Some(eps), None) = (self.eps, self.min_cluster_size) {
            return Dbscan { eps, min_samples, border: false, assign_noise, metric }.fit(data, monitor);
        }
        let size = self.min_cluster_size.unwrap_or(min_samples.max(2));
        let graph = DensityGraph::prepare(
            data,
            &graph_params(metric, min_samples),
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

pub(super) fn graph_params(metric: Metric, max_min_samples: usize) -> GraphParams {
    GraphParams { metric, max_min_samples, ..GraphParams::default() }
}

/// The neighbours to list from the start, so that assigning noise needs no second search.
pub(super) fn assigning(assign_noise: bool) -> usize {
    if assign_noise { PLAIN_NEIGHBOURS } else { 0 }
}
