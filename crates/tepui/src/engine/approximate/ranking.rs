//! The nearest few of the candidates offered so far. The order of the offers never shows.

use fearless_simd::{f64x8, prelude::*};

const LANES: usize = 8;

/// A candidate's estimate above its number. As a float it orders by both, and vectors have its minimum and maximum.
#[inline(always)]
pub(super) fn key(estimate: f32, candidate: u32) -> f64 {
    let estimate = if estimate > f32::MIN_POSITIVE { estimate } else { f32::MIN_POSITIVE };
    f64::from_bits(u64::from(estimate.to_bits()) << 32 | u64::from(candidate))
}

/// The number of keys in a ranking with room for `width` candidates: a zero, and then whole vectors, ascending.
pub(super) fn stride(width: usize) -> usize {
    1 + width.next_multiple_of(LANES)
}

/// So many empty rankings, one after another.
pub(super) fn empty(count: usize, width: usize) -> Vec<f64> {
    let mut ranking = vec![key(f32::INFINITY, u32::MAX); stride(width)];
    ranking[0] = 0.0;
    ranking.repeat(count)
}

/// The estimate beyond which nothing can enter the first `width` places.
#[inline(always)]
pub(super) fn limit(ranking: &[f64], width: usize) -> f32 {
    f32::from_bits((ranking[width].to_bits() >> 32) as u32)
}

/// The candidates, nearest first, and then `NONE` for each empty place.
#[inline(always)]
pub(super) fn candidates(ranking: &[f64]) -> impl Iterator<Item = u32> {
    ranking[1..].iter().map(|key| key.to_bits() as u32)
}

#[inline(always)]
pub(super) fn holds(ranking: &[f64], key: f64) -> bool {
    ranking[1..].as_chunks::<LANES>().0.iter().flatten().fold(false, |found, &held| found | (held == key))
}

/// Puts a new key in its place. The last one falls off.
#[inline(always)]
pub(super) fn insert<S: Simd>(simd: S, ranking: &mut [f64], key: f64) {
    for vector in (0..ranking.len() / LANES).rev() {
        let before = f64x8::from_slice(simd, &ranking[vector * LANES..][..LANES]);
        let own = &mut ranking[vector * LANES + 1..][..LANES];
        f64x8::from_slice(simd, own).min(before.max(f64x8::splat(simd, key))).store_slice(own);
    }
}
