//! The trees by rows, in the layouts that SciPy and the `hdbscan` package use.

use super::condensed::CondensedTree;
use crate::data::{NONE, Rows};
use crate::graph::SpanningTree;
use crate::union_find::UnionFind;

/// A row of a SciPy linkage matrix. Numbers from the count of rows up are earlier merges.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Merge {
    /// The lower of the two things merged.
    pub left: usize,
    /// The higher one.
    pub right: usize,
    /// Their mutual reachability.
    pub radius: f64,
    /// The number of rows in both.
    pub size: usize,
}

/// A row or a cluster leaving a cluster. Clusters count up from the number of rows, which is the root.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CondensedRow {
    /// The cluster that is left.
    pub parent: usize,
    /// The row or cluster that leaves.
    pub child: usize,
    /// One over the radius at which it leaves.
    pub lambda: f64,
    /// The mass that leaves.
    pub size: f64,
}

/// The spanning tree of the rows that take part, lightest first. Equal rows hang from the first of them.
pub(crate) fn row_edges(tree: &SpanningTree, rows: &Rows, first: &[u32]) -> Vec<(usize, usize, f64)> {
    let repeat = |(row, &item): (usize, &u32)| {
        let first = *first.get(item as usize)? as usize;
        (first != row).then(|| (first, row, tree.core_distance(item as usize)))
    };
    let mut edges: Vec<_> = rows.item_of_row.iter().enumerate().filter_map(repeat).collect();
    edges.extend(
        tree.edges().map(|(a, b, weight)| (first[a as usize] as usize, first[b as usize] as usize, weight)),
    );
    edges.retain(|edge| edge.0 != edge.1);
    edges.sort_by(|a, b| a.2.total_cmp(&b.2));
    edges
}

/// Rows that take no part join last, at an infinite radius.
pub(crate) fn linkage(tree: &SpanningTree, rows: &Rows, first: &[u32]) -> Vec<Merge> {
    let member = rows.item_of_row.iter().position(|&item| item != NONE).unwrap_or(0);
    let outsiders = (0..rows.len()).filter(|&row| rows.item_of_row[row] == NONE);
    let edges =
        row_edges(tree, rows, first).into_iter().chain(outsiders.map(|row| (member, row, f64::INFINITY)));
    let mut sets = UnionFind::new(rows.len());
    let mut number_and_size: Vec<(usize, usize)> = (0..rows.len()).map(|row| (row, 1)).collect();
    let merge = |((a, b, radius), number)| {
        let (kept, gone) = sets.unite(a as u32, b as u32)?;
        let (a, b) = (number_and_size[kept as usize], number_and_size[gone as usize]);
        number_and_size[kept as usize] = (number, a.1 + b.1);
        Some(Merge { left: a.0.min(b.0), right: a.0.max(b.0), radius, size: a.1 + b.1 })
    };
    edges.zip(rows.len()..).filter_map(merge).collect()
}

/// Ordered by parent, then from the largest radius down. If all rows are equal, they leave at lambda 1.
pub(crate) fn condensed_rows(tree: &CondensedTree, rows: &Rows) -> Vec<CondensedRow> {
    let number = |node: usize| rows.len() + tree.root() - node;
    let cluster = |(index, node): (usize, &super::Node)| {
        let (parent, child) = (number(node.parent as usize), number(index));
        CondensedRow { parent, child, lambda: 1.0 / node.birth, size: node.mass }
    };
    let row = |(child, &item): (usize, &u32)| {
        let exit = tree.exits.get(item as usize)?;
        let lambda = if exit.radius > 0.0 { 1.0 / exit.radius } else { 1.0 };
        let size = rows.weights.as_ref().map_or(1.0, |weights| weights[child]);
        Some(CondensedRow { parent: number(exit.node as usize), child, lambda, size })
    };
    let mut table: Vec<_> = rows.item_of_row.iter().enumerate().filter_map(row).collect();
    table.extend(tree.nodes[..tree.root()].iter().enumerate().map(cluster));
    table.sort_unstable_by_key(|row| (row.parent, row.lambda.to_bits(), row.child));
    table
}
