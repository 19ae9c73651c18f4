//! The items that labels and must-links tie together.

use crate::data::NONE;
use crate::select::Known;
use crate::union_find::UnionFind;

/// Every item that a label or a pair names is in one group. Each group must end up whole in one cluster.
pub(super) struct Groups {
    /// (item, group), ascending.
    pub members: Vec<(u32, u32)>,
    /// For each item, its group or `NONE`.
    pub of_item: Vec<u32>,
    /// For each group, its class index or `NONE`. No two groups have the same class.
    pub classes: Vec<u32>,
    /// For each group, whether it ties several rows together, so that it cannot be noise. Equal rows are one item.
    pub is_tie: Vec<bool>,
    /// The cannot-links that can be met, as items.
    pub cannot_link: Vec<(u32, u32)>,
}

impl Groups {
    /// A pair that contradicts the labels or the must-links is passed over. Only equal rows, or a cannot-link within a
    /// class, bring such a pair this far.
    pub fn new(known: &Known, n_items: usize) -> Self {
        let (mut sets, mut class_of_root) = (UnionFind::new(n_items), vec![NONE; n_items]);
        let (mut is_named, mut first_of_class) =
            (vec![false; n_items], vec![NONE; known.counts.classes.len()]);
        for (item, class) in known.counts.majorities() {
            let first = &mut first_of_class[class as usize];
            *first = item.min(*first);
            sets.unite(*first, item);
            class_of_root[sets.find(item) as usize] = class;
            is_named[item as usize] = true;
        }
        for &(a, b) in &known.must_link {
            let [first, second] = [a, b].map(|item| class_of_root[sets.find(item) as usize]);
            if first == second || first.max(second) == NONE {
                sets.unite(a, b);
                class_of_root[sets.find(a) as usize] = first.min(second);
            }
        }
        for &(a, b) in known.must_link.iter().chain(&known.cannot_link) {
            (is_named[a as usize], is_named[b as usize]) = (true, true);
        }
        let (of_item, count) = sets.numbering_where(|item| is_named[item as usize]);
        let members: Vec<(u32, u32)> =
            (0..).zip(of_item.iter().copied()).filter(|item| item.1 != NONE).collect();
        let mut classes = vec![NONE; count];
        members
            .iter()
            .for_each(|&(item, group)| classes[group as usize] = class_of_root[sets.find(item) as usize]);
        let (mut is_tie, mut seen) = (vec![false; count], vec![false; count]);
        for &(_, group) in &members {
            is_tie[group as usize] = std::mem::replace(&mut seen[group as usize], true);
        }
        for &(item, _) in known.must_link.iter().filter(|pair| pair.0 == pair.1) {
            is_tie[of_item[item as usize] as usize] = true;
        }
        let can_part = |&(a, b): &(u32, u32)| of_item[a as usize] != of_item[b as usize];
        let cannot_link = known.cannot_link.iter().copied().filter(can_part).collect();
        Self { members, of_item, classes, is_tie, cannot_link }
    }

    pub fn len(&self) -> usize {
        self.classes.len()
    }

    /// Whether the clusters, one for each item or -1, keep each group whole and part those that must be parted.
    pub fn are_met_by(&self, labels: &[i32]) -> bool {
        let mut homes = vec![None; self.len()];
        let is_whole = self.members.iter().all(|&(item, group)| {
            let label = labels[item as usize];
            homes[group as usize].replace(label).is_none_or(|home| home == label)
                && (label >= 0 || !self.is_tie[group as usize])
        });
        let with_class = homes.iter().zip(&self.classes).filter(|group| *group.1 != NONE);
        let mut taken: Vec<i32> = with_class.filter_map(|group| group.0.filter(|&home| home >= 0)).collect();
        taken.sort_unstable();
        let is_apart =
            |&(a, b): &(u32, u32)| labels[a as usize] < 0 || labels[a as usize] != labels[b as usize];
        is_whole && taken.windows(2).all(|pair| pair[0] != pair[1]) && self.cannot_link.iter().all(is_apart)
    }
}
