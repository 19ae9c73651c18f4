//! Writing the rows with their new columns, in one batch or in many.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use serde_json::{Map, Value};
use tepui_io::{NewColumn, Output, Table, Writer};

use crate::host::Host;
use crate::interrupt::{self, REQUESTED};
use crate::session::Session;
use crate::summary::{Summary, counted};
use crate::{Failure, Result};

pub struct Rows<'a> {
    /// `None` if the added columns go into the JSON.
    writer: Option<Writer>,
    results: Map<String, Value>,
    /// `None` is standard output.
    path: Option<&'a Path>,
    /// The table, which is to blame for what the format cannot hold.
    input: &'a Path,
    cancelled: &'static AtomicBool,
    session: Session,
    /// A program that takes the added columns, whether or not they are written.
    host: Option<&'a Host>,
}

impl<'a> Rows<'a> {
    pub fn begin(
        output: Option<&Output>,
        path: Option<&'a Path>,
        input: &'a Path,
        session: Session,
    ) -> Result<Self> {
        let writer = interrupt::deferred(|| {
            let writer = output.map(Output::begin).transpose().map_err(Failure::of_file(input))?;
            interrupt::remove_on_exit(writer.as_ref().and_then(Writer::draft));
            Ok::<_, Failure>(writer)
        })?;
        Ok(Self { writer, results: Map::new(), path, input, cancelled: &REQUESTED, session, host: None })
    }

    pub fn kept_by(self, host: Option<&'a Host>) -> Self {
        Self { host, ..self }
    }

    /// Keeps the output after Ctrl-C, which is how an endless stream ends.
    pub fn lasting(self) -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Self { cancelled: &NEVER, ..self }
    }

    /// The name for a progress bar, unless it would mingle with the rows on a terminal.
    pub fn stage(&self) -> Option<&'static str> {
        use std::io::IsTerminal;
        (self.host.is_none() && (self.path.is_some() || !std::io::stdout().is_terminal()))
            .then_some("labelling")
    }

    pub fn write(&mut self, table: &Table, added: &[NewColumn]) -> Result<()> {
        if let Some(host) = self.host {
            match &mut host.outcome().added {
                kept if kept.is_empty() => *kept = added.to_vec(),
                kept => kept.iter_mut().zip(added).for_each(|(column, next)| column.append(next)),
            }
        }
        if let Some(writer) = &mut self.writer {
            let (cancelled, failed) = (self.cancelled, Failure::of_file(self.input));
            let write = || self.session.unwatched(|| writer.write(table, added, cancelled).map_err(failed));
            return if self.path.is_some() { write() } else { interrupt::printing(write) };
        }
        for column in added.iter().filter(|_| self.host.is_none()) {
            match (self.results.get_mut(column.name()), column.to_json()) {
                (Some(Value::Array(earlier)), Value::Array(values)) => earlier.extend(values),
                (_, values) => drop(self.results.insert(column.name().to_owned(), values)),
            }
        }
        Ok(())
    }

    pub fn finish(self, summary: &mut Summary) -> Result<()> {
        let Some(writer) = self.writer else {
            self.host.is_none().then(|| summary.fact("results", self.results));
            return Ok(());
        };
        summary.fact("apostrophes", writer.n_apostrophes());
        if writer.n_apostrophes() > 0 {
            let (cells, fix) =
                (counted(writer.n_apostrophes(), "cell"), "--no-apostrophes writes them as they are");
            summary
                .note(format!("put an apostrophe before {cells} that a spreadsheet would evaluate; {fix}"));
        }
        let finish = || writer.finish(self.cancelled).map_err(Failure::of_file(self.input));
        let Some(path) = self.path else { return finish() };
        interrupt::deferred(finish)?;
        summary.line("Wrote", path.display());
        Ok(())
    }
}
