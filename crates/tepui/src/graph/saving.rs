//! Saving a graph, and the trees in it.

use std::sync::Arc;

use super::approximate::Approximate;
use super::density_graph::{Cache, DensityGraph};
use super::levels::Level;
use super::params::{GraphParams, Neighbors};
use super::source::SavedSource;
use super::tree::SpanningTree;
use crate::data::{MAX_ROWS, Metric, NONE, Points, Rows, Scale, load_points, save_points};
use crate::engine::{Edge, NeighbourLists, Space};
use crate::parallel::{indices_where, lock};
use crate::record::{Record, damaged};
use crate::union_find::UnionFind;
use crate::{Monitor, Result};

impl DensityGraph {
    pub(crate) fn save<'a>(&'a self, record: &mut Record<'a>) {
        let (rows, params) = (self.rows(), self.params());
        params.metric.save(record);
        record.put_text("core_distance", params.core_distance.name());
        record.put_sizes("max_min_samples", [params.max_min_samples]);
        record.put("items.masses", self.masses());
        record.put("rows.items", &rows.item_of_row);
        self.source().save(record);
        let Cache { lists, top, .. } = lock(&self.0.cache).clone();
        if let Some(top) = top {
            save_tree(record, "top", &top.tree);
        }
        let Some(space) = &self.0.space else { return self.scale().save(record, "given.scale") };
        record.put_sizes("columns", [space.n_columns]);
        record.put_all("items.shape", space.shape());
        save_points(record, "items", &space.points);
        record.put("rows.guests", &rows.guests);
        if let Some(weights) = &rows.weights {
            record.put("rows.weights", weights);
        }
        save_points(record, "guests", &rows.guest_points);
        record.put_all("neighbours", lists.iter().flat_map(|lists| lists.items.iter().copied()));
    }

    /// Loads a graph that was saved with its space and a source of the kind `S`.
    pub(crate) fn load<S: SavedSource>(record: &mut Record, monitor: &Monitor) -> Result<Self> {
        let (params, masses) = (load_params(record)?, load_masses(record)?);
        let form = (params.metric, record.take_size("columns", 1)?);
        if form.1 > MAX_ROWS || (params.metric == Metric::Haversine && form.1 != 2) {
            return Err(damaged("columns"));
        }
        let n = masses.len();
        let items = load_points(record, "items", n, form, None, S::ITEMS_ARE_ROWS)?;
        let rows = load_rows(record, form, &items, S::ITEMS_ARE_ROWS)?;
        let lists = Arc::new(load_lists(record, &items)?);
        let shape = record.take("items.shape", |_: &[u32]| true)?;
        let space = Space::restore(items, masses, &shape, form, lists.width);
        let source = S::load(record, &params, &space, &rows)?;
        let mut cache = Cache::default();
        if record.has("top.cores") {
            let min_samples = params.max_min_samples;
            let tree = load_tree(record, "top", n, space.scale)?;
            let depth =
                if S::ITEMS_ARE_ROWS { space.core_distances(&lists, min_samples, monitor)?.1 } else { None };
            cache.top = Some(Level { min_samples, tree, depth });
        }
        let graph = Self::new(source, space, rows, params);
        *lock(&graph.0.cache) = Cache { lists: Some(lists), ..cache };
        Ok(graph)
    }

    pub(crate) fn top_tree(&self) -> Option<Arc<SpanningTree>> {
        lock(&self.0.cache).top.as_ref().map(|top| top.tree.clone())
    }
}

pub(super) fn load_params(record: &mut Record) -> Result<GraphParams> {
    let metric = Metric::load(record)?;
    let core_distance = record.take_text("core_distance")?.parse()?;
    let neighbors = if record.has(Approximate::RECALL) { Neighbors::Approximate } else { Neighbors::Exact };
    Ok(GraphParams {
        core_distance,
        neighbors,
        ..GraphParams::new(metric, record.take_size("max_min_samples", 1)?)
    })
}

pub(super) fn load_masses(record: &mut Record) -> Result<Vec<f64>> {
    record.take("items.masses", |masses: &[f64]| {
        !masses.is_empty() && masses.iter().all(|&mass| mass > 0.0 && mass < 1e200)
    })
}

pub(super) fn load_item_of_row(
    record: &mut Record,
    n_items: usize,
    items_are_rows: bool,
) -> Result<Vec<u32>> {
    record.take("rows.items", |items: &[u32]| {
        let mut used = vec![false; n_items];
        items
            .iter()
            .all(|&item| item == NONE || used.get_mut(item as usize).map(|used| *used = true).is_some())
            && if items_are_rows { !used.contains(&false) } else { used.contains(&true) }
    })
}

fn load_rows(
    record: &mut Record,
    form: (Metric, usize),
    items: &Points,
    items_are_rows: bool,
) -> Result<Rows> {
    let item_of_row = load_item_of_row(record, items.len(), items_are_rows)?;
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
    let guest_points = load_points(record, "guests", guests.len(), form, Some(items), items_are_rows)?;
    Ok(Rows { item_of_row, weights, missing, guests, guest_points })
}

fn load_lists(record: &mut Record, items: &Points) -> Result<NeighbourLists> {
    let n = items.len();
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
    Ok(NeighbourLists::new(neighbours.len() / n, neighbours, items))
}

pub(crate) fn save_tree(record: &mut Record, prefix: &str, tree: &SpanningTree) {
    record.put_all(&format!("{prefix}.cores"), tree.cores.iter().copied());
    record.put_all(&format!("{prefix}.ends"), tree.edges.iter().flat_map(|edge| [edge.a, edge.b]));
    record.put_all(&format!("{prefix}.distances"), tree.edges.iter().map(|edge| edge.distance));
}

pub(crate) fn load_tree(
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
