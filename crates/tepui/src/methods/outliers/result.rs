//! A fitted outlier detector.

use std::sync::Arc;

use super::calibration::{Calibration, Measures};
use super::covariance::Covariance;
use super::neighbourhoods::Neighbourhoods;
use super::references::{Block, Kind, LANES, Lanes, References};
use crate::data::{Data, Metric, Points};
use crate::parallel::indices_where;
use crate::simd::vectorized;
use crate::{Monitor, Result, memory};

/// The fitted parts that compute the [`Measures`] of a row.
#[derive(Debug)]
pub(super) struct Gauge {
    pub references: References,
    pub neighbourhoods: Neighbourhoods,
    pub covariance: Option<Covariance>,
}

impl Gauge {
    /// How many of the [`Measures`] this data has.
    pub fn n_measures(&self) -> usize {
        2 + usize::from(self.references.kind() == Kind::Measurements) + usize::from(self.covariance.is_some())
    }

    pub fn measure(&self, points: &Points, rows: &[u32], monitor: &Monitor) -> Result<Vec<Measures>> {
        self.references.map_blocks(points, rows, 1, monitor, |block, measures| {
            measures.copy_from_slice(&self.measure_block(block)[..measures.len()]);
        })
    }

    pub fn measure_block(&self, block: &Block) -> [Measures; LANES] {
        let measures = vectorized!(simd => [
            self.neighbourhoods.local_ratio(simd, block),
            self.neighbourhoods.isolation(simd, block),
            block.extremeness,
            match &self.covariance {
                Some(covariance) => covariance.distance(simd, block),
                None => Lanes::default(),
            },
        ]);
        std::array::from_fn(|lane| std::array::from_fn(|at| measures[at].0[lane]))
    }
}

/// A fitted [`OutlierDetector`](super::OutlierDetector). It holds up to 1,024 of the rows, and is cheap to clone.
///
/// A row's score depends on that row alone, so fitted and new rows are scored alike, in batches of any size.
#[derive(Debug, Clone)]
pub struct Outliers {
    pub(super) gauge: Arc<Gauge>,
    pub(super) calibration: Calibration,
    pub(super) threshold: f64,
    pub(super) n_rows: usize,
}

impl Outliers {
    /// The score of each row, from 0 to 1 and higher for outliers; NaN for a row with a missing value.
    pub fn scores(&self, data: &Data, monitor: &Monitor) -> Result<Vec<f64>> {
        memory::reserve(
            data.copy_bytes(self.metric()) + 24.0 * data.n_rows() as f64,
            "score the rows in batches",
        )?;
        let (points, rows) = self.read(data)?;
        monitor.begin("outlier scores", rows.len())?;
        let found = self.gauge.references.map_blocks(&points, &rows, 1, monitor, |block, scores| {
            let measures = self.gauge.measure_block(block);
            scores.iter_mut().zip(&measures).for_each(|(score, row)| *score = self.calibration.score(row));
        })?;
        let mut scores = vec![f64::NAN; data.n_rows()];
        rows.iter().zip(found).for_each(|(&row, score)| scores[row as usize] = score);
        Ok(scores)
    }

    /// The score above which a row is flagged.
    pub fn threshold(&self) -> f64 {
        self.threshold
    }

    /// Whether a row with this score is flagged as an outlier.
    pub fn flags(&self, score: f64) -> bool {
        score > self.threshold
    }

    /// The metric.
    pub fn metric(&self) -> Metric {
        self.gauge.references.metric
    }

    /// The number of columns that rows have.
    pub fn n_columns(&self) -> usize {
        self.gauge.references.n_columns
    }

    /// The number of rows that were fitted.
    pub fn n_rows(&self) -> usize {
        self.n_rows
    }

    /// The rows in the form of the references, and those of them that can be used.
    pub(super) fn read<'a>(&self, data: &'a Data) -> Result<(Points<'a>, Vec<u32>)> {
        let (points, usable) =
            self.gauge.references.points.read_alike(data, self.metric(), self.n_columns())?;
        Ok((points, indices_where(usable.len(), |row| usable[row])))
    }
}
