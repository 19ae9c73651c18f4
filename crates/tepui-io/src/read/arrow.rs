//! Parquet files, and Arrow IPC files and streams.

use std::io::Cursor;

use arrow_array::RecordBatchReader;
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_select::concat::concat_batches;
use bytes::Bytes;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

use crate::typed::TypedColumn;
use crate::{Error, ReadOptions, Result, Table, names};

pub(super) fn read_parquet(bytes: Vec<u8>, options: &ReadOptions) -> Result<Table> {
    // One batch for the whole file spares the copy that joining batches takes.
    let reader = ParquetRecordBatchReaderBuilder::try_new(Bytes::from(bytes))
        .and_then(|builder| builder.with_batch_size(usize::MAX).build());
    collect(reader.map_err(Error::malformed("Parquet"))?, "Parquet", options)
}

pub(super) fn read_file(bytes: Vec<u8>, options: &ReadOptions) -> Result<Table> {
    collect(
        FileReader::try_new(Cursor::new(bytes), None).map_err(Error::malformed("Arrow"))?,
        "Arrow",
        options,
    )
}

pub(super) fn read_stream(bytes: Vec<u8>, options: &ReadOptions) -> Result<Table> {
    collect(
        StreamReader::try_new(Cursor::new(bytes), None).map_err(Error::malformed("Arrow"))?,
        "Arrow",
        options,
    )
}

fn collect(reader: impl RecordBatchReader, format: &'static str, options: &ReadOptions) -> Result<Table> {
    let schema = reader.schema();
    let whole = reader
        .collect::<Result<Vec<_>, _>>()
        .and_then(|batches| concat_batches(&schema, &batches))
        .map_err(Error::malformed(format))?;
    let names = names::distinct(schema.fields().iter().map(|field| field.name()));
    let columns = whole.columns().iter().cloned().map(TypedColumn::new).collect();
    Ok(Table::typed(names, columns, whole.num_rows(), &options.missing))
}
