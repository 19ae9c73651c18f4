//! A file of any size, made ready for the core a batch at a time.

use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use tepui::data::Transformed;
use tepui::job::{ColumnMoments, Job};
use tepui_io::{BatchSize, Batches, Files, Survey, Table};

use super::{Input, Purpose, Recipe, describe};
use crate::destination::Destination;
use crate::options::Common;
use crate::session::Bar;
use crate::summary::Summary;
use crate::{Failure, Result};

pub struct Source<'a> {
    pub recipe: Arc<Recipe<'a>>,
    reading: Reading<'a>,
    /// The batch that the columns were chosen from, unless it has been given out.
    first: Option<Table>,
    /// How many rows this pass has given out.
    pub rows: usize,
    /// Of the first batch, for advice on units.
    moments: Option<ColumnMoments>,
    /// A wide feature and a narrow one, if their units are why the rows are scaled.
    unlike: Option<[usize; 2]>,
}

/// How often the rows are needed.
#[derive(Clone, Copy, PartialEq)]
pub enum Passes {
    /// A pipe is read as it comes, and a file may grow meanwhile.
    One,
    Several,
}

struct Reading<'a> {
    batches: Batches,
    common: &'a Common,
    files: &'a Files,
    size: BatchSize,
    passes: Passes,
}

impl Reading<'_> {
    fn restart(&mut self) -> tepui_io::Result<()> {
        match self.passes {
            Passes::One => {
                self.batches =
                    Batches::open_files(self.files, &self.common.reading.options(), self.size, false)?
            }
            Passes::Several => self.batches.rewind()?,
        }
        Ok(())
    }

    /// Shows a survey later batches until its choice is final, and then rewinds to the second batch. A pipe cannot be
    /// rewound, so its first batch decides.
    fn settle(&mut self, survey: &mut Survey) -> tepui_io::Result<()> {
        if !self.batches.can_rewind() {
            return Ok(());
        }
        let mut bar = Bar::new();
        while !survey.is_settled() {
            let Some(batch) = self.batches.next() else { break };
            survey.add(&batch?)?;
            bar.show_share("choosing columns", self.batches.progress());
        }
        self.restart()?;
        self.batches.next().transpose().map(drop)
    }
}

impl<'a> Source<'a> {
    /// Waits for the first rows, and chooses the columns.
    pub fn open(
        purpose: Purpose<'a>,
        size: BatchSize,
        passes: Passes,
        destination: &Destination,
    ) -> Result<Self> {
        let (common, session) = (purpose.common, destination.session.quiet());
        let (failed, options) = (Failure::of_file(&common.file), common.reading.options());
        let files = common.file.files()?;
        let is_whole = common.context.host.is_some() && passes == Passes::One;
        let whole = is_whole.then(|| session.unwatched(|| common.read_table())).transpose()?;
        let batches = match (&whole, common.context.take_table()) {
            (Some(_), _) => Ok(Batches::none()),
            (None, Some(_)) => {
                return Err(Failure::usage("--bubbles reads a file in batches; give its path"));
            }
            (None, None) => Batches::open_files(files, &options, size, passes == Passes::Several),
        };
        let mut reading = Reading { batches: batches.map_err(&failed)?, common, files, size, passes };
        let first = whole
            .map(Ok)
            .or_else(|| reading.batches.next())
            .unwrap_or(Err(tepui_io::Error::Empty))
            .map_err(&failed)?;
        let recipe = session.unwatched(|| {
            let recipe = Recipe::new(purpose, &first, Some(&mut |survey| reading.settle(survey)), session)?;
            destination.prepare(&first, &recipe.choice.columns).map(|()| recipe)
        })?;
        Ok(Self {
            recipe: Arc::new(recipe),
            reading,
            first: Some(first),
            rows: 0,
            moments: None,
            unlike: None,
        })
    }

    /// Whether the rows can be read again.
    pub fn is_file(&self) -> bool {
        self.reading.batches.can_rewind()
    }

