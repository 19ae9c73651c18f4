//! Building the condensed tree in one pass over the edges, lightest first.
//!
//! A piece is *real* below a radius if it has enough mass and the radius is above its core distance. Where
//! pieces meet, one real piece continues its cluster, several end theirs under a new parent, and none
//! start a leaf, if together they have the mass. The other pieces leave the cluster at that radius.

use super::condensed::{CondensedTree, Exit, Node};
use crate::data::{NONE, mass_suffices};
use crate::graph::SpanningTree;
use crate::parallel::tabulate;
use crate::simd::prefetch;

/// A connected set of items, stored at its root. It is its own union-find, so that one cache line answers
/// all that is asked of a root.
#[derive(Clone, Copy)]
struct Piece {
    mass: f64,
    parent: u32,
    /// The cluster that it is, if it is real.
    node: u32,
}

/// A piece as it was before it met others.
#[derive(Clone, Copy)]
struct Met {
    /// The root of all the pieces together, and the piece's own.
    root: u32,
    item: u32,
    node: u32,
    mass: f64,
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
/// The `node` of a piece in which a cluster may start or end at the present radius.
const UNDECIDED: u32 = NONE - 1;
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
        let (mut edges, mut batch) = (tree.edges().peekable(), Vec::new());
        let (mut unions, mut meeting) = (Vec::new(), Vec::new());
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
            batch
                .iter()
                .flat_map(|edge| [edge.0, edge.1])
                .for_each(|item| prefetch(&condenser.exits, item as usize));
            for tied in batch.chunk_by(|a, b| a.2 == b.2) {
                match *tied {
                    [edge] => condenser.join(edge),
                    _ => condenser.join_tied(tied, &mut unions, &mut meeting),
                }
            }
        }
        condenser.finish()
    }
}

impl Condenser<'_> {
    /// All edges of one weight act together, on the pieces as they were below it.
    fn join_tied(&mut self, edges: &[(u32, u32, f64)], unions: &mut Vec<[Met; 2]>, meeting: &mut Vec<Met>) {
        let radius = edges[0].2;
        unions.clear();
        unions.extend(edges.iter().map(|edge| self.unite(edge.0, edge.1)));
        meeting.clear();
        for [kept, gone] in &*unions {
            let root = self.find(kept.item);
            match self.pieces[root as usize].node {
                UNDECIDED => meeting.extend([Met { root, ..*kept }, Met { root, ..*gone }]),
                _ => self.absorb(root, gone.item, radius),
            }
        }
        // Saved models name nodes by number, so they must open in this order. A piece's first state is the one to keep.
        meeting.sort_by_key(|met| u64::from(met.root) << 32 | u64::from(met.item));
        meeting.dedup_by_key(|met| met.item);
        meeting.chunk_by_mut(|a, b| a.root == b.root).for_each(|pieces| self.meet(pieces, radius));
    }

    #[inline(always)]
    fn join(&mut self, (a, b, radius): (u32, u32, f64)) {
        let mut pair = self.unite(a, b);
        match self.pieces[pair[0].root as usize].node {
            UNDECIDED => self.meet(&mut pair, radius),
            _ => self.absorb(pair[0].root, pair[1].item, radius),
        }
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

    /// Unites the pieces of two items, and returns them as they were, the heavier first.
    #[inline(always)]
    fn unite(&mut self, a: u32, b: u32) -> [Met; 2] {
        let (a, b) = (self.find(a), self.find(b));
        let is_heavier = self.pieces[a as usize].mass >= self.pieces[b as usize].mass;
        let (root, other) = std::hint::select_unpredictable(is_heavier, (a, b), (b, a));
        let (kept, gone) = (self.pieces[root as usize], self.pieces[other as usize]);
        let mass = kept.mass + gone.mass;
        let suffices = |mass| mass_suffices(mass, self.min_cluster_size);
        let may_open = suffices(gone.mass) | ((kept.node == NONE) & suffices(mass));
        self.pieces[other as usize].parent = root;
        self.pieces[root as usize] =
            Piece { mass, parent: root, node: if may_open { UNDECIDED } else { kept.node } };
        [
            Met { root, item: root, mass: kept.mass, node: kept.node },
            Met { root, item: other, mass: gone.mass, node: gone.node },
        ]
    }

    /// The usual case: a light piece has become part of the one under `root`, and no cluster starts or ends.
    #[inline(always)]
    fn absorb(&mut self, root: u32, light: u32, radius: f64) {
        let Piece { mass, node, .. } = self.pieces[root as usize];
        if node == NONE {
            self.exits[light as usize].node = root;
        } else {
            self.grow(node, radius);
            self.nodes[node as usize].mass = mass;
            self.exits[light as usize] = Exit { radius, node, share: (mass / self.total_mass) as f32 };
        }
    }

    #[inline(always)]
    fn grow(&mut self, node: u32, radius: f64) {
        let node = &mut self.nodes[node as usize];
        node.stability += node.mass * (1.0 / node.birth - 1.0 / radius);
        node.birth = radius;
    }

    /// Decides what becomes of pieces that are now one.
    fn meet(&mut self, pieces: &mut [Met], radius: f64) {
        let root = pieces[0].root;
        let mass = self.pieces[root as usize].mass;
        // At radius 0 equal rows merely gather into a pile, which counts as a single item would.
        if radius == 0.0 {
            self.pieces[root as usize].node = NONE;
            let others = pieces.iter().filter(|piece| piece.item != root);
            return others.for_each(|piece| self.exits[piece.item as usize].node = root);
        }
        let (mut real, mut continued) = (0, NONE);
        for piece in pieces.iter_mut() {
            if piece.node == NONE && mass_suffices(piece.mass, self.min_cluster_size) {
                piece.node = self.open_alone(piece.item, piece.mass, radius);
            }
            if piece.node != NONE {
                (real, continued) = (real + 1, piece.node);
                self.grow(piece.node, radius);
            }
        }
        let node = if real == 1 { continued } else { self.open(mass, radius, real == 0) };
        self.nodes[node as usize].mass = mass;
        self.pieces[root as usize].node = node;
        for piece in pieces.iter() {
            if piece.node == NONE {
                self.exits[piece.item as usize] =
                    Exit { radius, node, share: (mass / self.total_mass) as f32 };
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
