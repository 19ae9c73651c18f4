//! Saving a sweep.

use super::sweep::{Setting, Sweep};
use crate::Result;
use crate::record::Record;

impl Sweep {
    pub(crate) fn save<'a>(&'a self, record: &mut Record<'a>) {
        let settings = self.settings.iter();
        record.put_sizes(
            "settings.sizes",
            settings.clone().flat_map(|one| [one.min_samples, one.min_cluster_size, one.n_clusters]),
        );
        record.put_all("settings.measures", settings.clone().flat_map(|one| [one.noise, one.score]));
        record.put_all("settings.labels", settings.flat_map(|one| one.labels.iter().copied()));
        record.put("agreement", &self.agreement);
        record.put_sizes("representatives", self.representatives.iter().copied());
        record.put_sizes("best", [self.best]);
    }

    pub(crate) fn load(record: &mut Record) -> Result<Self> {
        let sizes = record
            .take_sizes("settings.sizes", |sizes| !sizes.is_empty() && sizes.len().is_multiple_of(3))?;
        let count = sizes.len() / 3;
        let measures = record.take_each("settings.measures", 2 * count, |_: &f64| true)?;
        let labels = record.take("settings.labels", |labels: &[i32]| {
            !labels.is_empty() && labels.len().is_multiple_of(count)
        })?;
        let setting = |(at, labels): (usize, &[i32])| Setting {
            min_samples: sizes[3 * at],
            min_cluster_size: sizes[3 * at + 1],
            n_clusters: sizes[3 * at + 2],
            noise: measures[2 * at],
            score: measures[2 * at + 1],
            labels: labels.to_vec(),
        };
        let are_places =
            |places: &[u64]| !places.is_empty() && places.iter().all(|&place| place < count as u64);
        Ok(Self {
            settings: labels.chunks(labels.len() / count).enumerate().map(setting).collect(),
            agreement: record.take_each("agreement", count * count, |_: &f64| true)?,
            representatives: record.take_sizes("representatives", are_places)?,
            best: record.take_sizes("best", are_places)?[0],
        })
    }
}
