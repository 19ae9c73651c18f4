//! Text files, cut into batches between their records.

use std::time::Duration;

use super::feed::Feed;
use super::{Bytes, Format, arff};
use crate::limits::MAX_LINE_BYTES;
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
        // As it is below a quote that is never closed.
        let is_hopeless = top.len() > MAX_LINE_BYTES && options.skip_lines == 0;
        if feed.has_ended
            || is_hopeless
            || text::shows_layout(top, options)
            || (!is_full && shows_rows(top, options, size))
        {
            break is_full;
        }
        if is_full {
            wanted = wanted.doubled();
        }
    };
    if let [b'{', b'"' | b'\r' | b'\n', ..] | [b'[', b'{' | b'[' | b'\r' | b'\n', ..] =
        feed.text.trim_start().as_bytes()
    {
        return Err(Error::Unsupported { what: "JSON".to_owned(), fix: "save the table as CSV or Parquet" });
    }
    if arff::is_arff(&feed.text) {
        feed.fill(BatchSize::WHOLE, Duration::MAX, true)?;
        return Ok(Box::new(Some(arff::read(feed.take(), options)?)));
    }
    let (layout, source, start) = Layout::of(feed.take(), Origin::Delimited, options)?;
    let mut lines = Lines { feed, layout, size, first: None, length, is_done: false };
    lines.first = Some(lines.cut(source, start, is_flowing)?);
    Ok(Box::new(lines))
}

/// Whether the few lines that a slow pipe has given are more than titles.
fn shows_rows(top: &str, options: &ReadOptions, size: BatchSize) -> bool {
    text::read(top.to_owned(), Origin::Delimited, options)
        .is_ok_and(|table| table.row_count() >= size.first_rows.max(1) && text::ends_in_numbers(&table))
}

struct Lines {
    feed: Feed,
    layout: Layout,
    size: BatchSize,
    first: Option<Table>,
    /// Of the file, which cannot have more rows than bytes.
    length: Option<usize>,
    is_done: bool,
}

impl Lines {
    /// Unless a pipe has paused, the text `is_flowing`, and a batch is worth filling.
    fn cut(&mut self, source: Source, start: usize, is_flowing: bool) -> Result<Table> {
        let must_be_full = is_flowing && source.given + self.feed.text.len() < self.size.bytes;
        let portion = Portion { rows: self.size.rows, must_be_full, ends_file: self.feed.has_ended };
        let (mut table, used) = self.layout.cut(source, start, portion)?;
        let (used, unused) = table.text().split_at(used);
        self.feed.give_back(used, unused);
        self.is_done = self.feed.has_ended && self.feed.text.is_empty();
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
            let line = self.feed.first_line;
            let source = self.layout.source(self.feed.take(), line);
            let table = self.cut(source, 0, is_full)?;
            if self.is_done || self.feed.first_line > line {
                return Ok(Some(table));
            }
            if self.feed.text.len() > self.size.bytes.saturating_add(MAX_LINE_BYTES) {
                return Err(Error::UnclosedQuote { place: Place::Line(line) });
            }
            (wanted, starved) = (if is_full { wanted.doubled() } else { wanted }, true);
        }
    }
}
