//! The core's estimator for each `--method`.

use tepui::job::Estimator;
use tepui::methods::optics::ClusterMethod;
use tepui::{
    BubbleHdbscan, Clustering, Dbscan, DensityPeaks, Hdbscan, Hissclu, Metric, Optics, Selection, Size,
    Ssdbscan, Ssdpc,
};

use super::{Method, Options};

use crate::degrees::Showing;
use crate::summary::Summary;
use crate::{Failure, Result};

impl Options {
    pub(super) fn estimator(&self, metric: Metric) -> Result<Estimator> {
        let Self { rho, xi, cut, .. } = *self;
        let (assign_noise, neighbors) = (self.selecting.assign_noise, self.geometry.neighbors);
        let eps = self.eps.map(|eps| eps.under(metric)).transpose()?;
        let within = self.geometry.within()?.map(|own| own.0.radius());
        let samples_or =
            |default| fixed(self.min_samples, "--min-samples").map(|given| given.unwrap_or(default));
        Ok(match self.method {
            Method::Hdbscan => {
                let hdbscan = Hdbscan {
                    min_cluster_size: self.min_cluster_size.unwrap_or(Size::Auto),
                    min_samples: Some(self.min_samples.unwrap_or(Size::Auto)),
                    metric,
                    core_distance: self.selecting.core_distance,
                    alpha: self.alpha,
                    persistence: self.cluster_selection_persistence,
                    selection: Selection {
                        epsilon_max: self
                            .cluster_selection_epsilon_max
                            .map(|own| own.under(metric))
                            .transpose()?,
                        ..self.selecting.selection(metric)?
                    },
                    neighbors,
                    ..Hdbscan::default()
                };
                let bubble_distance = self.bubbling.bubble_distance;
                match self.bubbling.n_bubbles {
                    Some(n_bubbles) => Estimator::BubbleHdbscan(BubbleHdbscan {
                        hdbscan,
                        n_bubbles,
                        bubble_distance,
                        half_life: None,
                    }),
                    None => self.selecting.estimator(self.transforms.smoothing(hdbscan)),
                }
            }
            Method::Dbscan => {
                let default = Dbscan::default();
                let (eps, min_samples) =
                    (eps.or(within).unwrap_or(default.eps), samples_or(default.min_samples)?);
                if metric == Metric::Haversine && self.eps.is_none() {
                    return Err(Failure::usage(
                        "dbscan under haversine needs --eps, in degrees or as in 5km",
                    ));
                }
                let (border, neighbors) = (!self.no_border, neighbors.unwrap_or(default.neighbors));
                Estimator::Dbscan(Dbscan { eps, min_samples, border, assign_noise, metric, neighbors })
            }
            Method::Optics => {
                let default = Optics::default();
                let min_samples = samples_or(default.min_samples)?;
                let min_cluster_size = fixed(self.min_cluster_size, "--min-cluster-size")?;
                let implied = if xi.is_some() { ClusterMethod::Xi } else { ClusterMethod::Mutual };
                Estimator::Optics(Optics {
                    min_samples,
                    cluster_method: self.cluster_method.or(Some(implied)),
                    eps,
                    max_eps: self.max_eps.map_or(Ok(default.max_eps), |own| own.under(metric))?,
                    xi: xi.unwrap_or(default.xi),
                    min_cluster_size,
                    assign_noise,
                    metric,
                    neighbors: neighbors.unwrap_or(default.neighbors),
                    ..default
                })
            }
            Method::Peaks | Method::Ssdpc => {
                let min_samples = fixed(self.min_samples, "--min-samples")?;
                let peaks = self.peaks.estimator(self.selecting.n_clusters, min_samples, metric)?;
                if self.method == Method::Peaks {
                    Estimator::DensityPeaks(peaks)
                } else {
                    // SSDPC projects the rows itself, so it takes their metric before the projection.
                    let peaks = DensityPeaks { metric: self.geometry.metric()?, ..peaks };
                    Estimator::Ssdpc(Ssdpc { peaks, n_components: self.transforms.n_components })
                }
            }
            Method::Ssdbscan => {
                let min_samples = samples_or(Ssdbscan::default().min_samples)?;
                Estimator::Ssdbscan(Ssdbscan { min_samples, assign_noise, metric })
            }
            Method::Hissclu => {
                let min_samples = samples_or(Hissclu::default().min_samples)?;
                let xi = xi.unwrap_or(Hissclu::default().xi);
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
    describe(&Estimator::Hdbscan(params), "hdbscan", clustering, Showing::default(), summary);
}

/// Says which values were used, as the options that would give them again.
pub fn describe(
    estimator: &Estimator,
    method: &str,
    clustering: &Clustering,
    showing: Showing,
    summary: &mut Summary,
) {
    let hierarchy = clustering.hierarchy();
    let (samples, size) = (hierarchy.min_samples(), hierarchy.min_cluster_size());
    let (size, eps) = match *estimator {
        Estimator::Hdbscan(_) | Estimator::GuidedHdbscan(_) | Estimator::Optics(Optics { eps: None, .. }) => {
            (Some(size), None)
        }
        Estimator::Optics(own) => (own.min_cluster_size, own.eps),
        Estimator::Dbscan(own) => (None, Some(own.eps)),
        _ => (None, None),
    };
    let [shown_samples, shown_size] = match estimator {
        Estimator::Hdbscan(own) | Estimator::GuidedHdbscan(own) => own.sizes_giving(hierarchy),
        _ => [samples, hierarchy.min_cluster_size()].map(Size::Fixed),
    };
    let mut line = format!("{method} --min-samples {shown_samples}");
    summary.fact("min_samples", samples);
    if let Some(size) = size {
        line += &format!(" --min-cluster-size {shown_size}");
        summary.fact("min_cluster_size", size);
    }
    if let Some(eps) = eps {
        line += &format!(" --eps {}", showing.spelled(eps));
        summary.fact("eps", showing.value(eps));
    }
    if let Estimator::Hdbscan(own) | Estimator::GuidedHdbscan(own) = estimator
        && !hierarchy.is_automatic()
    {
        line += match (own.min_samples == Some(Size::Auto), own.min_cluster_size == Size::Auto) {
            (true, true) => " (both chosen automatically)",
            (true, false) => " (the first chosen automatically)",
            (false, true) => " (the second chosen automatically)",
            (false, false) => "",
        };
    }
    summary.line("Method", line);
}
