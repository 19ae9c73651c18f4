//! The OPTICS ordering under mutual reachability: Prim's walk over the spanning tree.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::data::{NONE, Rows};
use crate::graph::{Adjacent, SpanningTree};

/// The reachability plot. Rows that take no part come last, with infinite reachability.
#[derive(Debug, Clone, PartialEq)]
pub struct Ordering {
    /// The rows, in the order visited.
    pub rows: Vec<u32>,
    /// For each row, the radius at which it was reached; infinite for the first.
    pub reachability: Vec<f64>,
    /// For each row, the row that it was reached from, or -1.
    pub predecessors: Vec<i32>,
}

impl Ordering {
    /// Starts from the densest item, so that the plot does not depend on the order of the rows.
    pub(crate) fn new(tree: &SpanningTree, rows: &Rows, first_rows: &[u32]) -> Self {
        let n_items = tree.n_items();
        let adjacent = Adjacent::new(&tree.edges, n_items);
        let (mut reachability, mut predecessors) = (vec![f64::INFINITY; rows.len()], vec![-1; rows.len()]);
        let start = (0..n_items).min_by_key(|&item| tree.cores[item].to_bits()).unwrap_or(0);
        let (mut places, mut frontier) =
            (vec![NONE; n_items], BinaryHeap::from([Reverse((NONE, start as u32))]));
        for place in 0..n_items as u32 {
            let Some(Reverse((via, item))) = frontier.pop() else { break };
            places[item as usize] = place;
            if let Some(edge) = tree.edges.get(via as usize).filter(|edge| edge.weight.is_finite()) {
                let [row, from] = [item, edge.a ^ edge.b ^ item].map(|end| first_rows[end as usize] as usize);
                if row != from {
                    (reachability[row], predecessors[row]) = (tree.scale.expand(edge.weight), from as i32);
                }
            }
            frontier.extend(
                adjacent.of(item).iter().filter(|next| next.1 != via).map(|next| Reverse((next.1, next.0))),
            );
        }
        for (row, &item) in rows.item_of_row.iter().enumerate() {
            if let Some(&first) = first_rows.get(item as usize).filter(|&&first| first as usize != row) {
                (reachability[row], predecessors[row]) = (tree.core_distance(item as usize), first as i32);
            }
        }
        let place_of =
            |row: u32| places.get(rows.item_of_row[row as usize] as usize).copied().unwrap_or(NONE);
        let mut order: Vec<(u32, u32)> = (0..rows.len() as u32).map(|row| (place_of(row), row)).collect();
        order.sort_unstable();
        Self { rows: order.into_iter().map(|entry| entry.1).collect(), reachability, predecessors }
    }
}
