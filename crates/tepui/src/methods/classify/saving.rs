//! Saving a classification.

use super::result::{Classification, Rule};
use super::table::ClassTable;
use crate::clustering::Clustering;
use crate::graph::DensityGraph;
use crate::hierarchy::Hierarchy;
use crate::record::{Record, damaged};
use crate::{Monitor, Result};

impl Classification {
    pub(crate) fn save<'a>(&'a self, record: &mut Record<'a>) {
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

    pub(crate) fn load(record: &mut Record, graph: DensityGraph, monitor: &Monitor) -> Result<Self> {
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
            table("items.distributions", graph.n_items())?,
            table("guests.distributions", graph.rows().guests.len())?,
        );
        let given = given.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect();
        Ok(Self { graph, classes, given, table, guests, rule, groups })
    }
}
