//! Building the condensed tree in one pass over the edges, lightest first.
//!
//! A piece is *real* below a radius if it has enough mass and the radius is above its core distance. Where
//! pieces meet, one real piece continues its cluster, several end theirs under a new parent, and none
//! start a leaf, if together they have the mass. The other pieces leave the cluster at that radius.

use super::condensed::{CondensedTree, Exit, Node};
use crate::data::{NONE, mass_suffices};
use crate::graph::SpanningTree;
use crate::parallel::tabulate;

/// A connected set of items, stored at its root. It is its own union-find, so that one cache line answers
/// all that is asked of a root.
#[derive(Clone, Copy)]
struct Piece {
    mass: f64,
    parent: u32,
    /// The cluster that it is, if it is real.
    node: u32,
}

struct Condenser<'a> {
    tree: &'a SpanningTree,
    min_cluster_size: usize,
    total_mass: f64,
    pieces: Vec<Piece>,
    nodes: Vec<Node>,
    /// Set for a piece when it joins a cluster. Until then, `node` holds the root of the next larger piece.
    exits: Vec<Exit>,
}

const UNSET: f64 = -1.0;
const BATCH: usize = 256;

impl CondensedTree {
    /// Condenses the tree of items with the given masses.
    pub fn new(tree: &SpanningTree, masses: &[f64], min_cluster_size: usize) -> Self {
        let mut condenser = Condenser {
            tree,
            min_cluster_size,
            total_mass: masses.iter().sum(),
            pieces: tabulate(masses.len(), |item| Piece {
                mass: masses[item],
                parent: item as u32,
                node: NONE,
            }),
            nodes: Vec::new(),
            exits: tabulate(masses.len(), |_| Exit { radius: UNSET, node: NONE, share: 0.0 }),
        };
        let (mut edges, mut batch, mut meeting) = (tree.edges().peekable(), Vec::new(), Vec::new());
        while edges.peek().is_some() {
            batch.clear();
            batch.extend(edges.by_ref().take(BATCH));
            let last = batch[batch.len() - 1].2;
            batch.extend(std::iter::from_fn(|| edges.next_if(|edge| edge.2 == last)));
            // These loads do not wait for each other, as they would between the branches below.
            for _ in 0..2 {
                let up = |item: u32| condenser.pieces[item as usize].parent;
                batch.iter_mut().for_each(|edge| (edge.0, edge.1) = (up(edge.0), up(edge.1)));
            }
            for tied in batch.chunk_by(|a, b| a.2 == b.2) {
                condenser.join(tied, &mut meeting);
            }
        }
        condenser.finish()
    }
}

