//! What a command shares with the program that runs it inside itself.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use tepui::data::Transformed;
use tepui_describe::Subject;
use tepui_io::{ModelFile, NewColumn, Table};

/// All that a command gives.
#[derive(Default)]
pub struct Outcome {
    /// The table, unless it was read in batches.
    pub table: Option<Arc<Table>>,
    /// The columns that the command adds.
    pub added: Vec<NewColumn>,
    /// What `--save` would write.
    pub model: Option<ModelFile>,
    /// What describes the model's clusters, if it has any.
    pub subject: Option<Subject>,
    /// The summary for people, with options named as they were given.
    pub summary: String,
    /// The summary as `--json` prints it.
    pub facts: Value,
    /// The rows as they reach the model, if only those were asked for.
    pub(crate) prepared: Option<Transformed>,
}

/// The caller's side of a running command.
pub struct Host {
    pub(crate) is_cancelled: fn() -> bool,
    pub(crate) model: Option<ModelFile>,
    /// Whether `predict` stops once the rows are prepared.
    pub(crate) wants_rows: bool,
    outcome: Mutex<Outcome>,
}

impl Host {
    pub(crate) fn new(is_cancelled: fn() -> bool, model: Option<ModelFile>, wants_rows: bool) -> Self {
        Self { is_cancelled, model, wants_rows, outcome: Mutex::default() }
    }

    pub(crate) fn outcome(&self) -> MutexGuard<'_, Outcome> {
        self.outcome.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
