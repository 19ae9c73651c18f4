//! Rows as short int8 codes, and the estimates of their squared distances.
//!
//! Products of codes are whole numbers, and the few roundings after them are never fused. So an estimate is the same on
//! every processor, and the same from either end.

use fearless_simd::prelude::*;
use rayon::prelude::*;

use crate::arithmetic::ROUND;
use crate::engine::tiles::kernels::{
    COLUMNS, Line, Operands, Products, ROWS, SHORT_LENGTH, SHORT_PEAK, UNSIGNED, multiply_short, push_strip,
    sixteen,
};
use crate::parallel::gather;
use crate::simd::{CACHE_LINE, prefetch, set_bits, vectorized};

/// Longer rows are shortened to this, so that no estimate overflows. Rows come at a magnitude of about 1.
const LONGEST: f64 = 1e15;
/// So many rows pass each strip of a panel before the next one is read. They and the strip fit the fastest cache.
const ROWS_AT_ONCE: usize = 4 * ROWS;

#[derive(Debug, Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Stats {
    /// What brings the code to the root of 2 times the row's length.
    scale: f32,
    squared_length: f32,
    sum: i32,
}

#[derive(Debug)]
pub(super) struct ShortCodes {
    /// The words in a row.
    depth: usize,
    words: Vec<u32>,
    stats: Vec<Stats>,
}

impl ShortCodes {
    /// Codes `len` rows, which `read` writes out centred and at a magnitude of about 1.
    pub fn new(len: usize, dim: usize, read: &(dyn Fn(usize, &mut [f64]) + Sync)) -> Self {
        let depth = dim.div_ceil(4);
        let mut words = vec![0; len * depth];
        let code = |row: &mut Vec<f64>, (index, words): (usize, &mut [u32])| {
            read(index, &mut row[..dim]);
            vectorized!(_ => encode(row, bytemuck::cast_slice_mut(words)))
        };
        let rows = words.par_chunks_mut(depth).with_min_len(64).enumerate();
        let stats = rows.map_init(|| vec![0.0; dim.next_multiple_of(8)], code).collect();
        Self { depth, words, stats }
    }

    /// The mean of each group of rows. None may be empty.
    pub fn means(&self, groups: &[&[u32]]) -> Self {
        Self::new(groups.len(), 4 * self.depth, &|group, mean| {
            mean.fill(0.0);
            let share = std::f64::consts::FRAC_1_SQRT_2 / groups[group].len() as f64;
            vectorized!(_ => for &row in groups[group] {
                let weight = share * f64::from(self.stats[row as usize].scale);
                for (sum, &code) in mean.iter_mut().zip(self.bytes(row)) {
                    *sum += weight * f64::from(code);
                }
            });
        })
    }

    pub fn len(&self) -> usize {
        self.stats.len()
    }

    pub fn select(&self, rows: &[u32]) -> Self {
        Self { words: gather(&self.words, self.depth, rows), stats: gather(&self.stats, 1, rows), ..*self }
    }

    #[inline(always)]
    fn row(&self, row: u32) -> &[u32] {
        &self.words[row as usize * self.depth..][..self.depth]
    }

    #[inline(always)]
    fn bytes(&self, row: u32) -> &[i8] {
        bytemuck::cast_slice(self.row(row))
    }

    #[inline(always)]
    pub fn prefetch(&self, row: u32) {
        let first = row as usize * self.depth;
        let words = (first..first + self.depth).step_by(CACHE_LINE / 4).chain([first + self.depth - 1]);
        words.for_each(|word| prefetch(&self.words, word));
        prefetch(&self.stats, row as usize);
    }

    /// The estimate for one pair, as a [`Panel`] would give it.
    #[inline(always)]
    pub fn estimate(&self, a: u32, b: u32) -> f32 {
        let terms = self.bytes(a).iter().zip(self.bytes(b));
        let product = terms.fold(0_i16, |sum, (&x, &y)| sum.wrapping_add(i16::from(x) * i16::from(y)));
        let (a, b) = (self.stats[a as usize], self.stats[b as usize]);
        (a.squared_length + b.squared_length) - (a.scale * b.scale) * f32::from(product)
    }
}

