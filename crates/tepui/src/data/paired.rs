//! Dense rows under a distance that is no norm of their differences, and so is taken pair by pair.

use std::cmp::Ordering;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::features::Features;
use super::measure::{DistanceFunction, Measure};
use super::metric::Metric;
use super::norm::Norm;
use super::vectors::{Storage, Vectors, fill_rows};
use crate::error::refuse;
use crate::parallel::lock;
use crate::{Error, Result};

#[derive(Clone)]
pub(crate) struct PairedRows {
    /// They are always stored in f64.
    pub rows: Vectors<'static>,
    distance: Arc<DistanceFunction>,
    fault: Arc<Fault>,
}

/// The first failure of the function. The searches take plain numbers, so they look here when they end.
#[derive(Default)]
struct Fault {
    has_happened: AtomicBool,
    message: Mutex<String>,
}

impl PairedRows {
    pub fn new(values: Vec<f64>, dim: usize, distance: Arc<DistanceFunction>) -> Self {
        let rows = Vectors::new(Storage::F64(values.into()), dim, Norm::Sum);
        Self { rows, distance, fault: Arc::default() }
    }

    /// The distance of a metric that has one built in.
    pub fn built_in(metric: Metric) -> Option<Arc<DistanceFunction>> {
        match metric {
            Metric::Canberra => Some(Arc::new(|a, b| Ok(canberra(a, b)))),
            Metric::BrayCurtis => Some(Arc::new(|a, b| Ok(bray_curtis(a, b)))),
            _ => None,
        }
    }

    pub fn read(data: Features, metric: Metric, fitted: Option<&Self>) -> Result<Self> {
        let distance = match (Self::built_in(metric), fitted, data.measure) {
            (Some(distance), ..) => distance,
            (_, Some(fitted), _) => fitted.distance.clone(),
            (_, _, Some(Measure::Function(distance))) => distance.clone(),
            _ => refuse!("the metric is a function, and none came with these rows"),
        };
        let dim = data.n_columns();
        crate::memory::reserve(8.0 * data.n_rows() as f64 * dim as f64, "use fewer rows or columns")?;
        Ok(Self::new(fill_rows(data.n_rows(), dim, |row, target| data.read_row(row, target)), dim, distance))
    }

    pub fn select(&self, rows: &[u32]) -> Self {
        Self { rows: self.rows.select(rows), distance: self.distance.clone(), fault: self.fault.clone() }
    }

    #[inline]
    fn row(&self, row: usize) -> &[f64] {
        let Storage::F64(values) = &self.rows.storage else { unreachable!("`new` stores f64") };
        &values[row * self.rows.dim..][..self.rows.dim]
    }

    /// The function sees each pair in one order, so the distance is symmetric even where the function is not.
    pub fn between(&self, a: usize, other: &Self, b: usize) -> f64 {
        let (a, b) = (self.row(a), other.row(b));
        let outcome = match a.partial_cmp(b) {
            Some(Ordering::Equal) => return 0.0,
            _ if self.fault.has_happened.load(Relaxed) => return f64::INFINITY,
            Some(Ordering::Less) => (self.distance)(a, b),
            _ => (self.distance)(b, a),
        };
        let message = match outcome {
            Ok(distance) if distance >= 0.0 => return distance.abs(),
            Ok(distance) => format!("it gave {distance}, and a distance cannot be negative or NaN"),
            Err(message) => message,
        };
        if !self.fault.has_happened.swap(true, Relaxed) {
            *lock(&self.fault.message) = message;
        }
        f64::INFINITY
    }

    /// Fails if the function ever has, on a distance from these rows.
    pub fn check(&self) -> Result<()> {
        if self.fault.has_happened.load(Relaxed) {
            return Err(Error::Data(format!("the metric's function failed: {}", lock(&self.fault.message))));
        }
        Ok(())
    }
}

impl std::fmt::Debug for PairedRows {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.rows.fmt(formatter)
    }
}

/// As in SciPy, a column in which both rows are 0 adds nothing.
fn canberra(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(x, y)| (x - y).abs() / (x.abs() + y.abs()).max(f64::MIN_POSITIVE)).sum()
}

/// The denominator is that of scikit-learn's trees. SciPy's is the same where no value is negative.
fn bray_curtis(a: &[f64], b: &[f64]) -> f64 {
    let add = |(apart, total), (x, y): (&f64, &f64)| (apart + (x - y).abs(), total + x.abs() + y.abs());
    let (apart, total): (f64, f64) = a.iter().zip(b).fold((0.0, 0.0), add);
    apart / total
}
