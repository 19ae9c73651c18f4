//! The one traversal that every kd-tree search shares.

use fearless_simd::{f64x8, prelude::*};

use super::build::MAX_DEPTH;
use super::{KdTree, LANES, with_fixed_dim};
use crate::data::{NARROW, Norm, Points};

/// What a packet of queries does on its way through the tree. Distances are plain and reduced.
pub(super) trait Visitor<S: Simd> {
    /// Whether the node can be passed over without a look at its box.
    #[inline(always)]
    fn ignores(&self, _node: usize) -> bool {
        false
    }

    /// Whether any lane needs the node, given the least distance to anything in it.
    fn enters(&mut self, node: usize, least: f64x8<S>) -> bool;

    fn meets(&mut self, item: usize, distance: f64x8<S>);
}

/// The scratch space of a walk, made once for many packets.
pub(super) struct Walker<'a, S: Simd> {
    simd: S,
    tree: &'a KdTree,
    items: &'a [f64],
    dim: usize,
    norm: Norm,
    packet: [f64x8<S>; NARROW],
    stack: [u32; MAX_DEPTH + 1],
}

impl<'a, S: Simd> Walker<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, tree: &'a KdTree, items: &'a Points) -> Self {
        let (items, dim, norm) = narrow(items);
        Self {
            simd,
            tree,
            items,
            dim,
            norm,
            packet: [f64x8::splat(simd, 0.0); NARROW],
            stack: [0; MAX_DEPTH + 1],
        }
    }

    /// Walks the tree for the given rows of `queries`, nearer child first.
    #[inline(always)]
    pub fn walk(&mut self, queries: &Points, ids: &[u32; LANES], visitor: &mut impl Visitor<S>) {
        let (queries, ..) = narrow(queries);
        match self.norm {
            Norm::Squares => {
                with_fixed_dim!(self.dim, D => self.walk_in::<D>(Norm::Squares, queries, ids, visitor))
            }
            // A constant norm takes the choice among norms out of the innermost loop.
            Norm::Sum => self.walk_in::<0>(Norm::Sum, queries, ids, visitor),
            Norm::Largest => self.walk_in::<0>(Norm::Largest, queries, ids, visitor),
            norm => self.walk_in::<0>(norm, queries, ids, visitor),
        }
    }

    #[inline(always)]
    fn walk_in<const FIXED: usize>(
        &mut self,
        norm: Norm,
        queries: &[f64],
        ids: &[u32; LANES],
        visitor: &mut impl Visitor<S>,
    ) {
        let (simd, tree) = (self.simd, self.tree);
        let dim = if FIXED == 0 { self.dim } else { FIXED };
        for (axis, lanes) in self.packet[..dim].iter_mut().enumerate() {
            *lanes = lanes_of(simd, ids, |id| queries[id * dim + axis]);
        }
        let (packet, guide) = (&self.packet[..dim], &queries[ids[0] as usize * dim..][..dim]);
        let zero = f64x8::splat(simd, 0.0);
        let (mut index, mut depth) = (0, 0);
        loop {
            if !visitor.ignores(index) {
                // Rounding is monotone, so this is no more than the canonical distance to any item inside.
                let mut least = zero;
                for (axis, (&lanes, &[low, high])) in
                    packet.iter().zip(&tree.boxes[index * dim..][..dim]).enumerate()
                {
                    least = norm.on_axis(axis, dim).add_lanes(simd, least, lanes - lanes.max(low).min(high));
                }
                if let Norm::Powers { .. } = norm {
                    least *= 1.0 - 1e-11;
                }
                if visitor.enters(index, least) {
                    let node = &tree.nodes[index];
                    if node.right != 0 {
                        let (left, right) = (index + 1, index + node.right as usize);
                        let (near, far) = if guide[node.axis as usize] < node.split {
                            (left, right)
                        } else {
                            (right, left)
                        };
                        self.stack[depth] = far as u32;
                        (index, depth) = (near, depth + 1);
                        continue;
                    }
                    for item in node.items() {
                        let mut distance = zero;
                        for (axis, (&lanes, &value)) in
                            packet.iter().zip(&self.items[item * dim..][..dim]).enumerate()
                        {
                            distance = norm.on_axis(axis, dim).add_lanes(simd, distance, lanes - value);
                        }
                        visitor.meets(item, distance);
                    }
                }
            }
            let Some(below) = depth.checked_sub(1) else { return };
            (index, depth) = (self.stack[below] as usize, below);
        }
    }
}

#[inline(always)]
pub(super) fn narrow<'a>(points: &'a Points) -> (&'a [f64], usize, Norm) {
    points.narrow().expect("a kd-tree is only built on, and asked about, narrow vectors")
}

/// A value for each lane's query.
#[inline(always)]
pub(super) fn lanes_of<S: Simd>(simd: S, ids: &[u32; LANES], value: impl Fn(usize) -> f64) -> f64x8<S> {
    let mut lanes = [0.0; LANES];
    for (lane, &id) in lanes.iter_mut().zip(ids) {
        *lane = value(id as usize);
    }
    f64x8::load_array(simd, lanes)
}

/// Fills a packet by repeating the last query, whose extra lanes then cost nothing.
#[inline(always)]
pub(super) fn padded(ids: &[u32]) -> [u32; LANES] {
    std::array::from_fn(|lane| ids[lane.min(ids.len() - 1)])
}

/// Cuts ascending items into packets. Items far apart in tree order do not share one.
#[inline(always)]
pub(super) fn packets(mut items: &[u32]) -> impl Iterator<Item = &[u32]> {
    const NEARBY: u32 = 128;
    std::iter::from_fn(move || {
        let first = *items.first()?;
        let packet;
        (packet, items) =
            items.split_at(items.iter().take(LANES).take_while(|&&item| item - first <= NEARBY).count());
        Some(packet)
    })
}
