//! Parquet files, and Arrow IPC files and streams.

use std::io::{BufRead, BufReader, Cursor, Read, Seek};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef};
use arrow_select::concat::concat_batches;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::file::reader::ChunkReader;

use super::{Bytes, Format, joined};
use crate::declared::Declared;
use crate::notation::Notation;
use crate::part::{Part, Storage};
use crate::typed::TypedColumn;
use crate::{BatchSize, Error, ReadOptions, Result, Table, limits};

/// A whole file is held in parts of about this size, since one array cannot have 2^31 bytes or values.
const PART_BYTES: usize = 64 << 20;

pub(super) fn open_parquet(bytes: Bytes, options: &ReadOptions, size: BatchSize) -> Result<Box<dyn Format>> {
    if size == BatchSize::WHOLE && !bytes.is_file() {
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
    let unreadable = Error::malformed("Parquet");
    let given = ArrowReaderMetadata::load(&file, ArrowReaderOptions::new()).map_err(&unreadable)?;
    let (schema, metadata) = (given.schema(), given.metadata());
    limits::check_columns(schema.fields().len())?;
    joined::check_parquet(&file, metadata)?;
    let rows = usize::try_from(metadata.file_metadata().num_rows()).map_err(Error::malformed("Parquet"))?;
    let chunks = metadata.row_groups().iter().flat_map(|group| group.columns());
    // Encoded values can be far smaller than they will be in memory.
    let bytes: f64 =
        chunks.map(|chunk| (8.0 * chunk.num_values() as f64).max(chunk.uncompressed_size() as f64)).sum();
    let row_bytes = ((bytes / rows.max(1) as f64) as usize).max(schema.fields().len());
    let batch_rows = size.rows_of(row_bytes).min(rows);
    limits::check_rows(batch_rows)?;
    limits::check_memory(batch_rows.saturating_mul(row_bytes))?;

    // Strings are read as Arrow views, which have no limit of 2 GiB for an array, and hold a repeated text once.
    let as_view = |field: &Field| match field.data_type() {
        DataType::Utf8 | DataType::LargeUtf8 => field.clone().with_data_type(DataType::Utf8View),
        DataType::Binary | DataType::LargeBinary => field.clone().with_data_type(DataType::BinaryView),
        _ => field.clone(),
    };
    let views = Arc::new(Schema::new(Vec::from_iter(schema.fields().iter().map(|field| as_view(field)))));
    let viewed = ArrowReaderMetadata::try_new(metadata.clone(), ArrowReaderOptions::new().with_schema(views));
    let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(file, viewed.map_err(&unreadable)?);
    let reader = builder
        .with_batch_size(batch_rows.min(PART_BYTES / row_bytes.max(1)).max(1))
        .build()
        .map_err(unreadable)?;
    let declared = Declared::by_schema(schema.clone(), Some(metadata.file_metadata().schema_descr_ptr()));
    Ok(Box::new(Arrays { rows: Some(rows), ..Arrays::new(reader, "Parquet", declared, options, size) }))
}

pub(super) fn open_file(bytes: Bytes, options: &ReadOptions, size: BatchSize) -> Result<Box<dyn Format>> {
    if size == BatchSize::WHOLE && !bytes.is_file() {
        file_from(Cursor::new(bytes.into_vec()?), options, size)
    } else {
        file_from(BufReader::new(bytes.into_file()?), options, size)
    }
}

fn file_from(
    mut file: impl Read + Seek + 'static,
    options: &ReadOptions,
    size: BatchSize,
) -> Result<Box<dyn Format>> {
    joined::check_arrow(&mut file)?;
    let reader = FileReader::try_new(file, None).map_err(Error::malformed("Arrow"))?;
    let declared = Declared::by_schema(reader.schema(), None);
    Ok(Box::new(Arrays::new(reader, "Arrow", declared, options, size)))
}

pub(super) fn open_stream(bytes: Bytes, options: &ReadOptions, size: BatchSize) -> Result<Box<dyn Format>> {
    // From a pipe each of the writer's batches is passed on at once.
    let size = if bytes.is_pipe && size != BatchSize::WHOLE { BatchSize { rows: 1, ..size } } else { size };
    let reader = StreamReader::try_new(Box::new(BufReader::new(bytes)) as _, None)
        .map_err(Error::malformed("Arrow"))?;
    let declared = Declared::by_schema(reader.schema(), None);
    Ok(Box::new(Arrays::new(Streams(reader), "Arrow", declared, options, size)))
}

/// Streams that follow one another, as after `cat`.
struct Streams(StreamReader<Box<dyn BufRead>>);

impl Streams {
    fn next_batch(&mut self) -> Result<Option<RecordBatch>, ArrowError> {
        loop {
            if let Some(batch) = self.0.next() {
                return batch.map(Some);
            } else if self.0.get_mut().fill_buf()?.is_empty() {
                return Ok(None);
            }
            let next =
                StreamReader::try_new(std::mem::replace(self.0.get_mut(), Box::new(std::io::empty())), None)?;
            if next.schema().fields() != self.0.schema().fields() {
                return Err(ArrowError::SchemaError("it joins streams whose columns differ".to_owned()));
            }
            self.0 = next;
        }
    }
}

impl Iterator for Streams {
    type Item = Result<RecordBatch, ArrowError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_batch().transpose()
    }
}

