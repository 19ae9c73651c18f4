//! The second pass: sums of the rows around their nearest seeds.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use rayon::prelude::*;

use super::batch::{Batch, Form, euclidean_space};
use super::result::{Moments, Summary, coordinates};
use super::sums;
use super::sums::Sum;
use crate::data::{Data, Labels, check_labels};
use crate::error::refuse;
use crate::graph::{NearestItem, Space};
use crate::parallel::RUN;
use crate::simd::prefetch;
use crate::{Monitor, Result};

/// Far rows are kept in proportion to the bubbles, and always enough for a far group that the sample missed.
const BUBBLES_PER_FAR_ROW: usize = 8;
const MIN_FAR_ROWS: usize = 1024;

/// The second of two passes over the rows; see [`Survey`](crate::Survey). Its sums are exact enough to be
/// the same for any batches, in any order, and for any merging of tallies of parts.
#[derive(Debug, Clone)]
pub struct Tally {
    pub(crate) form: Form,
    pub(crate) seeds: Space,
    /// One for each seed, or none before the first rows.
    pub(crate) cells: Vec<Cell>,
    /// For each seed and coordinate, the weighted sum of the rows' offsets from it.
    pub(crate) offsets: Vec<[i64; 2]>,
    /// By seed and class.
    pub(crate) classes: BTreeMap<(u32, i32), Sum>,
    /// Farthest first. They are in none of the sums.
    pub(crate) far_rows: Vec<FarRow>,
    pub(crate) n_rows: u64,
    pub(crate) n_missing: u64,
}

#[derive(Debug, Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Cell {
    pub mass: Sum,
    /// Of the distances to the seed.
    pub squares: Sum,
    /// Of each row's mass times the share of it that has faded away.
    pub lost: Sum,
    /// The place of the highest digit in this seed's sums of offsets; see [`sums`].
    pub place: i64,
}

/// One of the rows that are farthest from their seeds, and would stretch a bubble across a gap.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct FarRow {
    pub reduced: f64,
    pub mass: f64,
    pub fade: f64,
    pub seed: u32,
    pub class: i32,
    pub values: Vec<f64>,
}

impl FarRow {
    fn order(&self, other: &Self) -> Ordering {
        let rest = |far_row: &Self| [far_row.mass, far_row.fade, f64::from(far_row.class)];
        let by_content = || (&self.values, rest(self)).partial_cmp(&(&other.values, rest(other)));
        other.reduced.total_cmp(&self.reduced).then_with(|| by_content().unwrap_or(Ordering::Equal))
    }
}

impl Cell {
    /// `row` is overwritten.
    #[inline(always)]
    fn add(
        &mut self,
        offsets: &mut [[i64; 2]],
        seed: &[f64],
        row: &mut [f64],
        [mass, fade, reduced]: [f64; 3],
    ) {
        self.mass.add(mass);

        if fade < 1.0 {
            self.lost.add(mass * (1.0 - fade));
        }
        if reduced == 0.0 {
            return;
        }
        self.squares.add((mass * reduced).min(1e290));
        row.iter_mut().zip(seed).for_each(|(value, seed)| *value = mass * (*value - seed));
        sums::add(&mut self.place, offsets, row);
    }
}

impl Tally {
    /// An empty tally around the given points, and the seed that each of them is.
    pub(crate) fn around(form: Form, points: &[f64], monitor: &Monitor) -> Result<(Self, Vec<u32>)> {
        let (seeds, seed_of) = euclidean_space(points, form.dim, 1, monitor)?;
        Ok((Self::new(form, seeds), seed_of))
    }

    pub(crate) fn new(form: Form, seeds: Space) -> Self {
        let (cells, offsets, classes, far_rows) = Default::default();
        Self { form, seeds, cells, offsets, classes, far_rows, n_rows: 0, n_missing: 0 }
    }

    /// Sums more rows, with their classes if any are known. Rows with a missing value are only counted.
    pub fn add(&mut self, data: &Data, labels: Option<&Labels>, monitor: &Monitor) -> Result<()> {
        self.form.admitting(data)?;
        labels.map_or(Ok(()), |labels| check_labels(labels, data.n_rows()))?;
        monitor.begin("summarising", data.n_rows())?;
        self.form.each_batch(data, |first, batch| {
            self.take(batch, labels.map(|labels| &labels[first..]), &|_| 1.0, monitor)
        })
    }

    /// `fade` gives the share of each row's weight that is left.
    pub(crate) fn take(
        &mut self,
        batch: &Batch,
        labels: Option<&Labels>,
        fade: &(impl Fn(usize) -> f64 + Sync),
        monitor: &Monitor,
    ) -> Result<()> {
        let hits = self.seeds.nearest_items(&batch.points, &batch.members(), monitor)?;
        self.sum(batch, &hits, labels, fade);
        Ok(())
    }

