//! Bubbles as the source of a density graph, and the way back from them to rows.

use std::f64::consts::SQRT_2;
use std::sync::Arc;

use super::summary::{Form, Summary};
use super::trees::{BubbleDistance, Bubbles};
use crate::data::{ClassCounts, Data, NONE, Points, Rows, Storage, Vectors, plain_points};
use crate::error::require;
use crate::graph::{
    CoreDistance, CoreDistances, DensityGraph, GraphParams, Level, Novelty, Placement, SavedSource, Source,
    Space,
};
use crate::parallel::{indices_where, tabulate};
use crate::record::{Record, damaged};
use crate::{Monitor, Result, memory};

/// How a graph summarises its rows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BubbleParams {
    /// The most bubbles that stand for the rows.
    pub n_bubbles: usize,
    /// How distances are estimated from the bubbles.
    pub bubble_distance: BubbleDistance,
}

impl BubbleParams {
    /// Refuses bad parameters, and those of a graph that bubbles cannot serve, before any rows are read.
    pub fn check(&self, graph: &GraphParams) -> Result<()> {
        graph.check()?;
        require!(
            graph.core_distance == CoreDistance::Knn,
            "core_distance",
            "cannot be all_points with bubbles"
        );
        Form::new(self.n_bubbles, graph.metric).map(drop)
    }

    /// The graph of the rows' bubbles. All of its results are approximate.
    pub fn fit_graph(&self, data: &Data, params: &GraphParams, monitor: &Monitor) -> Result<DensityGraph> {
        require!(params.max_min_samples >= 1, "max_min_samples", "must be at least 1, got 0");
        self.check(params)?;
        let summary = Summary::of(data, None, self.n_bubbles, params.metric, monitor)?;
        DensityGraph::of_bubbles(&summary, Some(data), params, self.bubble_distance, monitor)
    }
}

#[derive(Debug)]
pub(crate) struct BubbleSource {
    pub bubbles: Bubbles,
    pub bubble_distance: BubbleDistance,
    /// The reduced distance from each row to the mean of its bubble. Empty if the rows are the bubbles.
    pub offsets: Vec<f64>,
}

impl BubbleSource {
    fn new(
        summary: Summary,
        params: &GraphParams,
        bubble_distance: BubbleDistance,
        offsets: Vec<f64>,
    ) -> Self {
        Self {
            bubbles: Bubbles::new(summary, params.max_min_samples, bubble_distance),
            bubble_distance,
            offsets,
        }
    }

    /// Whether a record holds a graph of bubbles.
    pub fn is_in(record: &Record) -> bool {
        record.has("bubbles.shape")
    }

    /// The place of a row at the given reduced distance from the mean of its nearest bubble.
    #[inline]
    fn place(&self, cores: &CoreDistances, host: u32, reduced: f64) -> Placement {
        let of_host = cores.reduced[host as usize];
        match self.bubbles.shapes.row_core(host, reduced, of_host) {
            core if core == of_host => Placement::on(host),
            core => Placement {
                host,
                reachability: cores.scale.expand(core),
                core: cores.scale.expand(core),
                novelty: 0.0,
            },
        }
    }
}

impl Source for BubbleSource {
    fn level(
        &self,
        graph: &DensityGraph,
        min_samples: usize,
        above: Option<&Level>,
        monitor: &Monitor,
    ) -> Result<Level> {
        let tree =
            self.bubbles.tree(graph.space()?, min_samples, above.map(|above| &*above.tree), monitor)?;
        Ok(Level { min_samples, tree: Arc::new(tree), depth: None })
    }

    fn place_new(
        &self,
        graph: &DensityGraph,
        cores: &CoreDistances,
        points: &Points,
        ids: &[u32],
        novelty: &Novelty,
        monitor: &Monitor,
    ) -> Result<Vec<Placement>> {
        let mut nearest = vec![(NONE, 0.0); points.len()];
        for found in graph.space()?.nearest_items(points, ids, monitor)? {
            nearest[found.row as usize] = (found.item, found.reduced);
        }
        Ok(tabulate(ids.len(), |at| {
            let (host, reduced) = nearest[ids[at] as usize];
            Placement { novelty: novelty.of(ids[at], &[(reduced, host)]), ..self.place(cores, host, reduced) }
        }))
    }

    fn place_fitted(&self, cores: &CoreDistances, row: usize, item: u32) -> Placement {
        self.offsets.get(row).map_or(Placement::on(item), |&offset| self.place(cores, item, offset))
    }

    fn class_counts(&self) -> Result<Option<ClassCounts>> {
        let (bubbles, classes, masses): (Vec<_>, Vec<_>, Vec<_>) =
            self.bubbles.summary.classes.iter().copied().collect();
        ClassCounts::new(&classes, &bubbles, Some(&masses)).map(Some)
    }

    fn resolution(&self) -> Option<f64> {
        Some(self.bubbles.summary.resolution())
    }

    fn radii(&self) -> Option<Vec<f64>> {
        Some(self.bubbles.summary.extents().into_iter().map(|extent| extent / SQRT_2).collect())
    }

