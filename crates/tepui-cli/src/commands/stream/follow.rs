//! Learning, labelling and saving, batch after batch.

use std::task::Poll;
use std::time::{Duration, Instant};

use tepui::Model;
use tepui_io::{Classes, ModelFile};

use super::position::Position;
use crate::bubbles::class_numbers;
use crate::destination::Destination;
use crate::input::{Input, Source};
use crate::labelling::Labelling;
use crate::rows::Rows;
use crate::session::Bar;
use crate::{Failure, Result, interrupt};

/// How long to wait on a silent pipe before checking for a signal, and whether a checkpoint is due.
const TICK: Duration = Duration::from_millis(50);

pub struct Follower<'a> {
    /// Its model is the stream.
    pub file: ModelFile,
    pub position: Position,
    pub labelling: Labelling,
    /// The column of labels.
    pub labels: Option<&'a str>,
    pub destination: &'a Destination<'a>,
    pub interval: Duration,
    pub saved_at: Option<Instant>,
    pub has_news: bool,
    /// Whether the output has rows, and ends with a whole batch.
    pub has_written: bool,
}

impl Follower<'_> {
    /// Runs until the rows end. On an error, the stream is as it was after the last good batch.
    pub fn follow(&mut self, source: &mut Source, rows: &mut Rows) -> Result<()> {
        let mut bar = Bar::new();
        while !interrupt::is_requested() {
            match source.poll(TICK)? {
                Poll::Ready(None) => return Ok(()),
                Poll::Ready(Some(input)) => {
                    self.learn(&input)?;
                    let written = rows.write(&input.table, &self.labelling.label(&input, &self.file)?);
                    self.has_written = written.is_ok();
                    written?;
                    rows.stage().inspect(|stage| bar.show_share(stage, source.progress()));
                }
                Poll::Pending => {}
            }
            if self.saved_at.is_none_or(|then| then.elapsed() >= self.interval) {
                self.checkpoint()?;
            }
        }
        Err(Failure::Cancelled)
    }

    /// Takes in those rows of a batch that are new, and clusters again.
    fn learn(&mut self, input: &Input) -> Result<()> {
        let ModelFile { model: Model::Stream(stream), info, .. } = &mut self.file else { return Ok(()) };
        let known = self.position.rows - input.table.first_row();
        if known >= input.table.row_count() {
            return Ok(());
        }
        let mut classes = Classes(info.classes.clone());
        let numbers = class_numbers(input, self.labels, &mut classes)?;
        let (numbers, before) = (numbers.as_ref().map(|numbers| &numbers[known..]), stream.n_rows());
        let pushed = input.learn_from(known, |data, monitor| stream.push_usable(data, numbers, monitor));
        // A signal can come just after the rows were taken in.
        if pushed.is_ok() || stream.n_rows() != before {
            self.position.advance(input, usize::MAX);
            (info.classes, self.has_news) = (classes.0, true);
        }
        pushed?;
        if stream.n_rows() == before { Ok(()) } else { input.apply(|_, monitor| stream.update(monitor)) }
    }

    /// Saves what has been learned since the last time.
    pub fn checkpoint(&mut self) -> Result<()> {
        if std::mem::take(&mut self.has_news) {
            self.position.save_in(&mut self.file.info.extra);
            self.destination.checkpoint(&self.file)?;
            self.saved_at = Some(Instant::now());
        }
        Ok(())
    }
}
