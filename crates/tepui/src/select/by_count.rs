//! The best selection with a given number of clusters: FOSC as a knapsack over the tree.

use super::fosc::{Scores, Worth};
use crate::hierarchy::CondensedTree;
use crate::{Monitor, Result, memory};

/// The best worth, and whether several selections have it.
type Best = (Worth, bool);

/// The best worth for each count of clusters from `least` up, where that count exists.
#[derive(Clone, Default)]
struct BestByCount {
    least: usize,
    best: Vec<Option<Best>>,
}

/// Marks the best selection of `count` clusters, or of the nearest count that exists; the lower of two.
/// A count does not exist if its best selection would have to split one of two equally good clusters.
pub(super) fn with_count(
    tree: &CondensedTree,
    scores: &Scores,
    count: usize,
    allow_root: bool,
    monitor: &Monitor,
) -> Result<Vec<bool>> {
    let children = tree.children();
    // The tables stop at twice the wanted count. The smallest selection always exists, so no larger count can be the
    // nearest.
    let span = count.min(tree.nodes.len()) * 2;
    memory::reserve(peak_bytes(&children, span), "ask for fewer clusters, or use a larger min_cluster_size")?;
    let mut tables = vec![BestByCount::default(); tree.nodes.len()];
    // For each node: how many clusters it takes, for each total of it and its earlier siblings.
    let mut shares: Vec<Vec<u32>> = vec![Vec::new(); tree.nodes.len()];
    for node in 0..tree.nodes.len() {
        let mut table =
            BestByCount { least: children[node].len(), best: vec![Some((scores.of_shedding(node), false))] };
        for &child in &children[node] {
            let theirs = std::mem::take(&mut tables[child as usize]).best;
            (table.best, shares[child as usize]) = combine(&table.best, &theirs, span, monitor)?;
        }
        if node < tree.root() || allow_root {
            let split = if table.least == 0 {
                Vec::new()
            } else {
                [vec![None; table.least - 2], table.best].concat()
            };
            table = BestByCount {
                least: 1,
                best: [vec![Some((scores.of_keeping(tree, node), false))], split].concat(),
            };
        }
        tables[node] = table;
    }
    let BestByCount { least, best } = &tables[tree.root()];
    let existing = (0..best.len())
        .filter(|&extra| best[extra].is_some_and(|(_, tied)| !tied))
        .map(|extra| least + extra);
    let mut wanted = vec![false; tree.nodes.len()];
    let mut pending =
        Vec::from_iter(existing.min_by_key(|found| found.abs_diff(count)).map(|found| (tree.root(), found)));
    while let Some((node, count)) = pending.pop() {
        wanted[node] = count == 1;
        if count > 1 {
            let mut extra = count - children[node].len();
            for &child in children[node].iter().rev() {
                let share = shares[child as usize][extra] as usize;
                pending.push((child as usize, 1 + share));
                extra -= share;
            }
        }
    }
    Ok(wanted)
}

/// A table is no longer than its node has leaves. Those of the shares are all kept, and a few others at a time.
fn peak_bytes(children: &[Vec<u32>], span: usize) -> f64 {
    let (mut leaves, mut shares) = (vec![0; children.len()], 0.0);
    for (node, own) in children.iter().enumerate() {
        for &child in own {
            leaves[node] += leaves[child as usize];
            shares += span.min(leaves[node]) as f64;
        }
        leaves[node] = leaves[node].max(1);
    }
    4.0 * shares + 200.0 * children.len() as f64
}

/// The best sum for each total of indices below `span`, and the right index that gives it.
fn combine(
    left: &[Option<Best>],
    right: &[Option<Best>],
    span: usize,
    monitor: &Monitor,
) -> Result<(Vec<Option<Best>>, Vec<u32>)> {
    let len = span.min(left.len() + right.len() - 1);
    let (mut best, mut shares) = (vec![None::<Best>; len], vec![0; len]);
    for (share, theirs) in right.iter().enumerate().filter_map(|(share, worth)| Some((share, (*worth)?))) {
        monitor.check()?;
        for (total, ours) in (share..len).zip(left).filter_map(|(total, worth)| Some((total, (*worth)?))) {
            let sum = (ours.0 + theirs.0, ours.1 || theirs.1);
            match &mut best[total] {
                Some((held, tied)) if !sum.0.beats(*held) => *tied |= !held.beats(sum.0),
                slot => (*slot, shares[total]) = (Some(sum), share as u32),
            }
        }
    }
    Ok((best, shares))
}
