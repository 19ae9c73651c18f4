//! Where to stop merging when the number of topics is not given.

use super::merging::{Dendrogram, Node};

/// The resolution of the modularity (Reichardt and Bornholdt 2006). At the usual 1, large topics are split.
const RESOLUTION: f64 = 0.35;
/// What it is worth to explain all of the variance, next to 1 for keeping every arc. Modularity is nearly flat over
/// a wide range of counts; this tells many tight topics from a few diffuse ones.
const TIGHTNESS: f64 = 0.2;
/// A group stays whole if its halves are linked this many times as strongly as it is to all the rest,
const ISOLATION: f64 = 5.0;
/// and by this share of their arcs more.
const LEAST_LINK: f64 = 0.015;

impl Dendrogram {
    /// The count of at least `fewest` groups with the best score; the lower of two.
    pub fn best_count(&self, fewest: usize) -> usize {
        let score = |modularity: f64, node: &Node| modularity - TIGHTNESS * node.unexplained;
        // Only differences matter, so the modularity of the leaves is taken as 0.
        let mut modularity = 0.0;
        let mut best = (score(modularity, &self.nodes[0]), self.n_leaves);
        for (node, count) in self.nodes[self.n_leaves..].iter().zip((fewest..self.n_leaves).rev()) {
            modularity += node.cut.close - RESOLUTION * 2.0 * self.volume_product(node);
            if score(modularity, node) >= best.0 {
                best = (score(modularity, node), count);
            }
        }
        best.1
    }

    /// Whether a node stands far more apart from the rest than its halves do from each other. The score alone would cut a
    /// long, thin group into lengths, since such cuts cross few arcs.
    pub fn is_isolated(&self, node: usize) -> bool {
        let own = &self.nodes[node];
        if own.children.is_none() || node + 1 == self.nodes.len() {
            return false;
        }
        // Where a node holds most of the rows, the rest are what may be isolated, and that says nothing of the node.
        let rest = 1.0 - own.volume;
        let leak = (own.volume - own.inside) / own.volume.min(rest);
        let link = own.cut.close / 2.0 / self.volume_product(own).sqrt();
        own.volume <= 2.0 * rest && link > ISOLATION * leak + LEAST_LINK
    }

    fn volume_product(&self, node: &Node) -> f64 {
        node.children.into_iter().flatten().map(|child| self.nodes[child].volume).product()
    }
}
