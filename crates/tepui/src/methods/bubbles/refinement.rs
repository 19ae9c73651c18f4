//! Refinement: some bubbles give way to their rows, or to smaller bubbles, within the same whole.

use super::source::BubbleSource;
use super::summary::{Form, RowBuffer, Summary, Tally};
use crate::clustering::Clustering;
use crate::data::{Data, Metric};
use crate::error::{refuse, require};
use crate::graph::{DensityGraph, NearestItem};
use crate::hierarchy::Hierarchy;
use crate::{Monitor, Result};

impl DensityGraph {
    /// The graph in which the rows of the given bubbles are clustered exactly, or by `n_bubbles` new bubbles.
    /// `data` holds all the rows that were summarised. The other bubbles stay, so the hierarchy is still whole.
    pub fn refine(
        &self,
        data: &Data,
        bubbles: &[usize],
        n_bubbles: Option<usize>,
        monitor: &Monitor,
    ) -> Result<Self> {
        let Some(source) = self.source_as::<BubbleSource>() else {
            refuse!("only bubbles can be refined, and this result is exact")
        };
        let summary = &source.bubbles.summary;
        let (form, mut chosen) = (summary.form.admitting(data)?, vec![false; summary.len()]);
        n_bubbles.map(|count| Form::new(count, form.metric)).transpose()?;
        if data.n_rows() as u64 != summary.n_rows {
            refuse!("refining needs the {} rows that were summarised, got {}", summary.n_rows, data.n_rows());
        }
        // Where the rows are the bubbles themselves, their weights are the masses and say nothing of the fit.
        let was_weighted = !source.offsets.is_empty() && self.rows().weights.is_some();
        require!(
            data.weights.is_some() || !was_weighted,
            "sample_weight",
            "must be given again, as in the fit"
        );
        for &bubble in bubbles {
            require!(
                bubble < chosen.len(),
                "bubbles",
                "are numbered 0 to {}, got {bubble}",
                chosen.len() - 1
            );
            chosen[bubble] = true;
        }
        // A row belongs to the nearest mean, so the bubbles that stay are summed again by that rule.
        let (mut rest, mut inside) = (Tally::new(form, self.space()?.clone()), RowBuffer::default());
        monitor.begin("summarising", data.n_rows())?;
        form.each_batch(data, |_, batch| {
            let hits = self.space()?.nearest_items(&batch.points, &batch.members(), monitor)?;
            let (own, others): (Vec<NearestItem>, Vec<NearestItem>) =
                hits.into_iter().partition(|hit| chosen[hit.item as usize]);
            rest.sum(batch, &others, None, &|_| 1.0);
            crate::memory::reserve(
                16.0 * (inside.len() + own.len()) as f64 * form.dim as f64,
                "refine fewer bubbles",
            )?;
            own.iter().for_each(|hit| inside.push(batch, hit.row as usize, -1));
            Ok(())
        })?;
        let mut refined = rest.bubbles().filtered(|_, bubble| bubble.mass > 0.0);
        if !refined.is_empty() {
            refined.form.n_bubbles = chosen.iter().filter(|chosen| !**chosen).count();
            refined = refined.shrunk(monitor)?;
        }
        if inside.len() > 0 {
            let rows = Data::dense(&inside.values[..], form.dim)?.weighted(&inside.weights)?;
            let finer =
                Summary::of(&rows, None, n_bubbles.unwrap_or(inside.len()), Metric::Euclidean, monitor)?;
            refined.append(&Summary { n_rows: 0, ..finer });
        }
        if refined.is_empty() {
            return form.nothing_usable();
        }
        refined.form.n_bubbles = refined.len().max(form.n_bubbles);
        Self::of_bubbles(&refined, Some(data), self.params(), source.bubble_distance, monitor)
    }
}

impl Clustering {
    /// The whole hierarchy, with the bubbles of the given clusters [refined](DensityGraph::refine). -1 is the noise.
    pub fn refine(
        &self,
        data: &Data,
        clusters: &[i32],
        n_bubbles: Option<usize>,
        monitor: &Monitor,
    ) -> Result<Hierarchy> {
        let (hierarchy, last) = (&self.hierarchy, self.clusters().len() as i32 - 1);
        let mut chosen = vec![false; self.clusters().len() + 1];
        for &cluster in clusters {
            require!((-1..=last).contains(&cluster), "clusters", "are numbered -1 to {last}, got {cluster}");
            chosen[(cluster + 1) as usize] = true;
        }
        let labels = self.item_labels();
        let bubbles: Vec<usize> =
            (0..labels.len()).filter(|&bubble| chosen[(labels[bubble] + 1) as usize]).collect();
        let graph = hierarchy.graph.refine(data, &bubbles, n_bubbles, monitor)?;
        graph.hierarchy(hierarchy.min_samples(), hierarchy.min_cluster_size, monitor)
    }
}
