//! `tepui cluster`.

mod advice;
mod bubbles;
mod grouped;
mod methods;
mod numbers;
mod peaks;

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use tepui::graph::CoreDistance;
use tepui::job::Estimator;
use tepui::methods::optics::ClusterMethod;
use tepui::{Clustering, Dbscan, Hdbscan, Hissclu, Model, Neighbors, Optics, Size, Ssdpc};
use tepui_explore::{Outcome, Start};
use tepui_io::results::{Added, cluster_class_column, fitted, layer_columns};
use tepui_io::{ModelFile, NewColumn};

pub use self::methods::describe_hdbscan;
use self::numbers::Earlier;
use self::peaks::PeakOptions;
use crate::bubbles::Bubbling;
use crate::degrees::Distance;
use crate::describing::Describing;
use crate::destination::Destination;
use crate::grouped::Splitting;
use crate::input::Input;
use crate::options::{Common, Geometry, Given, choice};
use crate::report::Reporting;
use crate::selection::Selecting;
use crate::summary::Summary;
use crate::transforms::Transforms;
use crate::{Failure, Result, results};

#[derive(Args)]
pub struct Options {
    /// The algorithm
    #[arg(long, value_name = "NAME", default_value = "hdbscan")]
    method: Method,
    /// The fewest rows that make a cluster [default for hdbscan: auto]
    #[arg(long, value_name = "N|auto")]
    min_cluster_size: Option<Size>,
    /// The rows, itself included, that a row's density is measured over [default for hdbscan: auto]
    #[arg(long, value_name = "N|auto")]
    min_samples: Option<Size>,
    /// Add nested clusterings, from fine to coarse, as layer_1, layer_2 and so on
    #[arg(long, conflicts_with_all = ["n_bubbles", "by"])]
    layers: bool,
    /// Save the model, for `tepui predict` or for Python
    #[arg(long, value_name = "MODEL", help_heading = "Output")]
    save: Option<PathBuf>,
    /// Keep the cluster numbers of this saved model, and say which clusters are new, gone, split or merged
    #[arg(long, value_name = "MODEL", help_heading = "Output", conflicts_with = "by")]
    numbers_from: Option<PathBuf>,
    #[command(flatten)]
    describing: Describing,
    #[command(flatten)]
    selecting: Selecting,
    #[command(flatten)]
    bubbling: Bubbling,

    /// Divide the distances between rows, but not the core distances, by this
    #[arg(long, help_heading = "Choosing clusters", default_value_t = Hdbscan::default().alpha)]
    alpha: f64,
    /// Drop clusters whose peak density is less than this above that of their birth
    #[arg(long, value_name = "DENSITY", help_heading = "Choosing clusters",
          default_value_t = Hdbscan::default().persistence)]
    cluster_selection_persistence: f64,
    /// Pass over clusters that are born above this distance
    #[arg(long, value_name = "DISTANCE", help_heading = "Choosing clusters")]
    cluster_selection_epsilon_max: Option<Distance>,

    #[arg(long, value_name = "DISTANCE", help_heading = "Other methods", help = format!(
        "dbscan: the radius of a neighbourhood [default: {}]. optics: the height to cut at. \
         Under haversine: degrees, or as in 5km", Dbscan::default().eps))]
    eps: Option<Distance>,
    /// optics: xi and dbscan are scikit-learn's, and depend on the order of the rows [default: mutual, or xi with --xi]
    #[arg(long, value_name = "NAME", help_heading = "Other methods",
          value_parser = choice::<ClusterMethod>(ClusterMethod::NAMES))]
    cluster_method: Option<ClusterMethod>,
    /// optics: rows are not reached from further than this
    #[arg(long, value_name = "DISTANCE", help_heading = "Other methods")]
    max_eps: Option<Distance>,
    /// dbscan: leave border rows as noise (DBSCAN*)
    #[arg(long, help_heading = "Other methods")]
    no_border: bool,
    /// hissclu: the largest stretch of a distance between classes
    #[arg(long, help_heading = "Other methods", default_value_t = Hissclu::default().rho)]
    rho: f64,
    #[arg(long, help_heading = "Other methods", help = format!(
        "hissclu: how sharply the stretch peaks at a border [default: {}]. \
         optics: the least share by which a steep step changes the plot [default: {}]",
        Hissclu::default().xi, Optics::default().xi))]
    xi: Option<f64>,
    /// hissclu: the share of the largest reachability to cut at
    #[arg(long, value_name = "SHARE", help_heading = "Other methods", default_value_t = Hissclu::default().cut)]
    cut: f64,
    #[command(flatten)]
    peaks: PeakOptions,
    #[command(flatten)]
    geometry: Geometry,
    #[command(flatten)]
    splitting: Splitting,
    #[command(flatten)]
    transforms: Transforms,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    pub(super) common: Common,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Method {
    Hdbscan,
    Dbscan,
    Optics,
    Ssdbscan,
    Hissclu,
    Peaks,
    Ssdpc,
}

