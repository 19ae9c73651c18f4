//! Why a command stopped, in the command line's own words.

use std::fmt::Display;
use std::path::Path;

use tepui::job::Estimator;

pub type Result<T> = std::result::Result<T, Failure>;

/// Why a command stopped.
#[derive(Debug)]
pub enum Failure {
    /// The options are wrong, whatever the files hold.
    Usage(String),
    /// A file cannot be used, or the job cannot be done.
    Refused(String),
    /// A caller in the same process gave an option that the command lacks.
    UnknownOption(String),
    /// The job would not fit in memory.
    Memory(String),
    /// The system would not read or write a file.
    System(std::io::ErrorKind, String),
    /// The reader of standard output has gone.
    ClosedPipe,
    /// The user asked to stop.
    Cancelled,
    /// The table holds points, and nothing said what to do with them. The command starts again, with one more option.
    HoldsPoints {
        /// What has been read.
        table: Box<tepui_io::Table>,
        /// The option that takes the points as the features.
        option: String,
    },
}

impl Failure {
    /// The same with another message.
    pub(crate) fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        if let Self::Usage(text) | Self::Refused(text) | Self::Memory(text) | Self::System(_, text) =
            &mut self
        {
            *text = reword(text);
        }
        self
    }

    pub(crate) fn usage(message: impl Display) -> Self {
        Self::Usage(message.to_string())
    }

    pub(crate) fn in_file(path: &Path, message: impl Display) -> Self {
        Self::Refused(about(path, message))
    }

    /// For `map_err`: an error of the core about the rows of the file at `path`.
    pub(crate) fn of_rows(path: &Path) -> impl Fn(tepui::Error) -> Self {
        move |error| match error {
            tepui::Error::Data(message) | tepui::Error::Constraints(message) => {
                Self::in_file(path, with_options(&message))
            }
            error => error.into(),
        }
    }

    /// For `map_err`: an error met while reading, writing or using the file at `path`.
    pub(crate) fn of_file<E: Into<tepui_io::Error>>(path: &Path) -> impl Fn(E) -> Self {
        use tepui_io::Error;
        move |error| match error.into() {
            Error::ClosedPipe => Self::ClosedPipe,
            Error::Cancelled => Self::Cancelled,
            Error::Model(tepui::Error::Data(message)) => Self::in_file(path, message),
            Error::Model(error @ tepui::Error::Memory { .. }) => Self::Memory(about(path, error)),
            Error::Model(error) => error.into(),
            Error::Read { path, cause } => {
                Self::System(cause.kind(), about(&path, format!("cannot read it: {cause}")))
            }
            Error::Write { path, cause } => {
                Self::System(cause.kind(), about(&path, format!("cannot write it: {cause}")))
            }
            error @ (Error::BadOption { .. } | Error::UnknownOutputFormat { .. }) => Self::usage(error),
            error => Self::in_file(path, error),
        }
    }
}

impl From<tepui::Error> for Failure {
    fn from(error: tepui::Error) -> Self {
        match error {
            tepui::Error::Cancelled => Self::Cancelled,
            tepui::Error::Parameter { name, problem } => {
                Self::Usage(format!("{} {}", option(name), with_options(&problem)))
            }
            tepui::Error::Memory { .. } => Self::Memory(with_options(&error.to_string())),
            _ => Self::Refused(with_options(&error.to_string())),
        }
    }
}

impl From<clap::Error> for Failure {
    /// Keeps the cause and the tips, without the usage that follows them.
    fn from(error: clap::Error) -> Self {
        let text = error.render().to_string();
        let is_footer = |part: &&str| part.starts_with("Usage:") || part.starts_with("For more information");
        let parts = text.trim_start_matches("error: ").split("\n\n").filter(|part| !is_footer(part));
        let parts: Vec<_> = parts.map(|part| part.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
        Self::Usage(parts.join("; "))
    }
}

fn about(path: &Path, message: impl Display) -> String {
    let name = if is_standard(path) { "standard input".into() } else { path.to_string_lossy() };
    format!("{name}: {message}")
}

/// Whether a path stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// The option for a parameter's Python name.
pub fn option(parameter: &str) -> String {
    match parameter {
        "p" => "-p".to_owned(),
        "n_bubbles" => "--bubbles".to_owned(),
        _ => format!("--{}", parameter.replace('_', "-")),
    }
}

/// Respells the parameters that a message of the core mentions.
pub fn with_options(message: &str) -> String {
    let defaults = Estimator::NAMES.iter().flat_map(|name| Estimator::named(name, &Default::default()));
    let known = Vec::from_iter(defaults.map(|estimator| estimator.params()));
    let is_parameter = |name: &str| known.iter().any(|params| params.0.contains_key(name));
    let respell = |word: &str| match word.split_once('=') {
        Some((name, value)) if is_parameter(name) => format!("{} {}", option(name), value.replace('"', "")),
        _ if word == "sample_weight" => option("weights"),
        _ if word.contains('_') && is_parameter(word.trim_end_matches([',', ';'])) => option(word),
        _ => word.to_owned(),
    };
    message.split(' ').map(respell).collect::<Vec<_>>().join(" ")
}
