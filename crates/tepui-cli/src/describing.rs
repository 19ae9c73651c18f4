//! `--describe` and `--text`: what sets each cluster apart, in the summary and as a file.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::Value;
use tepui::Model;
use tepui_describe::{Clusters, Description, Detail, Rows, Subject};
use tepui_io::results::Added;
use tepui_io::{NewColumn, Output, check_writable, write_atomically};

use crate::destination::{has_extension, is_input, is_same_target};
use crate::failure::is_standard;
use crate::input::Input;
use crate::interrupt::{self, REQUESTED};
use crate::options::Common;
use crate::summary::{SHOWN, Summary};
use crate::{Failure, Result};

/// The clusters that the summary lists once a description has been asked for.
const MOST_LISTED: usize = 100;
/// The contrasts on a line of the summary.
const BRIEF: usize = 2;

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Describing {
    /// Write a line for each cluster, with what sets it apart, to a .csv, .tsv or .parquet file; or for places,
    /// with their outlines, to a .geojson file
    #[arg(long, value_name = "FILE")]
    describe: Option<PathBuf>,
    /// Name the clusters by the words that set their texts apart in this column; adds cluster_name
    #[arg(long, value_name = "COLUMN")]
    pub text: Option<String>,
}

fn is_geojson(path: &Path) -> bool {
    has_extension(path, &["geojson", "json"])
}

impl Describing {
    /// `others` are the other files that the command reads or writes.
    pub fn check<'a>(&self, common: &'a Common, others: impl Iterator<Item = &'a Path>) -> Result<()> {
        let Some(path) = &self.describe else { return Ok(()) };
        if is_standard(path) || has_extension(path, &["npy"]) {
            return Err(Failure::usage(
                "--describe needs a file that ends in .csv, .tsv, .parquet or .geojson",
            ));
        }
        let mut others = others.chain(common.output.as_deref());
        if common.file.files()?.paths().any(|input| is_input(input, path))
            || others.any(|other| is_same_target(other, path))
        {
            return Err(Failure::in_file(path, "--describe would overwrite another file of this command"));
        }
        let check = || if is_geojson(path) { check_writable(path) } else { Output::file(path).map(drop) };
        interrupt::deferred(check).map_err(Failure::of_file(path))
    }

    /// What there is to describe the clusters by. It refuses now what would fail after the fit.
    pub fn subject(&self, input: &Input) -> Result<Subject> {
        let subject = Subject { text: self.text.clone(), ..input.subject()? };
        if self.describe.as_deref().is_some_and(is_geojson) && subject.places.is_none() {
            let problem = "--describe writes GeoJSON only for latitudes and longitudes; use --metric haversine, or write .csv";
            return Err(Failure::in_file(input.path(), problem));
        }
        Ok(subject)
    }

    /// Gives the summary a few words on each cluster, before it lists them. Returns the column of names, if there are texts.
    pub fn describe(
        &self,
        input: &Input,
        (subject, model): (&Subject, &Model),
        layers: bool,
        summary: &mut Summary,
    ) -> Result<Option<NewColumn>> {
        let mut names = None;
        if self.describe.is_some() || self.text.is_some() {
            let detail = Detail { layers, outlines: self.describe.as_deref().is_some_and(is_geojson) };
            let description = input.described(subject, model, detail)?;
            summary.briefs = briefs(&description, MOST_LISTED);
            if self.text.is_some() {
                let labels = input.apply(|_, _| Ok(subject.labels(model).unwrap_or_default()))?;
                let lines = Vec::from_iter(description.selected_lines());
                let name = |label: i32| {
                    lines.get(label as usize).map(|line| &line.name).filter(|name| !name.is_empty())
                };
                names = Some(NewColumn::texts(Added::ClusterName, labels.into_iter().map(name)));
            }
            if input.recipe.common.json {
                summary.fact("description", Value::from_iter(description.records()));
            }
            summary.description = Some(description);
        } else {
            summary.briefs =
                briefs(&input.apply(|_, monitor| glance(input, subject, model, monitor))?, SHOWN);
        }
        input
            .recipe
            .common
            .context
            .host
            .iter()
            .for_each(|host| host.outcome().subject = Some(subject.clone()));
        Ok(names)
    }

    /// Writes the description, if that was asked for.
    pub fn write(&self, common: &Common, summary: &mut Summary) -> Result<()> {
        let (Some(path), Some(description)) = (&self.describe, &summary.description) else { return Ok(()) };
        let write = || match is_geojson(path) {
            true => write_atomically(path, description.to_geojson()),
            false => Output::file(path)?
                .with_apostrophes(!common.no_apostrophes)
                .write_columns(&description.columns(), &REQUESTED),
        };
        interrupt::deferred(write).map_err(Failure::of_file(path))?;
        summary.line("Described", path.display());
        Ok(())
    }
}

impl Input<'_> {
    pub fn described(&self, subject: &Subject, model: &Model, detail: Detail) -> Result<Description> {
        self.apply(|_, monitor| Ok(subject.describe(model, detail, monitor)))?
            .map_err(Failure::of_file(self.path()))
    }
}

fn briefs(description: &Description, most: usize) -> Vec<String> {
    description.selected_lines().take(most).map(|line| description.brief(line, BRIEF)).collect()
}

/// A description of the clusters that the summary lists, by the features alone. It reads no cell again.
fn glance(
    input: &Input,
    subject: &Subject,
    model: &Model,
    monitor: &tepui::Monitor,
) -> tepui::Result<Description> {
    let mut labels = subject.labels(model).unwrap_or_default();
    labels.iter_mut().filter(|label| **label >= SHOWN as i32).for_each(|label| *label = -1);
    let rows = Rows { columns: input.compared_features(), ..subject.rows() };
    let groups = subject.cluster_groups(model);
    rows.describe(&[Clusters { labels: &labels, groups: &groups, ..Clusters::default() }], monitor)
}
