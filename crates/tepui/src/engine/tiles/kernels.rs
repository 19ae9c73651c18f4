//! Dot products of six rows with 64 columns, for each precision and instruction set.

use fearless_simd::{f32x16, prelude::*, u32x16};

use super::codes::Precision;
#[cfg(target_arch = "x86_64")]
use crate::simd::level;
use crate::simd::vectorized;

pub(crate) const ROWS: usize = 6;
pub(crate) const COLUMNS: usize = 64;

/// One word of each of 64 columns. Int8 codes are stored plus 128, since VNNI wants one side unsigned.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Line(pub [u32; COLUMNS]);

pub(crate) const UNSIGNED: u32 = 0x8080_8080;

#[repr(align(64))]
pub(crate) struct Products(pub [[f32; COLUMNS]; ROWS]);

/// The words of six rows, and the sum of each one's codes.
pub(crate) struct Operands<'a> {
    pub words: [&'a [u32]; ROWS],
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code, reason = "only VNNI needs them"))]
    pub sums: [i32; ROWS],
}

/// Lays out the words of 1 to 64 columns as lines, each word flipped by `offset`. The last column is the padding.
pub(crate) fn push_strip<'a>(
    lines: &mut Vec<Line>,
    ids: &[u32],
    words: impl Fn(u32) -> &'a [u32],
    offset: u32,
) {
    let words: [&[u32]; COLUMNS] = std::array::from_fn(|column| words(ids[column.min(ids.len() - 1)]));
    let (first, depth) = (lines.len(), words[0].len());
    lines.resize(first + depth, Line([0; COLUMNS]));
    let (squares, rest) = lines[first..].as_chunks_mut::<16>();
    vectorized!(simd => for (index, lines) in squares.iter_mut().enumerate() {
        for (part, words) in words.as_chunks::<16>().0.iter().enumerate() {
            let mut square = [u32x16::splat(simd, 0); 16];
            for (vector, words) in square.iter_mut().zip(words) {
                *vector = u32x16::from_slice(simd, &words[16 * index..][..16]) ^ offset;
            }
            for (line, vector) in lines.iter_mut().zip(transposed(square)) {
                vector.store_slice(&mut line.0[16 * part..][..16]);
            }
        }
    });
    for (line, at) in rest.iter_mut().zip(16 * squares.len()..) {
        *line = Line(std::array::from_fn(|column| words[column][at] ^ offset));
    }
}

/// Four perfect shuffles of 16 rows transpose them.
#[inline(always)]
fn transposed<S: Simd>(mut square: [u32x16<S>; 16]) -> [u32x16<S>; 16] {
    for _ in 0..4 {
        let before = square;
        for row in 0..8 {
            (square[2 * row], square[2 * row + 1]) = before[row].interleave(before[row + 8]);
        }
    }
    square
}

/// One of the four vectors of a value for each column.
#[inline(always)]
pub(crate) fn sixteen<S: Simd>(simd: S, values: &[f32; COLUMNS], part: usize) -> f32x16<S> {
    f32x16::load_array_ref(simd, &values.as_chunks::<16>().0[part])
}

/// Multiply-adds per cycle on this processor, roughly.
pub(crate) fn throughput(precision: Precision) -> f64 {
    #[cfg(target_arch = "x86_64")]
    match (precision, level().as_avx512(), level().as_avx2()) {
        (Precision::Int8, Some(_), _) => return 120.0,
        (Precision::F32, Some(_), _) => return 30.0,
        (Precision::Int8, _, Some(_)) => return if x86::has_vnni() { 60.0 } else { 24.0 },
        (Precision::F32, _, Some(_)) => return 15.0,
        _ => {}
    }
    if precision == Precision::Int8 { 4.0 } else { 8.0 }
}

pub(crate) fn multiply(precision: Precision, rows: &Operands, strip: &[Line], products: &mut Products) {
    if precision == Precision::F32 {
        return vectorized!(simd => floats(simd, rows, strip, products));
    }
    #[cfg(target_arch = "x86_64")]
    match (level().as_avx512(), level().as_avx2()) {
        (Some(avx512), _) => return x86::avx512(avx512, rows, strip, products),
        // SAFETY: the token proves AVX2, and `has_vnni` asked the processor for the other feature.
        (_, Some(avx2)) if x86::has_vnni() => return unsafe { x86::vnni(avx2, rows, strip, products) },
        (_, Some(avx2)) => return x86::avx2(avx2, rows, strip, products),
        _ => {}
    }
    portable(rows, strip, products);
}