    fn has_spread_items(&self) -> bool {
        self.bubbles.summary.moments.iter().any(|moments| moments.extent() > 0.0)
    }

    fn offsets(&self) -> &[f64] {
        &self.offsets
    }

    fn save<'a>(&'a self, record: &mut Record<'a>) {
        self.bubbles.summary.save(record, "bubbles");
        record.put_text("bubbles.distance", self.bubble_distance.name());
        record.put("rows.offsets", &self.offsets);
    }
}

impl SavedSource for BubbleSource {
    const ITEMS_ARE_ROWS: bool = false;

    fn load(record: &mut Record, params: &GraphParams, space: &Space, rows: &Rows) -> Result<Self> {
        let Points::Vectors(Vectors { storage: Storage::F64(means), dim, .. }) = &*space.points else {
            return Err(damaged("items.values"));
        };
        let summary = Summary::load(record, "bubbles", Some(means))?;
        let bubble_distance = record.take_text("bubbles.distance")?.parse()?;
        let own = BubbleParams { n_bubbles: summary.form.n_bubbles, bubble_distance };
        let same_form = (summary.form.metric, summary.form.dim) == (params.metric, *dim);
        if !same_form || summary.masses() != space.masses() || own.check(params).is_err() {
            return Err(damaged("bubbles.moments"));
        }
        let offsets = record.take("rows.offsets", |offsets: &[f64]| {
            [0, rows.len()].contains(&offsets.len()) && offsets.iter().all(|&offset| offset >= 0.0)
        })?;
        Ok(Self::new(summary, params, bubble_distance, offsets))
    }
}

impl DensityGraph {
    /// The graph of a summary, with a row for each bubble. Its class counts guide whenever no labels are given.
    pub fn of_summary(
        summary: &Summary,
        params: &GraphParams,
        bubble_distance: BubbleDistance,
        monitor: &Monitor,
    ) -> Result<Self> {
        Self::of_bubbles(summary, None, params, bubble_distance, monitor)
    }

    /// The bubbles in the order of the items, if the graph is of bubbles and so approximate.
    pub fn summary(&self) -> Option<&Summary> {
        self.source_as::<BubbleSource>().map(|source| &source.bubbles.summary)
    }

    pub(super) fn of_bubbles(
        summary: &Summary,
        data: Option<&Data>,
        params: &GraphParams,
        bubble_distance: BubbleDistance,
        monitor: &Monitor,
    ) -> Result<Self> {
        let form = summary.form;
        BubbleParams { n_bubbles: form.n_bubbles, bubble_distance }.check(params)?;
        require!(
            params.metric.checked()? == form.metric,
            "metric",
            "is {}, but the summary was made under {}",
            params.metric.name(),
            form.metric.name()
        );
        monitor.begin("indexing", 1)?;
        let (space, summary) = summary.indexed(1, monitor)?;
        let (masses, scale) = (Arc::new(summary.masses()), space.points.scale(form.metric, form.dim));
        let space = Space { masses, scale, metric: form.metric, ..space };
        let (rows, offsets) = match data {
            Some(data) => route(&space, &summary, data, monitor)?,
            None => (Rows::new((0..space.len() as u32).collect(), Some(summary.masses())), Vec::new()),
        };
        let graph =
            Self::new(BubbleSource::new(summary, params, bubble_distance, offsets), space, rows, *params);
        graph.level(params.max_min_samples, monitor)?;
        Ok(graph)
    }
}

/// Gives each row to the bubble of the nearest mean, as a new row would be. Also returns the reduced distance of each
/// row from that mean.
fn route(space: &Space, summary: &Summary, data: &Data, monitor: &Monitor) -> Result<(Rows, Vec<f64>)> {
    memory::reserve(
        32.0 * data.n_rows() as f64,
        "summarise the rows in batches, and predict them in batches",
    )?;
    monitor.begin("placing rows", data.n_rows())?;
    let (mut item_of_row, mut offsets) = (vec![NONE; data.n_rows()], vec![0.0; data.n_rows()]);
    let (mut missing, mut guests, mut guest_values) = (Vec::new(), Vec::new(), Vec::new());
    summary.form.each_batch(data, |first, batch| {
        for hit in space.nearest_items(&batch.points, &batch.members(), monitor)? {
            (item_of_row[first + hit.row as usize], offsets[first + hit.row as usize]) =
                (hit.item, hit.reduced);
        }
        for row in indices_where(batch.usable.len(), |row| item_of_row[first + row] == NONE) {
            if batch.usable[row as usize] {
                guests.push(first as u32 + row);
                batch.copy_row(row as usize, &mut guest_values);
            } else {
                missing.push(first as u32 + row);
            }
        }
        Ok(())
    })?;
    let guest_points = plain_points(guest_values, data.n_columns());
    Ok((
        Rows { item_of_row, weights: data.weights.map(<[f64]>::to_vec), missing, guests, guest_points },
        offsets,
    ))
}
