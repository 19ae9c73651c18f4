//! The page as one file, with the answers for the representative settings inside it.

use std::io::Write;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;
use tepui::methods::hdbscan::Sweep;
use tepui::{Monitor, Peaks};
use tepui_io::results::Added;
use tepui_io::{Classes, NewColumn, Table, Unknown};

use crate::explorer::Settings;
use crate::packet::Packet;
use crate::views::{Partition, PeakSettings, sweep_view};
use crate::{Explorer, PAGE, Result, lock};

/// Where the page takes the answers.
const SLOT: &str = "<!--embedded-->";
/// Where it takes a description of the clusters.
const DESCRIPTION_SLOT: &str = "<!--described-->";
/// The rows' cells are packed in blocks, so that pointing at one row unpacks few.
const BLOCK_ROWS: usize = 4096;

/// What a command found, for its report to open on. By default that is HDBSCAN at the explorer's settings.
#[derive(Default)]
pub struct Outcome<'a> {
    /// The name of another method, and the columns that it added.
    pub columns: Option<(&'a str, &'a [NewColumn])>,
    /// Density peaks.
    pub peaks: Option<&'a Peaks>,
    /// A sweep, to show in place of the explorer's own.
    pub sweep: Option<&'a Sweep>,
}

/// The page's elements that hold answers. Base64 cannot close an element, whatever the rows say.
#[derive(Default)]
struct Answers(String);

impl Answers {
    fn add(&mut self, key: &str, packet: Packet) {
        let mut packer = GzEncoder::new(Vec::new(), Compression::new(3));
        let packed = packer.write_all(&packet.into_bytes()).and_then(|()| packer.finish());
        self.0 += &format!("<script type=\"text/plain\" id=\"answer-{key}\">");
        BASE64_STANDARD.encode_string(packed.expect("memory takes every write"), &mut self.0);
        self.0 += "</script>\n";
    }
}

impl Explorer {
    /// The report, as HTML that needs no other file and no network.
    pub fn report(&self, outcome: &Outcome, monitor: &Monitor) -> Result<String> {
        let (start, mut answers) = (*lock(&self.settings), Answers::default());
        let own = outcome.sweep.is_none().then(|| self.sweep(start, monitor)).transpose()?;
        let mut frames = vec![start];
        for sweep in outcome.sweep.into_iter().chain(&own) {
            answers.add("sweep", sweep_view(sweep));
            for setting in sweep.representatives.iter().chain([&sweep.best]).map(|&at| &sweep.settings[at]) {
                let (min_samples, min_cluster_size) = (setting.min_samples, setting.min_cluster_size);
                if frames.iter().all(|frame| frame.min_samples != min_samples) {
                    frames.push(Settings { min_samples, min_cluster_size, ..start });
                }
            }
        }
        for &frame in &frames {
            answers.add(&format!("clusters-{}", frame.min_samples), self.clusters_view(frame, monitor)?);
            answers
                .add(&format!("reachability-{}", frame.min_samples), self.reachability_view(frame, monitor)?);
        }
        frames.sort_by_key(|frame| frame.min_samples);

        let kernel = self.usual_kernel().name().to_owned();
        let usual = PeakSettings { kernel, min_samples: start.min_samples, corner: None, halo: false };
        let peaks = outcome.peaks.cloned().map_or_else(|| self.peaks(&usual, monitor), Ok)?;
        answers.add("peaks", self.decision_view(&peaks)?);
        answers.add("known", self.known_view());

        let (mut method, mut colour) = (if outcome.peaks.is_some() { "peaks" } else { "hdbscan" }, "cluster");
        let n_rows = self.graph.n_rows();
        let added = Table::of_columns(outcome.columns.map_or(&[], |own| own.1), n_rows)?;
        let has = |column: Added| added.names().iter().any(|own| own == column.name()).then_some(&added);
        if let Some(columns) = has(Added::Predicted) {
            let unknown = Unknown::new(Some(if self.known().classes.has_minus_one() { "" } else { "-1" }));
            let (classes, labels) = Classes::encode(&columns.labels_but(Added::Predicted.name(), &unknown)?);
            answers.add(
                "classes",
                self.class_view(&labels, &classes)
                    .shares("confidences", &columns.numbers(Added::Confidence.name())?),
            );
            colour = "class";
        } else if !self.known().classes.is_empty() {
            answers.add("classes", self.classes_view(monitor)?);
        }
        let mut scores = None;
        if let Some(columns) = has(Added::Cluster) {
            answers.add("other", self.other_view(columns, start, monitor)?);
            (method, colour) = ("other", "cluster");
        } else if let Some(column) =
            [Added::OutlierScore, Added::Glosh].into_iter().find(|&own| has(own).is_some())
        {
            (scores, colour) = (Some(added.numbers(column.name())?), "outlier");
        }

        for (block, first) in (0..n_rows).step_by(BLOCK_ROWS).enumerate() {
            let cells = self.cards.cells(first..n_rows.min(first + BLOCK_ROWS))?;
            answers.add(&format!("rows-{block}"), Packet::new(json!({"cells": cells})));
        }
        let other = outcome.columns.filter(|_| method == "other").map(|own| own.0);
        let report = json!({"frames": frames, "method": method, "colour": colour, "other": other, "block_rows": BLOCK_ROWS});
        let overview = self.overview().fact("report", report);
        answers
            .add("overview", scores.iter().fold(overview, |overview, own| overview.shares("outliers", own)));
        Ok(PAGE.replacen(SLOT, &answers.0, 1))
    }

    /// Adds to a report a button that shows `table`, which is HTML, over the views.
    pub fn with_description(page: &str, table: &str) -> String {
        let button = r#"<button type="button" popovertarget="description">Describe</button>"#;
        let heading = "<h2>The clusters that the command found</h2>";
        page.replacen(
            DESCRIPTION_SLOT,
            &format!(r#"{button}<div id="description" popover>{heading}{table}</div>"#),
            1,
        )
    }

    /// The table's columns whose values a report holds: those that are shown, and those that are drawn.
    pub fn reported_columns(&self) -> Vec<String> {
        let mut names = Vec::from_iter(self.cards.names().cloned());
        for axis in self.picture.names.iter().flatten() {
            if !names.contains(axis) && self.cards.table.names().contains(axis) {
                names.push(axis.clone());
            }
        }
        names
    }

    /// Writes a report, whole or not at all.
    pub fn save_report(page: &str, path: &Path) -> tepui_io::Result<()> {
        tepui_io::write_atomically(path, |file| {
            file.write_all(page.as_bytes())
                .map_err(|cause| tepui_io::Error::Write { path: path.to_owned(), cause })
        })
    }

    /// The clusters of another method, from the columns that it added.
    fn other_view(&self, columns: &Table, settings: Settings, monitor: &Monitor) -> Result<Packet> {
        let labels = Vec::from_iter(
            columns.numbers(Added::Cluster.name())?.into_iter().map(|label| label.max(-1.0) as i32),
        );
        let partition = Partition {
            sparseness: &self.hierarchy(settings, monitor)?.core_distances(),
            anchors: vec![None; labels.iter().max().map_or(0, |&last| (last + 1) as usize)],
            labels: &labels,
            stabilities: Vec::new(),
        };
        let mut view = self.partition_view(&partition, &self.known())?;
        for (column, name) in [(Added::Probability.name(), "strengths"), (Added::Glosh.name(), "outliers")] {
            if columns.names().iter().any(|own| own == column) {
                view = view.shares(name, &columns.numbers(column)?);
            }
        }
        Ok(view)
    }
}
