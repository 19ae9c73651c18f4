//! `--numbers-from`: the clusters of a refit keep the numbers that they have in a saved model.

use std::path::Path;

use serde_json::{Value, json};
use tepui::Model;
use tepui::clustering::{Change, ChangeKind, Overlaps};
use tepui_io::ModelFile;

use crate::destination::{Destination, is_input};
use crate::input::Input;
use crate::labelling::clusters_of;
use crate::options::Common;
use crate::summary::{SHOWN, Summary, listed};
use crate::{Failure, Result};

/// A saved model, and how its clusters overlap those of the refit.
pub struct Earlier<'a> {
    path: &'a Path,
    file: ModelFile,
    overlaps: Overlaps,
}

impl<'a> Earlier<'a> {
    /// `--save` may name the same file, which updates a model in place.
    pub fn load(path: &'a Path, common: &Common, destination: &Destination) -> Result<Self> {
        if common.output.as_deref().is_some_and(|output| is_input(path, output)) {
            return Err(Failure::in_file(path, "-o would overwrite an input; choose another name"));
        }
        let file = destination.load(path)?;
        if file.numbering().is_none() || file.graph().is_none() {
            let problem = format!(
                "--numbers-from needs a model of clusters, and this one's kind is {}",
                file.model.kind()
            );
            return Err(Failure::in_file(path, problem));
        }
        Ok(Self { path, file, overlaps: Overlaps::default() })
    }

    /// Counts rows to which the refit has given these labels.
    pub fn compare(&mut self, input: &Input, labels: &[i32]) -> Result<()> {
        let before = clusters_of(&input.as_new_rows_of(&self.file)?, &self.file)?;
        Ok(self.overlaps.add(&before, labels, input.weights())?)
    }

    /// Gives the refit its numbers, and says what has changed.
    pub fn renumber(&self, refit: &mut ModelFile, summary: &mut Summary) -> Result<()> {
        let count = refit.numbering().unwrap_or_default().numbers.len();
        let (numbering, changes) = self.overlaps.carry(&self.file.numbering().unwrap_or_default(), count)?;
        match &mut refit.model {
            Model::Stream(stream) => stream.renumber(numbering)?,
            _ => refit.info.numbering = Some(numbering),
        }
        let unchanged = if changes.is_empty() { "; no cluster is new, gone, split or merged" } else { "" };
        summary.line("Numbers", format!("as in {}{unchanged}", self.path.display()));
        for of_a_kind in changes.chunk_by(|a, b| a.kind == b.kind) {
            summary.line(
                "",
                format!("{}: {}", of_a_kind[0].kind.name(), listed(of_a_kind.iter().map(in_words), SHOWN)),
            );
        }
        let fact = |one: &Change| json!({"kind": one.kind.name(), "before": one.before, "after": one.after});
        summary.fact("changes", Value::from_iter(changes.iter().map(fact)));
        Ok(())
    }
}

fn in_words(change: &Change) -> String {
    let [before, after] = [&change.before, &change.after]
        .map(|numbers| Vec::from_iter(numbers.iter().map(i32::to_string)).join("+"));
    match change.kind {
        ChangeKind::New => after,
        ChangeKind::Gone => before,
        ChangeKind::Split | ChangeKind::Merged => format!("{before} into {after}"),
    }
}
