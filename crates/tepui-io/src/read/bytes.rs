//! The bytes of a file or a pipe, unzipped if need be.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, Write};
use std::mem;
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;

use crate::{Error, Result, limits};

/// Small enough to stay in cache on its way to a table.
pub(crate) const CHUNK_BYTES: usize = 1 << 17;

pub(crate) struct Bytes {
    /// What was read to tell the format, and is still to be given out.
    start: Cursor<Vec<u8>>,
    rest: Box<dyn Read + Send>,
    /// The regular file that has these very bytes.
    file: Option<File>,
    path: PathBuf,
    is_gzip: bool,
    /// The number of bytes, if it is known.
    pub length: Option<usize>,
    /// Whether a read may wait for a writer.
    pub is_pipe: bool,
}

impl Bytes {
    /// A file, or standard input if `path` is `-`.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Ok(Self::new(io::stdin(), path, None));
        }
        File::open(path).and_then(|file| Self::of_file(file, path)).map_err(Error::reading(path))
    }

    pub fn of_file(mut file: File, path: &Path) -> io::Result<Self> {
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Ok(Self::new(file, path, None));
        }
        file.rewind()?;
        Ok(Self { file: Some(file.try_clone()?), ..Self::new(file, path, Some(metadata.len() as usize)) })
    }

    pub fn new(reader: impl Read + Send + 'static, path: &Path, length: Option<usize>) -> Self {
        let (start, rest, path) = (Cursor::default(), Box::new(reader), path.to_owned());
        Self { start, rest, file: None, path, is_gzip: false, length, is_pipe: length.is_none() }
    }

    pub fn is_file(&self) -> bool {
        self.file.is_some()
    }

    /// The same bytes without gzip's compression, if they have it.
    pub fn unzipped(mut self) -> Result<Self> {
        if !self.signature()?.starts_with(b"\x1f\x8b") {
            return Ok(self);
        }
        let packed = mem::take(&mut self.start).chain(self.rest);
        Ok(Self {
            rest: Box::new(MultiGzDecoder::new(packed)),
            file: None,
            is_gzip: true,
            length: None,
            ..self
        })
    }

    /// Enough of the first bytes to tell the format. A short first line on a pipe is not waited on.
    pub fn signature(&mut self) -> Result<&[u8]> {
        self.peek(|start| start.len() > 8 || start.contains(&b'\n'))
    }

    /// The first bytes, until they are `enough` or the file ends. They will be read again.
    pub fn peek(&mut self, enough: impl Fn(&[u8]) -> bool) -> Result<&[u8]> {
        let mut chunk = [0; 256];
        while !enough(self.start.get_ref()) {
            match read_once(&mut self.rest, &mut chunk).map_err(|cause| self.failed(cause))? {
                0 => break,
                count => self.start.get_mut().extend(&chunk[..count]),
            }
        }
        Ok(self.start.get_ref())
    }

    /// Reads what has arrived, which is nothing only at the end.
    pub fn next_chunk<'a>(&mut self, buffer: &'a mut [u8]) -> Result<&'a [u8]> {
        let count = read_once(self, buffer).map_err(|cause| self.failed(cause))?;
        Ok(&buffer[..count])
    }

    pub fn into_vec(mut self) -> Result<Vec<u8>> {
        let mut all = Vec::with_capacity(limits::grown(0, self.length.unwrap_or(0))?);
        self.each_chunk(|chunk| {
            all.reserve_exact(limits::grown(all.capacity(), all.len() + chunk.len())? - all.len());
            all.extend(chunk);
            Ok(())
        })?;
        Ok(all)
    }

    /// A file to read in any order, from its start: the one that was opened, or else a temporary copy,
    /// which has no name and so cannot be left behind.
    pub fn into_file(mut self) -> Result<File> {
        let unwritable = |cause| Error::Write { path: std::env::temp_dir(), cause };
        let mut file = match self.file.take() {
            Some(file) => file,
            None => {
                let mut copy = tempfile::tempfile().map_err(unwritable)?;
                self.each_chunk(|chunk| copy.write_all(chunk).map_err(unwritable))?;
                copy
            }
        };
        file.rewind().map_err(|cause| self.failed(cause))?;
        Ok(file)
    }

    fn each_chunk(&mut self, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let mut buffer = vec![0; CHUNK_BYTES];
        loop {
            match self.next_chunk(&mut buffer)? {
                [] => return Ok(()),
                chunk => take(chunk)?,
            }
        }
    }

    pub fn failed(&self, cause: io::Error) -> Error {
        match cause.raw_os_error() {
            None if self.is_gzip => Error::malformed("gzip")(cause),
            _ => Error::reading(&self.path)(cause),
        }
    }
}

impl Read for Bytes {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.start.read(buffer)? {
            0 => self.rest.read(buffer),
            count => Ok(count),
        }
    }
}

fn read_once(reader: &mut impl Read, buffer: &mut [u8]) -> io::Result<usize> {
    loop {
        match reader.read(buffer) {
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
            outcome => return outcome,
        }
    }
}
