//! The table that the page exports, and what is needed to make it again.

use std::sync::atomic::AtomicBool;

use serde::Deserialize;
use tepui::job::Estimator;
use tepui::{Classifier, Hdbscan, Monitor, Smooth};
use tepui_io::{Output, results};

use crate::explorer::Settings;
use crate::views::PeakSettings;
use crate::{Explorer, Known, Result};

/// Writes the command, or the code, that makes the same table from the user's input.
pub type Reproducer = Box<dyn Fn(&Estimator, &Known) -> String + Send + Sync>;

/// What to export.
#[derive(Deserialize)]
#[serde(tag = "of", rename_all = "snake_case")]
pub(crate) enum Subject {
    Clusters(Settings),
    Peaks(PeakSettings),
    Classes,
}

impl Explorer {
    /// The estimator that gives the same results, with whatever is known as its guidance.
    pub(crate) fn estimator(&self, subject: &Subject) -> Result<Estimator> {
        let (metric, known) = (self.graph.metric(), self.known());
        Ok(match subject {
            &Subject::Clusters(settings) => {
                let [min_samples, min_cluster_size] = self.sizes(settings);
                let mut hdbscan = Hdbscan {
                    min_samples: Some(min_samples),
                    min_cluster_size,
                    selection: self.selection(settings),
                    metric,
                    ..Hdbscan::default()
                };
                if let Some((_, n_components)) = self.smoothed {
                    hdbscan = Hdbscan { smooth: Smooth::Always, n_components, ..hdbscan };
                }
                let is_guided = !known.classes.is_empty() || !known.pairs.is_empty();
                if is_guided { Estimator::GuidedHdbscan(hdbscan) } else { Estimator::Hdbscan(hdbscan) }
            }
            Subject::Peaks(settings) => Estimator::DensityPeaks(self.peak_params(settings)?),
            Subject::Classes => Estimator::Classifier(Classifier { metric, ..Classifier::default() }),
        })
    }

    /// The rows with their results, as the bytes of a CSV file.
    pub(crate) fn export(&self, subject: &Subject, monitor: &Monitor) -> Result<Vec<u8>> {
        let added = match subject {
            &Subject::Clusters(settings) => {
                let known = self.known();
                let clustering = self.clustering(settings, &known, monitor)?;
                let rows = results::fitted(&clustering);
                let classes =
                    results::cluster_class_column(&rows.labels, clustering.clusters(), &known.classes);
                results::cluster_columns(rows).into_iter().chain(classes).collect()
            }
            Subject::Peaks(settings) => results::peak_columns(&self.peaks(settings, monitor)?),
            Subject::Classes => {
                let (known, fitted) = self.classification(monitor)?;
                results::class_columns(&fitted.labels(), &fitted.confidences(), &known.classes)
            }
        };
        // Through a file, so that the bytes are exactly those that a command writes.
        let failed = |cause| tepui_io::Error::Write { path: std::env::temp_dir(), cause };
        let folder = tempfile::tempdir().map_err(failed)?;
        let path = folder.path().join("table.csv");
        Output::file(&path)?.write(&self.cards.table, &added, &AtomicBool::new(false))?;
        Ok(std::fs::read(&path).map_err(failed)?)
    }
}
