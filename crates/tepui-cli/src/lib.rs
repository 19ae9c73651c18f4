//! The `tepui` command, as a function that the program and the Python package both call.
#![deny(unsafe_code)]

mod allocator;
mod bubbles;
mod commands;
mod constraints;
mod degrees;
mod destination;
mod failure;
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

use std::ffi::OsString;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches};

pub use allocator::Allocator;
use commands::Cli;
use failure::{Failure, Result};
use options::Given;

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
    match panic::catch_unwind(AssertUnwindSafe(|| dispatch(args))) {
        Ok(Ok(()) | Err(Failure::ClosedPipe)) => 0,
        Ok(Err(Failure::Cancelled)) => interrupt::exit(),
        Ok(Err(Failure::Usage(message))) => {
            complain(&message);
            2
        }
        Ok(Err(Failure::Refused(message))) => {
            complain(&message);
            1
        }
        Err(_) => INTERNAL_ERROR,
    }
}

fn dispatch(args: impl IntoIterator<Item = OsString>) -> Result<()> {
    use ErrorKind::{DisplayHelp, DisplayHelpOnMissingArgumentOrSubcommand, DisplayVersion};
    let matches = match Cli::command().try_get_matches_from(args) {
        Err(help)
            if matches!(
                help.kind(),
                DisplayHelp | DisplayVersion | DisplayHelpOnMissingArgumentOrSubcommand
            ) =>
        {
            _ = help.print();
            return if help.use_stderr() {
                Err(Failure::usage("name one of these commands"))
            } else {
                Ok(())
            };
        }
        parsed => parsed?,
    };
    Cli::from_arg_matches(&matches)?.run(Given(matches.subcommand().map_or(&matches, |command| command.1)))
}

fn complain(message: &str) {
    // With standard error closed there is nobody left to tell.
    _ = writeln!(io::stderr(), "tepui: {}", message.replace(['\r', '\n'], " "));
}
