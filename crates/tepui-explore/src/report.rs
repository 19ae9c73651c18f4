//! The page as one file, with the answers for the representative settings inside it.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::Serialize;
use tepui::methods::hdbscan::Sweep;
use tepui::{Monitor, Peaks};
use tepui_io::results::Added;
use tepui_io::{NewColumn, Table, Unknown};
use ts_rs::TS;

use crate::packet::{F32s, U8s, packet};
use crate::sheet::Content;
use crate::view::{Clustered, Dock, Field, Method, Settings, Side, View};
use crate::views::{Found, Guesses, Names, Outliers, Partition};
use crate::{Error, Explorer, PAGE, Result, lock};
use tepui::data::count_clusters;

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
    /// The distance at which the other method cut the reachability plot, and the words for it.
    pub eps: Option<(f64, String)>,
}

/// What the page must know of the answers that a report holds.
#[derive(Serialize, TS)]
pub struct Report {
    /// The settings that there are clusters for.
    frames: Vec<Settings>,
    other: Option<Other>,
    block_rows: usize,
}

/// The result of a method that the page does not have.
#[derive(Serialize, TS)]
struct Other {
    method: String,
    partition: Partition,
    names: Names,
    /// The height of `eps` in the reachability plot, and the words for it.
    eps: Option<(f32, String)>,
}

/// The page's elements that hold answers. Base64 cannot close an element, whatever the rows say.
#[derive(Default)]
struct Answers(String);

impl Answers {
    fn add(&mut self, key: &str, answer: &impl Serialize) {
        let mut packer = GzEncoder::new(Vec::new(), Compression::new(3));
        let packed = packer.write_all(&packet(answer)).and_then(|()| packer.finish());
        self.0 += &format!("<script type=\"text/plain\" id=\"answer-{key}\">");
        BASE64_STANDARD.encode_string(packed.expect("memory takes every write"), &mut self.0);
        self.0 += "</script>\n";
    }
}

impl Explorer {
    /// The report, as HTML that needs no other file and no network.
    pub fn report(&self, outcome: &Outcome, monitor: &Monitor) -> Result<String> {
        let (mut overview, mut answers) = (self.overview(), Answers::default());
        let view = &mut overview.view;
        let frames = self.add_frames(view.settings, outcome.sweep, &mut answers, monitor)?;
        let peaks = outcome.peaks.cloned().map_or_else(|| self.peaks(&view.peak_settings, monitor), Ok)?;
        answers.add("peaks", &self.decision_view(&peaks)?);
        answers.add("names-peaks", &self.names(vec![peaks.labels()], 0, monitor)?);
        self.add_rows(&mut answers, monitor)?;

        let (method, columns) = outcome.columns.unwrap_or_default();
        let added = Table::of_columns(columns, self.graph.n_rows())?;
        self.add_classes(&added, &mut answers, monitor)?;
        let own = [Added::OutlierScore, Added::Glosh].into_iter().find(|&column| has(&added, column));
        let own = own.filter(|_| !has(&added, Added::Cluster));
        if let Some(column) = own {
            let scores = F32s::narrowed(&added.numbers(column.name())?);
            answers.add("outliers", &Outliers { scores, are_glosh: column == Added::Glosh });
            (overview.has_outliers, view.colour) = (true, Field::Outlier);
        } else {
            match self.outliers(monitor) {
                Ok(outliers) => answers.add("outliers", &outliers),
                // Rows that can be clustered but not scored still get their report.
                Err(Error::Refused(_) | Error::Core(tepui::Error::Data(_))) => overview.has_outliers = false,
                Err(error) => return Err(error),
            }
        }

        let other =
            has(&added, Added::Cluster).then(|| self.other(method, &added, outcome, monitor)).transpose()?;
        match outcome {
            _ if other.is_some() => view.method = Method::Other,
            _ if has(&added, Added::Predicted) => {
                *view = View { colour: Field::Class, side: Side::Classes, ..view.clone() }
            }
            Outcome { peaks: Some(_), .. } => (view.method, view.dock) = (Method::Peaks, Dock::Plots),
            Outcome { sweep: Some(_), .. } => view.dock = Dock::Sweep,
            _ => {}
        }
        if has(&added, Added::Reachability) || outcome.eps.is_some() {
            view.dock = Dock::Plots;
        }
        overview.report = Some(Report { frames, other, block_rows: BLOCK_ROWS });
        answers.add("overview", &overview);
        Ok(PAGE.replacen(SLOT, &answers.0, 1))
    }

