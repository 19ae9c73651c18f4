//! Saving points in their canonical form, so that loading repeats no arithmetic.

use std::sync::Arc;

use super::adjacency::Adjacency;
use super::bits::Bits;
use super::input::{Data, SharedValues, Values};
use super::matrix::Matrix;
use super::metric::{Metric, Scale};
use super::norm::Norm;
use super::paired::PairedRows;
use super::points::Points;
use super::sparse::{SparseForm, SparseRows};
use super::vectors::{NARROW, Storage, Vectors};
use super::whitening::Whitening;
use crate::Result;
use crate::cholesky::Cholesky;
use crate::record::{Record, damaged};

pub(crate) fn save_points<'a>(record: &mut Record<'a>, prefix: &str, points: &'a Points) {
    let name = |field: &str| format!("{prefix}.{field}");
    let put_values = |record: &mut Record<'a>, values: Values<'a>| match values {
        Values::F32(values) => record.put(&name("values32"), values),
        Values::F64(values) => record.put(&name("values"), values),
        compact => record.put_all(&name("values32"), (0..compact.len()).map(|at| compact.at(at) as f32)),
    };
    let put_sparse = |record: &mut Record<'a>, rows: &'a SparseRows| {
        record.put_sizes(&name("offsets"), rows.offsets.iter().copied());
        record.put(&name("columns"), &rows.columns);
        record.put(&name("values"), &rows.values);
    };
    match points {
        Points::Vectors(vectors) => {
            put_values(record, vectors.values());
            record.put(&name("factors"), &vectors.factors);
            if let Some(whitening) = &vectors.whitening {
                record.put(&name("whitening.diagonal"), &whitening.0.diagonal);
                record.put(&name("whitening.lower"), &whitening.0.lower);
            }
        }
        Points::Paired(paired) => put_values(record, paired.rows.values()),
        Points::Bits(bits) => record.put(&name("bits"), &bits.words),
        Points::Sparse(rows) => put_sparse(record, rows),
        Points::Graph(graph) => put_sparse(record, &graph.edges),
        // The guests' rows are in the items' matrix.
        Points::Matrix(matrix) if prefix == "items" => put_values(record, matrix.source.values()),
        Points::Matrix(_) => {}
    }
    if let Some(Norm::Powers { unit, .. }) = points.norm() {
        record.put_all(&name("unit"), [unit]);
    }
    if let Some(rows) = points.matrix_rows() {
        record.put(&name("rows"), rows);
    }
}

