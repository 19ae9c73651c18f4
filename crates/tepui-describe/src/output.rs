//! A description as a table, as GeoJSON, and as part of a page.

use geojson::{Feature, FeatureCollection, Geometry};
use serde_json::Value;
use tepui_io::{NewColumn, format_date};

use crate::describe::{Description, Line};

/// A page lists no more clusters than this.
const MOST_ON_PAGE: usize = 1000;

/// Three decimals are as much as a sample or a reader can use.
fn share(value: f64) -> f64 {
    if value >= 0.001 { (value * 1e3).round() / 1e3 } else { format!("{value:.0e}").parse().unwrap_or(value) }
}

fn joined(items: impl IntoIterator<Item: ToString>, separator: &str) -> Option<String> {
    Some(Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(separator))
        .filter(|text| !text.is_empty())
}

impl Description {
    /// The columns of the table. Those that no cluster has anything for are left out, apart from the first few.
    pub fn columns(&self) -> Vec<NewColumn> {
        let lines = || self.lines.iter();
        let integers = |name: &str, value: fn(&Line) -> Option<usize>| {
            NewColumn::optional_integers(name, lines().map(|line| Some(value(line)? as i64)).collect())
        };
        let floats = |name: &str, value: &dyn Fn(&Line) -> Option<f64>| {
            NewColumn::floats(name, lines().map(|line| value(line).unwrap_or(f64::NAN)))
        };
        let texts =
            |name: &str, value: &dyn Fn(&Line) -> Option<String>| NewColumn::texts(name, lines().map(value));
        let time = |name: &str, end: usize| match self.has_dates {
            true => texts(name, &|line| Some(format_date(line.period?[end], true))),
            false => floats(name, &|line| Some(line.period?[end])),
        };
        let any = |has: fn(&Line) -> bool| lines().any(has);

        let mut columns = Vec::new();
        let is_layered = any(|line| line.layer > 0);
        columns.extend(is_layered.then(|| integers("layer", |line| Some(line.layer + 1))));
        columns.push(integers("cluster", |line| Some(line.cluster)));
        columns.extend(is_layered.then(|| integers("parent", |line| line.parent)));
        columns.extend(any(|line| line.group.is_some()).then(|| texts("group", &|line| line.group.clone())));
        columns.extend([
            texts("name", &|line| joined([&line.name], "")),
            integers("rows", |line| Some(line.n_rows)),
            floats("share", &|line| Some(share(line.share))),
            floats("distinctness", &|line| Some(share(line.portrait.as_ref()?.distinctness))),
        ]);
        columns.extend(
            any(|line| line.separation.is_some())
                .then(|| floats("separation", &|line| line.separation.map(share))),
        );
        if any(|line| line.class.is_some()) {
            columns.push(texts("class", &|line| Some(line.class.as_ref()?.0.clone())));
            columns.push(floats("class_share", &|line| Some(share(line.class.as_ref()?.1))));
        }
        if any(|line| line.keywords.is_some()) {
            columns.push(texts("keywords", &|line| joined(line.keywords.as_ref()?, ", ")));
            columns.push(texts("example", &|line| line.example.clone()));
        }
        if any(|line| line.extent.is_some()) {
            columns.push(floats("latitude", &|line| Some(line.extent?.centre[0])));
            columns.push(floats("longitude", &|line| Some(line.extent?.centre[1])));
            columns.push(floats(&format!("radius_{}", self.unit.symbol()), &|line| {
                Some(self.radius(line.extent?))
            }));
        }
        if any(|line| line.period.is_some()) {
            columns.extend([time("start", 0), time("end", 1)]);
        }
        columns.push(texts("differences", &|line| joined(&line.contrasts, "; ")));
        columns.push(texts("typical_rows", &|line| joined(&line.portrait.as_ref()?.typical_rows, " ")));
        columns
    }

    /// Each line as a JSON object of its [`columns`](Self::columns).
    pub fn records(&self) -> Vec<serde_json::Map<String, Value>> {
        let mut records = vec![serde_json::Map::new(); self.lines.len()];
        for column in self.columns() {
            let Value::Array(values) = column.to_json() else { continue };
            records
                .iter_mut()
                .zip(values)
                .for_each(|(record, value)| _ = record.insert(column.name().into(), value));
        }
        records
    }

    /// A feature for each cluster: its outline, with its columns for properties. Those include its centre.
    pub fn to_geojson(&self) -> String {
        let feature = |(line, properties): (&Line, _)| Feature {
            geometry: line.outline.as_ref().map(|outline| Geometry::new(outline.into())),
            properties: Some(properties),
            ..Feature::default()
        };
        format!("{}\n", FeatureCollection::from_iter(self.lines.iter().zip(self.records()).map(feature)))
    }

    /// An HTML table of the first `most` lines, or of a thousand. All text is escaped.
    pub fn to_html(&self, most: Option<usize>) -> String {
        let most = most.unwrap_or(MOST_ON_PAGE).min(self.lines.len());
        let columns = Vec::from_iter(
            self.columns().into_iter().map(|column| (escaped(column.name()), column.to_json())),
        );
        let mut html = String::from("<table><thead><tr>");
        columns.iter().for_each(|(name, _)| html += &format!("<th>{name}</th>"));
        html += "</tr></thead><tbody>";
        for line in 0..most {
            let cell = |(_, values): &(String, Value)| match &values[line] {
                Value::Null => "<td></td>".to_owned(),
                Value::String(text) => format!("<td>{}</td>", escaped(text)),
                number => format!("<td class=\"number\">{number}</td>"),
            };
            html += &format!("<tr>{}</tr>", String::from_iter(columns.iter().map(cell)));
        }
        html += "</tbody></table>";
        if most < self.lines.len() {
            html += &format!("<p>and {} more</p>", self.lines.len() - most);
        }
        html
    }
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
