//! Many values of `min_samples` from one graph (CORE-SG), and what makes that many results usable.

use rayon::prelude::*;

use super::size::Size;
use super::smoothed::SmoothedGraph;
use crate::clustering::Partition;
use crate::compare::{adjusted_rand_index, merit, quality, quality_neighbours, representatives};
use crate::data::{Guidance, PairSample};
use crate::error::require;
use crate::graph::{DensityGraph, NeighbourLists};
use crate::hierarchy::{Hierarchy, check_cluster_size};
use crate::params::parameters;
use crate::select::{Known, Selection};
use crate::{Monitor, Result, memory};

/// The HAI between settings is estimated from this many pairs, which gives an error of about 0.002.
const HAI_PAIRS: usize = 1 << 14;
/// What to sweep over.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct SweepParams {
    /// The values to try, in the order that results come back in.
    pub min_samples: Vec<usize>,
    /// `None` makes it equal to each `min_samples`, but at least 2.
    pub min_cluster_size: Option<usize>,
    /// How each setting's clusters are selected.
    pub selection: Selection,
}

parameters!(SweepParams { min_samples, min_cluster_size, selection });

/// The result of one setting.
#[derive(Debug, Clone, PartialEq)]
pub struct Setting {
    /// The `min_samples` of this setting.
    pub min_samples: usize,
    /// The `min_cluster_size` of this setting.
    pub min_cluster_size: usize,
    /// The cluster of each row, or -1.
    pub labels: Vec<i32>,
    /// The number of clusters.
    pub n_clusters: usize,
    /// The share of the rows that are noise.
    pub noise: f64,
    /// With guidance, the criterion's value. Without, the adjusted Rand index with the clusters of automatic sizes.
    pub score: f64,
}

/// The results of a sweep. Only labels are kept: any setting's hierarchy is quick to take from the graph again.
#[derive(Debug, Clone, PartialEq)]
pub struct Sweep {
    /// One for each `min_samples`, in the order given.
    pub settings: Vec<Setting>,
    /// The hierarchy agreement index of each pair of settings, as a square matrix.
    pub agreement: Vec<f64>,
    /// The places of up to five settings that between them resemble all the others.
    pub representatives: Vec<usize>,
    /// The place of the recommended setting.
    pub best: usize,
}

impl Sweep {
    /// The adjusted Rand index of each pair of settings, as a square matrix, with noise rows as singletons.
    pub fn rand_indices(&self, monitor: &Monitor) -> Result<Vec<f64>> {
        symmetric(self.settings.len(), |a, b| {
            monitor.check()?;
            adjusted_rand_index(&self.settings[a].labels, &self.settings[b].labels)
        })
    }
}

/// Rates the clusters of any hierarchy of one graph.
pub(crate) struct Judge<'a> {
    selection: &'a Selection,
    pub known: Known,
    standard: Standard,
}

/// What rates clusters apart from any guidance.
enum Standard {
    /// The cluster of each row under automatic sizes.
    Automatic(Vec<i32>),
    /// Guidance may want other clusters than those, so beside it only their fit to the neighbour graph counts.
    Fit(std::sync::Arc<NeighbourLists>),
}

pub(crate) struct Verdict {
    pub score: f64,
    pub rank: Rank,
}

/// The merit of a setting, and then its sizes: a tie goes to the larger, which are the more cautious.
pub(crate) type Rank = (f64, usize, usize);

impl<'a> Judge<'a> {
    pub fn new(
        graph: &DensityGraph,
        smoothed: Option<&SmoothedGraph>,
        selection: &'a Selection,
        known: Known,
        monitor: &Monitor,
    ) -> Result<Self> {
        let standard = if known.is_empty() {
            let plain = Selection { n_clusters: selection.n_clusters, ..Selection::default() };
            let hierarchy = match smoothed {
                Some(smoothed) => smoothed.hierarchy(Size::Auto, Size::Auto, monitor)?,
                None => graph.best_hierarchy(Size::Auto, Size::Auto, &plain, Guidance::default(), monitor)?,
            };
            Standard::Automatic(by_row(graph, &hierarchy.clustering(&plain, &known, monitor)?.partition))
        } else {
            Standard::Fit(graph.lists(quality_neighbours(graph.total_mass()), monitor)?)
        };
        Ok(Self { selection, known, standard })
    }

