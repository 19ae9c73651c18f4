//! The metrics, and the cheaper form in which distances are compared.

use crate::error::require;
use crate::params::{Parameters, Params, Value};
use crate::{Error, Result};

/// Beyond this power, differences that f64 can tell apart would underflow.
const MAX_POWER: f64 = 32.0;

/// How the distance between two rows is measured.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub enum Metric {
    /// The straight-line distance.
    #[default]
    Euclidean,
    /// The sum of absolute differences.
    Manhattan,
    /// The largest absolute difference.
    Chebyshev,
    /// The `p`-norm of the differences, for `p` from 1 to 32.
    Minkowski(f64),
    /// One minus the cosine of the angle. A row of zeros counts as missing.
    Cosine,
    /// One minus Pearson's correlation. A constant row counts as missing.
    Correlation,
    /// The angle between places on a sphere, given as latitude and longitude in radians.
    Haversine,
    /// The larger of the Euclidean distance over all columns but the last, and the difference in the last, which is a
    /// time in the same units. It takes dense rows of 2 to 32 columns.
    SpaceTime,
    /// The share of columns that differ.
    Hamming,
    /// One minus the share of non-zero columns that two rows have in common; also called Tanimoto.
    Jaccard,
    /// The Euclidean distance once each column is divided by its standard deviation: that of the fitted rows, unless
    /// they come [with variances](super::Measure).
    StandardEuclidean,
    /// The Euclidean distance once the covariance is taken out: that of the fitted rows, unless they come with one.
    Mahalanobis,
    /// The sum over the columns of `|x - y| / (|x| + |y|)`.
    Canberra,
    /// The sum of `|x - y|` over the sum of `|x| + |y|`.
    BrayCurtis,
    /// A function that [comes with the rows](super::Data::measured_by). Every pair is asked, and no model can be saved.
    Function,
    /// The data holds distances: a square matrix, or a sparse graph whose absent edges are infinite.
    Precomputed,
}

const NAMES: [(&str, Metric); 20] = [
    ("euclidean", Metric::Euclidean),
    ("manhattan", Metric::Manhattan),
    ("chebyshev", Metric::Chebyshev),
    ("minkowski", Metric::Minkowski(2.0)),
    ("cosine", Metric::Cosine),
    ("correlation", Metric::Correlation),
    ("haversine", Metric::Haversine),
    ("spacetime", Metric::SpaceTime),
    ("hamming", Metric::Hamming),
    ("jaccard", Metric::Jaccard),
    ("seuclidean", Metric::StandardEuclidean),
    ("mahalanobis", Metric::Mahalanobis),
    ("canberra", Metric::Canberra),
    ("braycurtis", Metric::BrayCurtis),
    ("function", Metric::Function),
    ("precomputed", Metric::Precomputed),
    ("tanimoto", Metric::Jaccard),
    ("l2", Metric::Euclidean),
    ("l1", Metric::Manhattan),
    ("cityblock", Metric::Manhattan),
];

impl Metric {
    /// The metric that users call `name`. `p` is Minkowski's power, 2 by default.
    pub fn named(name: &str, p: Option<f64>) -> Result<Self> {
        let Some(&(_, metric)) = NAMES.iter().find(|known| known.0.eq_ignore_ascii_case(name)) else {
            let known = NAMES.map(|known| known.0).join(", ");
            return Err(Error::Parameter {
                name: "metric",
                problem: format!("must be one of {known}, got {name:?}"),
            });
        };
        match (metric, p) {
            (Self::Minkowski(_), Some(p)) => Self::Minkowski(p).checked(),
            _ => {
                require!(p.is_none(), "p", "belongs to the minkowski metric, not to {name}");
                metric.checked()
            }
        }
    }

    /// The name that [`named`](Self::named) takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Euclidean => "euclidean",
            Self::Manhattan => "manhattan",
            Self::Chebyshev => "chebyshev",
            Self::Minkowski(_) => "minkowski",
            Self::Cosine => "cosine",
            Self::Correlation => "correlation",
            Self::Haversine => "haversine",
            Self::SpaceTime => "spacetime",
            Self::Hamming => "hamming",
            Self::Jaccard => "jaccard",
            Self::StandardEuclidean => "seuclidean",
            Self::Mahalanobis => "mahalanobis",
            Self::Canberra => "canberra",
            Self::BrayCurtis => "braycurtis",
            Self::Function => "function",
            Self::Precomputed => "precomputed",
        }
    }

    /// Whether the columns are measurements, whose units are free to choose.
    pub fn has_units(self) -> bool {
        match self {
            Self::Euclidean
            | Self::Manhattan
            | Self::Chebyshev
            | Self::Minkowski(_)
            | Self::Cosine
            | Self::Correlation => true,
            Self::Haversine | Self::SpaceTime | Self::Hamming | Self::Jaccard | Self::Precomputed => false,
            Self::StandardEuclidean
            | Self::Mahalanobis
            | Self::Canberra
            | Self::BrayCurtis
            | Self::Function => false,
        }
    }

    /// Whether it is the Euclidean distance after a linear map that the fit finds.
    pub(crate) fn is_whitened(self) -> bool {
        matches!(self, Self::StandardEuclidean | Self::Mahalanobis)
    }

    /// Whether every pair must be measured, because no index or filter can bound this distance.
    pub(crate) fn is_paired(self) -> bool {
        matches!(self, Self::Canberra | Self::BrayCurtis | Self::Function)
    }

    /// Refuses a bad power, and gives the powers 1, 2 and infinity their own metrics.
    pub(crate) fn checked(self) -> Result<Self> {
        Ok(match self {
            Self::Minkowski(1.0) => Self::Manhattan,
            Self::Minkowski(2.0) => Self::Euclidean,
            Self::Minkowski(f64::INFINITY) => Self::Chebyshev,
            Self::Minkowski(p) => {
                require!(
                    (1.0..=MAX_POWER).contains(&p),
                    "p",
                    "must be from 1 to {MAX_POWER}, or infinite, got {p}"
                );
                self
            }
            _ => self,
        })
    }
}

