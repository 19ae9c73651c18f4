//! The table of clusters, whichever method found them.

use serde_json::{Value, json};

use crate::colours::Patch;
use crate::packet::Packet;
use crate::{Explorer, Known, Result, lock};

/// The table lists the largest so many clusters.
const LISTED: usize = 300;
const TYPICAL: usize = 3;

/// A group of rows: a cluster or a class.
#[derive(Clone, Default)]
pub struct Group {
    pub size: usize,
    /// The position of the denser row that is nearest to its mean, which is where its name is drawn.
    pub spot: [f32; 2],
    /// Its densest rows, densest first, after how sparse each is.
    typical: Vec<(f64, usize)>,
}

/// One partition of the rows.
pub struct Partition<'a> {
    pub labels: &'a [i32],
    /// For each row, any number that falls as density rises.
    pub sparseness: &'a [f64],
    /// For each cluster, the row to tie its colour to, if there is a better one than its densest.
    pub anchors: Vec<Option<usize>>,
    /// For each cluster, if the method has any.
    pub stabilities: Vec<f64>,
}

impl Explorer {
    pub(crate) fn groups(&self, labels: &[i32], count: usize, sparseness: &[f64]) -> Vec<Group> {
        let members =
            || (0..labels.len()).filter(|&row| labels[row] >= 0).map(|row| (labels[row] as usize, row));
        let drawn = || {
            let placed = members().map(|(label, row)| (label, self.picture.positions[row], sparseness[row]));
            placed.filter(|(_, [x, y], _)| !(x + y).is_nan())
        };
        let mut groups = vec![Group::default(); count];
        for (label, row) in members() {
            let (Group { size, typical, .. }, own) = (&mut groups[label], sparseness[row]);
            *size += 1;
            if typical.get(TYPICAL - 1).is_none_or(|last| own < last.0) {
                typical.insert(typical.partition_point(|kept| kept.0 <= own), (own, row));
                typical.truncate(TYPICAL);
            }
        }
        let mut sums = vec![[0.0; 4]; count];
        for (label, [x, y], own) in drawn() {
            let [across, upwards, sparse, rows] = sums[label];
            sums[label] = [across + f64::from(x), upwards + f64::from(y), sparse + own, rows + 1.0];
        }
        let mut nearest = vec![(true, f64::INFINITY); count];
        for (label, spot @ [x, y], own) in drawn() {
            let [across, upwards, sparse, rows] = sums[label];
            let squared = (f64::from(x) * rows - across).powi(2) + (f64::from(y) * rows - upwards).powi(2);
            // The mean of a ring lies among strays, which are sparser than the rest.
            let rank = (own * rows > sparse, squared);
            if rank < nearest[label] {
                (nearest[label], groups[label].spot) = (rank, spot);
            }
        }
        groups
    }

    pub(crate) fn partition_view(&self, partition: &Partition, known: &Known) -> Result<Packet> {
        let Partition { labels, sparseness, anchors, stabilities } = partition;
        let groups = self.groups(labels, anchors.len(), sparseness);
        let patch = |(group, anchor): (&Group, &Option<usize>)| Patch {
            anchor: anchor.or(group.typical.first().map(|typical| typical.1)).unwrap_or(0),
            spot: group.spot,
        };
        let colours =
            lock(&self.colours).assign(labels, &Vec::from_iter(groups.iter().zip(anchors).map(patch)));

        let listed = &groups[..groups.len().min(LISTED)];
        let typical = listed.iter().flat_map(|group| &group.typical).map(|typical| typical.1);
        let mut captions = self.cards.captions(&Vec::from_iter(typical))?.into_iter();
        let lines = listed.iter().zip(known_classes(labels, listed.len(), known)).enumerate();
        let lines = lines.map(|(label, (group, classes))| {
            let typical = group.typical.iter().map(|typical| json!([typical.1, captions.next()]));
            json!({
                "size": group.size,
                "spot": group.spot,
                "stability": stabilities.get(label),
                "classes": classes,
                "typical": Value::from_iter(typical),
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
