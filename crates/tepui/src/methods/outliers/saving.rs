//! Saving a fitted outlier detector. All that was fitted is stored, so that its scores never change.

use super::calibration::{Calibration, LogNormal};
use super::covariance::Covariance;
use super::neighbourhoods::{GROUPS, Neighbourhoods};
use super::references::{Kind, References};
use super::result::{Gauge, Outliers};
use super::scales::ColumnScales;
use crate::Result;
use crate::data::{MAX_ROWS, Metric, Points, load_points, save_points};
use crate::record::{Record, damaged};

impl Outliers {
    pub(crate) fn save<'a>(&'a self, record: &mut Record<'a>) {
        let Gauge { references, neighbourhoods, covariance } = &*self.gauge;
        references.metric.save(record);
        record.put_sizes("columns", [references.n_columns]);
        record.put_sizes("fitted_rows", [self.n_rows]);
        save_points(record, "references", &references.points);
        record.put("scales.centres", &references.scales.centres);
        record.put("scales.factors", &references.scales.factors);
        record.put("scales.weights", &references.scales.weights);
        record.put_all("scales.distance", [references.unit]);
        record.put("neighbourhoods.groups", &neighbourhoods.groups);
        record.put("neighbourhoods.densities", &neighbourhoods.densities);
        record.put_all("neighbourhoods.slack", [neighbourhoods.slack]);
        if let Some(Covariance { core, mean, whitening }) = covariance {
            record.put("covariance.core", core);
            record.put("covariance.mean", mean);
            record.put("covariance.whitening", whitening);
        }
        let measures = &self.calibration.measures;
        record.put_all("calibration.offsets", measures.iter().map(|normal| normal.offset));
        record.put_all("calibration.centres", measures.iter().map(|normal| normal.centre));
        record.put_all("calibration.deviations", measures.iter().map(|normal| normal.deviation));
        record.put_all("calibration.threshold", [self.calibration.threshold]);
        record.put_all("threshold", [self.threshold]);
    }

    pub(crate) fn load(record: &mut Record) -> Result<Self> {
        let is_positive = |value: &f32| value.is_finite() && *value > 0.0;
        let densities = record
            .take("neighbourhoods.densities", |all: &[f32]| !all.is_empty() && all.iter().all(is_positive))?;
        let references = load_references(record, densities.len())?;
        let groups = record.take("neighbourhoods.groups", |all: &[u32]| {
            !all.is_empty()
                && all.len().is_multiple_of(GROUPS)
                && all.iter().all(|&member| (member as usize) < densities.len())
        })?;
        let slack = record.take_each("neighbourhoods.slack", 1, is_positive)?[0];
        let covariance =
            record.has("covariance.core").then(|| load_covariance(record, &references)).transpose()?;
        let gauge =
            Gauge { references, neighbourhoods: Neighbourhoods { groups, densities, slack }, covariance };

        let count = gauge.n_measures() - 1;
        let offsets = record.take_each("calibration.offsets", count, is_scale)?;
        let centres = record.take_each("calibration.centres", count, |centre: &f64| centre.is_finite())?;
        let deviations = record.take_each("calibration.deviations", count, is_scale)?;
        let normal =
            |at: usize| LogNormal { offset: offsets[at], centre: centres[at], deviation: deviations[at] };
        let calibration = Calibration {
            measures: (0..count).map(normal).collect(),
            threshold: record.take_each("calibration.threshold", 1, is_scale)?[0],
        };
        let threshold = record.take_each("threshold", 1, |score: &f64| (0.0..=1.0).contains(score))?[0];
        Ok(Self { gauge: gauge.into(), calibration, threshold, n_rows: record.take_size("fitted_rows", 1)? })
    }
}

fn is_scale(value: &f64) -> bool {
    value.is_finite() && *value > 0.0
}

fn load_references(record: &mut Record, count: usize) -> Result<References> {
    let (metric, n_columns) = (Metric::load(record)?, record.take_size("columns", 1)?);
    if n_columns > MAX_ROWS || (metric == Metric::Haversine && n_columns != 2) {
        return Err(damaged("columns"));
    }
    let points = load_points(record, "references", count, (metric, n_columns), None, true)?;
    let dim = match &points {
        Points::Vectors(vectors) if Kind::of(&points, metric) != Kind::Other => vectors.dim,
        _ => 0,
    };
    let scales = ColumnScales {
        centres: record.take_each("scales.centres", dim, |centre: &f64| centre.is_finite())?,
        factors: record
            .take_each("scales.factors", dim, |factor: &f64| factor.is_finite() && *factor >= 0.0)?,
        weights: record
            .take_each("scales.weights", dim, |weight: &f32| weight.is_finite() && *weight > 0.0)?,
    };
    let unit = record.take_each("scales.distance", 1, is_scale)?[0];
    Ok(References::new(points, metric, n_columns, scales, unit))
}

fn load_covariance(record: &mut Record, references: &References) -> Result<Covariance> {
    let are_finite = |all: &[f32]| all.iter().all(|value| value.is_finite());
    let covariance = Covariance {
        core: record.take("covariance.core", |rows: &[u32]| rows.is_sorted())?,
        mean: record.take("covariance.mean", are_finite)?,
        whitening: record.take("covariance.whitening", are_finite)?,
    };
    let fits = references.kind() == Kind::Measurements && covariance.fits(references.dim(), references.len());
    if fits { Ok(covariance) } else { Err(damaged("covariance.mean")) }
}
