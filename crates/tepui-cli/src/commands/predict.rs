//! `tepui predict`.

use std::path::PathBuf;

use clap::Args;
use tepui::Model;
use tepui_io::BatchSize;

use crate::bubbles::describe_approximation;
use crate::destination::Destination;
use crate::findings::Findings;
use crate::grouped::GroupCounts;
use crate::input::{Passes, Purpose, Source};
use crate::labelling::Labelling;
use crate::options::Common;
use crate::summary::counted;
use crate::{Failure, Result};

#[derive(Args)]
#[command(mut_arg("columns", |columns| {
    columns.help("The columns that hold the model's features, in its order [default: those with the saved names]")
}))]
pub struct Options {
    /// A file from --save, or from save() in Python
    model: PathBuf,
    /// Add the nested clusterings of a model of clusters, as layer_1, layer_2 and so on
    #[arg(long)]
    layers: bool,
    /// Give no cluster or class to a row of higher novelty; with 1 every row can get one [default: 0.5 for a
    /// smoothed model, 0.7 or 0.9 for other clusters, and for classes from 0.5 to 0.9 as confidence rises]
    #[arg(long, value_name = "0..1")]
    max_novelty: Option<f64>,
    #[command(flatten)]
    pub(super) common: Common,
}

impl Options {
    pub fn run(&self) -> Result<()> {
        if let Some(most) = self.max_novelty.filter(|most| !(0.0..=1.0).contains(most)) {
            return Err(Failure::usage(format!("--max-novelty must be from 0 to 1, got {most}")));
        }
        let destination = Destination::new(&self.common, None, [&*self.model])?;
        let file = destination.load(&self.model)?;
        let n_fitted = match (&file.model, file.graph()) {
            _ if file.detector().is_some() && self.max_novelty.is_some() => {
                return Err(Failure::usage(
                    "--max-novelty needs a model of clusters or classes, not of outliers",
                ));
            }
            (Model::Outliers(outliers), _) => outliers.n_rows(),
            (Model::Grouped(grouped), _) => {
                let scored = grouped.detectors().map(tepui::Outliers::n_rows);
                grouped.graphs().map(tepui::DensityGraph::n_rows).chain(scored).sum()
            }
            (
                Model::Clustering(_) | Model::Classification(_) | Model::Peaks(_) | Model::Stream(_),
                Some(graph),
            ) => graph.summary().map_or(graph.n_rows(), |bubbles| bubbles.n_rows() as usize),
            (other, _) => {
                let problem = format!("this is a {}, which cannot predict", other.kind());
                return Err(Failure::in_file(
                    &self.model,
                    format!("{problem}; save a clusterer, a classifier or an outlier detector"),
                ));
            }
        };
        if self.layers && (file.clustering().is_none() || matches!(file.model, Model::Stream(_))) {
            return Err(Failure::usage(format!(
                "--layers needs a model of clusters, and this one's kind is {}",
                file.model.kind()
            )));
        }
        let purpose = Purpose::predict(&self.common, &file);
        let mut source = Source::open(purpose, BatchSize::default(), Passes::One, &destination)?;
        let mut rows = destination.rows()?;
        let begin_summary = |source: &Source| {
            let mut summary = source.summary();
            summary.line("Model", format!("{}, fitted on {}", file.info.estimator, counted(n_fitted, "row")));
            summary.fact("estimator", file.info.estimator.as_str());
            summary
        };
        let mut summary;
        if let Some(outliers) = file.detector() {
            let mut findings = Findings::of_detector(outliers, Findings::USUAL_TOP, &destination);
            let mut groups = GroupCounts::default();
            if let Model::Grouped(_) = file.model {
                source.pass(rows.stage(), |input| {
                    let (grouped, grouping) = groups.split(&input, &file, None)?;
                    rows.write(&input.table, &findings.score_groups(&input, grouped, &grouping)?.columns())
                })?;
            } else {
                findings.of_all(&mut source, outliers, &mut rows)?;
            }
            summary = begin_summary(&source);
            groups.describe_groups(&file, &mut summary);
            findings.describe(&mut summary);
        } else {
            let labelling = Labelling::of_new_rows(self.layers, self.max_novelty).of_all(
                &mut source,
                &file,
                &mut rows,
            )?;
            summary = begin_summary(&source);
            if let Some(bubbles) = file.graph().and_then(|graph| graph.summary()) {
                describe_approximation(bubbles, &mut summary);
            }
            labelling.describe(&file, &mut summary);
        }
        rows.finish(&mut summary)?;
        destination.report(&summary)
    }
}
