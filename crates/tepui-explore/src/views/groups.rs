//! The list of clusters, whichever method found them.

use serde::Serialize;
use ts_rs::TS;

use crate::colours::Patch;
use crate::packet::{I32s, U8s};
use crate::spots::Group;
use crate::{Explorer, Known, Result, lock};

/// The largest so many clusters are listed and named.
pub const LISTED: usize = 1000;
const TYPICAL: usize = 3;

/// What a method has found.
pub struct Found<'a> {
    pub labels: Vec<i32>,
    /// For each row, any number that falls as density rises.
    pub sparseness: &'a [f64],
    /// For each cluster, the row to tie its colour to, if there is a better one than its densest.
    pub anchors: Vec<Option<usize>>,
    /// For each cluster, if the method has any. NaN, which is sent as null, for one that has none.
    pub stabilities: Vec<f64>,
}

/// A cluster for each row, or -1.
#[derive(Serialize, TS)]
pub struct Partition {
    labels: I32s,
    /// A place in the palette for each cluster.
    colours: U8s,
    pub(crate) count: usize,
    /// The largest clusters, by label.
    listed: Vec<Cluster>,
    noise: usize,
    /// The number of pairs that are not met.
    violated: usize,
    /// In whole percentages.
    pub(crate) probabilities: Option<U8s>,
    /// In whole percentages.
    pub(crate) glosh: Option<U8s>,
    /// What to try, if there is no cluster.
    pub(crate) advice: Option<String>,
}

#[derive(Serialize, TS)]
struct Cluster {
    #[serde(flatten)]
    group: Group,
    stability: Option<f64>,
    /// The labels of its rows with their counts, commonest first.
    classes: Vec<(String, usize)>,
    /// Its densest rows, with their captions.
    typical: Vec<(usize, String)>,
}

impl Explorer {
    pub(crate) fn partition(&self, found: Found, known: &Known) -> Result<Partition> {
        let Found { labels, sparseness, anchors, stabilities } = found;
        let groups = self.picture.groups(&labels, anchors.len());
        let typical = typical_rows(&labels, groups.len(), sparseness);
        let patch = |label: usize| Patch {
            anchor: anchors[label].or(typical[label].first().copied()).unwrap_or(0),
            spot: groups[label].spot,
        };
        let colours = lock(&self.colours).assign(&labels, &Vec::from_iter((0..groups.len()).map(patch)));

        let listed = groups.len().min(LISTED);
        let mut captions = self.sheet.captions(&typical[..listed].concat())?.into_iter();
        let lines =
            known_classes(&labels, listed, known).into_iter().enumerate().map(|(label, classes)| Cluster {
                group: groups[label],
                stability: stabilities.get(label).copied(),
                classes,
                typical: typical[label].iter().copied().zip(&mut captions).collect(),
            });
        let violated = known.pairs.violated_by(&labels);
        Ok(Partition {
            colours: U8s(colours),
            count: groups.iter().filter(|group| group.size > 0).count(),
            listed: lines.collect(),
            noise: self.noise_among(labels.len() - groups.iter().map(|group| group.size).sum::<usize>()),
            violated: violated.must_link.len() + violated.cannot_link.len(),
            labels: I32s(labels),
            probabilities: None,
            glosh: None,
            advice: None,
        })
    }

    /// How many of the rows without a cluster are noise. Those that take no part are not.
    pub(crate) fn noise_among(&self, unclustered: usize) -> usize {
        unclustered.saturating_sub(self.graph.missing_rows().len())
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
