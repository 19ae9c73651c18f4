//! The core's estimator for each `--method`, and its name and parameters in Python.

use serde_json::json;
use tepui::{
    Clustering, Data, Dbscan, DensityPeaks, Guidance, Hdbscan, Hissclu, Metric, Model, Monitor, Optics, Size,
    Ssdbscan,
};
use tepui_io::ModelFile;
use tepui_io::results::shown;

use super::{Method, Options, peaks};
use crate::input::Input;
use crate::summary::Summary;
use crate::{Failure, Result};

pub(super) enum Estimator {
    Hdbscan(Hdbscan),
    Dbscan(Dbscan),
    Optics(Optics),
    Ssdbscan(Ssdbscan),
    Hissclu(Hissclu),
    /// SSDPC too, whose rows come projected.
    Peaks(DensityPeaks),
}

impl Options {
    pub(super) fn estimator(&self, metric: Metric) -> Result<Estimator> {
        let Self { rho, xi, cut, .. } = *self;
        let assign_noise = self.selecting.assign_noise;
        let eps = self.eps.map(|eps| eps.under(metric)).transpose()?;
        let samples_or =
            |default| fixed(self.min_samples, "--min-samples").map(|given| given.unwrap_or(default));
        Ok(match self.method {
            Method::Hdbscan => Estimator::Hdbscan(Hdbscan {
                min_cluster_size: self.min_cluster_size.unwrap_or(Size::Auto),
                min_samples: Some(self.min_samples.unwrap_or(Size::Auto)),
                metric,
                core_distance: self.selecting.core_distance,
                selection: self.selecting.selection(metric)?,
            }),
            Method::Dbscan => {
                let default = Dbscan::default();
                let (eps, min_samples) = (eps.unwrap_or(default.eps), samples_or(default.min_samples)?);
                if metric == Metric::Haversine && self.eps.is_none() {
                    return Err(Failure::usage(
                        "dbscan under haversine needs --eps, in degrees or as in 5km",
                    ));
                }
                Estimator::Dbscan(Dbscan { eps, min_samples, border: !self.no_border, assign_noise, metric })
            }
            Method::Optics => {
                let min_samples = samples_or(Optics::default().min_samples)?;
                let min_cluster_size = fixed(self.min_cluster_size, "--min-cluster-size")?;
                Estimator::Optics(Optics { min_samples, eps, min_cluster_size, assign_noise, metric })
            }
            Method::Peaks | Method::Ssdpc => {
                let min_samples = fixed(self.min_samples, "--min-samples")?;
                Estimator::Peaks(self.peaks.estimator(self.selecting.n_clusters, min_samples, metric)?)
            }
            Method::Ssdbscan => {
                let min_samples = samples_or(Ssdbscan::default().min_samples)?;
                Estimator::Ssdbscan(Ssdbscan { min_samples, assign_noise, metric })
            }
            Method::Hissclu => {
                let min_samples = samples_or(Hissclu::default().min_samples)?;
                Estimator::Hissclu(Hissclu { min_samples, rho, xi, cut, assign_noise, metric })
            }
        })
    }
}

fn fixed(size: Option<Size>, option: &str) -> Result<Option<usize>> {
    match size {
        Some(Size::Auto) => {
            Err(Failure::usage(format!("{option} auto needs --method hdbscan; give a number")))
        }
        Some(Size::Fixed(rows)) => Ok(Some(rows)),
        None => Ok(None),
    }
}

pub fn describe_hdbscan(params: Hdbscan, clustering: &Clustering, summary: &mut Summary) {
    summary.fact("method", "hdbscan");
    Estimator::Hdbscan(params).describe("hdbscan", clustering, summary);
}

impl Estimator {
    pub fn check(&self) -> tepui::Result<()> {
        match self {
            Self::Hdbscan(own) => own.check(),
            Self::Peaks(own) => own.check(),
            Self::Dbscan(own) => own.check(),
            Self::Optics(own) => own.check(),
            Self::Ssdbscan(own) => own.check(),
            Self::Hissclu(own) => own.check(),
        }
    }

