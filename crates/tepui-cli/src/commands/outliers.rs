//! `tepui outliers`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use tepui::job::{Estimator, Job};
use tepui::methods::outliers::{Contamination, OutlierSample};
use tepui::{GraphParams, Model, OutlierDetector, OutlierScores, Size};
use tepui_io::results::Added;
use tepui_io::{BatchSize, Classes, NewColumn};

use crate::bubbles::{Bubbling, Summarised, refuse_whole_table_options};
use crate::destination::Destination;
use crate::findings::Findings;
use crate::grouped::{GroupCounts, Splitting};
use crate::input::{Input, Passes, Purpose, Source};
use crate::options::{Common, Geometry, Given};
use crate::report::Reporting;
use crate::summary::Summary;
use crate::{Failure, Result, results};

#[derive(Args)]
#[command(
    mut_arg("metric", |metric| {
        let help = metric.get_help().map(ToString::to_string).unwrap_or_default();
        metric.help(format!("{help} [default: manhattan, or euclidean for glosh]")).hide_default_value(true)
    }),
    mut_arg("neighbors", |neighbors| neighbors.hide(true)),
    mut_arg("n_bubbles", |bubbles| {
        bubbles.help("glosh: read the file in batches, and work on a summary of N bubbles. Otherwise it is --batches")
    }),
)]
pub struct Options {
    /// Flag this share of the rows, up to 0.5 [default: those that score above 0.5]
    #[arg(long, value_name = "SHARE")]
    contamination: Option<f64>,
    /// How many of the most unusual rows the summary lists
    #[arg(long, value_name = "N", default_value_t = Findings::USUAL_TOP)]
    top: usize,
    /// glosh adds the column glosh, and flags no rows
    #[arg(long, value_name = "NAME", default_value = "auto")]
    method: Method,
    /// The rows that GLOSH measures density over; auto pools a small and a large value. It implies --method glosh
    #[arg(long, value_name = "N|auto")]
    min_samples: Option<Size>,
    /// Save the model, for `tepui predict` or for Python
    #[arg(long, value_name = "MODEL", help_heading = "Output")]
    save: Option<PathBuf>,
    /// Read the file twice in batches, and never hold all of it; there is then no outlier_rank
    #[arg(long, help_heading = "Files larger than memory")]
    batches: bool,
    #[command(flatten)]
    geometry: Geometry,
    #[command(flatten)]
    splitting: Splitting,
    #[command(flatten)]
    bubbling: Bubbling,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    pub(super) common: Common,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Method {
    Auto,
    Glosh,
}

/// The options that only one method takes.
const RULES: &[(&[&str], &[&str])] = &[
    (&["contamination", "save", "batches", "by"], &["auto"]),
    (&["min_samples", "bubble_distance"], &["glosh"]),
];

impl Options {
    pub fn run(&self, given: Given) -> Result<()> {
        let implies_glosh = given.has("min_samples") || given.has("bubble_distance");
        if self.method == Method::Glosh || (implies_glosh && !given.has("method")) {
            given.check_method("glosh", RULES)?;
            return self.run_glosh(given);
        }
        given.check_method("auto", RULES)?;
        let contamination = self.contamination.map_or(Contamination::Auto, Contamination::Share);
        let detector = OutlierDetector {
            contamination,
            ..self.common.context.outlier_detector(self.geometry.metric()?)
        };
        let mut job =
            self.geometry.job(&self.common, None, Vec::new(), Estimator::OutlierDetector(detector))?;
        // The detector gives each column a scale of its own.
        job.preparing.auto_scale &= given.has("auto_scale");
        job.columns.by = self.splitting.by.clone();
        if self.batches || self.bubbling.n_bubbles.is_some() {
            refuse_whole_table_options(given, if self.batches { "--batches" } else { "--bubbles" })?;
            return self.run_in_batches(&job, detector);
        }
        self.reporting.check(&self.common, self.save.as_ref())?;
        let destination = Destination::new(&self.common, self.save.as_deref(), None)?;
        let (input, mut summary) = Input::to_fit(&self.common, &job, &destination)?;
        self.reporting.check_columns(&input)?;
        let (file, grouping) = match job.columns.by {
            Some(_) => input.fit_groups(&job).map(|(file, (_, grouping))| (file, Some(grouping)))?,
            None => (input.fit(&job)?, None),
        };
        let Some(outliers) = file.detector() else { unreachable!("a detector fits outliers") };
        destination.save(&file, &mut summary)?;

        let mut findings = Findings::of_detector(outliers, self.top, &destination);
        let scored = if grouping.is_some() {
            let mut groups = GroupCounts::default();
            let (grouped, grouping) = groups.split(&input, &file, grouping.as_ref())?;
            groups.describe_groups(&file, &mut summary);
            findings.score_groups(&input, grouped, &grouping)?
        } else {
            findings.score(&input, outliers)?
        };
        let ranks = results::ranks(Added::OutlierRank, scored.ranked(), input.table.row_count());
        let mut added = scored.columns();
        added.insert(1, ranks);
        findings.describe(&mut summary);
        self.reporting.write_columns(&input, ("outliers", &added), &mut summary)?;
        destination.finish(&input.table, &added, summary)
    }

