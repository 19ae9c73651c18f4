//! Density peaks and their decision graph.

use serde::Deserialize;
use serde_json::json;
use tepui::methods::peaks::{Centres, DensityKernel};
use tepui::{DensityPeaks, Guidance, Metric, Monitor, Peaks};

use super::groups::Partition;
use crate::packet::Packet;
use crate::{Explorer, Result, lock};

/// The page starts with the Gaussian kernel, which takes quadratic time, up to this much work: the
/// square of the distinct rows, times the features. Fewer features than `LEAST_WIDTH` are no quicker.
const MAX_GAUSSIAN_WORK: f64 = 6.4e9;
const LEAST_WIDTH: usize = 16;
/// The decision graph shows so many rows of the largest delta, and about as many of the crowd below them.
const PLOTTED: usize = 6000;

#[derive(Deserialize)]
pub struct PeakSettings {
    pub kernel: String,
    pub min_samples: usize,
    /// The least density and delta of a centre, as shown. Without them, those that stand out are taken.
    pub corner: Option<(f64, f64)>,
    pub halo: bool,
}

impl Explorer {
    pub(crate) fn usual_kernel(&self) -> DensityKernel {
        let graph = &self.graph;
        let features = if graph.metric() == Metric::Precomputed { 1 } else { graph.n_columns() };
        if (graph.n_items() as f64).powi(2) * features.max(LEAST_WIDTH) as f64 <= MAX_GAUSSIAN_WORK {
            DensityKernel::default()
        } else {
            DensityKernel::Knn
        }
    }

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

    pub(crate) fn peaks_view(&self, settings: &PeakSettings, monitor: &Monitor) -> Result<Packet> {
        self.decision_view(&self.peaks(settings, monitor)?)
    }

    pub(crate) fn decision_view(&self, peaks: &Peaks) -> Result<Packet> {
        let (densities, deltas, centres) = (peaks.densities(), peaks.deltas(), peaks.centres());
        let partition = Partition {
            labels: &peaks.labels(),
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
        let point = |&row: &usize| json!([row, densities[row], self.shown(deltas[row])]);
        Ok(self
            .partition_view(&partition, &self.known())?
            .fact("points", Vec::from_iter(rows.iter().map(point)))
            .fact("centres", Vec::from_iter(centres.iter().take(PLOTTED).map(point)))
            .fact("has_cutoff", peaks.cutoff().is_some()))
    }
}
