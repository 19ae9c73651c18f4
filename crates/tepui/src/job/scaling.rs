//! Standardising columns, in a form that can be repeated on new rows.

/// Turns each value into `(value - centre) / scale`.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Scaling {
    /// One for each column.
    pub centres: Vec<f64>,
    /// One for each column.
    pub scales: Vec<f64>,
}

/// The mean and standard deviation of each column, over the rows that have no missing value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ColumnMoments {
    /// The total weight of those rows.
    pub total: f64,
    /// One for each column.
    pub means: Vec<f64>,
    /// One for each column.
    pub deviations: Vec<f64>,
}

impl ColumnMoments {
    /// Of rows that lie one after the other.
    pub fn of<T: Copy + Into<f64>>(values: &[T], n_columns: usize, weights: Option<&[f64]>) -> Self {
        let rows = || {
            let weight = move |row: usize| weights.map_or(1.0, |weights| weights[row]);
            let rows = values.chunks_exact(n_columns.max(1)).zip((0..).map(weight));
            rows.filter(|(row, weight)| *weight > 0.0 && row.iter().all(|&value| value.into().is_finite()))
        };
        let (mut lows, mut highs) = (vec![f64::INFINITY; n_columns], vec![f64::NEG_INFINITY; n_columns]);
        let mut total = 0.0;
        for (row, weight) in rows() {
            total += weight;
            for ((low, high), &value) in lows.iter_mut().zip(&mut highs).zip(row) {
                (*low, *high) = (low.min(value.into()), high.max(value.into()));
            }
        }
        if total == 0.0 {
            return Self { total, means: vec![0.0; n_columns], deviations: vec![0.0; n_columns] };
        }
        // In shares of each column's range, no square overflows and an offset costs no digits.
        let ranges: Vec<f64> = lows.iter().zip(highs).map(|(low, high)| high - low).collect();
        let average = |term: &dyn Fn(usize, f64) -> f64| {
            let mut sums = vec![0.0; n_columns];
            for (row, weight) in rows() {
                for column in (0..n_columns).filter(|&column| ranges[column] > 0.0) {
                    sums[column] +=
                        weight * term(column, (row[column].into() - lows[column]) / ranges[column]);
                }
            }
            sums.into_iter().map(|sum| sum / total).collect::<Vec<f64>>()
        };
        let means = average(&|_, share| share);
        let variances = average(&|column, share| (share - means[column]).powi(2));
        Self {
            total,
            means: (0..n_columns).map(|column| lows[column] + means[column] * ranges[column]).collect(),
            deviations: variances
                .iter()
                .zip(&ranges)
                .map(|(variance, range)| variance.sqrt() * range)
                .collect(),
        }
    }

    /// Takes in the moments of further rows.
    pub fn merge(&mut self, other: &Self) {
        if self.total == 0.0 {
            return self.clone_from(other);
        }
        let total = self.total + other.total;
        let (own, theirs) = (self.total / total, other.total / total);
        let columns =
            self.means.iter_mut().zip(&mut self.deviations).zip(other.means.iter().zip(&other.deviations));
        for ((mean, deviation), (other_mean, other_deviation)) in columns {
            let gap = other_mean - *mean;
            let within = (own.sqrt() * *deviation).hypot(theirs.sqrt() * other_deviation);
            (*mean, *deviation) = (*mean + theirs * gap, within.hypot((own * theirs).sqrt() * gap));
        }
        self.total = total;
    }

    /// The scaling to mean 0 and deviation 1. A constant column has a scale of 1.
    pub fn scaling(&self) -> Scaling {
        let scales = self.deviations.iter().map(|&deviation| if deviation > 0.0 { deviation } else { 1.0 });
        Scaling { centres: self.means.clone(), scales: scales.collect() }
    }
}

impl Scaling {
    /// Gives these columns their root mean square scale, which keeps the shapes in the space that they span.
    pub fn share(&mut self, coordinates: &[usize]) {
        let length = coordinates.iter().fold(0.0, |length, &column| libm::hypot(length, self.scales[column]));
        let shared = length / (coordinates.len() as f64).sqrt();
        coordinates.iter().for_each(|&column| self.scales[column] = shared);
    }

    /// Scales rows that lie one after the other. Missing values stay missing.
    pub fn apply(&self, values: &mut [f64]) {
        for (value, (centre, scale)) in values.iter_mut().zip(self.centres.iter().zip(&self.scales).cycle()) {
            *value = (*value - centre) / scale;
        }
    }
}
