//! Describing a fitted model by the table that it was fitted on.

use std::sync::Arc;

use rayon::prelude::*;
use tepui::clustering::{Layers, Numbering};
use tepui::data::Unit;
use tepui::graph::Portrait;
use tepui::job::Grouping;
use tepui::{Clustering, Grouped, Model, Monitor};
use tepui_io::groups::first_clusters;
use tepui_io::{Classes, Mixing, Result, Table};

use crate::{Clusters, Columns, Description, Place, Rows, Times};

/// The rows that a model was fitted on, with what is known about them. Each part has a value for every row, or is absent.
#[derive(Clone, Default)]
pub struct Subject {
    /// The table.
    pub table: Option<Arc<Table>>,
    /// Its columns that may be compared, counted from 0. Those that hold no measurements, categories or dates are not.
    pub columns: Vec<usize>,
    /// How its categories and dates are read.
    pub mixing: Mixing,
    /// Its column of texts.
    pub text: Option<String>,
    /// How many rows each counts as.
    pub weights: Option<Vec<f64>>,
    /// The labels of the classes.
    pub classes: Classes,
    /// Each row's class, or -1.
    pub labels: Option<Vec<i32>>,
    /// Where the rows are.
    pub places: Option<Vec<Place>>,
    /// The unit for the clusters' radii.
    pub unit: Unit,
    /// When the rows are, and whether that is in seconds since 1970.
    pub times: Option<(Vec<f64>, bool)>,
    /// For a model of each group, their names and their rows.
    pub groups: Option<(Vec<String>, Grouping)>,
    /// The clusters' lasting numbers, if they are not their labels.
    pub numbering: Option<Numbering>,
}

/// How much a description holds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Detail {
    /// Every layer of a clustering, and not only the selected one.
    pub layers: bool,
    /// The outlines that GeoJSON needs.
    pub outlines: bool,
}

fn clustering_of(model: &Model) -> Option<&Clustering> {
    match model {
        Model::Clustering(clustering) => Some(clustering),
        Model::Classification(classification) => classification.groups(),
        _ => None,
    }
}

impl Subject {
    /// The cluster of each fitted row, if the model has clusters.
    pub fn labels(&self, model: &Model) -> Option<Vec<i32>> {
        match (model, &self.groups) {
            (Model::Peaks(peaks), _) => Some(peaks.labels()),
            (Model::Grouped(grouped), Some((_, grouping))) => {
                let labels = |(model, first): (&Option<Model>, i32)| {
                    let own = model.as_ref().and_then(|model| self.labels(model)).unwrap_or_default();
                    Vec::from_iter(own.into_iter().map(|label| if label < 0 { label } else { first + label }))
                };
                let all: Vec<_> = grouped.0.par_iter().zip(first_clusters(grouped)).map(labels).collect();
                all.iter().any(|own| !own.is_empty()).then(|| grouping.scatter(all, -1))
            }
            _ => clustering_of(model).map(Clustering::labels),
        }
    }

    /// For each cluster of a model for each group, its group's name.
    pub fn cluster_groups(&self, model: &Model) -> Vec<String> {
        let (Model::Grouped(grouped), Some((names, _))) = (model, &self.groups) else { return Vec::new() };
        let counts = grouped.0.iter().map(|model| model.as_ref().map_or(0, tepui_io::groups::n_clusters));
        names.iter().zip(counts).flat_map(|(name, count)| std::iter::repeat_n(name.clone(), count)).collect()
    }

