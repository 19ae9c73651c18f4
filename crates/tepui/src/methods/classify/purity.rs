//! The largest subtrees of the dendrogram whose labelled items all have one class, which are the groups of
//! SSDBSCAN++.

use crate::data::{ClassCounts, NONE};
use crate::graph::SpanningTree;
use crate::union_find::UnionFind;

const UNLABELLED: u32 = NONE;
const MIXED: u32 = NONE - 1;

pub(crate) struct Purity {
    /// For each item, the radius at which it first joins a label, and at which it first joins two classes.
    pub labelled_at: Vec<f64>,
    pub mixed_at: Vec<f64>,
    /// For each item, its place in `groups`, or `NONE` if it meets two classes no later than one.
    pub group_of: Vec<u32>,
    pub groups: Vec<PureGroup>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct PureGroup {
    pub class: u32,
    /// The radius at which it meets another class, and the mass that it merges with there.
    pub ends_at: f64,
    pub rival_mass: f64,
}

/// Disjoint sets with a linked list of the members of each, so that they can be visited when its state changes.
struct Chains {
    sets: UnionFind,
    next: Vec<u32>,
    /// At each root: the chain's last item, its class or state, and its mass.
    roots: Vec<(u32, u32, f64)>,
}

impl Chains {
    fn members(&self, root: u32) -> impl Iterator<Item = usize> {
        let next = |&item: &u32| Some(self.next[item as usize]).filter(|&next| next != NONE);
        std::iter::successors(Some(root), next).map(|item| item as usize)
    }
}

impl Purity {
    pub fn new(tree: &SpanningTree, counts: &ClassCounts, masses: &[f64]) -> Self {
        let n = masses.len();
        let roots = (0..).zip(masses).map(|(item, &mass)| (item, UNLABELLED, mass)).collect();
        let mut chains = Chains { sets: UnionFind::new(n), next: vec![NONE; n], roots };
        let (mut labelled_at, mut mixed_at) = (vec![f64::INFINITY; n], vec![f64::INFINITY; n]);
        for entries in counts.by_item() {
            let item = entries[0].0 as usize;
            labelled_at[item] = 0.0;
            (chains.roots[item].1, mixed_at[item]) =
                if entries.len() == 1 { (entries[0].1, f64::INFINITY) } else { (MIXED, 0.0) };
        }
        let (mut merged_mass, mut newly_mixed) = (vec![0.0; n], Vec::new());
        let mut edges = tree.edges().take_while(|edge| edge.2.is_finite()).peekable();
        while let Some((a, b, radius)) = edges.next() {
            let ends = [a, b].map(|end| chains.sets.find(end));
            let states = ends.map(|root| chains.roots[root as usize].1);
            let state = if states[0] == states[1] || states.contains(&UNLABELLED) {
                states[0].min(states[1])
            } else {
                MIXED
            };
            for root in (0..2).filter(|&end| states[end] != state).map(|end| ends[end]) {
                for item in chains.members(root) {
                    labelled_at[item] = labelled_at[item].min(radius);
                    if state == MIXED {
                        mixed_at[item] = radius;
                        newly_mixed.push(item);
                    }
                }
            }
            if let Some((kept, gone)) = chains.sets.unite(a, b) {
                let ((last, _, mass), (new_last, _, more)) =
                    (chains.roots[kept as usize], chains.roots[gone as usize]);
                (chains.next[last as usize], chains.roots[kept as usize]) =
                    (gone, (new_last, state, mass + more));
            }
            if edges.peek().is_none_or(|next| next.2 != radius) {
                newly_mixed.drain(..).for_each(|item| {
                    merged_mass[item] = chains.roots[chains.sets.find(item as u32) as usize].2
                });
            }
        }

        let mut pure = UnionFind::new(n);
        tree.edges()
            .filter(|edge| edge.2 < mixed_at[edge.0 as usize])
            .for_each(|(a, b, _)| _ = pure.unite(a, b));
        let (group_of, count) =
            pure.numbering_where(|item| labelled_at[item as usize] < mixed_at[item as usize]);
        let mut groups = vec![PureGroup { class: 0, ends_at: 0.0, rival_mass: 0.0 }; count];
        for &(item, class, _) in counts.entries.iter().filter(|entry| group_of[entry.0 as usize] != NONE) {
            let (ends_at, rival_mass) = (mixed_at[item as usize], merged_mass[item as usize]);
            groups[group_of[item as usize] as usize] = PureGroup { class, ends_at, rival_mass };
        }
        for (&group, mass) in group_of.iter().zip(masses).filter(|item| *item.0 != NONE) {
            groups[group as usize].rival_mass -= mass;
        }
        Self { labelled_at, mixed_at, group_of, groups }
    }

    /// How much sooner an item joins a label than a second class: from 0, no sooner, to 1.
    pub fn margin(&self, item: usize) -> f64 {
        if self.labelled_at[item] < self.mixed_at[item] {
            1.0 - self.labelled_at[item] / self.mixed_at[item]
        } else {
            0.0
        }
    }
}
