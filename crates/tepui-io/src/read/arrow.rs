//! Parquet files, and Arrow IPC files and streams.

use std::io::{BufReader, Cursor};

use arrow_array::RecordBatchReader;
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_select::concat::concat_batches;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::file::reader::ChunkReader;

use super::{Bytes, Format};
use crate::typed::TypedColumn;
use crate::{BatchSize, Error, ReadOptions, Result, Table, limits, names};

pub(super) fn open_parquet(bytes: Bytes, options: &ReadOptions, size: BatchSize) -> Result<Box<dyn Format>> {
    if size == BatchSize::WHOLE {
        parquet_from(bytes::Bytes::from(bytes.into_vec()?), options, size)
    } else {
        parquet_from(bytes.into_file()?, options, size)
    }
}

fn parquet_from(
    file: impl ChunkReader + 'static,
    options: &ReadOptions,
    size: BatchSize,
) -> Result<Box<dyn Format>> {
    let builder = ParquetRecordBatchReaderBuilder::try_new(file).map_err(Error::malformed("Parquet"))?;
    limits::check_columns(builder.schema().fields().len())?;
    let rows = usize::try_from(builder.metadata().file_metadata().num_rows())
        .map_err(Error::malformed("Parquet"))?;
    let chunks = builder.metadata().row_groups().iter().flat_map(|group| group.columns());
    // Encoded values can be far smaller than they will be in memory.
    let bytes: f64 =
        chunks.map(|chunk| (8.0 * chunk.num_values() as f64).max(chunk.uncompressed_size() as f64)).sum();
    let row_bytes = ((bytes / rows.max(1) as f64) as usize).max(builder.schema().fields().len());
    let batch_rows = size.rows_of(row_bytes).min(rows);
    limits::check_rows(batch_rows)?;
    limits::check_memory(batch_rows.saturating_mul(row_bytes))?;
    let reader = builder.with_batch_size(batch_rows.max(1)).build().map_err(Error::malformed("Parquet"))?;
    Ok(Arrays::boxed(reader, "Parquet", Some(rows), options, size))
}

pub(super) fn open_file(bytes: Bytes, options: &ReadOptions, size: BatchSize) -> Result<Box<dyn Format>> {
    let unreadable = Error::malformed("Arrow");
    Ok(if size == BatchSize::WHOLE {
        let reader = FileReader::try_new(Cursor::new(bytes.into_vec()?), None).map_err(unreadable)?;
        Arrays::boxed(reader, "Arrow", None, options, size)
    } else {
        let reader = FileReader::try_new_buffered(bytes.into_file()?, None).map_err(unreadable)?;
        Arrays::boxed(reader, "Arrow", None, options, size)
    })
}

pub(super) fn open_stream(bytes: Bytes, options: &ReadOptions, size: BatchSize) -> Result<Box<dyn Format>> {
    let is_live = bytes.is_pipe && size != BatchSize::WHOLE;
    let reader = StreamReader::try_new(BufReader::new(bytes), None).map_err(Error::malformed("Arrow"))?;
    // From a pipe each of the writer's batches is passed on at once.
    Ok(Arrays::boxed(
        reader,
        "Arrow",
        None,
        options,
        if is_live { BatchSize { rows: 1, ..size } } else { size },
    ))
}

/// Joins the library's batches until they have a batch's size.
struct Arrays {
    reader: Box<dyn RecordBatchReader>,
    format: &'static str,
    names: Vec<String>,
    missing: Vec<String>,
    size: BatchSize,
    rows: Option<usize>,
    rows_read: usize,
}

impl Arrays {
    fn boxed(
        reader: impl RecordBatchReader + 'static,
        format: &'static str,
        rows: Option<usize>,
        options: &ReadOptions,
        size: BatchSize,
    ) -> Box<dyn Format> {
        let names = names::distinct(reader.schema().fields().iter().map(|field| field.name()));
        let (reader, missing) = (Box::new(reader), options.missing.clone());
        Box::new(Self { reader, format, names, missing, size, rows, rows_read: 0 })
    }
}

impl Format for Arrays {
    fn next(&mut self) -> Result<Option<Table>> {
        let (mut parts, mut rows, mut bytes, mut is_last) = (Vec::new(), 0, 0, false);
        let least = if self.rows_read == 0 { self.size.first_rows } else { 0 };
        // Half will do, or a batch just short of the size would be joined with another.
        while !is_last && (rows < least || (rows < self.size.rows && bytes <= self.size.bytes / 2)) {
            match self.reader.next().transpose().map_err(Error::malformed(self.format))? {
                Some(part) => {
                    (rows, bytes) = (rows + part.num_rows(), bytes + part.get_array_memory_size());
                    parts.push(part);
                }
                None => is_last = true,
            }
        }
        if parts.is_empty() {
            return Ok(None);
        }
        if parts.len() > 1 {
            limits::check_rows(rows)?;
        }
        let joined = concat_batches(&self.reader.schema(), &parts).map_err(Error::malformed(self.format))?;
        let columns = joined.columns().iter().cloned().map(TypedColumn::new).collect();
        self.rows_read += rows;
        let table = Table::typed(self.names.clone(), columns, rows, &self.missing);
        Ok(Some(Table { is_last, most_rows: self.rows, ..table }))
    }
}
