//! FOSC: the best set of clusters such that each path from a leaf to the root holds one.

use std::ops::Add;

use super::by_count::with_count;
use super::params::{Selection, SelectionMethod};
use crate::hierarchy::{CondensedTree, Node};
use crate::{Monitor, Result};

/// Scores are at most 1, and differences below this are rounding.
const TIE: f64 = 1e-12;

/// A score for each node of a condensed tree, for [`select`] to maximise. Stability breaks ties.
#[derive(Debug, Clone, PartialEq)]
pub struct Scores {
    /// The score of selecting the node (J).
    pub keep: Vec<f64>,
    /// The score of the rows that become noise in it, if its children are selected instead (V).
    pub shed: Vec<f64>,
}

/// The worth of a selection: its score first, then its stability.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Worth {
    pub score: f64,
    pub stability: f64,
}

impl Worth {
    pub fn beats(self, other: Self) -> bool {
        if (self.score - other.score).abs() > TIE {
            return self.score > other.score;
        }
        self.stability > other.stability * (1.0 + TIE)
    }
}

impl Add for Worth {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { score: self.score + other.score, stability: self.stability + other.stability }
    }
}

impl Scores {
    /// Scores that leave the choice to stability.
    pub fn zero(tree: &CondensedTree) -> Self {
        Self { keep: vec![0.0; tree.nodes.len()], shed: vec![0.0; tree.nodes.len()] }
    }

    pub(super) fn of_keeping(&self, tree: &CondensedTree, node: usize) -> Worth {
        Worth { score: self.keep[node], stability: tree.nodes[node].stability }
    }

    pub(super) fn of_shedding(&self, node: usize) -> Worth {
        Worth { score: self.shed[node], stability: 0.0 }
    }

    /// The total score of a selection.
    pub fn total(&self, tree: &CondensedTree, selected: &[u32]) -> f64 {
        let mut covered = vec![false; tree.nodes.len()];
        selected.iter().for_each(|&node| covered[node as usize] = true);
        (0..tree.root()).rev().for_each(|node| covered[node] |= covered[tree.nodes[node].parent as usize]);
        let shed: f64 = self.shed.iter().zip(covered).filter(|node| !node.1).map(|node| node.0).sum();
        // Weights below 1 make fractions of pairs, which need not add up.
        (shed + selected.iter().map(|&node| self.keep[node as usize]).sum::<f64>()).clamp(0.0, 1.0)
    }

    /// Blends in each node's stability, as a share of the best total that stability alone can reach.
    fn mixed(&self, tree: &CondensedTree, selection: &Selection) -> Self {
        let weight = selection.stability_weight;
        let best = optimise(tree, &Self::zero(tree), selection).1.stability;
        let share = |stability: f64| if best > 0.0 { stability / best } else { 0.0 };
        let blend = |(score, node): (&f64, &Node)| weight * share(node.stability) + (1.0 - weight) * score;
        Self {
            keep: self.keep.iter().zip(&tree.nodes).map(blend).collect(),
            shed: self.shed.iter().map(|score| (1.0 - weight) * score).collect(),
        }
    }
}

/// The selected nodes, highest number first.
///
/// # Panics
///
/// If `scores` does not have a value for each node.
pub fn select(
    tree: &CondensedTree,
    scores: &Scores,
    selection: &Selection,
    monitor: &Monitor,
) -> Result<Vec<u32>> {
    let mixed = (selection.stability_weight > 0.0).then(|| scores.mixed(tree, selection));
    let scores = mixed.as_ref().unwrap_or(scores);
    let mut wanted = match (selection.n_clusters, selection.method) {
        (Some(count), _) => {
            with_count(tree, scores, count, selection.allow_single_cluster || count == 1, monitor)?
        }
        (None, SelectionMethod::Eom) => optimise(tree, scores, selection).0,
        (None, SelectionMethod::Leaf) => {
            let allowed = tree.root() > 0 || selection.allow_single_cluster;
            tree.nodes.iter().map(|node| node.is_leaf && allowed && selection.allows(node.mass)).collect()
        }
    };
    if selection.epsilon > 0.0 {
        widen(tree, &mut wanted, selection);
    }
    Ok(topmost(tree, &wanted))
}

/// Which nodes are better kept than split, and the worth of the best selection. A full tie keeps the parent.
fn optimise(tree: &CondensedTree, scores: &Scores, selection: &Selection) -> (Vec<bool>, Worth) {
    let mut best: Vec<Worth> = (0..tree.nodes.len()).map(|node| scores.of_shedding(node)).collect();
    let mut keep = vec![false; tree.nodes.len()];
    // The root has no birth, so it counts as born where its last row joins it.
    let widest =
        || tree.exits.iter().fold(tree.nodes[tree.root()].death, |widest, exit| exit.radius.max(widest));
    for (index, node) in tree.nodes.iter().enumerate() {
        let birth = || if index < tree.root() { node.birth } else { widest() };
        let allowed = (index < tree.root() || selection.allow_single_cluster)
            && selection.allows(node.mass)
            && selection.epsilon_max.is_none_or(|most| birth() <= most);
        let own = scores.of_keeping(tree, index);
        keep[index] = allowed && (node.is_leaf || !best[index].beats(own));
        let chosen = if keep[index] { own } else { best[index] };
        match best.get_mut(node.parent as usize) {
            Some(parent) => *parent = *parent + chosen,
            None => return (keep, chosen),
        }
    }
    unreachable!("the last node is the root")
}

/// Applies `cluster_selection_epsilon`: replaces each selected cluster born below it by its first ancestor born above
/// it, or by the highest one that `max_cluster_size` allows.
fn widen(tree: &CondensedTree, wanted: &mut [bool], selection: &Selection) {
    let mut rising = vec![false; wanted.len()];
    for node in topmost(tree, wanted) {
        rising[node as usize] = tree.nodes[node as usize].birth < selection.epsilon;
    }
    for (index, node) in tree.nodes[..tree.root()].iter().enumerate() {
        let parent = node.parent as usize;
        let is_allowed = parent < tree.root() || selection.allow_single_cluster;
        if rising[index] && is_allowed && selection.allows(tree.nodes[parent].mass) {
            wanted[parent] = true;
            rising[parent] = tree.nodes[parent].birth <= selection.epsilon;
        }
    }
}

/// The wanted nodes that have no wanted ancestor, highest number first.
pub(crate) fn topmost(tree: &CondensedTree, wanted: &[bool]) -> Vec<u32> {
    let (mut covered, mut selected) = (vec![false; wanted.len()], Vec::new());
    for (index, node) in tree.nodes.iter().enumerate().rev() {
        let above = covered.get(node.parent as usize) == Some(&true);
        covered[index] = above || wanted[index];
        selected.extend((wanted[index] && !above).then_some(index as u32));
    }
    selected
}
