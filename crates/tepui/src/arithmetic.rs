//! Small numeric pieces in plain arithmetic, which gives the same bits on every platform.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// The low bits of this plus a number from 0 to 2^52 are that number, rounded.
pub(crate) const WHOLE: f64 = (1u64 << 52) as f64;
/// The same for a small number of either sign.
pub(crate) const ROUND: f64 = 1.5 * WHOLE;

/// The value at which the weights of ascending (value, weight) entries add up to `target`.
pub(crate) fn weighted_quantile<T: Copy>(sorted: &[(T, f64)], mut target: f64) -> Option<T> {
    let reached = sorted.iter().find(|entry| {
        target -= entry.1;
        target <= 0.0
    });
    reached.map(|entry| entry.0)
}

/// The largest of some values that at most `share` of the others are below. It reorders them.
pub(crate) fn quantile(values: &mut [f64], share: f64) -> f64 {
    *values.select_nth_unstable_by((share * (values.len() - 1) as f64) as usize, f64::total_cmp).1
}

/// The dot product over the shorter of two slices, summed in order.
#[inline]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The dot product of equally long slices, summed in eight lanes so that it is vectorised.
#[inline]
pub(crate) fn dot_in_lanes(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        (0..8).for_each(|lane| lanes[lane] += a[lane] * b[lane]);
    }
    lanes.iter().sum::<f64>() + dot(a_rest, b_rest)
}

/// `2^exponent`, to about 1e-15; 0 or infinite near the ends of the range of f64.
#[inline(always)]
pub(crate) fn exp2(exponent: f64) -> f64 {
    const INVERSE_FACTORIALS: [f64; 12] = {
        let (mut terms, mut order) = ([1.0; 12], 1);
        while order < 12 {
            terms[order] = terms[order - 1] / order as f64;
            order += 1;
        }
        terms
    };
    let rounded = exponent + ROUND;
    let x = (exponent - (rounded - ROUND)) * LN_2;
    // Estrin's scheme, whose products do not wait for each other as Horner's do.
    let (square, c) = (x * x, INVERSE_FACTORIALS);
    let four = |at: usize| (c[at] + c[at + 1] * x) + square * (c[at + 2] + c[at + 3] * x);
    let series = four(0) + square * square * (four(4) + square * square * four(8));
    let result = f64::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 52));
    let result = if exponent < -1020.0 { 0.0 } else { result };
    if exponent > 1020.0 { f64::INFINITY } else { result }
}

/// `base.powf(p)` for `base >= 0` and `p >= 1`, to about 1e-13. Small whole powers are exact, so ties on a
/// grid stay ties.
#[inline(always)]
pub(crate) fn power(base: f64, p: f64) -> f64 {
    if p == 3.0 {
        return base * base * base;
    }
    if p == 4.0 {
        return (base * base) * (base * base);
    }
    let exponent = (base.to_bits() as i64 - FRAC_1_SQRT_2.to_bits() as i64) >> 52;
    let mantissa = f64::from_bits((base.to_bits() as i64 - (exponent << 52)) as u64);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let mut series = 0.0;
    for odd in [19.0, 17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        series = series * (ratio * ratio) + 2.0 * LOG2_E / odd;
    }
    exp2(p * (exponent as f64 + series * ratio))
}

#[cfg(test)]
mod tests {
    use super::{exp2, power};

    #[test]
    fn powers_match_the_standard_library() {
        for step in -500..500 {
            let exponent = f64::from(step) * 0.377;
            assert!((exp2(exponent) / exponent.exp2() - 1.0).abs() < 2e-14, "2 ^ {exponent}");
            for p in [1.01, 1.5, 2.5, 3.0, 4.0, 7.0, 32.0] {
                let base = 1.037f64.powi(step);
                assert!((power(base, p) / base.powf(p) - 1.0).abs() < 3e-13, "{base} ^ {p}");
                assert_eq!(power(0.0, p), 0.0);
            }
        }
    }
}
