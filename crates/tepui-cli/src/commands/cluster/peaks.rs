//! The options and the results of `--method peaks` and `--method ssdpc`.

use std::str::FromStr;

use clap::Args;
use serde_json::json;
use tepui::clustering::Numbering;
use tepui::methods::peaks::{Centres, Cutoff, DensityKernel};
use tepui::{DensityPeaks, Metric, Peaks};
use tepui_io::NewColumn;

use crate::degrees::Distance;
use crate::input::Input;
use crate::options::choice;
use crate::summary::{SHOWN, Summary, listed};
use crate::{Failure, Result, results};

#[derive(Args)]
#[command(next_help_heading = "With --method peaks or ssdpc")]
pub struct PeakOptions {
    /// How density is measured; knn takes --min-samples, and alone needs less than quadratic time
    #[arg(long, value_name = "NAME", default_value = DensityKernel::default().name(),
          value_parser = choice::<DensityKernel>(DensityKernel::NAMES))]
    kernel: DensityKernel,
    /// The kernel's radius; auto takes the best of five, by the labels or constraints if there are any
    #[arg(long, value_name = "DISTANCE|auto")]
    cutoff: Option<Radius>,
    /// Take as the radius the distance that this share of all pairs are within [default: 0.02]
    #[arg(long, value_name = "SHARE", conflicts_with = "cutoff")]
    neighbor_fraction: Option<f64>,
    /// Centres are at least this dense
    #[arg(long, value_name = "DENSITY", conflicts_with = "n_clusters")]
    min_density: Option<f64>,
    /// Centres are at least this far from any denser row
    #[arg(long, value_name = "DISTANCE", conflicts_with = "n_clusters")]
    min_delta: Option<Distance>,
    /// Rows less dense than the densest on their cluster's border are noise
    #[arg(long)]
    halo: bool,
}

#[derive(Clone, Copy)]
enum Radius {
    Auto,
    Fixed(Distance),
}

impl FromStr for Radius {
    type Err = <Distance as FromStr>::Err;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        if text == "auto" { Ok(Self::Auto) } else { text.parse().map(Self::Fixed) }
    }
}

impl PeakOptions {
    pub fn uses_guidance(&self) -> bool {
        matches!(self.cutoff, Some(Radius::Auto))
    }

    pub fn estimator(
        &self,
        count: Option<usize>,
        min_samples: Option<usize>,
        metric: Metric,
    ) -> Result<DensityPeaks> {
        let (kernel, halo, default) = (self.kernel, self.halo, DensityPeaks::default());
        match kernel {
            DensityKernel::Knn if self.neighbor_fraction.is_some() => {
                return Err(Failure::usage("--neighbor-fraction does not apply to --kernel knn"));
            }
            DensityKernel::Gaussian | DensityKernel::Cutoff if min_samples.is_some() => {
                return Err(Failure::usage("with density peaks, --min-samples needs --kernel knn"));
            }
            _ => {}
        }
        let cutoff = match self.cutoff {
            Some(Radius::Auto) => Cutoff::Auto,
            Some(Radius::Fixed(distance)) => Cutoff::Distance(distance.under(metric)?),
            None => self.neighbor_fraction.map_or(default.cutoff, Cutoff::Fraction),
        };
        let centres = match (self.min_density, self.min_delta.map(|delta| delta.under(metric)).transpose()?) {
            (None, None) => count.map_or(Centres::Auto, Centres::Count),
            (density, delta) => {
                Centres::Thresholds { density: density.unwrap_or(0.0), delta: delta.unwrap_or(0.0) }
            }
        };
        let min_samples = min_samples.unwrap_or(default.min_samples);
        Ok(DensityPeaks { centres, kernel, cutoff, min_samples, halo, metric })
    }
}

/// Describes the clusters, and returns their columns with those of the decision graph.
pub fn report(
    method: &str,
    own: &DensityPeaks,
    peaks: &Peaks,
    numbering: &Numbering,
    input: &Input,
    summary: &mut Summary,
) -> Vec<NewColumn> {
    let showing = input.recipe.showing();
    let symbol = peaks.cutoff().map_or("", |cutoff| showing.symbol(showing.value(cutoff)));
    let (name, option, value) = match peaks.cutoff() {
        Some(cutoff) => ("cutoff", "--cutoff", json!(showing.value(cutoff))),
        None => ("min_samples", "--min-samples", json!(own.min_samples)),
    };
    summary.line("Method", format!("{method} --kernel {} {option} {value}{symbol}", own.kernel.name()));
    summary.fact(name, value);
    let mut added = results::peaks(peaks, numbering, summary);
    let centres = peaks.centres();
    summary.line("Centres", listed(centres.iter().map(|&row| input.table.place(row)), SHOWN));
    if matches!(own.centres, Centres::Count(wanted) if wanted > centres.len()) {
        summary.warn(format!("--n-clusters is more than the number of distinct rows, {}", centres.len()));
    }
    summary.fact("centers", centres);
    showing.convert(&mut added);
    added
}
