//! The parameters of the classifiers, and their fit.

use super::auto::Pooled;
use super::blend::{BLEND_MIN_SAMPLES, BLEND_NEIGHBOURS, Blender, blend};
use super::expansion::expand;
use super::harmonic::{BASELINE_NEIGHBOURS, MutualGraph, diffusion, gfhf, rmgt};
use super::purity::Purity;
use super::result::{Classification, Rule};
use super::suggest::suggest;
use super::table::ClassTable;
use super::weighting::{LabelWeights, check_weighting};
use crate::data::{ClassCounts, Data, Labels, Metric, NONE, check_labels};
use crate::error::{refuse, require};
use crate::graph::footprint::SPREADING_BYTES;
use crate::graph::{Affinity, CoreDistance, DensityGraph, GraphParams, Level, Neighbors, PLAIN_NEIGHBOURS};
use crate::hierarchy::Hierarchy;
use crate::params::{choices, parameters};
use crate::{Error, Monitor, Result};

/// The paper's value for all of its methods.
pub(crate) const MIN_SAMPLES: usize = 4;

choices! {
    /// How labels spread.
    Method as "method" {
        /// The graph and the features, weighed and calibrated by held-out labels.
        #[default]
        Auto = "auto",
        /// Diffusion over each row's ten nearest.
        Diffusion = "diffusion",
        /// Expansion along the spanning tree.
        Expansion = "expansion",
        /// Gaussian fields and harmonic functions.
        Gfhf = "gfhf",
        /// Robust multi-class graph transduction.
        Rmgt = "rmgt",
        /// The Laplacian support vector machine. It is dense, and takes at most 4,000 distinct rows.
        Lapsvm = "lapsvm",
    }
}

choices! {
    /// Which distances are stretched towards the borders between classes before labels expand.
    Weighting as "weighting" {
        /// None.
        #[default]
        None = "none",
        /// The edges of the unweighted tree.
        Tree = "tree",
        /// All distances, before the tree is found.
        Pairwise = "pairwise",
    }
}

/// Gives every row a class from a few labelled ones.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Classifier {
    /// [`Method::Auto`] by default.
    pub method: Method,
    /// For expansion: the rows, itself included, that a row's core distance reaches; 4 by default.
    pub min_samples: usize,
    /// For expansion: the k-nearest distance by default.
    pub core_distance: CoreDistance,
    /// For expansion: none by default.
    pub weighting: Weighting,
    /// The largest weight; 50 by default.
    pub rho: f64,
    /// How sharply weights peak at a border; 5 by default.
    pub xi: f64,
    /// Euclidean by default.
    pub metric: Metric,
    /// [`Neighbors::Auto`] by default.
    pub neighbors: Neighbors,
}

parameters!(Classifier { method, min_samples, core_distance, weighting, rho, xi, metric, neighbors });

impl Default for Classifier {
    fn default() -> Self {
        let (method, core_distance, weighting, metric) = Default::default();
        Self {
            method,
            min_samples: MIN_SAMPLES,
            core_distance,
            weighting,
            rho: 50.0,
            xi: 5.0,
            metric,
            neighbors: Neighbors::Auto,
        }
    }
}

impl Classifier {
    /// Classifies the rows.
    pub fn fit(&self, data: &Data, labels: &Labels, monitor: &Monitor) -> Result<Classification> {
        self.check()?;
        check_some_labels(labels, data.n_rows())?;
        let (min_samples, neighbours) = match self.method {
            Method::Expansion => (self.min_samples, 0),
            Method::Auto | Method::Diffusion => (BLEND_MIN_SAMPLES, BLEND_NEIGHBOURS),
            Method::Gfhf | Method::Rmgt | Method::Lapsvm => (BLEND_MIN_SAMPLES, BASELINE_NEIGHBOURS),
        };
        let params =
            GraphParams { core_distance: self.core_distance, ..GraphParams::new(self.metric, min_samples) };
        DensityGraph::search(data, &params.searching(self.neighbors), neighbours, monitor)?
            .classify(self, labels, monitor)
    }

    /// Refuses bad parameters, before any rows are read.
    pub fn check(&self) -> Result<()> {
        self.check_spreading()?;
        require!(
            self.core_distance == CoreDistance::Knn || self.method == Method::Expansion,
            "core_distance",
            "only applies to method=\"expansion\""
        );
        GraphParams { core_distance: self.core_distance, ..GraphParams::new(self.metric, self.min_samples) }
            .check()
    }

    /// The parameters that a fitted graph leaves open.
    fn check_spreading(&self) -> Result<()> {
        let unweighted = self.weighting == Weighting::None;
        require!(
            unweighted || self.method == Method::Expansion,
            "weighting",
            "only applies to method=\"expansion\""
        );
        require!(self.min_samples >= 1, "min_samples", "must be at least 1, got 0");
        check_weighting(self.rho, self.xi)
    }
}

