//! The columns of the points, for the models that learn from features and not from distances.

use crate::data::{Bits, Points, SparseRows, Vectors};
use crate::graph::Space;
use crate::parallel::spread;
use crate::simd::set_bits;

/// Rows of unit length are taken for embeddings only if they are wider than this.
const NARROWEST_EMBEDDING: usize = 32;

#[derive(Clone, Copy)]
pub(super) enum Columns<'a> {
    Dense(&'a Vectors<'a>),
    Bits(&'a Bits),
    Sparse(&'a SparseRows),
}

impl<'a> Columns<'a> {
    /// Precomputed distances have none.
    pub fn of(points: &'a Points<'a>) -> Option<Self> {
        match points {
            Points::Vectors(vectors) => Some(Self::Dense(vectors)),
            Points::Bits(bits) => Some(Self::Bits(bits)),
            Points::Sparse(rows) => Some(Self::Sparse(rows)),
            _ => None,
        }
    }

    /// The number of columns of the points of `space`. Under haversine it is not that of the data.
    pub fn count(space: &Space) -> usize {
        if let Points::Vectors(vectors) = &*space.points { vectors.dim } else { space.n_columns() }
    }

    /// The (column, value) pairs of a point. Those of dense points include the zeros.
    pub fn entries(self, point: usize) -> Vec<(usize, f64)> {
        match self {
            Self::Dense(vectors) => dense_row(vectors, point).into_iter().enumerate().collect(),
            Self::Bits(bits) => (bits.row(point).iter().enumerate())
                .flat_map(|(word, &set)| set_bits(set).map(move |bit| (64 * word + bit, 1.0)))
                .collect(),
            Self::Sparse(rows) => rows.row(point).map(|(column, value)| (column as usize, value)).collect(),
        }
    }

    /// Adds `weight` times a point to `sums`.
    pub fn add_to(self, sums: &mut [f64], point: usize, weight: f64) {
        match self {
            Self::Dense(vectors) => vectors.add_row(point, weight, sums),
            _ => self.entries(point).into_iter().for_each(|(column, value)| sums[column] += weight * value),
        }
    }

    #[inline]
    pub fn value(self, point: usize, column: usize) -> f64 {
        match self {
            Self::Dense(vectors) => vectors.value(point, column),
            Self::Bits(bits) => (bits.row(point)[column / 64] >> (column % 64) & 1) as f64,
            Self::Sparse(rows) => {
                let (columns, values) = rows.slices(point);
                columns.binary_search(&(column as u32)).map_or(0.0, |at| values[at])
            }
        }
    }
}

fn dense_row(vectors: &Vectors, point: usize) -> Vec<f64> {
    let mut row = vec![0.0; vectors.dim];
    vectors.read_row(point, &mut row);
    row
}

/// Whether the items are wide and of unit length, as embeddings and TF-IDF rows are, whatever the metric.
pub(super) fn is_embedding(space: &Space) -> bool {
    let has_unit_length = |columns: Columns, item: usize| {
        let square: f64 = columns.entries(item).iter().map(|entry| entry.1 * entry.1).sum();
        (square - 1.0).abs() < 0.01
    };
    Columns::count(space) > NARROWEST_EMBEDDING
        && Columns::of(&space.points)
            .is_some_and(|columns| spread(space.len(), 16).all(|item| has_unit_length(columns, item)))
}
