//! Saving what was derived from a graph. Labels are stored, not derived again, so they never change.

use super::Record;
use super::graph::{load_tree, save_tree};
use super::record::damaged;
use crate::data::Scale;
use crate::label::classes::ClassTable;
use crate::label::{Cluster, Partition};
use crate::model::classification::Rule;
use crate::model::levels::Level;
use crate::{
    Classification, Clustering, Constraints, DensityGraph, Hierarchy, Monitor, Result, Setting, Sweep,
};

impl Hierarchy {
    pub(super) fn save<'a>(&'a self, record: &mut Record<'a>) {
        // First, since it may have to be built, which fills in the graph.
        let tree = self.tree();
        self.graph.save(record);
        record.put_sizes("min_samples", [self.min_samples]);
        record.put_sizes("min_cluster_size", [self.min_cluster_size]);
        if !self.graph.top_tree().is_some_and(|top| std::ptr::eq(&*top, tree)) {
            save_tree(record, "tree", tree);
        }
        if tree.scale != self.graph.space().scale {
            record.put_text("tree.units", "chords");
        }
    }

    pub(super) fn load(record: &mut Record, graph: &DensityGraph, monitor: &Monitor) -> Result<Self> {
        let scale = if record.has("tree.units") { Scale::Squared } else { graph.space().scale };
        let tree = match graph.top_tree() {
            Some(top) if !record.has("tree.cores") => top,
            _ => load_tree(record, "tree", graph.space().len(), scale)?,
        };
        let level = Level { min_samples: record.take_size("min_samples", 1)?, tree, depth: None };
        Self::new(graph, &level, record.take_size("min_cluster_size", 2)?, monitor)
    }
}

impl Clustering {
    pub(super) fn save<'a>(&'a self, record: &mut Record<'a>) {
        self.hierarchy.save(record);
        let clusters = self.clusters();
        record.put("labels", &self.partition.labels);
        if let Some(assigned) = &self.assigned {
            record.put("labels.assigned", assigned);
        }
        record.put_all(
            "clusters.measures",
            clusters.iter().flat_map(|cluster| [cluster.size, cluster.reach, cluster.heart]),
        );
        record.put_sizes("clusters.nodes", clusters.iter().filter_map(|cluster| cluster.node));
        let ends = clusters.iter().scan(0, |end, cluster| {
            *end += cluster.classes.len();
            Some(*end)
        });
        record.put_sizes("clusters.class_offsets", [0].into_iter().chain(ends));
        let classes = clusters.iter().flat_map(|cluster| &cluster.classes);
        record.put_all("clusters.classes", classes.clone().map(|class| class.0));
        record.put_all("clusters.class_counts", classes.map(|class| class.1));
        record.put_sizes("border", [usize::from(self.border)]);
        record.put_all("score", self.score);
        for (name, pairs) in [
            ("violated.must_link", &self.violated.must_link),
            ("violated.cannot_link", &self.violated.cannot_link),
        ] {
            record.put_sizes(name, pairs.iter().flat_map(|&(a, b)| [a, b]));
        }
    }

    pub(super) fn load(record: &mut Record, hierarchy: Hierarchy) -> Result<Self> {
        let measures = record.take("clusters.measures", |all: &[f64]| {
            all.len().is_multiple_of(3) && all.iter().all(|x| !x.is_nan())
        })?;
        let (count, n) = (measures.len() / 3, hierarchy.tree().n_items());
        let is_node = |&node: &u64| node <= hierarchy.condensed().root() as u64;
        let nodes = record.take_sizes("clusters.nodes", |nodes| {
            [0, count].contains(&nodes.len()) && nodes.iter().all(is_node)
        })?;
        let offsets = record.take_offsets("clusters.class_offsets", count)?;
        let classes = record.take_each("clusters.classes", offsets[count], |&class: &i32| class >= 0)?;
        let counts = record.take_each("clusters.class_counts", offsets[count], |_: &f64| true)?;
        let cluster = |(label, &[size, reach, heart]): (usize, &[f64; 3])| {
            let classes = (offsets[label]..offsets[label + 1]).map(|at| (classes[at], counts[at])).collect();
            Cluster { node: nodes.get(label).copied(), size, reach, heart, classes }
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
        Ok(Self { hierarchy, partition, assigned, border, score, violated })
    }
}

