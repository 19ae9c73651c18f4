//! Clustering rows that never stop coming.

use super::estimator::BubbleHdbscan;
use super::numbering::History;
use super::summary::{RowBuffer, Summary};
use crate::clustering::{Clustering, Numbering, Prediction};
use crate::data::{Data, Labels, Metric, check_labels};
use crate::error::{refuse, require};
use crate::{Monitor, Result};

/// Rows are folded into the bubbles a block at a time: this many for each bubble, and at least `MIN_BLOCK`.
const BLOCK_PER_BUBBLE: usize = 4;
const MIN_BLOCK: usize = 4096;

/// A summary that takes rows in one pass and in bounded memory, and its latest clusters.
///
/// The bubbles depend on the order of the rows, but not on how they are cut into batches.
///
/// ```
/// use tepui::{BubbleHdbscan, Data, Monitor, Stream};
///
/// let mut params = BubbleHdbscan { n_bubbles: 50, half_life: Some(1000.0), ..BubbleHdbscan::default() };
/// params.hdbscan.min_cluster_size = 100.into();
/// let (mut stream, monitor) = (Stream::new(&params)?, &Monitor::default());
/// for places in [[0.0, 50.0], [0.0, 50.0], [50.0, 90.0]] {
///     let batch: Vec<f64> = (0..10_000).map(|row| places[row % 2] + (row as f64 * 0.618).fract()).collect();
///     stream.push(&Data::dense(&batch[..], 1)?, None, monitor)?;
///     stream.update(monitor)?;
/// }
/// let labels = stream.predict(&Data::dense(&[0.5, 50.5, 90.5][..], 1)?, monitor)?.labels;
/// assert_eq!((labels[0], labels[2]), (-1, 2));
/// # Ok::<(), tepui::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Stream {
    pub(crate) params: BubbleHdbscan,
    /// Its count of rows includes those that wait.
    pub(crate) summary: Summary,
    pub(crate) waiting: RowBuffer,
    pub(crate) clustering: Option<Clustering>,
    pub(crate) history: History,
}

impl Stream {
    /// A stream that has seen no rows.
    pub fn new(params: &BubbleHdbscan) -> Result<Self> {
        params.check()?;
        let (waiting, clustering, history) = Default::default();
        Ok(Self { params: *params, summary: Summary::empty(params.form()?), waiting, clustering, history })
    }

    /// A stream that goes on from a clustering of bubbles.
    pub fn of(params: &BubbleHdbscan, clustering: Clustering) -> Result<Self> {
        let Some(summary) = clustering.hierarchy.graph.summary() else {
            refuse!("a stream can go on only from a clustering of bubbles, and this one is exact");
        };
        let empty = Self::new(params)?;
        let summary = Summary { form: empty.summary.form.joined(summary.form)?, ..summary.clone() };
        Ok(Self { summary, history: History::first(&clustering), clustering: Some(clustering), ..empty })
    }

    /// Changes the parameters for all that follows. The metric must stay.
    pub fn set_params(&mut self, params: &BubbleHdbscan) -> Result<()> {
        params.check()?;
        let (was, is) = (self.summary.form.metric, params.form()?.metric);
        require!(
            is == was,
            "metric",
            "cannot become {}, since the stream began under {}",
            is.name(),
            was.name()
        );
        (self.summary.form, self.params) = (params.form()?.joined(self.summary.form)?, *params);
        Ok(())
    }

    /// Takes in a batch, with its classes if any are known. On any error the stream stays as it was.
    pub fn push(&mut self, data: &Data, labels: Option<&Labels>, monitor: &Monitor) -> Result<()> {
        let form = self.summary.form.admitting(data)?;
        labels.map_or(Ok(()), |labels| check_labels(labels, data.n_rows()))?;
        let size = (BLOCK_PER_BUBBLE * form.n_bubbles).max(MIN_BLOCK);
        let rows = size.min(self.waiting.len() + data.n_rows()) as f64;
        crate::memory::reserve(rows * (250.0 + 56.0 * form.dim as f64), "use fewer bubbles")?;
        monitor.begin("summarising", data.n_rows())?;
        // Nothing of `self` changes until all has gone well, and a small batch copies nothing but itself.
        let (mut folded, mut block, quiet) = (None::<Summary>, RowBuffer::default(), monitor.quiet());
        form.each_batch(data, |first, batch| {
            if let Some(row) = batch.usable.iter().position(|usable| !usable) {
                let also = if form.metric == Metric::Cosine { ", or is all zero" } else { "" };
                refuse!("row {} of the batch has a missing or infinite value{also}", first + row);
            }
            for row in (0..batch.usable.len()).filter(|&row| batch.weight(row) > 0.0) {
                block.push(batch, row, labels.map_or(-1, |labels| labels[first + row]));
                if block.len() + if folded.is_none() { self.waiting.len() } else { 0 } >= size {
                    let summary = folded.take().unwrap_or_else(|| {
                        block = self.waiting.clone().followed_by(&block);
                        Summary { form, ..self.summary.clone() }
                    });
                    folded = Some(summary.folded(&block, self.params.half_life, &quiet)?);
                    monitor.advance(std::mem::take(&mut block).len())?;
                }
            }
            Ok(())
        })?;
        match folded {
            Some(summary) => (self.summary, self.waiting) = (summary, block),
            None => self.waiting = std::mem::take(&mut self.waiting).followed_by(&block),
        }
        self.summary.form = form;
        self.summary.n_rows = self.summary.n_rows.saturating_add(data.n_rows() as u64);
        Ok(())
    }

