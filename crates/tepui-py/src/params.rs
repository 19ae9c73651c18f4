//! Parameters from a Python dict. One that is absent keeps the core's default, and the core checks ranges.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict};
use tepui::graph::CoreDistance;
use tepui::methods::bubbles::BubbleDistance;
use tepui::methods::classify::{Method, Weighting};
use tepui::methods::peaks::{Centres, Cutoff, DensityKernel};
use tepui::select::{Criterion, SelectionMethod};
use tepui::{Classifier, DensityPeaks, Device, Hdbscan, Metric, Selection, Size};

use crate::job::exception;

#[derive(FromPyObject)]
pub struct Params<'py>(Bound<'py, PyDict>);

/// Fills the listed fields from the parameters of the same names, and all others with their defaults.
macro_rules! read {
    ($params:expr, $target:ident { $($field:ident $(: $value:expr)?),+ $(,)? }) => {{
        let mut target = $target::default();
        $($crate::params::read!(@field $params, target.$field $(, $value)?);)+
        target
    }};
    (@field $params:expr, $target:ident.$field:ident) => {
        $target.$field = $params.get(stringify!($field))?.unwrap_or($target.$field)
    };
    (@field $params:expr, $target:ident.$field:ident, $value:expr) => { $target.$field = $value };
}
pub(crate) use read;

impl Params<'_> {
    pub fn get<T: Parameter>(&self, name: &str) -> PyResult<Option<T>> {
        let Some(value) = self.0.get_item(name)? else { return Ok(None) };
        T::parse(&value).map(Some).ok_or_else(|| refusal(name, &T::expected(), &value))
    }

    pub fn metric(&self) -> PyResult<Metric> {
        let Some(given) = self.0.get_item("metric")? else { return Ok(Metric::default()) };
        let expected = "a name (for a function of your own, pass its distances with metric=\"precomputed\")";
        let name: String = given.extract().map_err(|_| refusal("metric", expected, &given))?;
        // As in scikit-learn's DBSCAN, a `p` of the estimator's own is ignored by the other metrics.
        let own_power = if name == "minkowski" { self.get::<Option<f64>>("p")?.flatten() } else { None };
        Metric::named(&name, self.power_in_metric_params()?.or(own_power)).map_err(exception)
    }

    fn power_in_metric_params(&self) -> PyResult<Option<f64>> {
        let Some(given) = self.0.get_item("metric_params")?.filter(|given| !given.is_none()) else {
            return Ok(None);
        };
        match given.cast::<PyDict>() {
            Ok(dict) if dict.len() == usize::from(dict.contains("p")?) => Params(dict.clone()).get("p"),
            _ => Err(refusal("metric_params", "None or a dict with only the key \"p\"", &given)),
        }
    }

    pub fn selection(&self) -> PyResult<Selection> {
        Ok(read!(
            self,
            Selection {
                method: self.get("cluster_selection_method")?.unwrap_or_default(),
                epsilon: self.get("cluster_selection_epsilon")?.unwrap_or_default(),
                max_cluster_size,
                allow_single_cluster,
                n_clusters,
                assign_noise,
                criterion,
                stability_weight,
            }
        ))
    }

    pub fn hdbscan(&self) -> PyResult<Hdbscan> {
        let (metric, selection) = (self.metric()?, self.selection()?);
        Ok(read!(
            self,
            Hdbscan { min_cluster_size, min_samples, core_distance, metric: metric, selection: selection }
        ))
    }

    pub fn centres(&self) -> PyResult<Centres> {
        let threshold = |name| self.get::<Option<f64>>(name).map(Option::flatten);
        let count = self.get::<Option<usize>>("n_clusters")?.flatten();
        match (count, threshold("min_density")?, threshold("min_delta")?) {
            (count, None, None) => Ok(count.map_or(Centres::Auto, Centres::Count)),
            (None, density, delta) => {
                Ok(Centres::Thresholds { density: density.unwrap_or(0.0), delta: delta.unwrap_or(0.0) })
            }
            _ => Err(PyValueError::new_err("n_clusters does not go with min_density or min_delta")),
        }
    }

    pub fn peaks(&self) -> PyResult<DensityPeaks> {
        let mut peaks = read!(
            self,
            DensityPeaks { kernel, min_samples, halo, centres: self.centres()?, metric: self.metric()? }
        );
        let fraction = self.get("neighbor_fraction")?.map(Cutoff::Fraction);
        peaks.cutoff = self.get::<Option<Cutoff>>("cutoff")?.flatten().or(fraction).unwrap_or(peaks.cutoff);
        Ok(peaks)
    }

    pub fn classifier(&self) -> PyResult<Classifier> {
        let weighting = self.get::<Option<Weighting>>("weighting")?.flatten().unwrap_or_default();
        let metric = self.metric()?;
        Ok(read!(
            self,
            Classifier { method, min_samples, core_distance, rho, xi, weighting: weighting, metric: metric }
        ))
    }
}

pub fn refusal(name: &str, expected: &str, value: &Bound<PyAny>) -> PyErr {
    PyValueError::new_err(format!("{name} must be {expected}, got {value:?}"))
}

pub fn whole_number(value: &Bound<PyAny>) -> Option<i64> {
    if value.is_instance_of::<PyBool>() { None } else { value.extract().ok() }
}

/// A type of parameter, with the words for it in a refusal.
pub trait Parameter: Sized {
    fn expected() -> String;
    fn parse(value: &Bound<PyAny>) -> Option<Self>;
}

macro_rules! parameter {
    ($type:ty, $expected:expr, $value:ident => $parse:expr) => {
        impl Parameter for $type {
            fn expected() -> String {
                $expected.into()
            }

            fn parse($value: &Bound<PyAny>) -> Option<Self> {
                $parse
            }
        }
    };
    (choices: $($type:ty),+) => {
        $(parameter!(
            $type,
            format!("one of {}", Self::NAMES.join(", ")),
            value => value.extract::<String>().ok()?.parse().ok()
        );)+
    };
}

parameter!(usize, "a positive whole number", value => whole_number(value)?.try_into().ok());
parameter!(f64, "a number", value => value.extract().ok());
parameter!(bool, "True or False", value => value.extract().ok());
parameter!(Size, "a positive whole number or \"auto\"", value => match value.extract::<String>() {
    Ok(word) => (word == "auto").then_some(Self::Auto),
    Err(_) => usize::parse(value).map(Self::Fixed),
});
parameter!(Cutoff, "a distance or \"auto\"", value => match value.extract::<String>() {
    Ok(word) => (word == "auto").then_some(Self::Auto),
    Err(_) => f64::parse(value).map(Self::Distance),
});
parameter!(choices: BubbleDistance, CoreDistance, Criterion, DensityKernel, Device, Method, SelectionMethod, Weighting);

impl<T: Parameter> Parameter for Option<T> {
    fn expected() -> String {
        format!("None or {}", T::expected())
    }

    fn parse(value: &Bound<PyAny>) -> Option<Self> {
        if value.is_none() { Some(None) } else { T::parse(value).map(Some) }
    }
}

parameter!(Vec<usize>, "a sequence of positive whole numbers", value => {
    value.try_iter().ok()?.map(|item| usize::parse(&item.ok()?)).collect()
});
