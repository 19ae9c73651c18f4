//! Cluster numbers that last from one fit to the next, and what became of each cluster.

use std::collections::{BTreeMap, BTreeSet};

use crate::Result;
use crate::error::{refuse, require};

/// Two clusters are related if they share this much of the smaller of the two.
const OVERLAP: f64 = 0.25;

/// The lasting number of each cluster of a fit.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Numbering {
    /// By label. The fit itself labels its clusters from the largest down.
    pub numbers: Vec<i32>,
    /// The lowest number that was never given. That of a cluster that is gone is not given to another.
    pub next: i32,
}

impl Numbering {
    /// That of a first fit, in which each cluster's number is its label.
    pub fn first(n_clusters: usize) -> Self {
        Self { numbers: (0..n_clusters as i32).collect(), next: n_clusters as i32 }
    }

    /// Replaces labels by numbers. Noise stays -1.
    pub fn apply(&self, labels: &mut [i32]) {
        labels.iter_mut().for_each(|label| *label = self.numbers.get(*label as usize).copied().unwrap_or(-1));
    }

    /// Whether it gives each of so many clusters a number of its own, as that of a file may not.
    pub fn fits(&self, n_clusters: usize) -> bool {
        let distinct =
            BTreeSet::from_iter(self.numbers.iter().filter(|number| (0..self.next).contains(number)));
        self.next >= 0 && (self.numbers.len(), distinct.len()) == (n_clusters, n_clusters)
    }

    /// Gives a new number to each cluster that has -1.
    pub(crate) fn complete(&mut self) {
        for number in self.numbers.iter_mut().filter(|number| **number == -1) {
            (*number, self.next) = (self.next, self.next.saturating_add(1));
        }
    }
}

/// What can become of a cluster, other than going on as it was.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChangeKind {
    /// It is related to no earlier cluster.
    New,
    /// No later cluster is related to it.
    Gone,
    /// Several later clusters are related to it. The one that shares most keeps its number.
    Split,
    /// It is related to several earlier clusters, and takes the number of the one that it shares most with.
    Merged,
}

impl ChangeKind {
    /// The word for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Gone => "gone",
            Self::Split => "split",
            Self::Merged => "merged",
        }
    }
}

/// One difference between two fits, in lasting numbers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    /// What happened.
    pub kind: ChangeKind,
    /// The earlier clusters, ascending.
    pub before: Vec<i32>,
    /// The later clusters, ascending.
    pub after: Vec<i32>,
}

/// How much of each earlier cluster is in each later one, over rows that both have labelled.
///
/// ```
/// use tepui::clustering::{ChangeKind, Numbering, Overlaps};
///
/// // The later fit has found a large new cluster, and so its labels have moved up.
/// let mut overlaps = Overlaps::default();
/// overlaps.add(&[0, 0, 1, -1, -1, -1], &[1, 1, 2, 0, 0, 0], None)?;
/// let (numbering, changes) = overlaps.carry(&Numbering::first(2), 3)?;
/// assert_eq!(numbering.numbers, [2, 0, 1]);
/// assert_eq!((changes[0].kind, &changes[0].after[..]), (ChangeKind::New, &[2][..]));
/// # Ok::<(), tepui::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Overlaps(BTreeMap<(i32, i32), f64>);

impl Overlaps {
    /// Counts more rows. `before` has the lasting numbers that the earlier model gives them, and `after` the later
    /// one's labels.
    pub fn add(&mut self, before: &[i32], after: &[i32], weights: Option<&[f64]>) -> Result<()> {
        if before.len() != after.len() || weights.is_some_and(|weights| weights.len() != after.len()) {
            refuse!("the two fits must label the same rows, but have {} and {}", before.len(), after.len());
        }
        for (row, (&before, &after)) in before.iter().zip(after).enumerate() {
            *self.0.entry((before, after)).or_default() += weights.map_or(1.0, |weights| weights[row]);
        }
        Ok(())
    }

    /// The numbers of the later fit's clusters, and how they differ from the earlier ones.
    pub fn carry(&self, earlier: &Numbering, n_clusters: usize) -> Result<(Numbering, Vec<Change>)> {
        let (mut sizes_before, mut sizes_after) = (BTreeMap::<i32, f64>::new(), BTreeMap::<i32, f64>::new());
        for (&(before, after), mass) in &self.0 {
            require!(before < earlier.next, "before", "holds {before}, which the earlier fit never gave");
            require!(
                after < n_clusters as i32,
                "after",
                "holds {after}, but there are {n_clusters} clusters"
            );
            *sizes_before.entry(before).or_default() += mass;
            *sizes_after.entry(after).or_default() += mass;
        }
        let related = self.related(|before, after| sizes_before[&before].min(sizes_after[&after]));
        let mut numbering = Numbering { numbers: inherited(&related, n_clusters), next: earlier.next };
        numbering.complete();
        let changes = changes(&related, earlier, &numbering);
        Ok((numbering, changes))
    }

    /// The related (before, after) pairs, largest overlap first. `smaller` is the size of the smaller.
    pub(crate) fn related(&self, smaller: impl Fn(i32, i32) -> f64) -> Vec<(i32, i32)> {
        let is_related = |&(&(before, after), &mass): &(&(i32, i32), &f64)| {
            before >= 0 && after >= 0 && mass > 0.0 && mass >= OVERLAP * smaller(before, after)
        };
        let mut related: Vec<_> = self.0.iter().filter(is_related).collect();
        related.sort_by(|a, b| b.1.total_cmp(a.1));
        related.into_iter().map(|(&pair, _)| pair).collect()
    }
}

/// The earlier cluster that each later one takes its number from, or -1. The largest overlaps are matched first.
pub(crate) fn inherited(related: &[(i32, i32)], n_clusters: usize) -> Vec<i32> {
    let (mut numbers, mut used) = (vec![-1; n_clusters], BTreeSet::new());
    for &(before, after) in related {
        if numbers[after as usize] == -1 && used.insert(before) {
            numbers[after as usize] = before;
        }
    }
    numbers
}

fn changes(related: &[(i32, i32)], earlier: &Numbering, later: &Numbering) -> Vec<Change> {
    let unrelated =
        |numbers: &[i32]| BTreeMap::from_iter(numbers.iter().map(|&number| (number, BTreeSet::new())));
    let (mut heirs, mut sources) = (unrelated(&earlier.numbers), unrelated(&later.numbers));
    for &(before, label) in related {
        let after = later.numbers[label as usize];
        heirs.entry(before).or_default().insert(after);
        sources.entry(after).or_default().insert(before);
    }
    let mut changes = Vec::new();
    for (before, after) in heirs.into_iter().filter(|heirs| heirs.1.len() != 1) {
        let kind = if after.is_empty() { ChangeKind::Gone } else { ChangeKind::Split };
        changes.push(Change { kind, before: vec![before], after: Vec::from_iter(after) });
    }
    for (after, before) in sources.into_iter().filter(|sources| sources.1.len() != 1) {
        let kind = if before.is_empty() { ChangeKind::New } else { ChangeKind::Merged };
        changes.push(Change { kind, before: Vec::from_iter(before), after: vec![after] });
    }
    changes.sort_by_key(|change| change.kind as u8);
    changes
}
