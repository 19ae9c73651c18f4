//! A uniform sample of the rows that depends on their content alone.
//!
//! Each row arrives at a time drawn from a hash of its content, and the earliest arrivals are the sample. A pile of `m`
//! equal rows, or a row of weight `m`, arrives at the order statistics of `m` exponential times. So a few more rows change
//! only a few members of the sample.

use std::cmp::Ordering;

use rayon::prelude::*;

use crate::data::{Data, Metric, Points, mix};
use crate::error::{refuse, require};
use crate::graph::no_usable_row;
use crate::parallel::indices_where;
use crate::{Monitor, Result, memory};

/// Enough to place a quartile within a percentile or so.
pub(super) const SAMPLE_SIZE: usize = 4096;
/// The low bits of each value that the hash ignores, so that the rounding errors of a scaler leave the sample as it is.
const IGNORED_BITS: u32 = 20;

/// Rows that are equal, and when the first of them arrives.
#[derive(Clone, Copy)]
struct Pile {
    row: u32,
    mass: f64,
    seed: u64,
    time: f64,
}

/// A sample of some points.
pub(super) struct Sample {
    /// In order of arrival, so that any first part is a sample too. A pile's row stands for each of its members.
    pub rows: Vec<u32>,
    /// The piles that arrive first, which include all of `rows`.
    piles: Vec<Pile>,
}

impl Sample {
    /// Draws from the rows that are `usable` and have some weight. The sample is empty if there are none.
    pub fn draw(points: &Points, usable: &[bool], weights: Option<&[f64]>) -> Result<Self> {
        memory::reserve(64.0 * usable.len() as f64, "sample the rows in batches")?;
        let weight = |row: u32| weights.map_or(1.0, |weights| weights[row as usize]);
        let members = indices_where(usable.len(), |row| usable[row] && weight(row as u32) > 0.0);
        let mut piles = piles_of(points, &members, weight);
        let earlier = |a: &Pile, b: &Pile| a.time.total_cmp(&b.time).then(a.seed.cmp(&b.seed));
        if piles.len() > SAMPLE_SIZE {
            piles.select_nth_unstable_by(SAMPLE_SIZE, earlier);
            piles.truncate(SAMPLE_SIZE);
        }
        piles.sort_unstable_by(earlier);

        let mut arrivals: Vec<Pile> = Vec::new();
        let mut latest = f64::INFINITY;
        for pile in &piles {
            let (members, mut time) = (pile.mass.round().clamp(1.0, SAMPLE_SIZE as f64) as u64, pile.time);
            for member in 1..=members {
                if time > latest {
                    break;
                }
                arrivals.push(Pile { time, ..*pile });
                time += waiting_time(pile.seed, member, pile.mass - member as f64);
            }
            if arrivals.len() > 2 * SAMPLE_SIZE {
                latest = arrivals.select_nth_unstable_by(SAMPLE_SIZE, earlier).1.time;
                arrivals.truncate(SAMPLE_SIZE);
            }
        }
        arrivals.sort_unstable_by(earlier);
        Ok(Self { rows: arrivals.iter().take(SAMPLE_SIZE).map(|arrival| arrival.row).collect(), piles })
    }
}

fn piles_of(points: &Points, rows: &[u32], weight: impl Fn(u32) -> f64 + Sync) -> Vec<Pile> {
    let keys = rows.par_iter().with_min_len(1024);
    let mut keys: Vec<(u64, u32)> =
        keys.map_init(Vec::new, |values, &row| (rough_hash(points, row as usize, values), row)).collect();
    let by_content = |a: &(u64, u32), b: &(u64, u32)| {
        a.0.cmp(&b.0).then_with(|| points.compare(a.1 as usize, b.1 as usize))
    };
    // Equal rows are ordered by weight, so that the sum of their weights is the same in any order of the rows.
    keys.par_sort_unstable_by(|a, b| by_content(a, b).then_with(|| weight(a.1).total_cmp(&weight(b.1))));
    let mut piles = Vec::with_capacity(keys.len());
    for of_one_hash in keys.chunk_by(|a, b| a.0 == b.0) {
        for (place, equal) in (0..).zip(of_one_hash.chunk_by(|a, b| by_content(a, b) == Ordering::Equal)) {
            let ((hash, row), mass) = (equal[0], equal.iter().map(|key| weight(key.1)).sum());
            piles.push(Pile { row, mass, seed: mix(hash, place), time: 0.0 });
        }
    }
    piles
        .par_iter_mut()
        .with_min_len(1024)
        .for_each(|pile| pile.time = waiting_time(pile.seed, 0, pile.mass));
    piles
}

