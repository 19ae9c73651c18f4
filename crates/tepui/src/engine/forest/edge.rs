//! Edges, and the total order that makes the tree unique.

use super::sorting::sort;
use crate::union_find::UnionFind;

/// An edge between items `a < b`, with its reduced mutual reachability and its reduced distance.
#[derive(Debug, Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Edge {
    pub weight: f64,
    pub distance: f64,
    pub a: u32,
    pub b: u32,
}

impl Edge {
    /// Comes after every real edge.
    pub const LAST: Self = Self { weight: f64::INFINITY, distance: f64::INFINITY, a: u32::MAX, b: u32::MAX };

    #[inline]
    pub fn new(a: u32, b: u32, distance: f64, cores: &[f64]) -> Self {
        let weight = distance.to_bits().max(cores[a as usize].to_bits()).max(cores[b as usize].to_bits());
        Self { weight: f64::from_bits(weight), distance, a: a.min(b), b: a.max(b) }
    }

    /// Weight, then distance, then ends. Numbers that are not negative order as their bits do.
    #[inline]
    pub fn precedes(&self, other: &Self) -> bool {
        self.key() < other.key()
    }

    #[inline]
    pub(super) fn key(&self) -> (u128, u32, u32) {
        (u128::from(self.weight.to_bits()) << 64 | u128::from(self.distance.to_bits()), self.a, self.b)
    }
}

/// Two runs of sorted edges as one. The second is expected to be short.
pub(crate) fn merged(mut edges: &[Edge], others: &[Edge]) -> Vec<Edge> {
    let mut all = Vec::with_capacity(edges.len() + others.len());
    for other in others {
        let (before, after) = edges.split_at(edges.partition_point(|edge| edge.precedes(other)));
        all.extend_from_slice(before);
        all.push(*other);
        edges = after;
    }
    all.extend_from_slice(edges);
    all
}

/// Kruskal's algorithm: keeps those of the sorted edges that join two sets, where `set_of` an item is
/// below `n_sets`.
pub(crate) fn keep_forest(edges: &mut Vec<Edge>, n_sets: usize, set_of: impl Fn(u32) -> u32) {
    let mut sets = UnionFind::new(n_sets);
    edges.retain(|edge| sets.unite(set_of(edge.a), set_of(edge.b)).is_some());
}

/// For each item, the (other end, edge number) of its edges, in edge order.
pub(crate) struct Adjacent {
    starts: Vec<u32>,
    ends: Vec<(u32, u32)>,
}

impl Adjacent {
    pub fn new(edges: &[Edge], n_items: usize) -> Self {
        let mut starts = vec![0; n_items + 1];
        edges.iter().flat_map(|edge| [edge.a, edge.b]).for_each(|end| starts[end as usize] += 1);
        (1..=n_items).for_each(|item| starts[item] += starts[item - 1]);
        let mut ends = vec![(0, 0); 2 * edges.len()];
        for (number, edge) in edges.iter().enumerate().rev() {
            for (from, to) in [(edge.a, edge.b), (edge.b, edge.a)] {
                starts[from as usize] -= 1;
                ends[starts[from as usize] as usize] = (to, number as u32);
            }
        }
        Self { starts, ends }
    }

    pub fn of(&self, item: u32) -> &[(u32, u32)] {
        &self.ends[self.starts[item as usize] as usize..self.starts[item as usize + 1] as usize]
    }
}

/// The minimum forest of the edges, in edge order.
pub(crate) fn minimum_forest(mut edges: Vec<Edge>, n_items: usize) -> Vec<Edge> {
    sort(&mut edges);
    keep_forest(&mut edges, n_items, |item| item);
    edges
}
