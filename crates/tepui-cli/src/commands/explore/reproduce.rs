//! The command that makes the table that the page exports.

use std::ffi::OsStr;
use std::path::Path;

use clap::parser::ValueSource;
use clap::{Arg, Args, Command};
use tepui::methods::peaks::{Centres, DensityKernel};
use tepui::select::SelectionMethod;
use tepui::{DensityPeaks, Metric};
use tepui_explore::{Known, Recipe};
use tepui_io::results::shown;

use crate::options::{Common, Geometry, Given};
use crate::selection::Selecting;
use crate::transforms::Transforms;

/// These change no result, or the page has a say in them.
const NOT_REPEATED: [&str; 7] =
    ["json", "threads", "device", "labels", "label_file", "assign_noise", "cluster_selection_method"];

/// What the user typed, quoted for a POSIX shell.
pub struct Typed {
    /// The file, and the options that make points of it.
    rows: Vec<String>,
    selection: Vec<String>,
    labels: Option<String>,
    label_file: String,
    metric: Metric,
}

impl Typed {
    pub fn new(given: Given, file: &Path, label_file: &Path, metric: Metric) -> Self {
        let file = if file.to_string_lossy().starts_with("-") && file != Path::new("-") {
            &Path::new(".").join(file)
        } else {
            file
        };
        let rows = [typed::<Common>(given), typed::<Geometry>(given), typed::<Transforms>(given)];
        Self {
            rows: [vec![quoted(&file.to_string_lossy())], rows.concat()].concat(),
            selection: typed::<Selecting>(given),
            labels: given.0.get_one("labels").cloned(),
            label_file: option("label-file", &label_file.to_string_lossy()),
            metric,
        }
    }

    pub fn command(&self, recipe: &Recipe, known: &Known) -> String {
        let labels = |name| self.labels.iter().map(move |column| option(name, column));
        let guidance = labels("labels").chain(known.is_annotated.then(|| self.label_file.clone()));
        let (command, own, output) = match *recipe {
            Recipe::Clusters { min_samples, min_cluster_size, selection } => {
                let mut own =
                    vec![format!("--min-samples {min_samples} --min-cluster-size {min_cluster_size}")];
                if selection.method != SelectionMethod::default() {
                    own.push(option("cluster-selection-method", selection.method.name()));
                }
                own.extend(selection.assign_noise.then(|| "--assign-noise".to_owned()));
                own.extend(self.selection.iter().cloned().chain(guidance));
                ("cluster", own, "clusters.csv")
            }
            Recipe::Peaks(peaks) => {
                ("cluster", self.peaks(peaks).chain(labels("ignore")).collect(), "peaks.csv")
            }
            Recipe::Classes => ("classify", guidance.collect(), "classes.csv"),
        };
        format!("tepui {command} {} -o {output}", [&self.rows[..], &own].concat().join(" "))
    }

    fn peaks(
        &self,
        DensityPeaks { centres, kernel, min_samples, halo, .. }: DensityPeaks,
    ) -> impl Iterator<Item = String> {
        let thresholds = match centres {
            Centres::Thresholds { density, delta } => {
                // The page's thresholds have few digits, and these hide the way to radians and back.
                let delta: f64 = format!("{:.12e}", shown(delta, self.metric)).parse().unwrap_or(delta);
                Some(format!("--min-density {density:?} --min-delta {delta:?}"))
            }
            _ => None,
        };
        let options = [
            Some(format!("--method peaks --kernel {}", kernel.name())),
            (kernel == DensityKernel::Knn).then(|| format!("--min-samples {min_samples}")),
            thresholds,
            halo.then(|| "--halo".to_owned()),
        ];
        options.into_iter().flatten()
    }
}

/// The options of one group that were typed.
fn typed<Group: Args>(Given(matches): Given) -> Vec<String> {
    let spelled = |arg: &Arg| {
        let id = arg.get_id().as_str();
        let is_repeated =
            !NOT_REPEATED.contains(&id) && matches.value_source(id) == Some(ValueSource::CommandLine);
        let long = arg.get_long().filter(|_| is_repeated)?;
        let values = Vec::from_iter(matches.get_raw(id)?.map(OsStr::to_string_lossy));
        Some(match (arg.get_action().takes_values(), arg.get_value_delimiter()) {
            (false, _) => format!("--{long}"),
            (true, Some(comma)) => option(long, &values.join(&comma.to_string())),
            (true, None) => Vec::from_iter(values.iter().map(|value| option(long, value))).join(" "),
        })
    };
    Group::augment_args(Command::new("")).get_arguments().filter_map(spelled).collect()
}

fn option(name: &str, value: &str) -> String {
    format!("--{name}{}{}", if value.starts_with('-') { '=' } else { ' ' }, quoted(value))
}

fn quoted(word: &str) -> String {
    shlex::try_quote(word).expect("an argument holds no NUL").into_owned()
}
