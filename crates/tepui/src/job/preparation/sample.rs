//! Some of a table's rows, in an order that depends on their content alone.

use rayon::prelude::*;

use crate::data::{Data, mix};
use crate::error::refuse;
use crate::parallel::{RUN, spread};
use crate::{Monitor, Result};

/// So many rows give a share or a correlation to within about 0.01.
const MOST_ROWS: usize = 20_000;
/// Wide tables give fewer, down to a tenth.
const MOST_VALUES: usize = 1 << 22;

/// Rows with weight and without infinite values. They may have holes.
#[derive(Debug, Clone)]
pub(super) struct Sample {
    pub values: Vec<f64>,
    pub weights: Vec<f64>,
    pub width: usize,
}

impl Sample {
    /// Sorts the rows by a hash, and takes them at even steps, so that a pile of equal rows gets its share.
    pub fn of(data: &Data, monitor: &Monitor) -> Result<Self> {
        monitor.begin("preparing columns", 1)?;
        let (features, width) = (data.features()?, data.n_columns());

        let key = |values: &mut Vec<f64>, row: usize| {
            features.read_row(row, values);
            let is_usable =
                !values.iter().any(|value| value.is_infinite()) && values.iter().any(|value| !value.is_nan());
            let bits = |value: &f64| if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() };
            let hash = values.iter().map(bits).fold(0, mix);
            (is_usable && data.weight(row) > 0.0).then(|| (mix(hash, data.weight(row).to_bits()), row as u32))
        };
        let rows = (0..data.n_rows()).into_par_iter().with_min_len(RUN.div_ceil(width));
        let mut keys: Vec<(u64, u32)> = rows.map_init(|| vec![0.0; width], key).flatten_iter().collect();
        keys.par_sort_unstable();
        let chosen = spread(keys.len(), (MOST_VALUES / width).clamp(MOST_ROWS / 10, MOST_ROWS));
        let rows = Vec::from_iter(chosen.map(|at| keys[at].1 as usize));
        let mut values = vec![0.0; rows.len() * width];
        values.chunks_exact_mut(width).zip(&rows).for_each(|(target, &row)| features.read_row(row, target));
        Ok(Self { values, weights: rows.into_iter().map(|row| data.weight(row)).collect(), width })
    }

    pub fn len(&self) -> usize {
        self.weights.len()
    }

    pub fn rows(&self) -> impl Iterator<Item = &[f64]> + Clone {
        self.values.chunks_exact(self.width)
    }

    /// The values that a column has, ascending.
    pub fn sorted(&self, column: usize) -> Vec<f64> {
        let mut values = Vec::from_iter(self.rows().map(|row| row[column]).filter(|value| !value.is_nan()));
        values.sort_unstable_by(f64::total_cmp);
        values
    }

    /// The rows without holes.
    pub fn complete(&self) -> Result<Self> {
        let complete =
            self.rows().zip(&self.weights).filter(|(row, _)| !row.iter().any(|value| value.is_nan()));
        let (values, weights): (Vec<&[f64]>, Vec<f64>) = complete.unzip();
        if weights.is_empty() {
            refuse!("no row can be used: each has a missing or infinite value");
        }
        Ok(Self { values: values.concat(), weights, width: self.width })
    }
}
