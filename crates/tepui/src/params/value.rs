//! Parameters as plain values by name.

use std::collections::BTreeMap;
use std::fmt;

use super::Parameters;
use super::scalars::Scalar;
use crate::Result;

/// The value of a parameter, as Python or JSON would hold it.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(untagged))]
#[expect(missing_docs, reason = "each variant is named for its type")]
pub enum Value {
    None,
    Bool(bool),
    Integer(i64),
    /// JSON has no infinity, so that is serialised as the text `Infinity`, which is read as a number too.
    Number(#[cfg_attr(feature = "serde", serde(serialize_with = "serialize_number"))] f64),
    Text(String),
    List(Vec<Value>),
    Map(Params),
    /// Something that no parameter takes, as the caller's language prints it.
    Foreign(String),
}

pub(crate) const INFINITY: &str = "Infinity";

#[cfg(feature = "serde")]
fn serialize_number<S: serde::Serializer>(number: &f64, to: S) -> std::result::Result<S::Ok, S::Error> {
    if *number == f64::INFINITY { to.serialize_str(INFINITY) } else { to.serialize_f64(*number) }
}

impl Value {
    /// The choice called `none` is Python's `None`.
    pub(crate) fn of_choice(word: &str) -> Self {
        if word == "none" { Self::None } else { Self::Text(word.into()) }
    }

    pub(crate) fn as_choice(&self) -> Option<&str> {
        match self {
            Self::None => Some("none"),
            Self::Text(word) => Some(word),
            _ => None,
        }
    }
}

/// As a Python literal.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::None => write!(f, "None"),
            Self::Bool(truth) => write!(f, "{}", if *truth { "True" } else { "False" }),
            Self::Integer(number) => write!(f, "{number}"),
            Self::Number(number) if number.is_finite() => write!(f, "{number:?}"),
            Self::Number(number) => write!(f, "float('{number}')"),
            Self::Text(text) => write!(f, "'{}'", text.escape_debug()),
            Self::List(items) => {
                write!(f, "[{}]", Vec::from_iter(items.iter().map(Self::to_string)).join(", "))
            }
            Self::Map(entries) => {
                let entries =
                    entries.iter().map(|(name, value)| format!("'{}': {value}", name.escape_debug()));
                write!(f, "{{{}}}", Vec::from_iter(entries).join(", "))
            }
            Self::Foreign(printed) => write!(f, "{printed}"),
        }
    }
}

/// Parameters by their names in Python. A reader passes over those that it does not know.
#[derive(Debug, Clone, PartialEq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct Params(pub BTreeMap<String, Value>);

impl Params {
    /// All the parameters of an estimator, or of a part of one.
    pub fn of(parameters: &impl Parameters) -> Self {
        let mut params = Self::default();
        parameters.write("", &mut params);
        params
    }

    /// An estimator, or a part of one, with these parameters and the defaults for the rest.
    pub fn read<T: Parameters + Default>(&self) -> Result<T> {
        self.read_over(T::default())
    }

    /// `base`, changed by these parameters.
    pub fn read_over<T: Parameters>(&self, mut base: T) -> Result<T> {
        base.read("", self).map(|()| base)
    }

    /// One parameter, if it is present.
    pub fn get<T: Scalar>(&self, name: &'static str) -> Result<Option<T>> {
        self.0.get(name).map(|value| T::parse(name, value)).transpose()
    }

    /// Sets one parameter.
    pub fn set(&mut self, name: &str, value: &impl Scalar) {
        self.0.insert(name.into(), value.to_value());
    }

    /// The names and values, in the order of the names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// Those that differ from `base`.
    pub fn changed_from(mut self, base: &Self) -> Self {
        self.0.retain(|name, value| base.0.get(name) != Some(value));
        self
    }
}