/// The time until the next of the `waiting` members of a pile arrives, when `arrived` already have.
fn waiting_time(seed: u64, arrived: u64, waiting: f64) -> f64 {
    let uniform = ((mix(seed, arrived) >> 12) as f64 + 0.5) / (1u64 << 52) as f64;
    -libm::log(uniform) / waiting
}

fn rough_hash(points: &Points, row: usize, values: &mut Vec<f64>) -> u64 {
    let Points::Vectors(vectors) = points else { return points.hash(row).into() };
    values.resize(vectors.dim, 0.0);
    vectors.read_row(row, values);
    // Rounded and not cut, since round numbers are common and would lie on the edge between two hashes.
    let rough = |value: f64| (value + 0.0).to_bits().wrapping_add(1 << (IGNORED_BITS - 1)) >> IGNORED_BITS;
    (1..).zip(&*values).fold(0, |hash: u64, (column, &value)| hash.wrapping_add(mix(column, rough(value))))
}

/// The sample that an [`OutlierDetector`](super::OutlierDetector) is fitted on, drawn from rows that come in batches.
///
/// It holds a few thousand rows however many it is shown. If no row is repeated across batches, it is the very sample
/// that a fit of all the rows draws.
#[derive(Debug, Clone)]
pub struct OutlierSample {
    metric: Metric,
    n_columns: usize,
    values: Vec<f64>,
    masses: Vec<f64>,
    pub(super) n_rows: usize,
}

impl OutlierSample {
    /// An empty sample. The metric says which rows can be used, and which are equal.
    pub fn new(metric: Metric) -> Result<Self> {
        require!(metric != Metric::Precomputed, "metric", "cannot be precomputed for rows in batches");
        Ok(Self {
            metric: metric.checked()?,
            n_columns: 0,
            values: Vec::new(),
            masses: Vec::new(),
            n_rows: 0,
        })
    }

    /// Looks at more rows. Those with a missing value or a weight of 0 are passed over.
    pub fn add(&mut self, data: &Data, monitor: &Monitor) -> Result<()> {
        let (features, width, n_rows) = (data.features()?, data.n_columns(), data.n_rows());
        if self.n_rows > 0 && width != self.n_columns {
            refuse!("the batch has {width} columns, but the earlier ones have {}", self.n_columns);
        }
        monitor.begin("sampling", 1)?;
        memory::reserve(16.0 * n_rows as f64 * width as f64, "use smaller batches")?;
        // The batch comes first, so that a refusal gives the number of a row within it.
        let mut values = vec![0.0; n_rows * width];
        values.chunks_exact_mut(width).enumerate().for_each(|(row, target)| features.read_row(row, target));
        values.extend(&self.values);
        let mut masses = data.weights.map_or_else(|| vec![1.0; n_rows], <[f64]>::to_vec);
        masses.extend(&self.masses);

        let pooled = Data::dense(&values[..], width)?;
        let (points, usable) = Points::read(&pooled, self.metric, None)?;
        let Sample { piles, .. } = Sample::draw(&points, &usable, Some(&masses))?;
        self.values =
            piles.iter().flat_map(|pile| &values[pile.row as usize * width..][..width]).copied().collect();
        self.masses = piles.iter().map(|pile| pile.mass).collect();
        (self.n_columns, self.n_rows) = (width, self.n_rows + n_rows);
        Ok(())
    }

    /// The rows that it holds, each weighted by the number of rows that equal it.
    pub(super) fn data(&self) -> Result<Data<'_>> {
        if self.masses.is_empty() {
            return Err(no_usable_row(self.metric));
        }
        Data::dense(&self.values[..], self.n_columns)?.weighted(&self.masses)
    }
}
