//! What a file says about its columns, which comes before any guess.

use arrow_schema::{DataType, Field, SchemaRef};
use parquet::schema::types::SchemaDescPtr;
use serde_json::Value;

use crate::{SkipReason, names, undecoded};

#[derive(Clone, Debug, Default)]
pub(crate) struct Declared {
    /// Distinct, and with any undecoded bytes.
    pub names: Vec<String>,
    /// For each column, why it holds no measurements.
    pub roles: Vec<Option<SkipReason>>,
    /// How many of the first columns are an index without a name.
    pub n_nameless: usize,
    /// The types and the metadata of a Parquet or Arrow file.
    pub schema: Option<SchemaRef>,
    /// Parquet has types that Arrow lacks, such as UUID.
    pub parquet: Option<SchemaDescPtr>,
    /// The column of a GeoJSON file's points.
    pub points: Option<String>,
}

impl Declared {
    pub fn by_names(names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let names = names::distinct(names);
        Self { roles: vec![None; names.len()], names, ..Self::default() }
    }

    /// pandas and R leave the header empty above the index. `cells` is empty if there is no header.
    pub fn by_header(mut cells: Vec<String>, width: usize) -> Self {
        let n_nameless = cells.iter().position(|cell| !cell.is_empty()).unwrap_or(0);
        cells.resize(width, String::new());
        let mut declared = Self { n_nameless, ..Self::by_names(cells) };
        declared.roles[..n_nameless].fill(Some(SkipReason::Index));
        declared
    }

    pub fn by_schema(schema: SchemaRef, parquet: Option<SchemaDescPtr>) -> Self {
        let pandas = json(&schema, "pandas");
        let listed = |key: &str| pandas[key].as_array().into_iter().flatten();
        let is_categorical = |column: &&Value| column["pandas_type"] == "categorical";
        let categories =
            Vec::from_iter(listed("columns").filter(is_categorical).map(|column| &column["field_name"]));
        let role = |field: &Field| {
            let is_category = matches!(field.data_type(), DataType::Dictionary(..))
                || categories.iter().any(|name| *name == field.name());
            let is_index = listed("index_columns").any(|name| name == field.name());
            is_index.then_some(SkipReason::Index).or(is_category.then_some(SkipReason::Category))
        };
        let roles = schema.fields().iter().map(|field| role(field)).collect();
        let named = Self::by_names(schema.fields().iter().map(|field| field.name()));
        Self { roles, schema: Some(schema), parquet, ..named }
    }

    /// The names that users see and type.
    pub fn readable_names(&self) -> Vec<String> {
        names::distinct(self.names.iter().map(|name| undecoded::readable(name)))
    }

    /// The main column of GeoParquet or GeoJSON.
    pub fn geometry(&self) -> Option<String> {
        let in_schema = || json(self.schema.as_ref()?, "geo")["primary_column"].as_str().map(str::to_owned);
        self.points.clone().or_else(in_schema)
    }
}

/// An entry of the metadata, or null.
pub(crate) fn json(schema: &SchemaRef, key: &str) -> Value {
    schema.metadata().get(key).and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
}
