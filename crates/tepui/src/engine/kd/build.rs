//! Building the tree in parallel.
//!
//! Large nodes are cut through the middle of their box, which tends to fall between clusters. Small
//! ones are halved by count, so that their leaves fill whole packets of queries.

use rayon::prelude::*;

use super::{KdNode, KdTree, LANES, with_fixed_dim};
use crate::data::NARROW;
use crate::parallel::{concat, spread};

pub(super) const LEAF: usize = 2 * LANES;
const SMALL: usize = 256;
const PARALLEL: usize = 1 << 13;
/// A node of at least four times this many rows is cut by several threads, or the others would stand idle.
const PIECE: usize = 1 << 15;
/// Deeper than this, only data made to defeat the middle cut can go; the walk's stack relies on a bound.
const MIDDLE_CUTS: usize = 128;
pub(super) const MAX_DEPTH: usize = MIDDLE_CUTS + 32;

/// The lowest and the highest value of each coordinate.
type BoundingBox = [[f64; NARROW]; 2];

/// Rows and their numbers, side by side.
struct Span<'a> {
    values: &'a mut [f64],
    ids: &'a mut [u32],
}

impl<'a> Span<'a> {
    fn pieces(&mut self, dim: usize) -> impl IndexedParallelIterator<Item = Span<'_>> {
        let pieces = self.values.par_chunks_mut(PIECE * dim).zip(self.ids.par_chunks_mut(PIECE));
        pieces.map(|(values, ids)| Span { values, ids })
    }

    fn split(self, at: usize, dim: usize) -> (Self, Self) {
        let (values, ids) = (self.values.split_at_mut(at * dim), self.ids.split_at_mut(at));
        (Self { values: values.0, ids: ids.0 }, Self { values: values.1, ids: ids.1 })
    }
}

impl KdTree {
    /// Builds the tree of distinct rows. Also returns the row that becomes each item.
    pub fn build(mut values: Vec<f64>, dim: usize) -> (Self, Vec<u32>) {
        let n = values.len() / dim;
        let mut ids: Vec<u32> = (0..n as u32).collect();
        let (mut spare_values, mut spare_ids) = (vec![0.0; values.len()], vec![0; n]);
        let rows = Span { values: &mut values, ids: &mut ids };
        let spare = Span { values: &mut spare_values, ids: &mut spare_ids };
        let mut parts = vec![Self::default()];
        with_fixed_dim!(dim, FIXED => Builder::<FIXED> { dim }.large(rows, spare, 0, 0, &mut parts));
        let tree = Self {
            nodes: concat(&parts.iter().map(|part| &part.nodes[..]).collect::<Vec<_>>()),
            boxes: concat(&parts.iter().map(|part| &part.boxes[..]).collect::<Vec<_>>()),
        };
        (tree, ids)
    }

    /// The number of items in each node's left child, or 0 for a leaf, parents first.
    pub fn shape(&self) -> Vec<u32> {
        let left =
            |at: usize| if self.nodes[at].right == 0 { 0 } else { self.nodes[at + 1].items().len() as u32 };
        (0..self.nodes.len()).map(left).collect()
    }

    /// The tree of that shape over items that are in order already, unless the shape does not fit them.
    pub fn with_shape(values: &[f64], dim: usize, shape: &[u32]) -> Option<Self> {
        let mut tree = Self::default();
        Builder::<0> { dim }.reshape(values, 0, 0, shape, &mut tree).map(|()| tree)
    }
}

#[derive(Clone, Copy)]
struct Builder<const FIXED: usize> {
    dim: usize,
}

impl<const FIXED: usize> Builder<FIXED> {
    #[inline(always)]
    fn dim(self) -> usize {
        if FIXED == 0 { self.dim } else { FIXED }
    }

