//! The rows at the borders of groups, which go where their neighbours are.

use rayon::prelude::*;

use super::centres::{Centres, squared_distance};
use super::{arcs, members};
use crate::graph::{DensityGraph, NeighbourLists};
use crate::parallel::RUN;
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
    for _ in 0..ROUNDS {
        let groups = members(&labels);
        let centres = graph.and_then(|graph| Centres::new(graph, &groups));
        let best = |(votes, row): &mut (Vec<(i32, f64)>, Vec<f64>), item: usize| {
            if pinned[item] {
                return labels[item];
            }
            count_votes(lists, &labels, item, votes);
            if let [(only, _)] = votes[..] {
                return only;
            }
            if let Some(centres) = &centres {
                row.resize(centres.rows.dim, 0.0);
                centres.rows.read_row(item, row);
            }
            let score = |&(label, weight): &(i32, f64)| {
                let distance = centres.as_ref().map_or(0.0, |centres| {
                    squared_distance(row, &centres.means[label as usize]) / centres.between
                        * labels.len() as f64
                });
                // A large group has more border to push from, so each of its rows pushes less.
                let size = groups[label as usize].len() as f64;
                (libm::log(weight / size.sqrt()) - PULL * distance, label)
            };
            votes.iter().map(score).max_by(|a, b| a.0.total_cmp(&b.0)).map_or(labels[item], |best| best.1)
        };
        labels = (0..labels.len())
            .into_par_iter()
            .with_min_len(RUN / 8)
            .map_init(Default::default, best)
            .collect();
        monitor.check()?;
    }
    Ok(labels)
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
    let mut votes = Vec::new();
    count_votes(lists, labels, item, &mut votes);
    let total: f64 = votes.iter().map(|vote| vote.1).sum();
    votes.iter().all(|vote| 3.0 * vote.1 < total)
}
