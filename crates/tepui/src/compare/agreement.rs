//! The hierarchy agreement index (HAI), and a few hierarchies that stand for many.

use crate::Result;
use crate::data::{NONE, PairSample};
use crate::error::refuse;
use crate::hierarchy::{Ancestors, CondensedTree, Hierarchy};
use crate::parallel::tabulate;

const MAX_REPRESENTATIVES: usize = 5;
/// Representatives are added until they leave this share of the disagreement that a single one does...
const LEFT_OVER: f64 = 0.3;
/// ...or until every hierarchy is this close to one of them.
const ALIKE: f64 = 0.01;

impl PairSample {
    /// For each pair, the share of the rows in the smallest cluster that holds both, counting each
    /// shrinking of a cluster as one. `item_of` gives an end's item in `tree`.
    pub fn profile(&self, tree: &CondensedTree, item_of: impl Fn(u32) -> u32 + Sync + Send) -> Vec<f32> {
        let (ancestors, total) = (Ancestors::new(tree), tree.nodes[tree.root()].mass);
        tabulate(self.pairs().len(), |index| {
            let ends = [item_of(self.pairs()[index].0), item_of(self.pairs()[index].1)];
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
            .pairs()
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

/// Up to this many pairs of distinct rows the HAI is exact. A sample of that size has an error below 0.001.
const HAI_PAIRS: usize = 1 << 20;

impl Hierarchy {
    /// The hierarchy agreement index with another hierarchy of the same rows: 1 if they are equal.
    pub fn agreement(&self, other: &Self) -> Result<f64> {
        let (rows, other_rows) = (self.graph.rows(), other.graph.rows());
        if rows.len() != other_rows.len() {
            refuse!(
                "the two hierarchies must hold the same rows, but have {} and {}",
                rows.len(),
                other_rows.len()
            );
        }
        let (masses, first_rows) = (self.graph.masses(), self.first_rows());
        let pairs = PairSample::new(masses, HAI_PAIRS);
        let profile = |of: &Self| {
            pairs.profile(of.condensed(), |item| of.graph.item_of_row()[first_rows[item as usize] as usize])
        };
        Ok(pairs.agreement(&profile(self), &profile(other)))
    }
}
