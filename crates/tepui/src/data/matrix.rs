//! A dense matrix of precomputed distances, read in place.

use std::sync::Arc;

use rayon::prelude::*;

use super::input::{Data, Layout, Real, SharedValues, Values, with_values};
use crate::Result;
use crate::error::refuse;
use crate::parallel::{gather, runs, spread};

/// Mirrored cells may differ by this share of their size, or of a typical cell's. Distances taken from
/// f32 dot products are that far apart near zero.
const ROUNDING: f64 = 1e-3;
/// A distance may be this far below 0, as one minus a cosine is after rounding in f32. It then counts as 0.
const LEAST: f64 = -32.0 * f32::EPSILON as f64;
const TILE: usize = 64;

#[derive(Debug, Clone)]
pub(crate) struct Matrix {
    pub source: Arc<dyn SharedValues>,
    pub stride: usize,
    /// The matrix row of each point.
    pub rows: Vec<u32>,
    /// The largest gap between mirrored cells. `None` for new rows, whose matrix has no mirror.
    pub asymmetry: Option<f64>,
}

impl Matrix {
    pub fn read(data: &Data, square: bool) -> Result<Self> {
        let source: Arc<dyn SharedValues> = match &data.layout {
            Layout::Shared(owner) => owner.clone(),
            _ => match data.stored() {
                Values::F64(values) => Arc::new(values.to_vec()),
                values => Arc::new((0..values.len()).map(|at| values.at(at) as f32).collect::<Vec<_>>()),
            },
        };
        let stride = data.n_columns();
        let asymmetry = with_values!(source.values(), values => {
            let asymmetry = if square { asymmetry(values, stride) } else { None };
            if asymmetry.is_none() {
                find_fault(values, stride, square)?;
            }
            asymmetry
        });
        Ok(Self { source, stride, rows: (0..data.n_rows() as u32).collect(), asymmetry })
    }

    pub fn select(&self, rows: &[u32]) -> Self {
        Self { source: self.source.clone(), rows: gather(&self.rows, 1, rows), ..*self }
    }

    /// The distance from point `a` to the fitted point that is matrix column `column`.
    #[inline]
    pub fn to_column(&self, a: usize, column: u32) -> f64 {
        let (values, row, column) = (self.source.values(), self.rows[a] as usize, column as usize);
        let cell = values.at(row * self.stride + column);
        match self.asymmetry {
            Some(_) if row == column => 0.0,
            Some(gap) if gap > 0.0 => at_least_zero(cell.min(values.at(column * self.stride + row))),
            _ => at_least_zero(cell),
        }
    }
}

/// Takes rounding below 0, and the sign of -0, from a distance. Other faults stay, for [`check_cell`] to name.
#[inline]
pub(super) fn at_least_zero(distance: f64) -> f64 {
    if (LEAST..=0.0).contains(&distance) { 0.0 } else { distance }
}

/// The test that mirrored cells must pass. NaN and negative cells fail it.
fn agreement(values: &[impl Real]) -> impl Fn(f64, f64) -> bool + Sync {
    let mut sample: Vec<f64> = spread(values.len(), 997).map(|at| values[at].wide()).collect();
    sample.retain(|cell| cell.is_finite());
    sample.sort_by(f64::total_cmp);
    let typical = sample.get(sample.len() / 2).copied().unwrap_or(0.0);
    move |a, b| {
        let (a, b) = (at_least_zero(a), at_least_zero(b));
        let least = if a < b { a } else { b };
        (a >= 0.0) & (b >= 0.0) & ((a == b) | ((a - b).abs() <= ROUNDING * (least + typical.max(0.0))))
    }
}

/// The largest gap between mirrored cells, or `None` if any cell is at fault.
fn asymmetry(values: &[impl Real], n: usize) -> Option<f64> {
    let agree = agreement(values);
    let band = |rows: std::ops::Range<usize>| {
        let mut largest = 0f64;
        for start in (0..rows.end).step_by(TILE) {
            for row in rows.clone() {
                for column in start..(start + TILE).min(row) {
                    let (a, b) = (values[row * n + column].wide(), values[column * n + row].wide());
                    if a != b || a < 0.0 {
                        largest = largest.max(agree(a, b).then(|| (a - b).abs())?);
                    }
                }
            }
        }
        Some(largest)
    };
    runs(n, TILE).map(band).try_reduce(|| 0.0, |a, b| Some(a.max(b)))
}

fn find_fault(values: &[impl Real], stride: usize, square: bool) -> Result<()> {
    let agree = agreement(values);
    for (at, cell) in values.iter().enumerate() {
        let (row, column, cell) = (at / stride, at % stride, cell.wide());
        if square && row == column {
            continue;
        }
        check_cell(row, column, cell)?;
        let mirror = if square && column < row { values[column * stride + row].wide() } else { cell };
        if !agree(cell, mirror) {
            refuse!(
                "the distances are not symmetric: [{row}, {column}] is {cell} but [{column}, {row}] is {mirror}"
            );
        }
    }
    Ok(())
}

pub(super) fn check_cell(row: usize, column: usize, distance: f64) -> Result<()> {
    if distance.is_nan() || distance < LEAST {
        refuse!("a distance cannot be negative or NaN, but [{row}, {column}] is {distance}");
    }
    Ok(())
}
