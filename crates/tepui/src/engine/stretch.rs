//! Distances multiplied by a weight that depends on both ends, as label-based weighting needs.

/// A pair is stretched by `across` if its sides differ, and else by the larger of its two factors.
/// All are in reduced units, and `1 <= factor <= across`.
#[derive(Debug, Clone)]
pub(crate) struct Stretch {
    pub sides: Vec<u32>,
    pub factors: Vec<f64>,
    pub across: f64,
}

impl Stretch {
    #[inline]
    pub fn of(&self, a: u32, b: u32) -> f64 {
        let (a, b) = (a as usize, b as usize);
        if self.sides[a] == self.sides[b] { self.factors[a].max(self.factors[b]) } else { self.across }
    }

    /// A plain distance beyond which no pair of `item` is within `limit` once stretched.
    #[inline]
    pub fn plain_limit(&self, item: u32, limit: f64) -> f64 {
        limit / self.factors[item as usize] * (1.0 + 4.0 * f64::EPSILON)
    }
}