/// Loads `len` points. If `items` are given, these are the rows of weight 0, and must be stored in the same way.
/// `of_rows` is false for the means of bubbles, which lack the normalising factors of wide rows under cosine.
pub(crate) fn load_points(
    record: &mut Record,
    prefix: &str,
    len: usize,
    (metric, n_columns): (Metric, usize),
    items: Option<&Points>,
    of_rows: bool,
) -> Result<Points<'static>> {
    let name = |field: &str| format!("{prefix}.{field}");
    let cells = |rows: usize, width: usize| rows.checked_mul(width).ok_or_else(|| damaged("columns"));
    let unit = match metric {
        Metric::Minkowski(_) => {
            record.take_each(&name("unit"), 1, |unit: &f64| unit.is_normal() && *unit > 0.0)?[0]
        }
        _ => 1.0,
    };
    let norm = Norm::of(metric, unit);
    let moderate = |value: &f64| value.abs() <= 1e150 || metric == Metric::Cosine && value.is_finite();
    let sparse = |record: &mut Record, fits: &dyn Fn(&f64) -> bool| -> Result<SparseRows> {
        let offsets = record.take_offsets(&name("offsets"), len)?;
        let columns = record
            .take_each(&name("columns"), offsets[len], |&column: &u32| (column as usize) < n_columns)?;
        Ok(SparseRows {
            values: record.take_each(&name("values"), offsets[len], fits)?,
            offsets,
            columns,
            norm,
            form: SparseForm::of(metric),
        })
    };
    let points = if metric == Metric::Precomputed {
        let rows = record.take_each(&name("rows"), len, |&row: &u32| (row as usize) < n_columns)?;
        match items {
            _ if record.has(&name("offsets")) => {
                Points::Graph(Adjacency { edges: sparse(record, &|&d| d >= 0.0)?.into(), rows })
            }
            Some(Points::Matrix(matrix)) => Points::Matrix(Matrix { rows, ..matrix.clone() }),
            _ => {
                let count = cells(n_columns, n_columns)?;
                let source: Arc<dyn SharedValues> = match record.has(&name("values32")) {
                    true => Arc::new(record.take_each(&name("values32"), count, |_: &f32| true)?),
                    false => Arc::new(record.take_each(&name("values"), count, |_: &f64| true)?),
                };
                let checked = Matrix::read(&Data::shared(source, n_columns)?, true)?;
                Points::Matrix(Matrix { rows, ..checked })
            }
        }
    } else if record.has(&name("bits")) && matches!(metric, Metric::Hamming | Metric::Jaccard) {
        let width = n_columns.div_ceil(64);
        let words = record.take_each(&name("bits"), cells(len, width)?, |_: &u64| true)?;
        let spare = u64::MAX.checked_shl(n_columns as u32 % 64).filter(|_| n_columns % 64 > 0).unwrap_or(0);
        if words.chunks(width).any(|row| row[width - 1] & spare != 0) {
            return Err(damaged(&name("bits")));
        }
        Points::Bits(Bits { words, width, relative: metric == Metric::Jaccard })
    } else if metric == Metric::Jaccard {
        Points::Sparse(sparse(record, &|&value| value == 1.0)?)
    } else if metric.is_paired() {
        let distance = PairedRows::built_in(metric).ok_or_else(|| damaged("metric"))?;
        let values = record.take_each(&name("values"), cells(len, n_columns)?, |x: &f64| x.is_finite())?;
        Points::Paired(PairedRows::new(values, n_columns, distance))
    } else if record.has(&name("offsets")) && !metric.is_whitened() {
        Points::Sparse(sparse(record, &moderate)?)
    } else {
        let dim = if metric == Metric::Haversine { 3 } else { n_columns };
        let storage = match dim > NARROW && record.has(&name("values32")) {
            true => Storage::F32(
                record.take_each(&name("values32"), cells(len, dim)?, |x: &f32| x.is_finite())?.into(),
            ),
            false => Storage::F64(record.take_each(&name("values"), cells(len, dim)?, moderate)?.into()),
        };
        let scaled = of_rows && dim > NARROW && matches!(metric, Metric::Cosine | Metric::Correlation);
        let factors =
            record.take_each(&name("factors"), if scaled { len } else { 0 }, |x: &f64| x.is_finite())?;
        let mut vectors = Vectors { factors, ..Vectors::new(storage, dim, norm) };
        if metric.is_whitened() {
            let below = if metric == Metric::Mahalanobis { cells(dim, dim - 1)? / 2 } else { 0 };
            let diagonal = record.take_each(&name("whitening.diagonal"), dim, |x: &f64| x.is_normal())?;
            let lower = record.take_each(&name("whitening.lower"), below, |x: &f64| x.is_finite())?;
            vectors.whitening = Some(Arc::new(Whitening(Cholesky { diagonal, lower })));
        }
        Points::Vectors(vectors)
    };
    let same_form =
        items.is_none_or(|items| std::mem::discriminant(items) == std::mem::discriminant(&points));
    if same_form { Ok(points) } else { Err(damaged(&name("values"))) }
}

impl Metric {
    pub(crate) fn save(self, record: &mut Record) {
        record.put_text("metric", self.name());
        if let Self::Minkowski(p) = self {
            record.put_all("metric.p", [p]);
        }
    }

    pub(crate) fn load(record: &mut Record) -> Result<Self> {
        let p =
            record.has("metric.p").then(|| record.take_each("metric.p", 1, |_: &f64| true)).transpose()?;
        Self::named(&record.take_text("metric")?, p.map(|p| p[0]))
    }
}

impl Scale {
    pub(crate) fn save(self, record: &mut Record, name: &str) {
        let (kind, numbers) = match self {
            Self::Linear(factor) => ("linear", vec![factor]),
            Self::Squared => ("squared", vec![]),
            Self::Power { p, unit } => ("power", vec![p, unit]),
            Self::Cosine => ("cosine", vec![]),
            Self::Angle => ("angle", vec![]),
        };
        record.put_text(name, kind);
        record.put_all(&format!("{name}.numbers"), numbers);
    }

    pub(crate) fn load(record: &mut Record, name: &str) -> Result<Self> {
        let positive = |all: &[f64]| all.iter().all(|number| number.is_normal() && *number > 0.0);
        let numbers = record.take(&format!("{name}.numbers"), positive)?;
        Ok(match (record.take_text(name)?.as_str(), &numbers[..]) {
            ("linear", &[factor]) => Self::Linear(factor),
            ("squared", []) => Self::Squared,
            ("power", &[p, unit]) => Self::Power { p, unit },
            ("cosine", []) => Self::Cosine,
            ("angle", []) => Self::Angle,
            _ => return Err(damaged(name)),
        })
    }
}