    /// Like [`push`](Self::push), but passes over the rows that have a missing value.
    pub fn push_usable(&mut self, data: &Data, labels: Option<&Labels>, monitor: &Monitor) -> Result<()> {
        labels.map_or(Ok(()), |labels| check_labels(labels, data.n_rows()))?;
        let (mut kept, form) = (Vec::new(), self.summary.form);
        form.each_batch(data, |first, batch| {
            kept.extend((first..).zip(&batch.usable).filter(|row| *row.1).map(|row| row.0));
            Ok(())
        })?;
        if kept.len() == data.n_rows() {
            return self.push(data, labels, monitor);
        }
        let weights = Vec::from_iter(kept.iter().map(|&row| data.weight(row)));
        if weights.iter().all(|&weight| weight == 0.0) {
            return Ok(());
        }
        let (features, width) = (data.features()?, data.n_columns());
        let mut values = vec![0.0; kept.len() * width];
        kept.iter()
            .zip(values.chunks_exact_mut(width))
            .for_each(|(&row, target)| features.read_row(row, target));
        let labels = labels.map(|labels| Vec::from_iter(kept.iter().map(|&row| labels[row])));
        self.push(&Data::dense(&values[..], width)?.weighted(&weights)?, labels.as_deref(), monitor)
    }

    /// Takes in the rows of another stream, as they stand: neither ages the other.
    pub fn merge(&mut self, other: &Self, monitor: &Monitor) -> Result<()> {
        self.summary.form.joined(other.summary.form)?;
        if other.n_columns().is_some() {
            let merged = self.folded(monitor)?.merged(&other.folded(monitor)?, monitor)?;
            (self.summary, self.waiting) = (merged, RowBuffer::default());
        }
        Ok(())
    }

    /// The bubbles of all the rows so far.
    pub fn summary(&self, monitor: &Monitor) -> Result<Summary> {
        if self.n_columns().is_none() {
            refuse!("the stream has no rows yet");
        }
        self.folded(monitor)?.shrunk(monitor)
    }

    fn folded(&self, monitor: &Monitor) -> Result<Summary> {
        self.summary.folded(&self.waiting, self.params.half_life, monitor)
    }

    /// Clusters the rows so far. A cluster that goes on keeps its number, and a new one gets a new number.
    pub fn update(&mut self, monitor: &Monitor) -> Result<()> {
        let new = self.params.cluster(&self.summary(monitor)?, monitor)?;
        self.history = match &self.clustering {
            Some(old) => self.history.carried(old, &new, monitor)?,
            None => History::first(&new),
        };
        self.clustering = Some(new);
        Ok(())
    }

    /// The results of rows as of the last update. Their labels are the [`numbers`](Self::numbers).
    pub fn predict(&self, data: &Data, monitor: &Monitor) -> Result<Prediction> {
        let Some(clustering) = &self.clustering else { refuse!("the stream has not been clustered yet") };
        let mut prediction = clustering.predict(data, monitor)?;
        self.history.current.apply(&mut prediction.labels);
        Ok(prediction)
    }

    /// The clusters of the last update, which count from 0 by size as any others do.
    pub fn clustering(&self) -> Option<&Clustering> {
        self.clustering.as_ref()
    }

    /// The lasting number of each of those clusters.
    pub fn numbers(&self) -> &[i32] {
        &self.history.current.numbers
    }

    /// The same, with the number that the next new cluster gets.
    pub fn numbering(&self) -> &Numbering {
        &self.history.current
    }

    /// Goes on with other numbers, such as those [carried](crate::clustering::Overlaps::carry) from another model.
    pub fn renumber(&mut self, numbering: Numbering) -> Result<()> {
        let count = self.numbers().len();
        if !numbering.fits(count) {
            refuse!("the stream needs a number of its own for each of its {count} clusters");
        }
        self.history = History { current: numbering, ..History::default() };
        Ok(())
    }

    /// The number of rows that were taken in.
    pub fn n_rows(&self) -> u64 {
        self.summary.n_rows
    }

    /// The number of columns, once there are rows.
    pub fn n_columns(&self) -> Option<usize> {
        Some(self.summary.form.dim).filter(|&dim| dim > 0)
    }

    /// What the stream is clustered with.
    pub fn params(&self) -> &BubbleHdbscan {
        &self.params
    }
}
