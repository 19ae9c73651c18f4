//! What the caller knows about some rows: classes, and pairs that do or do not belong together.

use std::collections::HashSet;

use super::NONE;
use crate::Result;
use crate::error::refuse;
use crate::union_find::UnionFind;

/// A class for each row, or -1 where it is unknown. Classes are any numbers from 0 up.
pub type Labels = [i32];

/// The number of clusters in labels that count from 0, which is one more than the highest. Negative labels are noise.
pub fn count_clusters(labels: &[i32]) -> usize {
    labels.iter().max().and_then(|&highest| usize::try_from(highest).ok()).map_or(0, |highest| highest + 1)
}

pub(crate) fn check_labels(labels: &Labels, n_rows: usize) -> Result<()> {
    if labels.len() != n_rows {
        refuse!("there are {} labels for {n_rows} rows", labels.len());
    }
    match labels.iter().position(|&class| class < -1) {
        Some(row) => {
            refuse!("row {row} has the label {}; classes count from 0, and -1 means unknown", labels[row])
        }
        None => Ok(()),
    }
}

/// The labelled mass of each item, by class. Equal rows may disagree, so an item can have several.
#[derive(Debug, Clone, Default)]
pub(crate) struct ClassCounts {
    /// (item, class index, mass), ascending.
    pub entries: Vec<(u32, u32, f64)>,
    /// The caller's number for each class index, ascending.
    pub classes: Vec<i32>,
    /// The labelled mass of each class.
    pub totals: Vec<f64>,
}

impl ClassCounts {
    /// Labels on rows that take no part are passed over.
    pub fn new(labels: &Labels, item_of_row: &[u32], weights: Option<&[f64]>) -> Result<Self> {
        check_labels(labels, item_of_row.len())?;
        let entry = |row: usize| (item_of_row[row], labels[row], weights.map_or(1.0, |weights| weights[row]));
        let mut known: Vec<_> = (0..labels.len())
            .filter(|&row| labels[row] != -1 && item_of_row[row] != NONE)
            .map(entry)
            .collect();
        known.sort_unstable_by_key(|&(item, class, mass)| (item, class, mass.to_bits()));
        let mut classes: Vec<i32> = known.iter().map(|entry| entry.1).collect();
        classes.sort_unstable();
        classes.dedup();
        let mut counts = Self { entries: Vec::new(), totals: vec![0.0; classes.len()], classes };
        for equal in known.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let index = counts.classes.partition_point(|&class| class < equal[0].1);
            let mass = equal.iter().map(|entry| entry.2).sum();
            counts.entries.push((equal[0].0, index as u32, mass));
            counts.totals[index] += mass;
        }
        Ok(counts)
    }

    pub fn total(&self) -> f64 {
        self.totals.iter().sum()
    }

    /// The entries of each labelled item.
    pub fn by_item(&self) -> impl Iterator<Item = &[(u32, u32, f64)]> {
        self.entries.chunk_by(|a, b| a.0 == b.0)
    }

    /// The entries of one item.
    pub fn of_item(&self, item: u32) -> &[(u32, u32, f64)] {
        let first = self.entries.partition_point(|entry| entry.0 < item);
        &self.entries[first..self.entries.partition_point(|entry| entry.0 <= item)]
    }

    /// The labels of the items that `number` gives a new number, in the same classes.
    pub fn renumbered(&self, number: impl Fn(u32) -> Option<u32>) -> Self {
        let entry = |&(item, class, mass): &(u32, u32, f64)| Some((number(item)?, class, mass));
        let mut entries: Vec<_> = self.entries.iter().filter_map(entry).collect();
        entries.sort_unstable_by_key(|entry| (entry.0, entry.1));
        let mut totals = vec![0.0; self.classes.len()];
        entries.iter().for_each(|&(_, class, mass)| totals[class as usize] += mass);
        Self { entries, classes: self.classes.clone(), totals }
    }

    /// For each of so many items, its class among the [`majorities`](Self::majorities), or `NONE`.
    pub fn majority_of_each(&self, n_items: usize) -> Vec<u32> {
        let mut class_of = vec![NONE; n_items];
        self.majorities().into_iter().for_each(|(item, class)| class_of[item as usize] = class);
        class_of
    }

    /// Each labelled item with its heaviest class; the lower class wins a tie.
    pub fn majorities(&self) -> Vec<(u32, u32)> {
        let heaviest = |entries: &[(u32, u32, f64)]| {
            let best =
                entries.iter().fold(&entries[0], |best, entry| if entry.2 > best.2 { entry } else { best });
            (best.0, best.1)
        };
        self.by_item().map(heaviest).collect()
    }
}

/// Pairs of row numbers that should, or should not, share a cluster.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Constraints {
    /// Pairs that belong together.
    pub must_link: Vec<(usize, usize)>,
    /// Pairs that belong apart.
    pub cannot_link: Vec<(usize, usize)>,
}

impl Constraints {
    /// Whether there are no pairs.
    pub fn is_empty(&self) -> bool {
        self.must_link.is_empty() && self.cannot_link.is_empty()
    }

    /// Refuses rows out of range, and pairs that no clustering could satisfy together with the rest.
    pub(crate) fn check(&self, n_rows: usize, labels: Option<&Labels>) -> Result<()> {
        for (kind, pairs) in [("must-link", &self.must_link), ("cannot-link", &self.cannot_link)] {
            if let Some((a, b)) = pairs.iter().find(|pair| pair.0.max(pair.1) >= n_rows) {
                refuse!(pairs:
                    "the {kind} pair ({a}, {b}) is out of range: the rows are numbered 0 to {}",
                    n_rows - 1
                );
            }
        }
        if self.is_empty() {
            return Ok(());
        }
        let mut groups = UnionFind::new(n_rows);
        let mut class_of_group = labels.map_or_else(|| vec![-1; n_rows], <[i32]>::to_vec);
        for &(a, b) in &self.must_link {
            let classes = [a, b].map(|row| class_of_group[groups.find(row as u32) as usize]);
            if classes[0] != classes[1] && !classes.contains(&-1) {
                refuse!(pairs: "the must-link pair ({a}, {b}) joins rows that are labelled with different classes");
            }
            groups.unite(a as u32, b as u32);
            class_of_group[groups.find(a as u32) as usize] = classes[0].max(classes[1]);
        }
        for &(a, b) in &self.cannot_link {
            if groups.find(a as u32) == groups.find(b as u32) {
                let cause = if a == b { "names one row twice" } else { "contradicts the must-link pairs" };
                refuse!(pairs: "the cannot-link pair ({a}, {b}) {cause}");
            }
        }
        Ok(())
    }

    /// Each pair once, whichever way round and however often it was given.
    pub(crate) fn distinct(&self) -> Self {
        let distinct = |pairs: &[(usize, usize)]| {
            let mut seen = HashSet::new();
            pairs.iter().copied().filter(|&(a, b)| a != b && seen.insert((a.min(b), a.max(b)))).collect()
        };
        Self { must_link: distinct(&self.must_link), cannot_link: distinct(&self.cannot_link) }
    }

    /// The pairs that `clusters` (one number per row, -1 for noise) does not satisfy. A noise row shares
    /// a cluster with no other.
    pub fn violated_by(&self, clusters: &[i32]) -> Self {
        let together = |&(a, b): &(usize, usize)| clusters[a] == clusters[b] && clusters[a] != -1;
        let Self { mut must_link, mut cannot_link } = self.distinct();
        must_link.retain(|pair| !together(pair));
        cannot_link.retain(together);
        Self { must_link, cannot_link }
    }
}
