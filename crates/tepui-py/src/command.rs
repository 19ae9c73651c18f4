//! The `tepui` command.

use std::ffi::OsString;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: tepui_cli::Allocator = tepui_cli::Allocator;

#[pyfunction]
pub fn run_command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| tepui_cli::run(arguments))
}
