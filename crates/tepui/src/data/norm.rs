//! How differences between coordinates add up to a reduced distance.

use fearless_simd::{f64x8, prelude::*};

use super::metric::Metric;
use crate::arithmetic::power;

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
    /// The larger of the sum so far and the square of this difference. It is meant for the last coordinate, after
    /// [`Squares`](Self::Squares) of the others: see [`on_axis`](Self::on_axis).
    Cylinder,
}

impl Norm {
    /// The norm that a metric takes of the differences between canonical rows.
    pub fn of(metric: Metric, unit: f64) -> Self {
        match metric {
            Metric::Manhattan => Self::Sum,
            Metric::Chebyshev => Self::Largest,
            Metric::Minkowski(p) => Self::Powers { p, unit },
            Metric::Hamming => Self::Mismatches,
            Metric::SpaceTime => Self::Cylinder,
            Metric::Euclidean | Metric::Cosine | Metric::Correlation | Metric::Haversine => Self::Squares,
            Metric::StandardEuclidean | Metric::Mahalanobis => Self::Squares,
            // Sparse sets count their differing members.
            Metric::Jaccard => Self::Sum,
            // These are never read as vectors, so their norm is not used.
            Metric::Canberra | Metric::BrayCurtis | Metric::Function | Metric::Precomputed => Self::Squares,
        }
    }

    /// The norm that takes in this coordinate of `dim`.
    #[inline(always)]
    pub fn on_axis(self, axis: usize, dim: usize) -> Self {
        if matches!(self, Self::Cylinder) && axis + 1 < dim { Self::Squares } else { self }
    }

    /// Takes in one more difference. Nothing is fused, so every instruction set gives the same bits.
    #[inline(always)]
    pub fn add(self, total: f64, difference: f64) -> f64 {
        match self {
            Self::Squares => total + difference * difference,
            Self::Cylinder => total.max(difference * difference),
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
            Self::Cylinder => total.max(difference * difference),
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