    /// Adds the clusters at `start` in all their layers, the sweep, and the clusters at its chief settings, which it returns.
    fn add_frames(
        &self,
        start: Settings,
        sweep: Option<&Sweep>,
        answers: &mut Answers,
        monitor: &Monitor,
    ) -> Result<Vec<Settings>> {
        let own = sweep.is_none().then(|| self.sweep(start, monitor)).transpose()?;
        let mut frames = vec![start];
        for sweep in sweep.into_iter().chain(&own) {
            let view = self.sweep_view(sweep);
            answers.add("sweep", &view);
            for setting in sweep.representatives.iter().chain(&view.best).map(|&at| &sweep.settings[at]) {
                let (min_samples, min_cluster_size) = (setting.min_samples, setting.min_cluster_size);
                if frames.iter().all(|frame| frame.min_samples != min_samples) {
                    frames.push(Settings { min_samples, min_cluster_size, ..start });
                }
            }
        }
        for &frame in &frames {
            let key = |name: &str| format!("{name}-{}", frame.min_samples);
            answers.add(&key("clusters"), &self.clusters_view(frame, monitor)?);
            answers.add(&key("reachability"), &self.reachability_view(frame, monitor)?);
            let names = match frame == start {
                true => self.names_view(&Clustered::Clusters(frame), monitor)?,
                false => {
                    self.names(vec![self.clustering(frame, &self.known(), monitor)?.labels()], 0, monitor)?
                }
            };
            for offset in (-(names.selected as isize)..).take(names.n_layers()).filter(|&offset| offset != 0)
            {
                answers.add(&key(&format!("layer{offset}")), &self.layer_view(frame, offset, monitor)?);
            }
            answers.add(&key("names"), &names);
        }
        frames.sort_by_key(|frame| frame.min_samples);
        Ok(frames)
    }

    fn add_rows(&self, answers: &mut Answers, monitor: &Monitor) -> Result<()> {
        for (block, rows) in Vec::from_iter(0..self.graph.n_rows()).chunks(BLOCK_ROWS).enumerate() {
            answers.add(&format!("cells-{block}"), &self.sheet.cells(rows)?);
            let neighbours = rows.iter().map(|&row| self.neighbours(row, monitor));
            answers.add(&format!("neighbours-{block}"), &neighbours.collect::<Result<Vec<_>>>()?);
        }
        for (place, heading) in self.sheet.headings.iter().enumerate() {
            if heading.content != Content::Vectors {
                answers.add(&format!("column-{place}"), &self.sheet.column(place)?);
            }
        }
        Ok(())
    }

    /// The classes are the command's own, if it added any.
    fn add_classes(&self, added: &Table, answers: &mut Answers, monitor: &Monitor) -> Result<()> {
        let known = self.known();
        answers.add("known", &self.labels_view());
        if has(added, Added::Predicted) {
            let unknown = Unknown::new(Some(if known.classes.has_minus_one() { "" } else { "-1" }));
            let mut classes = known.classes.clone();
            let labels = classes.extend(&added.labels_but(Added::Predicted.name(), &unknown)?);
            let confidences = U8s::percentages(&added.numbers(Added::Confidence.name())?);
            answers.add("classes", &Guesses { classified: self.classified(labels, &classes), confidences });
        } else if !known.classes.is_empty() {
            answers.add("classes", &self.guesses(monitor)?);
        }
        if known.classes.len() > 1 {
            answers.add("doubts", &self.doubts(monitor)?);
        }
        Ok(())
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
        let mut names = Vec::from_iter(self.sheet.headings.iter().map(|heading| heading.name.clone()));
        for axis in self.picture.names.iter().flatten() {
            if !names.contains(axis) && self.sheet.table.names().contains(axis) {
                names.push(axis.clone());
            }
        }
        names
    }

    /// The clusters of another method, from the columns that it added.
    fn other(&self, method: &str, added: &Table, outcome: &Outcome, monitor: &Monitor) -> Result<Other> {
        let labels = added.numbers(Added::Cluster.name())?.into_iter().map(|label| label.max(-1.0) as i32);
        let (labels, settings) = (Vec::from_iter(labels), lock(&self.view).settings);
        let found = Found {
            sparseness: &self.hierarchy(settings, monitor)?.core_distances(),
            anchors: vec![None; count_clusters(&labels)],
            labels: labels.clone(),
            stabilities: Vec::new(),
        };
        let shares = |column: Added| has(added, column).then(|| added.numbers(column.name())).transpose();
        let mut partition = self.partition(found, &self.known())?;
        partition.probabilities = shares(Added::Probability)?.as_deref().map(U8s::percentages);
        partition.glosh = shares(Added::Glosh)?.as_deref().map(U8s::percentages);
        let advice = if outcome.eps.is_some() { "Try a larger eps." } else { "Try a smaller min_samples." };
        partition.advice = (partition.count == 0).then(|| advice.to_owned());
        let eps = outcome.eps.clone().map(|(distance, words)| (self.height(distance), words));
        Ok(Other { method: method.to_owned(), partition, names: self.names(vec![labels], 0, monitor)?, eps })
    }
}

fn has(added: &Table, column: Added) -> bool {
    added.names().iter().any(|own| own == column.name())
}
