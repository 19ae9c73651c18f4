//! Seeded tables of every awkward kind.

use rand::prelude::*;
use tepui::tuning::EngineChoice;
use tepui::{Data, DensityGraph, GraphParams, Metric, Monitor};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Blobs,
    Uniform,
    HeavyTails,
    Duplicates,
    Grid,
    Binary,
    NearDuplicates,
    DominantColumn,
    HugeOffset,
    TinyClusters,
}
use Kind::*;

pub const CONTINUOUS: [Kind; 4] = [Blobs, Uniform, HeavyTails, Duplicates];
pub const ALL: [Kind; 10] = [
    Blobs,
    Uniform,
    HeavyTails,
    Duplicates,
    Grid,
    Binary,
    NearDuplicates,
    DominantColumn,
    HugeOffset,
    TinyClusters,
];

#[derive(Debug, Clone)]
pub struct Table {
    pub values: Vec<f64>,
    pub dim: usize,
}

pub fn rng(seed: u64) -> SmallRng {
    SmallRng::seed_from_u64(seed)
}

pub fn pick<T: Copy>(rng: &mut SmallRng, options: &[T]) -> T {
    options[rng.random_range(0..options.len())]
}

impl Table {
    pub fn new(kind: Kind, n: usize, dim: usize, rng: &mut SmallRng) -> Self {
        let count = if kind == TinyClusters { n / 20 + 1 } else { 5 };
        let centres: Vec<f64> = (0..count * dim).map(|_| rng.random_range(-10.0..10.0)).collect();
        let mut values: Vec<f64> = Vec::new();
        for row in 0..n {
            let (centre, earlier) = (rng.random_range(0..count), rng.random_range(0..row.clamp(1, 12)));
            let repeats = row > 0 && matches!(kind, Duplicates | NearDuplicates) && rng.random_bool(0.4);
            let stray = rng.random_bool(0.08);
            for axis in 0..dim {
                let bell: f64 = (0..3).map(|_| rng.random_range(-0.5..0.5)).sum();
                let blob = if stray {
                    8.0 * bell
                } else {
                    centres[centre * dim + axis] + bell * (1 + centre % 3) as f64
                };
                values.push(match kind {
                    _ if repeats => {
                        values[earlier * dim + axis] + if kind == NearDuplicates { 1e-9 * bell } else { 0.0 }
                    }
                    Uniform => rng.random_range(-1.0..1.0),
                    HeavyTails => rng.random_range(-1.57..1.57f64).tan(),
                    Grid => (blob / if dim < 4 { 0.7 } else { 5.0 }).round(),
                    Binary => f64::from(rng.random_bool(if centres[centre * dim + axis] > 5.0 {
                        0.7
                    } else {
                        0.05
                    })),
                    DominantColumn => blob * if axis == 0 { 1e5 } else { 1.0 },
                    HugeOffset => blob + 1e10,
                    TinyClusters => centres[centre * dim + axis] + 0.01 * bell,
                    _ => blob,
                });
            }
        }
        Self { values, dim }
    }

    /// `size` rows of a bell of deviation 1 around each centre, one centre after the other.
    pub fn bells(centres: &[Vec<f64>], size: usize, rng: &mut SmallRng) -> Self {
        let rows = centres.iter().flat_map(|centre| std::iter::repeat_n(centre, size));
        let values =
            rows.flatten().map(|centre| centre + (0..12).map(|_| rng.random::<f64>() - 0.5).sum::<f64>());
        Self { values: values.collect(), dim: centres[0].len() }
    }

    /// A table that suits the metric, and on which textbook arithmetic breaks ties as the crate does.
    pub fn for_metric(metric: Metric, n: usize, rng: &mut SmallRng) -> Self {
        let dim = pick(rng, &[1, 2, 3, 5, 9, 20, 33, 70]);
        let (kind, dim) = match metric {
            Metric::Cosine | Metric::Correlation => (pick(rng, &CONTINUOUS), dim.max(4)),
            Metric::Minkowski(_) => (pick(rng, &CONTINUOUS), dim),
            Metric::Haversine => (pick(rng, &[Blobs, Duplicates]), 2),
            Metric::Jaccard => (Binary, dim + 8),
            Metric::Hamming => (pick(rng, &[Binary, Grid]), dim + 4),
            _ => (pick(rng, &ALL), dim),
        };
        let mut table = Self::new(kind, n, dim, rng);
        if metric == Metric::Haversine {
            table.values.iter_mut().for_each(|angle| *angle /= 10.0);
        }
        table
    }

    pub fn len(&self) -> usize {
        self.values.len() / self.dim
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.dim..][..self.dim]
    }

    pub fn data(&self) -> Data<'_> {
        Data::dense(&self.values[..], self.dim).unwrap()
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self { values: rows.iter().flat_map(|&row| self.row(row)).copied().collect(), dim: self.dim }
    }

    pub fn graph(&self, metric: Metric, max_min_samples: usize, engine: EngineChoice) -> DensityGraph {
        let params = GraphParams { metric, max_min_samples, engine, ..GraphParams::default() };
        DensityGraph::fit(&self.data(), &params, &Monitor::default()).unwrap()
    }

    /// Offsets, columns and values of the cells that `keep` takes.
    pub fn compressed(&self, keep: impl Fn(f64) -> bool) -> (Vec<usize>, Vec<u32>, Vec<f64>) {
        let (mut offsets, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for row in 0..self.len() {
            for (column, &value) in (0..).zip(self.row(row)).filter(|cell| keep(*cell.1)) {
                columns.push(column);
                values.push(value);
            }
            offsets.push(columns.len());
        }
        (offsets, columns, values)
    }
}

pub const METRICS: [Metric; 10] = [
    Metric::Euclidean,
    Metric::Manhattan,
    Metric::Chebyshev,
    Metric::Minkowski(3.0),
    Metric::Minkowski(1.5),
    Metric::Cosine,
    Metric::Correlation,
    Metric::Haversine,
    Metric::Hamming,
    Metric::Jaccard,
];

pub const ENGINES: [EngineChoice; 5] =
    [EngineChoice::KdTree, EngineChoice::Int8, EngineChoice::F32, EngineChoice::Direct, EngineChoice::Auto];

/// Labels about `share` of the rows, and at least one, with a class that mostly follows the first column.
pub fn few_labels(table: &Table, share: f64, rng: &mut SmallRng) -> Vec<i32> {
    let class = |row: usize| {
        (0..3).filter(|&other| table.row(row)[0] > table.row(other % table.len())[0]).count() as i32
    };
    (0..table.len()).map(|row| if row == 0 || rng.random_bool(share) { class(row) } else { -1 }).collect()
}
