//! Lowest common ancestors in the condensed tree, however deep it is.

use super::condensed::CondensedTree;

/// Skew-binary jump pointers: linear memory, and logarithmic time for a query.
pub(crate) struct Ancestors<'a> {
    tree: &'a CondensedTree,
    jumps: Vec<u32>,
    depths: Vec<u32>,
}

impl<'a> Ancestors<'a> {
    pub fn new(tree: &'a CondensedTree) -> Self {
        let (mut jumps, mut depths) = (vec![tree.root() as u32; tree.nodes.len()], vec![0; tree.nodes.len()]);
        for node in (0..tree.root()).rev() {
            let parent = tree.nodes[node].parent as usize;
            let (once, twice) = (jumps[parent] as usize, jumps[jumps[parent] as usize] as usize);
            depths[node] = depths[parent] + 1;
            let even = depths[parent] - depths[once] == depths[once] - depths[twice];
            jumps[node] = if even { twice } else { parent } as u32;
        }
        Self { tree, jumps, depths }
    }

    pub fn common(&self, mut a: u32, mut b: u32) -> u32 {
        let (depth, jump) = (|node: u32| self.depths[node as usize], |node: u32| self.jumps[node as usize]);
        let parent = |node: u32| self.tree.nodes[node as usize].parent;
        if depth(a) < depth(b) {
            (a, b) = (b, a);
        }
        while depth(a) > depth(b) {
            a = if depth(jump(a)) >= depth(b) { jump(a) } else { parent(a) };
        }
        while a != b {
            (a, b) = if jump(a) == jump(b) { (parent(a), parent(b)) } else { (jump(a), jump(b)) };
        }
        a
    }
}
