//! The centres and the cutoff of density peaks, each of which is spelled as several parameters.

use super::centres::Centres;
use super::estimator::Cutoff;
use crate::Result;
use crate::error::require;
use crate::params::{Parameters, Params, Scalar, Value};

impl Parameters for Centres {
    fn read(&mut self, _: &'static str, params: &Params) -> Result<()> {
        let count = params.get::<Option<usize>>("n_clusters")?;
        let (density, delta) =
            (params.get::<Option<f64>>("min_density")?, params.get::<Option<f64>>("min_delta")?);
        if (count, density, delta) == (None, None, None) {
            return Ok(());
        }
        *self = match (count.flatten(), density.flatten(), delta.flatten()) {
            (count, None, None) => count.map_or(Self::Auto, Self::Count),
            (count, density, delta) => {
                require!(count.is_none(), "n_clusters", "does not go with min_density or min_delta");
                Self::Thresholds { density: density.unwrap_or(0.0), delta: delta.unwrap_or(0.0) }
            }
        };
        Ok(())
    }

    fn write(&self, _: &'static str, params: &mut Params) {
        let (count, density, delta) = match *self {
            Self::Auto => (None, None, None),
            Self::Count(count) => (Some(count), None, None),
            Self::Thresholds { density, delta } => (None, Some(density), Some(delta)),
        };
        params.set("n_clusters", &count);
        params.set("min_density", &density);
        params.set("min_delta", &delta);
    }
}

/// `cutoff` is a distance or `auto`. Where it is `None`, `neighbor_fraction` applies.
impl Parameters for Cutoff {
    fn read(&mut self, _: &'static str, params: &Params) -> Result<()> {
        let fraction = params
            .get::<Option<f64>>("neighbor_fraction")?
            .map(|own| own.map_or(Self::Usual, Self::Fraction));
        let given = params.get::<Option<GivenCutoff>>("cutoff")?.flatten().map(|given| given.0);
        *self = given.or(fraction).unwrap_or(*self);
        Ok(())
    }

    fn write(&self, _: &'static str, params: &mut Params) {
        params.set("cutoff", &GivenCutoff(*self));
        params.set("neighbor_fraction", &if let Self::Fraction(share) = *self { Some(share) } else { None });
    }
}

/// The parameter `cutoff` by itself.
struct GivenCutoff(Cutoff);

impl Scalar for GivenCutoff {
    fn expected() -> String {
        "a distance or \"auto\"".into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        let is_auto = value.as_choice() == Some("auto");
        (if is_auto { Some(Cutoff::Auto) } else { f64::from_value(value).map(Cutoff::Distance) }).map(Self)
    }

    fn to_value(&self) -> Value {
        match self.0 {
            Cutoff::Auto => Value::of_choice("auto"),
            Cutoff::Distance(distance) => Value::Number(distance),
            Cutoff::Usual | Cutoff::Fraction(_) => Value::None,
        }
    }
}
