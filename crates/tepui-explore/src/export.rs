//! The table that the page exports, and what is needed to make it again.

use std::sync::atomic::AtomicBool;

use serde::Deserialize;
use tepui::{DensityPeaks, Monitor, Selection};
use tepui_io::{Output, results};

use crate::explorer::Settings;
use crate::views::PeakSettings;
use crate::{Explorer, Known, Result};

/// How an exported table was computed.
#[derive(Debug, Clone, Copy)]
pub enum Recipe {
    /// By HDBSCAN, guided by whatever is known.
    Clusters {
        /// As on the slider.
        min_samples: usize,
        /// As on the slider.
        min_cluster_size: usize,
        /// How the clusters were selected.
        selection: Selection,
    },
    /// By density peaks, which use no labels.
    Peaks(DensityPeaks),
    /// By the default classifier, which uses no pairs.
    Classes,
}

/// Writes the command, or the code, that makes the same table from the user's input.
pub type Reproducer = Box<dyn Fn(&Recipe, &Known) -> String + Send + Sync>;

/// What to export.
#[derive(Deserialize)]
#[serde(tag = "of", rename_all = "snake_case")]
pub(crate) enum Subject {
    Clusters(Settings),
    Peaks(PeakSettings),
    Classes,
}

impl Explorer {
    pub(crate) fn recipe(&self, subject: &Subject) -> Result<Recipe> {
        Ok(match subject {
            &Subject::Clusters(settings @ Settings { min_samples, min_cluster_size, .. }) => {
                Recipe::Clusters { min_samples, min_cluster_size, selection: self.selection(settings) }
            }
            Subject::Peaks(settings) => Recipe::Peaks(self.peak_params(settings)?),
            Subject::Classes => Recipe::Classes,
        })
    }

    /// The rows with their results, as the bytes of a CSV file.
    pub(crate) fn export(&self, subject: &Subject, monitor: &Monitor) -> Result<Vec<u8>> {
        let added = match subject {
            &Subject::Clusters(settings) => results::cluster_columns(results::fitted(&self.clustering(
                settings,
                &self.known(),
                monitor,
            )?)),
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
