//! Decoded text that is taken in at its end and used up from its start.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{io, mem, thread};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};
use memchr::{memchr2, memrchr2};

use super::bytes::{Bytes, CHUNK_BYTES};
use super::geojson;
use crate::limits::{self, MAX_LINE_BYTES};
use crate::text::line_ends;
use crate::{BatchSize, Error, Place, ReadOptions, Result, undecoded};

pub(super) struct Feed {
    chunks: Chunks,
    /// `None` unless an encoding is named, by the user or by a byte-order mark.
    decoder: Option<Decoder>,
    /// Without a decoder, the start of a character that the last chunk cut in two.
    pending: Vec<u8>,
    pub first_undecoded: Option<Place>,
    /// An encoding error, which is held back until the lines above it have been taken.
    failure: Option<Error>,
    decoded: String,
    pub text: String,
    /// The line of the file, from 1, that the text starts at.
    pub first_line: usize,
    /// The approximate number of lines in `text`.
    lines: usize,
    /// The bytes after the last line end.
    open_line: usize,
    pub has_ended: bool,
}

enum Chunks {
    Direct(Bytes, Vec<u8>),
    /// From a thread, since a read has no timeout.
    Piped(Receiver<Result<Vec<u8>>>),
}

impl Feed {
    pub fn new(mut bytes: Bytes, options: &ReadOptions, size: BatchSize) -> Result<Self> {
        let named = options.encoding.as_ref().map(|label| {
            Encoding::for_label(label.as_bytes()).ok_or_else(|| Error::BadOption {
                option: "--encoding",
                value: label.clone(),
                expected: "a name such as utf-8, utf-16le, windows-1252 or shift_jis",
            })
        });
        let encoding = named.transpose()?.or(Encoding::for_bom(bytes.signature()?).map(|found| found.0));
        let is_whole = size == BatchSize::WHOLE;
        let capacity = limits::grown(0, bytes.length.filter(|_| is_whole).unwrap_or(0))?;
        let chunks = if bytes.is_pipe && !is_whole {
            Chunks::Piped(pump(bytes).map_err(Error::reading("-".as_ref()))?)
        } else {
            Chunks::Direct(bytes, vec![0; CHUNK_BYTES])
        };
        Ok(Self {
            chunks,
            decoder: encoding.map(Encoding::new_decoder),
            pending: Vec::new(),
            first_undecoded: None,
            failure: None,
            decoded: String::new(),
            text: String::with_capacity(capacity),
            first_line: 1,
            lines: 0,
            open_line: 0,
            has_ended: false,
        })
    }

    /// Reads until the text has that size or the file ends. Returns `false` if a pipe made it wait for
    /// longer than `patience` in all, which is counted from the first chunk if it is `starved`.
    pub fn fill(&mut self, size: BatchSize, mut patience: Duration, mut starved: bool) -> Result<bool> {
        self.failure().map_or(Ok(()), Err)?;
        while !self.has_ended && self.text.len() < size.bytes && self.lines <= size.rows {
            let (began, piped);
            let chunk = match &mut self.chunks {
                Chunks::Direct(bytes, buffer) => bytes.next_chunk(buffer)?,
                Chunks::Piped(chunks) => {
                    began = Instant::now();
                    piped = match chunks.recv_timeout(if starved { Duration::MAX } else { patience }) {
                        Err(RecvTimeoutError::Timeout) => return Ok(false),
                        received => received.unwrap_or(Ok(Vec::new()))?,
                    };
                    if !mem::take(&mut starved) {
                        patience = patience.saturating_sub(began.elapsed());
                    }
                    &piped
                }
            };
            self.has_ended = chunk.is_empty();
            self.decoded.clear();
            let (is_valid, undecoded) = match &mut self.decoder {
                Some(decoder) => {
                    self.decoded.reserve(
                        decoder.max_utf8_buffer_length_without_replacement(chunk.len()).unwrap_or_default(),
                    );
                    let (outcome, _) = decoder.decode_to_string_without_replacement(
                        chunk,
                        &mut self.decoded,
                        self.has_ended,
                    );
                    (outcome == DecoderResult::InputEmpty, None)
                }
                None => {
                    self.pending.extend(chunk);
                    let first = undecoded::decode(&mut self.pending, self.has_ended, &mut self.decoded);
                    // No text in an encoding that extends ASCII has a zero byte.
                    let is_binary = first.is_some() && chunk.contains(&0);
                    self.decoded.truncate(first.filter(|_| is_binary).unwrap_or(self.decoded.len()));
                    (!is_binary, first.map(|offset| self.text.len() + offset))
                }
            };
            self.append()?;
            if let Some(offset) = undecoded.filter(|_| self.first_undecoded.is_none()) {
                self.first_undecoded = Some(self.line_at(offset));
            }
            if !is_valid {
                let encoding = self.decoder.as_ref().map_or(UTF_8, Decoder::encoding).name();
                let error = Error::Encoding { place: self.line_at(self.text.len()), encoding };
                if size == BatchSize::WHOLE {
                    return Err(error);
                }
                (self.failure, self.has_ended) = (Some(error), false);
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    pub fn failure(&mut self) -> Option<Error> {
        self.failure.take()
    }

    fn append(&mut self) -> Result<()> {
        let new = self.decoded.as_bytes();
        let is_long = self.open_line + memchr2(b'\n', b'\r', new).unwrap_or(new.len()) > MAX_LINE_BYTES;
        // A whole collection of features is often written on one line.
        if is_long && !geojson::is_geojson(&self.text[..self.text.floor_char_boundary(CHUNK_BYTES)]) {
            return Err(Error::LongLine { place: self.line_at(self.text.len()) });
        }
        self.open_line =
            memrchr2(b'\n', b'\r', new).map_or(self.open_line + new.len(), |end| new.len() - end - 1);
        self.lines += line_ends(&self.decoded);
        let capacity = limits::grown(self.text.capacity(), self.text.len() + new.len())?;
        self.text.reserve_exact(capacity - self.text.len());
        self.text.push_str(&self.decoded);
        Ok(())
    }

    fn line_at(&self, offset: usize) -> Place {
        Place::Line(self.first_line + line_ends(&self.text[..offset]))
    }

    /// The length of the lines that are complete. A last `\r` may be the half of a line end.
    pub fn complete(&self) -> usize {
        let text = self.text.strip_suffix('\r').unwrap_or(&self.text).as_bytes();
        if self.has_ended { self.text.len() } else { memrchr2(b'\n', b'\r', text).map_or(0, |end| end + 1) }
    }

    /// Takes out the complete lines.
    pub fn take(&mut self) -> String {
        let rest = self.text.split_off(self.complete());
        mem::replace(&mut self.text, rest)
    }

    /// Puts back the end of what was taken, after the `used` part.
    pub fn give_back(&mut self, used: &str, unused: &str) {
        self.text.insert_str(0, unused);
        if !self.has_ended || !self.text.is_empty() {
            self.first_line += line_ends(used);
            self.lines = line_ends(&self.text);
        }
    }
}

fn pump(mut bytes: Bytes) -> io::Result<Receiver<Result<Vec<u8>>>> {
    let (sender, chunks) = mpsc::sync_channel(16);
    thread::Builder::new().spawn(move || {
        let mut buffer = vec![0; CHUNK_BYTES];
        loop {
            let chunk = bytes.next_chunk(&mut buffer).map(<[u8]>::to_vec);
            let is_last = !chunk.as_ref().is_ok_and(|chunk| !chunk.is_empty());
            if sender.send(chunk).is_err() || is_last {
                break;
            }
        }
    })?;
    Ok(chunks)
}
