//! A density graph whose items are bubbles, and the way back from them to rows.

use std::sync::{Arc, Mutex};

use crate::data::{ClassCounts, NONE, Points};
use crate::error::require;
use crate::label::Placement;
use crate::model::graph::Shared;
use crate::neighbours::{Rows, Space};
use crate::parallel::{indices_where, tabulate};
use crate::select::Known;
use crate::spanning::Bubbles;
use crate::{Data, DensityGraph, GraphParams, Guidance, Hierarchy, Monitor, Result, Summary};

#[derive(Debug)]
pub(in crate::model) struct Summarised {
    pub bubbles: Bubbles,
    /// The reduced distance from each row to the mean of its bubble. Empty if the rows are the bubbles.
    pub offsets: Vec<f64>,
}

impl DensityGraph {
    /// The graph of a summary, with a row for each bubble. Its class counts guide whenever no labels are given.
    pub fn of_summary(summary: &Summary, params: &GraphParams, monitor: &Monitor) -> Result<Self> {
        Self::of_bubbles(summary, None, params, monitor)
    }

    /// The bubbles in the order of the items, if the graph is of bubbles and so approximate.
    pub fn summary(&self) -> Option<&Summary> {
        self.0.summarised.as_ref().map(|summarised| &summarised.bubbles.summary)
    }

    pub(in crate::model) fn fit_bubbles(
        data: &Data,
        params: &GraphParams,
        n_bubbles: usize,
        monitor: &Monitor,
    ) -> Result<Self> {
        params.check()?;
        let summary = Summary::of(data, None, n_bubbles, params.metric, monitor)?;
        Self::of_bubbles(&summary, Some(data), params, monitor)
    }

    pub(super) fn of_bubbles(
        summary: &Summary,
        data: Option<&Data>,
        params: &GraphParams,
        monitor: &Monitor,
    ) -> Result<Self> {
        let (form, params) =
            (summary.form, GraphParams { n_bubbles: Some(summary.form.n_bubbles), ..*params });
        params.check()?;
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
            None => (own_rows(&space), Vec::new()),
        };
        let bubbles = Bubbles::new(summary, params.max_min_samples, params.bubble_distance);
        let summarised = Some(Summarised { bubbles, offsets });

        let graph = Self(Arc::new(Shared { space, rows, params, summarised, cache: Mutex::default() }));
        graph.level(params.max_min_samples, monitor)?;
        Ok(graph)
    }

    pub(in crate::model) fn bubbles(&self) -> Option<&Bubbles> {
        self.0.summarised.as_ref().map(|summarised| &summarised.bubbles)
    }

    /// What is known about the items: from the guidance, or else from the class counts of the bubbles.
    pub(in crate::model) fn known(&self, guidance: Guidance) -> Result<Known> {
        let mut known = guidance.by_item(self.rows())?;
        if let (None, Some(summary)) = (guidance.labels, self.summary()) {
            let (bubbles, classes, masses): (Vec<_>, Vec<_>, Vec<_>) =
                summary.classes.iter().copied().collect();
            known.counts = ClassCounts::new(&classes, &bubbles, Some(&masses))?;
        }
        Ok(known)
    }
}

impl Hierarchy {
    /// The place of a fitted row of the given item.
    #[inline]
    pub(in crate::model) fn place_of(&self, row: usize, item: u32) -> Placement {
        match &self.graph.0.summarised {
            Some(Summarised { bubbles, offsets }) if !offsets.is_empty() => {
                self.place_in_bubble(bubbles, item, offsets[row])
            }
            _ => Placement::on(item),
        }
    }

    /// The place of a row at the given reduced distance from the mean of its nearest bubble.
    #[inline]
    fn place_in_bubble(&self, bubbles: &Bubbles, host: u32, reduced: f64) -> Placement {
        let (cores, scale) = &self.cores;
        match bubbles.shapes.row_core(host, reduced, cores[host as usize]) {
            core if core == cores[host as usize] => Placement::on(host),
            core => Placement { host, reach: scale.expand(core), core: scale.expand(core) },
        }
    }

    pub(in crate::model) fn place_in_bubbles(
        &self,
        bubbles: &Bubbles,
        (points, ids): (&Points, &[u32]),
        monitor: &Monitor,
    ) -> Result<Vec<Placement>> {
        monitor.begin("placing new rows", ids.len())?;
        let mut nearest = vec![(NONE, 0.0); points.len()];
        for hit in self.graph.space().hits(points, ids, monitor)? {
            nearest[hit.row as usize] = (hit.item, hit.reduced);
        }
        Ok(tabulate(ids.len(), |at| {
            let (host, reduced) = nearest[ids[at] as usize];
            self.place_in_bubble(bubbles, host, reduced)
        }))
    }
}

fn own_rows(space: &Space) -> Rows {
    let (item_of_row, weights) = ((0..space.len() as u32).collect(), Some(space.masses.to_vec()));
    Rows {
        item_of_row,
        weights,
        missing: Vec::new(),
        guests: Vec::new(),
        guest_points: space.points.select(&[]),
    }
}

/// Gives each row to the bubble of the nearest mean, as a new row would be. Also returns their distances.
fn route(space: &Space, summary: &Summary, data: &Data, monitor: &Monitor) -> Result<(Rows, Vec<f64>)> {
    crate::memory::reserve(
        32.0 * data.n_rows() as f64,
        "summarise the rows in batches, and predict them in batches",
    )?;
    monitor.begin("placing rows", data.n_rows())?;
    let (mut item_of_row, mut offsets) = (vec![NONE; data.n_rows()], vec![0.0; data.n_rows()]);
    let (mut missing, mut guests, mut guest_values) = (Vec::new(), Vec::new(), Vec::new());
    summary.form.each_batch(data, |first, batch| {
        for hit in space.hits(&batch.points, &batch.members(), monitor)? {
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
    let guest_points = crate::transform::plain_points(guest_values, data.n_columns());
    Ok((
        Rows { item_of_row, weights: data.weights.map(<[f64]>::to_vec), missing, guests, guest_points },
        offsets,
    ))
}
