//! Text files, cut into batches between their records.

use std::time::Duration;

use super::feed::Feed;
use super::{Bytes, Format, arff, geojson};
use crate::limits::MAX_LINE_BYTES;
use crate::notation::looks_numeric;
use crate::text::{self, Layout, Origin, Portion, Source};
use crate::{BatchSize, Error, Place, ReadOptions, Result, Table};

/// How long rows from a slow pipe wait for others to join their batch.
const PATIENCE: Duration = Duration::from_millis(200);

pub(super) fn open(bytes: Bytes, options: &ReadOptions, size: BatchSize) -> Result<Box<dyn Format>> {
    let length = bytes.length.filter(|_| options.encoding.is_none());
    let mut feed = Feed::new(bytes, options, size)?;
    let mut wanted = size;
    let is_flowing = loop {
        let is_full = feed.fill(wanted, PATIENCE, true)?;
        let top = &feed.text[..feed.complete()];
        // A quote that is never closed would otherwise have the whole file read in search of the layout.
        let is_hopeless = top.len() > MAX_LINE_BYTES && options.skip_lines == 0;
        if feed.has_ended
            || feed.has_failed()
            || is_hopeless
            || geojson::is_geojson(top)
            || text::shows_layout(&options.source(top.to_owned(), Origin::Delimited), options.skip_lines)
            || (!is_full && shows_rows(top, options, size))
        {
            break is_full;
        }
        if is_full {
            wanted = wanted.doubled();
        }
    };
    if geojson::is_geojson(&feed.text) {
        feed.fill(BatchSize::WHOLE, Duration::MAX, true)?;
        return Ok(Box::new(Some(geojson::read(&feed.take(), options)?)));
    }
    if let [b'{', b'"' | b'\r' | b'\n', ..] | [b'[', b'{' | b'[' | b'\r' | b'\n', ..] =
        feed.text.trim_start().as_bytes()
    {
        return Err(Error::Unsupported {
            what: "JSON".to_owned(),
            fix: "save the table as CSV, Parquet or GeoJSON",
        });
    }
    if arff::is_arff(&feed.text) {
        feed.fill(BatchSize::WHOLE, Duration::MAX, true)?;
        return Ok(Box::new(Some(arff::read(feed.take(), options)?)));
    }
    let mut source = options.source(feed.take(), Origin::Delimited);
    let (layout, start) =
        Layout::of(&mut source, options).map_err(|error| feed.failure().unwrap_or(error))?;
    let mut lines = Lines { feed, layout, size, first: None, length, is_done: false };
    lines.first = Some(lines.cut(source, start, is_flowing)?);
    Ok(Box::new(lines))
}

/// Whether the few lines that a slow pipe has given are more than titles.
fn shows_rows(top: &str, options: &ReadOptions, size: BatchSize) -> bool {
    let ends_in_numbers = |table: &Table| {
        let last = table.cells([table.row_count() - 1], &table.all_columns());
        last.is_ok_and(|rows| rows.iter().flatten().any(|cell| looks_numeric(cell)))
    };
    text::read(top.to_owned(), Origin::Delimited, options)
        .is_ok_and(|table| table.row_count() >= size.first_rows.max(1) && ends_in_numbers(&table))
}

struct Lines {
    feed: Feed,
    layout: Layout,
    size: BatchSize,
    first: Option<Table>,
    /// The length of the file in bytes, which bounds its number of rows.
    length: Option<usize>,
    is_done: bool,
}

impl Lines {
    /// Cuts one batch from the text. While input `is_flowing`, a short batch waits for more rows. It does not when a
    /// pipe has paused.
    fn cut(&mut self, source: Source, start: usize, is_flowing: bool) -> Result<Table> {
        let must_be_full = is_flowing && source.text.len() + self.feed.text.len() < self.size.bytes;
        let portion = Portion { rows: self.size.rows, must_be_full, ends_file: self.feed.has_ended };
        let (mut table, used) = self.layout.cut(source, start, portion)?;
        let (used, unused) = table.parts[0].text().map_or("", |rows| &rows.source.text).split_at(used);
        self.feed.give_back(used, unused);
        self.is_done = self.feed.has_ended && self.feed.text.is_empty();
        if let Some(place) = &self.feed.first_undecoded {
            let fix = "name the encoding with --encoding to read them as letters";
            table
                .remarks
                .notes
                .push(format!("bytes that are not UTF-8, from {place} on, pass through as they are; {fix}"));
        }
        (table.is_last, table.most_rows) = (self.is_done, self.length);
        Ok(table)
    }
}

impl Format for Lines {
    fn next(&mut self) -> Result<Option<Table>> {
        if self.first.is_some() || self.is_done {
            return Ok(self.first.take());
        }
        let (mut wanted, mut starved) = (self.size, self.feed.text.is_empty());
        loop {
            let is_full = self.feed.fill(wanted, PATIENCE, starved)?;
            let (line, dialect) = (self.feed.first_line, self.layout.dialect);
            let source =
                Source { text: self.feed.take(), dialect, origin: Origin::Delimited, first_line: line };
            let table = self.cut(source, 0, is_full)?;
            if self.is_done || self.feed.first_line > line || table.row_count() > 0 {
                return Ok(Some(table));
            }
            if self.feed.text.len() > self.size.bytes.saturating_add(MAX_LINE_BYTES) {
                return Err(Error::UnclosedQuote { place: Place::Line(line) });
            }
            (wanted, starved) = (if is_full { wanted.doubled() } else { wanted }, true);
        }
    }
}
