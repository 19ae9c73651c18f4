//! The sampled rows that every row is compared with, and the distances to them.
//!
//! Sixteen rows are measured at once, one in each lane. Every lane does the same f32 operations in the same order and
//! none is fused, so a row's distances depend neither on the instruction set nor on the rows beside it.

use fearless_simd::{f32x16, prelude::*};
use rayon::prelude::*;

use super::scales::ColumnScales;
use crate::data::{Metric, NONE, Norm, Points, Scale};
use crate::simd::vectorized;
use crate::{Monitor, Result};

pub(super) const LANES: usize = 16;
/// The number of references is `VALUES` over the number of columns, within `COUNTS`, which bounds the time per row.
/// Many columns leave little local structure for more references to resolve.
const VALUES: usize = 24 * 1024;
const COUNTS: (usize, usize) = (128, 1024);
/// What an infinite distance counts as. Sums of such stay finite in f32.
pub(super) const FAR: f32 = 1e30;

/// A value for each of sixteen rows, on one cache line.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Lanes(pub [f32; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn of<S: Simd>(values: f32x16<S>) -> Self {
        Self(values.to_array())
    }
}

/// How rows are compared.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Dense rows under a norm. Each column is standardised, and its large values are compressed to their square roots.
    Measurements,
    /// Dense unit vectors.
    Directions,
    /// Sparse rows, categories, bits and given distances, which are taken as they are.
    Other,
}

impl Kind {
    pub fn of(points: &Points, metric: Metric) -> Self {
        match (points, metric) {
            (Points::Vectors(_), Metric::Cosine | Metric::Correlation | Metric::Haversine) => {
                Self::Directions
            }
            (Points::Vectors(_), _) if metric.has_units() => Self::Measurements,
            _ => Self::Other,
        }
    }
}

#[derive(Debug, Clone)]
pub(super) struct References {
    pub points: Points<'static>,
    pub metric: Metric,
    pub n_columns: usize,
    /// Empty for [`Kind::Other`].
    pub scales: ColumnScales,
    /// For [`Kind::Other`], a typical distance. Dividing by it brings the others within the range of f32.
    pub unit: f64,
    /// Those of each reference in turn, unless the kind is [`Kind::Other`].
    coordinates: Vec<f32>,
}

/// Up to sixteen rows, and what is known of them.
pub(super) struct Block<'a> {
    pub rows: &'a [u32],
    /// For each column, the standardised values. Those of [`Kind::Measurements`] are also compressed and weighted.
    pub coordinates: Vec<Lanes>,
    /// The 4-norm of the standard values, which a single wild one dominates.
    pub extremeness: Lanes,
    /// To each reference. That to the row's `own` is [`FAR`].
    pub distances: Vec<Lanes>,
    /// The first reference that equals each row, or `NONE`. Leaving it out gives a fitted row the score that it would
    /// have had as a new one, without being told which it is.
    pub own: [u32; LANES],
    values: Vec<f64>,
}

impl References {
    /// The first rows of a sample of `points`.
    pub fn of_sample(points: &Points, sample: &[u32], metric: Metric, n_columns: usize) -> Self {
        let width = if metric == Metric::Precomputed { 1 } else { n_columns };
        let rows = &sample[..sample.len().min((VALUES / width).clamp(COUNTS.0, COUNTS.1))];
        let (mut scales, mut unit) = (ColumnScales::default(), 1.0);
        match (Kind::of(points, metric), points) {
            (Kind::Measurements, Points::Vectors(vectors)) => {
                scales = ColumnScales::of_measurements(vectors, sample)
            }
            (Kind::Directions, Points::Vectors(vectors)) => {
                scales = ColumnScales::of_directions(vectors, rows[0])
            }
            _ => {
                let scale = points.scale(metric, n_columns);
                let mut lengths =
                    sample.iter().map(|&row| scale.length(points.between(row, points, rows[0])));
                unit = lengths.find(|length| length.is_normal()).unwrap_or(1.0);
            }
        }
        Self::new(points.select_targets(rows), metric, n_columns, scales, unit)
    }

