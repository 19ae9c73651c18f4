//! Giving noise a cluster through the neighbour graph.

use rayon::prelude::*;

use super::partition::Partition;
use crate::graph::{Affinity, Leaders, NOBODY, PLAIN_NEIGHBOURS, SpanningTree, leaders_among, spread_along};
use crate::parallel::{RUN, indices_where, tabulate};
use crate::{Monitor, Result};

const ROUNDS: usize = 32;

/// Diffuses the clusters into the noise, and returns a label for every item that anything connects to one.
pub(crate) fn diffuse_into_noise(
    partition: &Partition,
    graph: &Affinity,
    tree: &SpanningTree,
    monitor: &Monitor,
) -> Result<Vec<i32>> {
    let mut leaders: Vec<Leaders> = tabulate(graph.len(), |item| match partition.labels[item] {
        -1 => [NOBODY; 2],
        // A large cluster has more border to push from, so each of its rows pushes less.
        label => [(label, 1.0 / partition.clusters[label as usize].size.sqrt()), NOBODY],
    });
    let noise = indices_where(graph.len(), |item| partition.labels[item] == -1);
    let mut next = Vec::new();
    for _ in 0..ROUNDS {
        let step = |totals: &mut Vec<(i32, f64)>, &item: &u32| {
            leaders_among(graph.of(item as usize).iter().copied(), &leaders, totals)
        };
        noise.par_iter().with_min_len(RUN / 8).map_init(Vec::new, step).collect_into_vec(&mut next);
        noise.iter().zip(&next).for_each(|(&item, &updated)| leaders[item as usize] = updated);
        monitor.check()?;
    }
    Ok(spread_along(tree, tabulate(graph.len(), |item| leaders[item][0].0)))
}

/// The neighbours to list from the start, so that assigning noise needs no second search.
pub(crate) fn assigning(assign_noise: bool) -> usize {
    if assign_noise { PLAIN_NEIGHBOURS } else { 0 }
}
