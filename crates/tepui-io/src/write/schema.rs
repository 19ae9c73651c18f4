//! The columns of a Parquet file that is written, with the types and the metadata that they came with.

use std::collections::HashMap;
use std::fs::File;
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::{ArrowError, DataType, Field, Schema};
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::arrow::{ArrowSchemaConverter, ArrowWriter};
use parquet::basic::{Compression, Type as Physical};
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::schema::types::{SchemaDescPtr, SchemaDescriptor, Type, TypePtr};
use serde_json::{Value, json};

use super::Job;
use crate::undecoded;

/// Spark takes its columns from this entry and not from the file's schema.
const SPARK_COLUMNS: &str = "org.apache.spark.sql.parquet.row.metadata";

#[derive(Default)]
pub(super) struct Columns {
    /// Each column's name, and its field if the input declares one. [`writer`](Self::writer) fills in the others.
    fields: Vec<(String, Option<Field>)>,
    metadata: HashMap<String, String>,
    /// The input's own, if it was Parquet.
    parquet: Option<SchemaDescPtr>,
}

impl Columns {
    pub fn of(job: &Job) -> Self {
        let declared = &job.table.declared;
        let field = |(position, name): (usize, &String)| {
            let given =
                job.columns.get(position).and_then(|&column| Some(declared.schema.as_ref()?.field(column)));
            let name = match given {
                Some(field) if field.name().trim() == name => field.name().clone(),
                // This is pyarrow's name for such a column.
                _ if job.is_nameless(position) => format!("__index_level_{}__", job.columns[position]),
                _ => undecoded::readable(name),
            };
            (name, given.cloned())
        };
        let entries = declared.schema.iter().flat_map(|schema| schema.metadata().iter());
        // Only pandas allows for columns that its entry describes and the file lacks.
        let entries = entries.filter(|entry| job.content.kept.is_empty() || entry.0 == "pandas");
        Self {
            fields: job.names.iter().enumerate().map(field).collect(),
            metadata: entries.map(|(key, value)| (key.clone(), value.clone())).collect(),
            parquet: declared.parquet.clone(),
        }
    }

    /// A column that the input does not declare takes the type of its first array.
    pub fn writer(&mut self, file: File, arrays: &[ArrayRef]) -> Result<ArrowWriter<File>, ParquetError> {
        let mut fields = Vec::new();
        for ((name, given), array) in self.fields.iter_mut().zip(arrays) {
            // Many programs cannot read float16 from Parquet, so it is written only where the input declares it.
            let kind = match array.data_type() {
                DataType::Float16 => &DataType::Float32,
                other => other,
            };
            let field = given.get_or_insert_with(|| Field::new("", kind.clone(), true));
            // The writer lists categories as they first appear, so an order that it claimed would be a wrong one.
            fields.push(field.clone().with_name(&*name).with_dict_is_ordered(false));
        }
        if let Some(entry) = self.metadata.get_mut(SPARK_COLUMNS) {
            add_spark_columns(entry, &fields);
        }
        let mut entries = Vec::from_iter(
            self.metadata.iter().map(|(key, value)| KeyValue::new(key.clone(), value.clone())),
        );
        entries.sort_by(|a, b| a.key.cmp(&b.key));
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_key_value_metadata(Some(entries));
        let schema = Schema::new_with_metadata(fields, self.metadata.clone());
        let options = ArrowWriterOptions::new()
            .with_properties(properties.build())
            .with_parquet_schema(self.parquet_schema(&schema)?);
        ArrowWriter::try_new_with_options(file, Arc::new(schema), options)
    }

    /// Arrow reads UUID, JSON and geometry as plain bytes, so these get their types back from the input.
    fn parquet_schema(&self, schema: &Schema) -> Result<SchemaDescriptor, ParquetError> {
        let converted = ArrowSchemaConverter::new().convert(schema)?;
        let given = self.parquet.iter().flat_map(|given| given.root_schema().get_fields());
        let given: HashMap<_, _> = given.map(|field| (field.name(), field)).collect();
        let storage = |field: &Type| match field {
            Type::PrimitiveType { physical_type: Physical::BYTE_ARRAY, basic_info, .. } => {
                Some((None, basic_info.repetition()))
            }
            Type::PrimitiveType {
                physical_type: Physical::FIXED_LEN_BYTE_ARRAY,
                type_length,
                basic_info,
                ..
            } => Some((Some(*type_length), basic_info.repetition())),
            _ => None,
        };
        let restored = |own: &TypePtr| {
            let is_alike = |given: &&TypePtr| storage(own).is_some() && storage(given) == storage(own);
            given.get(own.name()).copied().filter(is_alike).unwrap_or(own).clone()
        };
        let fields = converted.root_schema().get_fields().iter().map(restored).collect();
        Ok(SchemaDescriptor::new(Arc::new(
            Type::group_type_builder(converted.name()).with_fields(fields).build()?,
        )))
    }

    /// Casts the arrays whose file had narrower types than others. The writer takes views as they are.
    pub fn conform(&self, arrays: Vec<ArrayRef>) -> Result<Vec<ArrayRef>, ArrowError> {
        let exact = CastOptions { safe: false, ..CastOptions::default() };
        let conformed = |(array, (_, field)): (ArrayRef, &(_, Option<Field>))| match field {
            Some(field) if !matches!(array.data_type(), DataType::Utf8View | DataType::BinaryView) => {
                cast_with_options(&array, field.data_type(), &exact)
            }
            _ => Ok(array),
        };
        arrays.into_iter().zip(&self.fields).map(conformed).collect()
    }
}

fn add_spark_columns(entry: &mut String, fields: &[Field]) {
    let mut listed: Value = serde_json::from_str(entry).unwrap_or_default();
    let Some(columns) = listed.get_mut("fields").and_then(Value::as_array_mut) else { return };
    for field in fields.iter().skip(columns.len()) {
        let kind = match field.data_type() {
            DataType::Int64 => "long",
            DataType::Float64 => "double",
            _ => "string",
        };
        columns.push(json!({"name": field.name(), "type": kind, "nullable": true, "metadata": {}}));
    }
    *entry = listed.to_string();
}