impl Classification {
    pub(super) fn save<'a>(&'a self, record: &mut Record<'a>) {
        match (&self.groups, &self.rule) {
            (Some(groups), _) => groups.save(record),
            (None, Rule::Tree(hierarchy)) => hierarchy.save(record),
            (None, _) => self.graph.save(record),
        }
        record.put_text(
            "rule",
            match self.rule {
                Rule::Neighbours => "neighbours",
                Rule::Tree(_) => "tree",
                Rule::Groups => "groups",
            },
        );
        record.put("classes", &self.classes);
        record.put_all("given", self.given.iter().flat_map(|&(row, class)| [row, class]));
        record.put("items.distributions", &self.table.values);
        record.put("guests.distributions", &self.guests.values);
    }

    pub(super) fn load(record: &mut Record, graph: DensityGraph, monitor: &Monitor) -> Result<Self> {
        let hierarchy =
            record.has("min_samples").then(|| Hierarchy::load(record, &graph, monitor)).transpose()?;
        let groups = hierarchy
            .clone()
            .filter(|_| record.has("labels"))
            .map(|own| Clustering::load(record, own))
            .transpose()?;
        let rule = match (record.take_text("rule")?.as_str(), hierarchy) {
            ("neighbours", _) => Rule::Neighbours,
            ("tree", Some(hierarchy)) => Rule::Tree(hierarchy),
            ("groups", _) if groups.is_some() => Rule::Groups,
            _ => return Err(damaged("rule")),
        };
        let classes = record.take("classes", |classes: &[i32]| {
            classes.first().is_some_and(|&class| class >= 0) && classes.is_sorted()
        })?;
        let width = classes.len();
        let in_range = |pair: &[u32]| matches!(*pair, [row, class] if (row as usize) < graph.n_rows() && (class as usize) < width);
        let given = record.take("given", |given: &[u32]| given.chunks(2).all(in_range))?;
        let mut table = |name, rows: usize| -> Result<ClassTable> {
            Ok(ClassTable {
                width,
                values: record.take_each(name, rows * width, |share: &f32| (0.0..=1.01).contains(share))?,
            })
        };
        let (table, guests) = (
            table("items.distributions", graph.space().len())?,
            table("guests.distributions", graph.rows().guests.len())?,
        );
        let given = given.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect();
        Ok(Self { graph, classes, given, table, guests, rule, groups })
    }
}

impl Sweep {
    pub(super) fn save<'a>(&'a self, record: &mut Record<'a>) {
        let settings = self.settings.iter();
        record.put_sizes(
            "settings.sizes",
            settings.clone().flat_map(|one| [one.min_samples, one.min_cluster_size, one.n_clusters]),
        );
        record.put_all("settings.measures", settings.clone().flat_map(|one| [one.noise, one.score]));
        record.put_all("settings.labels", settings.flat_map(|one| one.labels.iter().copied()));
        record.put("agreement", &self.agreement);
        record.put_sizes("representatives", self.representatives.iter().copied());
        record.put_sizes("best", [self.best]);
    }

    pub(super) fn load(record: &mut Record) -> Result<Self> {
        let sizes = record
            .take_sizes("settings.sizes", |sizes| !sizes.is_empty() && sizes.len().is_multiple_of(3))?;
        let count = sizes.len() / 3;
        let measures = record.take_each("settings.measures", 2 * count, |_: &f64| true)?;
        let labels = record.take("settings.labels", |labels: &[i32]| {
            !labels.is_empty() && labels.len().is_multiple_of(count)
        })?;
        let setting = |(at, labels): (usize, &[i32])| Setting {
            min_samples: sizes[3 * at],
            min_cluster_size: sizes[3 * at + 1],
            n_clusters: sizes[3 * at + 2],
            noise: measures[2 * at],
            score: measures[2 * at + 1],
            labels: labels.to_vec(),
        };
        let are_places =
            |places: &[u64]| !places.is_empty() && places.iter().all(|&place| place < count as u64);
        Ok(Self {
            settings: labels.chunks(labels.len() / count).enumerate().map(setting).collect(),
            agreement: record.take_each("agreement", count * count, |_: &f64| true)?,
            representatives: record.take_sizes("representatives", are_places)?,
            best: record.take_sizes("best", are_places)?[0],
        })
    }
}