/// The options that only some methods take.
const RULES: &[(&[&str], &[&str])] = &[
    (
        &[
            "cluster_selection_method",
            "cluster_selection_epsilon",
            "cluster_selection_epsilon_max",
            "cluster_selection_persistence",
            "alpha",
            "max_cluster_size",
            "allow_single_cluster",
            "core_distance",
            "criterion",
            "stability_weight",
            "n_bubbles",
        ],
        &["hdbscan"],
    ),
    (&["n_clusters"], &["hdbscan", "peaks", "ssdpc"]),
    (&["assign_noise", "layers"], &["hdbscan", "dbscan", "optics", "ssdbscan", "hissclu"]),
    (&["project", "smooth"], &["hdbscan", "dbscan", "optics", "ssdbscan", "hissclu", "peaks"]),
    (&["kernel", "cutoff", "neighbor_fraction", "min_density", "min_delta", "halo"], &["peaks", "ssdpc"]),
    (&["min_cluster_size"], &["hdbscan", "optics"]),
    (&["eps"], &["dbscan", "optics"]),
    (&["no_border"], &["dbscan"]),
    (&["cluster_method", "max_eps"], &["optics"]),
    (&["xi"], &["hissclu", "optics"]),
    (&["rho", "cut"], &["hissclu"]),
];

/// The methods that take labels and pairs. `--project` and `--cutoff auto` take them with any method.
const GUIDANCE_RULES: &[(&[&str], &[&str])] = &[
    (&["labels", "label_file"], &["hdbscan", "ssdbscan", "hissclu", "ssdpc"]),
    (&["constraints"], &["hdbscan", "ssdpc"]),
];