    #[inline(always)]
    fn corners<'a>(self, rows: impl Iterator<Item = &'a [f64]>) -> BoundingBox {
        let (dim, mut low, mut high) = (self.dim(), [f64::INFINITY; NARROW], [f64::NEG_INFINITY; NARROW]);
        for row in rows {
            for ((low, high), &value) in low[..dim].iter_mut().zip(&mut high[..dim]).zip(&row[..dim]) {
                *low = if value < *low { value } else { *low };
                *high = if value > *high { value } else { *high };
            }
        }
        [low, high]
    }

    /// Appends a node of `len` rows, and returns its widest axis with that axis's range.
    #[inline(always)]
    fn open(
        self,
        [low, high]: &BoundingBox,
        start: usize,
        len: usize,
        tree: &mut KdTree,
    ) -> (usize, [f64; 2]) {
        let (dim, end) = (self.dim(), start + len);
        let width = |axis: usize| high[axis] - low[axis];
        let axis = (1..dim).fold(0, |widest, axis| if width(axis) > width(widest) { axis } else { widest });
        tree.nodes.push(KdNode {
            start: start as u32,
            end: end as u32,
            right: 0,
            axis: axis as u32,
            split: 0.0,
        });
        tree.boxes.extend((0..dim).map(|axis| [low[axis], high[axis]]));
        (axis, [low[axis], high[axis]])
    }

    /// Builds a subtree at the end of `parts`, and returns its number of nodes. Rows move between the two
    /// spans at each level; the final order goes into the ids of both.
    fn large(
        self,
        mut rows: Span,
        mut spare: Span,
        start: usize,
        depth: usize,
        parts: &mut Vec<KdTree>,
    ) -> usize {
        let (dim, len, part) = (self.dim(), rows.ids.len(), parts.len() - 1);
        let index = parts[part].nodes.len();
        if len <= SMALL || depth >= MIDDLE_CUTS {
            let mut keyed: Vec<(i64, u32)> = (0..len as u32).map(|row| (0, row)).collect();
            self.small(rows.values, &mut keyed, start, &mut parts[part]);
            spare.ids.iter_mut().zip(keyed).for_each(|(id, (_, row))| *id = rows.ids[row as usize]);
            rows.ids.copy_from_slice(spare.ids);
            return parts[part].nodes.len() - index;
        }
        let is_shared = len >= 4 * PIECE;
        let pieces: Vec<BoundingBox>;
        let corners = if is_shared {
            pieces = rows
                .values
                .par_chunks(PIECE * dim)
                .map(|piece| self.corners(piece.chunks_exact(dim)))
                .collect();
            self.corners(pieces.iter().flatten().map(|corner| &corner[..]))
        } else {
            self.corners(rows.values.chunks_exact(dim))
        };
        let (axis, range) = self.open(&corners, start, len, &mut parts[part]);
        let split = self.middle(rows.values, axis, range);
        let (front, cut, spare) = match is_shared {
            true => (self.cut_in_pieces(&mut rows, &mut spare, axis, split), rows, spare),
            false => (self.cut(&rows, &mut spare, axis, split), spare, rows),
        };
        let ((left, right), (spare_left, spare_right)) = (cut.split(front, dim), spare.split(front, dim));
        let mut later = Vec::new();
        let (left_nodes, right_nodes) = if len >= PARALLEL {
            later.push(KdTree::default());
            rayon::join(
                || self.large(left, spare_left, start, depth + 1, parts),
                || self.large(right, spare_right, start + front, depth + 1, &mut later),
            )
        } else {
            let left_nodes = self.large(left, spare_left, start, depth + 1, parts);
            (left_nodes, self.large(right, spare_right, start + front, depth + 1, parts))
        };
        parts.append(&mut later);
        let node = &mut parts[part].nodes[index];
        (node.right, node.split) = (left_nodes as u32 + 1, split);
        1 + left_nodes + right_nodes
    }

    /// Copies the rows below `split` to the front of `target` and the others to its back, each side from its
    /// end inwards. Returns how many are below.
    #[inline(always)]
    fn cut(self, rows: &Span, target: &mut Span, axis: usize, split: f64) -> usize {
        let (dim, mut front, mut back) = (self.dim(), 0, rows.ids.len());
        for (row, &id) in rows.values.chunks_exact(dim).zip(&*rows.ids) {
            let left = row[axis] < split;
            let to = std::hint::select_unpredictable(left, front, back - 1);
            target.values[to * dim..][..dim].copy_from_slice(row);
            target.ids[to] = id;
            front += usize::from(left);
            back -= usize::from(!left);
        }
        front
    }

    /// Brings `rows` themselves into the order that [`cut`](Self::cut) gives.
    fn cut_in_pieces(self, rows: &mut Span, spare: &mut Span, axis: usize, split: f64) -> usize {
        let dim = self.dim();
        let cut = |(piece, mut target)| {
            let front = self.cut(&piece, &mut target, axis, split);
            Span::split(target, front, dim)
        };
        let (fronts, backs): (Vec<Span>, Vec<Span>) =
            rows.pieces(dim).zip(spare.pieces(dim)).map(cut).unzip();
        let front = fronts.iter().map(|span| span.ids.len()).sum();
        let (mut rest, mut moves) = (Span { values: rows.values, ids: rows.ids }, Vec::new());
        for from in fronts.into_iter().chain(backs.into_iter().rev()) {
            let to;
            (to, rest) = rest.split(from.ids.len(), dim);
            moves.push((from, to));
        }
        moves.into_par_iter().for_each(|(from, to)| {
            to.values.copy_from_slice(from.values);
            to.ids.copy_from_slice(from.ids);
        });
        front
    }

    fn reshape(
        self,
        values: &[f64],
        start: usize,
        depth: usize,
        shape: &[u32],
        tree: &mut KdTree,
    ) -> Option<()> {
        let (dim, index) = (self.dim(), tree.nodes.len());
        let left =
            *shape.get(index).filter(|&&left| depth <= MAX_DEPTH && left as usize * dim < values.len())?
                as usize;
        let (axis, _) = self.open(&self.corners(values.chunks_exact(dim)), start, values.len() / dim, tree);
        if left > 0 {
            self.reshape(&values[..left * dim], start, depth + 1, shape, tree)?;
            let right = tree.nodes.len();
            self.reshape(&values[left * dim..], start + left, depth + 1, shape, tree)?;
            (tree.nodes[index].right, tree.nodes[index].split) =
                ((right - index) as u32, tree.boxes[right * dim + axis][0]);
        }
        Some(())
    }

    /// The middle of the range, moved inwards so that heavy tails are not peeled off a row at a time.
    /// Some row lies on each side of it, unless all are equal.
    fn middle(self, values: &[f64], axis: usize, [low, high]: [f64; 2]) -> f64 {
        let mut sample = [0.0; 16];
        for (slot, row) in sample.iter_mut().zip(spread(values.len() / self.dim(), 16)) {
            *slot = values[row * self.dim() + axis];
        }
        sample.sort_unstable_by(f64::total_cmp);
        let middle = (low + (high - low) / 2.0).clamp(sample[1], sample[14]);
        middle.max(low.next_up())
    }

    /// Builds a subtree by halving, moving only `keyed`: a sort key and a row of `values`.
    fn small(self, values: &[f64], keyed: &mut [(i64, u32)], start: usize, tree: &mut KdTree) {
        let (dim, index) = (self.dim(), tree.nodes.len());
        let rows = keyed.iter().map(|&(_, row)| &values[row as usize * dim..][..dim]);
        let (axis, _) = self.open(&self.corners(rows), start, keyed.len(), tree);
        if keyed.len() <= LANES {
            return;
        }
        let value = |row: u32| values[row as usize * dim + axis];
        for (key, row) in keyed.iter_mut() {
            let bits = (value(*row) + 0.0).to_bits() as i64;
            *key = bits ^ ((bits >> 63) & i64::MAX);
        }
        // A leaf is halved too, so that each of its two packets is compact.
        let half = (keyed.len() / 2).next_multiple_of(if keyed.len() > LEAF { LEAF } else { LANES });
        let split = value(keyed.select_nth_unstable_by_key(half, |entry| entry.0).1.1);
        if keyed.len() > LEAF {
            let (left, right) = keyed.split_at_mut(half);
            self.small(values, left, start, tree);
            (tree.nodes[index].right, tree.nodes[index].split) = ((tree.nodes.len() - index) as u32, split);
            self.small(values, right, start + half, tree);
        }
    }
}
