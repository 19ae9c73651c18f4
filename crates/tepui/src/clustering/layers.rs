//! Nested clusterings around the selected one, from fine to coarse.

use super::partition::{Cluster, Partition};
use super::result::Clustering;
use crate::data::{Data, count_clusters};
use crate::graph::Placement;
use crate::parallel::tabulate;
use crate::record::Record;
use crate::{Monitor, Result};

/// Each layer has from 2 to 6 times the clusters of the next, so that it says something new and skips no level.
const STEP: [usize; 2] = [2, 6];
pub(super) const MOST_FINER: usize = 2;
const MOST_COARSER: usize = 3;
/// The least persistence of a coarser layer: its number of clusters times the logarithm of the ratio of the heights
/// between which it exists. Evenly spaced groups have no such layer.
const LEAST_PERSISTENCE: f64 = 0.5;

/// Nested clusterings of the same rows, finest first. Each is numbered from its largest cluster down, and all share their
/// noise.
#[derive(Debug, Clone, PartialEq)]
pub struct Layers {
    /// For each layer, the cluster of each row, or -1.
    pub labels: Vec<Vec<i32>>,
    /// For each layer, the cluster of the next layer that holds each of its clusters; -1 in the last.
    pub parents: Vec<Vec<i32>>,
    /// The layer that equals [`Clustering::labels`].
    pub best: usize,
}

/// The same by item.
#[derive(Debug, Clone)]
pub(crate) struct ItemLayers {
    labels: Vec<Vec<i32>>,
    best: usize,
}

impl Clustering {
    /// These clusters, with up to two finer and three coarser layers where the data has them. They need no new search.
    pub fn layers(&self, monitor: &Monitor) -> Result<Layers> {
        let layers = self.item_layers(monitor)?;
        let of_row =
            |labels: &[i32], at: Placement| if self.label(at) < 0 { -1 } else { labels[at.host as usize] };
        Ok(layers.by_row(|labels| self.hierarchy.by_row(|at| of_row(labels, at), -1)))
    }

    /// The [`layers`](Self::layers) of new rows. The best layer equals [`predict`](Self::predict).
    pub fn predict_layers(&self, data: &Data, monitor: &Monitor) -> Result<Layers> {
        let (layers, best) = (self.item_layers(monitor)?, self.predict(data, monitor)?.labels);
        self.locate(Some(data), monitor, |rows| {
            let host = |row: usize| rows[row].filter(|_| best[row] >= 0).map(|row| row.2.host as usize);
            Ok(layers.by_row(|labels| tabulate(rows.len(), |row| host(row).map_or(-1, |host| labels[host]))))
        })
    }

    fn item_layers(&self, monitor: &Monitor) -> Result<&ItemLayers> {
        if let Some(layers) = self.layers.get() {
            return Ok(layers);
        }
        let (hierarchy, own) = (&self.hierarchy, self.item_labels());
        let [finer, coarser] = match &hierarchy.smoothed {
            Some(smoothed) => hierarchy.layers_of_topics(smoothed, own, monitor)?,
            None => hierarchy.layers_in_tree(own, monitor)?,
        };
        let numbered = |groups: Vec<u32>| {
            let clusters = vec![Cluster::default(); count_clusters(bytemuck::cast_slice(&groups))];
            Partition::number(groups, clusters, hierarchy.graph.masses(), |_| true).labels
        };
        let best = finer.len();
        let labels = finer.into_iter().rev().map(numbered).chain([own.to_vec()]);
        let labels = labels.chain(coarser.into_iter().map(numbered)).collect();
        Ok(self.layers.get_or_init(|| ItemLayers { labels, best }))
    }

    /// The layers of topics are stored. Others follow from the stored tree and labels, at less cost than reading them.
    pub(super) fn save_layers(&self, record: &mut Record) {
        if self.hierarchy.is_smoothed() {
            let layers =
                self.item_layers(&Monitor::default()).expect("the lists exist, and nobody can cancel");
            record.put_all("layers", layers.labels.concat());
            record.put_sizes("layers.best", [layers.best]);
        }
    }

    pub(super) fn load_layers(&self, record: &mut Record) -> Result<()> {
        if record.has("layers") {
            let (own, best) = (self.item_labels(), record.take_size("layers.best", 0)?);
            let fits = |layer: &[i32]| {
                let fits =
                    |(&label, &best): (&i32, &i32)| (label as usize) < own.len() || label.max(best) == -1;
                layer.len() == own.len() && layer.iter().zip(own).all(fits)
            };
            let all = record.take("layers", |all: &[i32]| {
                all.chunks(own.len()).all(fits) && all.chunks(own.len()).nth(best) == Some(own)
            })?;
            self.layers
                .get_or_init(|| ItemLayers { labels: all.chunks(own.len()).map(Vec::from).collect(), best });
        }
        Ok(())
    }
}

impl ItemLayers {
    fn by_row(&self, of_rows: impl Fn(&[i32]) -> Vec<i32>) -> Layers {
        let parents = |(layer, labels): (usize, &Vec<i32>)| {
            let mut parents = vec![-1; count_clusters(labels)];
            for (&label, &parent) in labels.iter().zip(self.labels.get(layer + 1).into_iter().flatten()) {
                parents.get_mut(label as usize).into_iter().for_each(|slot| *slot = parent);
            }
            parents
        };
        Layers {
            labels: self.labels.iter().map(|labels| of_rows(labels)).collect(),
            parents: self.labels.iter().enumerate().map(parents).collect(),
            best: self.best,
        }
    }
}

/// The counts of the layers coarser than `count` clusters. `heights` are those of the merges, last first.
pub(super) fn coarser_counts(heights: &[f64], count: usize) -> Vec<usize> {
    let next = |&count: &usize| {
        let counts = (count / STEP[1]).max(2)..=(count / STEP[0]).max(2).min(count.saturating_sub(1));
        most_persistent(heights, counts).filter(|best| best.0 >= LEAST_PERSISTENCE).map(|best| best.1)
    };
    std::iter::successors(Some(count), next).skip(1).take(MOST_COARSER).collect()
}

/// The same for the finer layers.
pub(super) fn finer_counts(heights: &[f64], count: usize) -> Vec<usize> {
    let next = |&count: &usize| {
        most_persistent(heights, count * STEP[0]..=(count * STEP[1]).min(heights.len() + 1))
            .map(|best| best.1)
    };
    std::iter::successors(Some(count), next).skip(1).take(MOST_FINER).collect()
}

/// The count whose clusters last longest in all, on a logarithmic scale of height, with that persistence.
fn most_persistent(heights: &[f64], counts: impl Iterator<Item = usize>) -> Option<(f64, usize)> {
    let persistence = |count: usize| {
        let life = heights.get(count - 1).map_or(0.0, |birth| libm::log(heights[count - 2] / birth));
        (if life.is_nan() { 0.0 } else { life * count as f64 }, count)
    };
    counts.map(persistence).max_by(|a, b| a.0.total_cmp(&b.0))
}
