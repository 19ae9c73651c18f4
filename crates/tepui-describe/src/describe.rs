//! A line for each cluster, from all that is known about its rows.

use std::collections::BTreeMap;

use geo::MultiPolygon;
use rayon::prelude::*;
use tepui::data::Unit;
use tepui::graph::Portrait;
use tepui::{Error, Metric, Monitor, Result};
use tepui_io::{Classes, format_date};

use crate::contrasts::{Background, Columns, Contrast, rounded};
use crate::keywords::{self, Corpus};
use crate::members::Members;
use crate::places::{Extent, Place, outline};

const NAME_CONTRASTS: usize = 2;
const EXAMPLE_LETTERS: usize = 300;

/// What is known about the rows. Each part has a value for every row, or is absent.
#[derive(Clone, Copy, Default)]
pub struct Rows<'a> {
    /// The columns to compare.
    pub columns: Option<Columns<'a>>,
    /// How many rows each counts as.
    pub weights: Option<&'a [f64]>,
    /// The labels of the classes, and each row's class or -1.
    pub classes: Option<(&'a Classes, &'a [i32])>,
    /// The texts to take words from.
    pub texts: Option<&'a [String]>,
    /// Where the rows are.
    pub places: Option<&'a [Place]>,
    /// The unit for the clusters' radii.
    pub unit: Unit,
    /// Whether the clusters' outlines are drawn too.
    pub has_outlines: bool,
    /// When the rows are.
    pub times: Option<Times<'a>>,
}

/// A time for each row.
#[derive(Clone, Copy)]
pub struct Times<'a> {
    /// NaN where it is missing.
    pub values: &'a [f64],
    /// Whether they are seconds since 1970.
    pub are_dates: bool,
}

/// One clustering of the rows. All but the labels may be empty.
#[derive(Clone, Copy, Default)]
pub struct Clusters<'a> {
    /// The cluster of each row, or -1.
    pub labels: &'a [i32],
    /// For each cluster, the one in the next layer that holds it, or -1.
    pub parents: &'a [i32],
    /// For each cluster, what the distances say about it.
    pub portraits: &'a [Portrait],
    /// For each cluster, the group of rows that it was found in.
    pub groups: &'a [String],
}

/// A line for each cluster, layer by layer.
#[derive(Clone, Debug, Default)]
pub struct Description {
    /// The finest layer comes first.
    pub lines: Vec<Line>,
    /// The layer that holds the model's own clusters.
    pub selected: usize,
    /// The unit of the clusters' radii.
    pub unit: Unit,
    /// Whether their periods are in seconds since 1970.
    pub has_dates: bool,
}

/// One cluster.
#[derive(Clone, Debug, Default)]
pub struct Line {
    /// Its layer, from 0.
    pub layer: usize,
    /// Its label, or its lasting number.
    pub cluster: usize,
    /// The cluster in the next layer that holds it.
    pub parent: Option<usize>,
    /// The group of rows that it was found in.
    pub group: Option<String>,
    /// A few words, from its keywords, its class or its contrasts. It is empty if nothing sets it apart.
    pub name: String,
    /// The number of its rows.
    pub n_rows: usize,
    /// Their share of all the rows, by weight.
    pub share: f64,
    /// How clearly it stands apart, and its typical rows.
    pub portrait: Option<Portrait>,
    /// Its [separation](tepui::clustering::Cluster::separation), if it is one of the model's own and has any.
    pub separation: Option<f64>,
    /// The commonest class among its labelled rows, and its share of them.
    pub class: Option<(String, f64)>,
    /// The columns that set it apart, the largest difference first.
    pub contrasts: Vec<Contrast>,
    /// The words and phrases that set it apart, if there are texts.
    pub keywords: Option<Vec<String>>,
    /// The start of its most typical text.
    pub example: Option<String>,
    /// Where it is.
    pub extent: Option<Extent>,
    /// Its first and its last time.
    pub period: Option<[f64; 2]>,
    pub(crate) outline: Option<MultiPolygon>,
}

