//! The condensed tree: the clusters that exist at some radius, and where each item leaves them.

use crate::data::NONE;

/// A cluster of the hierarchy. Going down through the radii, it is born at `birth` and ends at `death`.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Node {
    /// The parent's number, which is above this node's. [`NONE`] for the root.
    pub parent: u32,
    /// Whether it ends as noise, and not by splitting.
    pub is_leaf: bool,
    /// The radius at which it splits from its siblings; infinite for the root.
    pub birth: f64,
    /// The radius at which it splits, or its last rows become noise.
    pub death: f64,
    /// The smallest `death` of it and its descendants.
    pub lowest: f64,
    /// Its mass at birth.
    pub mass: f64,
    /// Its mass just before it ends.
    pub final_mass: f64,
    /// The sum over its rows of `1/(radius at which the row leaves) - 1/birth`.
    pub stability: f64,
}

/// Where an item becomes noise.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Exit {
    pub radius: f64,
    /// The last cluster that holds the item.
    pub node: u32,
    /// The mass of that cluster just before the item leaves, as a share of the whole.
    pub share: f32,
}

/// The clusters of at least `min_cluster_size`, with all edges of one weight cut together.
#[derive(Debug, Clone, PartialEq)]
pub struct CondensedTree {
    pub(crate) nodes: Vec<Node>,
    pub(crate) exits: Vec<Exit>,
}

impl CondensedTree {
    /// The clusters, children before parents. The root is last.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The number of the root.
    pub fn root(&self) -> usize {
        self.nodes.len() - 1
    }

    /// The last cluster that holds an item, and the radius at which the item becomes noise.
    pub fn exit(&self, item: usize) -> (usize, f64) {
        (self.exits[item].node as usize, self.exits[item].radius)
    }

    /// The GLOSH outlier score of an item, from 0 to 1.
    #[inline]
    pub fn glosh(&self, item: usize) -> f64 {
        self.glosh_beside(item, 0.0)
    }

    /// The GLOSH score of a new row that joins `item` at `radius`.
    #[inline]
    pub(crate) fn glosh_beside(&self, item: usize, radius: f64) -> f64 {
        let Exit { radius: own, node, .. } = self.exits[item];
        let (radius, mut node) = (radius.max(own), &self.nodes[node as usize]);
        while radius > own && radius >= node.birth && node.parent != NONE {
            node = &self.nodes[node.parent as usize];
        }
        if radius <= node.lowest { 0.0 } else { 1.0 - node.lowest / radius }
    }

    /// The children of each node.
    pub(crate) fn children(&self) -> Vec<Vec<u32>> {
        let mut children = vec![Vec::new(); self.nodes.len()];
        for (child, node) in (0..).zip(&self.nodes[..self.root()]) {
            children[node.parent as usize].push(child);
        }
        children
    }
}
