//! A file of any size as a series of tables, read one ahead on a thread of its own.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::panic;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::task::Poll;
use std::thread::{self, JoinHandle};
use std::time::{Duration, SystemTime};

use super::{Bytes, Reader};
use crate::{BatchSize, DecimalMark, Error, ReadOptions, Result, Table};

/// The rows that [`Table::read`] would give, in order and in bounded memory. No batch is empty.
///
/// Workbooks and ARFF files come as one batch. After an error there are no more batches.
pub struct Batches {
    path: PathBuf,
    options: ReadOptions,
    size: BatchSize,
    /// A regular file, and how it was when it was opened.
    file: Option<(File, Stamp)>,
    pass: Option<Pass>,
    notes: Vec<String>,
}

type Stamp = (u64, Option<SystemTime>);

struct Pass {
    tables: Receiver<Table>,
    /// It ends with the notes.
    reader: JoinHandle<Result<Vec<String>>>,
}

impl Batches {
    /// A file, or standard input if `path` is `-`. From a slow pipe, text comes as it arrives.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions, size: BatchSize) -> Result<Self> {
        let mut bytes = Bytes::open(path.as_ref())?;
        match bytes.take_file() {
            Some(file) => Self::of_file(file, path.as_ref(), options, size),
            None => Self::of_pipe(bytes, path.as_ref(), options, size),
        }
    }

    /// Like [`open`](Self::open), but a pipe is first copied to a temporary file, so that it can be rewound.
    pub fn open_rewindable(path: impl AsRef<Path>, options: &ReadOptions, size: BatchSize) -> Result<Self> {
        Self::of_file(Bytes::open(path.as_ref())?.into_file()?, path.as_ref(), options, size)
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

    fn of_pipe(bytes: Bytes, path: &Path, options: &ReadOptions, size: BatchSize) -> Result<Self> {
        let pass = Some(Pass::start(bytes, options.clone(), size).map_err(Error::reading(path))?);
        Ok(Self {
            path: path.to_owned(),
            options: options.clone(),
            size,
            file: None,
            pass,
            notes: Vec::new(),
        })
    }

    fn of_file(file: File, path: &Path, options: &ReadOptions, size: BatchSize) -> Result<Self> {
        let opened = stamp(&file).map_err(Error::reading(path))?;
        let bytes =
            file.try_clone().and_then(|copy| Bytes::of_file(copy, path)).map_err(Error::reading(path))?;
        Ok(Self { file: Some((file, opened)), ..Self::of_pipe(bytes, path, options, size)? })
    }

    /// Whether the rows can be read again.
    pub fn can_rewind(&self) -> bool {
        self.file.is_some()
    }

    /// Starts again from the first row. It fails on a pipe, and on a file that has changed.
    pub fn rewind(&mut self) -> Result<()> {
        let failed = Error::reading(&self.path);
        let (file, opened) = self.file.as_ref().ok_or_else(|| failed(io::ErrorKind::NotSeekable.into()))?;
        // The two passes would share a position in the file.
        _ = self.pass.take().map(Pass::end);
        if stamp(file).map_err(&failed)? != *opened {
            return Err(Error::Changed);
        }
        let start = |bytes| Pass::start(bytes, self.options.clone(), self.size);
        let bytes = file.try_clone().and_then(|copy| Bytes::of_file(copy, &self.path));
        self.pass = Some(bytes.and_then(start).map_err(&failed)?);
        Ok(())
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
                self.notes.clone_from(&table.notes);
                Poll::Ready(Some(Ok(table)))
            }
            Err(RecvTimeoutError::Timeout) => Poll::Pending,
            Err(RecvTimeoutError::Disconnected) => {
                let ended = self.pass.take().map_or(Ok(Vec::new()), Pass::end);
                Poll::Ready(ended.map(|notes| self.notes = notes).err().map(Err))
            }
        }
    }

    /// As [`Table::notes`], for all that has been read.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Roughly the share of the file that has been read, unless it is a pipe.
    pub fn progress(&self) -> Option<f64> {
        let (file, (length, _)) = self.file.as_ref()?;
        Some((&*file).stream_position().ok()? as f64 / (*length).max(1) as f64)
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
    fn start(bytes: Bytes, options: ReadOptions, size: BatchSize) -> io::Result<Self> {
        let size = BatchSize { rows: size.rows.max(1), bytes: size.bytes.max(1), ..size };
        let (sender, tables) = mpsc::sync_channel(0);
        // A pool of its own, so that waiting on a pipe takes no worker from the caller.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().map_err(io::Error::other)?;
        let read = move || {
            let mut reader = Reader::new(bytes, &options, size)?;
            while reader.next()?.is_some_and(|table| sender.send(table).is_ok()) {}
            Ok(reader.notes)
        };
        Ok(Self { tables, reader: thread::Builder::new().spawn(move || pool.install(read))? })
    }

    fn end(self) -> Result<Vec<String>> {
        drop(self.tables);
        self.reader.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    }
}

fn stamp(file: &File) -> io::Result<Stamp> {
    file.metadata().map(|metadata| (metadata.len(), metadata.modified().ok()))
}
