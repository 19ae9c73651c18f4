//! A sample of the pairs of rows that depends on content alone.

use super::collapse::mix;
use crate::parallel::tabulate;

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

    /// (item, item, weight); the two items are the same for pairs of equal rows.
    pub fn pairs(&self) -> &[(u32, u32, f64)] {
        &self.0
    }
}