/// The longest int8 code, and its largest value, for [`multiply_short`]. No product of two then leaves 16 bits.
pub(crate) const SHORT_LENGTH: f64 = 181.0;
pub(crate) const SHORT_PEAK: f64 = 64.0;

/// [`multiply`] for short int8 codes. The products are the same, but AVX2 takes them in half the instructions.
pub(crate) fn multiply_short(rows: &Operands, strip: &[Line], products: &mut Products) {
    #[cfg(target_arch = "x86_64")]
    if let (None, Some(avx2), false) = (level().as_avx512(), level().as_avx2(), x86::has_vnni()) {
        return x86::avx2_short(avx2, rows, strip, products);
    }
    multiply(Precision::Int8, rows, strip, products);
}

/// Cuts each row to the strip's depth, which lets the compiler drop the bounds checks in the loops.
#[inline(always)]
fn trimmed<'a>(rows: &Operands<'a>, depth: usize) -> [&'a [u32]; ROWS] {
    let [a, b, c, d, e, f] = rows.words;
    [&a[..depth], &b[..depth], &c[..depth], &d[..depth], &e[..depth], &f[..depth]]
}

#[inline(always)]
fn floats<S: Simd>(simd: S, rows: &Operands, strip: &[Line], products: &mut Products) {
    // Six rows by four vectors fill 32 registers, and six by two fill 16.
    if S::f32s::LEN == 16 || cfg!(target_arch = "aarch64") {
        floats_by::<S, 4>(simd, rows, strip, products);
    } else {
        floats_by::<S, 2>(simd, rows, strip, products);
    }
}

#[inline(always)]
fn floats_by<S: Simd, const VECTORS: usize>(
    simd: S,
    rows: &Operands,
    strip: &[Line],
    products: &mut Products,
) {
    let (lanes, words, zero) = (S::f32s::LEN, trimmed(rows, strip.len()), S::f32s::splat(simd, 0.0));
    for first in (0..COLUMNS).step_by(VECTORS * lanes) {
        let mut totals = [[zero; VECTORS]; ROWS];
        for (depth, line) in strip.iter().enumerate() {
            let line: &[f32] = bytemuck::cast_slice(&line.0[first..][..VECTORS * lanes]);
            let mut columns = [zero; VECTORS];
            for (vector, column) in columns.iter_mut().enumerate() {
                *column = S::f32s::from_slice(simd, &line[vector * lanes..][..lanes]);
            }
            for row in 0..ROWS {
                let value = S::f32s::splat(simd, f32::from_bits(words[row][depth]));
                for (total, column) in totals[row].iter_mut().zip(columns) {
                    *total = column.mul_add(value, *total);
                }
            }
        }
        for (products, totals) in products.0.iter_mut().zip(totals) {
            for (vector, total) in totals.iter().enumerate() {
                total.store_slice(&mut products[first + vector * lanes..][..lanes]);
            }
        }
    }
}

