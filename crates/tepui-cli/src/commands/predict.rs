//! `tepui predict`.

use std::path::PathBuf;

use clap::Args;
use tepui::Model;
use tepui_io::BatchSize;

use crate::bubbles::describe_approximation;
use crate::destination::Destination;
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
    #[command(flatten)]
    pub(super) common: Common,
}

impl Options {
    pub fn run(&self) -> Result<()> {
        let destination = Destination::new(&self.common, None, [&*self.model])?;
        let file = destination.load(&self.model)?;
        let graph = match (&file.model, file.graph()) {
            (
                Model::Clustering(_)
                | Model::Classification(_)
                | Model::Peaks(_)
                | Model::Stream(_)
                | Model::Grouped(_),
                Some(graph),
            ) => graph,
            (other, _) => {
                let problem = format!("this is a {}, which cannot predict", other.kind());
                return Err(Failure::in_file(
                    &self.model,
                    format!("{problem}; save a clusterer or a classifier"),
                ));
            }
        };
        if self.layers && (file.clustering().is_none() || matches!(file.model, Model::Stream(_))) {
            return Err(Failure::usage(format!(
                "--layers needs a model of clusters, not a {}",
                file.model.kind()
            )));
        }
        let purpose = Purpose::predict(&self.common, &file, graph);
        let mut source = Source::open(purpose, BatchSize::default(), Passes::One, &destination)?;
        let mut rows = destination.rows()?;
        let mut labelling = Labelling::default();
        labelling.layers = self.layers;
        let labelling = labelling.of_all(&mut source, &file, &mut rows)?;

        let mut summary = source.summary();
        let fitted = match &file.model {
            Model::Grouped(grouped) => grouped.graphs().map(tepui::DensityGraph::n_rows).sum(),
            _ => graph.summary().map_or(graph.n_rows(), |bubbles| bubbles.n_rows() as usize),
        };
        summary.line("Model", format!("{}, fitted on {}", file.info.estimator, counted(fitted, "row")));
        summary.fact("estimator", file.info.estimator.as_str());
        graph.summary().inspect(|bubbles| describe_approximation(bubbles, &mut summary));
        labelling.describe(&file, &mut summary);
        rows.finish(&mut summary)?;
        destination.report(&summary)
    }
}
