//! The first pass: a sample of the distinct rows that depends on their content alone.

use rayon::prelude::*;

use super::batch::{Batch, Form};
use super::tally::Tally;
use crate::data::{Data, Metric};
use crate::error::refuse;
use crate::parallel::{RUN, gather, runs};
use crate::{Monitor, Result, memory};

/// More seeds than bubbles leave the merging a choice.
const SEEDS_PER_BUBBLE: usize = 3;
/// Seeds with fewer rows than this cost about as much as exact neighbours, so among few rows there are fewer.
const ROWS_PER_SEED: u64 = 5;

/// The first of two passes over rows that arrive in batches. It keeps the rows of lowest hash as seeds.
///
/// ```
/// use tepui::{BubbleHdbscan, Data, Metric, Monitor, Survey};
///
/// let values: Vec<f64> = (0..4000).map(|row| f64::from(row % 2 * 10_000 + row)).collect();
/// let (batches, monitor) = (values.chunks(500), &Monitor::default());
/// let mut survey = Survey::new(100, Metric::Euclidean)?;
/// batches.clone().try_for_each(|batch| survey.add(&Data::dense(batch, 1)?, monitor))?;
/// let mut tally = survey.tally(monitor)?;
/// batches.clone().try_for_each(|batch| tally.add(&Data::dense(batch, 1)?, None, monitor))?;
///
/// let mut bubbles = BubbleHdbscan::default();
/// bubbles.hdbscan.min_cluster_size = 500.into();
/// let clustering = bubbles.cluster(&tally.summary(monitor)?, monitor)?;
/// let new = clustering.predict(&Data::dense(&[2000.0, 12_000.0, 50_000.0][..], 1)?, monitor)?;
/// assert_eq!(new.labels, [0, 1, -1]);
/// # Ok::<(), tepui::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Survey {
    pub(crate) form: Form,
    /// How many rows are kept.
    pub(crate) size: usize,
    /// Ascending. Rows of one 64-bit hash count as equal.
    pub(crate) hashes: Vec<u64>,
    pub(crate) values: Vec<f64>,
    pub(crate) n_rows: u64,
}

impl Form {
    pub fn n_seeds(self) -> usize {
        SEEDS_PER_BUBBLE * self.n_bubbles
    }

    pub fn n_seeds_for(self, n_rows: u64) -> usize {
        (n_rows / ROWS_PER_SEED).clamp((self.n_bubbles + self.n_bubbles / 2) as u64, self.n_seeds() as u64)
            as usize
    }
}

impl Survey {
    /// Prepares for a summary of at most `n_bubbles`, under the Euclidean or the cosine metric.
    pub fn new(n_bubbles: usize, metric: Metric) -> Result<Self> {
        Form::new(n_bubbles, metric).map(|form| Self::of_size(form, form.n_seeds()))
    }

    pub(crate) fn of_size(form: Form, size: usize) -> Self {
        Self { form, size, hashes: Vec::new(), values: Vec::new(), n_rows: 0 }
    }

    /// Looks at more rows. Those with a missing value or a weight of 0 are passed over.
    pub fn add(&mut self, data: &Data, monitor: &Monitor) -> Result<()> {
        self.form = self.form.admitting(data)?;
        // The seeds, their index, their sums and the bubbles made of them.
        let seeds = self.size.min(self.hashes.len() + data.n_rows()) as f64;
        memory::reserve(seeds * (250.0 + 56.0 * self.form.dim as f64), "use fewer bubbles")?;
        monitor.begin("choosing seeds", data.n_rows())?;
        self.form.each_batch(data, |_, batch| {
            self.take(batch);
            monitor.advance(batch.usable.len())
        })
    }

    pub(super) fn take(&mut self, batch: &Batch) {
        self.n_rows = self.n_rows.saturating_add(batch.usable.len() as u64);
        let bar = self.hashes.get(self.size - 1).copied().unwrap_or(u64::MAX);
        let low_in = |rows: std::ops::Range<usize>| {
            let members = rows.filter(|&row| batch.usable[row] && batch.weight(row) > 0.0);
            members.map(|row| (batch.vectors().hash(row), row)).filter(|row| row.0 <= bar).collect::<Vec<_>>()
        };
        let run = (8 * RUN).div_ceil(self.form.dim);
        let mut low = runs(batch.usable.len(), run).map(low_in).collect::<Vec<_>>().concat();
        // Unless many rows are equal, the lowest hashes are among a few more than are wanted.
        let mut end = self.size + self.size / 8;
        let lowest = loop {
            if end < low.len() {
                low.select_nth_unstable_by_key(end, |row| row.0);
            }
            let mut lowest = low[..end.min(low.len())].to_vec();
            lowest.par_sort_unstable_by_key(|row| row.0);
            lowest.dedup_by_key(|row| row.0);
            if lowest.len() >= self.size || end >= low.len() {
                break lowest;
            }
            end *= 4;
        };
        let (lowest, dim, held) = (&lowest[..lowest.len().min(self.size)], self.form.dim, self.values.len());
        self.hashes.extend(lowest.iter().map(|row| row.0));
        self.values.resize(held + lowest.len() * dim, 0.0);
        let targets = self.values[held..].par_chunks_mut(dim).with_min_len(RUN);
        targets.zip(lowest).for_each(|(target, row)| batch.vectors().read_row(row.1, target));
        self.trim();
    }

    /// Takes in a survey of other rows.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        if self.size != other.size {
            refuse!(
                "surveys for {} and {} bubbles cannot be merged",
                self.form.n_bubbles,
                other.form.n_bubbles
            );
        }
        self.form = self.form.joined(other.form)?;
        self.n_rows = self.n_rows.saturating_add(other.n_rows);
        self.hashes.extend(&other.hashes);
        self.values.extend(&other.values);
        self.trim();
        Ok(())
    }

    fn trim(&mut self) {
        if self.hashes.len() <= self.size && self.hashes.is_sorted_by(|a, b| a < b) {
            return;
        }
        let mut order: Vec<u32> = (0..self.hashes.len() as u32).collect();
        // Two sorted runs, which the stable sort merges in one pass.
        order.sort_by_key(|&at| self.hashes[at as usize]);
        order.dedup_by_key(|at| self.hashes[*at as usize]);
        order.truncate(self.size);
        (self.hashes, self.values) =
            (gather(&self.hashes, 1, &order), gather(&self.values, self.form.dim, &order));
    }

    /// Ends the first pass, and starts the second.
    pub fn tally(&self, monitor: &Monitor) -> Result<Tally> {
        if self.hashes.is_empty() {
            return self.form.nothing_usable();
        }
        monitor.begin("indexing", 1)?;
        let count = self.form.n_seeds_for(self.n_rows).min(self.hashes.len());
        Ok(Tally::around(self.form, &self.values[..count * self.form.dim], monitor)?.0)
    }
}
