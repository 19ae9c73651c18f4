//! `tepui sweep`.

mod table;
mod values;

use std::io::{self, IsTerminal};

use clap::Args;
use tepui::job::Job;
use tepui::methods::hdbscan::{Setting, SmoothedGraph, Sweep};
use tepui::{DensityGraph, GraphParams, Guidance, Hdbscan, SweepParams};
use tepui_explore::{Outcome, Start};
use tepui_io::NewColumn;
use tepui_io::results::Added;

use self::table::{describe, table};
use self::values::Values;
use crate::bubbles::{Bubbling, Summarised};
use crate::destination::{self, Destination};
use crate::failure::is_standard;
use crate::input::Input;
use crate::options::{Common, Geometry, Given};
use crate::report::Reporting;
use crate::selection::Selecting;
use crate::summary::Summary;
use crate::transforms::Transforms;
use crate::{Failure, Result};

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
    bubbling: Bubbling,
    #[command(flatten)]
    geometry: Geometry,
    #[command(flatten)]
    transforms: Transforms,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    pub(super) common: Common,
}

impl Options {
    pub fn run(&self, given: Given) -> Result<()> {
        let Self { common, selecting, min_samples: Values(values), .. } = self;
        let (steps, metric) =
            self.transforms.steps_before_hdbscan(self.geometry.metric()?, selecting.is_guided())?;
        let selection = selecting.selection(metric)?;
        let graph_params = GraphParams {
            metric,
            max_min_samples: values[values.len() - 1],
            core_distance: selecting.core_distance,
            ..GraphParams::default()
        };
        let params =
            SweepParams { min_samples: values.clone(), min_cluster_size: self.min_cluster_size, selection };
        params.check()?;
        let job = self.geometry.job(common, selecting.labels.as_deref(), steps, graph_params.into())?;
        if let Some(n_bubbles) = self.bubbling.checked(given, self.geometry.metric()?)? {
            return self.run_on_bubbles(&job, n_bubbles, &graph_params, &params);
        }
        self.reporting.check(common, None)?;
        let destination = Destination::new(common, None, selecting.files())?;
        let pairs = selecting.read_constraints(common)?;
        let (mut input, mut summary) = Input::to_fit(common, &job, &destination)?;
        self.reporting.check_columns(&input)?;
        input.pairs = pairs;
        input.annotate(selecting.label_file.as_deref(), &mut summary)?;
        input.transform(&job, &mut summary)?;
        let hdbscan = self.transforms.smoothing(Hdbscan {
            metric,
            selection,
            neighbors: self.geometry.neighbors,
            ..Hdbscan::default()
        });
        let hdbscan = input.suit(hdbscan, given, &mut summary)?;
        let (start, graph_params) = (
            Start::of(&hdbscan),
            GraphParams { metric: hdbscan.metric, neighbors: hdbscan.search(), ..graph_params },
        );

        let graph = input.compute(|data, monitor| DensityGraph::fit(data, &graph_params, monitor))?;
        let mut sweep = input.compute(|_, monitor| match start.smoothing {
            Some(n_components) => SmoothedGraph::new(&graph, n_components, selecting.core_distance, monitor)?
                .sweep(&params, input.guidance(), monitor),
            None => graph.sweep(&params, input.guidance(), monitor),
        })?;
        // As in `cluster`, a row that takes no part is not noise.
        for setting in &mut sweep.settings {
            let unclustered = setting.labels.iter().filter(|&&label| label < 0).count();
            setting.noise = (unclustered - graph.missing_rows().len()) as f64 / graph.n_rows() as f64;
        }
        input.describe_missing_in(&graph, &mut summary);
        summary.search(&graph);
        describe(&sweep, &mut summary);
        let best = &sweep.settings[sweep.best];
        self.transforms.advise(best.noise, &input, &mut summary);
        let start = Start {
            min_samples: best.min_samples.into(),
            min_cluster_size: best.min_cluster_size.into(),
            ..start
        };
        let outcome = Outcome { sweep: Some(&sweep), ..Outcome::default() };
        self.reporting.write(&input, (Some(graph), start), &outcome, &mut summary)?;

        self.finish(&sweep, &destination, summary, |summary| {
            let column = |(name, setting): (String, &Setting)| {
                NewColumn::integers(name, setting.labels.iter().copied())
            };
            destination.finish(&input.table, &Vec::from_iter(self.written(&sweep).map(column)), summary)
        })
    }

    fn run_on_bubbles(
        &self,
        job: &Job,
        n_bubbles: usize,
        graph_params: &GraphParams,
        params: &SweepParams,
    ) -> Result<()> {
        let common = &self.common;
        let (destination, blamed) = (Destination::new(common, None, None)?, Failure::of_rows(&common.file));
        let mut file = Summarised::read(common, job, n_bubbles, &destination)?;
        // The bubbles' class counts are the guidance.
        let (session, guidance) = (destination.session, Guidance::default());
        let distance = self.bubbling.bubble_distance;
        let graph = session
            .watched(|monitor| DensityGraph::of_summary(&file.bubbles, graph_params, distance, monitor));
        let graph = graph.map_err(&blamed)?;
        let sweep = session.watched(|monitor| graph.sweep(params, guidance, monitor)).map_err(&blamed)?;
        let mut summary = file.summary();
        describe(&sweep, &mut summary);

        self.finish(&sweep, &destination, summary, |mut summary| {
            let cluster = |(name, setting): (String, &Setting)| {
                session.watched(|monitor| {
                    let hierarchy =
                        graph.hierarchy(setting.min_samples, setting.min_cluster_size, monitor)?;
                    Ok((name, hierarchy.clusters(&params.selection, guidance, monitor)?))
                })
            };
            let clusterings = self.written(&sweep).map(cluster).collect::<tepui::Result<Vec<_>>>()?;
            let mut rows = destination.rows()?;
            file.source.pass(rows.stage(), |input| {
                let mut added = Vec::new();
                for (name, clustering) in &clusterings {
                    let labels = input.apply(|data, monitor| clustering.predict(data, monitor))?.labels;
                    added.push(NewColumn::integers(name, labels));
                }
                rows.write(&input.table, &added)
            })?;
            rows.finish(&mut summary)?;
            destination.report(&summary)
        })
    }

    /// Prints the table of settings, and lets `write` do the rest if there is a file to write.
    fn finish(
        &self,
        sweep: &Sweep,
        destination: &Destination,
        summary: Summary,
        write: impl FnOnce(Summary) -> Result<()>,
    ) -> Result<()> {
        let is_taken = self.common.json || self.common.output.as_deref().is_some_and(is_standard);
        let printed =
            if is_taken { Ok(()) } else { destination::print(&table(sweep, io::stdout().is_terminal())) };
        match self.common.output {
            None => printed.and_then(|()| destination.report(&summary)),
            // A closed pipe must not cost the file.
            Some(_) => write(summary).and(printed),
        }
    }

    /// The settings whose labels are written, with the names of their columns.
    fn written<'a>(&'a self, sweep: &'a Sweep) -> impl Iterator<Item = (String, &'a Setting)> {
        let others = (sweep.settings.iter().enumerate())
            .filter(|(place, _)| self.all_settings || sweep.representatives.contains(place))
            .map(|(_, setting)| (Added::ClusterAt.numbered(setting.min_samples), setting));
        [(Added::Cluster.into(), &sweep.settings[sweep.best])].into_iter().chain(others)
    }
}