impl Rows<'_> {
    /// Describes the clusters of each layer.
    pub fn describe(&self, layers: &[Clusters], monitor: &Monitor) -> Result<Description> {
        let n_rows = layers.first().map_or(0, |layer| layer.labels.len());
        self.check(layers, n_rows)?;
        let background = self.columns.map(|columns| Background::new(columns, self.weights, n_rows));
        let corpus = self.texts.map(Corpus::new);
        let total = self.weights.map_or(n_rows as f64, |weights| weights.iter().sum());
        let mut lines = Vec::new();
        for (layer, clusters) in layers.iter().enumerate() {
            let members = Members::of(clusters.labels);
            let keywords = corpus.as_ref().map(|corpus| corpus.keywords(&members));
            let line = |cluster: usize| {
                let (rows, portrait) = (members.rows(cluster), clusters.portraits.get(cluster));
                let mut line = Line {
                    layer,
                    cluster,
                    parent: clusters.parents.get(cluster).and_then(|&parent| parent.try_into().ok()),
                    group: clusters.groups.get(cluster).cloned(),
                    n_rows: rows.len(),
                    share: rows.iter().map(|&row| self.weight(row)).sum::<f64>() / total,
                    portrait: portrait.cloned(),
                    class: self.class(rows),
                    contrasts: background.as_ref().map_or_else(Vec::new, |all| all.contrasts(rows)),
                    keywords: keywords.as_ref().map(|all| all[cluster].clone()),
                    example: portrait.and_then(|own| self.example(&own.typical_rows)),
                    period: self.period(rows),
                    ..self.placed(rows)
                };
                line.name = line.named();
                monitor.check().map(|()| line)
            };
            let mut own: Vec<Line> = (0..members.len()).into_par_iter().map(line).collect::<Result<_>>()?;
            background.iter().for_each(|background| tell_apart(&mut own, &members, background));
            lines.append(&mut own);
        }
        let unit = if self.unit == Unit::Degree { Unit::Kilometre } else { self.unit };
        Ok(Description {
            lines,
            selected: 0,
            unit,
            has_dates: self.times.is_some_and(|times| times.are_dates),
        })
    }

    fn check(&self, layers: &[Clusters], n_rows: usize) -> Result<()> {
        let of_columns =
            self.columns.filter(|own| !own.kinds.is_empty()).map(|own| own.values.len() / own.kinds.len());
        let lengths = [
            of_columns,
            self.weights.map(<[_]>::len),
            self.classes.map(|classes| classes.1.len()),
            self.texts.map(<[_]>::len),
            self.places.map(<[_]>::len),
            self.times.map(|times| times.values.len()),
        ];
        let mut lengths = lengths.into_iter().flatten().chain(layers.iter().map(|layer| layer.labels.len()));
        match lengths.find(|&length| length != n_rows) {
            Some(length) => {
                Err(Error::Data(format!("the clusters are of {n_rows} rows, but the table has {length}")))
            }
            None => Ok(()),
        }
    }

    fn weight(&self, row: u32) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row as usize])
    }

    fn class(&self, rows: &[u32]) -> Option<(String, f64)> {
        let ((classes, labels), mut counts) = (self.classes?, BTreeMap::<i32, f64>::new());
        for &row in rows.iter().filter(|&&row| labels[row as usize] >= 0 && self.weight(row) > 0.0) {
            *counts.entry(labels[row as usize]).or_default() += self.weight(row);
        }
        let (&class, count) = counts.iter().rev().max_by(|a, b| a.1.total_cmp(b.1))?;
        Some((classes.text(class), count / counts.values().sum::<f64>()))
    }

    fn example(&self, typical_rows: &[usize]) -> Option<String> {
        let text =
            typical_rows.iter().filter_map(|&row| self.texts?.get(row)).find(|text| !text.is_empty())?;
        Some(text.chars().take(EXAMPLE_LETTERS).collect())
    }

    fn period(&self, rows: &[u32]) -> Option<[f64; 2]> {
        let all = self.times?.values;
        let times = || rows.iter().map(|&row| all[row as usize]).filter(|time| time.is_finite());
        Some([times().reduce(f64::min)?, times().reduce(f64::max)?])
    }

    /// A line with nothing but the cluster's place.
    fn placed(&self, rows: &[u32]) -> Line {
        let Some(places) = self.places else { return Line::default() };
        let own = || {
            let weighted = rows.iter().map(|&row| (places[row as usize], self.weight(row)));
            weighted.filter(|([latitude, longitude], _)| latitude.abs() <= 90.0 && longitude.is_finite())
        };
        let outline =
            self.has_outlines.then(|| outline(&Vec::from_iter(own().map(|entry| entry.0)))).flatten();
        Line { extent: Extent::of(own()), outline, ..Line::default() }
    }
}

