//! `tepui classify`.

use std::path::PathBuf;

use clap::Args;
use tepui::graph::CoreDistance;
use tepui::job::Estimator;
use tepui::methods::classify::{LabelAudit, Method, Weighting};
use tepui::{Classifier, DensityGraph, GraphParams, Model};
use tepui_explore::{Outcome, Start};
use tepui_io::NewColumn;
use tepui_io::results::{Added, audit_columns};

use crate::destination::Destination;
use crate::grouped::Splitting;
use crate::input::Input;
use crate::options::{Common, Geometry, Given, choice};
use crate::report::Reporting;
use crate::summary::{SHOWN, Summary, counted, listed};
use crate::transforms::Transforms;
use crate::{Result, results};

#[derive(Args)]
pub struct Options {
    /// The column with the classes of some rows; empty, NA or -1 where unknown
    #[arg(long, value_name = "COLUMN", required_unless_present_any = ["suggest", "label_file"])]
    labels: Option<String>,
    /// Labels by row number, as the explorer saves them; they prevail over those of --labels
    #[arg(long, value_name = "FILE")]
    label_file: Option<PathBuf>,
    /// How labels spread
    #[arg(long, value_name = "NAME", default_value = Method::default().name(),
          value_parser = choice::<Method>(Method::NAMES))]
    method: Method,
    /// Number the N rows that are most worth labelling next, in suggested_rank; needs no labels
    #[arg(long, value_name = "N", conflicts_with = "by")]
    suggest: Option<usize>,
    /// Rank the labels that are most likely wrong, in label_doubt and suggested_label
    #[arg(long, conflicts_with = "by")]
    audit: bool,
    /// Save the model, for `tepui predict` or for Python
    #[arg(long, value_name = "MODEL", help_heading = "Output")]
    save: Option<PathBuf>,

    /// Which distances are stretched towards the borders between classes
    #[arg(long, value_name = "NAME", help_heading = EXPANSION, default_value = Weighting::default().name(),
          value_parser = choice::<Weighting>(Weighting::NAMES))]
    weighting: Weighting,
    /// The rows, itself included, that a row's density is measured over
    #[arg(long, value_name = "N", help_heading = EXPANSION, default_value_t = Classifier::default().min_samples)]
    min_samples: usize,
    /// How density is measured; all_points takes quadratic time
    #[arg(long, value_name = "NAME", help_heading = EXPANSION, default_value = CoreDistance::default().name(),
          value_parser = choice::<CoreDistance>(CoreDistance::NAMES))]
    core_distance: CoreDistance,
    /// The largest stretch
    #[arg(long, help_heading = EXPANSION, default_value_t = Classifier::default().rho)]
    rho: f64,
    /// How sharply the stretch peaks at a border
    #[arg(long, help_heading = EXPANSION, default_value_t = Classifier::default().xi)]
    xi: f64,
    #[command(flatten)]
    geometry: Geometry,
    #[command(flatten)]
    splitting: Splitting,
    #[command(flatten)]
    transforms: Transforms,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    pub(super) common: Common,
}

const EXPANSION: &str = "With --method expansion";

