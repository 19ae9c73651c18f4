//! The parameters of the constraint projection, its fit and its result.

use rayon::prelude::*;

use super::rotation::Rotation;
use super::scatter::scatter_terms;
use crate::data::{Data, Features, Guidance, Metric, Transformed, check_transform, normalise};
use crate::error::refuse;
use crate::params::parameters;
use crate::{Monitor, Result, memory};

/// Drops the directions along which must-link pairs lie further apart, in proportion, than cannot-link ones.
///
/// Its eigenvectors come from faer, whose last bits depend on the processor.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct ConstraintProjection {
    /// Keeps only this many of the best directions.
    pub n_components: Option<usize>,
    /// Under cosine, rows get unit length first.
    pub metric: Metric,
}

parameters!(ConstraintProjection { n_components, metric });

/// A fitted [`ConstraintProjection`].
#[derive(Debug, Clone, PartialEq)]
pub struct Projection {
    pub(crate) rotation: Rotation,
    pub(crate) unit_rows: bool,
}

/// Reads a row, and tells whether it can be used.
fn read_row(data: Features, row: usize, unit: bool, target: &mut [f64]) -> bool {
    data.read_row(row, target);
    if unit {
        normalise(target);
    }
    target.iter().all(|value| value.is_finite())
}

impl ConstraintProjection {
    /// Refuses bad parameters, before any rows are read.
    pub fn check(&self) -> Result<()> {
        check_transform(self.metric, self.n_components)
    }

    /// Learns the directions. It needs both kinds of pair, given or implied by labels.
    pub fn fit(&self, data: &Data, guidance: Guidance) -> Result<Projection> {
        self.check()?;
        guidance.check(data.n_rows())?;
        let data = data.features()?;
        let (dim, unit_rows, pairs) = (
            data.n_columns(),
            self.metric == Metric::Cosine,
            guidance.constraints.cloned().unwrap_or_default(),
        );
        let labelled = guidance.labels.map_or(0, |labels| labels.iter().filter(|&&class| class >= 0).count());
        let vectors = (labelled + 2 * (pairs.must_link.len() + pairs.cannot_link.len())).min(data.n_rows())
            + pairs.cannot_link.len();
        memory::reserve(40.0 * vectors as f64 * dim as f64, "use fewer labels, pairs or features")?;
        let read = |row: usize| {
            let (mut values, weight) = (vec![0.0; dim], data.weight(row));
            (weight > 0.0 && read_row(data, row, unit_rows, &mut values)).then_some((values, weight))
        };
        let terms = scatter_terms(data.n_rows(), guidance.labels, &pairs, read)?;
        Ok(Projection { rotation: Rotation::new(&terms, dim, self.n_components)?, unit_rows })
    }
}

impl Projection {
    /// The number of columns that it takes.
    pub fn n_columns(&self) -> usize {
        self.rotation.dim
    }

    /// The metric of the rows that it takes.
    pub fn metric(&self) -> Metric {
        if self.unit_rows { Metric::Cosine } else { Metric::Euclidean }
    }

    /// The number of columns that it gives, best first.
    pub fn n_components(&self) -> usize {
        self.rotation.kept.len()
    }

    /// Projects the rows.
    pub fn transform(&self, data: &Data, monitor: &Monitor) -> Result<Transformed> {
        /// This many rows share each reading of the reflections.
        const BATCH: usize = 16;
        let (dim, n_columns) = (self.n_columns(), self.n_components());
        if data.n_columns() != dim {
            refuse!("the new rows have {} columns, but the fitted rows have {dim}", data.n_columns());
        }
        let data = data.features()?;
        memory::reserve(8.0 * data.n_rows() as f64 * n_columns as f64, "set n_components")?;
        let mut values = vec![0.0; data.n_rows() * n_columns];
        monitor.begin("projecting", data.n_rows())?;
        values.par_chunks_mut(BATCH * n_columns).enumerate().try_for_each(|(batch, targets)| {
            let mut rows = vec![0.0; targets.len() / n_columns * dim];
            for (row, values) in (batch * BATCH..).zip(rows.chunks_exact_mut(dim)) {
                if !read_row(data, row, self.unit_rows, values) {
                    values.fill(f64::NAN);
                }
            }
            self.rotation.apply(&mut rows);
            for (target, row) in targets.chunks_exact_mut(n_columns).zip(rows.chunks_exact(dim)) {
                target.copy_from_slice(&row[self.rotation.kept.clone()]);
            }
            monitor.advance(rows.len() / dim)
        })?;
        Ok(Transformed { values, n_columns, novelty: data.novelty.map(<[f64]>::to_vec) })
    }
}
