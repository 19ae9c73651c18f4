//! A size that is given, or left to the data.

use crate::params::{Scalar, Value};
use crate::{Error, Result};

/// A number of rows, given or left to the data.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Size {
    /// Left to the data: see [`best_hierarchy`](crate::DensityGraph::best_hierarchy).
    Auto,
    /// This many.
    Fixed(usize),
}

impl Size {
    pub(crate) fn fixed(self) -> Option<usize> {
        if let Self::Fixed(rows) = self { Some(rows) } else { None }
    }
}

impl From<usize> for Size {
    fn from(rows: usize) -> Self {
        Self::Fixed(rows)
    }
}

impl std::fmt::Display for Size {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Auto => out.write_str("auto"),
            Self::Fixed(rows) => rows.fmt(out),
        }
    }
}

impl std::str::FromStr for Size {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        match word.parse() {
            Ok(rows) => Ok(Self::Fixed(rows)),
            Err(_) if word.eq_ignore_ascii_case("auto") => Ok(Self::Auto),
            Err(_) => Err(Error::Parameter {
                name: "a size",
                problem: format!("is a whole number or \"auto\", got {word:?}"),
            }),
        }
    }
}

impl Scalar for Size {
    fn expected() -> String {
        "a positive whole number or \"auto\"".into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        if value.as_choice() == Some("auto") {
            Some(Self::Auto)
        } else {
            usize::from_value(value).map(Self::Fixed)
        }
    }

    fn to_value(&self) -> Value {
        match self {
            Self::Auto => Value::of_choice("auto"),
            Self::Fixed(rows) => rows.to_value(),
        }
    }
}
