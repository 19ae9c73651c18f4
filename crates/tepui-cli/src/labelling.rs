//! Giving batches of rows the results of a fitted model, and counting them for the summary.

use tepui::Model;
use tepui::clustering::{Cluster, Prediction};
use tepui_io::results::{
    class_columns, cluster_class_column, cluster_columns, layer_columns, placed_columns,
};
use tepui_io::{Classes, ModelFile, NewColumn};

use crate::Result;
use crate::grouped::GroupCounts;
use crate::input::{Input, Missing, Source};
use crate::results::{ClassCounts, ClusterCounts};
use crate::rows::Rows;
use crate::summary::Summary;

#[derive(Default)]
pub struct Labelling {
    missing: Missing,
    clusters: ClusterCounts,
    classes: ClassCounts,
    groups: GroupCounts,
    /// Whether a clustering's layers are added too.
    pub layers: bool,
}

impl Labelling {
    /// Labels and writes all the rows.
    pub fn of_all(mut self, source: &mut Source, file: &ModelFile, rows: &mut Rows) -> Result<Self> {
        source.pass(rows.stage(), |input| rows.write(&input.table, &self.label(&input, file)?))?;
        Ok(self)
    }

    /// The columns that the model adds to a batch.
    pub fn label(&mut self, input: &Input, file: &ModelFile) -> Result<Vec<NewColumn>> {
        if let Model::Grouped(_) = file.model {
            return self.groups.label(input, file, None);
        }
        let prediction = match (&file.model, file.clustering()) {
            (Model::Stream(_), None) => Some(unlabelled(input.table.row_count())),
            (Model::Stream(stream), _) => Some(input.apply(|data, monitor| stream.predict(data, monitor))?),
            (_, Some(clustering)) => Some(input.apply(|data, monitor| clustering.predict(data, monitor))?),
            _ => None,
        };
        let mut added = Vec::new();
        if let Some(prediction) = prediction {
            self.missing.add_unscored(input, &prediction.outlier_scores);
            self.clusters.add(&prediction.labels);
            let classes = match &file.model {
                Model::Clustering(clustering) => {
                    let classes = Classes(file.info.classes.clone());
                    cluster_class_column(&prediction.labels, clustering.clusters(), &classes)
                }
                _ => None,
            };
            added = cluster_columns(prediction);
            if let Some(clustering) = file.clustering().filter(|_| self.layers) {
                added.extend(layer_columns(
                    input.apply(|data, monitor| clustering.predict_layers(data, monitor))?,
                ));
            }
            added.extend(classes);
        } else if let Some(graph) = file.graph() {
            let unusable = input.apply(|data, _| graph.unusable_rows(data))?;
            self.missing.add(input, unusable.into_iter().map(|row| row as usize));
        }
        match &file.model {
            Model::Peaks(peaks) => {
                let rows = input.apply(|data, monitor| peaks.place(data, monitor))?;
                self.clusters.add(&rows.labels);
                added = placed_columns(peaks, rows);
            }
            Model::Classification(classification) => {
                let rows = input.apply(|data, monitor| classification.predict(data, monitor))?;
                self.classes.add(&rows.labels);
                added.extend(class_columns(
                    &rows.labels,
                    &rows.confidences,
                    &Classes(file.info.classes.clone()),
                ));
            }
            _ => {}
        }
        input.recipe.showing().convert(&mut added);
        Ok(added)
    }

    pub fn describe(&self, file: &ModelFile, summary: &mut Summary) {
        if let Model::Grouped(_) = file.model {
            return self.groups.describe(file, summary);
        }
        let (classes, missing) = (Classes(file.info.classes.clone()), self.missing.count);
        self.missing.describe(summary);
        match (&file.model, file.clustering()) {
            (Model::Stream(stream), _) => {
                let clusters = stream.clustering().map_or(&[][..], |clustering| clustering.clusters());
                let numbered = stream.numbers().iter().map(|&number| number as usize).zip(clusters);
                self.clusters.describe(numbered, missing, &classes, summary);
            }
            (Model::Peaks(peaks), _) => {
                let clusters = vec![Cluster::default(); peaks.centres().len()];
                self.clusters.describe(clusters.iter().enumerate(), missing, &classes, summary);
            }
            (_, Some(clustering)) => {
                self.clusters.describe(clustering.clusters().iter().enumerate(), missing, &classes, summary);
            }
            _ => {}
        }
        if let Model::Classification(_) = file.model {
            self.classes.describe(&classes, summary);
        }
    }
}

/// What a stream gives rows with missing values, before it has seen any others.
fn unlabelled(rows: usize) -> Prediction {
    Prediction {
        labels: vec![-1; rows],
        probabilities: vec![0.0; rows],
        outlier_scores: vec![f64::NAN; rows],
    }
}
