//! Sums that come out the same in any order, whatever the size of their terms.
//!
//! Each term is cut into digits at fixed powers of two, and a sum keeps the totals of its highest few
//! places. A digit does not depend on the other terms, so neither does what is dropped below.

/// A total of 64 bits holds 2^35 digits.
const DIGIT_BITS: i32 = 28;
const BASE: f64 = (1 << DIGIT_BITS) as f64;
/// Places are counted from the digit that starts at `2^-OFFSET`. Lower terms count as that small.
const OFFSET: i32 = 35 * DIGIT_BITS;
pub(crate) const MAX_PLACE: i64 = 71;

/// The place of the highest digit of a magnitude.
#[inline(always)]
fn place_of(magnitude: f64) -> i64 {
    let exponent = (magnitude.to_bits() >> 52) as i32 - 1023;
    i64::from((exponent + OFFSET).max(0) / DIGIT_BITS)
}

/// `2^(sign * the exponent of a place)`.
#[inline(always)]
fn unit(place: i64, sign: i32) -> f64 {
    f64::from_bits(((sign * (place as i32 * DIGIT_BITS - OFFSET) + 1023) as u64) << 52)
}

/// Lifts the highest place of some totals to at least `wanted`.
#[inline(always)]
fn raise<const N: usize>(place: &mut i64, totals: &mut [[i64; N]], wanted: i64) {
    if wanted > *place {
        let by = (wanted - std::mem::replace(place, wanted)) as usize;
        for total in totals {
            *total = std::array::from_fn(|at| if at >= by { total[at - by] } else { 0 });
        }
    }
}

/// Adds a term to each of some totals that share their highest place.
#[inline(always)]
pub(super) fn add<const N: usize>(place: &mut i64, totals: &mut [[i64; N]], terms: &[f64]) {
    let largest = terms.iter().fold(0, |bits, term| term.abs().to_bits().max(bits));
    raise(place, totals, place_of(f64::from_bits(largest)));
    let scale = unit(*place, -1);
    for (total, term) in totals.iter_mut().zip(terms) {
        let mut rest = term * scale;
        for digits in total {
            let digit = rest as i32;
            *digits = digits.wrapping_add(i64::from(digit));
            rest = (rest - f64::from(digit)) * BASE;
        }
    }
}

pub(super) fn merge<const N: usize>(place: &mut i64, totals: &mut [[i64; N]], other: (i64, &[[i64; N]])) {
    raise(place, totals, other.0);
    let by = (*place - other.0) as usize;
    for (total, other) in totals.iter_mut().zip(other.1) {
        total.iter_mut().skip(by).zip(other).for_each(|(to, from)| *to = to.wrapping_add(*from));
    }
}

pub(super) fn value<const N: usize>(place: i64, total: &[i64; N]) -> f64 {
    total.iter().rfold(0.0, |lower, &digits| digits as f64 + lower / BASE) * unit(place, 1)
}

/// One sum, which keeps every bit of its largest term.
#[derive(Debug, Clone, Copy, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Sum {
    place: i64,
    total: [[i64; 3]; 1],
}

impl Sum {
    #[inline(always)]
    pub fn add(&mut self, term: f64) {
        add(&mut self.place, &mut self.total, &[term]);
    }

    pub fn merge(&mut self, other: &Self) {
        merge(&mut self.place, &mut self.total, (other.place, &other.total));
    }

    pub fn value(&self) -> f64 {
        value(self.place, &self.total[0])
    }

    /// Whether this could be a sum of terms that are not negative.
    pub fn is_sound(&self) -> bool {
        Self::is_place(self.place) && self.total[0].iter().all(|&digits| digits >= 0)
    }

    pub fn is_place(place: i64) -> bool {
        (0..=MAX_PLACE).contains(&place)
    }
}

#[cfg(test)]
mod tests {
    use super::Sum;

    #[test]
    fn order_and_grouping_do_not_matter() {
        for scale in [1e-240, 1e-7, 1.0, 3e19, 1e250] {
            let terms: Vec<f64> = (0..400).map(|at| scale * (-1.13f64).powi(at * 37 % 400)).collect();
            let sum = |terms: &mut dyn Iterator<Item = &f64>| {
                let mut sum = Sum::default();
                terms.for_each(|&term| sum.add(term));
                sum
            };
            let (forward, mut halves) = (sum(&mut terms.iter()), sum(&mut terms[..3].iter()));
            halves.merge(&sum(&mut terms[3..].iter().rev()));
            assert_eq!(forward, halves);
            assert!((forward.value() / terms.iter().sum::<f64>() - 1.0).abs() < 1e-13);
        }
    }
}
