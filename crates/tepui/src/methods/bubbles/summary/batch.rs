//! Rows on their way into bubbles: checked, and as Euclidean vectors.

use rayon::prelude::*;

use crate::data::{Data, MAX_ROWS, Metric, NARROW, Points, Vectors, normalise, plain_points};
use crate::error::{refuse, require};
use crate::graph::{DistinctRows, EngineChoice, Space, no_usable_row};
use crate::parallel::indices_where;
use crate::{Monitor, Result};

/// A table is read this many rows at a time, or fewer if they are wide, so that it is never copied whole.
const SLAB_ROWS: usize = 1 << 20;
const SLAB_VALUES: usize = 1 << 23;

/// What all the parts of one summary agree on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Form {
    pub n_bubbles: usize,
    pub metric: Metric,
    /// 0 until the first rows are seen.
    pub dim: usize,
}

/// Some rows of a table. Under cosine they have unit length.
pub(crate) struct Batch<'a> {
    pub points: Points<'a>,
    pub usable: Vec<bool>,
    pub weights: Option<&'a [f64]>,
}

impl Form {
    pub fn new(n_bubbles: usize, metric: Metric) -> Result<Self> {
        let (metric, most) = (metric.checked()?, MAX_ROWS / 16);
        require!((1..=most).contains(&n_bubbles), "n_bubbles", "must be 1 to {most}, got {n_bubbles}");
        require!(
            matches!(metric, Metric::Euclidean | Metric::Cosine),
            "metric",
            "must be euclidean or cosine for bubbles, which are means of vectors, got {}",
            metric.name()
        );
        Ok(Self { n_bubbles, metric, dim: 0 })
    }

    /// This form with the width of the rows, which must be that of any earlier ones.
    pub fn admitting(self, data: &Data) -> Result<Self> {
        let dim = data.n_columns();
        if ![0, dim].contains(&self.dim) {
            refuse!("the batch has {dim} columns, but the earlier rows have {}", self.dim);
        }
        Ok(Self { dim, ..self })
    }

    /// The form of two parts together.
    pub fn joined(self, other: Self) -> Result<Self> {
        if self.metric != other.metric {
            refuse!("a {} summary cannot be merged with a {} one", self.metric.name(), other.metric.name());
        }
        if self.dim != other.dim && self.dim.min(other.dim) > 0 {
            refuse!("a summary of {} columns cannot be merged with one of {}", self.dim, other.dim);
        }
        Ok(Self { dim: self.dim.max(other.dim), ..self })
    }

    /// The error for a table without one usable row.
    pub fn nothing_usable<T>(self) -> Result<T> {
        Err(no_usable_row(self.metric))
    }

    /// Visits the rows a slab at a time, each with the number of its first row.
    pub fn each_batch(self, data: &Data, mut visit: impl FnMut(usize, &Batch) -> Result<()>) -> Result<()> {
        let step = (SLAB_VALUES / data.n_columns()).clamp(1, SLAB_ROWS);
        (0..data.n_rows()).step_by(step).try_for_each(|first| {
            visit(first, &Batch::read(&data.slice(first..data.n_rows().min(first + step)), self.metric)?)
        })
    }
}

impl<'a> Batch<'a> {
    pub fn read(data: &'a Data, metric: Metric) -> Result<Self> {
        // Read as new rows are, so that sparse ones are written out and no batch is too small in scale.
        let like = plain_points(Vec::new(), data.n_columns());
        let (mut points, usable) = Points::read(data, metric, Some(&like))?;
        if metric == Metric::Cosine && data.n_columns() > NARROW {
            let (features, mut values) = (data.features()?, vec![0.0; data.n_rows() * data.n_columns()]);
            values.par_chunks_mut(data.n_columns()).with_min_len(64).enumerate().for_each(|(row, target)| {
                features.read_row(row, target);
                normalise(target);
            });
            points = plain_points(values, data.n_columns());
        }
        Ok(Self { points, usable, weights: data.weights })
    }

    pub fn vectors(&self) -> &Vectors<'a> {
        match &self.points {
            Points::Vectors(vectors) => vectors,
            _ => unreachable!("a batch is read as vectors"),
        }
    }

    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// The rows that take part.
    pub fn members(&self) -> Vec<u32> {
        indices_where(self.usable.len(), |row| self.usable[row] && self.weight(row) > 0.0)
    }

    pub fn n_missing(&self) -> u64 {
        self.usable.iter().filter(|usable| !**usable).count() as u64
    }

    /// Appends the coordinates of a row.
    pub fn copy_row(&self, row: usize, values: &mut Vec<f64>) {
        let start = values.len();
        values.resize(start + self.vectors().dim, 0.0);
        self.vectors().read_row(row, &mut values[start..]);
    }
}

/// The space of some points, ready to search for `k` neighbours, and the item that each point is.
pub(crate) fn euclidean_space(
    values: &[f64],
    dim: usize,
    k: usize,
    monitor: &Monitor,
) -> Result<(Space, Vec<u32>)> {
    let (data, quiet) = (Data::dense(values, dim)?, &monitor.quiet());
    let distinct = DistinctRows::of(&data, Metric::Euclidean, quiet)?.in_own_type();
    let (space, rows) = distinct.index(None, k, EngineChoice::Auto, quiet)?;
    Ok((space, rows.item_of_row))
}
