//! What a command knows beside its own options: what those imply as a whole, and who runs it.

use std::sync::{Arc, Mutex, PoisonError};

use tepui::data::Unit;
use tepui::job::Estimator;
use tepui::{Metric, OutlierDetector};
use tepui_io::Table;

use crate::given::Given;
use crate::host::Host;

/// The options, other than distances, whose values were chosen for the columns as they are.
const SIZES: [&str; 3] = ["min_samples", "min_cluster_size", "cluster_selection_persistence"];
/// The options with which the user has said what the features are, or what becomes of them.
const GEOMETRY: [&str; 8] =
    ["metric", "columns", "mixed", "categories", "scale", "auto_scale", "smooth", "project"];

#[derive(Default)]
pub struct Context {
    /// Whether a size or a distance was given. It was chosen for the columns as they are, so they are not scaled.
    pub has_sizes: bool,
    /// Whether `--metric` was given, and whether `--auto-scale` was. `tepui outliers` has other defaults for both.
    has_metric: bool,
    pub has_auto_scale: bool,
    /// Whether a table of points may be taken as places.
    pub chooses_geometry: bool,
    /// The unit of the first distance that was given with one.
    pub unit: Option<Unit>,
    /// Whether haversine was chosen only because a distance has a unit. The columns must then be named as a latitude
    /// and a longitude.
    pub assumes_places: bool,
    /// The first distance that was given without a unit, and its option.
    pub plain_distance: Option<(&'static str, f64)>,
    /// `--within` as it was typed.
    pub within: Option<String>,
    /// A table that has been read already.
    table: Mutex<Option<Table>>,
    /// The program that runs the command inside itself, and takes its results.
    pub host: Option<Arc<Host>>,
}

impl Context {
    pub fn new(given: Given, table: Option<Table>, host: Option<Arc<Host>>) -> Self {
        let typed = |name: &'static str| Some((name, given.text(name).filter(|text| text != "auto")?));
        let distances = Vec::from_iter(Estimator::DISTANCES.into_iter().filter_map(typed));
        let within = given.has("within").then(|| given.0.get_many::<String>("within")).flatten();
        let within = within.map(|parts| Vec::from_iter(parts.map(String::as_str)).join(","));
        let space = within.as_deref().and_then(|text| text.split(',').next());
        // DBSCAN's radius has a default, which is a distance all the same.
        let has_radius = given.text("method").is_some_and(|method| method == "dbscan");
        Self {
            has_sizes: has_radius
                || !distances.is_empty()
                || SIZES.into_iter().any(|name| typed(name).is_some()),
            has_metric: given.has("metric"),
            has_auto_scale: given.has("auto_scale"),
            chooses_geometry: !GEOMETRY.iter().any(|name| given.has(name)),
            unit: distances
                .iter()
                .map(|own| &*own.1)
                .chain(space)
                .find_map(|text| Some(Unit::split(text)?.1)),
            within: within.clone(),
            assumes_places: false,
            plain_distance: distances
                .iter()
                .find_map(|(name, text)| Some((*name, text.trim().parse().ok()?))),
            table: Mutex::new(table),
            host,
        }
    }

    /// The outlier detector for rows under `metric`. It has a default metric of its own, unless `--metric` or another
    /// option has set one.
    pub fn outlier_detector(&self, metric: Metric) -> OutlierDetector {
        let usual = OutlierDetector::default();
        if self.has_metric || metric != Metric::default() {
            OutlierDetector { metric, ..usual }
        } else {
            usual
        }
    }

    pub fn take_table(&self) -> Option<Table> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}