/// Where several clusters get the same name from their columns, adds to each name a contrast with the others.
fn tell_apart(lines: &mut [Line], members: &Members, background: &Background) {
    let mut namesakes = BTreeMap::<(Option<String>, String), Vec<usize>>::new();
    for line in lines.iter().filter(|line| !line.name.is_empty() && line.name == line.named_by_columns()) {
        namesakes.entry((line.group.clone(), line.name.clone())).or_default().push(line.cluster);
    }
    for clusters in namesakes.into_values().filter(|clusters| clusters.len() > 1) {
        let rows = Vec::from_iter(clusters.iter().map(|&cluster| members.rows(cluster)));
        for (cluster, contrasts) in clusters.into_iter().zip(background.contrasts_among(&rows)) {
            let line = &mut lines[cluster];
            let is_new = |own: &&Contrast| {
                line.contrasts.iter().take(NAME_CONTRASTS).all(|said| said.column != own.column)
            };
            if let Some(further) = contrasts.iter().find(is_new) {
                line.name += &format!(", {}", further.label());
            }
        }
    }
}

impl Line {
    fn named_by_columns(&self) -> String {
        Vec::from_iter(self.contrasts.iter().take(NAME_CONTRASTS).map(Contrast::label)).join(", ")
    }

    pub(crate) fn named(&self) -> String {
        let by_words = self.keywords.as_deref().map(keywords::name).filter(|name| !name.is_empty());
        let by_class = || self.class.as_ref().filter(|class| class.1 > 0.5).map(|class| class.0.clone());
        let by_place = || self.extent.as_ref().map(Extent::named);
        by_words.or_else(by_class).or_else(by_place).unwrap_or_else(|| self.named_by_columns())
    }
}

impl Extent {
    /// As in `38.3°N 142.4°E`, to about a tenth of the radius.
    fn named(&self) -> String {
        let angle = |value: f64, sides: [char; 2]| {
            format!(
                "{}°{}",
                rounded(value.abs(), self.radius.to_degrees().max(1e-4)),
                sides[usize::from(value < 0.0)]
            )
        };
        format!("{} {}", angle(self.centre[0], ['N', 'S']), angle(self.centre[1], ['E', 'W']))
    }
}

impl Description {
    /// The lines of the selected layer, by label.
    pub fn selected_lines(&self) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(|line| line.layer == self.selected)
    }

    /// The distance from a cluster's centre to its furthest row, in [`unit`](Self::unit) and to three digits.
    pub fn radius(&self, extent: Extent) -> f64 {
        format!("{:.2e}", self.unit.count_in(extent.radius, Metric::Haversine)).parse().unwrap_or(f64::NAN)
    }

    /// What a summary says of a cluster: where and when it is, and its keywords or else its first `most` contrasts.
    pub fn brief(&self, line: &Line, most: usize) -> String {
        let place = line.extent.map(|extent| {
            format!("within {} {} of {}", self.radius(extent), self.unit.symbol(), extent.named())
        });
        let period = line.period.map(|[first, last]| {
            let has_time =
                last - first < 2.0 * 86_400.0 && [first, last].iter().any(|time| time % 86_400.0 != 0.0);
            let [first, last] = [first, last]
                .map(|time| if self.has_dates { format_date(time, has_time) } else { time.to_string() });
            if first == last { first } else { format!("{first} to {last}") }
        });
        let apart = match &line.keywords {
            Some(keywords) if !keywords.is_empty() => vec![line.name.clone()],
            _ => line
                .contrasts
                .iter()
                .take(if place.is_some() { 1 } else { most })
                .map(Contrast::to_string)
                .collect(),
        };
        Vec::from_iter(line.group.iter().cloned().chain(place).chain(period).chain(apart)).join("; ")
    }
}
