//! The `tepui` command, as a function that the program and the Python package both call.

use std::ffi::OsString;

/// Runs the command and returns its exit status. `args` start with the program's name.
pub fn run(args: impl IntoIterator<Item = OsString>) -> u8 {
    let command = clap::Command::new("tepui").version(env!("CARGO_PKG_VERSION"));
    command
        .try_get_matches_from(args)
        .map_or_else(|error| error.print().map_or(1, |()| error.exit_code() as u8), |_| 0)
}
