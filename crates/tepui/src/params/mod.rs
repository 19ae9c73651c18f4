//! The one encoding of parameters, which the command line, the bindings, the explorer and the model file all use.
//!
//! Each estimator lists its fields once, with `parameters!`. The list must be complete, or it does not compile.
//!
//! ```
//! use tepui::Hdbscan;
//! use tepui::params::Params;
//!
//! let mut params = Params::default();
//! params.set("min_cluster_size", &25);
//! params.set("cluster_selection_epsilon", &0.5);
//! let hdbscan: Hdbscan = params.read()?;
//! assert_eq!((hdbscan.min_cluster_size, hdbscan.selection.epsilon), (25.into(), 0.5));
//! assert_eq!(Params::of(&hdbscan).changed_from(&Params::of(&Hdbscan::default())), params);
//! # Ok::<(), tepui::Error>(())
//! ```

mod saving;
mod scalars;
mod value;

pub use scalars::Scalar;
pub use value::{Params, Value};

use crate::Result;

/// One parameter, or a group of them such as an estimator. A group ignores `name`, and uses those of its members.
pub trait Parameters {
    /// Takes over what `params` has, and keeps the rest.
    fn read(&mut self, name: &'static str, params: &Params) -> Result<()>;
    /// Adds every value to `params`.
    fn write(&self, name: &'static str, params: &mut Params);
}

impl<T: Scalar> Parameters for T {
    fn read(&mut self, name: &'static str, params: &Params) -> Result<()> {
        params.get(name).map(|given| given.into_iter().for_each(|value| *self = value))
    }

    fn write(&self, name: &'static str, params: &mut Params) {
        params.set(name, self);
    }
}

/// Implements [`Parameters`] for a struct from all of its fields. `field as "name"` gives one another name.
macro_rules! parameters {
    ($type:ident { $($field:ident $(as $name:literal)?),+ $(,)? }) => {
        impl $crate::params::Parameters for $type {
            fn read(&mut self, _: &'static str, params: &$crate::params::Params) -> $crate::Result<()> {
                let Self { $($field),+ } = self;
                $($crate::params::Parameters::read($field, [$($name,)? stringify!($field)][0], params)?;)+
                Ok(())
            }

            fn write(&self, _: &'static str, params: &mut $crate::params::Params) {
                let Self { $($field),+ } = self;
                $($crate::params::Parameters::write($field, [$($name,)? stringify!($field)][0], params);)+
            }
        }
    };
}

/// Declares an enum of plain choices together with the words that users type for them.
macro_rules! choices {
    ($(#[$doc:meta])* $name:ident as $parameter:literal { $($(#[$note:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
        pub enum $name { $($(#[$note])* $variant,)+ }

        impl $name {
            /// The word for each choice.
            pub const NAMES: &[&str] = &[$($word),+];

            /// The word for this choice.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $word,)+ }
            }
        }

        impl $crate::params::Scalar for $name {
            fn expected() -> String {
                format!("one of {}", Self::NAMES.join(", "))
            }

            fn from_value(value: &$crate::params::Value) -> Option<Self> {
                value.as_choice()?.parse().ok()
            }

            fn to_value(&self) -> $crate::params::Value {
                $crate::params::Value::of_choice(self.name())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::Error;

            fn from_str(word: &str) -> $crate::Result<Self> {
                match word {
                    $($word => Ok(Self::$variant),)+
                    _ => Err($crate::Error::Parameter {
                        name: $parameter,
                        problem: format!("must be one of {}, got {word:?}", Self::NAMES.join(", ")),
                    }),
                }
            }
        }
    };
}

pub(crate) use {choices, parameters};