    /// `guided` is the score of the partition's agreement with what is known.
    pub fn rate(&self, hierarchy: &Hierarchy, partition: &Partition, guided: Option<f64>) -> Result<Verdict> {
        let graph = &hierarchy.graph;
        let quality = match &self.standard {
            Standard::Automatic(labels) => adjusted_rand_index(labels, &by_row(graph, partition))?,
            Standard::Fit(lists) => {
                quality(partition, lists, graph.masses(), graph.source().resolution().is_some())
            }
        };
        // A wanted count comes before any score, none of which varies by as much as 4.
        let miss = self.selection.n_clusters.map_or(0, |count| count.abs_diff(partition.clusters.len()));
        let merit = merit(guided, quality) - 4.0 * miss as f64;
        let rank = (merit, hierarchy.min_samples(), hierarchy.min_cluster_size);
        Ok(Verdict { score: guided.unwrap_or(quality), rank })
    }
}

fn by_row(graph: &DensityGraph, partition: &Partition) -> Vec<i32> {
    graph.rows().spread(|item| partition.labels[item], |_| -1, -1)
}

impl SweepParams {
    /// Refuses bad parameters, before any rows are read.
    pub fn check(&self) -> Result<()> {
        require!(!self.min_samples.is_empty(), "min_samples", "must hold at least one value");
        require!(!self.min_samples.contains(&0), "min_samples", "must be at least 1, got 0");
        self.min_cluster_size.map_or(Ok(()), check_cluster_size)?;
        self.selection.check()
    }
}

impl DensityGraph {
    /// Clusters the rows for each `min_samples`, exactly as separate fits would.
    pub fn sweep(&self, params: &SweepParams, guidance: Guidance, monitor: &Monitor) -> Result<Sweep> {
        self.sweep_through(None, params, guidance, monitor)
    }

    pub(super) fn sweep_through(
        &self,
        smoothed: Option<&SmoothedGraph>,
        params: &SweepParams,
        guidance: Guidance,
        monitor: &Monitor,
    ) -> Result<Sweep> {
        params.check()?;
        let count = params.min_samples.len();
        params.min_samples.iter().try_for_each(|&min_samples| self.check_min_samples(min_samples))?;
        memory::reserve(
            4.0 * count as f64 * (self.n_rows() + HAI_PAIRS + 4 * count) as f64,
            "sweep fewer values",
        )?;
        let judge = Judge::new(self, smoothed, &params.selection, self.known(guidance)?, monitor)?;
        let pairs = PairSample::new(self.masses(), HAI_PAIRS);
        let results = self.walk(&params.min_samples, monitor, |level, quiet| {
            let min_cluster_size = params.min_cluster_size.unwrap_or(level.min_samples.max(2));
            let mut hierarchy = Hierarchy::new(self, level, min_cluster_size, quiet)?;
            hierarchy.smoothed = smoothed.map(|own| own.smoothed(level.min_samples, quiet)).transpose()?;
            let clustering = hierarchy.clustering(&params.selection, &judge.known, quiet)?;
            let Verdict { score, rank } = judge.rate(&hierarchy, &clustering.partition, clustering.score)?;
            let (n_clusters, labels) = (clustering.clusters().len(), clustering.labels());
            let noise = labels.iter().filter(|&&label| label < 0).count() as f64 / labels.len() as f64;
            let setting = Setting {
                min_samples: level.min_samples,
                min_cluster_size,
                labels,
                n_clusters,
                noise,
                score,
            };
            Ok((setting, rank, pairs.profile(hierarchy.condensed(), |item| item)))
        })?;
        let agreement =
            symmetric(count, |a, b| monitor.check().map(|()| pairs.agreement(&results[a].2, &results[b].2)))?;
        let best =
            (1..count).fold(0, |best, place| if results[place].1 > results[best].1 { place } else { best });
        let (settings, representatives) =
            (results.into_iter().map(|result| result.0).collect(), representatives(&agreement, count));
        Ok(Sweep { settings, agreement, representatives, best })
    }
}

/// A square matrix with ones on its diagonal, from its lower triangle.
fn symmetric(count: usize, cell: impl Fn(usize, usize) -> Result<f64> + Sync) -> Result<Vec<f64>> {
    let row = |a: usize| (0..a).map(|b| cell(a, b)).collect::<Result<Vec<_>>>();
    let lower: Vec<Vec<f64>> = (0..count).into_par_iter().with_max_len(1).map(row).collect::<Result<_>>()?;
    let cell = |a: usize, b: usize| if a == b { 1.0 } else { lower[a.max(b)][a.min(b)] };
    Ok((0..count * count).map(|at| cell(at / count, at % count)).collect())
}
