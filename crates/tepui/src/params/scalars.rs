//! The plain types that a single parameter can have.

use super::value::{INFINITY, Value};
use crate::{Error, Result};

/// The type of a single parameter.
pub trait Scalar: Sized {
    /// What a refusal says that the value must be.
    fn expected() -> String;
    /// `None` if the value is not of this type. Ranges are left to the estimator's `check`.
    fn from_value(value: &Value) -> Option<Self>;
    /// The value that [`from_value`](Self::from_value) reads back.
    fn to_value(&self) -> Value;

    /// [`from_value`](Self::from_value), or a refusal that names the parameter.
    fn parse(name: &'static str, value: &Value) -> Result<Self> {
        let refused =
            || Error::Parameter { name, problem: format!("must be {}, got {value}", Self::expected()) };
        Self::from_value(value).ok_or_else(refused)
    }
}

impl Scalar for usize {
    fn expected() -> String {
        "a positive whole number".into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        if let Value::Integer(number) = *value { number.try_into().ok() } else { None }
    }

    fn to_value(&self) -> Value {
        Value::Integer((*self).try_into().unwrap_or(i64::MAX))
    }
}

impl Scalar for f64 {
    fn expected() -> String {
        "a number".into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        match *value {
            Value::Number(number) => Some(number),
            Value::Integer(number) => Some(number as f64),
            Value::Text(ref text) if text == INFINITY => Some(f64::INFINITY),
            _ => None,
        }
    }

    fn to_value(&self) -> Value {
        Value::Number(*self)
    }
}

impl Scalar for bool {
    fn expected() -> String {
        "True or False".into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        if let Value::Bool(truth) = *value { Some(truth) } else { None }
    }

    fn to_value(&self) -> Value {
        Value::Bool(*self)
    }
}

impl<T: Scalar> Scalar for Option<T> {
    fn expected() -> String {
        format!("None or {}", T::expected())
    }

    fn from_value(value: &Value) -> Option<Self> {
        if *value == Value::None { Some(None) } else { T::from_value(value).map(Some) }
    }

    fn to_value(&self) -> Value {
        self.as_ref().map_or(Value::None, T::to_value)
    }
}

impl Scalar for Vec<usize> {
    fn expected() -> String {
        "a sequence of positive whole numbers".into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        if let Value::List(items) = value { items.iter().map(usize::from_value).collect() } else { None }
    }

    fn to_value(&self) -> Value {
        Value::List(self.iter().map(usize::to_value).collect())
    }
}
