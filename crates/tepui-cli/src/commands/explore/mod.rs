//! `tepui explore`.

mod reproduce;

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use tepui::graph::CoreDistance;
use tepui::{DensityGraph, GraphParams, Hdbscan, Neighbors, Size};
use tepui_explore::{Framing, MAX_MIN_SAMPLES, Outcome, Server, Start};
use tepui_io::Output;

use self::reproduce::Typed;
use crate::destination::{self, Destination, is_input};
use crate::failure::is_standard;
use crate::input::Input;
use crate::options::{Common, Geometry, Given};
use crate::report::Reporting;
use crate::selection::Selecting;
use crate::transforms::Transforms;
use crate::{Failure, Result, interrupt};

#[derive(Args)]
#[command(
    mut_arg("output", |option| option.hide(true)),
    mut_arg("project", |option| option.hide(true)),
    mut_arg("core_distance", |option| option.hide(true)),
    mut_arg("json", |option| option.help("Print the summary, with the page's address, as JSON")),
    mut_arg("report", |option| option.help("Write the views as one page that works offline, and start no server")),
    mut_arg("label_file", |option| option.help("Where labels and pairs are saved [default: FILE.labels.csv]"))
)]
pub struct Options {
    /// Where the slider for the fewest rows of a cluster starts
    #[arg(long, value_name = "N|auto", default_value = "auto")]
    min_cluster_size: Size,
    /// Where the slider for the rows that density is measured over starts
    #[arg(long, value_name = "N|auto", default_value = "auto")]
    min_samples: Size,
    #[arg(long, value_name = "N", help = format!("Where that slider ends [default: {MAX_MIN_SAMPLES}]"))]
    max_min_samples: Option<usize>,
    /// The column of texts that name the clusters [default: the one that holds sentences]
    #[arg(long, value_name = "COLUMN")]
    text: Option<String>,
    /// The port to listen on, at 127.0.0.1 [default: any free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the page's address
    #[arg(long)]
    no_browser: bool,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    selecting: Selecting,
    #[command(flatten)]
    geometry: Geometry,
    #[command(flatten)]
    transforms: Transforms,
    #[command(flatten)]
    pub(super) common: Common,
}

impl Options {
    pub fn run(&self, given: Given) -> Result<()> {
        let Self { common, selecting, reporting, min_samples, min_cluster_size, .. } = self;
        self.check()?;
        let (steps, metric) = self.transforms.steps_before_hdbscan(self.geometry.metric()?, false)?;
        let selection = selecting.selection(metric)?;
        let neighbors = self.geometry.neighbors.unwrap_or(Neighbors::Auto);
        let hdbscan = self.transforms.smoothing(Hdbscan {
            min_samples: Some(*min_samples),
            min_cluster_size: *min_cluster_size,
            metric,
            selection,
            neighbors: Some(neighbors),
            ..Hdbscan::default()
        });
        let max_min_samples = self.max_min_samples.unwrap_or(Start::of(&hdbscan).max_min_samples());
        let params = GraphParams { metric, max_min_samples, neighbors, ..GraphParams::default() };
        let mut job = self.geometry.job(common, selecting.labels.as_deref(), steps, params.into())?;
        job.columns.text = self.text.clone();
        let (label_file, destination) =
            (self.label_file()?, Destination::new(common, None, selecting.files())?);
        let pairs = selecting.read_constraints(common)?;
        let (mut input, mut summary) = Input::to_fit(common, &job, &destination)?;
        reporting.check_columns(&input)?;
        input.pairs = pairs;
        let hdbscan = input.suit(hdbscan, given, &mut summary)?;
        let (start, params) = (Start::of(&hdbscan), GraphParams { metric: hdbscan.metric, ..params });

        let graph = input.compute(|data, monitor| DensityGraph::fit(data, &params, monitor))?;
        input.describe_missing_in(&graph, &mut summary);
        summary.search(&graph);
        let explorer = reporting.explorer(&input, (Some(graph), start), label_file.clone(), &mut summary)?;
        label_file.iter().for_each(|path| input.warn_if_newer_than(path, &mut summary));
        let Some(label_file) = label_file.filter(|_| reporting.report.is_none()) else {
            reporting.save(&explorer, &input, &Outcome::default(), &mut summary)?;
            return destination.report(&summary);
        };
        input.compute(|_, monitor| explorer.prepare_slider(monitor))?;
        let typed = Typed::new(given, &input, &label_file);
        drop(input);

        summary.line("Saving", format!("labels and pairs in {}", label_file.display()));
        let reproducer = Box::new(move |recipe: &_| typed.command(recipe));
        let port = self.port.unwrap_or(0);
        let server = Server::start(Arc::new(explorer), reproducer, port, common.threads, Framing::Never)
            .map_err(|error| Failure::Refused(error.to_string()))?;
        if !self.no_browser && server.open_browser().is_err() {
            summary.warn("no browser could be started; open the address yourself");
        }
        summary.note("the explorer runs until Ctrl-C");
        summary.fact("url", server.url());
        destination.report(&summary)?;
        if !common.json {
            destination::print(&format!("{}\n", server.url()))?;
        }
        loop {
            std::thread::park();
        }
    }

    fn check(&self) -> Result<()> {
        let refused = [
            (self.common.output.is_some(), "-o does not go with explore; use Export in the page"),
            (self.transforms.project, "--project does not go with explore, where the labels keep changing"),
            (self.selecting.core_distance != CoreDistance::Knn, "explore needs --core-distance knn"),
        ];
        if let Some((_, problem)) = refused.iter().find(|rule| rule.0) {
            return Err(Failure::usage(problem));
        }
        self.reporting.check_drawing(&self.common, None)
    }

    /// The file that labels are saved in. A report only reads it, and so can do without.
    fn label_file(&self) -> Result<Option<PathBuf>> {
        let Self { common: Common { file, .. }, selecting, .. } = self;
        let path: Option<PathBuf> = selecting.label_file.clone().or_else(|| file.beside(".labels.csv"));
        if self.reporting.report.is_some() {
            return Ok(path);
        }
        let path = path.filter(|path| !is_standard(path));
        let path =
            path.ok_or_else(|| Failure::usage("give --label-file the name of a file to save labels in"))?;
        if file.files()?.paths().chain(selecting.constraints.as_deref()).any(|input| is_input(input, &path)) {
            return Err(Failure::in_file(
                &path,
                "--label-file would overwrite an input; choose another name",
            ));
        }
        interrupt::deferred(|| Output::file(&path)).map_err(|error| {
            Failure::Refused(format!("{error}; name another place for labels with --label-file"))
        })?;
        Ok(Some(path))
    }
}
