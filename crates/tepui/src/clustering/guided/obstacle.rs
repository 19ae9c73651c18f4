//! Why a pair is not met.

use crate::clustering::Clustering;
use crate::data::NONE;

/// What keeps the clusters from meeting a must-link or a cannot-link.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    /// One of its rows takes no part.
    NoPart,
    /// Its rows are one item, and so always share a cluster.
    OneItem,
    /// It contradicts the labels or the other pairs, directly or through equal rows.
    Contradiction,
    /// The criterion only selects from the tree, and scored another selection higher.
    Criterion,
}

impl std::fmt::Display for Obstacle {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::NoPart => "one of its rows has a missing value or a weight of 0",
            Self::OneItem => "its rows are equal, or in one data bubble",
            Self::Contradiction => "it contradicts the labels or the other pairs",
            Self::Criterion => "this criterion only selects clusters of the tree",
        })
    }
}

impl Clustering {
    /// Why each of the [violated](Self::violated) pairs is not met: the must-links first, and then the cannot-links.
    pub fn obstacles(&self) -> Vec<Obstacle> {
        let item = |row: usize| self.hierarchy.graph.item_of_row().get(row).copied().unwrap_or(NONE);
        let obstacle = |&(a, b): &(usize, usize)| match (item(a), item(b)) {
            (NONE, _) | (_, NONE) => Obstacle::NoPart,
            (a, b) if a == b => Obstacle::OneItem,
            _ if self.meets_pairs => Obstacle::Contradiction,
            _ => Obstacle::Criterion,
        };
        self.violated.must_link.iter().chain(&self.violated.cannot_link).map(obstacle).collect()
    }
}
