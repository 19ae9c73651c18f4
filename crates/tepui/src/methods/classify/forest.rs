//! Extremely randomised trees (Geurts et al. 2006), for tables in which a few columns tell the classes apart and the
//! rest only blur the distances. Unlike in the paper, a split's threshold is then moved to the best place in its column, since a
//! random one leaves a sharp border ragged.

use rayon::prelude::*;

use super::columns::Columns;
use crate::data::{NONE, mix};
use crate::graph::Space;
use crate::{Monitor, Result};

pub(super) const TREES: usize = 64;
/// A tree learns from this share of the labels, so that the other trees can test the rest.
const IN_BAG: f64 = 2.0 / 3.0;
/// This bounds the time and the size of a tree, however many labels there are.
const MAX_IN_BAG: f64 = 2048.0;
/// A split is the best of a third of the columns, but of at least 2 and at most this many.
const MAX_CANDIDATES: usize = 16;

#[derive(Debug, Clone, Copy)]
pub(super) struct TreeNode {
    /// `NONE` in a leaf.
    pub column: u32,
    pub threshold: f64,
    /// The child for values up to the threshold, which the other child follows. In a leaf, the class.
    pub next: u32,
}

/// Children come after their parent in each tree.
#[derive(Debug, Clone)]
pub(super) struct Forest {
    pub trees: Vec<Vec<TreeNode>>,
}

/// Decides by a hash which labelled items each tree learns from.
pub(super) struct Bags {
    share: f64,
    /// For each class, whether it has one label only, which no tree can spare.
    is_lone: Vec<bool>,
}

impl Bags {
    pub fn new(labelled: &[(u32, u32)], width: usize) -> Self {
        let mut counts = vec![0; width];
        labelled.iter().for_each(|&(_, class)| counts[class as usize] += 1);
        let share = IN_BAG.min(MAX_IN_BAG / labelled.len() as f64);
        Self { share, is_lone: counts.iter().map(|&count| count == 1).collect() }
    }

    pub fn holds(&self, tree: usize, (item, class): (u32, u32)) -> bool {
        self.is_lone[class as usize] || fraction(mix(tree as u64 + 1, item.into())) < self.share
    }
}

fn fraction(hash: u64) -> f64 {
    (hash >> 11) as f64 / (1u64 << 53) as f64
}

impl Forest {
    /// Learns from (item, class) pairs. Returns nothing if the items have no columns or sparse ones.
    pub fn new(
        space: &Space,
        labelled: &[(u32, u32)],
        bags: &Bags,
        monitor: &Monitor,
    ) -> Result<Option<Self>> {
        let Some(columns @ (Columns::Dense(_) | Columns::Bits(_))) = Columns::of(&space.points) else {
            return Ok(None);
        };
        let grow = |tree: usize| {
            monitor.check()?;
            let mut bag: Vec<_> = labelled.iter().copied().filter(|&label| bags.holds(tree, label)).collect();
            if bag.is_empty() {
                bag = labelled.to_vec();
            }
            Ok(Grower::new(columns, Columns::count(space), bags.is_lone.len(), tree).grow(bag))
        };
        Ok(Some(Self { trees: (0..TREES).into_par_iter().map(grow).collect::<Result<_>>()? }))
    }

    /// The share of each class in the votes of the trees that `may_vote`.
    pub fn shares(
        &self,
        columns: Columns,
        point: usize,
        width: usize,
        may_vote: impl Fn(usize) -> bool,
    ) -> Vec<f32> {
        let mut votes = vec![0.0; width];
        for (_, nodes) in self.trees.iter().enumerate().filter(|tree| may_vote(tree.0)) {
            let mut node = nodes[0];
            while node.column != NONE {
                let is_above = columns.value(point, node.column as usize) > node.threshold;
                node = nodes[node.next as usize + usize::from(is_above)];
            }
            votes[node.next as usize] += 1.0;
        }
        super::table::sum_to_one(&mut votes);
        votes
    }
}

/// The state of one growing tree.
struct Grower<'a> {
    columns: Columns<'a>,
    /// All columns, shuffled further at each split.
    order: Vec<u32>,
    hash: u64,
    values: Vec<f64>,
    /// For each class, its labels on either side of a split. All are 0 between splits.
    counts: Vec<[u32; 2]>,
}

impl<'a> Grower<'a> {
    fn new(columns: Columns<'a>, n_columns: usize, width: usize, tree: usize) -> Self {
        let order = (0..n_columns as u32).collect();
        Self { columns, order, hash: tree as u64, values: Vec::new(), counts: vec![[0; 2]; width] }
    }

