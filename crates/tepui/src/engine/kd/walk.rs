//! The one traversal that every kd-tree search shares.

use fearless_simd::{f64x8, prelude::*};

use super::build::{LEAF, MAX_DEPTH};
use super::{KdTree, LANES, with_fixed_dim};
use crate::data::{NARROW, Norm, Points};
use crate::simd::set_bits;

/// The items of a leaf whose distances are taken together.
const AT_ONCE: usize = 4;

/// What a packet of queries does on its way through the tree. Distances are plain and reduced.
pub(super) trait Visitor<S: Simd> {
    /// Whether the node can be passed over whatever its distance.
    #[inline(always)]
    fn ignores(&self, _node: usize) -> bool {
        false
    }

    /// Whether any lane needs the node, given the least distance to anything in it.
    fn enters(&mut self, node: usize, least: f64x8<S>) -> bool;

    /// Whether any lane may need the item. This is asked of a whole leaf before any of it is met, and maybe twice.
    fn wants(&mut self, item: usize, distance: f64x8<S>) -> bool;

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
    distances: [f64x8<S>; LEAF],
    /// The nodes that are yet to be visited, each with the least distances to it.
    stack: [(f64x8<S>, u32); MAX_DEPTH + 1],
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
            distances: [f64x8::splat(simd, 0.0); LEAF],
            stack: [(f64x8::splat(simd, 0.0), 0); MAX_DEPTH + 1],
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
        let (mut index, mut least, mut depth) = (0, f64x8::splat(simd, 0.0), 0);
        loop {
            if !visitor.ignores(index) && visitor.enters(index, least) {
                let node = &tree.nodes[index];
                if node.right != 0 {
                    let (left, right) = (index + 1, index + node.right as usize);
                    let is_left = guide[node.axis as usize] < node.split;
                    let (near, far) = std::hint::select_unpredictable(is_left, (left, right), (right, left));
                    let [to_near, to_far] = to_boxes(simd, norm, packet, &tree.boxes, [near, far]);
                    self.stack[depth] = (to_far, far as u32);
                    (index, least, depth) = (near, to_near, depth + 1);
                    continue;
                }
                for first in node.items().step_by(LEAF) {
                    let (last, mut wanted) = (LEAF.min(node.end as usize - first) - 1, 0);
                    // A branch for each item would often be mispredicted, so those that matter are marked first.
                    for at in (0..=last).step_by(AT_ONCE) {
                        let places = [at, last.min(at + 1), last.min(at + 2), last.min(at + 3)];
                        let distances = to_items(simd, norm, packet, &self.items[first * dim..], places);
                        for next in 0..AT_ONCE {
                            self.distances[places[next] % LEAF] = distances[next];
                            wanted |= u64::from(visitor.wants(first + places[next], distances[next]))
                                << places[next];
                        }
                    }
                    for at in set_bits(wanted) {
                        visitor.meets(first + at, self.distances[at % LEAF]);
                    }
                }
            }
            let Some(below) = depth.checked_sub(1) else { return };
            (least, index, depth) = (self.stack[below].0, self.stack[below].1 as usize, below);
        }
    }
}

/// The least distances from the packet to anything in two nodes. Rounding is monotone, so they are no more than the
/// canonical distance to any item inside.
#[inline(always)]
fn to_boxes<S: Simd>(
    simd: S,
    norm: Norm,
    packet: &[f64x8<S>],
    boxes: &[[f64; 2]],
    [a, b]: [usize; 2],
) -> [f64x8<S>; 2] {
    let dim = packet.len();
    let (boxes, mut least) =
        ([&boxes[a * dim..][..dim], &boxes[b * dim..][..dim]], [f64x8::splat(simd, 0.0); 2]);
    for (axis, &lanes) in packet.iter().enumerate() {
        for side in 0..2 {
            let [low, high] = boxes[side][axis];
            least[side] =
                norm.on_axis(axis, dim).add_lanes(simd, least[side], lanes - lanes.max(low).min(high));
        }
    }
    if let Norm::Powers { .. } = norm {
        least = [least[0] * (1.0 - 1e-11), least[1] * (1.0 - 1e-11)];
    }
    least
}

/// The distances from the packet to several items, whose sums then need not wait for each other.
#[inline(always)]
fn to_items<S: Simd>(
    simd: S,
    norm: Norm,
    packet: &[f64x8<S>],
    values: &[f64],
    items: [usize; AT_ONCE],
) -> [f64x8<S>; AT_ONCE] {
    let dim = packet.len();
    let row = |at: usize| &values[items[at] * dim..][..dim];
    let (rows, mut distances) = ([row(0), row(1), row(2), row(3)], [f64x8::splat(simd, 0.0); AT_ONCE]);
    for (axis, &lanes) in packet.iter().enumerate() {
        for at in 0..AT_ONCE {
            distances[at] = norm.on_axis(axis, dim).add_lanes(simd, distances[at], lanes - rows[at][axis]);
        }
    }
    distances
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
