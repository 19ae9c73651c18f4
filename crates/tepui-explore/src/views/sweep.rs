//! The sweep over `min_samples`.

use serde::Serialize;
use tepui::methods::hdbscan;
use tepui::{Monitor, SweepParams};
use ts_rs::TS;

use crate::packet::F32s;
use crate::view::Settings;
use crate::{Explorer, Result};

/// Few enough for the agreement map to be read, and to be made again as labels come.
const MAX_VALUES: usize = 20;

#[derive(Serialize, TS)]
pub struct Sweep {
    settings: Vec<Tried>,
    representatives: Vec<usize>,
    /// The recommended setting, which has clusters. There is none if no setting has.
    pub(crate) best: Option<usize>,
    /// A square matrix.
    agreement: F32s,
}

#[derive(Serialize, TS)]
struct Tried {
    min_samples: usize,
    clusters: usize,
    noise: usize,
    score: f64,
}

impl Explorer {
    pub(crate) fn sweep(&self, settings: Settings, monitor: &Monitor) -> Result<hdbscan::Sweep> {
        let params = SweepParams {
            min_samples: ladder(self.max_min_samples(), MAX_VALUES),
            min_cluster_size: Some(settings.min_cluster_size),
            selection: self.selection(settings),
        };
        let known = self.known();
        Ok(match &self.smoothed {
            Some((smoothed, _)) => smoothed.sweep(&params, known.guidance(), monitor)?,
            None => self.graph.sweep(&params, known.guidance(), monitor)?,
        })
    }

    pub(crate) fn sweep_view(&self, sweep: &hdbscan::Sweep) -> Sweep {
        let tried = |setting: &hdbscan::Setting| Tried {
            min_samples: setting.min_samples,
            clusters: setting.n_clusters,
            noise: self.noise_among(setting.labels.iter().filter(|&&label| label < 0).count()),
            score: setting.score,
        };
        let settings = Vec::from_iter(sweep.settings.iter().map(tried));
        let has_clusters = |&place: &usize| settings[place].clusters > 0;
        let by_score = |&a: &usize, &b: &usize| settings[a].score.total_cmp(&settings[b].score);
        let best = Some(sweep.best).filter(has_clusters);
        Sweep {
            best: best.or_else(|| (0..settings.len()).filter(has_clusters).max_by(by_score)),
            settings,
            representatives: sweep.representatives.clone(),
            agreement: F32s::narrowed(&sweep.agreement),
        }
    }
}

/// Up to `count` values from 2 to `most`, as evenly spaced on a log scale as whole numbers can be.
pub fn ladder(most: usize, count: usize) -> Vec<usize> {
    let mut values = vec![most.min(2)];
    while let Some(&last) = values.last().filter(|&&last| last < most) {
        let ratio = (most as f64 / last as f64).powf(1.0 / (count - values.len()) as f64);
        values.push(((last as f64 * ratio).round() as usize).max(last + 1));
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ladder_has_every_value_of_a_short_range_and_both_ends_of_a_long_one() {
        assert_eq!(ladder(1, MAX_VALUES), [1]);
        assert_eq!(ladder(6, 1000), [2, 3, 4, 5, 6]);
        for most in [21, 22, 50, 1000] {
            let values = ladder(most, MAX_VALUES);
            assert_eq!((values[0], values[values.len() - 1], values.len()), (2, most, MAX_VALUES));
            assert!(values.is_sorted_by(|a, b| a < b));
        }
    }
}