    fn draw(&mut self) -> f64 {
        self.hash = mix(self.hash, 1);
        fraction(self.hash)
    }

    fn grow(mut self, bag: Vec<(u32, u32)>) -> Vec<TreeNode> {
        let leaf = |labels: &[(u32, u32)]| TreeNode { column: NONE, threshold: 0.0, next: labels[0].1 };
        let (mut nodes, mut open) = (vec![leaf(&bag)], vec![(0, bag)]);
        while let Some((at, labels)) = open.pop() {
            let is_pure = labels.iter().all(|label| label.1 == labels[0].1);
            let Some((column, threshold)) = (!is_pure).then(|| self.best_split(&labels)).flatten() else {
                continue;
            };
            nodes[at] = TreeNode { column, threshold, next: nodes.len() as u32 };
            let is_below =
                |label: &(u32, u32)| self.columns.value(label.0 as usize, column as usize) <= threshold;
            for side in <[Vec<_>; 2]>::from(labels.into_iter().partition(is_below)) {
                nodes.push(leaf(&side));
                open.push((nodes.len() - 1, side));
            }
        }
        nodes
    }

    /// The column of the best of a few random splits, with its best threshold. There is none if no column varies.
    fn best_split(&mut self, labels: &[(u32, u32)]) -> Option<(u32, f64)> {
        let mut candidates = (self.order.len() / 3).clamp(2, MAX_CANDIDATES);
        let (mut best, mut best_purity) = (None, 0.0);
        for tried in 0..self.order.len() {
            let pick = tried + (self.draw() * (self.order.len() - tried) as f64) as usize;
            self.order.swap(tried, pick);
            let (columns, column) = (self.columns, self.order[tried]);
            self.values.clear();
            self.values.extend(labels.iter().map(|label| columns.value(label.0 as usize, column as usize)));
            let widen = |(low, high): (f64, f64), &value: &f64| (low.min(value), high.max(value));
            let (low, high) = self.values.iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen);
            if low == high {
                continue;
            }
            let threshold = (low + self.draw() * (high - low)).min(high.next_down());
            let purity = self.purity(labels, threshold);
            if purity > best_purity {
                (best, best_purity) = (Some(column), purity);
            }
            candidates -= 1;
            if candidates == 0 {
                break;
            }
        }
        best.map(|column| (column, self.best_threshold(labels, column)))
    }

    /// The threshold in a column that leaves the least Gini impurity, halfway between two values. The column must vary.
    fn best_threshold(&mut self, labels: &[(u32, u32)], column: u32) -> f64 {
        let entry = |&(item, class): &(u32, u32)| {
            (self.columns.value(item as usize, column as usize), class as usize)
        };
        let mut sorted = Vec::from_iter(labels.iter().map(entry));
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut squares = [0u64; 2];
        for &(_, class) in &sorted {
            squares[1] += u64::from(2 * self.counts[class][1] + 1);
            self.counts[class][1] += 1;
        }
        let (mut best, mut best_purity) = (sorted[0].0, 0.0);
        for (n_below, pair) in (1..).zip(sorted.windows(2)) {
            let ((value, class), next) = (pair[0], pair[1].0);
            let [below, above] = &mut self.counts[class];
            squares = [squares[0] + u64::from(2 * *below + 1), squares[1] - u64::from(2 * *above - 1)];
            (*below, *above) = (*below + 1, *above - 1);
            let purity =
                squares[0] as f64 / n_below as f64 + squares[1] as f64 / (sorted.len() - n_below) as f64;
            if value < next && purity > best_purity {
                (best, best_purity) = (value.midpoint(next).min(next.next_down()), purity);
            }
        }
        sorted.iter().for_each(|&(_, class)| self.counts[class] = [0; 2]);
        best
    }

    /// The number of labels less their Gini impurity, once `values` are split at the threshold.
    fn purity(&mut self, labels: &[(u32, u32)], threshold: f64) -> f64 {
        let (mut sizes, mut squares) = ([0u32; 2], [0u64; 2]);
        for (&(_, class), &value) in labels.iter().zip(&self.values) {
            let side = usize::from(value > threshold);
            let count = &mut self.counts[class as usize][side];
            squares[side] += u64::from(2 * *count + 1);
            *count += 1;
            sizes[side] += 1;
        }
        labels.iter().for_each(|&(_, class)| self.counts[class as usize] = [0; 2]);
        squares[0] as f64 / f64::from(sizes[0]) + squares[1] as f64 / f64::from(sizes[1])
    }
}
