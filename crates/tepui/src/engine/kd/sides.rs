//! Pruning Borůvka's search under label-based distance weighting.
//!
//! An item's *side* is the class of its nearest labelled item, and an edge between two sides gets the largest weight
//! factor. Late in the search a side is nearly one component, so nearly all of its outgoing edges have that factor.
//! Knowing which nodes hold no other component of the query's side lets the search bound them by it, and stop far sooner.

use super::KdTree;

/// Sides beyond these share their bits, which only loosens the bounds.
const BUCKETS: usize = 32;

/// For one round: the sides within each node, and apart from them the sides of those items
/// that are outside the main component of their side.
pub(super) struct Sides<'a> {
    sides: &'a [u32],
    component_of: &'a [u32],
    main_component: [u32; BUCKETS],
    /// The sides in the lower half, and those with an item outside their main component in the upper.
    pub of_node: Vec<u64>,
}

impl<'a> Sides<'a> {
    pub fn new(tree: &KdTree, sides: &'a [u32], component_of: &'a [u32]) -> Self {
        // The majority vote of Boyer and Moore. Any winner is correct, and the largest prunes the most.
        let (mut main_component, mut leads) = ([0; BUCKETS], [0u32; BUCKETS]);
        for (&side, &component) in sides.iter().zip(component_of) {
            let (main, lead) = (&mut main_component[bucket(side)], &mut leads[bucket(side)]);
            if *lead == 0 {
                *main = component;
            }
            *lead = if *main == component { *lead + 1 } else { *lead - 1 };
        }
        let known = Self { sides, component_of, main_component, of_node: Vec::new() };
        let of_item =
            |item: usize| (1 | u64::from(known.is_outside_main(item)) << BUCKETS) << bucket(sides[item]);
        let of_node = tree.summarise(|items| items.map(of_item).fold(0, |a, b| a | b), |a, b| a | b);
        Self { of_node, ..known }
    }

    /// The bit that a node has if it holds an item of this one's side and of another component.
    #[inline]
    pub fn wanted_by(&self, item: usize) -> u64 {
        1 << (bucket(self.sides[item]) + if self.is_outside_main(item) { 0 } else { BUCKETS })
    }

    #[inline]
    fn is_outside_main(&self, item: usize) -> bool {
        self.component_of[item] != self.main_component[bucket(self.sides[item])]
    }
}

#[inline]
fn bucket(side: u32) -> usize {
    side as usize % BUCKETS
}