    pub fn new(
        points: Points<'static>,
        metric: Metric,
        n_columns: usize,
        scales: ColumnScales,
        unit: f64,
    ) -> Self {
        let mut references = Self { points, metric, n_columns, scales, unit, coordinates: Vec::new() };
        let (mut block, mut coordinates) = (references.empty_block(), Vec::new());
        let all: Vec<u32> = (0..references.len() as u32).collect();
        for rows in all.chunks(LANES) {
            block.rows = rows;
            vectorized!(simd => references.read(simd, &references.points, &mut block));
            for lane in 0..rows.len() {
                coordinates.extend(block.coordinates.iter().map(|column| column.0[lane]));
            }
        }
        references.coordinates = coordinates;
        references
    }

    pub fn len(&self) -> usize {
        self.points.len()
    }

    pub fn kind(&self) -> Kind {
        Kind::of(&self.points, self.metric)
    }

    /// The number of coordinates of a row.
    pub fn dim(&self) -> usize {
        self.scales.centres.len()
    }

    pub fn coordinates_of(&self, reference: usize) -> &[f32] {
        &self.coordinates[reference * self.dim()..][..self.dim()]
    }

    /// Measures the given rows of `points`. `answer` writes `width` values for each row of a block.
    pub fn map_blocks<T: Clone + Default + Send>(
        &self,
        points: &Points,
        rows: &[u32],
        width: usize,
        monitor: &Monitor,
        answer: impl Fn(&Block, &mut [T]) + Sync,
    ) -> Result<Vec<T>> {
        const RUN: usize = 8 * LANES;
        let mut answers = vec![T::default(); rows.len() * width];
        answers.par_chunks_mut(RUN * width).zip(rows.par_chunks(RUN)).try_for_each_init(
            || self.empty_block(),
            |block, (answers, run)| {
                for (answers, rows) in answers.chunks_mut(LANES * width).zip(run.chunks(LANES)) {
                    block.rows = rows;
                    vectorized!(simd => self.measure(simd, points, block));
                    answer(block, answers);
                }
                monitor.advance(run.len())
            },
        )?;
        Ok(answers)
    }

    fn empty_block<'a>(&self) -> Block<'a> {
        Block {
            rows: &[],
            coordinates: vec![Lanes::default(); self.dim()],
            extremeness: Lanes::default(),
            distances: vec![Lanes::default(); self.len()],
            own: [NONE; LANES],
            values: vec![0.0; self.dim()],
        }
    }

    #[inline(always)]
    fn measure<S: Simd>(&self, simd: S, points: &Points, block: &mut Block) {
        self.read(simd, points, block);
        match (self.kind(), self.points.norm()) {
            (Kind::Other, _) | (_, None) => self.take_as_they_are(points, block),
            (_, Some(Norm::Sum)) => self.take_norms(simd, Norm::Sum, block),
            (_, Some(Norm::Squares)) => self.take_norms(simd, Norm::Squares, block),
            (_, Some(Norm::Powers { p, .. })) => self.take_powers(p, block),
            (_, Some(_)) => self.take_norms(simd, Norm::Largest, block),
        }
        // With one or two references there is nothing left to compare with once the row's own is left out.
        let mut own = f32x16::splat(simd, if self.len() > 2 { -1.0 } else { -2.0 });
        for (reference, distances) in block.distances.iter_mut().enumerate() {
            let is_own = distances.load(simd).simd_eq(0.0);
            if is_own.any_true() {
                let is_own = is_own & own.simd_eq(-1.0);
                own = is_own.select(f32x16::splat(simd, reference as f32), own);
                *distances = Lanes::of(is_own.select(f32x16::splat(simd, FAR), distances.load(simd)));
            }
        }
        block.own = own.to_array().map(|reference| if reference < 0.0 { NONE } else { reference as u32 });
    }