    pub fn fit(&self, data: &Data, guidance: Guidance, monitor: &Monitor) -> tepui::Result<Model> {
        let labels = guidance.labels.unwrap_or_default();
        match self {
            Self::Hdbscan(own) => own.fit(data, guidance, monitor).map(Model::Clustering),
            Self::Peaks(own) => own.fit(data, guidance, monitor).map(Model::Peaks),
            Self::Dbscan(own) => own.fit(data, monitor).map(Model::Clustering),
            Self::Optics(own) => own.fit(data, monitor).map(Model::Clustering),
            Self::Ssdbscan(own) => own.fit(data, labels, monitor).map(Model::Classification),
            Self::Hissclu(own) => own.fit(data, labels, monitor).map(Model::Classification),
        }
    }

    pub fn file(&self, model: Model, options: &Options, input: &Input) -> ModelFile {
        let selecting = &options.selecting;
        let (name, params) = match *self {
            Self::Peaks(own) if options.method == Method::Ssdpc => {
                let projection = json!({"metric": input.recipe.metric.name(), "n_components": options.transforms.n_components});
                return input.model_file(model, "SSDPC", [peaks::params(&own), projection]);
            }
            Self::Peaks(own) => return input.model_file(model, "DensityPeaks", [peaks::params(&own)]),
            Self::Hdbscan(own) => {
                (if selecting.is_guided() { "GuidedHDBSCAN" } else { "HDBSCAN" }, selecting.params(&own))
            }
            Self::Dbscan(Dbscan { eps, min_samples, border, .. }) => {
                ("DBSCAN", json!({"eps": eps, "min_samples": min_samples, "border": border}))
            }
            Self::Optics(Optics { min_samples, eps, min_cluster_size, .. }) => (
                "OPTICS",
                json!({"eps": eps, "min_samples": min_samples, "min_cluster_size": min_cluster_size}),
            ),
            Self::Ssdbscan(own) => ("SSDBSCAN", json!({"min_samples": own.min_samples})),
            Self::Hissclu(Hissclu { min_samples, rho, xi, cut, .. }) => {
                ("HISSCLU", json!({"min_samples": min_samples, "rho": rho, "xi": xi, "cut": cut}))
            }
        };
        input.model_file(model, name, [params, json!({"assign_noise": selecting.assign_noise})])
    }

    /// Says which values were used, as the options that would give them again.
    pub fn describe(&self, method: &str, clustering: &Clustering, summary: &mut Summary) {
        let hierarchy = clustering.hierarchy();
        let (samples, size) = (hierarchy.min_samples(), hierarchy.min_cluster_size());
        let (size, eps) = match *self {
            Self::Hdbscan(_) | Self::Optics(Optics { eps: None, .. }) => (Some(size), None),
            Self::Optics(own) => (own.min_cluster_size, own.eps),
            Self::Dbscan(own) => (None, Some(own.eps)),
            Self::Ssdbscan(_) | Self::Hissclu(_) | Self::Peaks(_) => (None, None),
        };
        let mut line = format!("{method} --min-samples {samples}");
        summary.fact("min_samples", samples);
        if let Some(size) = size {
            line += &format!(" --min-cluster-size {size}");
            summary.fact("min_cluster_size", size);
        }
        if let Some(eps) = eps.map(|eps| shown(eps, hierarchy.graph().params().metric)) {
            // Single precision hides the rounding of the way to radians and back.
            line += &format!(" --eps {}", eps as f32);
            summary.fact("eps", eps);
        }
        if let Self::Hdbscan(own) = self {
            line += match (own.min_samples == Some(Size::Auto), own.min_cluster_size == Size::Auto) {
                (true, true) => " (both chosen automatically)",
                (true, false) => " (the first chosen automatically)",
                (false, true) => " (the second chosen automatically)",
                (false, false) => "",
            };
        }
        summary.line("Method", line);
    }
}
