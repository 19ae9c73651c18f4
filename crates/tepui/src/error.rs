//! The one error type of the crate.

/// Why a computation was refused or stopped. Each message is one line that names the cause.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter is out of range, or does not go with another.
    #[error("{name} {problem}")]
    Parameter {
        /// The parameter, in its Python spelling.
        name: &'static str,
        /// What is wrong with it, as the rest of the sentence.
        problem: String,
    },
    /// The rows, weights or labels cannot be used.
    #[error("{0}")]
    Data(String),
    /// The pairs, given or implied by labels, are out of range, contradict each other or are too few.
    #[error("{0}")]
    Constraints(String),
    /// The job would not fit in memory.
    #[error(
        "this needs about {:.2} GB of memory and {:.2} GB is available; {advice}",
        *needed as f64 / 1e9, *available as f64 / 1e9
    )]
    Memory {
        /// The estimate, in bytes.
        needed: u64,
        /// What the system can still give, in bytes.
        available: u64,
        /// What would make the job smaller.
        advice: &'static str,
    },
    /// The worker threads could not be started.
    #[error("could not start the worker threads: {0}")]
    Threads(String),
    /// The GPU that was asked for cannot be used.
    #[error("cannot use device cuda: {0}")]
    Device(String),
    /// The progress hook asked to stop.
    #[error("cancelled")]
    Cancelled,
}

/// The result of any fallible step.
pub type Result<T> = std::result::Result<T, Error>;

/// Refuses a parameter unless `ok` holds; the rest is the message, which follows its name.
macro_rules! require {
    ($ok:expr, $name:expr, $($problem:tt)+) => {
        match $ok {
            true => {}
            false => return Err($crate::Error::Parameter { name: $name, problem: format!($($problem)+) }),
        }
    };
}

/// Returns an [`Error::Data`] with the given message, or an [`Error::Constraints`] after `pairs:`.
macro_rules! refuse {
    (pairs: $($problem:tt)+) => { return Err($crate::Error::Constraints(format!($($problem)+))) };
    ($($problem:tt)+) => { return Err($crate::Error::Data(format!($($problem)+))) };
}

pub(crate) use {refuse, require};
