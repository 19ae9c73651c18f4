//! How differences between coordinates add up to a reduced distance.

use fearless_simd::{f64x8, prelude::*};

use super::Metric;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Norm {
    Squares,
    Sum,
    Largest,
    /// `unit` is a power of two that keeps the terms within the range of f64.
    Powers {
        p: f64,
        unit: f64,
    },
    Mismatches,
}

impl Norm {
    /// The norm that a metric takes of the differences between canonical rows.
    pub fn of(metric: Metric, unit: f64) -> Self {
        match metric {
            Metric::Manhattan => Self::Sum,
            Metric::Chebyshev => Self::Largest,
            Metric::Minkowski(p) => Self::Powers { p, unit },
            Metric::Hamming => Self::Mismatches,
            _ => Self::Squares,
        }
    }

    /// Takes in one more difference. Nothing is fused, so every instruction set gives the same bits.
    #[inline(always)]
    pub fn add(self, total: f64, difference: f64) -> f64 {
        match self {
            Self::Squares => total + difference * difference,
            Self::Sum => total + difference.abs(),
            Self::Largest => self.join(total, difference.abs()),
            Self::Powers { p, unit } => total + power(difference.abs() * unit, p),
            Self::Mismatches => total + if difference == 0.0 { 0.0 } else { 1.0 },
        }
    }

    /// [`add`](Self::add) on eight lanes.
    #[inline(always)]
    pub fn add_lanes<S: Simd>(self, simd: S, total: f64x8<S>, difference: f64x8<S>) -> f64x8<S> {
        match self {
            Self::Squares => total + difference * difference,
            Self::Sum => total + difference.abs(),
            Self::Largest => total.max(difference.abs()),
            Self::Mismatches => difference.simd_eq(0.0).select(total, total + 1.0),
            Self::Powers { p, unit } => {
                let mut terms = (difference.abs() * unit).to_array();
                for term in &mut terms {
                    *term = power(*term, p);
                }
                total + f64x8::load_array(simd, terms)
            }
        }
    }

    /// Combines two partial totals.
    #[inline(always)]
    pub fn join(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Largest if a < b => b,
            Self::Largest => a,
            _ => a + b,
        }
    }
}

/// `base.powf(p)` for `base >= 0`, to about 1e-13, in plain arithmetic that vectorises and is the same
/// on every platform. Small whole powers are exact, so ties on a grid stay ties.
#[inline(always)]
fn power(base: f64, p: f64) -> f64 {
    use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};
    /// Adding this rounds to a whole number, and leaves that number in the low bits.
    const ROUND: f64 = 1.5 * (1u64 << 52) as f64;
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
    let log2 = p * (exponent as f64 + series * ratio);
    let rounded = log2 + ROUND;
    let rest = (log2 - (rounded - ROUND)) * LN_2;
    let mut result = 1.0;
    for order in [12.0, 11.0, 10.0, 9.0, 8.0, 7.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0] {
        result = 1.0 + result * (rest * (1.0 / order));
    }
    let result = f64::from_bits(result.to_bits().wrapping_add(rounded.to_bits() << 52));
    if log2 < -1020.0 {
        0.0
    } else if log2 > 1020.0 {
        f64::INFINITY
    } else {
        result
    }
}

#[cfg(test)]
mod tests {
    use super::power;

    #[test]
    fn power_matches_the_standard_library() {
        for p in [1.01, 1.5, 2.5, 3.0, 4.0, 7.0, 32.0] {
            assert_eq!(power(0.0, p), 0.0);
            for step in -500..500 {
                let base = 1.037f64.powi(step);
                assert!((power(base, p) / base.powf(p) - 1.0).abs() < 3e-13, "{base} ^ {p}");
            }
        }
    }
}
