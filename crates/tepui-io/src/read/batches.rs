//! A file of any size as a series of tables, read one ahead on a thread of its own.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek};
use std::panic;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::task::Poll;
use std::thread::{self, JoinHandle};
use std::time::{Duration, SystemTime};

use super::{Bytes, Files, Format, OneFile, Reader, Several};
use crate::{BatchSize, DecimalMark, Error, ReadOptions, Remarks, Result, Table};

/// The rows that [`Table::read`] would give, in order and in bounded memory. No batch is empty.
///
/// Workbooks and ARFF files come as one batch. After an error there are no more batches.
pub struct Batches {
    path: PathBuf,
    options: ReadOptions,
    size: BatchSize,
    origin: Origin,
    pass: Option<Pass>,
    remarks: Remarks,
}

/// Where the rows come from. Each file has its size and modification time when it was opened, to detect a change.
enum Origin {
    Pipe,
    File(File, Stamp),
    /// With the number of files that the pass has read.
    Files(Files, Vec<Stamp>, Arc<AtomicUsize>),
}

type Stamp = (u64, Option<SystemTime>);

struct Pass {
    tables: Receiver<Table>,
    reader: JoinHandle<Result<Remarks>>,
}

impl Batches {
    /// A file, a folder, a pattern, or standard input if `path` is `-`. From a slow pipe, text comes as it arrives.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions, size: BatchSize) -> Result<Self> {
        Self::open_files(&Files::find(&[path])?, options, size, false)
    }

    /// Files with the same columns, one after another. No batch has rows of two. With `must_rewind`, a pipe is first
    /// copied to a temporary file, so that it can be read again.
    pub fn open_files(
        files: &Files,
        options: &ReadOptions,
        size: BatchSize,
        must_rewind: bool,
    ) -> Result<Self> {
        let path = &files.parts[0].path;
        let origin = if files.are_parts {
            Origin::Files(files.clone(), stamps(files)?, Arc::default())
        } else {
            let bytes = Bytes::open(path)?;
            if !bytes.is_file() && !must_rewind {
                return Self::of_pipe(bytes, path, options, size);
            }
            let file = bytes.into_file()?;
            let opened = stamp(file.metadata(), path)?;
            Origin::File(file, opened)
        };
        let mut batches = Self::new(origin, path, options, size);
        batches.start().map(|()| batches)
    }

    /// Any source of bytes, read as a pipe is.
    pub fn from_reader(
        reader: impl Read + Send + 'static,
        options: &ReadOptions,
        size: BatchSize,
    ) -> Result<Self> {
        let path = Path::new("the table");
        Self::of_pipe(Bytes::new(reader, path, None), path, options, size)
    }

    /// No batches, to follow a table that is at hand already.
    pub fn none() -> Self {
        Self::new(Origin::Pipe, Path::new("the table"), &ReadOptions::default(), BatchSize::default())
    }

    fn new(origin: Origin, path: &Path, options: &ReadOptions, size: BatchSize) -> Self {
        let size = BatchSize { rows: size.rows.max(1), bytes: size.bytes.max(1), ..size };
        Self {
            path: path.to_owned(),
            options: options.clone(),
            size,
            origin,
            pass: None,
            remarks: Remarks::default(),
        }
    }

    fn of_pipe(bytes: Bytes, path: &Path, options: &ReadOptions, size: BatchSize) -> Result<Self> {
        let mut batches = Self::new(Origin::Pipe, path, options, size);
        batches.start_on(move |options, size| OneFile::new(bytes, options, size)).map(|()| batches)
    }

    /// Starts a pass from the first row.
    fn start(&mut self) -> Result<()> {
        match &self.origin {
            Origin::Pipe => Err(Error::reading(&self.path)(io::ErrorKind::NotSeekable.into())),
            Origin::File(file, _) => {
                let bytes = file.try_clone().and_then(|copy| Bytes::of_file(copy, &self.path));
                let bytes = bytes.map_err(Error::reading(&self.path))?;
                self.start_on(move |options, size| OneFile::new(bytes, options, size))
            }
            Origin::Files(files, _, done) => {
                let (files, done) = (files.clone(), done.clone());
                done.store(0, Ordering::Relaxed);
                self.start_on(move |options, size| Several::new(&files, options, size, done))
            }
        }
    }

    fn start_on<F: Format + 'static>(
        &mut self,
        open: impl FnOnce(&ReadOptions, BatchSize) -> Result<F> + Send + 'static,
    ) -> Result<()> {
        let (options, size) = (self.options.clone(), self.size);
        let (sender, tables) = mpsc::sync_channel(0);
        let read = move || {
            let mut reader = Reader::new(Box::new(open(&options, size)?));
            while reader.next()?.is_some_and(|table| sender.send(table).is_ok()) {}
            Ok(reader.remarks)
        };
        let reader = thread::Builder::new().spawn(read).map_err(Error::reading(&self.path))?;
        self.pass = Some(Pass { tables, reader });
        Ok(())
    }

    /// Whether the rows can be read again.
    pub fn can_rewind(&self) -> bool {
        !matches!(self.origin, Origin::Pipe)
    }

    /// Starts again from the first row. It fails on a pipe, and on a file that has changed.
    pub fn rewind(&mut self) -> Result<()> {
        let has_changed = match &self.origin {
            Origin::Pipe => return self.start(),
            Origin::File(file, opened) => stamp(file.metadata(), &self.path)? != *opened,
            Origin::Files(files, opened, _) => stamps(files)? != *opened,
        };
        // The last pass must end first, since both would read through one file position.
        _ = self.pass.take().map(Pass::end);
        if has_changed { Err(Error::Changed) } else { self.start() }
    }

    /// The next batch, if it is ready within `patience`.
    pub fn poll(&mut self, patience: Duration) -> Poll<Option<Result<Table>>> {
        let Some(pass) = &self.pass else { return Poll::Ready(None) };
        match pass.tables.recv_timeout(patience) {
            Ok(table) => {
                if table.notation.decimal == DecimalMark::Comma {
                    // The first batches may have had only whole numbers.
                    self.options.decimal = Some(DecimalMark::Comma);
                }
                self.remarks.clone_from(&table.remarks);
                Poll::Ready(Some(Ok(table)))
            }
            Err(RecvTimeoutError::Timeout) => Poll::Pending,
            Err(RecvTimeoutError::Disconnected) => {
                let ended = self.pass.take().map_or(Ok(Remarks::default()), Pass::end);
                Poll::Ready(ended.map(|remarks| self.remarks = remarks).err().map(Err))
            }
        }
    }

    /// As [`Table::remarks`], for all that has been read.
    pub fn remarks(&self) -> &Remarks {
        &self.remarks
    }

    /// Roughly the share of the input that has been read, unless it is a pipe.
    pub fn progress(&self) -> Option<f64> {
        match &self.origin {
            Origin::Pipe => None,
            Origin::File(file, (length, _)) => {
                Some((&*file).stream_position().ok()? as f64 / (*length).max(1) as f64)
            }
            Origin::Files(_, all, done) => Some(done.load(Ordering::Relaxed) as f64 / all.len() as f64),
        }
    }
}

impl Iterator for Batches {
    type Item = Result<Table>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Poll::Ready(next) = self.poll(Duration::MAX) {
                return next;
            }
        }
    }
}

impl Pass {
    fn end(self) -> Result<Remarks> {
        drop(self.tables);
        self.reader.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    }
}

fn stamp(metadata: io::Result<Metadata>, path: &Path) -> Result<Stamp> {
    metadata.map(|metadata| (metadata.len(), metadata.modified().ok())).map_err(Error::reading(path))
}

fn stamps(files: &Files) -> Result<Vec<Stamp>> {
    files.paths().map(|path| stamp(path.metadata(), path)).collect()
}
