//! Saving a classification.

use super::auto::Pooled;
use super::columns::Columns;
use super::discriminant::{Discriminant, LANES};
use super::forest::{Forest, TREES, TreeNode};
use super::pool::Pool;
use super::result::{Classification, Rule};
use super::table::ClassTable;
use crate::clustering::Clustering;
use crate::data::NONE;
use crate::graph::{DensityGraph, Space};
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
                Rule::Pooled(_) => "pooled",
                Rule::Tree(_) => "tree",
                Rule::Groups => "groups",
            },
        );
        if let Rule::Pooled(pooled) = &self.rule {
            pooled.save(record);
        }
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
        let classes = record.take("classes", |classes: &[i32]| {
            classes.first().is_some_and(|&class| class >= 0) && classes.is_sorted()
        })?;
        let width = classes.len();
        let rule = match (record.take_text("rule")?.as_str(), hierarchy) {
            ("neighbours", _) => Rule::Neighbours,
            ("pooled", _) => Rule::Pooled(Box::new(Pooled::load(record, graph.space()?, width)?)),
            ("tree", Some(hierarchy)) => Rule::Tree(hierarchy),
            ("groups", _) if groups.is_some() => Rule::Groups,
            _ => return Err(damaged("rule")),
        };
        let in_range = |pair: &[u32]| matches!(*pair, [row, class] if (row as usize) < graph.n_rows() && (class as usize) < width);
        let given = record.take("given", |given: &[u32]| given.chunks(2).all(in_range))?;
        let table = load_table(record, "items.distributions", graph.n_items(), width)?;
        let guests = load_table(record, "guests.distributions", graph.rows().guests.len(), width)?;
        let given = given.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect();
        Ok(Self { graph, classes, given, table, guests, rule, groups })
    }
}

fn load_table(record: &mut Record, name: &str, rows: usize, width: usize) -> Result<ClassTable> {
    let values = record.take_each(name, rows * width, |share: &f32| (0.0..=1.01).contains(share))?;
    Ok(ClassTable { width, values })
}

impl Pooled {
    fn save<'a>(&'a self, record: &mut Record<'a>) {
        let Pool { weights, sharpness, discriminant, forest } = &self.pool;
        record.put("pool.graph", &self.graph_shares.values);
        record.put("pool.known", &self.known);
        record.put_all("pool.weights", weights.iter().chain([sharpness]).copied());
        if let Some(Discriminant { coefficients, biases }) = discriminant {
            record.put("discriminant.coefficients", coefficients.as_flattened());
            record.put("discriminant.biases", biases);
        }
        if let Some(Forest { trees }) = forest {
            record.put_sizes("forest.sizes", trees.iter().map(Vec::len));
            record.put_all("forest.links", trees.iter().flatten().flat_map(|node| [node.column, node.next]));
            record.put_all("forest.thresholds", trees.iter().flatten().map(|node| node.threshold));
        }
    }

    fn load(record: &mut Record, space: &Space, width: usize) -> Result<Self> {
        let (n_columns, is_finite) = (Columns::count(space), |value: &f64| value.is_finite());
        let graph_shares = load_table(record, "pool.graph", space.len(), width)?;
        let known = load_table(record, "pool.known", space.len(), 1)?.values;
        let values = record.take_each("pool.weights", 4, |value: &f32| (0.0..=100.0).contains(value))?;
        let discriminant = match record.has("discriminant.biases") {
            false => None,
            true => Some(Discriminant {
                coefficients: record
                    .take_each(
                        "discriminant.coefficients",
                        n_columns.saturating_mul(width.next_multiple_of(LANES)),
                        is_finite,
                    )?
                    .as_chunks()
                    .0
                    .to_vec(),
                biases: record.take_each("discriminant.biases", width, is_finite)?,
            }),
        };
        let forest =
            record.has("forest.sizes").then(|| Forest::load(record, n_columns, width)).transpose()?;
        let pool =
            Pool { weights: [values[0], values[1], values[2]], sharpness: values[3], discriminant, forest };
        Ok(Self { graph_shares, known, pool })
    }
}

impl Forest {
    fn load(record: &mut Record, n_columns: usize, width: usize) -> Result<Self> {
        let is_size = |size: &u64| (1..u64::from(NONE)).contains(size);
        let sizes =
            record.take_sizes("forest.sizes", |sizes| sizes.len() == TREES && sizes.iter().all(is_size))?;
        let thresholds = record.take_each("forest.thresholds", sizes.iter().sum(), |_: &f64| true)?;
        let links = record.take_each("forest.links", 2 * thresholds.len(), |_: &u32| true)?;
        let node = |(&[column, next], threshold): (&[u32; 2], f64)| TreeNode { column, threshold, next };
        let mut nodes = links.as_chunks().0.iter().zip(thresholds).map(node);
        let trees: Vec<Vec<TreeNode>> =
            sizes.iter().map(|&size| nodes.by_ref().take(size).collect()).collect();
        let is_sound = |tree: &Vec<TreeNode>| {
            tree.iter().enumerate().all(|(at, node)| match node.column {
                NONE => (node.next as usize) < width,
                column => {
                    (column as usize) < n_columns && (at + 1..tree.len() - 1).contains(&(node.next as usize))
                }
            })
        };
        if trees.iter().all(is_sound) { Ok(Self { trees }) } else { Err(damaged("forest.links")) }
    }
}
