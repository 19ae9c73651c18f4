//! Several files, read one after another as one table.

use std::iter;
use std::mem::discriminant;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use arrow_array::{ArrayRef, Int64Array, StringArray};
use arrow_schema::{DataType, Field, Schema, SchemaRef};

use super::files::PartFile;
use super::{Bytes, Files, Format, OneFile};
use crate::declared::Declared;
use crate::error::listing;
use crate::part::{Part, Storage};
use crate::text::{Origin, TextRows, quoted};
use crate::typed::TypedColumn;
use crate::{BatchSize, Error, ReadOptions, Remarks, Result, SkipReason, Table};

pub(super) struct Several {
    files: Vec<PartFile>,
    /// How many of them have been read to their end.
    done: Arc<AtomicUsize>,
    open: Option<OneFile>,
    /// The user's options, with the header, separator and decimal mark of the earlier files, which a short file might
    /// not show.
    options: ReadOptions,
    size: BatchSize,
    /// The types that hold the columns of all the files.
    schema: Option<SchemaRef>,
    first: Option<First>,
    /// The remarks on the finished files, and the same with those on the open file added.
    remarks: [Remarks; 2],
}

/// The first file that has columns.
struct First {
    name: Arc<str>,
    names: Vec<String>,
    storage: std::mem::Discriminant<Storage>,
    declared: Arc<Declared>,
}

impl Several {
    pub fn new(
        files: &Files,
        options: &ReadOptions,
        size: BatchSize,
        done: Arc<AtomicUsize>,
    ) -> Result<Self> {
        let read = (files.parts.len() > 1).then(|| format!("read {} files as one table", files.parts.len()));
        let remarks =
            Remarks { notes: read.into_iter().chain(files.notes.clone()).collect(), ..Remarks::default() };
        let (schema, files) = (common_schema(&files.parts)?, files.parts.clone());
        let (options, remarks) = (options.clone(), [remarks.clone(), remarks]);
        Ok(Self { files, done, open: None, options, size, schema, first: None, remarks })
    }

    fn next_of(&mut self, index: usize) -> Result<Option<Table>> {
        match &mut self.open {
            Some(open) => open.next(),
            none => match OneFile::new(Bytes::open(&self.files[index].path)?, &self.options, self.size) {
                // Spark writes an empty file for an empty partition.
                Err(Error::Empty) => Ok(None),
                open => none.insert(open?).next(),
            },
        }
    }

    /// Makes a file's batch one of the table's.
    fn adopt(&mut self, mut table: Table, index: usize) -> Result<Table> {
        let (file, name) = (&self.files[index], name_of(&self.files[index]));
        let is_new = |(key, _): &&(String, _)| !table.names.contains(key);
        let partition = Vec::from_iter(file.partition.iter().filter(is_new));
        let values = |key: &str| {
            self.files
                .iter()
                .flat_map(|file| &file.partition)
                .filter(|pair| pair.0 == key)
                .map(|pair| &pair.1)
                .all(|value| value.as_deref().is_none_or(|text| integer(text).is_some()))
        };
        let are_integers = Vec::from_iter(partition.iter().map(|pair| values(&pair.0)));
        let own_width = table.names.len();
        if let Some(text) = table.parts[0].text() {
            self.options.header.get_or_insert(table.has_header());
            self.options.decimal =
                self.options.decimal.or(table.knows_decimal.then_some(table.notation.decimal));
            self.options.separator = self
                .options
                .separator
                .or((text.source.origin == Origin::Delimited).then_some(text.source.dialect.separator));
        }
        for part in &mut table.parts {
            part.file = Some(name.clone());
            add_partition(part, &partition, &are_integers);
        }
        table.names.extend(partition.iter().map(|pair| pair.0.clone()));

        let storage = discriminant(&table.parts[0].storage);
        let first = self.first.get_or_insert_with(|| {
            let mut declared = Declared::clone(&table.declared);
            declared.names.extend_from_slice(&table.names[own_width..]);
            declared.roles.resize(table.names.len(), Some(SkipReason::Category));
            declared.schema = self.schema.as_ref().map(|schema| {
                let added = partition.iter().zip(&are_integers).map(|(pair, &is_integer)| {
                    Arc::new(Field::new(
                        &pair.0,
                        if is_integer { DataType::Int64 } else { DataType::Utf8 },
                        true,
                    ))
                });
                let fields = Vec::from_iter(schema.fields().iter().cloned().chain(added));
                Arc::new(Schema::new_with_metadata(fields, schema.metadata().clone()))
            });
            First { name: name.clone(), names: table.names.clone(), storage, declared: Arc::new(declared) }
        });
        check_names((&first.name, &first.names), (&name, &table.names))?;
        if storage != first.storage {
            return Err(Error::PartsDiffer {
                difference: format!("{name} has another format than {}", first.name),
            });
        }
        self.remarks[1] = self.remarks[0].clone();
        self.remarks[1].add_file(&name, &table.remarks);
        let (declared, remarks) = (first.declared.clone(), self.remarks[1].clone());
        Ok(Table {
            declared,
            remarks,
            is_last: table.is_last && index + 1 == self.files.len(),
            most_rows: None,
            ..table
        })
    }
}

impl Format for Several {
    fn next(&mut self) -> Result<Option<Table>> {
        for index in self.done.load(Ordering::Relaxed)..self.files.len() {
            if let Some(table) =
                self.next_of(index).map_err(|error| error.in_part(&name_of(&self.files[index])))?
            {
                return self.adopt(table, index).map(Some);
            }
            (self.open, self.remarks[0]) = (None, self.remarks[1].clone());
            self.done.store(index + 1, Ordering::Relaxed);
        }
        Ok(None)
    }
}

