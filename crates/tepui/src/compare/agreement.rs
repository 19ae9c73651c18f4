//! The hierarchy agreement index (HAI), and a few hierarchies that stand for many.

use crate::data::{NONE, mix};
use crate::hierarchy::{Ancestors, CondensedTree};
use crate::parallel::tabulate;

const MAX_REPRESENTATIVES: usize = 5;
/// Representatives are added until they leave this share of the disagreement that a single one does...
const LEFT_OVER: f64 = 0.3;
/// ...or until every hierarchy is this close to one of them.
const ALIKE: f64 = 0.01;

/// Pairs of items, each weighted by the share of all pairs of rows that it stands for.
#[derive(Debug, Clone)]
pub(crate) struct PairSample(Vec<(u32, u32, f64)>);

impl PairSample {
    /// Every pair if there are at most `budget`, or else that many, drawn by mass and by content alone.
    pub fn new(masses: &[f64], budget: usize) -> Self {
        let (n, total) = (masses.len(), masses.iter().sum::<f64>());
        if n * (n + 1) / 2 <= budget {
            let pair = |a: usize, b: usize| {
                let rows =
                    if a == b { masses[a] * (masses[a] - 1.0).max(0.0) } else { 2.0 * masses[a] * masses[b] };
                (a as u32, b as u32, rows / (total * total))
            };
            return Self((0..n).flat_map(|a| (0..=a).map(move |b| pair(a, b))).collect());
        }
        let mut reached = 0.0;
        let running = |mass: &f64| {
            reached += mass;
            reached
        };
        let cumulative: Vec<f64> = masses.iter().map(running).collect();
        let at =
            |share: f64| cumulative.partition_point(|&reached| reached <= share * total).min(n - 1) as u32;
        let weight = (1.0 - 1.0 / total).max(0.0) / budget as f64;
        let pair = |index: usize| {
            let random = mix(index as u64, 1) as f64 / u64::MAX as f64;
            (at((index as f64 + 0.5) / budget as f64), at(random), weight)
        };
        Self(tabulate(budget, pair))
    }

    /// For each pair, the share of the rows in the smallest cluster that holds both, counting each
    /// shrinking of a cluster as one. `item_of` gives an end's item in `tree`.
    pub fn profile(&self, tree: &CondensedTree, item_of: impl Fn(u32) -> u32 + Sync + Send) -> Vec<f32> {
        let (ancestors, total) = (Ancestors::new(tree), tree.nodes[tree.root()].mass);
        tabulate(self.0.len(), |index| {
            let ends = [item_of(self.0[index].0), item_of(self.0[index].1)];
            if ends.contains(&NONE) {
                return 1.0;
            }
            let [a, b] = ends.map(|item| tree.exits[item as usize]);
            let common = ancestors.common(a.node, b.node);
            let leaving = [a, b].map(|exit| if exit.node == common { exit.share } else { 0.0 });
            ((tree.nodes[common as usize].final_mass / total) as f32).max(leaving[0]).max(leaving[1])
        })
    }

    /// The HAI of two profiles: 1 for equal hierarchies.
    pub fn agreement(&self, left: &[f32], right: &[f32]) -> f64 {
        1.0 - self
            .0
            .iter()
            .zip(left.iter().zip(right))
            .map(|(pair, (a, b))| pair.2 * f64::from((a - b).abs()))
            .sum::<f64>()
    }
}

/// Groups `count` hierarchies by their square matrix of agreement, and returns each group's medoid.
pub(crate) fn representatives(agreement: &[f64], count: usize) -> Vec<usize> {
    let gap = |medoids: &[usize], other: usize| {
        medoids.iter().map(|medoid| 1.0 - agreement[medoid * count + other]).fold(f64::INFINITY, f64::min)
    };
    let cost = |medoids: &[usize]| (0..count).map(|other| gap(medoids, other)).sum::<f64>();
    let improve = |medoids: &mut Vec<usize>, place: usize| {
        let with =
            |candidate: usize| cost(&[&medoids[..place], &[candidate], &medoids[place + 1..]].concat());
        let costs = (0..count).map(|candidate| (with(candidate), candidate));
        medoids[place] = costs.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |best| best.1);
    };
    let mut medoids = vec![0];
    improve(&mut medoids, 0);
    let enough = LEFT_OVER * cost(&medoids);
    while medoids.len() < MAX_REPRESENTATIVES
        && cost(&medoids) > enough
        && (0..count).any(|other| gap(&medoids, other) > ALIKE)
    {
        medoids.push(0);
        (0..medoids.len()).rev().for_each(|place| improve(&mut medoids, place));
    }
    medoids.sort_unstable();
    medoids.dedup();
    medoids
}
