//! The commands.

mod classify;
mod cluster;
mod explore;
mod outliers;
mod predict;
mod stream;
mod sweep;

use clap::{Parser, Subcommand};

use crate::Result;
use crate::context::Context;
use crate::options::Given;

/// Exact density-based clustering, classification and outlier detection for tables.
///
/// Each command writes the table's rows, in order and unchanged, with its results in added columns.
/// A summary goes to standard error.
#[derive(Parser)]
#[command(name = "tepui", bin_name = "tepui", version, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is one for the whole run")]
enum Command {
    /// Find clusters; adds cluster, probability and glosh
    #[command(allow_negative_numbers = true)]
    Cluster(cluster::Options),
    /// Spread a few labels to every row; adds predicted and confidence
    #[command(allow_negative_numbers = true)]
    Classify(classify::Options),
    /// Find the unusual rows and say why; adds outlier_score, outlier_rank, outlier and outlier_reason
    #[command(allow_negative_numbers = true)]
    Outliers(outliers::Options),
    /// Compare many values of --min-samples from one fit, and recommend one
    #[command(allow_negative_numbers = true)]
    Sweep(sweep::Options),
    /// See the clusters in the browser, change their settings live, and label rows
    #[command(allow_negative_numbers = true)]
    Explore(explore::Options),
    /// Apply a saved model to new rows; adds its columns, and novelty
    #[command(allow_negative_numbers = true)]
    Predict(predict::Options),
    /// Cluster rows as they arrive, in bounded memory; adds cluster, probability and glosh
    #[command(allow_negative_numbers = true)]
    Stream(stream::Options),
}

impl Cli {
    pub fn run(mut self, given: Given, context: Context) -> Result<()> {
        let common = match &mut self.command {
            Command::Cluster(options) => &mut options.common,
            Command::Classify(options) => &mut options.common,
            Command::Outliers(options) => &mut options.common,
            Command::Sweep(options) => &mut options.common,
            Command::Explore(options) => &mut options.common,
            Command::Predict(options) => &mut options.common,
            Command::Stream(options) => &mut options.common,
        };
        common.context = context;
        match &self.command {
            Command::Cluster(options) => options.run(given),
            Command::Classify(options) => options.run(given),
            Command::Outliers(options) => options.run(given),
            Command::Sweep(options) => options.run(given),
            Command::Explore(options) => options.run(given),
            Command::Predict(options) => options.run(),
            Command::Stream(options) => options.run(given),
        }
    }
}