    /// Goes back to the first row.
    pub fn restart(&mut self) -> Result<()> {
        if std::mem::take(&mut self.rows) > 0 {
            self.reading.restart().map_err(Failure::of_file(self.recipe.path))?;
        }
        Ok(())
    }

    /// The next batch, if it is ready within `patience`.
    pub fn poll(&mut self, patience: Duration) -> Result<Poll<Option<Input<'a>>>> {
        let next = self
            .first
            .take()
            .map_or_else(|| self.reading.batches.poll(patience), |first| Poll::Ready(Some(Ok(first))));
        let Poll::Ready(Some(table)) = next else { return Ok(next.map(|_| None)) };
        let table = table.map_err(Failure::of_file(self.recipe.path))?;
        self.rows += table.row_count();
        let input = Input::of_batch(self.recipe.clone(), table)?;
        self.moments.get_or_insert_with(|| input.moments());
        if let Some(host) =
            self.reading.common.context.host.as_ref().filter(|_| self.reading.passes == Passes::One)
        {
            let mut outcome = host.outcome();
            outcome.table = Some(input.table.clone());
            if host.wants_rows {
                let values = input.numbers(0..self.rows);
                outcome.prepared =
                    Some(Transformed { values, n_columns: input.n_columns, novelty: input.novelty });
                return Ok(Poll::Ready(None));
            }
        }
        Ok(Poll::Ready(Some(input)))
    }

    pub fn next(&mut self) -> Result<Option<Input<'a>>> {
        loop {
            if let Poll::Ready(next) = self.poll(Duration::MAX)? {
                return Ok(next);
            }
        }
    }

    /// Visits every batch from the first on, under a progress bar with the name of `stage`, if any.
    pub fn pass(
        &mut self,
        stage: Option<&'static str>,
        mut visit: impl FnMut(Input<'a>) -> Result<()>,
    ) -> Result<()> {
        self.restart()?;
        let mut bar = Bar::new();
        while let Some(input) = self.next()? {
            visit(input)?;
            stage.inspect(|stage| bar.show_share(stage, self.progress()));
        }
        Ok(())
    }

    pub fn progress(&self) -> Option<f64> {
        self.reading.batches.progress()
    }

    /// Standardises if the job says so, or if it leaves that to the units and they differ in the first batch.
    pub fn scale_for(&mut self, job: &Job) -> Result<()> {
        if let Some(first) = self.first.take_if(|_| job.preparing.auto_scale) {
            let input = Input::of_batch(self.recipe.clone(), first)?;
            self.unlike = input.unlike_features(job)?;
            self.first = Arc::into_inner(input.table);
        }
        if job.scale || self.unlike.is_some() {
            self.standardise()?;
        }
        Ok(())
    }

    /// Standardises all that follows by the moments of all the rows, which takes a pass.
    fn standardise(&mut self) -> Result<()> {
        let mut moments = ColumnMoments::default();
        self.pass(Some("scaling"), |input| {
            moments.merge(&input.moments());
            Ok(())
        })?;
        self.scale_by(&moments);
        Ok(())
    }

    fn scale_by(&mut self, moments: &ColumnMoments) {
        let mut scaling = moments.scaling();
        if self.unlike.is_some() {
            scaling.share(&self.recipe.coordinates());
        }
        Arc::make_mut(&mut self.recipe).scaling = Some(scaling);
    }

    /// The same by the moments of the first batch, which is not used up.
    pub fn scale_by_first(&mut self) -> Result<()> {
        if let Some(first) = self.first.take() {
            let input = Input::of_batch(self.recipe.clone(), first)?;
            self.scale_by(&input.moments());
            self.first = Arc::into_inner(input.table);
        }
        Ok(())
    }

    /// Starts the summary with what the rows were, once they have been read.
    pub fn summary(&self) -> Summary {
        describe::table(&self.recipe, self.rows, self.reading.batches.remarks())
    }

    pub fn describe_units(&self, summary: &mut Summary) {
        self.recipe.describe_scaling(self.unlike, summary);
        describe::units(&self.recipe, || self.moments.clone().unwrap_or_default(), summary);
    }
}