    fn run_in_batches(&self, job: &Job, detector: OutlierDetector) -> Result<()> {
        let mut sample = OutlierSample::new(detector.metric)?;
        let destination = Destination::new(&self.common, self.save.as_deref(), None)?;
        let purpose = Purpose::fit(&self.common, job);
        let mut source = Source::open(purpose, BatchSize::default(), Passes::Several, &destination)?;
        source.scale_for(job)?;
        source.pass(Some("sampling"), |input| input.learn(|data, monitor| sample.add(data, monitor)))?;
        let fitted = destination.session.watched(|monitor| detector.fit_sample(&sample, monitor));
        let outliers = fitted.map_err(Failure::of_rows(&self.common.file))?;

        let mut summary = source.summary();
        let model = Model::Outliers(outliers.clone());
        // The model is saved before any row is written, so that a closed pipe does not lose it.
        destination
            .save(&source.recipe.model_file(model, &job.estimator, &Classes::default()), &mut summary)?;
        let (mut findings, mut rows) =
            (Findings::of_detector(&outliers, self.top, &destination), destination.rows()?);
        findings.of_all(&mut source, &outliers, &mut rows)?;
        describe_batches(&findings, &mut summary);
        rows.finish(&mut summary)?;
        destination.report(&summary)
    }

    fn run_glosh(&self, given: Given) -> Result<()> {
        let min_samples = self.min_samples.unwrap_or(OutlierScores::default().min_samples);
        let glosh = OutlierScores { min_samples, metric: self.geometry.metric()? };
        glosh.check()?;
        let graph = GraphParams { metric: glosh.metric, ..GraphParams::default() };
        let job = self.geometry.job(&self.common, None, Vec::new(), graph.into())?;
        let n_bubbles = self.bubbling.checked(given, glosh.metric)?;
        self.reporting.check(&self.common, None)?;
        let destination = Destination::new(&self.common, None, None)?;
        if let Some(n_bubbles) = n_bubbles {
            return self.run_glosh_on_bubbles(&job, glosh, n_bubbles, &destination);
        }
        let (input, mut summary) = Input::to_fit(&self.common, &job, &destination)?;
        self.reporting.check_columns(&input)?;
        let mut findings = Findings::of_glosh(self.top);
        let scored = findings.add(&input, input.compute(|data, monitor| glosh.fit(data, monitor))?);
        let ranks = results::ranks(Added::OutlierRank, scored.ranked(), input.table.row_count());
        let added: Vec<NewColumn> = scored.columns().into_iter().chain([ranks]).collect();
        findings.describe(&mut summary);
        self.reporting.write_columns(&input, ("outliers", &added), &mut summary)?;
        destination.finish(&input.table, &added, summary)
    }

    fn run_glosh_on_bubbles(
        &self,
        job: &Job,
        glosh: OutlierScores,
        n_bubbles: usize,
        destination: &Destination,
    ) -> Result<()> {
        let mut file = Summarised::read(&self.common, job, n_bubbles, destination)?;
        let (bubbles, distance) = (&file.bubbles, self.bubbling.bubble_distance);
        let fitted = destination.session.watched(|monitor| glosh.of_summary(bubbles, distance, monitor));
        let fitted = fitted.map_err(Failure::of_rows(&self.common.file))?;
        let (mut findings, mut rows) = (Findings::of_glosh(self.top), destination.rows()?);
        file.source.pass(rows.stage(), |input| {
            let scores = input.apply(|data, monitor| fitted.scores(data, monitor))?;
            rows.write(&input.table, &findings.add(&input, scores).columns())
        })?;
        let mut summary = file.summary();
        describe_batches(&findings, &mut summary);
        rows.finish(&mut summary)?;
        destination.report(&summary)
    }
}

fn describe_batches(findings: &Findings, summary: &mut Summary) {
    findings.describe(summary);
    summary.note("there is no outlier_rank, which needs all the scores at once; --top N lists the highest");
}
