//! Where results go. Every path is checked before any work starts.

use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;

use same_file::{Handle, is_same_file};
use serde_json::Value;
use tepui_io::{ModelFile, NewColumn, Output, Table, check_writable};

use crate::failure::is_standard;
use crate::interrupt::{self, REQUESTED};
use crate::options::Common;
use crate::rows::Rows;
use crate::session::Session;
use crate::summary::Summary;
use crate::{Failure, Result};

pub struct Destination<'a> {
    output: Output,
    /// The table's columns that were used as numbers.
    features: OnceLock<Vec<String>>,
    /// `None` is standard output.
    path: Option<&'a Path>,
    save: Option<&'a Path>,
    common: &'a Common,
    pub session: Session,
}

impl<'a> Destination<'a> {
    /// `other_inputs` are the files that the command reads besides the table.
    pub fn new(
        common: &'a Common,
        save: Option<&'a Path>,
        other_inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Self> {
        let session = Session::new(
            tepui::Run { threads: common.threads, device: common.device },
            common.context.host.as_deref(),
        )?;
        let path = common.output.as_deref().filter(|path| !is_standard(path));
        if save.is_some_and(is_standard) {
            return Err(Failure::usage("--save needs the name of a file"));
        }
        let inputs: Vec<&Path> = common.file.files()?.paths().chain(other_inputs).collect();
        if inputs.iter().filter(|input| is_standard(input)).count() > 1 {
            return Err(Failure::usage("only one file can come from standard input"));
        }
        for (option, target) in [("-o", path), ("--save", save)] {
            if let Some(target) = target.filter(|target| inputs.iter().any(|input| is_input(input, target))) {
                return Err(Failure::in_file(
                    target,
                    format!("{option} would overwrite an input; choose another name"),
                ));
            }
        }
        let mut output = Output::stdout();
        if let Some(path) = path {
            output = interrupt::deferred(|| Output::file(path)).map_err(Failure::of_file(path))?;
        }
        if let Some(save) = save {
            interrupt::deferred(|| check_writable(save)).map_err(Failure::of_file(save))?;
            if path.is_some_and(|path| is_same_target(path, save)) {
                return Err(Failure::in_file(save, "-o and --save need different files"));
            }
        }
        let output = output.keeping(&common.keep).with_apostrophes(!common.no_apostrophes);
        Ok(Self { output, features: OnceLock::new(), path, save, common, session })
    }

    /// Takes note of the features, and fails if the output cannot hold the table.
    pub fn prepare(&self, table: &Table, features: &[String]) -> Result<()> {
        self.features.get_or_init(|| features.to_vec());
        self.output.check(table).map_err(Failure::of_file(&self.common.file))
    }

    pub fn holds_text(&self) -> bool {
        self.output.holds_text()
    }

    /// Whether the model outlives the command, in a file or in the calling program.
    pub fn keeps_model(&self) -> bool {
        self.save.is_some() || self.common.context.host.is_some()
    }

    /// Saves the model, if that was asked for.
    pub fn save(&self, file: &ModelFile, summary: &mut Summary) -> Result<()> {
        self.common.context.host.iter().for_each(|host| host.outcome().model = Some(file.clone()));
        let Some(path) = self.save else { return Ok(()) };
        interrupt::deferred(|| file.save_unless(path, &REQUESTED)).map_err(Failure::of_file(path))?;
        summary.line("Saved", path.display());
        Ok(())
    }

    /// Saves the model without a line in the summary, and even after Ctrl-C.
    pub fn checkpoint(&self, file: &ModelFile) -> Result<()> {
        self.save
            .map_or(Ok(()), |path| interrupt::deferred(|| file.save(path)).map_err(Failure::of_file(path)))
    }

    pub fn load(&self, path: &Path) -> Result<ModelFile> {
        if let Some(file) = self.common.context.host.as_ref().and_then(|host| host.model.clone()) {
            return Ok(file);
        }
        self.session.watched(|monitor| Ok(ModelFile::load(path, monitor)))?.map_err(Failure::of_file(path))
    }

    /// Starts on the output.
    pub fn rows(&self) -> Result<Rows<'a>> {
        let output = self.output.clone().with_features(self.features.get().map_or(&[], Vec::as_slice));
        let host = self.common.context.host.as_deref();
        let output = (self.path.is_some() || (!self.common.json && host.is_none())).then_some(&output);
        Ok(Rows::begin(output, self.path, &self.common.file, self.session)?.kept_by(host))
    }

    /// Writes the rows with their new columns, and then the summary.
    pub fn finish(&self, table: &Table, added: &[NewColumn], mut summary: Summary) -> Result<()> {
        let mut rows = self.rows()?;
        rows.write(table, added)?;
        rows.finish(&mut summary)?;
        self.report(&summary)
    }

    pub fn report(&self, summary: &Summary) -> Result<()> {
        let elapsed = self.session.started.elapsed();
        if let Some(host) = &self.common.context.host {
            let mut outcome = host.outcome();
            (outcome.summary, outcome.facts) = (summary.text(elapsed), summary.to_json(elapsed).into());
            return Ok(());
        }
        if self.common.json {
            print(&format!("{}\n", Value::from(summary.to_json(elapsed))))?;
        }
        summary.print(elapsed);
        Ok(())
    }
}

/// Writes to standard output. `print!` would panic on a closed pipe.
pub fn print(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes()).and_then(|()| out.flush()).map_err(|cause| match cause.kind() {
        io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
        _ => Failure::Refused(format!("standard output: cannot write it: {cause}")),
    })
}

/// Whether writing `target` would overwrite `input`. Links and a redirected standard input count too. Only regular
/// files are opened, since a named pipe would lose its content.
pub fn is_input(input: &Path, target: &Path) -> bool {
    match is_standard(input) {
        _ if !target.is_file() => false,
        true => matches!((Handle::stdin(), Handle::from_path(target)), (Ok(a), Ok(b)) if a == b),
        false => input.is_file() && is_same_file(input, target).unwrap_or(false),
    }
}

/// Whether a path has one of these extensions, in any case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

/// Whether two paths name one file, which need not exist yet.
pub fn is_same_target(a: &Path, b: &Path) -> bool {
    let resolved = |path: &Path| {
        let path = path.canonicalize().or_else(|_| std::path::absolute(path)).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    resolved(a).is_some_and(|a| Some(a) == resolved(b))
}
