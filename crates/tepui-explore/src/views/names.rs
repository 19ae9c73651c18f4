//! The names of the clusters in each layer, from their descriptions.

use std::sync::OnceLock;

use serde::Serialize;
use tepui::Monitor;
use tepui_describe::{Clusters, Columns, Rows, Subject};
use tepui_io::Readings;
use ts_rs::TS;

use super::groups::LISTED;
use crate::sheet::{Content, Sheet};
use crate::spots::Group;
use crate::view::Clustered;
use crate::{Explorer, Result};

/// The contrasts that are given beside a name.
const CONTRASTS: usize = 3;

#[derive(Serialize, TS)]
pub struct Names {
    /// From fine to coarse.
    layers: Vec<NamedLayer>,
    /// The place of the selected clusters.
    pub(crate) selected: usize,
}

#[derive(Serialize, TS)]
struct NamedLayer {
    count: usize,
    /// The largest, by label.
    clusters: Vec<Name>,
}

#[derive(Serialize, TS)]
struct Name {
    #[serde(flatten)]
    group: Group,
    /// Empty if nothing sets the cluster apart.
    name: String,
    /// Its keywords, or else how it differs from the rest.
    detail: String,
}

/// What clusters are named by. The cells are read when the first name is needed.
pub struct Namer {
    subject: Subject,
    read: OnceLock<(Readings, Option<Vec<String>>)>,
}

impl Namer {
    pub fn new(mut subject: Subject, sheet: &Sheet) -> Self {
        let shown = sheet.headings.iter().filter(|heading| heading.content != Content::Vectors);
        let compared = shown.filter(|heading| Some(&heading.name) != sheet.text.as_ref());
        subject.columns.sort_unstable();
        let is_given = |column: &usize| subject.columns.binary_search(column).is_ok();
        subject.columns = compared.map(|heading| heading.column).filter(is_given).collect();
        Self { subject, read: OnceLock::new() }
    }

    fn rows(&self, Sheet { table, mixing, text, .. }: &Sheet) -> Result<Rows<'_>> {
        let (readings, texts) = match self.read.get() {
            Some(read) => read,
            None => {
                let texts = text.as_deref().map(|column| table.texts(column)).transpose()?;
                let read = (table.readings(&self.subject.columns, mixing)?, texts);
                self.read.get_or_init(|| read)
            }
        };
        let Readings { names, kinds, values } = readings;
        let columns = (!names.is_empty()).then(|| Columns { names, kinds, values: values[..].into() });
        Ok(Rows { columns, texts: texts.as_deref(), classes: None, ..self.subject.rows() })
    }
}

impl Explorer {
    pub(crate) fn names_view(&self, clustered: &Clustered, monitor: &Monitor) -> Result<Names> {
        match clustered {
            &Clustered::Clusters(settings) => {
                let layers = self.clustering(settings, &self.known(), monitor)?.layers(monitor)?;
                self.names(layers.labels, layers.best, monitor)
            }
            Clustered::Peaks(settings) => {
                self.names(vec![self.peaks(settings, monitor)?.labels()], 0, monitor)
            }
        }
    }

    pub(crate) fn names(
        &self,
        mut layers: Vec<Vec<i32>>,
        selected: usize,
        monitor: &Monitor,
    ) -> Result<Names> {
        let counts = Vec::from_iter(layers.iter().map(|labels| tepui::data::count_clusters(labels)));
        layers.iter_mut().flatten().filter(|label| **label >= LISTED as i32).for_each(|label| *label = -1);
        let (known, mut rows) = (self.known(), self.namer.rows(&self.sheet)?);
        // One label would otherwise rename a whole cluster, so labels name only what nothing else can.
        if rows.columns.is_none() && rows.texts.is_none() && rows.places.is_none() {
            rows.classes = Some((&known.classes, &known.labels));
        }
        let clusters = Vec::from_iter(layers.iter().map(|labels| Clusters { labels, ..Clusters::default() }));
        let description = rows.describe(&clusters, monitor)?;
        let named = |(layer, count): (usize, usize)| {
            let lines = description.lines.iter().filter(|line| line.layer == layer);
            let groups = self.picture.groups(&layers[layer], count.min(LISTED));
            let names = lines.zip(groups).map(|(line, group)| {
                let keywords = line.keywords.as_ref().filter(|words| !words.is_empty());
                let detail =
                    keywords.map_or_else(|| description.brief(line, CONTRASTS), |words| words.join(", "));
                Name { group, name: line.name.clone(), detail }
            });
            NamedLayer { count, clusters: names.collect() }
        };
        Ok(Names { layers: counts.into_iter().enumerate().map(named).collect(), selected })
    }
}

impl Names {
    pub fn n_layers(&self) -> usize {
        self.layers.len()
    }
}
