//! The command that makes the table that the page exports.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clap::parser::ValueSource;
use clap::{Arg, Args, Command};
use tepui::job::Estimator;
use tepui::params::{Params, Value};
use tepui::{Hdbscan, Metric};
use tepui_explore::Known;
use tepui_io::results::shown;

use crate::options::{Common, Geometry, Given};

use crate::transforms::Transforms;

/// These change no result.
const NOT_REPEATED: [&str; 3] = ["json", "threads", "device"];
/// The parameters that are distances, and so are typed in degrees under haversine.
const DISTANCES: [&str; 3] = ["cluster_selection_epsilon", "cutoff", "min_delta"];

/// What the user typed, quoted for a POSIX shell.
pub struct Typed {
    /// The file, and the options that make points of it.
    rows: Vec<String>,
    constraints: Option<String>,
    labels: Option<String>,
    label_file: String,
}

impl Typed {
    pub fn new(given: Given, file: &Path, label_file: &Path) -> Self {
        let file = if file.to_string_lossy().starts_with("-") && file != Path::new("-") {
            &Path::new(".").join(file)
        } else {
            file
        };
        let rows = [typed::<Common>(given), typed::<Geometry>(given), typed::<Transforms>(given)];
        Self {
            rows: [vec![quoted(&file.to_string_lossy())], rows.concat()].concat(),
            constraints: given
                .0
                .get_one::<PathBuf>("constraints")
                .map(|path| option("constraints", &path.to_string_lossy())),
            labels: given.0.get_one("labels").cloned(),
            label_file: option("label-file", &label_file.to_string_lossy()),
        }
    }

    pub fn command(&self, estimator: &Estimator, known: &Known) -> String {
        let labels = |name| self.labels.iter().map(move |column| option(name, column));
        let guidance = labels("labels").chain(known.is_annotated.then(|| self.label_file.clone()));
        let defaults = estimator.with_defaults().params();
        let (command, own, output) = match estimator {
            Estimator::Classifier(_) => {
                ("classify", options(estimator, &defaults).chain(guidance).collect(), "classes.csv")
            }
            Estimator::DensityPeaks(_) => {
                let method = [option("method", "peaks")].into_iter();
                (
                    "cluster",
                    method.chain(options(estimator, &defaults)).chain(labels("ignore")).collect(),
                    "peaks.csv",
                )
            }
            _ => {
                let own = options(estimator, &Params::of(&Hdbscan::automatic()));
                (
                    "cluster",
                    Vec::from_iter(own.chain(self.constraints.clone()).chain(guidance)),
                    "clusters.csv",
                )
            }
        };
        format!("tepui {command} {} -o {output}", [&self.rows[..], &own].concat().join(" "))
    }
}

/// The options for the parameters that differ from `defaults`. The metric is among those that were typed.
fn options(estimator: &Estimator, defaults: &Params) -> impl Iterator<Item = String> + use<> {
    let metric = estimator.metric();
    let changed = estimator.params().changed_from(defaults).0.into_iter();
    changed.filter(|(name, _)| !name.starts_with("metric")).map(move |(name, value)| {
        let long = name.replace('_', "-");
        match value {
            Value::Bool(_) => format!("--{long}"),
            Value::Text(word) => option(&long, &word),
            Value::Number(distance) if DISTANCES.contains(&&*name) && metric == Metric::Haversine => {
                // Rounding hides the way to radians and back.
                let degrees: f64 = format!("{:.12e}", shown(distance, metric)).parse().unwrap_or(distance);
                option(&long, &format!("{degrees:?}"))
            }
            Value::Number(number) => option(&long, &format!("{number:?}")),
            other => option(&long, &other.to_string()),
        }
    })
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
