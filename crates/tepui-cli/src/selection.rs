//! The options that say which clusters to take from a hierarchy, and what is known about the rows.

use std::path::{Path, PathBuf};

use clap::Args;
use tepui::graph::CoreDistance;
use tepui::job::Estimator;
use tepui::select::{Criterion, SelectionMethod};
use tepui::{Hdbscan, Metric, Selection};

use crate::degrees::Distance;
use crate::options::{Common, choice};
use crate::{Failure, Result, constraints};

#[derive(Args)]
#[command(next_help_heading = "Choosing clusters")]
pub struct Selecting {
    /// Give each noise row a cluster too; its probability stays 0
    #[arg(long)]
    pub assign_noise: bool,
    /// Ask for this many clusters, or the nearest count that exists
    #[arg(long, value_name = "N")]
    pub n_clusters: Option<usize>,
    /// The most stable clusters (eom), or the smallest and densest (leaf)
    #[arg(long, value_name = "NAME", default_value = SelectionMethod::default().name(),
          value_parser = choice::<SelectionMethod>(SelectionMethod::NAMES))]
    cluster_selection_method: SelectionMethod,
    /// Keep clusters whole that split below this distance
    #[arg(long, value_name = "DISTANCE")]
    cluster_selection_epsilon: Option<Distance>,
    /// Pass over clusters with more rows than this
    #[arg(long, value_name = "N")]
    max_cluster_size: Option<usize>,
    /// Let all the rows be one cluster
    #[arg(long)]
    pub allow_single_cluster: bool,
    /// How density is measured; all_points takes quadratic time
    #[arg(long, value_name = "NAME", default_value = CoreDistance::default().name(),
          value_parser = choice::<CoreDistance>(CoreDistance::NAMES))]
    pub core_distance: CoreDistance,

    /// The column with the classes of some rows; empty, NA or -1 where unknown
    #[arg(long, value_name = "COLUMN", help_heading = "Guidance")]
    pub labels: Option<String>,
    /// Labels and pairs by row number, as the explorer saves them; they prevail over those of --labels
    #[arg(long, value_name = "FILE", help_heading = "Guidance")]
    pub label_file: Option<PathBuf>,
    /// A table of pairs: two row numbers from 0, and must-link or cannot-link
    #[arg(long, value_name = "FILE", help_heading = "Guidance")]
    pub constraints: Option<PathBuf>,
    /// How labels and pairs guide the clusters; auto changes only what they concern
    #[arg(long, value_name = "NAME", help_heading = "Guidance", default_value = Criterion::default().name(),
          value_parser = choice::<Criterion>(Criterion::NAMES))]
    pub criterion: Criterion,
    /// The share of stability in the score of a criterion, from 0 to 1; above 0, auto means bcubed
    #[arg(long, value_name = "SHARE", help_heading = "Guidance",
          default_value_t = Selection::default().stability_weight)]
    stability_weight: f64,
}

impl Selecting {
    pub fn selection(&self, metric: Metric) -> Result<Selection> {
        let default = Selection::default();
        let scored = (self.criterion, self.stability_weight) != (default.criterion, default.stability_weight);
        if scored && !self.is_guided() {
            return Err(Failure::usage("--criterion and --stability-weight need --labels or --constraints"));
        }
        Ok(Selection {
            method: self.cluster_selection_method,
            epsilon: self
                .cluster_selection_epsilon
                .map_or(Ok(default.epsilon), |given| given.under(metric))?,
            epsilon_max: None,
            max_cluster_size: self.max_cluster_size,
            allow_single_cluster: self.allow_single_cluster,
            n_clusters: self.n_clusters,
            assign_noise: self.assign_noise,
            criterion: self.criterion,
            stability_weight: self.stability_weight,
        })
    }

    /// HDBSCAN, guided if there is anything to guide it.
    pub fn estimator(&self, hdbscan: Hdbscan) -> Estimator {
        if self.is_guided() { Estimator::GuidedHdbscan(hdbscan) } else { Estimator::Hdbscan(hdbscan) }
    }

    pub fn is_guided(&self) -> bool {
        self.labels.is_some() || self.files().next().is_some()
    }

    /// The files that guidance is read from.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.constraints.iter().chain(&self.label_file).map(PathBuf::as_path)
    }

    pub fn read_constraints(&self, common: &Common) -> Result<Option<constraints::Pairs>> {
        self.constraints
            .as_deref()
            .map(|path| constraints::read(path, &common.reading.label_format()))
            .transpose()
    }
}