    /// Sums those rows of a batch whose seeds are given.
    pub(crate) fn sum(
        &mut self,
        batch: &Batch,
        hits: &[NearestItem],
        labels: Option<&Labels>,
        fade: &(impl Fn(usize) -> f64 + Sync),
    ) {
        self.make_room();
        let (dim, bar) = (self.form.dim, self.far_row_bar(hits));
        let share = self.cells.len().div_ceil(rayon::current_num_threads().min(hits.len() / RUN).max(1));
        let seeds = coordinates(&self.seeds);
        let parts = self.cells.par_chunks_mut(share).zip(self.offsets.par_chunks_mut(share * dim));
        parts.enumerate().for_each(|(part, (cells, offsets))| {
            let (mut values, own) = (vec![0.0; dim], part * share..part * share + cells.len());
            let is_own = |hit: &NearestItem| own.contains(&(hit.item as usize)) && hit.reduced < bar;
            for (place, hit) in hits.iter().enumerate().filter(|hit| is_own(hit.1)) {
                // The hits follow the seeds, so their rows lie anywhere.
                if let (Some(later), Some(rows)) = (hits.get(place + 8), batch.vectors().narrow()) {
                    prefetch(rows, later.row as usize * dim);
                }
                let (row, seed, at) = (hit.row as usize, hit.item as usize, hit.item as usize - own.start);
                batch.vectors().read_row(row, &mut values);
                let terms = [batch.weight(row) * fade(row), fade(row), hit.reduced];
                cells[at].add(&mut offsets[at * dim..][..dim], &seeds[seed * dim..], &mut values, terms);
            }
        });
        for &NearestItem { row, item: seed, reduced } in hits {
            let (row, mut values) = (row as usize, Vec::new());
            let (class, mass) = (labels.map_or(-1, |labels| labels[row]), || batch.weight(row) * fade(row));
            if reduced >= bar {
                batch.copy_row(row, &mut values);
                self.far_rows.push(FarRow { reduced, mass: mass(), fade: fade(row), seed, class, values });
            } else if class != -1 {
                self.classes.entry((seed, class)).or_default().add(mass());
            }
        }
        self.settle_far_rows();
        self.n_rows += batch.usable.len() as u64;
        self.n_missing += batch.n_missing();
    }

    fn make_room(&mut self) {
        self.cells.resize(self.seeds.len(), Cell::default());
        self.offsets.resize(self.seeds.len() * self.form.dim, [0; 2]);
    }

    fn max_far_rows(&self) -> usize {
        self.form.n_bubbles.div_ceil(BUBBLES_PER_FAR_ROW).max(MIN_FAR_ROWS)
    }

    /// A positive reduced distance below which no row can be among the far rows.
    fn far_row_bar(&self, hits: &[NearestItem]) -> f64 {
        let most = self.max_far_rows();
        let bar = self.far_rows.get(most - 1).map_or(f64::MIN_POSITIVE, |last| last.reduced);
        let mut far: Vec<f64> = hits.iter().map(|hit| hit.reduced).filter(|&far| far >= bar).collect();
        far.len()
            .checked_sub(most)
            .map_or(bar, |at| *far.select_nth_unstable_by_key(at, |far| far.to_bits()).1)
    }

    /// Moves all but the farthest far rows into the sums.
    fn settle_far_rows(&mut self) {
        self.far_rows.sort_by(FarRow::order);
        let (dim, seeds) = (self.form.dim, coordinates(&self.seeds));
        for mut far_row in self.far_rows.split_off(self.max_far_rows().min(self.far_rows.len())) {
            let (seed, terms) = (far_row.seed as usize, [far_row.mass, far_row.fade, far_row.reduced]);
            let offsets = &mut self.offsets[seed * dim..][..dim];
            self.cells[seed].add(offsets, &seeds[seed * dim..], &mut far_row.values, terms);
            if far_row.class != -1 {
                self.classes.entry((far_row.seed, far_row.class)).or_default().add(far_row.mass);
            }
        }
    }

    /// Takes in a tally of other rows around the same seeds.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        let seeds = [self, other].map(|tally| (tally.form, coordinates(&tally.seeds)));
        if seeds[0] != seeds[1] {
            refuse!("tallies can be merged only if they come from one survey; merge their summaries instead");
        }
        self.make_room();
        let (own, others) = (self.offsets.chunks_mut(self.form.dim), other.offsets.chunks(self.form.dim));
        for ((cell, offsets), (more, more_offsets)) in
            self.cells.iter_mut().zip(own).zip(other.cells.iter().zip(others))
        {
            cell.mass.merge(&more.mass);
            cell.squares.merge(&more.squares);
            cell.lost.merge(&more.lost);
            sums::merge(&mut cell.place, offsets, (more.place, more_offsets));
        }
        other.classes.iter().for_each(|(&key, mass)| self.classes.entry(key).or_default().merge(mass));
        self.far_rows.extend_from_slice(&other.far_rows);
        self.settle_far_rows();
        self.n_rows = self.n_rows.saturating_add(other.n_rows);
        self.n_missing = self.n_missing.saturating_add(other.n_missing);
        Ok(())
    }

    /// Ends the second pass.
    pub fn summary(&self, monitor: &Monitor) -> Result<Summary> {
        self.bubbles().shrunk(monitor)
    }

    /// A bubble for each seed, which may be empty, and then one for each far row.
    pub(crate) fn bubbles(&self) -> Summary {
        let mut summary =
            Summary { n_rows: self.n_rows, n_missing: self.n_missing, ..Summary::empty(self.form) };
        let (dim, seeds) = (self.form.dim, coordinates(&self.seeds));
        for ((cell, offsets), seed) in self.cells.iter().zip(self.offsets.chunks(dim)).zip(seeds.chunks(dim))
        {
            let (mass, mut moved) = (cell.mass.value(), 0.0);
            for (offset, seed) in offsets.iter().zip(seed) {
                let shift = if mass > 0.0 { sums::value(cell.place, offset) / mass } else { 0.0 };
                summary.means.push(seed + shift);
                moved += shift * shift;
            }
            let squares = (cell.squares.value() - mass * moved).max(0.0);
            summary.moments.push(Moments { mass, squares, kept: (mass - cell.lost.value()).max(0.0) });
        }
        summary.classes.extend(self.classes.iter().map(|(&(seed, class), mass)| (seed, class, mass.value())));
        for &FarRow { mass, fade, class, ref values, .. } in &self.far_rows {
            summary.classes.extend((class != -1).then_some((summary.len() as u32, class, mass)));
            summary.means.extend(values);
            summary.moments.push(Moments { mass, squares: 0.0, kept: mass * fade });
        }
        summary
    }
}
