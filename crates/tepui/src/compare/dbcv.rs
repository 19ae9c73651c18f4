//! Density-based clustering validation (Moulavi et al. 2014), in linear memory.

use rayon::prelude::*;

use crate::data::{Data, Labels, Metric, NONE};
use crate::error::{refuse, require};
use crate::graph::footprint::reserve_fit;
use crate::graph::{Collector, Edge, EngineChoice, Queries, Space, SpanningTree};
use crate::union_find::UnionFind;
use crate::{Monitor, Result};

const LISTED: usize = 8;

/// How well clusters are separated next to how sparse they are inside, from -1 to 1.
#[derive(Debug, Clone, PartialEq)]
pub struct Dbcv {
    /// The clusters' validities, weighted by their share of all rows, noise included.
    pub score: f64,
    /// The validity of each cluster, in ascending order of label.
    pub per_cluster: Vec<f64>,
}

/// A cluster's heaviest inner edge, and its inner items with their reduced core distances.
struct Interior {
    sparseness: f64,
    items: Vec<(u32, f64)>,
}

/// Scores the clusters of `data`. Time is quadratic in the size of each cluster.
pub fn dbcv(data: &Data, clusters: &Labels, metric: Metric, monitor: &Monitor) -> Result<Dbcv> {
    require!(
        metric != Metric::Precomputed,
        "metric",
        "cannot be precomputed for DBCV unless the rows' dimension is given"
    );
    dbcv_in(data.n_columns(), data, clusters, metric, monitor)
}

/// The same where the rows lie in a space of this dimension, which precomputed distances do not show.
pub fn dbcv_in(
    dimension: usize,
    data: &Data,
    clusters: &Labels,
    metric: Metric,
    monitor: &Monitor,
) -> Result<Dbcv> {
    require!(dimension >= 1, "dimension", "must be at least 1, got 0");
    reserve_fit(data, metric, LISTED)?;
    let (mut space, rows) = Space::new(data, metric, LISTED, EngineChoice::Auto, monitor)?;
    // It is the power in the all-points core distance, and no new rows will be read.
    space.n_columns = dimension;
    let counts = rows.class_counts(clusters)?;
    if counts.classes.len() < 2 {
        refuse!("DBCV needs at least two clusters, got {}", counts.classes.len());
    }
    let mut members = vec![Vec::new(); counts.classes.len()];
    counts.entries.iter().for_each(|&(item, cluster, mass)| members[cluster as usize].push((item, mass)));
    monitor.begin("validating", counts.entries.len())?;
    let interior =
        |members: &Vec<_>| monitor.advance(members.len()).and(interior(&space, members, &monitor.quiet()));
    let interiors: Vec<Interior> = members.par_iter().map(interior).collect::<Result<_>>()?;
    let separations = separations(&space, &interiors, monitor)?;
    let validity = |(interior, separation): (&Interior, f64)| {
        let (sparse, apart) = (space.scale.expand(interior.sparseness), space.scale.expand(separation));
        if apart == sparse { 0.0 } else { (apart - sparse) / apart.max(sparse) }
    };
    let per_cluster: Vec<f64> = interiors.iter().zip(separations).map(validity).collect();
    let weighted: f64 = per_cluster.iter().zip(&counts.totals).map(|(validity, size)| validity * size).sum();
    Ok(Dbcv {
        score: weighted / (space.masses().iter().sum::<f64>() + rows.missing.len() as f64),
        per_cluster,
    })
}

fn interior(space: &Space, members: &[(u32, f64)], monitor: &Monitor) -> Result<Interior> {
    let items: Vec<u32> = members.iter().map(|member| member.0).collect();
    let (mut own, originals) = space.subset(&items, LISTED);
    let mass_of = |item: &u32| members[items.partition_point(|other| other < item)].1;
    own.masses = originals.iter().map(mass_of).collect::<Vec<_>>().into();
    let ids: Vec<u32> = (0..own.len() as u32).collect();
    let cores = if own.len() > 1 {
        own.all_points_cores(Queries::Items, &ids, own.scale, monitor)?
    } else {
        vec![0.0]
    };
    let tree = SpanningTree::search(&own, &own.neighbour_lists(LISTED, monitor)?, cores, monitor)?;
    let edges = hung_from_densest(&own, &tree, monitor)?;
    // Equal rows hang from the first of them, which adds to its degree.
    let mut degrees: Vec<f64> = own.masses().iter().map(|mass| (mass - 1.0).max(0.0)).collect();
    edges.iter().flat_map(|edge| [edge.a, edge.b]).for_each(|end| degrees[end as usize] += 1.0);
    let is_inner = |item: u32| degrees[item as usize] >= 2.0;
    // A cluster too small to have inner edges, or inner rows, is judged by all that it has.
    let inner_edge = edges.iter().rfind(|edge| is_inner(edge.a) && is_inner(edge.b));
    let sparseness = inner_edge.or(edges.last()).map_or(0.0, |edge| edge.weight);
    let any_inner = ids.iter().any(|&item| is_inner(item));
    let inner = ids.iter().filter(|&&item| is_inner(item) || !any_inner);
    Ok(Interior {
        sparseness,
        items: inner.map(|&item| (originals[item as usize], tree.cores[item as usize])).collect(),
    })
}

