//! `tepui outliers`.

use clap::Args;
use serde_json::{Value, json};
use tepui::job::Job;
use tepui::{GraphParams, OutlierScores, Size};
use tepui_io::results::Added;
use tepui_io::{NewColumn, Place};

use crate::bubbles::{Bubbling, Summarised};
use crate::destination::Destination;
use crate::input::{Input, Missing};
use crate::options::{Common, Geometry, Given};
use crate::report::Reporting;
use crate::summary::Summary;
use crate::{Failure, Result, results};

#[derive(Args)]
pub struct Options {
    /// The rows that a row's density is measured over; auto pools a small and a large value [default: auto]
    #[arg(long, value_name = "N|auto")]
    min_samples: Option<Size>,
    /// How many of the most unusual rows the summary lists
    #[arg(long, value_name = "N", default_value_t = 5)]
    top: usize,
    #[command(flatten)]
    geometry: Geometry,
    #[command(flatten)]
    bubbling: Bubbling,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    pub(super) common: Common,
}

/// The most unusual rows so far, and those without a score.
#[derive(Default)]
struct Findings {
    /// Each score with its row and place, highest first.
    top: Vec<(f64, usize, Place)>,
    missing: Missing,
}

impl Options {
    pub fn run(&self, given: Given) -> Result<()> {
        let min_samples = self.min_samples.unwrap_or(OutlierScores::default().min_samples);
        let detector = OutlierScores { min_samples, metric: self.geometry.metric()? };
        detector.check()?;
        let graph = GraphParams { metric: detector.metric, ..GraphParams::default() };
        let job = self.geometry.job(&self.common, None, Vec::new(), graph.into())?;
        let n_bubbles = self.bubbling.checked(given, detector.metric)?;
        self.reporting.check(&self.common, None)?;
        let destination = Destination::new(&self.common, None, None)?;
        if let Some(n_bubbles) = n_bubbles {
            return self.run_on_bubbles(&job, detector, n_bubbles, &destination);
        }
        let (input, mut summary) = Input::to_fit(&self.common, &job, &destination)?;
        self.reporting.check_columns(&input)?;
        let scores = input.compute(|data, monitor| detector.fit(data, monitor))?;
        let mut findings = Findings::default();
        let ranks = results::ranks(Added::OutlierRank, findings.add(&input, &scores, self.top), scores.len());
        findings.describe(&mut summary);
        let added = [NewColumn::floats(Added::OutlierScore, scores), ranks];
        self.reporting.write_columns(&input, ("outliers", &added), &mut summary)?;
        destination.finish(&input.table, &added, summary)
    }

    fn run_on_bubbles(
        &self,
        job: &Job,
        detector: OutlierScores,
        n_bubbles: usize,
        destination: &Destination,
    ) -> Result<()> {
        let mut file = Summarised::read(&self.common, job, n_bubbles, destination)?;
        let (bubbles, distance) = (&file.bubbles, self.bubbling.bubble_distance);
        let fitted = destination.session.watched(|monitor| detector.of_summary(bubbles, distance, monitor));
        let fitted = fitted.map_err(Failure::of_rows(&self.common.file))?;
        let (mut findings, mut rows) = (Findings::default(), destination.rows()?);
        file.source.pass(rows.stage(), |input| {
            let scores = input.apply(|data, monitor| fitted.scores(data, monitor))?;
            findings.add(&input, &scores, self.top);
            rows.write(&input.table, &[NewColumn::floats(Added::OutlierScore, scores)])
        })?;
        let mut summary = file.summary();
        findings.describe(&mut summary);
        summary
            .note("there is no outlier_rank, which needs all the scores at once; --top N lists the highest");
        rows.finish(&mut summary)?;
        destination.report(&summary)
    }
}

impl Findings {
    /// Returns the rows of the batch that could still be among the `most` highest, in order. For the first
    /// batch these are all that have a score.
    fn add(&mut self, input: &Input, scores: &[f64], most: usize) -> Vec<usize> {
        self.missing.add_unscored(input, scores);
        let floor = match self.top.last() {
            _ if input.table.first_row() == 0 || self.top.len() < most => f64::NEG_INFINITY,
            lowest => lowest.map_or(f64::INFINITY, |lowest| lowest.0),
        };
        let mut ranked: Vec<_> = (0..scores.len()).filter(|&row| scores[row] > floor).collect();
        ranked.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        let best = &ranked[..most.min(ranked.len())];
        let entry = |(&row, place): (&usize, Place)| (scores[row], input.table.first_row() + row, place);
        self.top.extend(best.iter().zip(input.table.places(best)).map(entry));
        self.top.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.top.truncate(most);
        ranked
    }

    fn describe(&self, summary: &mut Summary) {
        self.missing.describe(summary);
        for (rank, (score, _, place)) in self.top.iter().enumerate() {
            summary.line(if rank == 0 { "Outliers" } else { "" }, format!("{score:.3}  {place}"));
        }
        let facts = self.top.iter().map(|(score, row, _)| json!({"row": row, "outlier_score": score}));
        summary.fact("outliers", Value::from_iter(facts));
    }
}
