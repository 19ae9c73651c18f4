//! `--project` and `--smooth`: a better space for the rows, before a fit.

use clap::Args;
use tepui::job::Step;
use tepui::{ConstraintProjection, GraphSmoothing, Hdbscan, Metric, Neighbors, Size, Smooth};

use crate::input::Input;
use crate::summary::Summary;
use crate::{Failure, Result};

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "A better space")]
pub struct Transforms {
    /// Keep only the directions that tell the labelled classes, or the constrained pairs, apart
    #[arg(long)]
    pub project: bool,
    /// Find the groups through a layout of the neighbour graph [default for hdbscan: on embeddings and other wide rows]
    #[arg(long)]
    pub smooth: bool,
    /// Take the rows as they are, however wide
    #[arg(long, conflicts_with = "smooth")]
    no_smooth: bool,
    #[arg(long, value_name = "N", help = format!(
        "The dimensions of that space [default: {} with --smooth, or else all that help]",
        GraphSmoothing::default().n_components))]
    pub n_components: Option<usize>,
}

impl Transforms {
    /// The transformers for rows under `metric`, and the metric of the rows that they give.
    pub fn steps(
        self,
        mut metric: Metric,
        neighbors: Option<Neighbors>,
        is_guided: bool,
    ) -> Result<(Vec<Step>, Metric)> {
        if !self.project && !self.smooth {
            let unused = Failure::usage("--n-components needs --project or --smooth");
            return if self.n_components.is_some() { Err(unused) } else { Ok((Vec::new(), metric)) };
        }
        if self.project && !is_guided {
            return Err(Failure::usage("the projection needs labels or pairs; give --labels COLUMN"));
        }
        if !takes(metric) {
            let needs = "smoothing and the projection need --metric euclidean or cosine";
            return Err(Failure::usage(format!("{needs}, not {}", metric.name())));
        }
        let mut steps = Vec::new();
        if self.project {
            let n_components = self.n_components.filter(|_| !self.smooth);
            steps.push(Step::Projection(ConstraintProjection { n_components, metric }));
            metric = Metric::Euclidean;
        }
        if self.smooth {
            let default = GraphSmoothing::default();
            let n_components = self.n_components.unwrap_or(default.n_components);
            let neighbors = neighbors.unwrap_or(default.neighbors);
            steps.push(Step::Smoothing(GraphSmoothing { n_components, metric, neighbors }));
        }
        Ok((steps, Metric::Euclidean))
    }

    /// The same for HDBSCAN, which smooths by itself.
    pub fn steps_before_hdbscan(self, metric: Metric, is_guided: bool) -> Result<(Vec<Step>, Metric)> {
        let n_components = self.n_components.filter(|_| !self.smooth);
        Self { smooth: false, n_components, ..self }.steps(metric, None, is_guided)
    }

    /// Gives HDBSCAN its smoothing. A `min_samples` or a projection that was asked for is about the rows as they are,
    /// so either needs `--smooth` to go with it.
    pub fn smoothing(self, hdbscan: Hdbscan) -> Hdbscan {
        if self.smooth {
            let n_components = self.n_components.unwrap_or(hdbscan.n_components);
            return Hdbscan { smooth: Smooth::Always, n_components, ..hdbscan };
        }
        let is_open = !self.no_smooth && !self.project && hdbscan.min_samples == Some(Size::Auto);
        Hdbscan { smooth: if is_open { Smooth::Auto } else { Smooth::Never }, ..hdbscan }
    }

    /// Points to `--smooth` where it is likely to help. `noise` is a share of the rows.
    pub fn advise(self, noise: f64, input: &Input, summary: &mut Summary) {
        const MANY_FEATURES: usize = 16;
        const ENOUGH_ROWS: usize = 200;
        let could_help = input.n_columns >= MANY_FEATURES && input.table.row_count() >= ENOUGH_ROWS;
        if noise > 0.5 && could_help && takes(input.metric) && !self.smooth && !self.no_smooth {
            summary.note("most rows are noise, as is common in many dimensions; try --smooth");
        }
    }
}

fn takes(metric: Metric) -> bool {
    matches!(metric, Metric::Euclidean | Metric::Cosine)
}