impl DensityGraph {
    /// Classifies the rows. The metric and the kind of core distance are the graph's, not the classifier's.
    pub fn classify(
        &self,
        classifier: &Classifier,
        labels: &Labels,
        monitor: &Monitor,
    ) -> Result<Classification> {
        classifier.check_spreading()?;
        self.reserve_per_row(SPREADING_BYTES)?;
        let (space, counts) = (self.space()?, self.known_classes(labels)?);
        let mutual = || self.lists(BASELINE_NEIGHBOURS, monitor).map(|lists| MutualGraph::new(space, &lists));
        let table = match classifier.method {
            Method::Expansion => {
                let (table, hierarchy) = self.expand(classifier, &counts, monitor)?;
                return Classification::new(
                    self,
                    labels,
                    counts,
                    table,
                    Rule::Tree(hierarchy),
                    None,
                    monitor,
                );
            }
            Method::Auto => {
                let pooled = Pooled::new(self, &counts, monitor)?;
                let (table, rule) = (pooled.table(space, &counts)?, Rule::Pooled(Box::new(pooled)));
                return Classification::new(self, labels, counts, table, rule, None, monitor);
            }
            Method::Diffusion => {
                let graph = Affinity::plain(space, &*self.lists(PLAIN_NEIGHBOURS, monitor)?);
                diffusion(&graph, &counts, monitor)?
            }
            Method::Gfhf => gfhf(&mutual()?, &counts, monitor)?,
            Method::Rmgt => rmgt(&mutual()?, &counts, monitor)?,
            #[cfg(feature = "linalg")]
            Method::Lapsvm => {
                super::lapsvm::check_lapsvm_size(space.len())?;
                super::lapsvm::lapsvm(space, &mutual()?, &counts, monitor)?
            }
            #[cfg(not(feature = "linalg"))]
            Method::Lapsvm => refuse!("method \"lapsvm\" needs tepui's feature \"linalg\""),
        };
        Classification::new(self, labels, counts, table, Rule::Neighbours, None, monitor)
    }

    /// Up to `count` unlabelled rows that are most worth labelling next, best first. They lie where the
    /// classes are unsure, and in groups that have no label. `labels` may hold none at all.
    pub fn suggest(&self, labels: &Labels, count: usize, monitor: &Monitor) -> Result<Vec<usize>> {
        self.reserve_per_row(SPREADING_BYTES)?;
        let counts = self.rows().class_counts(labels)?;
        let beliefs =
            || Ok::<_, Error>(blend(&Blender::of_graph(self, &counts, monitor)?, &counts, monitor)?.table);
        let beliefs = (counts.classes.len() > 1).then(beliefs).transpose()?;
        let graph = self.mutual_affinity(monitor)?;
        let labelled: Vec<u32> = counts.by_item().map(|entries| entries[0].0).collect();
        let picks = suggest(self.space()?, &graph, &labelled, beliefs.as_ref(), count, monitor)?;
        let first_rows = self.rows().first_rows(self.n_items());
        let rows = picks.into_iter().map(|item| first_rows[item as usize]);
        Ok(rows.filter(|&row| row != NONE).map(|row| row as usize).collect())
    }

    pub(crate) fn known_classes(&self, labels: &Labels) -> Result<ClassCounts> {
        check_some_labels(labels, self.n_rows())?;
        let counts = self.rows().class_counts(labels)?;
        if counts.entries.is_empty() {
            refuse!(
                "every labelled row has a missing value or a weight of 0, so there is nothing to learn from"
            );
        }
        Ok(counts)
    }

    /// Expands the labels, and returns with their table the hierarchy that new rows are placed in.
    pub(crate) fn expand(
        &self,
        classifier: &Classifier,
        counts: &ClassCounts,
        monitor: &Monitor,
    ) -> Result<(ClassTable, Hierarchy)> {
        let (space, Classifier { min_samples, weighting, rho, xi, .. }) = (self.space()?, *classifier);
        self.check_min_samples(min_samples)?;
        if weighting == Weighting::Pairwise && self.source().resolution().is_some() {
            refuse!("pairwise weighting needs the distances of rows, and bubbles do not keep them");
        }
        let weights = || LabelWeights::new(space, &counts.majorities(), rho, xi, monitor);
        let level = if weighting == Weighting::Pairwise {
            let stretched = weights()?.stretch(space);
            let lists = stretched.neighbour_lists(self.lists(0, monitor)?.width(), monitor)?;
            Level::search(&stretched, &lists, min_samples, self.params().core_distance, monitor)?
        } else {
            self.level(min_samples, monitor)?
        };
        let weights = (weighting == Weighting::Tree).then(weights).transpose()?;
        let reweighted = weights.map(|weights| level.tree.reweighted(|a, b| weights.of(a, b)));
        let tree = reweighted.as_ref().unwrap_or(&level.tree);
        let table = expand(tree, counts, &Purity::new(tree, counts, space.masses()), monitor)?;
        Ok((table, Hierarchy::new(self, &level, min_samples.max(2), monitor)?))
    }
}

pub(crate) fn check_some_labels(labels: &Labels, n_rows: usize) -> Result<()> {
    check_labels(labels, n_rows)?;
    if labels.iter().all(|&class| class < 0) {
        refuse!("no row is labelled; classification needs at least one known class");
    }
    Ok(())
}
