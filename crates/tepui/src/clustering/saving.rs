//! Saving a clustering. Labels are stored, not derived again, so they never change.

use super::partition::{Cluster, Partition};
use super::result::Clustering;
use crate::Result;
use crate::data::Constraints;
use crate::hierarchy::Hierarchy;
use crate::record::Record;
use crate::select::Criterion;

/// Stands for a cluster without a node, beside others that have one.
const NO_NODE: usize = u32::MAX as usize;

impl Clustering {
    pub(crate) fn save<'a>(&'a self, record: &mut Record<'a>) {
        self.hierarchy.save(record);
        let clusters = self.clusters();
        record.put("labels", &self.partition.labels);
        if let Some(assigned) = &self.assigned {
            record.put("labels.assigned", assigned);
        }
        record.put_all(
            "clusters.measures",
            clusters.iter().flat_map(|cluster| [cluster.size, cluster.outer_radius, cluster.inner_radius]),
        );
        let has_nodes = clusters.iter().any(|cluster| cluster.node.is_some());
        let nodes = clusters.iter().filter(|_| has_nodes).map(|cluster| cluster.node.unwrap_or(NO_NODE));
        record.put_sizes("clusters.nodes", nodes);
        if clusters.iter().any(|cluster| cluster.separation.is_some()) {
            record.put_all(
                "clusters.separations",
                clusters.iter().map(|cluster| cluster.separation.unwrap_or(f64::NAN)),
            );
        }
        let ends = clusters.iter().scan(0, |end, cluster| {
            *end += cluster.classes.len();
            Some(*end)
        });
        record.put_sizes("clusters.class_offsets", [0].into_iter().chain(ends));
        let classes = clusters.iter().flat_map(|cluster| &cluster.classes);
        record.put_all("clusters.classes", classes.clone().map(|class| class.0));
        record.put_all("clusters.class_counts", classes.map(|class| class.1));
        record.put_sizes("border", [usize::from(self.border)]);
        self.save_layers(record);
        record.put_all("score", self.score);
        if self.meets_pairs {
            record.put_text("criterion", Criterion::Auto.name());
        }
        for (name, pairs) in [
            ("violated.must_link", &self.violated.must_link),
            ("violated.cannot_link", &self.violated.cannot_link),
        ] {
            record.put_sizes(name, pairs.iter().flat_map(|&(a, b)| [a, b]));
        }
    }

    pub(crate) fn load(record: &mut Record, hierarchy: Hierarchy) -> Result<Self> {
        let measures = record.take("clusters.measures", |all: &[f64]| {
            all.len().is_multiple_of(3) && all.iter().all(|x| !x.is_nan())
        })?;
        let (count, n) = (measures.len() / 3, hierarchy.tree().n_items());
        let is_node = |&node: &u64| node == NO_NODE as u64 || node <= hierarchy.condensed().root() as u64;
        let nodes = record.take_sizes("clusters.nodes", |nodes| {
            [0, count].contains(&nodes.len()) && nodes.iter().all(is_node)
        })?;
        let separations = match record.has("clusters.separations") {
            true => record.take_each("clusters.separations", count, |_: &f64| true)?,
            false => vec![f64::NAN; count],
        };
        let offsets = record.take_offsets("clusters.class_offsets", count)?;
        let classes = record.take_each("clusters.classes", offsets[count], |&class: &i32| class >= 0)?;
        let counts = record.take_each("clusters.class_counts", offsets[count], |_: &f64| true)?;
        let cluster = |(label, &[size, outer_radius, inner_radius]): (usize, &[f64; 3])| {
            let classes = (offsets[label]..offsets[label + 1]).map(|at| (classes[at], counts[at])).collect();
            let node = nodes.get(label).copied().filter(|&node| node != NO_NODE);
            Cluster {
                node,
                separation: Some(separations[label]).filter(|share| !share.is_nan()),
                size,
                outer_radius,
                inner_radius,
                classes,
            }
        };
        let clusters = measures.as_chunks().0.iter().enumerate().map(cluster).collect();
        let uses_each_label = |labels: &[i32]| {
            let mut used = vec![false; count];
            let known = labels
                .iter()
                .all(|&label| label == -1 || used.get_mut(label as usize).map(|used| *used = true).is_some());
            labels.len() == n && known && !used.contains(&false)
        };
        let partition = Partition { labels: record.take("labels", uses_each_label)?, clusters };
        let assigned = record
            .has("labels.assigned")
            .then(|| record.take("labels.assigned", uses_each_label))
            .transpose()?;
        let mut pairs = |name| -> Result<Vec<_>> {
            Ok(record.take_sizes(name, |_| true)?.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect())
        };
        let violated = Constraints {
            must_link: pairs("violated.must_link")?,
            cannot_link: pairs("violated.cannot_link")?,
        };
        let (border, score) =
            (record.take_size("border", 0)? > 0, record.take("score", |_: &[f64]| true)?.pop());
        let meets_pairs = record.has("criterion");
        let layers = Default::default();
        let clustering =
            Self { hierarchy, partition, assigned, border, score, violated, layers, meets_pairs };
        clustering.load_layers(record)?;
        Ok(clustering)
    }
}
