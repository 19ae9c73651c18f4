//! The rows at the borders of groups, which go where their neighbours are.

use rayon::prelude::*;

use super::centres::{Centres, squared_distance};
use super::{arcs, members};
use crate::data::count_clusters;
use crate::graph::{DensityGraph, NeighbourLists};
use crate::parallel::RUN;
use crate::simd::vectorized;
use crate::{Monitor, Result};

/// Nearly every row that moves at all has moved by then.
const ROUNDS: usize = 3;
/// The weight of a squared distance to a group's mean, in units of the variance between the groups, next to the logarithm
/// of its votes. In those units the means count most among diffuse topics, where neighbours are least sure.
const PULL: f64 = 0.6;

/// Moves each item that is not `pinned` to the best group among its neighbours'. Every group needs a pinned item, and
/// every item a group. The groups' means take part if `graph` is given.
pub(super) fn settle(
    mut labels: Vec<i32>,
    pinned: &[bool],
    lists: &NeighbourLists,
    graph: Option<&DensityGraph>,
    monitor: &Monitor,
) -> Result<Vec<i32>> {
    let mut centres = graph.and_then(|graph| Centres::new(graph, &members(&labels)));
    for _ in 0..ROUNDS {
        let mut sizes = vec![0.0_f64; count_clusters(&labels)];
        labels.iter().for_each(|&label| sizes[label as usize] += 1.0);
        let best = |(votes, row): &mut (Vec<(i32, f64)>, Vec<f64>), item: usize| {
            if pinned[item] {
                return labels[item];
            }
            if let Some(only) = unanimous_vote(lists, &labels, item) {
                return only;
            }
            count_votes(lists, &labels, item, votes);
            if let Some(centres) = &centres {
                row.resize(centres.rows.dim, 0.0);
                vectorized!(_ => centres.rows.read_row(item, row));
            }
            let score = |&(label, weight): &(i32, f64)| {
                let distance = centres.as_ref().map_or(0.0, |centres| {
                    squared_distance(row, &centres.means[label as usize]) / centres.between
                        * labels.len() as f64
                });
                // A large group has more border to push from, so each of its rows pushes less.
                (libm::log(weight / sizes[label as usize].sqrt()) - PULL * distance, label)
            };
            votes.iter().map(score).max_by(|a, b| a.0.total_cmp(&b.0)).map_or(labels[item], |best| best.1)
        };
        let moved: Vec<i32> = (0..labels.len())
            .into_par_iter()
            .with_min_len(RUN / 8)
            .map_init(Default::default, best)
            .collect();
        centres = centres.and_then(|centres| centres.moved(&labels, &moved));
        labels = moved;
        monitor.check()?;
    }
    Ok(labels)
}

/// The group of all the item's neighbours, if they share one. Most do, and this is far quicker than a count.
fn unanimous_vote(lists: &NeighbourLists, labels: &[i32], item: usize) -> Option<i32> {
    let first = labels[*lists.of(item).first()? as usize];
    arcs(lists, item).fold(true, |all, arc| all & (labels[arc.0] == first)).then_some(first)
}

fn count_votes(lists: &NeighbourLists, labels: &[i32], item: usize, votes: &mut Vec<(i32, f64)>) {
    votes.clear();
    for (other, weight) in arcs(lists, item) {
        match votes.iter_mut().find(|vote| vote.0 == labels[other]) {
            Some(vote) => vote.1 += weight,
            None => votes.push((labels[other], weight)),
        }
    }
}

/// Whether no group has a third of the item's votes, so that it lies between several.
pub(super) fn is_torn(lists: &NeighbourLists, labels: &[i32], item: usize) -> bool {
    let (own, all) = arcs(lists, item).fold((0.0, 0.0), |(own, all), (other, weight)| {
        (own + if labels[other] == labels[item] { weight } else { 0.0 }, all + weight)
    });
    // Most items have the majority in their own group, which spares the count.
    if 2.0 * own > all {
        return false;
    }
    let mut votes = Vec::new();
    count_votes(lists, labels, item, &mut votes);
    let total: f64 = votes.iter().map(|vote| vote.1).sum();
    votes.iter().all(|vote| 3.0 * vote.1 < total)
}