impl Options {
    pub fn run(&self, given: Given) -> Result<()> {
        let Self { method, min_samples, core_distance, weighting, rho, xi, .. } = *self;
        given.check_method(method.name(), &[(&["min_samples", "rho", "xi"], &[Method::Expansion.name()])])?;
        let label_file = self.label_file.as_deref();
        let is_guided = self.labels.is_some() || label_file.is_some();
        let (steps, metric) =
            self.transforms.steps(self.geometry.metric()?, self.geometry.neighbors, is_guided)?;
        let neighbors = self.geometry.neighbors.unwrap_or(Classifier::default().neighbors);
        let classifier =
            Classifier { method, min_samples, core_distance, weighting, rho, xi, metric, neighbors };
        let mut job = self.geometry.job(
            &self.common,
            self.labels.as_deref(),
            steps,
            Estimator::Classifier(classifier),
        )?;
        job.columns.by = self.splitting.by.clone();
        self.reporting.check(&self.common, self.save.as_ref())?;
        let destination = Destination::new(&self.common, self.save.as_deref(), label_file)?;
        let (mut input, mut summary) = Input::to_fit(&self.common, &job, &destination)?;
        self.reporting.check_columns(&input)?;
        input.annotate(label_file, &mut summary)?;
        let labels = input.labels.clone().unwrap_or_else(|| vec![-1; input.table.row_count()]);
        input.transform(&job, &mut summary)?;
        if job.columns.by.is_some() {
            return input.run_by_group(&job, summary, &destination);
        }

        if let (Some(count), 0, None, false) = (self.suggest, input.classes.len(), &self.save, self.audit) {
            let params = GraphParams { metric, neighbors, ..GraphParams::default() };
            let graph = input.compute(|data, monitor| DensityGraph::fit(data, &params, monitor))?;
            input.describe_missing_in(&graph, &mut summary);
            summary.search(&graph);
            let suggested = suggest(&graph, &labels, count, &input, &mut summary)?;
            self.reporting.write(&input, (None, Start::default()), &Outcome::default(), &mut summary)?;
            return destination.finish(&input.table, &[suggested], summary);
        }

        let fitted = input.compute(|data, monitor| classifier.fit(data, &labels, monitor))?;
        input.describe_missing_in(fitted.graph(), &mut summary);
        summary.search(fitted.graph());
        summary.line("Method", method.name());
        summary.fact("method", method.name());
        let mut added =
            results::classes(&fitted.labels(), &fitted.confidences(), &input.classes, &mut summary);
        if self.audit {
            added.extend(audit(fitted.graph(), &labels, &input, &mut summary)?);
        } else if !labels.contains(&-1) {
            summary.note(
                "every row has a label already; leave a cell empty to have its class predicted, or use --audit",
            );
        }
        if let Some(count) = self.suggest {
            added.push(suggest(fitted.graph(), &labels, count, &input, &mut summary)?);
        }
        let file = input.recipe.model_file(Model::Classification(fitted), &job.estimator, &input.classes);
        destination.save(&file, &mut summary)?;
        self.reporting.write_columns(&input, (method.name(), &added), &mut summary)?;
        destination.finish(&input.table, &added, summary)
    }
}

/// Lists the labels for which another class is likelier, the most doubted first.
fn audit(
    graph: &DensityGraph,
    labels: &[i32],
    input: &Input,
    summary: &mut Summary,
) -> Result<[NewColumn; 2]> {
    let audit = input.compute(|_, monitor| graph.audit(labels, monitor))?;
    let LabelAudit { doubts, suggested } = &audit;
    let mut doubted = Vec::from_iter((0..labels.len()).filter(|&row| suggested[row] >= 0));
    let audited = counted(doubted.len(), "label");
    doubted.retain(|&row| suggested[row] != labels[row]);
    doubted.sort_by(|&a, &b| doubts[b].total_cmp(&doubts[a]));
    summary.line("Doubted", format!("{} of {audited}", doubted.len()));
    for &row in doubted.iter().take(SHOWN) {
        let [given, likelier] = [labels[row], suggested[row]].map(|class| input.classes.text(class));
        summary.line(
            "",
            format!("{}: {given}, likelier {likelier} ({:.2})", input.table.place(row), doubts[row]),
        );
    }
    if doubted.len() > SHOWN {
        summary.line("", format!("and {} more", doubted.len() - SHOWN));
    }
    summary.fact("doubted", doubted);
    Ok(audit_columns(audit, &input.classes))
}

fn suggest(
    graph: &DensityGraph,
    labels: &[i32],
    count: usize,
    input: &Input,
    summary: &mut Summary,
) -> Result<NewColumn> {
    let rows = input.compute(|_, monitor| graph.suggest(labels, count, monitor))?;
    if !rows.is_empty() {
        summary.line("Suggested", listed(rows.iter().map(|&row| input.table.place(row)), SHOWN));
    }
    if rows.len() < count {
        summary.warn(format!("only {} could be suggested", counted(rows.len(), "row")));
    }
    summary.fact("suggested", rows.clone());
    Ok(results::ranks(Added::SuggestedRank, rows, labels.len()))
}
