//! Saving a graph, and the trees in it.

use std::sync::{Arc, Mutex};

use super::record::damaged;
use super::{Record, points};
use crate::data::{MAX_ROWS, NONE, Points, Scale, Storage, Vectors};
use crate::model::bubbles::Summarised;
use crate::model::graph::{Cache, Shared};
use crate::model::levels::Level;
use crate::neighbours::{NeighbourLists, Rows, Space};
use crate::parallel::indices_where;
use crate::run::lock;
use crate::spanning::{Bubbles, Edge, SpanningTree};
use crate::union_find::UnionFind;
use crate::{DensityGraph, GraphParams, Metric, Monitor, Result, Summary};

impl DensityGraph {
    pub(super) fn save<'a>(&'a self, record: &mut Record<'a>) {
        let (space, rows, params) = (self.space(), self.rows(), self.params());
        record.put_text("metric", space.metric.name());
        if let Metric::Minkowski(p) = space.metric {
            record.put_all("metric.p", [p]);
        }
        record.put_text("core_distance", params.core_distance.name());
        record.put_sizes("max_min_samples", [params.max_min_samples]);
        record.put_sizes("columns", [space.n_columns]);
        record.put("items.masses", space.masses());
        record.put_all("items.shape", space.shape());
        points::save(record, "items", &space.points);
        record.put("rows.items", &rows.item_of_row);
        record.put("rows.guests", &rows.guests);
        if let Some(weights) = &rows.weights {
            record.put("rows.weights", weights);
        }
        points::save(record, "guests", &rows.guest_points);
        if let Some(Summarised { bubbles, offsets }) = &self.0.summarised {
            bubbles.summary.save(record, "bubbles");
            record.put_text("bubbles.distance", params.bubble_distance.name());
            record.put("rows.offsets", offsets);
        }
        let Cache { lists, top, .. } = lock(&self.0.cache).clone();
        record.put_all("neighbours", lists.iter().flat_map(|lists| lists.items.iter().copied()));
        if let Some(top) = top {
            save_tree(record, "top", &top.tree);
        }
    }

    pub(super) fn load(record: &mut Record, monitor: &Monitor) -> Result<Self> {
        let p =
            record.has("metric.p").then(|| record.take_each("metric.p", 1, |_: &f64| true)).transpose()?;
        let metric = Metric::named(&record.take_text("metric")?, p.map(|p| p[0]))?;
        let (core_distance, max_min_samples) =
            (record.take_text("core_distance")?.parse()?, record.take_size("max_min_samples", 1)?);
        let mut params = GraphParams { metric, max_min_samples, core_distance, ..GraphParams::default() };
        let form = (metric, record.take_size("columns", 1)?);
        if form.1 > MAX_ROWS || (metric == Metric::Haversine && form.1 != 2) {
            return Err(damaged("columns"));
        }
        let masses = record.take("items.masses", |masses: &[f64]| {
            !masses.is_empty() && masses.iter().all(|&mass| mass > 0.0 && mass < 1e200)
        })?;
        let n = masses.len();
        let items = points::load(record, "items", n, form, None)?;
        let rows = load_rows(record, n, form, &items)?;
        let summarised =
            record.has("bubbles.shape").then(|| load_bubbles(record, &mut params, &items, &masses, &rows));
        let summarised = summarised.transpose()?;

        let listed = |(at, &other): (usize, &u32), width: usize| {
            (other as usize) < n && other as usize != at / width
                || (other == NONE && matches!(items, Points::Graph(_)))
        };
        let neighbours = record.take("neighbours", |all: &[u32]| {
            let padded_last = |list: &[u32]| list.is_sorted_by_key(|&other| other == NONE);
            let width = all.len() / n;
            all.len() == width * n
                && width < n
                && all.iter().enumerate().all(|entry| listed(entry, width))
                && all.chunks(width.max(1)).all(padded_last)
        })?;
        let lists = Arc::new(NeighbourLists::new(neighbours.len() / n, neighbours, &items));
        let shape = record.take("items.shape", |_: &[u32]| true)?;
        let space = Space::restore(items, masses, &shape, form, lists.width);
        let top = record.has("top.cores").then(|| -> Result<Level> {
            let tree = load_tree(record, "top", n, space.scale)?;
            let depth = if summarised.is_some() {
                None
            } else {
                space.core_distances(&lists, max_min_samples, monitor)?.1
            };
            Ok(Level { min_samples: max_min_samples, tree, depth })
        });
        let cache = Mutex::new(Cache { top: top.transpose()?, lists: Some(lists), ..Cache::default() });
        Ok(Self(Arc::new(Shared { space, rows, params, summarised, cache })))
    }

    pub(super) fn top_tree(&self) -> Option<Arc<SpanningTree>> {
        lock(&self.0.cache).top.as_ref().map(|top| top.tree.clone())
    }
}

