//! A command's job inside another program, as Python runs it: the same options and defaults, on a table that may be
//! in memory, with the results kept and nothing printed.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use clap::{Arg, CommandFactory};
use serde_json::Value;
use tepui::data::Transformed;
use tepui_io::{ModelFile, Table};

use crate::commands::Cli;
pub use crate::failure::Failure;
use crate::host::Host;
pub use crate::host::Outcome;
use crate::{Result, dispatch};

/// What messages call the things that have no path.
const TABLE: &str = "the table";
const MODEL: &str = "the model";

/// One run of `cluster`, `classify`, `outliers` or `predict`.
pub struct Call {
    /// The command's name.
    pub command: String,
    /// The rows.
    pub input: Input,
    /// For `predict`.
    pub model: Option<ModelFile>,
    /// The options, each named with underscores.
    pub options: Vec<(String, Setting)>,
    /// Asked about 20 times a second on the calling thread. The job stops once it says so.
    pub is_cancelled: fn() -> bool,
}

/// Where the rows come from.
pub enum Input {
    /// Files, folders or patterns.
    Paths(Vec<PathBuf>),
    /// A table in memory.
    Table(Box<Table>),
}

/// The value of an option.
pub enum Setting {
    /// On or off. Off is `--no-NAME`, if there is such an option.
    Switch(bool),
    /// A value, or the items of a list, which may hold commas.
    Values(Vec<String>),
}

impl Call {
    /// Runs the command. Unlike [`run`](crate::run), it leaves the process's signals and streams alone.
    pub fn run(self) -> Result<Outcome> {
        self.run_for(false)
    }

    /// For `predict`: the rows as they reach the model, after all that was saved with it.
    pub fn prepared_rows(self) -> Result<Transformed> {
        self.run_for(true)?.prepared.ok_or_else(|| Failure::usage("only predict prepares new rows"))
    }

    fn run_for(self, wants_rows: bool) -> Result<Outcome> {
        let Self { command, input, model, options, is_cancelled } = self;
        let whole_values = |own: clap::Command| own.mut_args(|arg| arg.value_delimiter(None));
        let parser = Cli::command().mut_subcommands(whole_values);
        let own = parser
            .find_subcommand(&command)
            .ok_or_else(|| Failure::usage(format!("there is no command {command}")))?;
        let known = Vec::from_iter(own.get_arguments().filter_map(Arg::get_long).map(str::to_owned));

        let mut args = vec![OsString::from("tepui"), command.clone().into()];
        for (name, setting) in &options {
            args.extend(spelled(own, name, setting)?.into_iter().map(OsString::from));
        }
        args.push("--".into());
        args.extend(model.as_ref().map(|_| MODEL.into()));
        let table = match input {
            Input::Paths(paths) => {
                args.extend(paths.into_iter().map(OsString::from));
                None
            }
            Input::Table(table) => {
                args.push(TABLE.into());
                Some(*table)
            }
        };
        let host = Arc::new(Host::new(is_cancelled, model, wants_rows));
        dispatch(parser, args, table, Some(host.clone()))
            .map_err(|failure| failure.reworded(|text| as_keywords(text, &known)))?;
        let mut outcome = std::mem::take(&mut *host.outcome());
        outcome.summary = as_keywords(&outcome.summary, &known);
        for list in ["notes", "warnings"] {
            for line in outcome.facts.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
                *line = as_keywords(line.as_str().unwrap_or_default(), &known).into();
            }
        }
        Ok(outcome)
    }
}

/// The arguments for one option. A value is joined to its name, so that it is never taken for another option.
fn spelled(command: &clap::Command, name: &str, setting: &Setting) -> Result<Vec<String>> {
    let long = name.replace('_', "-");
    let find = |long: &str| {
        command.get_arguments().find(|arg| arg.get_long() == Some(long) && !matches!(long, "help" | "json"))
    };
    let (own, opposite) = (find(&long), find(&format!("no-{long}")));
    match (own.map(|arg| arg.get_action().takes_values()), setting) {
        (None, _) if opposite.is_none() => {
            Err(Failure::UnknownOption(format!("{} has no option {name}", command.get_name())))
        }
        (Some(true), Setting::Values(values)) => {
            Ok(values.iter().map(|value| format!("--{long}={value}")).collect())
        }
        (Some(true), Setting::Switch(_)) => {
            Err(Failure::usage(format!("{name} takes a value, not True or False")))
        }
        (_, Setting::Switch(true)) => Ok(Vec::from_iter(own.map(|_| format!("--{long}")))),
        (_, Setting::Switch(false)) => Ok(Vec::from_iter(opposite.map(|_| format!("--no-{long}")))),
        (_, Setting::Values(values)) if values == &["auto"] && opposite.is_some() => {
            Ok(Vec::from_iter(find(&format!("auto-{long}")).map(|_| format!("--auto-{long}"))))
        }
        (_, Setting::Values(values)) => {
            Err(Failure::usage(format!("{name} must be True or False, got {}", values.join(", "))))
        }
    }
}

/// Respells the options in a message as keywords: `--min-samples` as `min_samples`, and `--no-scale` as `scale=False`.
fn as_keywords(text: &str, known: &[String]) -> String {
    let mut parts = text.split("--");
    let mut respelled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (long, rest) = part.split_at(
            part.find(|letter: char| !letter.is_ascii_lowercase() && letter != '-').unwrap_or(part.len()),
        );
        let starts_word = !respelled.ends_with(|letter: char| letter.is_alphanumeric());
        respelled += &match long.strip_prefix("no-") {
            _ if !starts_word || !known.iter().any(|own| own == long) => format!("--{long}"),
            Some(opposite) => format!("{}=False", opposite.replace('-', "_")),
            None => long.replace('-', "_"),
        };
        respelled += rest;
    }
    respelled
}
