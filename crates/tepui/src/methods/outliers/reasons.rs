//! Which columns make a row unusual: those in which it differs most from the references that it was compared with.

use super::references::{Kind, References};
use super::result::Outliers;
use crate::arithmetic::quantile;
use crate::data::{Data, Metric, Points};
use crate::error::{refuse, require};
use crate::{Monitor, Result, memory};

/// A reason names at most this many columns, and none whose share is below `MINOR` times the largest.
const MOST_NAMED: usize = 3;
const MINOR: f64 = 0.25;

/// Each column's share in what sets some rows apart.
#[derive(Debug, Clone, PartialEq)]
pub struct Reasons {
    /// Row after row. A share is positive where the row is above the rows most like it, and negative where it is below.
    /// Their magnitudes add up to 1, unless the row does not differ at all. They are NaN for a row with a missing value.
    pub shares: Vec<f64>,
    /// The number of shares in each row.
    pub n_columns: usize,
}

/// What a reason calls a column. The columns of one feature's categories all have that feature's name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Blamed {
    /// One that can be high or low.
    Number(String),
    /// One whose values have no order.
    Category(String),
}

impl Reasons {
    /// For each row, its leading columns in words, such as `amount high; hour low; country unusual`. There is a
    /// [`Blamed`] for each column.
    pub fn in_words(&self, blamed: &[Blamed]) -> Vec<String> {
        let of_row = |shares: &[f64]| {
            let largest = shares.iter().fold(0.0, |largest: f64, share| largest.max(share.abs()));
            let mut columns: Vec<usize> =
                (0..shares.len()).filter(|&column| shares[column].abs() > MINOR * largest).collect();
            columns.sort_by(|&a, &b| shares[b].abs().total_cmp(&shares[a].abs()));
            let mut phrases: Vec<String> = Vec::new();
            for column in columns {
                let phrase = match blamed.get(column) {
                    Some(Blamed::Number(name)) => {
                        format!("{name} {}", if shares[column] > 0.0 { "high" } else { "low" })
                    }
                    Some(Blamed::Category(name)) => format!("{name} unusual"),
                    None => continue,
                };
                if phrases.len() < MOST_NAMED && !phrases.contains(&phrase) {
                    phrases.push(phrase);
                }
            }
            phrases.join("; ")
        };
        self.shares.chunks_exact(self.n_columns).map(of_row).collect()
    }
}

impl Outliers {
    /// Whether it can give [`reasons`](Self::reasons). Distances, places and wide sparse rows have none.
    pub fn has_reasons(&self) -> bool {
        matches!(self.gauge.references.points, Points::Vectors(_) | Points::Bits(_))
            && !matches!(self.metric(), Metric::Haversine | Metric::SpaceTime)
    }

    /// The reasons of the given rows of `data`, in that order.
    pub fn reasons(&self, data: &Data, rows: &[usize], monitor: &Monitor) -> Result<Reasons> {
        if !self.has_reasons() {
            refuse!("no column can be blamed among places, precomputed distances or wide sparse rows");
        }
        let (references, n_columns) = (&self.gauge.references, self.n_columns());
        let beyond = rows.iter().find(|&&row| row >= data.n_rows());
        require!(beyond.is_none(), "rows", "must be below {}, got {}", data.n_rows(), beyond.unwrap_or(&0));
        let size = (2 * rows.len() + references.len()) as f64 * n_columns as f64;
        memory::reserve(8.0 * size, "ask for the reasons of the flagged rows only")?;
        let (points, usable) = self.read(data)?;
        let (places, rows_usable): (Vec<usize>, Vec<u32>) = rows
            .iter()
            .map(|&row| row as u32)
            .enumerate()
            .filter(|(_, row)| usable.binary_search(row).is_ok())
            .unzip();

        let mut theirs = vec![0.0; references.len() * n_columns];
        for (reference, target) in theirs.chunks_exact_mut(n_columns).enumerate() {
            references.read_values(&references.points, reference, target);
        }
        monitor.begin("reasons", rows_usable.len())?;
        let found = references.map_blocks(&points, &rows_usable, n_columns, monitor, |block, shares| {
            let measures = self.gauge.measure_block(block);
            for (lane, shares) in shares.chunks_exact_mut(n_columns).enumerate() {
                let compared = self.gauge.neighbourhoods.compared(
                    block,
                    lane,
                    self.calibration.is_local(&measures[lane]),
                );
                references.read_values(&points, block.rows[lane] as usize, shares);
                let mut values = vec![0.0; compared.len()];
                for (column, own) in shares.iter_mut().enumerate() {
                    values
                        .iter_mut()
                        .zip(&compared)
                        .for_each(|(value, at)| *value = theirs[at * n_columns + column]);
                    let gap = *own - quantile(&mut values, 0.5);
                    // Categories are only equal or not, however far apart their codes are.
                    *own = if self.metric() == Metric::Hamming && gap != 0.0 {
                        gap.signum()
                    } else {
                        gap * gap.abs()
                    };
                }
                let total = shares.iter().map(|share| share.abs()).sum::<f64>().max(f64::MIN_POSITIVE);
                shares.iter_mut().for_each(|share| *share /= total);
            }
        })?;
        let mut shares = vec![f64::NAN; rows.len() * n_columns];
        for (place, found) in places.into_iter().zip(found.chunks_exact(n_columns)) {
            shares[place * n_columns..][..n_columns].copy_from_slice(found);
        }
        Ok(Reasons { shares, n_columns })
    }
}

impl References {
    /// A row's values, on a scale that all columns share.
    fn read_values(&self, points: &Points, row: usize, target: &mut [f64]) {
        match points {
            Points::Vectors(vectors) if self.kind() == Kind::Other => vectors.read_row(row, target),
            Points::Vectors(vectors) => {
                self.scales.standardise(vectors, row, target);
                target
                    .iter_mut()
                    .zip(&self.scales.weights)
                    .for_each(|(value, &weight)| *value *= f64::from(weight));
            }
            Points::Bits(bits) => {
                let bit = |column: usize| (bits.row(row)[column / 64] >> (column % 64) & 1) as f64;
                target.iter_mut().enumerate().for_each(|(column, value)| *value = bit(column));
            }
            _ => unreachable!("only dense rows and bits have reasons"),
        }
    }
}