fn load_bubbles(
    record: &mut Record,
    params: &mut GraphParams,
    items: &Points,
    masses: &[f64],
    rows: &Rows,
) -> Result<Summarised> {
    let Points::Vectors(Vectors { storage: Storage::F64(means), dim, .. }) = items else {
        return Err(damaged("items.values"));
    };
    let summary = Summary::load(record, "bubbles", Some(means))?;
    params.n_bubbles = Some(summary.form.n_bubbles);
    params.bubble_distance = record.take_text("bubbles.distance")?.parse()?;
    let same_form = (summary.form.metric, summary.form.dim) == (params.metric, *dim);
    if !same_form || summary.masses() != masses || params.check().is_err() {
        return Err(damaged("bubbles.moments"));
    }
    let offsets = record.take("rows.offsets", |offsets: &[f64]| {
        [0, rows.len()].contains(&offsets.len()) && offsets.iter().all(|&offset| offset >= 0.0)
    })?;
    Ok(Summarised { bubbles: Bubbles::new(summary, params.max_min_samples, params.bubble_distance), offsets })
}

fn load_rows(record: &mut Record, n_items: usize, form: (Metric, usize), items: &Points) -> Result<Rows> {
    // A bubble may be no row's nearest, but any other item has a row.
    let of_bubbles = record.has("bubbles.shape");
    let item_of_row = record.take("rows.items", |items: &[u32]| {
        let mut used = vec![false; n_items];
        items
            .iter()
            .all(|&item| item == NONE || used.get_mut(item as usize).map(|used| *used = true).is_some())
            && if of_bubbles { used.contains(&true) } else { !used.contains(&false) }
    })?;
    let is_outsider = |row: usize| item_of_row.get(row) == Some(&NONE);
    let guests = record.take("rows.guests", |rows: &[u32]| {
        rows.is_sorted_by(|a, b| a < b) && rows.iter().all(|&row| is_outsider(row as usize))
    })?;
    let weights = record.has("rows.weights").then(|| {
        record.take_each("rows.weights", item_of_row.len(), |weight: &f64| (0.0..=1e100).contains(weight))
    });
    let missing = indices_where(item_of_row.len(), |row| {
        is_outsider(row) && guests.binary_search(&(row as u32)).is_err()
    });
    let weights = weights.transpose()?;
    let guest_points = points::load(record, "guests", guests.len(), form, Some(items))?;
    Ok(Rows { item_of_row, weights, missing, guests, guest_points })
}

pub(super) fn save_tree(record: &mut Record, prefix: &str, tree: &SpanningTree) {
    record.put_all(&format!("{prefix}.cores"), tree.cores.iter().copied());
    record.put_all(&format!("{prefix}.ends"), tree.edges.iter().flat_map(|edge| [edge.a, edge.b]));
    record.put_all(&format!("{prefix}.distances"), tree.edges.iter().map(|edge| edge.distance));
}

pub(super) fn load_tree(
    record: &mut Record,
    prefix: &str,
    n: usize,
    scale: Scale,
) -> Result<Arc<SpanningTree>> {
    let is_distance = |value: &f64| value.is_sign_positive() && !value.is_nan();
    let cores = record.take_each(&format!("{prefix}.cores"), n, is_distance)?;
    let distances = record.take_each(&format!("{prefix}.distances"), n - 1, is_distance)?;
    let name = format!("{prefix}.ends");
    let ends = record.take_each(&name, 2 * (n - 1), |&end: &u32| (end as usize) < n)?;
    let edges: Vec<Edge> =
        ends.chunks_exact(2).zip(distances).map(|(ends, d)| Edge::new(ends[0], ends[1], d, &cores)).collect();
    let mut sets = UnionFind::new(n);
    let spans =
        edges.is_sorted_by(Edge::precedes) && edges.iter().all(|edge| sets.unite(edge.a, edge.b).is_some());
    if spans { Ok(Arc::new(SpanningTree { edges, cores: cores.into(), scale })) } else { Err(damaged(&name)) }
}