    /// What is known about the rows, apart from their columns and texts.
    pub fn rows(&self) -> Rows<'_> {
        Rows {
            weights: self.weights.as_deref(),
            classes: self.labels.as_deref().map(|labels| (&self.classes, labels)),
            places: self.places.as_deref(),
            unit: self.unit,
            times: self.times.as_ref().map(|(values, are_dates)| Times { values, are_dates: *are_dates }),
            ..Rows::default()
        }
    }

    /// A line for each of the model's clusters.
    pub fn describe(&self, model: &Model, detail: Detail, monitor: &Monitor) -> Result<Description> {
        let labels = self.labels(model).ok_or_else(|| {
            tepui::Error::Data(format!("only clusters can be described, and this is a {}", model.kind()))
        })?;
        let layers = match clustering_of(model).filter(|_| detail.layers) {
            Some(clustering) => clustering.layers(monitor)?,
            None => Layers { labels: vec![labels], parents: vec![Vec::new()], best: 0 },
        };
        let portraits = layers.labels.iter().map(|labels| self.portraits(model, labels, monitor));
        let (portraits, groups) = (portraits.collect::<tepui::Result<Vec<_>>>()?, self.cluster_groups(model));
        let clusters =
            |((labels, parents), portraits)| Clusters { labels, parents, portraits, groups: &groups };
        let each = layers.labels.iter().map(Vec::as_slice).zip(layers.parents.iter().map(Vec::as_slice));
        let clusters = Vec::from_iter(each.zip(portraits.iter().map(Vec::as_slice)).map(clusters));

        let table = self.table.as_deref();
        let readings = table.map(|table| table.readings(&self.columns, &self.mixing)).transpose()?;
        let texts = table.zip(self.text.as_deref()).map(|(table, column)| table.texts(column)).transpose()?;
        let columns = readings.as_ref().map(|own| Columns {
            names: &own.names,
            kinds: &own.kinds,
            values: own.values[..].into(),
        });
        let rows = Rows { columns, texts: texts.as_deref(), has_outlines: detail.outlines, ..self.rows() };
        let mut description = rows.describe(&clusters, monitor)?;
        let selected = description.lines.iter_mut().filter(|line| line.layer == layers.best);
        for (line, cluster) in selected.zip(clustering_of(model).map_or(&[][..], Clustering::clusters)) {
            line.separation = cluster.separation;
            if let (None, Some(&(class, count))) = (&self.labels, cluster.classes.first()) {
                let total: f64 = cluster.classes.iter().map(|class| class.1).sum();
                line.class = Some((self.classes.text(class), count / total));
                line.name = line.named();
            }
        }
        if let Some(Numbering { numbers, .. }) = &self.numbering {
            for line in &mut description.lines {
                if line.layer == layers.best {
                    line.cluster = numbers.get(line.cluster).map_or(line.cluster, |&number| number as usize);
                } else if line.layer + 1 == layers.best {
                    line.parent = line.parent.and_then(|parent| Some(*numbers.get(parent)? as usize));
                }
            }
        }
        description.selected = layers.best;
        Ok(description)
    }

    fn portraits(&self, model: &Model, labels: &[i32], monitor: &Monitor) -> tepui::Result<Vec<Portrait>> {
        match (model, &self.groups) {
            (Model::Grouped(grouped), Some((_, grouping))) => {
                self.portraits_in_groups(grouped, grouping, monitor)
            }
            _ => model.graph().map_or(Ok(Vec::new()), |graph| graph.portraits(labels, monitor)),
        }
    }

    /// A cluster is compared with the others of its own group.
    fn portraits_in_groups(
        &self,
        grouped: &Grouped,
        grouping: &Grouping,
        monitor: &Monitor,
    ) -> tepui::Result<Vec<Portrait>> {
        let of_group = |(model, rows): (&Option<Model>, &Vec<u32>)| {
            let Some((model, labels)) = model.as_ref().and_then(|model| Some((model, self.labels(model)?)))
            else {
                return Ok(Vec::new());
            };
            let mut portraits = self.portraits(model, &labels, &monitor.quiet())?;
            portraits
                .iter_mut()
                .flat_map(|own| &mut own.typical_rows)
                .for_each(|row| *row = rows[*row] as usize);
            Ok(portraits)
        };
        let all: Vec<Vec<Portrait>> =
            grouped.0.par_iter().zip(grouping.members()).map(of_group).collect::<tepui::Result<_>>()?;
        Ok(all.into_iter().flatten().collect())
    }
}
