//! Parquet. Typed columns keep their types, and text columns get the narrowest that loses nothing.

use std::error::Error as StdError;
use std::fs::File;
use std::io::{self, BufWriter, Seek};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray};
use arrow_ipc::reader::StreamReader;
use arrow_ipc::writer::StreamWriter;
use parquet::arrow::ArrowWriter;
use parquet::errors::ParquetError;
use rayon::prelude::*;

use super::column::Values;
use super::kinds::{self, Kind, present};
use super::schema::Columns;
use super::{Job, Sink, Target};
use crate::notation::Notation;
use crate::part::{Part, Storage};
use crate::typed::TypedColumn;
use crate::{Error, Result, undecoded};

const RUN_CELLS: usize = 1 << 18;
/// A row group is held in memory until it is complete.
const GROUP_BYTES: usize = 64 << 20;

pub(super) struct Parquet {
    file: Option<File>,
    /// Of the first batch.
    columns: Columns,
    writer: Option<ArrowWriter<File>>,
    /// For each column of a text file, the narrowest kind that holds its cells so far.
    kinds: Vec<Kind>,
    notation: Notation,
    /// Text that comes in batches waits in a nameless file in this folder, until its kinds are known.
    folder: PathBuf,
    waiting: Option<StreamWriter<BufWriter<File>>>,
}

impl Parquet {
    pub fn new(file: File, path: &Path) -> Self {
        let (folder, notation) = (path.with_file_name(""), Notation::default());
        Self {
            file: Some(file),
            columns: Columns::default(),
            writer: None,
            kinds: Vec::new(),
            notation,
            folder,
            waiting: None,
        }
    }

    fn append(&mut self, arrays: Vec<ArrayRef>) -> Result<(), ParquetError> {
        if let Some(file) = self.file.take() {
            self.writer = Some(self.columns.writer(file, &arrays)?);
        }
        let batch = &unnamed(self.columns.conform(arrays)?)?;
        self.writer.iter_mut().try_for_each(|writer| {
            writer.write(batch)?;
            if writer.in_progress_size() > GROUP_BYTES { writer.flush() } else { Ok(()) }
        })
    }

    fn postpone(&mut self, arrays: Vec<ArrayRef>) -> Result<(), ParquetError> {
        let batch = &unnamed(arrays)?;
        let waiting = match &mut self.waiting {
            Some(waiting) => waiting,
            none => none.insert(StreamWriter::try_new_buffered(
                tempfile::tempfile_in(&self.folder)?,
                &batch.schema(),
            )?),
        };
        Ok(waiting.write(batch)?)
    }

    /// Gives the postponed text its kinds, and writes it.
    fn catch_up(&mut self, waiting: StreamWriter<BufWriter<File>>, target: Target) -> Result<()> {
        let mut file = waiting.into_inner().map_err(failed(target))?.into_inner().map_err(failed(target))?;
        file.rewind().map_err(failed(target))?;
        for batch in StreamReader::try_new_buffered(file, None).map_err(failed(target))? {
            target.proceed()?;
            let batch = batch.map_err(failed(target))?;
            let (texts, added) = batch.columns().split_at(self.kinds.len());
            let columns = texts.iter().cloned().map(TypedColumn::new).collect();
            let part = Part::new(Storage::Typed { columns, rows: batch.num_rows() });
            let all = Vec::from_iter(0..texts.len());
            let arrays = kinds::parse(&part, part.rows.clone(), &all, &self.kinds, &self.notation)?;
            self.append([&arrays, added].concat()).map_err(failed(target))?;
        }
        Ok(())
    }
}

impl Sink for Parquet {
    fn write(&mut self, job: &Job) -> Result<()> {
        let (runs, table) = (job.runs(RUN_CELLS), job.table);
        let is_text = table.parts[0].text().is_some();
        if self.file.is_some() {
            self.columns = Columns::of(job);
        }
        if is_text {
            self.kinds = kinds::of(job, &runs, &self.kinds)?;
            self.notation.clone_from(&table.notation);
        }
        let must_wait = is_text && (!table.is_last || self.waiting.is_some());
        let kinds = if must_wait { vec![Kind::Text; self.kinds.len()] } else { self.kinds.clone() };
        let runs = if runs.is_empty() { vec![(&table.parts[0], 0..0)] } else { runs };
        for wave in runs.chunks(rayon::current_num_threads()) {
            job.target.proceed()?;
            let wave = wave.par_iter().map(|(part, rows)| arrays(job, part, rows.clone(), &kinds));
            for arrays in wave.collect::<Result<Vec<_>>>()? {
                if must_wait { self.postpone(arrays) } else { self.append(arrays) }
                    .map_err(failed(job.target))?;
            }
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, target: Target) -> Result<()> {
        if let Some(waiting) = self.waiting.take() {
            self.catch_up(waiting, target)?;
        }
        self.writer.ok_or(Error::Empty)?.close().map(drop).map_err(failed(target))
    }
}

/// Reports the system's own error, such as a full disk, without the libraries' wrappings.
fn failed<E: StdError + 'static>(target: Target) -> impl Fn(E) -> Error {
    move |error| {
        let causes = std::iter::successors(Some(&error as &dyn StdError), |&cause| cause.source());
        target.failed(io::Error::other(causes.last().map(ToString::to_string).unwrap_or_default()))
    }
}

fn arrays(job: &Job, part: &Part, rows: Range<usize>, kinds: &[Kind]) -> Result<Vec<ArrayRef>> {
    let own = rows.start - part.rows.start..rows.end - part.rows.start;
    let mut arrays = match &part.storage {
        Storage::Text(_) => kinds::parse(part, rows.clone(), &job.columns, kinds, &job.table.notation)?,
        Storage::Typed { columns, .. } => {
            let slices = job.columns.iter().map(|&column| columns[column].slice(own.clone()));
            slices.collect::<Result<_, _>>().map_err(failed(job.target))?
        }
    };
    arrays.extend(job.added.iter().map(|column| to_array(&column.values, rows.clone())));
    Ok(arrays)
}

/// A batch without column names, since the writers match columns by position.
fn unnamed(arrays: Vec<ArrayRef>) -> Result<RecordBatch, ParquetError> {
    Ok(RecordBatch::try_from_iter_with_nullable(arrays.into_iter().map(|array| ("", array, true)))?)
}

pub(super) fn to_array(values: &Values, rows: Range<usize>) -> ArrayRef {
    match values {
        Values::Integers(values) => Arc::new(Int64Array::from(values[rows].to_vec())),
        Values::Floats(values) => {
            Arc::new(Float64Array::from_iter(values[rows].iter().copied().map(present)))
        }
        Values::Texts(values) => Arc::new(StringArray::from_iter(
            values[rows].iter().map(|text| text.as_deref().map(undecoded::readable)),
        )),
    }
}
