//! Telling the centres from the other rows of a decision graph.
//!
//! `density * delta` alone cannot tell a peak from a bump on the flank of a long cluster. So density is
//! counted from the saddle that leads to a higher peak, and the centres end at the widest gap in that score.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::uphill::Uphill;
use crate::graph::NeighbourLists;
use crate::parallel::{RUN, runs, tabulate};
use crate::union_find::UnionFind;

pub(crate) const SADDLE_NEIGHBOURS: usize = 10;
/// A peak's height is its density less this share of its saddle's. Below 1, a flat plateau still has some height.
const SADDLE_SHARE: f64 = 0.9;
/// Keeps the ratios among the many tiny scores from looking like gaps.
const FLOOR: f64 = 0.02;

/// The items that stand out, at least two where there are three, and how wide the gap below them is.
/// `radius` is the distance that counts as local.
pub(crate) fn prominent(uphill: &Uphill, lists: &NeighbourLists, radius: f64) -> (Vec<u32>, f64) {
    let Uphill { densities, deltas, .. } = uphill;
    let (n, saddles) = (densities.len(), saddles(uphill, lists));
    let mean = (densities.iter().sum::<f64>() / n as f64).max(f64::MIN_POSITIVE);
    let score = |item: usize| {
        ((densities[item] - SADDLE_SHARE * saddles[item]) / mean).sqrt() * (deltas[item] / radius) + FLOOR
    };
    let ranked = uphill.ranked_by(score, 2 * n.isqrt() + 1);
    let gap = |count: usize| {
        (count as f64).sqrt().sqrt()
            * libm::log(score(ranked[count - 1] as usize) / score(ranked[count] as usize))
    };
    let (count, widest) = (2..ranked.len())
        .map(|count| (count, gap(count)))
        .fold((1, -1.0), |best, next| if next.1 > best.1 { next } else { best });
    (ranked[..count].to_vec(), widest)
}

/// For each item, the highest density at which the neighbour graph joins it to a denser one; 0 if it never does.
fn saddles(uphill: &Uphill, lists: &NeighbourLists) -> Vec<f64> {
    let (densities, n) = (&uphill.densities, uphill.densities.len());
    let list = |item: usize| &lists.of(item)[..SADDLE_NEIGHBOURS.min(lists.of(item).len())];
    // An item with a denser neighbour joins it at its own density, so only the passes between hills are sorted.
    let mut hill_of = tabulate(n, |item| {
        Some(uphill.parents[item]).filter(|parent| list(item).contains(parent)).unwrap_or(item as u32)
    });
    loop {
        let higher = tabulate(n, |item| hill_of[hill_of[item] as usize]);
        if std::mem::replace(&mut hill_of, higher) == hill_of {
            break;
        }
    }
    let passes_from = |items: std::ops::Range<usize>| {
        let mut highest = FxHashMap::<(u32, u32), u64>::default();
        for (item, own) in items.map(|item| (item, hill_of[item])) {
            for &other in list(item).iter().filter(|&&other| hill_of[other as usize] != own) {
                let theirs = hill_of[other as usize];
                let pass = highest.entry((own.min(theirs), own.max(theirs))).or_default();
                *pass = densities[item].min(densities[other as usize]).to_bits().max(*pass);
            }
        }
        highest.into_iter().map(|(hills, height)| (!height, hills)).collect::<Vec<_>>()
    };
    let mut passes = runs(n, RUN).map(passes_from).collect::<Vec<_>>().concat();
    passes.par_sort_unstable();
    let mut saddles = tabulate(n, |item| if hill_of[item] == item as u32 { 0.0 } else { densities[item] });
    let (mut ranges, mut summit_of) = (UnionFind::new(n), hill_of);
    for (height, (a, b)) in passes {
        if let Some((kept, gone)) = ranges.unite(a, b) {
            let (a, b) = (summit_of[kept as usize], summit_of[gone as usize]);
            let (lower, higher) = if uphill.is_denser(b, a) { (a, b) } else { (b, a) };
            (saddles[lower as usize], summit_of[kept as usize]) = (f64::from_bits(!height), higher);
        }
    }
    saddles
}
