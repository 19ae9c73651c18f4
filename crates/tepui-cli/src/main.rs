//! The `tepui` program.

#[global_allocator]
static ALLOCATOR: tepui_cli::Allocator = tepui_cli::Allocator;

fn main() -> std::process::ExitCode {
    tepui_cli::run(std::env::args_os()).into()
}
