//! The Cholesky factorisation of a positive definite matrix. faer has one, but its last bits depend on the processor.

use crate::arithmetic::{dot, dot_in_lanes};

/// The lower triangular `L` for which `L Lᵀ` is the matrix.
///
/// `IN_LANES` vectorises the dot products, which pays from some hundred columns on, and rounds differently.
#[derive(Debug, Clone)]
pub(crate) struct Cholesky<const IN_LANES: bool = false> {
    pub diagonal: Vec<f64>,
    /// The rows of `L` left of the diagonal, one after the other. It may be empty if the matrix is diagonal.
    pub lower: Vec<f64>,
}

impl<const IN_LANES: bool> Cholesky<IN_LANES> {
    /// Factors the matrix whose lower triangle `entry(row, column)` gives. A pivot below `least_pivot` is raised to it.
    pub fn of(order: usize, least_pivot: f64, entry: impl Fn(usize, usize) -> f64) -> Self {
        let lower = Vec::with_capacity(order * order.saturating_sub(1) / 2);
        let mut factor = Self { diagonal: Vec::with_capacity(order), lower };
        for row in 0..order {
            let mut left = Vec::from_iter((0..row).map(|column| entry(row, column)));
            factor.solve_lower(&mut left);
            factor.diagonal.push((entry(row, row) - Self::dot(&left, &left)).max(least_pivot).sqrt());
            factor.lower.extend(left);
        }
        factor
    }

    #[inline]
    fn dot(left: &[f64], values: &[f64]) -> f64 {
        if IN_LANES { dot_in_lanes(left, &values[..left.len()]) } else { dot(left, values) }
    }

    fn left_of_diagonal(&self, row: usize) -> &[f64] {
        self.lower.get(row * row.saturating_sub(1) / 2..row * (row + 1) / 2).unwrap_or_default()
    }

    /// Replaces `x` by `L x`.
    pub fn multiply_lower(&self, x: &mut [f64]) {
        for row in (0..x.len()).rev() {
            x[row] = x[row] * self.diagonal[row] + Self::dot(self.left_of_diagonal(row), x);
        }
    }

    /// Replaces `x` by `L⁻¹ x`.
    pub fn solve_lower(&self, x: &mut [f64]) {
        for row in 0..x.len() {
            x[row] = (x[row] - Self::dot(self.left_of_diagonal(row), x)) / self.diagonal[row];
        }
    }

    /// Replaces `x` by `(L Lᵀ)⁻¹ x`.
    pub fn solve(&self, x: &mut [f64]) {
        self.solve_lower(x);
        for row in (0..x.len()).rev() {
            x[row] /= self.diagonal[row];
            let solved = x[row];
            x.iter_mut()
                .zip(self.left_of_diagonal(row))
                .for_each(|(value, factor)| *value -= solved * factor);
        }
    }

    /// The columns of `L⁻¹`.
    pub fn inverse_columns(&self) -> Vec<Vec<f64>> {
        let column = |at: usize| {
            let mut unit = Vec::from_iter((0..self.diagonal.len()).map(|row| f64::from(row == at)));
            self.solve_lower(&mut unit);
            unit
        };
        (0..self.diagonal.len()).map(column).collect()
    }

    /// The logarithm of the determinant of the matrix.
    pub fn log_determinant(&self) -> f64 {
        self.diagonal.iter().map(|&value| 2.0 * libm::log(value)).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::Cholesky;

    fn solves<const IN_LANES: bool>() {
        let entry = |row: usize, column: usize| 0.5f64.powi(row.abs_diff(column) as i32);
        let factor = Cholesky::<IN_LANES>::of(20, 0.0, entry);
        let product = |row: usize| (0..20).map(|column| entry(row, column) * column as f64).sum::<f64>();
        let mut x = Vec::from_iter((0..20).map(product));
        factor.solve(&mut x);
        factor.multiply_lower(&mut x);
        factor.solve_lower(&mut x);
        assert!(x.iter().zip(0..).all(|(value, row)| (value - f64::from(row)).abs() < 1e-12), "{x:?}");
        assert!((factor.log_determinant() - 19.0 * 0.75f64.ln()).abs() < 1e-12);
    }

    #[test]
    fn a_system_is_solved_with_either_dot_product() {
        solves::<false>();
        solves::<true>();
    }
}
