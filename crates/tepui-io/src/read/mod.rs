//! From bytes to a table. A format is known by its content, so standard input takes them all.

mod arff;
mod arrow;
mod npy;
mod sheet;

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use flate2::read::MultiGzDecoder;

use crate::text::{self, Origin};
use crate::{Error, Place, ReadOptions, Result, Table};

impl Table {
    /// Reads a file, or standard input if `path` is `-`.
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let path = path.as_ref();
        let bytes = if path == Path::new("-") { read_all(io::stdin()) } else { std::fs::read(path) };
        Self::from_bytes(bytes.map_err(|cause| Error::Read { path: path.to_owned(), cause })?, options)
    }

    /// Reads the content of a file.
    pub fn from_bytes(mut bytes: Vec<u8>, options: &ReadOptions) -> Result<Self> {
        if bytes.starts_with(b"\x1f\x8b") {
            bytes = read_all(MultiGzDecoder::new(&bytes[..])).map_err(Error::malformed("gzip"))?;
        }
        let table = match bytes[..] {
            [b'P', b'A', b'R', b'1', 0x15, ..] => arrow::read_parquet(bytes, options),
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] => arrow::read_file(bytes, options),
            [0xff, 0xff, 0xff, 0xff, ..] => arrow::read_stream(bytes, options),
            [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => npy::read(&bytes, options),
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => sheet::read(&bytes, options),
            _ => read_text(decode(bytes, options)?, options),
        }?;
        if table.row_count() == 0 || table.names.is_empty() { Err(Error::Empty) } else { Ok(table) }
    }
}

fn read_text(text: String, options: &ReadOptions) -> Result<Table> {
    match text.trim_start().as_bytes() {
        [b'{', b'"' | b'\r' | b'\n', ..] | [b'[', b'{' | b'[' | b'\r' | b'\n', ..] => {
            Err(Error::Unsupported { what: "JSON".to_owned(), fix: "save the table as CSV or Parquet" })
        }
        _ if arff::is_arff(&text) => arff::read(text, options),
        _ => text::read(text, Origin::Delimited, options),
    }
}

fn read_all(mut reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn decode(mut bytes: Vec<u8>, options: &ReadOptions) -> Result<String> {
    let encoding = options.encoding.as_ref().map_or(Ok(UTF_8), |label| {
        Encoding::for_label(label.as_bytes()).ok_or_else(|| Error::BadOption {
            option: "--encoding",
            value: label.clone(),
            expected: "a name such as utf-8, utf-16le, windows-1252 or shift_jis",
        })
    })?;
    match encoding.decode(&bytes) {
        (text, encoding, true) => {
            let first_bad = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            Err(Error::Encoding {
                place: Place::Line(text::line_at(&text, first_bad)),
                encoding: encoding.name(),
            })
        }
        (Cow::Owned(text), ..) => Ok(text),
        (Cow::Borrowed(text), ..) => {
            // Already UTF-8: keep the buffer rather than copy a large file.
            let byte_order_mark = bytes.len() - text.len();
            bytes.drain(..byte_order_mark);
            String::from_utf8(bytes).map_err(Error::malformed("text"))
        }
    }
}
