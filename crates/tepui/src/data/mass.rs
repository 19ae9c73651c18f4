//! Comparing masses with numbers of rows.

/// Lets ten weights of 0.1 reach 1, although their sum in f64 falls just short.
const MASS_ROUNDING: f64 = 1.0 - 1e-12;

/// Whether `mass` counts as at least `rows` rows.
#[inline]
pub(crate) fn mass_suffices(mass: f64, rows: usize) -> bool {
    mass >= least_mass(rows)
}

/// The least mass that counts as `rows` rows.
#[inline]
pub(crate) fn least_mass(rows: usize) -> f64 {
    rows as f64 * MASS_ROUNDING
}
