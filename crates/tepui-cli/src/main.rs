//! The `tepui` program.

fn main() -> std::process::ExitCode {
    tepui_cli::run(std::env::args_os()).into()
}
