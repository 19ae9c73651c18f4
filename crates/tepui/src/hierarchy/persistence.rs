//! Simplifying the condensed tree by persistence, as the `hdbscan` package does.
//!
//! A cluster's persistence is the density of its highest peak less the density at which it is born, where density is
//! one over the radius. A cluster of too little persistence is only a bump on its sibling.

use super::condensed::{CondensedTree, Exit, Node};
use crate::data::NONE;

/// What becomes of a node.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Kept,
    /// It is a part of its parent, and its rows keep their radii.
    Merged,
    /// Its rows leave the parent as noise, at the radius of its birth.
    Shed,
}

impl CondensedTree {
    /// The tree without the clusters whose persistence is below `least`.
    pub fn simplified(&self, least: f64, masses: &[f64]) -> Self {
        let (mut nodes, mut fates) = (self.nodes.clone(), vec![Fate::Kept; self.nodes.len()]);
        let persistence = |node: u32| {
            let Node { lowest, birth, .. } = self.nodes[node as usize];
            1.0 / lowest - 1.0 / birth
        };
        for (index, children) in self.children().into_iter().enumerate() {
            let weak = Vec::from_iter(children.iter().filter(|&&child| persistence(child) < least));
            weak.iter().for_each(|&&child| fates[child as usize] = Fate::Shed);
            let strongest = children.iter().max_by(|&&a, &&b| persistence(a).total_cmp(&persistence(b)));
            if let Some(&heir) = strongest.filter(|_| children.len() < weak.len() + 2) {
                let Node { is_leaf, death, final_mass, .. } = nodes[heir as usize];
                nodes[index] = Node { is_leaf, death, final_mass, ..nodes[index] };
                let merged = children.iter().filter(|&&child| is_leaf || child == heir);
                merged.for_each(|&child| fates[child as usize] = Fate::Merged);
            }
        }

        // For each old node: the new one that takes its rows, and the least radius at which they leave that.
        let mut count = fates.iter().filter(|&&fate| fate == Fate::Kept).count() as u32;
        let (mut homes, mut kept) = (vec![(NONE, 0.0); nodes.len()], Vec::new());
        for (index, node) in nodes.iter().enumerate().rev() {
            let (parent, floor) = homes.get(node.parent as usize).copied().unwrap_or((NONE, 0.0));
            homes[index] = match fates[index] {
                Fate::Kept => {
                    kept.push(Node { parent, stability: 0.0, ..*node });
                    count -= 1;
                    (count, 0.0)
                }
                Fate::Merged => (parent, floor),
                Fate::Shed => (parent, node.birth.max(floor)),
            };
        }
        kept.reverse();
        let moved = |exit: &Exit| {
            let (node, floor) = homes[exit.node as usize];
            Exit { node, radius: exit.radius.max(floor), ..*exit }
        };
        let mut tree = Self { nodes: kept, exits: self.exits.iter().map(moved).collect() };
        tree.sum_stabilities(masses);
        tree
    }

    fn sum_stabilities(&mut self, masses: &[f64]) {
        let children = self.nodes[..self.root()].iter().map(|child| (child.parent, child.birth, child.mass));
        let items = self.exits.iter().zip(masses).map(|(exit, &mass)| (exit.node, exit.radius, mass));
        for (node, radius, mass) in
            Vec::from_iter(children).into_iter().chain(items).filter(|own| own.1 > 0.0)
        {
            let node = &mut self.nodes[node as usize];
            node.stability += mass * (1.0 / radius - 1.0 / node.birth);
        }
    }
}
