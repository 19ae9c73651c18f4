//! The command that makes the table that the page exports.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clap::parser::ValueSource;
use clap::{Arg, Args, Command};
use tepui::data::Unit;
use tepui::job::Estimator;
use tepui::params::{Params, Value};
use tepui::{Hdbscan, Metric};
use tepui_explore::Recipe;

use crate::degrees::Showing;
use crate::input::Input;
use crate::options::{Common, Geometry, Given};

/// These change no result, or come from the estimator that the page exports.
const NOT_REPEATED: [&str; 7] =
    ["keep", "no_apostrophes", "json", "threads", "device", "metric", "neighbors"];

/// What the user typed, quoted for a POSIX shell.
pub struct Typed {
    /// The file, and the options that make points of it.
    rows: Vec<String>,
    no_smooth: bool,
    /// Whether sizes on the command line kept the columns from being scaled.
    no_scale: bool,
    /// Whether `rows` names the metric. Under `--metric gower` and `--within` the estimator has another than was typed.
    has_metric: bool,
    /// The unit that distances are typed in.
    showing: Showing,
    constraints: Option<String>,
    labels: Option<String>,
    label_file: String,
}

impl Typed {
    pub fn new(given: Given, input: &Input, label_file: &Path) -> Self {
        let recipe = &input.recipe;
        let spelled = |file: &PathBuf| {
            let looks_like_option = file.to_string_lossy().starts_with("-") && file != Path::new("-");
            quoted(&Path::new(if looks_like_option { "." } else { "" }).join(file).to_string_lossy())
        };
        // The column of texts is no feature, and the other commands have no such option, or would add names with it.
        let text = Vec::from_iter(given.0.get_one::<String>("text").map(|column| option("ignore", column)));
        let files = recipe.common.file.given.iter().map(spelled).collect();
        let mut rows = [files, typed::<Common>(given), typed::<Geometry>(given), text].concat();
        let has_metric = recipe.preparation.preparing.gower || recipe.preparation.preparing.within.is_some();
        rows.extend(given.text("metric").filter(|_| has_metric).map(|name| option("metric", &name)));
        // Fixed sizes turn automatic scaling off, and the page's sizes may differ from the typed ones. So the command
        // must say whether the columns are scaled.
        let is_said = ["scale", "auto_scale", "no_scale"].into_iter().any(|name| given.has(name));
        let may_differ = recipe.preparation.encoding.is_none() && recipe.metric.has_units();
        rows.extend((!is_said && recipe.scaling.is_some()).then(|| "--auto-scale".into()));
        Self {
            rows,
            has_metric,
            showing: match recipe.metric {
                // The page exports its table in degrees, whichever unit was typed.
                Metric::Haversine => Showing { on_earth: Some((Unit::Degree, Metric::Haversine)) },
                _ => recipe.showing(),
            },
            no_smooth: given.has("no_smooth"),
            no_scale: !is_said && recipe.scaling.is_none() && recipe.common.context.has_sizes && may_differ,
            constraints: given
                .0
                .get_one::<PathBuf>("constraints")
                .map(|path| option("constraints", &path.to_string_lossy())),
            labels: given.0.get_one("labels").cloned(),
            label_file: option("label-file", &label_file.to_string_lossy()),
        }
    }

    pub fn command(&self, Recipe { estimator, known, has_layers }: &Recipe) -> String {
        let labels = |name| self.labels.iter().map(move |column| option(name, column));
        let guidance = labels("labels").chain(known.is_annotated.then(|| self.label_file.clone()));
        let defaults = estimator.with_defaults().params();
        let (command, own, output) = match estimator {
            Estimator::Classifier(_) => {
                ("classify", self.options(estimator, &defaults).chain(guidance).collect(), "classes.csv")
            }
            Estimator::DensityPeaks(_) => {
                let method = [option("method", "peaks")].into_iter();
                (
                    "cluster",
                    method.chain(self.options(estimator, &defaults)).chain(labels("ignore")).collect(),
                    "peaks.csv",
                )
            }
            _ => {
                let own = self
                    .options(estimator, &Params::of(&Hdbscan::automatic()))
                    .chain(self.no_smooth.then(|| "--no-smooth".into()))
                    .chain(has_layers.then(|| "--layers".into()));
                (
                    "cluster",
                    Vec::from_iter(own.chain(self.constraints.clone()).chain(guidance)),
                    "clusters.csv",
                )
            }
        };
        let has_size = own.iter().any(|option| {
            ["--min-samples", "--min-cluster-size"].iter().any(|size| option.starts_with(size))
        });
        let no_scale = Vec::from_iter((self.no_scale && !has_size).then(|| "--no-scale".to_owned()));
        format!("tepui {command} {} -o {output}", [&self.rows[..], &no_scale, &own].concat().join(" "))
    }

    /// The options for the parameters that differ from `defaults`.
    fn options(&self, estimator: &Estimator, defaults: &Params) -> impl Iterator<Item = String> + use<> {
        let (mut changed, showing) = (estimator.params().changed_from(defaults).0, self.showing);
        if changed.contains_key("smooth") {
            // The command would otherwise choose a metric for the smoothing again.
            changed.insert("metric".into(), Value::Text(estimator.metric().name().into()));
        }
        // Minkowski's power is among the options that were typed.
        changed.retain(|name, _| name != "metric_params" && !(name == "metric" && self.has_metric));
        changed.into_iter().map(move |(name, value)| {
            let long = name.replace('_', "-");
            match value {
                Value::Bool(_) => format!("--{long}"),
                Value::Text(word) => option(&long, &word),
                Value::Number(distance)
                    if Estimator::DISTANCES.contains(&&*name) && showing.on_earth.is_some() =>
                {
                    // Rounding hides the error of converting to radians and back.
                    let count: f64 = format!("{:.12e}", showing.value(distance)).parse().unwrap_or(distance);
                    option(&long, &format!("{count:?}{}", showing.symbol(count)))
                }
                Value::Number(number) => option(&long, &format!("{number:?}")),
                other => option(&long, &other.to_string()),
            }
        })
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
