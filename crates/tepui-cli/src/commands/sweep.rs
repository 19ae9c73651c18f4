//! `tepui sweep`.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::str::FromStr;

use clap::Args;
use serde_json::{Value, json};
use tepui::{DensityGraph, GraphParams, Setting, Sweep, SweepParams};
use tepui_explore::{Outcome, Start};
use tepui_io::NewColumn;

use crate::Result;
use crate::destination::{self, Destination};
use crate::failure::is_standard;
use crate::input::Input;
use crate::options::{Common, Geometry};
use crate::report::Reporting;
use crate::selection::Selecting;
use crate::summary::{Summary, counted};
use crate::transforms::Transforms;

#[derive(Args)]
#[command(mut_arg("output", |output| {
    output.help("Write the rows with the labels of the recommended and the representative settings")
}))]
pub struct Options {
    /// The values to try: numbers and ranges that include both ends, as in 2..20,30,50
    #[arg(long, value_name = "LIST", default_value = "2..50")]
    min_samples: Values,
    /// The fewest rows that make a cluster [default: each value of --min-samples]
    #[arg(long, value_name = "N")]
    min_cluster_size: Option<usize>,
    /// With -o, write the labels of every setting
    #[arg(long, requires = "output", help_heading = "Output")]
    all_settings: bool,
    #[command(flatten)]
    selecting: Selecting,
    #[command(flatten)]
    geometry: Geometry,
    #[command(flatten)]
    transforms: Transforms,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    common: Common,
}

/// Distinct numbers, ascending.
#[derive(Clone)]
struct Values(Vec<usize>);

impl FromStr for Values {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        /// Every pair of settings is compared, so far more could never finish.
        const MOST: usize = 10_000;
        let number = |text: &str| {
            text.trim().parse::<usize>().map_err(|_| "use whole numbers and ranges, as in 2..20,30")
        };
        let mut values = BTreeSet::new();
        for part in text.split(',') {
            let (first, last) =
                part.split_once("..").or_else(|| part.split_once('-')).unwrap_or((part, part));
            match (number(first)?, number(last)?) {
                (first, last) if first > last => {
                    return Err("a range goes from the smaller number to the larger");
                }
                (first, last) if last - first >= MOST => return Err("that is too many values"),
                (first, last) => values.extend(first..=last),
            }
        }
        Ok(Self(values.into_iter().collect()))
    }
}

impl Options {
    pub fn run(&self) -> Result<()> {
        let Self { common, selecting, min_samples: Values(values), .. } = self;
        let metric = self.transforms.check(self.geometry.metric()?, selecting.is_guided())?;
        let selection = selecting.selection(metric)?;
        self.reporting.check(common, None)?;
        let destination = Destination::new(common, None, selecting.files())?;
        let pairs = selecting.read_constraints()?;
        let (mut input, mut summary) =
            Input::to_fit(common, &self.geometry, selecting.labels.as_deref(), &destination)?;
        input.pairs = pairs;
        input.annotate(selecting.label_file.as_deref(), &mut summary)?;
        self.transforms.apply(&mut input, &mut summary)?;

        let graph_params = GraphParams {
            metric,
            max_min_samples: values[values.len() - 1],
            core_distance: selecting.core_distance,
            ..GraphParams::default()
        };
        let params =
            SweepParams { min_samples: values.clone(), min_cluster_size: self.min_cluster_size, selection };
        let graph = input.compute(|data, monitor| DensityGraph::fit(data, &graph_params, monitor))?;
        let sweep = input.compute(|_, monitor| graph.sweep(&params, input.guidance(), monitor))?;
        input.describe_missing_in(&graph, &mut summary);
        describe(&sweep, &mut summary);
        let best = &sweep.settings[sweep.best];
        self.transforms.advise(best.noise, &input, &mut summary);
        let start = Start::at(best.min_samples, best.min_cluster_size, selection);
        let outcome = Outcome { sweep: Some(&sweep), ..Outcome::default() };
        self.reporting.write(&input, (Some(graph), start), &outcome, &mut summary)?;

        let print_table = || {
            let is_taken = common.json || common.output.as_deref().is_some_and(is_standard);
            if is_taken { Ok(()) } else { destination::print(&table(&sweep, io::stdout().is_terminal())) }
        };
        if common.output.is_none() {
            return print_table().and_then(|()| destination.report(&summary));
        }
        // A closed pipe must not cost the file.
        let printed = print_table();
        destination.finish(&input.table, &self.label_columns(&sweep), summary).and(printed)
    }

    fn label_columns(&self, sweep: &Sweep) -> Vec<NewColumn> {
        let column =
            |name: String, setting: &Setting| NewColumn::integers(name, setting.labels.iter().copied());
        let others = (sweep.settings.iter().enumerate())
            .filter(|(place, _)| self.all_settings || sweep.representatives.contains(place))
            .map(|(_, setting)| column(format!("cluster_at_{}", setting.min_samples), setting));
        [column("cluster".to_owned(), &sweep.settings[sweep.best])].into_iter().chain(others).collect()
    }
}

fn describe(sweep: &Sweep, summary: &mut Summary) {
    let best = &sweep.settings[sweep.best];
    summary.line(
        "Best",
        format!(
            "--min-samples {} --min-cluster-size {}: {}, {:.1}% noise",
            best.min_samples,
            best.min_cluster_size,
            counted(best.n_clusters, "cluster"),
            100.0 * best.noise
        ),
    );
    let fact = |(place, setting): (usize, &Setting)| {
        json!({
            "min_samples": setting.min_samples,
            "min_cluster_size": setting.min_cluster_size,
            "clusters": setting.n_clusters,
            "noise_share": setting.noise,
            "score": setting.score,
            "representative": sweep.representatives.contains(&place),
            "recommended": place == sweep.best,
        })
    };
    summary.fact("settings", Value::from_iter(sweep.settings.iter().enumerate().map(fact)));
    summary.fact("agreement", Value::from_iter(sweep.agreement.chunks(sweep.settings.len())));
}

/// The settings, aligned for people or as CSV.
fn table(sweep: &Sweep, aligned: bool) -> String {
    const HEADER: [&str; 6] = ["min_samples", "min_cluster_size", "clusters", "noise_share", "score", "mark"];
    let line = |cells: [String; 6]| match &cells {
        [samples, size, clusters, noise, score, mark] if aligned => {
            format!("{samples:>11}  {size:>16}  {clusters:>8}  {noise:>11}  {score:>6}  {mark}")
                .trim_end()
                .to_owned()
        }
        _ => cells.join(","),
    };
    let row = |(place, setting): (usize, &Setting)| {
        let marks = [
            (place == sweep.best, "recommended"),
            (sweep.representatives.contains(&place), "representative"),
        ];
        [
            setting.min_samples.to_string(),
            setting.min_cluster_size.to_string(),
            setting.n_clusters.to_string(),
            format!("{:.4}", setting.noise),
            format!("{:.4}", setting.score),
            marks.into_iter().filter_map(|(holds, mark)| holds.then_some(mark)).collect::<Vec<_>>().join(" "),
        ]
    };
    let rows = [HEADER.map(str::to_owned)].into_iter().chain(sweep.settings.iter().enumerate().map(row));
    rows.map(|cells| line(cells) + "\n").collect()
}
