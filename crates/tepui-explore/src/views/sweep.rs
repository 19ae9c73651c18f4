//! The sweep over `min_samples`.

use serde_json::{Value, json};
use tepui::methods::hdbscan::{Setting, Sweep};
use tepui::{Monitor, SweepParams};

use crate::explorer::Settings;
use crate::packet::Packet;
use crate::{Explorer, Result};

/// Few enough for the agreement map to be read, and to be made again as labels come.
const MAX_VALUES: usize = 20;

impl Explorer {
    pub(crate) fn sweep(&self, settings: Settings, monitor: &Monitor) -> Result<Sweep> {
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
}

pub fn sweep_view(sweep: &Sweep) -> Packet {
    let line = |setting: &Setting| {
        json!({
            "min_samples": setting.min_samples,
            "min_cluster_size": setting.min_cluster_size,
            "clusters": setting.n_clusters,
            "noise": setting.noise,
            "score": setting.score,
        })
    };
    let facts = json!({
        "settings": Value::from_iter(sweep.settings.iter().map(line)),
        "representatives": sweep.representatives,
        "best": sweep.best,
    });
    Packet::new(facts).array("agreement", &Vec::from_iter(sweep.agreement.iter().map(|&index| index as f32)))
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
