//! What the page's controls say, and the file that keeps it from one start to the next.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Error, Explorer, Result, lock};

/// Those of HDBSCAN.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
pub struct Settings {
    pub min_samples: usize,
    pub min_cluster_size: usize,
    pub leaves: bool,
    pub assign_noise: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct PeakSettings {
    pub kernel: String,
    pub min_samples: usize,
    /// The least density and delta of a centre, as shown. Without them, those that stand out are taken.
    pub corner: Option<(f64, f64)>,
    pub halo: bool,
}

/// Some clusters, by the settings that give them.
#[derive(Deserialize, TS)]
#[serde(tag = "of", rename_all = "snake_case")]
pub enum Clustered {
    Clusters(Settings),
    Peaks(PeakSettings),
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    Hdbscan,
    Peaks,
    /// Only in a report: its command's own.
    Other,
}

/// What is beside the map.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Clusters,
    Classes,
    Pairs,
}

/// What is beneath the map.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Dock {
    Rows,
    Plots,
    Sweep,
    Folded,
}

/// Something that each row has a value of: a result, or a column by its place among the headings.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Field {
    Row,
    Cluster,
    Probability,
    Glosh,
    Label,
    Class,
    Confidence,
    Doubt,
    Outlier,
    #[serde(untagged)]
    Column(usize),
}

/// All that a reload or a restart brings back.
#[derive(Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct View {
    pub method: Method,
    pub settings: Settings,
    pub peak_settings: PeakSettings,
    /// How many layers coarser than the selected clusters, or below 0 finer.
    pub layer: isize,
    pub colour: Field,
    pub side: Side,
    pub dock: Dock,
    /// The system decides, until the user does.
    pub is_dark: Option<bool>,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    /// The rows and the options that the view was made under. Under others it would mislead, or not apply.
    started_with: String,
    view: View,
}

impl Explorer {
    fn view_file(&self) -> Option<PathBuf> {
        Some(lock(&self.labelling).path()?.with_extension("view.json"))
    }

    pub(crate) fn remember(&self, view: View) -> Result<()> {
        let Some(path) = self.view_file() else { return Ok(()) };
        // The lock keeps two pages from writing at once.
        let mut present = lock(&self.view);
        self.check_view(&view)?;
        *present = view.clone();
        let saved = Saved { started_with: self.started_with.clone(), view };
        let text = serde_json::to_string_pretty(&saved).expect("a view is JSON") + "\n";
        Ok(tepui_io::write_atomically(&path, text)?)
    }

    /// Goes back to the view of the last start with these options. A file that does not serve is passed over.
    pub(crate) fn resume(&self) {
        let saved = self.view_file().and_then(|path| serde_json::from_slice(&fs::read(path).ok()?).ok());
        if let Some(Saved { started_with, view }) = saved
            && started_with == self.started_with
            && self.check_view(&view).is_ok()
        {
            *lock(&self.view) = view;
        }
    }

    fn check_view(&self, view: &View) -> Result<()> {
        let Settings { min_samples, min_cluster_size, .. } = view.settings;
        self.peak_params(&view.peak_settings)?;
        let is_sound = view.method != Method::Other
            && (1..=self.max_min_samples().max(self.start.min_samples)).contains(&min_samples)
            && min_cluster_size >= 2
            && !matches!(view.colour, Field::Column(place) if place >= self.sheet.headings.len());
        is_sound.then_some(()).ok_or_else(|| Error::Refused("these rows have no such view".to_owned()))
    }
}
