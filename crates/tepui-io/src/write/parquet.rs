//! Parquet. Typed columns keep their types, and text columns get the narrowest that loses nothing.

use std::error::Error as StdError;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::builder::{Float64Builder, Int64Builder, StringBuilder};
use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use rayon::prelude::*;

use super::Job;
use super::column::Values;
use crate::notation::Notation;
use crate::table::Storage;
use crate::{Error, Result, Table};

const BATCH_CELLS: usize = 1 << 18;

pub(super) fn write(job: &Job, file: &mut File) -> Result<()> {
    let batches = job.batches(BATCH_CELLS);
    let kinds = match job.table.storage {
        Storage::Text(_) => kinds_of(job.table, &batches)?,
        Storage::Typed { .. } => Vec::new(),
    };
    let schema = record_batch(job, &kinds, 0..0)?.schema();
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer = ArrowWriter::try_new(file, schema, Some(properties)).map_err(failed(job))?;
    for wave in batches.chunks(rayon::current_num_threads()) {
        job.proceed()?;
        let wave = wave.par_iter().map(|rows| record_batch(job, &kinds, rows.clone()));
        for batch in wave.collect::<Result<Vec<_>>>()? {
            writer.write(&batch).map_err(failed(job))?;
        }
    }
    writer.close().map(drop).map_err(failed(job))
}

fn failed<E: StdError + Send + Sync + 'static>(job: &Job) -> impl Fn(E) -> Error {
    |cause| job.failed(io::Error::other(cause))
}

fn record_batch(job: &Job, kinds: &[Kind], rows: Range<usize>) -> Result<RecordBatch> {
    let mut arrays = match &job.table.storage {
        Storage::Text(_) => parse(job.table, kinds, rows.clone())?,
        Storage::Typed { columns, .. } => columns
            .iter()
            .map(|column| column.slice(rows.clone()))
            .collect::<Result<_, _>>()
            .map_err(failed(job))?,
    };
    arrays.extend(job.added.iter().map(|column| to_array(&column.values, rows.clone())));
    let columns = job.names.iter().zip(arrays).map(|(name, array)| (name, array, true));
    RecordBatch::try_from_iter_with_nullable(columns).map_err(failed(job))
}

fn to_array(values: &Values, rows: Range<usize>) -> ArrayRef {
    match values {
        Values::Integers(values) => Arc::new(Int64Array::from(values[rows].to_vec())),
        Values::Floats(values) => {
            Arc::new(Float64Array::from_iter(values[rows].iter().copied().map(present)))
        }
        Values::Texts(values) => Arc::new(StringArray::from_iter(&values[rows])),
    }
}

fn present(number: f64) -> Option<f64> {
    (!number.is_nan()).then_some(number)
}

/// Each can hold whatever those before it can.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Integer,
    Float,
    Text,
}

impl Kind {
    fn of(cell: &str, notation: &Notation) -> Self {
        let cell = cell.trim();
        let is_digits = cell.bytes().all(|byte| byte.is_ascii_digit());
        match notation.number(cell) {
            None => Self::Text,
            Some(number) if number.is_nan() => Self::Integer,
            // Codes such as 00501 would lose their zeros.
            Some(_) if is_digits && cell.len() > 1 && cell.starts_with('0') => Self::Text,
            Some(_) if cell.parse::<i64>().is_ok() => Self::Integer,
            // Too long for an integer, and a float would lose its last digits.
            Some(_) if is_digits => Self::Text,
            Some(_) => Self::Float,
        }
    }
}

fn kinds_of(table: &Table, batches: &[Range<usize>]) -> Result<Vec<Kind>> {
    let columns = table.all_columns();
    let narrowest = || vec![Kind::Integer; columns.len()];
    let of_batch = |rows: &Range<usize>| {
        let mut kinds = narrowest();
        table.visit(rows.clone(), &columns, |_, column, cell| {
            kinds[column] = kinds[column].max(Kind::of(cell, &table.notation));
            Ok(())
        })?;
        Ok(kinds)
    };
    batches
        .par_iter()
        .map(of_batch)
        .try_reduce(narrowest, |a, b| Ok(a.into_iter().zip(b).map(|(a, b)| a.max(b)).collect()))
}

enum Builder {
    Integer(Int64Builder),
    Float(Float64Builder),
    Text(StringBuilder),
}

fn parse(table: &Table, kinds: &[Kind], rows: Range<usize>) -> Result<Vec<ArrayRef>> {
    let new = |kind: &Kind| match kind {
        Kind::Integer => Builder::Integer(Int64Builder::with_capacity(rows.len())),
        Kind::Float => Builder::Float(Float64Builder::with_capacity(rows.len())),
        Kind::Text => Builder::Text(StringBuilder::with_capacity(rows.len(), 0)),
    };
    let mut builders: Vec<_> = kinds.iter().map(new).collect();
    table.visit(rows, &table.all_columns(), |_, column, cell| {
        let number = || table.notation.number(cell).and_then(present);
        match &mut builders[column] {
            Builder::Integer(builder) => {
                builder.append_option(number().and_then(|_| cell.trim().parse().ok()))
            }
            Builder::Float(builder) => builder.append_option(number()),
            Builder::Text(builder) => builder.append_option((!cell.is_empty()).then_some(cell)),
        }
        Ok(())
    })?;
    let finish = |builder| -> ArrayRef {
        match builder {
            Builder::Integer(mut builder) => Arc::new(builder.finish()),
            Builder::Float(mut builder) => Arc::new(builder.finish()),
            Builder::Text(mut builder) => Arc::new(builder.finish()),
        }
    };
    Ok(builders.into_iter().map(finish).collect())
}
