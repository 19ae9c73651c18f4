//! Giving batches of rows the results of a fitted model, and counting them for the summary.

use tepui::clustering::{Cluster, Prediction};
use tepui::graph::{FOREIGN, UNUSUAL};
use tepui::{Data, Model, Monitor};
use tepui_io::results::{
    Added, class_columns, cluster_class_column, cluster_columns, layer_columns, placed_columns,
};
use tepui_io::{Classes, ModelFile, NewColumn};

use crate::Result;
use crate::grouped::GroupCounts;
use crate::input::{Input, Missing, Source};
use crate::results::{ClassCounts, ClusterCounts};
use crate::rows::Rows;
use crate::summary::{Summary, share_of_rows};

/// Labels batches with a model, and counts the results. By default the rows are those that the model was fitted on,
/// so none is novel.
#[derive(Default)]
pub struct Labelling {
    missing: Missing,
    clusters: ClusterCounts,
    classes: ClassCounts,
    groups: GroupCounts,
    /// Whether a clustering's layers are added too.
    layers: bool,
    new_rows: Option<NewRows>,
}

#[derive(Default)]
struct NewRows {
    max_novelty: Option<f64>,
    /// How many there were, and how many were beyond each mark of novelty.
    all: usize,
    unusual: usize,
    foreign: usize,
}

impl Labelling {
    /// For rows that the model has not seen, which get a column of their novelty.
    pub fn of_new_rows(layers: bool, max_novelty: Option<f64>) -> Self {
        Self { layers, new_rows: Some(NewRows { max_novelty, ..NewRows::default() }), ..Self::default() }
    }

    /// Labels and writes all the rows.
    pub fn of_all(mut self, source: &mut Source, file: &ModelFile, rows: &mut Rows) -> Result<Self> {
        source.pass(rows.stage(), |input| rows.write(&input.table, &self.label(&input, file)?))?;
        Ok(self)
    }

    /// The columns that the model adds to a batch.
    pub fn label(&mut self, input: &Input, file: &ModelFile) -> Result<Vec<NewColumn>> {
        if let Model::Grouped(_) = file.model {
            let max_novelty = self.new_rows.as_ref().and_then(|rows| rows.max_novelty);
            return self.groups.label(input, file, None, max_novelty);
        }
        let (mut added, mut novelty) = (Vec::new(), Vec::new());
        if let Some(mut prediction) = self.place_in_clusters(input, file)? {
            novelty = std::mem::take(&mut prediction.novelty);
            let classes = match &file.model {
                Model::Clustering(clustering) => {
                    let classes = Classes(file.info.classes.clone());
                    cluster_class_column(&prediction.labels, clustering.clusters(), &classes)
                }
                _ => None,
            };
            renumber(file, &mut prediction.labels);
            self.clusters.add(&prediction.labels);
            added = cluster_columns(prediction);
            if let Some(clustering) = file.clustering().filter(|_| self.layers) {
                added.extend(layer_columns(
                    self.ask(input, |data, monitor| clustering.predict_layers(data, monitor))?,
                ));
            }
            added.extend(classes);
        }
        match &file.model {
            Model::Peaks(peaks) => {
                let mut rows = self.ask(input, |data, monitor| peaks.place(data, monitor))?;
                renumber(file, &mut rows.labels);
                novelty = std::mem::take(&mut rows.novelty);
                self.clusters.add(&rows.labels);
                added = placed_columns(peaks, rows);
            }
            Model::Classification(classification) => {
                let rows = self.ask(input, |data, monitor| classification.predict(data, monitor))?;
                self.classes.add(&rows.labels);
                added.extend(class_columns(
                    &rows.labels,
                    &rows.confidences,
                    &Classes(file.info.classes.clone()),
                ));
                novelty = rows.novelty;
            }
            _ => {}
        }
        input.recipe.showing().convert(&mut added);
        self.missing.add_unscored(input, &novelty);
        if let Some(counts) = &mut self.new_rows {
            let beyond = |mark: f64| novelty.iter().filter(|&&own| own > mark).count();
            counts.all += novelty.len();
            counts.unusual += beyond(UNUSUAL);
            counts.foreign += beyond(FOREIGN);
            added.push(NewColumn::floats(Added::Novelty, novelty));
        }
        Ok(added)
    }

    /// `None` if the model has no hierarchy of clusters.
    fn place_in_clusters(&self, input: &Input, file: &ModelFile) -> Result<Option<Prediction>> {
        let prediction = match (&file.model, file.clustering()) {
            (Model::Stream(_), None) => unlabelled(input.table.row_count()),
            (Model::Stream(stream), _) => self.ask(input, |data, monitor| stream.predict(data, monitor))?,
            (_, Some(clustering)) => self.ask(input, |data, monitor| clustering.predict(data, monitor))?,
            _ => return Ok(None),
        };
        Ok(Some(prediction))
    }

    fn ask<T: Send>(
        &self,
        input: &Input,
        job: impl FnOnce(&Data, &Monitor) -> tepui::Result<T> + Send,
    ) -> Result<T> {
        input.apply(|data, monitor| match self.new_rows {
            None => job(&data.clone().with_novelty(&vec![0.0; data.n_rows()])?, monitor),
            Some(NewRows { max_novelty: Some(most), .. }) => {
                job(&data.clone().with_max_novelty(most)?, monitor)
            }
            Some(_) => job(data, monitor),
        })
    }

    pub fn describe(&self, file: &ModelFile, summary: &mut Summary) {
        if let Model::Grouped(_) = file.model {
            return self.groups.describe(file, summary);
        }
        let classes = Classes(file.info.classes.clone());
        self.missing.describe(summary);
        if let Some(numbering) = file.numbering() {
            // Density peaks know nothing more of their clusters than the numbers.
            let plain = vec![Cluster::default(); numbering.numbers.len()];
            let clusters = file.clustering().map_or(&plain[..], |clustering| clustering.clusters());
            self.clusters.describe(clusters, &numbering, self.missing.count, &classes, summary);
        }
        if let Model::Classification(_) = file.model {
            self.classes.describe(&classes, summary);
        }
        if let Some(NewRows { all, unusual, foreign, .. }) = self.new_rows {
            let [first, second] = [unusual, foreign].map(|count| share_of_rows(count, all.max(1)));
            summary.line("Novelty", format!("{first} above {UNUSUAL}, and {second} above {FOREIGN}"));
            summary.fact("unusual", unusual);
            summary.fact("foreign", foreign);
        }
    }
}

/// The lasting numbers that a model of clusters gives to new rows.
pub fn clusters_of(input: &Input, file: &ModelFile) -> Result<Vec<i32>> {
    let mut labels = match &file.model {
        Model::Peaks(peaks) => input.apply(|data, monitor| peaks.predict(data, monitor))?,
        _ => Labelling::of_new_rows(false, None)
            .place_in_clusters(input, file)?
            .map(|rows| rows.labels)
            .unwrap_or_default(),
    };
    renumber(file, &mut labels);
    Ok(labels)
}

/// Gives labels the numbers that the model has kept from an earlier one. A stream's have theirs already.
fn renumber(file: &ModelFile, labels: &mut [i32]) {
    file.info.numbering.iter().for_each(|numbering| numbering.apply(labels));
}

/// What a stream gives rows with missing values, before it has seen any others.
fn unlabelled(rows: usize) -> Prediction {
    Prediction {
        labels: vec![-1; rows],
        probabilities: vec![0.0; rows],
        outlier_scores: vec![f64::NAN; rows],
        novelty: vec![f64::NAN; rows],
    }
}