fn portable(rows: &Operands, strip: &[Line], products: &mut Products) {
    let code = |word: u32, place: u32| i32::from((word >> (8 * place)) as i8);
    for (words, products) in rows.words.iter().zip(&mut products.0) {
        let mut totals = [0; COLUMNS];
        for (&word, line) in words.iter().zip(strip) {
            for (total, &column) in totals.iter_mut().zip(&line.0) {
                *total += (0..4).map(|place| code(word, place) * code(column ^ UNSIGNED, place)).sum::<i32>();
            }
        }
        *products = totals.map(|total| total as f32);
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use fearless_simd::{Avx2, f32x8, f32x16, prelude::*, u32x8, u32x16};

    use super::{COLUMNS, Line, Operands, Products, ROWS, UNSIGNED, trimmed};
    use crate::simd::InstructionSet;

    pub fn has_vnni() -> bool {
        InstructionSet::AvxVnni.allowed() && is_x86_feature_detected!("avxvnni")
    }

    /// The loop of all the kernels, which differ in their vectors and in how they multiply and add.
    macro_rules! integer_kernel {
        ($simd:ident, $rows:ident, $strip:ident, $products:ident, $vectors:literal x $lanes:literal,
         $words:ident, $floats:ident, $splat:ident, $convert:expr, start: $start:expr, step: $step:expr) => {
            let words = trimmed($rows, $strip.len());
            for first in (0..COLUMNS).step_by($vectors * $lanes) {
                let mut totals = [[$splat(0); $vectors]; ROWS];
                for row in 0..ROWS {
                    totals[row] = [$splat($start($rows.sums[row])); $vectors];
                }
                for (depth, line) in $strip.iter().enumerate() {
                    let mut columns = [$splat(0); $vectors];
                    for (vector, column) in columns.iter_mut().enumerate() {
                        *column =
                            $words::from_slice($simd, &line.0[first + vector * $lanes..][..$lanes]).into();
                    }
                    for row in 0..ROWS {
                        let codes = $splat(words[row][depth] as i32);
                        for vector in 0..$vectors {
                            totals[row][vector] = $step(totals[row][vector], columns[vector], codes);
                        }
                    }
                }
                for row in 0..ROWS {
                    for vector in 0..$vectors {
                        let total: $floats<_> = $convert(totals[row][vector]).simd_into($simd);
                        total.store_slice(&mut $products.0[row][first + vector * $lanes..][..$lanes]);
                    }
                }
            }
        };
    }

    /// Sums may wrap on the way, but the true product fits, so the result is exact.
    fn without_offset(sum: i32) -> i32 {
        sum.wrapping_mul(-128)
    }

    fearless_simd::kernel!(
        pub fn avx512(simd: Avx512, rows: &Operands, strip: &[Line], products: &mut Products) {
            integer_kernel!(simd, rows, strip, products, 4 x 16, u32x16, f32x16, _mm512_set1_epi32,
                _mm512_cvtepi32_ps, start: without_offset, step: _mm512_dpbusd_epi32);
        }
    );

    #[target_feature(enable = "avx2,avxvnni")]
    pub fn vnni(simd: Avx2, rows: &Operands, strip: &[Line], products: &mut Products) {
        integer_kernel!(simd, rows, strip, products, 2 x 8, u32x8, f32x8, _mm256_set1_epi32,
            _mm256_cvtepi32_ps, start: without_offset, step: _mm256_dpbusd_avx_epi32);
    }

    fearless_simd::kernel!(
        pub fn avx2(simd: Avx2, rows: &Operands, strip: &[Line], products: &mut Products) {
            // Pairs of products saturate at 16 bits, which the offset would reach. So the column is made
            // signed again and gives its sign to the row: 2 * 127 * 127 fits.
            let step = |total, column, codes| {
                let column = _mm256_xor_si256(column, _mm256_set1_epi32(UNSIGNED as i32));
                let pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(column), _mm256_sign_epi8(codes, column));
                _mm256_add_epi32(total, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)))
            };
            integer_kernel!(simd, rows, strip, products, 1 x 8, u32x8, f32x8, _mm256_set1_epi32,
                _mm256_cvtepi32_ps, start: |_| 0, step: step);
        }
    );

    fearless_simd::kernel!(
        pub fn avx2_short(simd: Avx2, rows: &Operands, strip: &[Line], products: &mut Products) {
            // Each product is summed in two halves of 16 bits, which may wrap until they are added.
            let step = |total, column, codes| _mm256_add_epi16(total, _mm256_maddubs_epi16(column, codes));
            let added = |halves| {
                let in_top_half = _mm256_add_epi32(halves, _mm256_slli_epi32::<16>(halves));
                _mm256_cvtepi32_ps(_mm256_srai_epi32::<16>(in_top_half))
            };
            integer_kernel!(simd, rows, strip, products, 2 x 8, u32x8, f32x8, _mm256_set1_epi32,
                added, start: |sum| without_offset(sum) & 0xffff, step: step);
        }
    );
}
