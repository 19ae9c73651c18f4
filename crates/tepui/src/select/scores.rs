//! Scores for the optimiser from labels and from pairs (Gertrudes et al. 2019, section 5).

use super::fosc::Scores;
use super::params::Criterion;
use crate::data::{ClassCounts, NONE, count_clusters};
use crate::hierarchy::{Ancestors, CondensedTree, Node};

/// What is known about the items.
#[derive(Debug, Clone, Default)]
pub(crate) struct Known {
    pub counts: ClassCounts,
    pub must_link: Vec<(u32, u32)>,
    pub cannot_link: Vec<(u32, u32)>,
}

/// The sums of BCubed precision, recall and F over `members` rows of one class, in a cluster that has
/// `labelled` rows with a label, when the class has `class_total` in all.
pub(crate) fn bcubed_terms(members: f64, labelled: f64, class_total: f64) -> [f64; 3] {
    [labelled, class_total, (labelled + class_total) / 2.0].map(|whole| members * members / whole)
}

impl Known {
    pub fn is_empty(&self) -> bool {
        self.counts.entries.is_empty() && self.must_link.is_empty() && self.cannot_link.is_empty()
    }

    /// Scores from 0 to 1, with each item counted in the node that `node_of` gives. Labels and pairs
    /// weigh the same under BCubed; as constraints, each pair does.
    pub fn scores(&self, tree: &CondensedTree, node_of: impl Fn(u32) -> u32, criterion: Criterion) -> Scores {
        let (labelled, pairs) = (self.counts.total(), (self.must_link.len() + self.cannot_link.len()) as f64);
        let (per_label, per_pair) = if criterion == Criterion::Constraints {
            let ends = 2.0 * pairs + (labelled * (labelled - 1.0)).max(0.0);
            (1.0 / ends, 1.0 / ends)
        } else {
            let sources = if labelled > 0.0 && pairs > 0.0 { 2.0 } else { 1.0 };
            (1.0 / (sources * labelled), 1.0 / (sources * 2.0 * pairs))
        };
        let mut scores = Scores::zero(tree);
        if pairs > 0.0 {
            self.add_pairs(tree, &node_of, per_pair, &mut scores);
        }
        if labelled > 0.0 && per_label.is_finite() {
            self.add_labels(tree, &node_of, criterion, per_label, &mut scores);
        }
        scores
    }

    /// The same score for any flat labels of the items, if anything is known: they are a tree of one level.
    pub fn flat_score(&self, labels: &[i32]) -> Option<f64> {
        let root = count_clusters(labels) as u32;
        let parents: Vec<u32> = (0..=root).map(|node| if node < root { root } else { NONE }).collect();
        let node = |&parent: &u32| Node { parent, ..Node::default() };
        let tree = CondensedTree { nodes: parents.iter().map(node).collect(), exits: Vec::new() };
        let node_of = |item: u32| u32::try_from(labels[item as usize]).unwrap_or(root);
        (!self.is_empty())
            .then(|| self.scores(&tree, node_of, Criterion::BCubed).total(&tree, &Vec::from_iter(0..root)))
    }

    fn add_labels(
        &self,
        tree: &CondensedTree,
        node_of: &impl Fn(u32) -> u32,
        criterion: Criterion,
        unit: f64,
        scores: &mut Scores,
    ) {
        let (totals, all) = (&self.counts.totals, self.counts.total());
        let term = |class: u32, members: f64, labelled: f64| {
            let total = totals[class as usize];
            let [precision, recall, f] = bcubed_terms(members, labelled, total);
            unit * match criterion {
                Criterion::Auto | Criterion::BCubed => f,
                Criterion::Precision => precision,
                Criterion::Recall => recall,
                // Must-links inside, and cannot-links to the outside, counted by class.
                Criterion::Constraints => members * (members - 1.0 + (all - total) - (labelled - members)),
            }
        };
        let mut classes: Vec<Vec<(u32, f64)>> = vec![Vec::new(); tree.nodes.len()];
        for &(item, class, mass) in &self.counts.entries {
            let (node, alone) = (node_of(item) as usize, mass.min(1.0));
            classes[node].push((class, mass));
            // Each noise row is a cluster of its own.
            scores.shed[node] += term(class, alone, alone) * mass / alone;
        }
        for (index, node) in tree.nodes.iter().enumerate() {
            let mut own = std::mem::take(&mut classes[index]);
            own.sort_by_key(|entry| entry.0);
            own.dedup_by(|later, first| (later.0 == first.0).then(|| first.1 += later.1).is_some());
            let labelled: f64 = own.iter().map(|entry| entry.1).sum();
            scores.keep[index] +=
                own.iter().map(|&(class, members)| term(class, members, labelled)).sum::<f64>();
            if node.parent != NONE {
                classes[node.parent as usize].append(&mut own);
            }
        }
    }

    /// A pair counts in its ends' nodes and their common ancestor; sums up the tree do the rest.
    fn add_pairs(&self, tree: &CondensedTree, node_of: &impl Fn(u32) -> u32, unit: f64, scores: &mut Scores) {
        let ancestors = Ancestors::new(tree);
        let (mut keep, mut shed) = (vec![0i64; tree.nodes.len()], vec![0i64; tree.nodes.len()]);
        for &(a, b) in &self.must_link {
            keep[ancestors.common(node_of(a), node_of(b)) as usize] += 2;
        }
        for &(a, b) in &self.cannot_link {
            keep[ancestors.common(node_of(a), node_of(b)) as usize] -= 2;
            for node in [a, b].map(|end| node_of(end) as usize) {
                (keep[node], shed[node]) = (keep[node] + 1, shed[node] + 1);
            }
        }
        for (index, node) in tree.nodes.iter().enumerate() {
            scores.keep[index] += unit * keep[index] as f64;
            scores.shed[index] += unit * shed[index] as f64;
            if node.parent != NONE {
                keep[node.parent as usize] += keep[index];
            }
        }
    }
}
