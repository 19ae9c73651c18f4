//! The table that the page exports, and what is needed to make it again.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde::Deserialize;
use tepui::job::Estimator;
use tepui::{Classifier, Hdbscan, Monitor, Neighbors, Smooth};
use tepui_io::{Output, results};
use ts_rs::TS;

use crate::view::{PeakSettings, Settings};
use crate::{Explorer, Known, Result};

/// Writes the command, or the code, that makes the same table from the user's input.
pub type Reproducer = Box<dyn Fn(&Recipe) -> String + Send + Sync>;

/// What gives the results that the page exports.
pub struct Recipe {
    /// The estimator, with the page's settings.
    pub estimator: Estimator,
    /// Its guidance.
    pub known: Arc<Known>,
    /// Whether the table has a column for each layer.
    pub has_layers: bool,
}

/// What to export.
#[derive(Deserialize, TS)]
#[serde(tag = "of", rename_all = "snake_case")]
pub enum Subject {
    Clusters(Settings),
    /// The same, with a column for each layer.
    Layers(Settings),
    Peaks(PeakSettings),
    Classes,
}

impl Explorer {
    pub(crate) fn recipe(&self, subject: &Subject) -> Result<Recipe> {
        let (metric, known) = (self.graph.metric(), self.known());
        // The search is named only where an estimator's default could be another than the page's.
        let matters = self.neighbors != Neighbors::Auto || self.graph.neighbor_recall().is_some();
        let estimator = match subject {
            &Subject::Clusters(settings) | &Subject::Layers(settings) => {
                let [min_samples, min_cluster_size] = self.sizes(settings);
                let mut hdbscan = Hdbscan {
                    min_samples: Some(min_samples),
                    min_cluster_size,
                    selection: self.selection(settings),
                    metric,
                    neighbors: matters.then_some(self.neighbors),
                    ..Hdbscan::default()
                };
                if let Some((_, n_components)) = self.smoothed {
                    hdbscan = Hdbscan { smooth: Smooth::Always, n_components, ..hdbscan };
                }
                let is_guided = !known.classes.is_empty() || !known.pairs.is_empty();
                if is_guided { Estimator::GuidedHdbscan(hdbscan) } else { Estimator::Hdbscan(hdbscan) }
            }
            Subject::Peaks(settings) => Estimator::DensityPeaks(self.peak_params(settings)?),
            Subject::Classes => Estimator::Classifier(Classifier {
                metric,
                neighbors: self.neighbors,
                ..Classifier::default()
            }),
        };
        Ok(Recipe { estimator, known, has_layers: matches!(subject, Subject::Layers(_)) })
    }

    /// The rows with their results, as the bytes of a CSV file.
    pub(crate) fn export(&self, subject: &Subject, monitor: &Monitor) -> Result<Vec<u8>> {
        let added = match subject {
            &Subject::Clusters(settings) | &Subject::Layers(settings) => {
                let known = self.known();
                let clustering = self.clustering(settings, &known, monitor)?;
                let rows = results::fitted(&clustering);
                let classes =
                    results::cluster_class_column(&rows.labels, clustering.clusters(), &known.classes);
                let layers = matches!(subject, Subject::Layers(_)).then(|| clustering.layers(monitor));
                let layers = layers.transpose()?.into_iter().flat_map(results::layer_columns);
                results::cluster_columns(rows).into_iter().chain(layers).chain(classes).collect()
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
        Output::file(&path)?.write(&self.sheet.table, &added, &AtomicBool::new(false))?;
        Ok(std::fs::read(&path).map_err(failed)?)
    }
}