/// The densest item within an item's own core distance.
struct Densest<'a> {
    cores: &'a [f64],
    limit: f64,
    /// Its core distance, its distance and its number.
    best: (f64, f64, u32),
}

impl Collector for Densest<'_> {
    fn limit(&self) -> f64 {
        self.limit
    }

    fn offer(&mut self, item: u32, reduced: f64) {
        if (self.cores[item as usize], reduced, item) < self.best {
            self.best = (self.cores[item as usize], reduced, item);
        }
    }
}

/// DBCV's internal nodes depend on which of many tied minimum spanning trees is taken. Prim's algorithm, which the
/// authors use, tends to make a sparse row a leaf of a dense one. This tree does so too, without depending on the order
/// of the rows: among edges of one weight, those from a row to the densest within its core distance come first.
fn hung_from_densest(space: &Space, tree: &SpanningTree, monitor: &Monitor) -> Result<Vec<Edge>> {
    let (cores, ids) = (&tree.cores, (0..space.len() as u32).collect::<Vec<_>>());
    let start = |id: u32| Densest { cores, limit: cores[id as usize], best: (cores[id as usize], 0.0, NONE) };
    let edge = |id, Densest { best: (_, distance, other), .. }| {
        (other != NONE).then(|| Edge::new(id, other, distance, cores))
    };
    let mut edges: Vec<Edge> =
        space.search(Queries::Items, &ids, monitor, start, edge)?.into_iter().flatten().collect();
    edges.extend(&tree.edges);
    edges.sort_by_key(|edge| edge.weight.to_bits());
    let mut sets = UnionFind::new(space.len());
    edges.retain(|edge| sets.unite(edge.a, edge.b).is_some());
    Ok(edges)
}

/// The least mutual reachability from an item to the inner items of other clusters.
struct Gap<'a> {
    /// The cluster and core distance of each inner item.
    inner: &'a [(u32, f64)],
    own: (u32, f64),
    least: f64,
}

impl Collector for Gap<'_> {
    fn limit(&self) -> f64 {
        if self.least > self.own.1 { self.least } else { 0.0 }
    }

    fn offer(&mut self, item: u32, reduced: f64) {
        let (cluster, core) = self.inner[item as usize];
        if cluster != self.own.0 {
            self.least = self.least.min(reduced.max(core).max(self.own.1));
        }
    }
}

fn separations(space: &Space, interiors: &[Interior], monitor: &Monitor) -> Result<Vec<f64>> {
    let (mut inner, mut least) =
        (vec![(NONE, f64::INFINITY); space.len()], vec![f64::INFINITY; interiors.len()]);
    for (cluster, interior) in (0..).zip(interiors) {
        for &(item, core) in &interior.items {
            let (other, other_core) = std::mem::replace(&mut inner[item as usize], (cluster, core));
            // Equal rows in two clusters are as close as their core distances allow.
            for cluster in [cluster, other].into_iter().filter(|_| other != NONE) {
                least[cluster as usize] = least[cluster as usize].min(core.max(other_core));
            }
        }
    }
    // One item of each cluster searches first, which gives all the others a limit.
    for take in [1, usize::MAX] {
        let mut ids: Vec<u32> =
            interiors.iter().flat_map(|own| own.items.iter().take(take)).map(|item| item.0).collect();
        ids.sort_unstable();
        let start = |id: u32| Gap {
            inner: &inner,
            own: inner[id as usize],
            least: least[inner[id as usize].0 as usize],
        };
        for (cluster, gap) in
            space.search(Queries::Items, &ids, monitor, start, |_, gap| (gap.own.0, gap.least))?
        {
            least[cluster as usize] = least[cluster as usize].min(gap);
        }
    }
    Ok(least)
}