/// Joins the library's batches until they have a batch's size.
struct Arrays {
    reader: Box<dyn Iterator<Item = Result<RecordBatch, ArrowError>>>,
    format: &'static str,
    declared: Arc<Declared>,
    notation: Notation,
    size: BatchSize,
    rows: Option<usize>,
    rows_read: usize,
}

impl Arrays {
    fn new(
        reader: impl Iterator<Item = Result<RecordBatch, ArrowError>> + 'static,
        format: &'static str,
        declared: Declared,
        options: &ReadOptions,
        size: BatchSize,
    ) -> Self {
        let (reader, notation) = (Box::new(reader), Notation::new(Default::default(), &options.missing));
        let size = BatchSize { bytes: size.bytes.min(PART_BYTES), ..size };
        Self { reader, format, declared: Arc::new(declared), notation, size, rows: None, rows_read: 0 }
    }
}

impl Format for Arrays {
    fn next(&mut self) -> Result<Option<Table>> {
        let (mut batches, mut rows, mut bytes, mut is_last) = (Vec::new(), 0, 0, false);
        let least = if self.rows_read == 0 { self.size.first_rows } else { 0 };
        // A batch is closed at half its size in bytes, or one just short of the size would be joined with another.
        while !is_last && (rows < least || (rows < self.size.rows && bytes <= self.size.bytes / 2)) {
            match self.reader.next().transpose().map_err(Error::malformed(self.format))? {
                Some(batch) => {
                    (rows, bytes) = (rows + batch.num_rows(), bytes + batch.get_array_memory_size());
                    batches.push(batch);
                }
                None => is_last = true,
            }
        }
        let Some(first) = batches.first() else { return Ok(None) };
        // Small batches are slow to go through. Those whose dictionaries do not fit in one stay apart.
        let joined = (bytes <= PART_BYTES).then(|| concat_batches(&first.schema(), &batches).ok());
        let part = |batch: RecordBatch| {
            let columns = batch.columns().iter().cloned().map(TypedColumn::new).collect();
            Part::new(Storage::Typed { columns, rows: batch.num_rows() })
        };
        let parts = joined.flatten().map_or(batches, |joined| vec![joined]).into_iter().map(part);
        self.rows_read += rows;
        let table = Table::of_parts(self.declared.clone(), parts, self.notation.clone());
        Ok(Some(Table { is_last, most_rows: self.rows, ..table }))
    }

    fn schema(&self) -> Option<SchemaRef> {
        self.declared.schema.clone()
    }
}