impl Condenser<'_> {
    /// All edges of one weight act together, on the pieces as they were below it.
    #[inline(always)]
    fn join(&mut self, edges: &[(u32, u32, f64)], meeting: &mut Vec<(u32, u32, Piece)>) {
        let radius = edges[0].2;
        if let [(a, b, _)] = *edges {
            let mut pair = [a, b].map(|end| self.state(end));
            let root = self.unite(pair[0].1, pair[1].1);
            return self.meet(root, &mut pair, radius);
        }
        meeting.clear();
        edges.iter().for_each(|edge| meeting.extend([self.state(edge.0), self.state(edge.1)]));
        for pair in meeting.chunks_exact(2) {
            let (a, b) = (self.find(pair[0].1), self.find(pair[1].1));
            self.unite(a, b);
        }
        meeting.iter_mut().for_each(|entry| entry.0 = self.find(entry.1));
        meeting.sort_unstable_by_key(|entry| u64::from(entry.0) << 32 | u64::from(entry.1));
        meeting.dedup_by_key(|entry| entry.1);
        for pieces in meeting.chunk_by_mut(|a, b| a.0 == b.0) {
            self.meet(pieces[0].0, pieces, radius);
        }
    }

    /// The piece that holds an item, as (room for its next root, its root, its state).
    #[inline(always)]
    fn state(&mut self, item: u32) -> (u32, u32, Piece) {
        let root = self.find(item);
        (root, root, self.pieces[root as usize])
    }

    #[inline]
    fn find(&mut self, mut item: u32) -> u32 {
        loop {
            let parent = self.pieces[item as usize].parent;
            let grandparent = self.pieces[parent as usize].parent;
            if parent == grandparent {
                return parent;
            }
            self.pieces[item as usize].parent = grandparent;
            item = grandparent;
        }
    }

    #[inline]
    fn unite(&mut self, a: u32, b: u32) -> u32 {
        let (mass_a, mass_b) = (self.pieces[a as usize].mass, self.pieces[b as usize].mass);
        let (kept, gone) = std::hint::select_unpredictable(mass_a >= mass_b, (a, b), (b, a));
        self.pieces[gone as usize].parent = kept;
        self.pieces[kept as usize].mass = mass_a + mass_b;
        kept
    }

    /// Handles pieces, given by their earlier states, that are now one under `root`.
    #[inline(always)]
    fn meet(&mut self, root: u32, pieces: &mut [(u32, u32, Piece)], radius: f64) {
        let mass = self.pieces[root as usize].mass;
        // At radius 0 equal rows merely gather into a pile, which counts as a single item would.
        if radius == 0.0 || !mass_suffices(mass, self.min_cluster_size) {
            pieces
                .iter()
                .filter(|piece| piece.1 != root)
                .for_each(|piece| self.exits[piece.1 as usize].node = root);
            return;
        }
        let (mut real, mut continued) = (0, NONE);
        for (_, item, piece) in pieces.iter_mut() {
            if piece.node == NONE && mass_suffices(piece.mass, self.min_cluster_size) {
                piece.node = self.open_alone(*item, piece.mass, radius);
            }
            if piece.node != NONE {
                (real, continued) = (real + 1, piece.node);
                let node = &mut self.nodes[piece.node as usize];
                node.stability += node.mass * (1.0 / node.birth - 1.0 / radius);
                node.birth = radius;
            }
        }
        let node = if real == 1 { continued } else { self.open(mass, radius, real == 0) };
        self.nodes[node as usize].mass = mass;
        self.pieces[root as usize].node = node;
        for &(_, item, piece) in pieces.iter() {
            if piece.node == NONE {
                self.exits[item as usize] = Exit { radius, node, share: (mass / self.total_mass) as f32 };
            } else if real > 1 {
                let lowest = self.nodes[piece.node as usize].lowest;
                self.nodes[piece.node as usize].parent = node;
                self.nodes[node as usize].lowest = self.nodes[node as usize].lowest.min(lowest);
            }
        }
    }

    /// Starts a cluster at the radius where it ends. While it grows, `birth` is the last radius reached.
    fn open(&mut self, mass: f64, death: f64, is_leaf: bool) -> u32 {
        let (birth, lowest, final_mass) = (death, death, mass);
        self.nodes.push(Node {
            parent: NONE,
            is_leaf,
            birth,
            death,
            lowest,
            mass,
            final_mass,
            stability: 0.0,
        });
        self.nodes.len() as u32 - 1
    }

    /// Makes a cluster of one heavy item, if it is real below `radius`. It ends at its core distance. A
    /// pile, whose core distance is 0, ends where it is left alone, or it would be infinitely stable.
    fn open_alone(&mut self, item: u32, mass: f64, radius: f64) -> u32 {
        let core = self.tree.core_distance(item as usize);
        if core >= radius {
            return NONE;
        }
        let radius = if core == 0.0 { radius } else { core };
        let node = self.open(mass, radius, true);
        self.exits[item as usize] = Exit { radius, node, share: (mass / self.total_mass) as f32 };
        node
    }

    fn finish(mut self) -> CondensedTree {
        if self.nodes.is_empty() {
            // Too little mass for any cluster, or all rows equal: there is only the root.
            let radius = self.tree.edges().next_back().map_or(self.tree.core_distance(0), |edge| edge.2);
            let (root, node) = (self.find(0), self.open(self.total_mass, radius, true));
            self.exits[root as usize] = Exit { radius, node, share: 1.0 };
        }
        let root = self.nodes.len() - 1;
        let node = &mut self.nodes[root];
        node.stability += if node.birth > 0.0 { node.mass / node.birth } else { 0.0 };
        node.birth = f64::INFINITY;
        let exits = tabulate(self.exits.len(), |item| {
            let mut exit = self.exits[item];
            while exit.radius == UNSET {
                exit = self.exits[exit.node as usize];
            }
            exit
        });
        CondensedTree { nodes: self.nodes, exits }
    }
}
