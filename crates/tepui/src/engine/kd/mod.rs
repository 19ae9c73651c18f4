//! The kd-tree, for few dimensions.
//!
//! Items are numbered in tree order, so a node is a range of items and the tree holds no coordinates.
//! Eight queries walk the tree together, one in each SIMD lane, in canonical f64 arithmetic.

mod balls;
mod boruvka;
mod build;
mod closest;
mod cores;
mod higher;
mod nearest;
mod outgoing;
mod pieces;
mod sides;
mod sums;
mod walk;

pub(crate) use boruvka::boruvka;
pub(crate) use nearest::MAX_LIST;
pub(crate) use pieces::pieces_within;

/// The number of queries that walk together.
const LANES: usize = 8;

#[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct KdNode {
    start: u32,
    end: u32,
    /// How many nodes further on the right child is; 0 for a leaf. The left child is the next node.
    right: u32,
    axis: u32,
    split: f64,
}

impl KdNode {
    fn items(&self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Debug, Default)]
pub(crate) struct KdTree {
    nodes: Vec<KdNode>,
    /// For each node, the lowest and highest value of each coordinate.
    boxes: Vec<[f64; 2]>,
}

impl KdTree {
    /// A value for each node: `of_leaf` of its items, or `merge` of its children's values.
    fn summarise<T: Copy + Default + Send>(
        &self,
        of_leaf: impl Fn(std::ops::Range<usize>) -> T + Sync + Send,
        merge: impl Fn(T, T) -> T,
    ) -> Vec<T> {
        let mut values = crate::parallel::tabulate(self.nodes.len(), |index| match self.nodes[index] {
            node if node.right == 0 => of_leaf(node.items()),
            _ => T::default(),
        });
        for (index, node) in self.nodes.iter().enumerate().rev().filter(|node| node.1.right != 0) {
            values[index] = merge(values[index + 1], values[index + node.right as usize]);
        }
        values
    }
}

/// Runs `$body` with `$fixed` a constant: the dimension if it is a common one, or else 0.
macro_rules! with_fixed_dim {
    ($dim:expr, $fixed:ident => $body:expr) => {
        match $dim {
            2 => {
                const $fixed: usize = 2;
                $body
            }
            3 => {
                const $fixed: usize = 3;
                $body
            }
            _ => {
                const $fixed: usize = 0;
                $body
            }
        }
    };
}
use with_fixed_dim;
