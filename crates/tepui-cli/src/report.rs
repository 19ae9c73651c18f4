//! `--report`: the explorer's views of a command's result, as one file.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Args;
use tepui::{DensityGraph, GraphParams, Model};
use tepui_describe::{Detail, Subject};
use tepui_explore::{Explorer, Outcome, Shown, Start};
use tepui_io::{NewColumn, check_writable, write_atomically};

use crate::destination::{has_extension, is_input, is_same_target};
use crate::input::Input;
use crate::options::Common;
use crate::summary::{Summary, listed};
use crate::{Failure, Result, interrupt};

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Reporting {
    /// Write the explorer's views as one page that works offline
    #[arg(long, value_name = "PAGE.html")]
    pub report: Option<PathBuf>,
    /// The two columns to draw the rows at [default: the features if there are two, or else a projection]
    #[arg(long, value_name = "X,Y", value_delimiter = ',')]
    coordinates: Vec<String>,
    /// The columns that the page holds for each row [default: all, or in a report those that were not left out]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    show: Vec<String>,
}

impl Reporting {
    /// Checks the options of a command that draws nothing but its report.
    pub fn check(&self, common: &Common, save: Option<&PathBuf>) -> Result<()> {
        for (option, given) in [("--coordinates", &self.coordinates), ("--show", &self.show)] {
            if self.report.is_none() && !given.is_empty() {
                return Err(Failure::usage(format!("{option} needs --report")));
            }
        }
        self.check_drawing(common, save)
    }

    pub fn check_drawing(&self, common: &Common, save: Option<&PathBuf>) -> Result<()> {
        if !matches!(self.coordinates.len(), 0 | 2) {
            return Err(Failure::usage("--coordinates takes two columns, as in --coordinates x,y"));
        }
        let Some(path) = &self.report else { return Ok(()) };
        if !has_extension(path, &["html", "htm"]) {
            return Err(Failure::usage("--report needs a name that ends in .html"));
        }
        if common.file.files()?.paths().any(|input| is_input(input, path))
            || save.is_some_and(|save| is_same_target(save, path))
        {
            return Err(Failure::in_file(path, "--report would overwrite another file of this command"));
        }
        interrupt::deferred(|| check_writable(path)).map_err(Failure::of_file(path))
    }

    /// Refuses a wrong name now, and not after the fit.
    pub fn check_columns(&self, input: &Input) -> Result<()> {
        let numbers = |name: &String| input.table.numbers(name).map(drop);
        self.coordinates.iter().try_for_each(numbers).map_err(Failure::of_file(input.path()))?;
        self.shown(input).map(drop)
    }

    /// The columns that the page shows. A report may be shared, so it omits those that the user left out. The live
    /// page has all.
    fn shown(&self, input: &Input) -> Result<Shown> {
        let shown = match (&self.show[..], &self.report) {
            ([], None) => Ok(Shown::Any),
            ([], Some(_)) => input.columns_left_in().map(Shown::Among),
            (named, _) => input.table.find_columns(named).map(Shown::Exactly),
        };
        shown.map_err(Failure::of_file(input.path()))
    }

    /// Fits a graph for the views, unless the command has one that serves `start`.
    pub fn explorer(
        &self,
        input: &Input,
        (graph, start): (Option<DensityGraph>, Start),
        label_file: Option<PathBuf>,
        summary: &mut Summary,
    ) -> Result<Explorer> {
        let rows = input.shown(&self.coordinates, self.shown(input)?, summary)?;
        let params = GraphParams {
            metric: input.metric,
            max_min_samples: start.max_min_samples(),
            neighbors: start.neighbors,
            ..Default::default()
        };
        input.compute(|data, monitor| {
            let graph = graph.map_or_else(|| DensityGraph::fit(data, &params, monitor), Ok)?;
            kept_apart(Explorer::new(graph, rows, start, label_file, monitor))
        })?
    }

    /// Describes the clusters for the report, if one was asked for. With `--show`, no other column has a say.
    pub fn describe(
        &self,
        input: &Input,
        (subject, model): (&Subject, &Model),
        layers: bool,
        summary: &mut Summary,
    ) -> Result<()> {
        if self.report.is_none() {
            return Ok(());
        }
        let mut subject = subject.clone();
        if let Shown::Exactly(shown) = self.shown(input)? {
            subject.columns.retain(|column| shown.contains(column));
            let is_shown = |name: &String| {
                input.table.find_columns(std::slice::from_ref(name)).is_ok_and(|own| shown.contains(&own[0]))
            };
            subject.text = subject.text.filter(is_shown);
        }
        let description = input.described(&subject, model, Detail { layers, outlines: false })?;
        let compared =
            description.lines.iter().flat_map(|line| &line.contrasts).map(|contrast| contrast.column.clone());
        let held = Vec::from_iter(BTreeSet::from_iter(compared).into_iter().chain(subject.text));
        summary.reported = Some((description, held));
        Ok(())
    }

    /// Writes the report, if one was asked for.
    pub fn write(
        &self,
        input: &Input,
        start: (Option<DensityGraph>, Start),
        outcome: &Outcome,
        summary: &mut Summary,
    ) -> Result<()> {
        if self.report.is_none() {
            return Ok(());
        }
        let explorer = self.explorer(input, start, None, summary)?;
        self.save(&explorer, input, outcome, summary)
    }

    /// The same for a method whose result is all in the columns that it added.
    pub fn write_columns(
        &self,
        input: &Input,
        (method, added): (&str, &[NewColumn]),
        summary: &mut Summary,
    ) -> Result<()> {
        let outcome = Outcome { columns: Some((method, added)), ..Outcome::default() };
        self.write(input, (None, Start::default()), &outcome, summary)
    }

    pub fn save(
        &self,
        explorer: &Explorer,
        input: &Input,
        outcome: &Outcome,
        summary: &mut Summary,
    ) -> Result<()> {
        let Some(path) = &self.report else { return Ok(()) };
        let mut page = input.compute(|_, monitor| kept_apart(explorer.report(outcome, monitor)))??;
        if let Some((description, _)) = &summary.reported {
            page = Explorer::with_description(&page, &description.to_html(None));
        }
        interrupt::deferred(|| write_atomically(path, page)).map_err(Failure::of_file(path))?;
        let mut held = explorer.reported_columns();
        let labels = Vec::from_iter(input.recipe.labels.map(str::to_owned));
        let labels = [labels, summary.reported.take().map_or_else(Vec::new, |own| own.1)].concat();
        for column in input.table.find_columns(&labels).map_err(Failure::of_file(input.path()))? {
            held.extend(Some(input.table.names()[column].clone()).filter(|name| !held.contains(name)));
        }
        summary.line("Report", format!("{}, which holds {}", path.display(), listed(&held, usize::MAX)));
        summary.fact("report_columns", held);
        Ok(())
    }
}

/// Leaves the core's errors to [`Input::compute`], which knows the places in the file.
fn kept_apart<T>(result: tepui_explore::Result<T>) -> tepui::Result<Result<T>> {
    Ok(tepui_explore::Error::apart(result)?.map_err(|error| Failure::Refused(error.to_string())))
}
