//! The `tepui` command, as a function that the program and the Python package both call.
#![deny(unsafe_code)]

mod allocator;
mod bubbles;
mod commands;
mod constraints;
mod context;
mod degrees;
mod describing;
mod destination;
pub mod embedded;
mod failure;
mod findings;
mod given;
mod grouped;
mod host;
mod input;
mod interrupt;
mod labelling;
mod options;
mod paths;
mod report;
mod results;
mod rows;
mod selection;
mod session;
mod summary;
mod transforms;
mod within;

use std::ffi::OsString;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches};

pub use allocator::Allocator;
use commands::Cli;
use context::Context;
use failure::{Failure, Result};
use given::Given;
use host::Host;
use tepui_io::Table;

/// The status that Rust programs give a panic.
const INTERNAL_ERROR: u8 = 101;

/// Runs the command and returns its exit status. `args` start with the program's name.
///
/// Meant as the last thing that a process does: it takes over Ctrl-C, SIGTERM and SIGHUP, which end the
/// process, and the reporting of panics.
pub fn run(args: impl IntoIterator<Item = OsString>) -> u8 {
    interrupt::install();
    allocator::install();
    panic::set_hook(Box::new(|panic| {
        if !tepui_io::is_panic_contained() {
            complain(&format!("internal error, please report it: {panic}"));
        }
    }));
    match panic::catch_unwind(AssertUnwindSafe(|| dispatch(Cli::command(), Vec::from_iter(args), None, None)))
    {
        Ok(Ok(()) | Err(Failure::ClosedPipe)) => 0,
        Ok(Err(Failure::Cancelled)) => interrupt::exit(),
        Ok(Err(Failure::Usage(message) | Failure::UnknownOption(message))) => {
            complain(&message);
            2
        }
        Ok(Err(Failure::Refused(message) | Failure::Memory(message) | Failure::System(_, message))) => {
            complain(&message);
            1
        }
        Ok(Err(Failure::HoldsPoints { .. })) | Err(_) => INTERNAL_ERROR,
    }
}

/// Runs a command. Where its distances or its table show that the rows are places, it starts again with the option that
/// says so, and with the table that it has read.
fn dispatch(
    parser: clap::Command,
    mut args: Vec<OsString>,
    mut table: Option<Table>,
    host: Option<Arc<Host>>,
) -> Result<()> {
    let mut assumes_places = false;
    loop {
        let Some(matches) = parse(parser.clone(), &args)? else { return Ok(()) };
        let given = Given(matches.subcommand().map_or(&matches, |command| command.1));
        let mut context = Context::new(given, table.take(), host.clone());
        let option = if context.unit.is_some()
            && !given.has("metric")
            && matches.subcommand_name() != Some("stream")
        {
            (table, assumes_places) = (context.take_table(), true);
            "--metric=haversine".into()
        } else {
            context.assumes_places = assumes_places;
            match Cli::from_arg_matches(&matches)?.run(given, context) {
                Err(Failure::HoldsPoints { table: read, option }) => {
                    table = Some(*read);
                    option
                }
                outcome => return outcome,
            }
        };
        // After the names of the program and of the command.
        args.insert(2, option.into());
    }
}

/// `None` if only help was asked for.
fn parse(parser: clap::Command, args: &[OsString]) -> Result<Option<clap::ArgMatches>> {
    use ErrorKind::{DisplayHelp, DisplayHelpOnMissingArgumentOrSubcommand, DisplayVersion};
    match parser.try_get_matches_from(args) {
        Err(help)
            if matches!(
                help.kind(),
                DisplayHelp | DisplayVersion | DisplayHelpOnMissingArgumentOrSubcommand
            ) =>
        {
            _ = help.print();
            if help.use_stderr() { Err(Failure::usage("name one of these commands")) } else { Ok(None) }
        }
        parsed => Ok(Some(parsed?)),
    }
}

fn complain(message: &str) {
    // With standard error closed there is nobody left to tell.
    _ = writeln!(io::stderr(), "tepui: {}", message.replace(['\r', '\n'], " "));
}
