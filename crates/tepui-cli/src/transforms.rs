//! `--project` and `--smooth`: a better space for the rows, before a fit.

use clap::Args;
use tepui::{ConstraintProjection, GraphSmoothing, Metric};
use tepui_io::Transformer;

use crate::input::Input;
use crate::summary::Summary;
use crate::{Failure, Result};

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "A better space (from euclidean or cosine; what follows is euclidean)")]
pub struct Transforms {
    /// Keep only the directions that tell the labelled classes, or the constrained pairs, apart
    #[arg(long)]
    pub project: bool,
    /// Lay the neighbour graph out in a few dimensions, as for embeddings that come out mostly as noise
    #[arg(long)]
    pub smooth: bool,
    #[arg(long, value_name = "N", help = format!(
        "The dimensions of that space [default: {} with --smooth, or else all that help]",
        GraphSmoothing::default().n_components))]
    pub n_components: Option<usize>,
}

impl Transforms {
    /// Checks the options, and returns the metric that the fit will use.
    pub fn check(self, metric: Metric, is_guided: bool) -> Result<Metric> {
        if !self.project && !self.smooth {
            let unused = Failure::usage("--n-components needs --project or --smooth");
            return if self.n_components.is_some() { Err(unused) } else { Ok(metric) };
        }
        if self.project && !is_guided {
            return Err(Failure::usage("the projection needs labels or pairs; give --labels COLUMN"));
        }
        if !takes(metric) {
            let needs = "smoothing and the projection need --metric euclidean or cosine";
            return Err(Failure::usage(format!("{needs}, not {}", metric.name())));
        }
        self.projection(metric).check()?;
        if self.smooth {
            self.smoothing(metric).check()?;
        }
        Ok(Metric::Euclidean)
    }

    fn projection(self, metric: Metric) -> ConstraintProjection {
        ConstraintProjection { n_components: self.n_components.filter(|_| !self.smooth), metric }
    }

    fn smoothing(self, metric: Metric) -> GraphSmoothing {
        GraphSmoothing {
            n_components: self.n_components.unwrap_or(GraphSmoothing::default().n_components),
            metric,
        }
    }

    /// Fits the transformers, and moves the rows through them.
    pub fn apply(self, input: &mut Input, summary: &mut Summary) -> Result<()> {
        if self.project {
            let params = self.projection(input.metric);
            let projection = input.compute(|data, _| params.fit(data, input.guidance()))?;
            input.transform(Transformer::Projection(projection), summary)?;
        }
        if self.smooth {
            let params = self.smoothing(input.metric);
            let (rows, smoothing) = input.compute(|data, monitor| {
                let smoothing = params.fit(data, monitor)?;
                Ok((smoothing.fitted(monitor)?, smoothing))
            })?;
            input.replace_rows(rows, Transformer::Smoothing(smoothing), summary);
        }
        Ok(())
    }

    /// Points to `--smooth` where it is likely to help. `noise` is a share of the rows.
    pub fn advise(self, noise: f64, input: &Input, summary: &mut Summary) {
        const MANY_FEATURES: usize = 16;
        const ENOUGH_ROWS: usize = 200;
        let could_help = input.n_columns >= MANY_FEATURES && input.table.row_count() >= ENOUGH_ROWS;
        if noise > 0.5 && could_help && takes(input.metric) && !self.smooth {
            summary.note("most rows are noise, as is common in many dimensions; try --smooth");
        }
    }
}

fn takes(metric: Metric) -> bool {
    matches!(metric, Metric::Euclidean | Metric::Cosine)
}
