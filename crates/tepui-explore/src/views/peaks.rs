//! Density peaks and their decision graph.

use serde::Serialize;
use tepui::methods::peaks::{Centres, DensityKernel};
use tepui::{DensityGraph, DensityPeaks, Guidance, Metric, Monitor, Peaks};
use ts_rs::TS;

use super::groups::{Found, Partition};
use crate::view::PeakSettings;
use crate::{Explorer, Result, lock};

/// The page starts with the Gaussian kernel, which takes quadratic time, up to this much work: the
/// square of the distinct rows, times the features. Fewer features than `LEAST_WIDTH` are no quicker.
const MAX_GAUSSIAN_WORK: f64 = 6.4e9;
const LEAST_WIDTH: usize = 16;
/// The decision graph shows so many rows of the largest delta, and about as many of the crowd below them.
const PLOTTED: usize = 6000;

/// A row, its density, and its distance to a denser row.
#[derive(Serialize, TS)]
struct Candidate(usize, f64, f64);

#[derive(Serialize, TS)]
pub struct DecisionGraph {
    #[serde(flatten)]
    partition: Partition,
    points: Vec<Candidate>,
    centres: Vec<Candidate>,
    has_cutoff: bool,
}

pub fn usual_kernel(graph: &DensityGraph) -> DensityKernel {
    let features = if graph.metric() == Metric::Precomputed { 1 } else { graph.n_columns() };
    if (graph.n_items() as f64).powi(2) * features.max(LEAST_WIDTH) as f64 <= MAX_GAUSSIAN_WORK {
        DensityKernel::default()
    } else {
        DensityKernel::Knn
    }
}

impl Explorer {
    pub(crate) fn peak_params(&self, settings: &PeakSettings) -> Result<DensityPeaks> {
        let (kernel, metric, default) =
            (settings.kernel.parse()?, self.graph.metric(), DensityPeaks::default());
        let thresholds =
            |(density, delta): (f64, f64)| Centres::Thresholds { density, delta: delta / self.shown(1.0) };
        let min_samples = match kernel {
            DensityKernel::Knn => settings.min_samples.min(self.graph.params().max_min_samples).max(2),
            _ => default.min_samples,
        };
        let centres = settings.corner.map_or(Centres::Auto, thresholds);
        Ok(DensityPeaks { centres, kernel, min_samples, halo: settings.halo, metric, ..default })
    }

    pub(crate) fn peaks(&self, settings: &PeakSettings, monitor: &Monitor) -> Result<Peaks> {
        let params = self.peak_params(settings)?;
        let key = (params.kernel, params.min_samples);
        let kept = lock(&self.peaks).clone().filter(|kept| kept.0 == key);
        let peaks = match kept {
            Some((_, peaks)) => peaks.with_centres(params.centres, params.halo, monitor)?,
            None => params.fit_graph(&self.graph, Guidance::default(), monitor)?,
        };
        *lock(&self.peaks) = Some((key, peaks.clone()));
        Ok(peaks)
    }

    pub(crate) fn decision_view(&self, peaks: &Peaks) -> Result<DecisionGraph> {
        let (densities, deltas, centres) = (peaks.densities(), peaks.deltas(), peaks.centres());
        let found = Found {
            labels: peaks.labels(),
            sparseness: &Vec::from_iter(densities.iter().map(|density| -density)),
            anchors: centres.iter().copied().map(Some).collect(),
            stabilities: Vec::new(),
        };
        let mut rows = Vec::from_iter((0..deltas.len()).filter(|&row| deltas[row].is_finite()));
        if rows.len() > 2 * PLOTTED {
            rows.select_nth_unstable_by(PLOTTED, |&a, &b| deltas[b].total_cmp(&deltas[a]));
            let crowd = rows.split_off(PLOTTED);
            rows.extend(crowd.iter().step_by(crowd.len() / PLOTTED));
        }
        let point = |&row: &usize| Candidate(row, densities[row], self.shown(deltas[row]));
        let mut partition = self.partition(found, &self.known())?;
        partition.advice =
            centres.is_empty().then(|| "No row is a centre. Lower the least density or delta.".into());
        Ok(DecisionGraph {
            partition,
            points: rows.iter().map(point).collect(),
            centres: centres.iter().take(PLOTTED).map(point).collect(),
            has_cutoff: peaks.cutoff().is_some(),
        })
    }
}