/// Rounds a row, padded with zeros, at the largest scale that leaves its code short.
#[inline(always)]
fn encode(row: &[f64], code: &mut [i8]) -> Stats {
    let (mut squares, mut peaks) = ([0.0; 8], [0.0_f64; 8]);
    for chunk in row.as_chunks::<8>().0 {
        for lane in 0..8 {
            squares[lane] += chunk[lane] * chunk[lane];
            peaks[lane] = if chunk[lane].abs() > peaks[lane] { chunk[lane].abs() } else { peaks[lane] };
        }
    }
    let (length, peak) = (squares.iter().sum::<f64>().sqrt(), peaks.into_iter().fold(0.0, f64::max));
    if !length.is_normal() {
        return Stats { squared_length: length.min(LONGEST).powi(2) as f32, ..Stats::default() };
    }
    let mut factor = (SHORT_LENGTH / length).min(SHORT_PEAK / peak);
    loop {
        // Rounding lengthens some codes too much, and those are taken again.
        factor *= 0.99;
        for (code, value) in code.iter_mut().zip(row) {
            *code = (value * factor + ROUND).to_bits() as i8;
        }
        let squared: i32 = code.iter().map(|&code| i32::from(code) * i32::from(code)).sum();
        if f64::from(squared) <= SHORT_LENGTH * SHORT_LENGTH {
            let length = length.min(LONGEST);
            return Stats {
                scale: (length * (2.0 / f64::from(squared.max(1))).sqrt()) as f32,
                squared_length: (length * length) as f32,
                sum: code.iter().map(|&code| i32::from(code)).sum(),
            };
        }
    }
}

/// Some codes, laid out as columns for the kernel.
#[derive(Default)]
pub(super) struct Panel {
    /// The codes' `depth` lines for each strip.
    lines: Vec<Line>,
    scales: Vec<[f32; COLUMNS]>,
    /// NaN for padding, which so passes no limit.
    squared_lengths: Vec<[f32; COLUMNS]>,
}

/// What a [`Panel`] reports its pairs to.
pub(super) trait Receiver {
    /// The estimate beyond which the row at this place wants no column.
    fn row_limit(&self, place: usize) -> f32;
    /// The same for the columns of a strip.
    fn column_limits(&self, strip: usize) -> &[f32; COLUMNS];
    fn take(&mut self, simd: impl Simd, place: usize, column: usize, estimate: f32);
    /// A hint that the row at this place is soon to come.
    fn expect(&self, _place: usize) {}
}

impl Panel {
    pub fn new(codes: &ShortCodes, columns: &[u32]) -> Self {
        let mut panel = Self::default();
        for columns in columns.chunks(COLUMNS) {
            push_strip(&mut panel.lines, columns, |column| codes.row(column), UNSIGNED);
            let stats = |column: usize| columns.get(column).map(|&id| codes.stats[id as usize]);
            panel.scales.push(std::array::from_fn(|column| stats(column).map_or(0.0, |own| own.scale)));
            let squared_length = |column| stats(column).map_or(f32::NAN, |own| own.squared_length);
            panel.squared_lengths.push(std::array::from_fn(squared_length));
        }
        panel
    }

    /// Gives the receiver every pair of a row and a column whose estimate is within the limit of either.
    pub fn scan(&self, codes: &ShortCodes, rows: &[u32], receiver: &mut impl Receiver) {
        let mut products = Products([[0.0; COLUMNS]; ROWS]);
        vectorized!(simd => for first in (0..rows.len()).step_by(ROWS_AT_ONCE) {
            for (strip, lines) in self.lines.chunks_exact(codes.depth).enumerate() {
                for first in (first..rows.len().min(first + ROWS_AT_ONCE)).step_by(ROWS) {
                    let ahead = rows.iter().enumerate().skip(first + ROWS_AT_ONCE);
                    for (place, &row) in ahead.take(if strip == 0 { ROWS } else { 0 }) {
                        codes.prefetch(row);
                        receiver.expect(place);
                    }
                    let id = |row: usize| rows[(first + row).min(rows.len() - 1)];
                    let words = std::array::from_fn(|row| codes.row(id(row)));
                    let sums = std::array::from_fn(|row| codes.stats[id(row) as usize].sum);
                    multiply_short(&Operands { words, sums }, lines, &mut products);
                    for (place, products) in (first..rows.len()).zip(&products.0) {
                        self.report(simd, strip, (place, codes.stats[rows[place] as usize]), products, receiver);
                    }
                }
            }
        });
    }

    #[inline(always)]
    fn report<S: Simd>(
        &self,
        simd: S,
        strip: usize,
        (place, own): (usize, Stats),
        products: &[f32; COLUMNS],
        receiver: &mut impl Receiver,
    ) {
        let (mut estimates, mut passed) = ([0.0; COLUMNS], 0);
        let (row_limit, column_limits) = (receiver.row_limit(place), receiver.column_limits(strip));
        for part in 0..COLUMNS / 16 {
            let lengths = sixteen(simd, &self.squared_lengths[strip], part) + own.squared_length;
            let scales = sixteen(simd, &self.scales[strip], part) * own.scale;
            let estimate = lengths - scales * sixteen(simd, products, part);
            passed |= estimate.simd_le(sixteen(simd, column_limits, part).max(row_limit)).to_bitmask()
                << (16 * part);
            estimate.store_slice(&mut estimates[16 * part..][..16]);
        }
        for bit in set_bits(passed) {
            receiver.take(simd, place, strip * COLUMNS + bit, estimates[bit]);
        }
    }
}
