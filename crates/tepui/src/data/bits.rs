//! Binary rows, packed 64 columns to a word.

use rayon::prelude::*;

use super::features::Features;
use super::input::{Layout, Real, with_values};
use crate::parallel::gather;
use crate::simd::vectorized;

#[derive(Debug, Clone)]
pub(crate) struct Bits {
    pub words: Vec<u64>,
    pub width: usize,
    /// Whether differing bits are counted as a share of the set ones (Jaccard) or as they are (Hamming).
    pub relative: bool,
}

impl Bits {
    /// Sets a bit for each non-zero value. Also tells which rows are free of missing values.
    pub fn read(data: Features, relative: bool) -> (Self, Vec<bool>) {
        let width = data.n_columns().div_ceil(64);
        let mut words = vec![0; data.n_rows() * width];
        let pack = |(row, words): (usize, &mut [u64])| {
            if let Layout::Sparse(sparse) = data.layout {
                for (column, value) in sparse.row(row) {
                    words[column as usize / 64] |= u64::from(value != 0.0) << (column % 64);
                }
                return sparse.row(row).all(|entry| entry.1.is_finite());
            }
            with_values!(data.stored(), values => vectorized!(_ => pack_row(&values[row * data.n_columns()..][..data.n_columns()], words)))
        };
        let rows = words.par_chunks_mut(width).with_min_len(256).enumerate();
        let usable = rows.map(pack).collect();
        (Self { words, width, relative }, usable)
    }

    pub fn len(&self) -> usize {
        self.words.len() / self.width
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[u64] {
        &self.words[row * self.width..][..self.width]
    }

    pub fn select(&self, rows: &[u32]) -> Self {
        Self { words: gather(&self.words, self.width, rows), ..*self }
    }

    /// The distance between rows that share `common` bits and have `total` set between them.
    #[inline(always)]
    pub fn distance(&self, common: f64, total: f64) -> f64 {
        let differing = total - 2.0 * common;
        if self.relative { differing / (total - common).max(1.0) } else { differing }
    }

    pub fn between(&self, a: usize, other: &Self, b: usize) -> f64 {
        vectorized!(_ => {
            let (mut common, mut total) = (0, 0);
            for (left, right) in self.row(a).iter().zip(other.row(b)) {
                common += (left & right).count_ones();
                total += left.count_ones() + right.count_ones();
            }
            self.distance(common.into(), total.into())
        })
    }
}

/// Returns whether all values are finite.
#[inline(always)]
fn pack_row(values: &[impl Real], words: &mut [u64]) -> bool {
    let mut finite = true;
    for (word, values) in words.iter_mut().zip(values.chunks(64)) {
        for (bit, value) in values.iter().enumerate() {
            *word |= u64::from(value.wide() != 0.0) << bit;
            finite &= value.wide().is_finite();
        }
    }
    finite
}
