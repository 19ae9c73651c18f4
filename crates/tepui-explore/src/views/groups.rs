//! The table of clusters, whichever method found them.

use serde_json::{Value, json};

use crate::colours::Patch;
use crate::packet::Packet;
use crate::{Explorer, Known, Result, lock};

/// The table lists the largest so many clusters.
const LISTED: usize = 300;
const TYPICAL: usize = 3;

/// One partition of the rows.
pub struct Partition<'a> {
    pub labels: &'a [i32],
    /// For each row, any number that falls as density rises.
    pub sparseness: &'a [f64],
    /// For each cluster, the row to tie its colour to, if there is a better one than its densest.
    pub anchors: Vec<Option<usize>>,
    /// For each cluster, if the method has any. NaN, which is sent as null, for one that has none.
    pub stabilities: Vec<f64>,
}

impl Explorer {
    pub(crate) fn partition_view(&self, partition: &Partition, known: &Known) -> Result<Packet> {
        let Partition { labels, sparseness, anchors, stabilities } = partition;
        let groups = self.picture.groups(labels, anchors.len());
        let typical = typical_rows(labels, groups.len(), sparseness);
        let patch = |label: usize| Patch {
            anchor: anchors[label].or(typical[label].first().copied()).unwrap_or(0),
            spot: groups[label].spot,
        };
        let colours = lock(&self.colours).assign(labels, &Vec::from_iter((0..groups.len()).map(patch)));

        let listed = groups.len().min(LISTED);
        let mut captions = self.cards.captions(&typical[..listed].concat())?.into_iter();
        let lines = known_classes(labels, listed, known).into_iter().enumerate().map(|(label, classes)| {
            json!({
                "size": groups[label].size,
                "spot": groups[label].spot,
                "stability": stabilities.get(label),
                "classes": classes,
                "typical": Value::from_iter(typical[label].iter().map(|row| json!([row, captions.next()]))),
            })
        });
        let clustered: usize = groups.iter().map(|group| group.size).sum();
        let violated = known.pairs.violated_by(labels);
        let facts = json!({
            "listed": Value::from_iter(lines),
            "noise": (labels.len() - clustered).saturating_sub(self.graph.missing_rows().len()),
            "violated": violated.must_link.len() + violated.cannot_link.len(),
        });
        Ok(Packet::new(facts).array("labels", labels).array("colours", &colours))
    }
}

/// The densest few rows of each cluster, densest first.
fn typical_rows(labels: &[i32], count: usize, sparseness: &[f64]) -> Vec<Vec<usize>> {
    let mut typical: Vec<Vec<usize>> = vec![Vec::new(); count];
    for (row, &own) in sparseness.iter().enumerate() {
        let Some(rows) = typical.get_mut(labels[row] as usize) else { continue };
        if rows.get(TYPICAL - 1).is_none_or(|&last| own < sparseness[last]) {
            rows.insert(rows.partition_point(|&kept| sparseness[kept] <= own), row);
            rows.truncate(TYPICAL);
        }
    }
    typical
}

/// For each of the first `count` clusters, the labels of its rows with their counts, commonest first.
fn known_classes(labels: &[i32], count: usize, known: &Known) -> Vec<Vec<(String, usize)>> {
    let is_counted = |&(label, class): &(i32, i32)| class >= 0 && (label as usize) < count;
    let mut pairs =
        Vec::from_iter(labels.iter().copied().zip(known.labels.iter().copied()).filter(is_counted));
    pairs.sort_unstable();
    let mut classes = vec![Vec::new(); count];
    for equal in pairs.chunk_by(|a, b| a == b) {
        classes[equal[0].0 as usize].push((known.classes.text(equal[0].1), equal.len()));
    }
    classes.iter_mut().for_each(|classes| classes.sort_by_key(|class| std::cmp::Reverse(class.1)));
    classes
}