impl Options {
    pub fn run(&self, given: Given) -> Result<()> {
        let method = self.method.to_possible_value().unwrap_or_default();
        let (method, labels) = (method.get_name(), self.selecting.labels.as_deref());
        given.check_method(method, RULES)?;
        let mut transforms = self.transforms;
        transforms.project |= self.method == Method::Ssdpc;
        if !transforms.project && !self.peaks.uses_guidance() {
            given.check_method(method, GUIDANCE_RULES)?;
        }
        if matches!(self.method, Method::Ssdbscan | Method::Hissclu)
            && labels.is_none()
            && self.selecting.label_file.is_none()
        {
            return Err(Failure::usage(format!("--method {method} needs --labels COLUMN")));
        }
        let (metric, is_guided) = (self.geometry.metric()?, self.selecting.is_guided());
        let (mut steps, metric) = match self.method {
            Method::Hdbscan => transforms.steps_before_hdbscan(metric, is_guided)?,
            _ => transforms.steps(metric, self.geometry.neighbors, is_guided)?,
        };
        if self.method == Method::Ssdpc {
            // The projection is part of that estimator.
            steps.clear();
        }
        self.bubbling.checked(given, self.geometry.metric()?)?;
        let mut job = self.geometry.job(&self.common, labels, steps, self.estimator(metric)?)?;
        (job.columns.by, job.columns.text) = (self.splitting.by.clone(), self.describing.text.clone());
        if let Estimator::BubbleHdbscan(params) = job.estimator {
            return self.run_on_bubbles(&job, params);
        }
        self.reporting.check(&self.common, self.save.as_ref())?;
        let written = self.save.iter().chain(&self.reporting.report).map(PathBuf::as_path);
        self.describing.check(&self.common, written.chain(self.selecting.files()))?;
        let destination = Destination::new(&self.common, self.save.as_deref(), self.selecting.files())?;
        let earlier = self.earlier(&destination)?;
        let pairs = self.selecting.read_constraints(&self.common)?;
        let (mut input, mut summary) = Input::to_fit(&self.common, &job, &destination)?;
        self.reporting.check_columns(&input)?;
        input.pairs = pairs;
        input.annotate(self.selecting.label_file.as_deref(), &mut summary)?;
        input.transform(&job, &mut summary)?;
        let mut job = job.clone();
        if let Estimator::Hdbscan(own) | Estimator::GuidedHdbscan(own) = &mut job.estimator {
            *own = input.suit(*own, given, &mut summary)?;
        }

        let mut subject = self.describing.subject(&input)?;
        summary.fact("method", method);
        if self.splitting.by.is_some() {
            return self.run_by_group(&job, (&input, subject), method, summary, &destination);
        }
        let mut file = input.fit(&job)?;
        if let Some(mut earlier) = earlier {
            earlier.compare(&input, &subject.labels(&file.model).unwrap_or_default())?;
            earlier.renumber(&mut file, &mut summary)?;
            subject.numbering = file.numbering();
        }
        let numbering = file.numbering().unwrap_or_default();
        let names = self.describing.describe(&input, (&subject, &file.model), self.layers, &mut summary)?;
        self.reporting.describe(&input, (&subject, &file.model), self.layers, &mut summary)?;
        let mut added = Vec::new();
        if let Some(clustering) = file.clustering() {
            input.describe_missing_in(clustering.hierarchy().graph(), &mut summary);
            summary.search(clustering.hierarchy().graph());
            methods::describe(&job.estimator, method, clustering, input.recipe.showing(), &mut summary);
            let rows = destination.session.unwatched(|| Ok(fitted(clustering)))?;
            let noise = rows.labels.iter().filter(|&&label| label < 0).count();
            let is_smoothed = clustering.hierarchy().is_smoothed();
            if !is_smoothed {
                transforms.advise(noise as f64 / rows.labels.len() as f64, &input, &mut summary);
            }
            // SSDBSCAN and HISSCLU write `predicted` in place of `cluster_class`.
            let classes = cluster_class_column(&rows.labels, clustering.clusters(), &input.classes)
                .filter(|_| matches!(file.model, Model::Clustering(_)));
            added = results::clusters(rows, clustering.clusters(), &numbering, &input.classes, &mut summary);
            if self.layers || is_smoothed {
                let layers = input.apply(|_, monitor| clustering.layers(monitor))?;
                results::describe_layers(&layers, self.layers, &mut summary);
                added.extend(layer_columns(layers).into_iter().filter(|_| self.layers));
            }
            added.extend(classes);
            self.describe_guidance(clustering, input.guidance().constraints, &mut summary);
            self.advise(clustering, input.labels.is_some() && input.classes.is_empty(), &mut summary);
            if self.method == Method::Optics {
                added.extend(reachability_plot(clustering, &input));
            }
        }
        if let (
            Estimator::DensityPeaks(own) | Estimator::Ssdpc(Ssdpc { peaks: own, .. }),
            Model::Peaks(fitted),
        ) = (&job.estimator, &file.model)
        {
            input.describe_missing_in(fitted.graph(), &mut summary);
            added = peaks::report(method, own, fitted, &numbering, &input, &mut summary);
        }
        if let Model::Classification(fitted) = &file.model {
            added.extend(results::classes(
                &fitted.labels(),
                &fitted.confidences(),
                &input.classes,
                &mut summary,
            ));
        }
        added.extend(names);
        destination.save(&file, &mut summary)?;
        self.describing.write(&self.common, &mut summary)?;
        self.write_report(&job.estimator, &file, &input, (method, &added), &mut summary)?;
        destination.finish(&input.table, &added, summary)
    }

