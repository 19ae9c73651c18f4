//! `tepui outliers`.

use clap::Args;
use serde_json::{Value, json};
use tepui::{OutlierScores, Size};
use tepui_io::NewColumn;

use crate::destination::Destination;
use crate::input::Input;
use crate::options::{Common, Geometry};
use crate::report::Reporting;
use crate::{Result, results};

#[derive(Args)]
pub struct Options {
    /// The rows that a row's density is measured over; auto pools a small and a large value [default: auto]
    #[arg(long, value_name = "N|auto")]
    min_samples: Option<Size>,
    /// How many of the most unusual rows the summary lists
    #[arg(long, value_name = "N", default_value_t = 5)]
    top: usize,
    #[command(flatten)]
    geometry: Geometry,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    common: Common,
}

impl Options {
    pub fn run(&self) -> Result<()> {
        self.reporting.check(&self.common, None)?;
        let destination = Destination::new(&self.common, None, None)?;
        let (input, mut summary) = Input::to_fit(&self.common, &self.geometry, None, &destination)?;
        let min_samples = self.min_samples.unwrap_or(OutlierScores::default().min_samples);
        let detector = OutlierScores { min_samples, metric: input.metric };
        let scores = input.compute(|data, monitor| detector.fit(data, monitor))?;

        let (missing, mut ranked): (Vec<_>, Vec<_>) =
            (0..scores.len()).partition(|&row| scores[row].is_nan());
        ranked.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        input.describe_missing(missing, &mut summary);
        let top = &ranked[..self.top.min(ranked.len())];
        for (rank, &row) in top.iter().enumerate() {
            let heading = if rank == 0 { "Outliers" } else { "" };
            summary.line(heading, format!("{:.3}  {}", scores[row], input.table.place(row)));
        }
        let facts = top.iter().map(|&row| json!({"row": row, "outlier_score": scores[row]}));
        summary.fact("outliers", Value::from_iter(facts));

        let ranks = results::ranks("outlier_rank", ranked, scores.len());
        let added = [NewColumn::floats("outlier_score", scores), ranks];
        self.reporting.write_columns(&input, ("outliers", &added), &mut summary)?;
        destination.finish(&input.table, &added, summary)
    }
}