fn name_of(file: &PartFile) -> Arc<str> {
    file.path.to_string_lossy().into()
}

fn integer(text: &str) -> Option<i64> {
    text.parse().ok().filter(|number: &i64| number.to_string() == text)
}

/// Gives each row the values that the names of its folders hold.
fn add_partition(part: &mut Part, partition: &[&(String, Option<String>)], are_integers: &[bool]) {
    match &mut part.storage {
        _ if partition.is_empty() => {}
        Storage::Typed { columns, rows } => {
            for ((_, value), &is_integer) in partition.iter().zip(are_integers) {
                let values = iter::repeat_n(value.as_deref(), *rows);
                let array: ArrayRef = match is_integer {
                    true => Arc::new(Int64Array::from_iter(values.map(|value| integer(value?)))),
                    false => Arc::new(StringArray::from_iter(values)),
                };
                columns.push(TypedColumn::new(array));
            }
        }
        Storage::Text(TextRows { source, header, records }) => {
            let separator = source.dialect.separator.byte();
            let field = |cell: &str| format!("{}{}", char::from(separator), quoted(cell, separator));
            header.iter_mut().for_each(|header| header.extend(partition.iter().map(|pair| field(&pair.0))));
            let cells =
                String::from_iter(partition.iter().map(|pair| field(pair.1.as_deref().unwrap_or(""))));
            let (mut text, mut copied) = (String::new(), 0);
            for span in records {
                text.extend([&source.text[copied..span.end], &cells]);
                copied = span.end;
                *span = text.len() - span.len() - cells.len()..text.len();
            }
            source.text = text;
        }
    }
}

fn check_names(first: (&str, &[String]), other: (&str, &[String])) -> Result<()> {
    if first.1 == other.1 {
        return Ok(());
    }
    let lacks = |one: (&str, &[String]), another: (&str, &[String])| {
        let absent = Vec::from_iter(another.1.iter().filter(|name| !one.1.contains(name)));
        (!absent.is_empty()).then(|| format!("{} lacks {}, which {} has", one.0, listing(absent), another.0))
    };
    let reordered = || format!("{} has them in another order than {}", other.0, first.0);
    Err(Error::PartsDiffer {
        difference: lacks(other, first).or_else(|| lacks(first, other)).unwrap_or_else(reordered),
    })
}

/// Reads the schemas of Parquet and Arrow files before any of their rows.
fn common_schema(files: &[PartFile]) -> Result<Option<SchemaRef>> {
    let mut common: Option<(Arc<str>, Vec<Field>, SchemaRef)> = None;
    for file in files {
        let name = name_of(file);
        let Some(schema) = OneFile::schema(Bytes::open(&file.path)?).map_err(|error| error.in_part(&name))?
        else {
            continue;
        };
        let own = Vec::from_iter(schema.fields().iter().map(|field| Field::clone(field)));
        let (first, fields, _) = common.get_or_insert_with(|| (name.clone(), own.clone(), schema));
        let names = |fields: &[Field]| Vec::from_iter(fields.iter().map(|field| field.name().clone()));
        check_names((first, &names(fields)), (&name, &names(&own)))?;
        for (field, own) in fields.iter_mut().zip(&own) {
            *field = common_field(field, own).ok_or_else(|| {
                let (column, found, expected) = (own.name(), own.data_type(), field.data_type());
                Error::PartsDiffer {
                    difference: format!("{column:?} is {found} in {name} but {expected} in {first}"),
                }
            })?;
        }
    }
    Ok(common.map(|(_, fields, first)| {
        let mut metadata = first.metadata().clone();
        // GeoParquet's bounding boxes are those of the first file alone.
        let mut geo = crate::declared::json(&first, "geo");
        if let Some(columns) =
            geo.get_mut("columns").and_then(|columns| columns.as_object_mut()).filter(|_| files.len() > 1)
        {
            columns
                .values_mut()
                .filter_map(|column| column.as_object_mut())
                .for_each(|column| _ = column.remove("bbox"));
            metadata.insert("geo".to_owned(), geo.to_string());
        }
        Arc::new(Schema::new_with_metadata(fields, metadata))
    }))
}

/// Writers choose types by the values of each part, so a column may be whole or empty in only some.
fn common_field(a: &Field, b: &Field) -> Option<Field> {
    use DataType::{Dictionary, FixedSizeList, LargeList, List, Null};
    let kind = match (a.data_type(), b.data_type()) {
        (a, b) if a.equals_datatype(b) => a.clone(),
        (Null, other) | (other, Null) => other.clone(),
        (a, b) if a.is_integer() && b.is_integer() => DataType::Int64,
        (a, b) if a.is_numeric() && b.is_numeric() => DataType::Float64,
        (a, b) if a.is_string() && b.is_string() => DataType::LargeUtf8,
        (Dictionary(_, a), Dictionary(_, b)) if a == b => Dictionary(Box::new(DataType::Int32), a.clone()),
        (List(a) | LargeList(a) | FixedSizeList(a, _), List(b) | LargeList(b) | FixedSizeList(b, _)) => {
            LargeList(Arc::new(common_field(a, b)?))
        }
        _ => return None,
    };
    Some(a.clone().with_data_type(kind).with_nullable(a.is_nullable() || b.is_nullable()))
}