    fn earlier(&self, destination: &Destination) -> Result<Option<Earlier<'_>>> {
        self.numbers_from.as_deref().map(|path| Earlier::load(path, &self.common, destination)).transpose()
    }

    fn write_report(
        &self,
        estimator: &Estimator,
        file: &ModelFile,
        input: &Input,
        columns: (&str, &[NewColumn]),
        summary: &mut Summary,
    ) -> Result<()> {
        match (estimator, &file.model) {
            // The page numbers the clusters that it computes by size, which would undo `--numbers-from`.
            _ if file.info.numbering.is_some() => self.reporting.write_columns(input, columns, summary),
            (Estimator::Hdbscan(own) | Estimator::GuidedHdbscan(own), Model::Clustering(clustering))
                if (own.alpha, own.persistence) == (1.0, 0.0) =>
            {
                let hierarchy = clustering.hierarchy();
                let [min_samples, min_cluster_size] = own.sizes_giving(hierarchy);
                let start = Start { min_samples, min_cluster_size, ..Start::of(own) };
                // The report sweeps over `min_samples`, beyond what this graph serves, and so fits its own.
                // All-points core distances ignore `min_samples`, so their graph is reused.
                let graph = (own.core_distance == CoreDistance::AllPoints).then(|| hierarchy.graph().clone());
                self.reporting.write(input, (graph, start), &Outcome::default(), summary)
            }
            (_, Model::Peaks(peaks)) => {
                let outcome = Outcome { peaks: Some(peaks), ..Outcome::default() };
                self.reporting.write(input, (None, Start::default()), &outcome, summary)
            }
            (Estimator::Dbscan(Dbscan { eps, .. }), _) => {
                self.write_cut(Some(*eps), file, input, columns, summary)
            }
            (Estimator::Optics(Optics { eps, .. }), _) => self.write_cut(*eps, file, input, columns, summary),
            _ => self.write_cut(None, file, input, columns, summary),
        }
    }

    /// The report of a method that the page cannot compute. It shows the added columns, and the reachability plot for
    /// the method's `min_samples`, with a line at `eps`.
    fn write_cut(
        &self,
        eps: Option<f64>,
        file: &ModelFile,
        input: &Input,
        columns: (&str, &[NewColumn]),
        summary: &mut Summary,
    ) -> Result<()> {
        let start = file.clustering().map(Clustering::hierarchy).map_or_else(Start::default, |own| Start {
            min_samples: own.min_samples().into(),
            min_cluster_size: own.min_cluster_size().into(),
            neighbors: own.graph().neighbor_recall().map_or(Neighbors::Exact, |_| Neighbors::Approximate),
            ..Start::default()
        });
        let eps = eps.map(|eps| (eps, input.recipe.showing().spelled(eps)));
        self.reporting.write(
            input,
            (None, start),
            &Outcome { columns: Some(columns), eps, ..Outcome::default() },
            summary,
        )
    }
}

fn reachability_plot(clustering: &Clustering, input: &Input) -> [NewColumn; 2] {
    let ordering = clustering.hierarchy().ordering();
    let heights = ordering.reachability.iter().map(|&height| input.recipe.showing().value(height));
    [
        results::ranks(
            Added::OpticsOrder,
            ordering.rows.iter().map(|&row| row as usize),
            input.table.row_count(),
        ),
        NewColumn::floats(Added::Reachability, heights),
    ]
}