/// The name is `metric`, and Minkowski's power is in `metric_params`, or else in `p`.
impl Parameters for Metric {
    fn read(&mut self, _: &'static str, params: &Params) -> Result<()> {
        let Some(given) = params.0.get("metric") else { return Ok(()) };
        let Value::Text(name) = given else {
            return Err(Error::Parameter { name: "metric", problem: format!("must be a name, got {given}") });
        };
        let power = match params.0.get("metric_params") {
            None | Some(Value::None) => None,
            Some(Value::Map(own)) if own.iter().all(|(name, _)| name == "p") => own.get("p")?,
            // A covariance reaches the fit with the rows, as their `Measure`.
            Some(Value::Map(own))
                if Self::named(name, None)?.is_whitened()
                    && own.iter().all(|(name, _)| name == "V" || name == "VI") =>
            {
                None
            }
            Some(given) => {
                let problem = format!(
                    "must be None, or a dict of \"p\" for minkowski, \"V\" for seuclidean, or \"V\" or \"VI\" for mahalanobis, got {given}"
                );
                return Err(Error::Parameter { name: "metric_params", problem });
            }
        };
        // As in scikit-learn's DBSCAN, a `p` of the estimator's own is ignored by the other metrics.
        let own_power = if name.eq_ignore_ascii_case("minkowski") {
            params.get::<Option<f64>>("p")?.flatten()
        } else {
            None
        };
        *self = Self::named(name, power.or(own_power))?;
        Ok(())
    }

    fn write(&self, _: &'static str, params: &mut Params) {
        let power = match *self {
            Self::Minkowski(p) => Value::Map(Params([("p".into(), Value::Number(p))].into())),
            _ => Value::None,
        };
        params.0.extend([("metric".into(), Value::of_choice(self.name())), ("metric_params".into(), power)]);
    }
}

/// Searches and trees compare *reduced* distances, which rise with the true ones but skip roots and
/// arcsines. A scale converts between the two.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Scale {
    /// The true distance times a constant.
    Linear(f64),
    /// The square of the true distance.
    Squared,
    /// The true distance times `unit`, to the power `p`.
    Power { p: f64, unit: f64 },
    /// The squared chord between unit vectors, for one minus their cosine.
    Cosine,
    /// The squared chord between unit vectors, for their angle.
    Angle,
}

impl Scale {
    #[inline]
    pub fn expand(self, reduced: f64) -> f64 {
        match self {
            Self::Linear(factor) => reduced / factor,
            Self::Squared => reduced.sqrt(),
            Self::Power { p, unit } => libm::pow(reduced, 1.0 / p) / unit,
            // Rounding in the unit vectors must not split the two ties that real data is full of:
            // parallel rows and orthogonal ones.
            Self::Cosine if reduced < 1e-28 => 0.0,
            Self::Cosine if (reduced - 2.0).abs() < 1e-13 => 1.0,
            Self::Cosine => reduced / 2.0,
            Self::Angle if reduced.is_infinite() => reduced,
            Self::Angle => 2.0 * libm::asin((reduced.sqrt() / 2.0).min(1.0)),
        }
    }

    pub fn reduce(self, distance: f64) -> f64 {
        match self {
            Self::Linear(factor) => distance * factor,
            Self::Squared => distance * distance,
            Self::Power { p, unit } => libm::pow(distance * unit, p),
            Self::Cosine => 2.0 * distance,
            Self::Angle if distance > std::f64::consts::PI => f64::INFINITY,
            Self::Angle => (2.0 * libm::sin(distance / 2.0)).powi(2),
        }
    }

    /// The true distance, except that cosine gives the chord. Ratios of such lengths mean the same under every metric.
    #[inline]
    pub fn length(self, reduced: f64) -> f64 {
        if self == Self::Cosine { (2.0 * self.expand(reduced)).sqrt() } else { self.expand(reduced) }
    }

    /// The square of the true distance.
    #[inline]
    pub fn squared(self, reduced: f64) -> f64 {
        if self == Self::Squared { reduced } else { self.expand(reduced).powi(2) }
    }

    /// The largest reduced distance whose true distance is below a positive one, by bisection on its bits.
    pub fn last_below(self, distance: f64) -> f64 {
        let (mut below, mut beyond) = (0, f64::INFINITY.to_bits());
        while beyond - below > 1 {
            let middle = below + (beyond - below) / 2;
            *if self.expand(f64::from_bits(middle)) < distance { &mut below } else { &mut beyond } = middle;
        }
        f64::from_bits(below)
    }

    /// A reduced distance that is surely no less than any whose true distance is at most `distance`.
    pub fn cover(self, distance: f64) -> f64 {
        self.reduce(distance) * (1.0 + 1e-12) + if self == Self::Cosine { 1e-28 } else { 0.0 }
    }
}
