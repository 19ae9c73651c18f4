//! GeoJSON: a collection of points, or one feature on each line. The properties become columns, and the points
//! follow them as well-known text.

use std::collections::HashMap;
use std::sync::Arc;

use geojson::feature::Id;
use geojson::{Feature, FeatureCollection, GeometryValue};
use serde_json::{Deserializer, Value};

use crate::{Error, NewColumn, ReadOptions, Result, Table, limits};

/// RFC 8142 puts this before each feature of a sequence.
const RECORD_SEPARATOR: char = '\u{1e}';
const FORMAT: &str = "GeoJSON";

/// Whether the top of a file is JSON that names a feature or a collection of them.
pub(super) fn is_geojson(top: &str) -> bool {
    top.trim_start().trim_start_matches(RECORD_SEPARATOR).starts_with('{')
        && (top.contains("\"Feature\"") || top.contains("\"FeatureCollection\""))
}

pub(super) fn read(text: &str, options: &ReadOptions) -> Result<Table> {
    // Each property becomes a value of its own, with its name.
    limits::check_memory(text.len().saturating_mul(8))?;
    let features: Vec<Feature> = if text.contains("\"FeatureCollection\"") {
        let collections = Deserializer::from_str(text).into_iter::<FeatureCollection>();
        collections
            .map(|one| Ok(one?.features))
            .collect::<serde_json::Result<Vec<_>>>()
            .map(|all| all.into_iter().flatten().collect())
    } else {
        text.split(RECORD_SEPARATOR).flat_map(|part| Deserializer::from_str(part).into_iter()).collect()
    }
    .map_err(Error::malformed(FORMAT))?;

    let (n_rows, mut points) = (features.len(), Vec::with_capacity(features.len()));
    let (mut places, mut properties) = (HashMap::<String, usize>::new(), Vec::<(String, Vec<Value>)>::new());
    for (row, feature) in features.into_iter().enumerate() {
        points.push(feature.geometry.map(|geometry| point(geometry.value, row)).transpose()?);
        let id = feature.id.map(|id| match id {
            Id::String(text) => Value::from(text),
            Id::Number(number) => Value::from(number),
        });
        for (name, value) in
            id.map(|id| ("id".to_owned(), id)).into_iter().chain(feature.properties.into_iter().flatten())
        {
            if !places.contains_key(&name) {
                limits::check_columns(properties.len() + 2)?;
                limits::check_memory(n_rows.saturating_mul(size_of::<Value>()))?;
                places.insert(name.clone(), properties.len());
                properties.push((name.clone(), vec![Value::Null; n_rows]));
            }
            properties[places[&name]].1[row] = value;
        }
    }
    let mut columns = Vec::from_iter(properties.into_iter().map(|(name, values)| column(name, values)));
    columns.push(NewColumn::texts("geometry", points));
    let mut table = Table::of_columns(&columns, n_rows)?;
    table.notation = crate::notation::Notation::new(Default::default(), &options.missing);
    Arc::make_mut(&mut table.declared).points = table.names.last().cloned();
    Ok(table)
}

fn point(geometry: GeometryValue, row: usize) -> Result<String> {
    let position = match &geometry {
        GeometryValue::Point { coordinates } => coordinates,
        GeometryValue::MultiPoint { coordinates } if coordinates.len() == 1 => &coordinates[0],
        other => {
            let what = format!("the {} of feature {}", other.type_name(), row + 1);
            return Err(Error::Unsupported {
                what,
                fix: "give each feature one point, such as its centroid",
            });
        }
    };
    Ok(match position.as_slice() {
        [x, y] => format!("POINT ({x} {y})"),
        [x, y, z, ..] => format!("POINT Z ({x} {y} {z})"),
        _ => "POINT EMPTY".into(),
    })
}

fn column(name: String, values: Vec<Value>) -> NewColumn {
    let are_all = |is: fn(&Value) -> bool| values.iter().all(|value| value.is_null() || is(value));
    if are_all(Value::is_i64) {
        NewColumn::optional_integers(name, values.iter().map(Value::as_i64).collect())
    } else if are_all(Value::is_number) {
        NewColumn::floats(name, values.iter().map(|value| value.as_f64().unwrap_or(f64::NAN)))
    } else {
        let text = |value: Value| match value {
            Value::Null => None,
            Value::String(text) => Some(text),
            other => Some(other.to_string()),
        };
        NewColumn::texts(name, values.into_iter().map(text))
    }
}
