//! `tepui predict`.

use std::path::PathBuf;

use clap::Args;
use tepui::Model;
use tepui_io::ModelFile;

use crate::destination::Destination;
use crate::input::Input;
use crate::options::Common;
use crate::summary::counted;
use crate::{Failure, Result, results};

#[derive(Args)]
#[command(mut_arg("columns", |columns| {
    columns.help("The columns that hold the model's features, in its order [default: those with the saved names]")
}))]
pub struct Options {
    /// A file from --save, or from save() in Python
    model: PathBuf,
    #[command(flatten)]
    common: Common,
}

impl Options {
    pub fn run(&self) -> Result<()> {
        let destination = Destination::new(&self.common, None, [&*self.model])?;
        let loaded = destination.session.watched(|monitor| Ok(ModelFile::load(&self.model, monitor)))?;
        let file = loaded.map_err(Failure::of_file(&self.model))?;
        let graph = match (&file.model, file.graph()) {
            (Model::Clustering(_) | Model::Classification(_) | Model::Peaks(_), Some(graph)) => graph,
            (other, _) => {
                let problem = format!("this is a {}, which cannot predict", other.kind());
                return Err(Failure::in_file(
                    &self.model,
                    format!("{problem}; save a clusterer or a classifier"),
                ));
            }
        };
        let (input, mut summary) = Input::to_predict(&self.common, &file, graph.space(), &destination)?;
        summary
            .line("Model", format!("{}, fitted on {}", file.info.estimator, counted(graph.n_rows(), "row")));
        summary.fact("estimator", file.info.estimator.as_str());

        let missing = input.compute(|data, _| graph.unusable_rows(data))?;
        input.describe_missing(missing.iter().map(|&row| row as usize), &mut summary);
        let mut added = Vec::new();
        if let Some(clustering) = file.clustering() {
            let rows = input.compute(|data, monitor| clustering.predict(data, monitor))?;
            added = results::clusters(rows, clustering.clusters(), &input.classes, &mut summary);
        } else if let Model::Peaks(peaks) = &file.model {
            let labels = input.compute(|data, monitor| peaks.predict(data, monitor))?;
            added.push(results::peaks(labels, missing.len(), peaks, &mut summary));
        }
        if let Model::Classification(classification) = &file.model {
            let rows = input.compute(|data, monitor| classification.predict(data, monitor))?;
            added.extend(results::classes(&rows.labels, &rows.confidences, &input.classes, &mut summary));
        }
        destination.finish(&input.table, &added, summary)
    }
}
