//! What the user typed, as opposed to the defaults.

use clap::ArgMatches;
use clap::parser::ValueSource;

use crate::failure::option;
use crate::{Failure, Result};

/// The options that the user typed.
#[derive(Clone, Copy)]
pub struct Given<'a>(pub &'a ArgMatches);

impl Given<'_> {
    /// Whether the user typed the option, which the command need not have.
    pub fn has(self, name: &str) -> bool {
        self.0.ids().any(|id| id == name) && self.0.value_source(name) == Some(ValueSource::CommandLine)
    }

    /// The first value that the user typed for the option.
    pub fn text(self, name: &str) -> Option<String> {
        let first = self.has(name).then(|| self.0.get_raw(name)?.next())??;
        Some(first.to_string_lossy().into_owned())
    }

    /// Refuses an option that would have no effect. Each rule has options, and the methods that take them.
    pub fn check_method(self, method: &str, rules: &[(&[&str], &[&str])]) -> Result<()> {
        for (parameters, methods) in rules.iter().filter(|rule| !rule.1.contains(&method)) {
            if let Some(parameter) = parameters.iter().find(|name| self.has(name)) {
                let (option, methods) = (option(parameter), methods.join(" or "));
                return Err(Failure::usage(format!(
                    "{option} belongs to --method {methods}, not to {method}"
                )));
            }
        }
        Ok(())
    }
}