    /// Fills in the coordinates and the extremeness.
    #[inline(always)]
    fn read<S: Simd>(&self, simd: S, points: &Points, block: &mut Block) {
        let (Points::Vectors(vectors), 1..) = (points, self.dim()) else { return };
        for (lane, &row) in block.rows.iter().enumerate() {
            self.scales.standardise(vectors, row as usize, &mut block.values);
            for (column, &value) in block.coordinates.iter_mut().zip(&block.values) {
                column.0[lane] = value as f32;
            }
        }
        if self.kind() != Kind::Measurements {
            return;
        }
        let mut fourth_powers = f32x16::splat(simd, 0.0);
        for (column, &weight) in block.coordinates.iter_mut().zip(&self.scales.weights) {
            let value = column.load(simd);
            let square = value * value;
            fourth_powers += square * square;
            // Linear near 0 and a square root beyond, so that one long tail does not make up the whole distance.
            *column = Lanes::of(value / (square + 1.0).sqrt().sqrt() * weight);
        }
        block.extremeness = Lanes::of(fourth_powers.sqrt().sqrt());
    }

    #[inline(always)]
    fn take_norms<S: Simd>(&self, simd: S, norm: Norm, block: &mut Block) {
        let (dim, whole) = (self.dim(), self.len() / 4 * 4);
        let (in_fours, rest) = block.distances.as_chunks_mut::<4>();
        for (distances, references) in in_fours.iter_mut().zip(self.coordinates.chunks_exact(4 * dim)) {
            *distances = norms(simd, norm, &block.coordinates, references);
        }
        for (distance, reference) in rest.iter_mut().zip(self.coordinates[whole * dim..].chunks_exact(dim)) {
            [*distance] = norms(simd, norm, &block.coordinates, reference);
        }
    }

    fn take_powers(&self, p: f64, block: &mut Block) {
        let norm = Norm::Powers { p, unit: 1.0 };
        for (distances, reference) in
            block.distances.iter_mut().zip(self.coordinates.chunks_exact(self.dim()))
        {
            for (lane, distance) in distances.0.iter_mut().enumerate().take(block.rows.len()) {
                let gaps =
                    block.coordinates.iter().zip(reference).map(|(column, value)| column.0[lane] - value);
                let total = gaps.fold(0.0, |total, gap| norm.add(total, gap.into()));
                *distance = Scale::Power { p, unit: 1.0 }.expand(total) as f32;
            }
        }
    }

    fn take_as_they_are(&self, points: &Points, block: &mut Block) {
        let scale = self.points.scale(self.metric, self.n_columns);
        for (reference, distances) in (0..).zip(&mut block.distances) {
            for (distance, &row) in distances.0.iter_mut().zip(block.rows) {
                let length = scale.length(points.between(row, &self.points, reference));
                *distance = ((length / self.unit) as f32).min(FAR);
            }
        }
    }
}

/// The distances from sixteen rows to `N` references, whose sums are independent and so overlap in the processor.
#[inline(always)]
fn norms<S: Simd, const N: usize>(simd: S, norm: Norm, rows: &[Lanes], references: &[f32]) -> [Lanes; N] {
    let references: [&[f32]; N] = std::array::from_fn(|at| &references[at * rows.len()..][..rows.len()]);
    let mut totals = [f32x16::splat(simd, 0.0); N];
    for (column, values) in rows.iter().enumerate() {
        let values = values.load(simd);
        for at in 0..N {
            let gap = values - references[at][column];
            totals[at] = match norm {
                Norm::Sum => totals[at] + gap.abs(),
                Norm::Squares => totals[at] + gap * gap,
                _ => totals[at].max(gap.abs()),
            };
        }
    }
    let mut distances = [Lanes::default(); N];
    for at in 0..N {
        distances[at] = Lanes::of(if norm == Norm::Squares { totals[at].sqrt() } else { totals[at] });
    }
    distances
}
