//! `--bubbles`: a file of any size is summarised in two passes, and labelled in a third.

use clap::Args;
use tepui::job::Job;
use tepui::methods::bubbles::BubbleDistance;
use tepui::{Metric, Survey};
use tepui_io::{BatchSize, Classes, ModelFile};

use crate::destination::Destination;
use crate::input::{Input, Passes, Purpose, Source, describe};
use crate::options::{Common, Given, choice};
use crate::summary::{Summary, counted};
use crate::{Failure, Result};

/// The options that need all the rows at once.
const NEED_ALL_ROWS: [&str; 15] = [
    "neighbors",
    "constraints",
    "label_file",
    "project",
    "smooth",
    "report",
    "coordinates",
    "show",
    "mixed",
    "categories",
    "time",
    "within",
    "by",
    "describe",
    "text",
];
/// A column with more distinct labels than this holds identifiers, which would fill the memory.
const MAX_CLASSES: usize = 100_000;
pub const DISTANCE_HELP: &str =
    "How distances are estimated from bubbles: as between clouds of rows, or as in the CORE-SSG paper";

#[derive(Args)]
#[command(next_help_heading = "Files larger than memory")]
pub struct Bubbling {
    /// Read the file in batches, and work on a summary of N bubbles; the result is approximate
    #[arg(long = "bubbles", value_name = "N")]
    pub n_bubbles: Option<usize>,
    #[arg(long, value_name = "NAME", requires = "n_bubbles", help = DISTANCE_HELP,
          default_value = BubbleDistance::default().name(),
          value_parser = choice::<BubbleDistance>(BubbleDistance::NAMES))]
    pub bubble_distance: BubbleDistance,
}

impl Bubbling {
    /// The number of bubbles, if there are to be any and the other options allow it.
    pub fn checked(&self, given: Given, metric: Metric) -> Result<Option<usize>> {
        let Some(n_bubbles) = self.n_bubbles else { return Ok(None) };
        refuse_whole_table_options(given, "--bubbles")?;
        Survey::new(n_bubbles, metric)?;
        Ok(Some(n_bubbles))
    }
}

pub fn refuse_whole_table_options(given: Given, culprit: &str) -> Result<()> {
    let gower = given
        .text("metric")
        .filter(|name| name.eq_ignore_ascii_case("gower"))
        .map(|_| "--metric gower".into());
    match NEED_ALL_ROWS.into_iter().find(|name| given.has(name)).map(crate::failure::option).or(gower) {
        Some(option) => Err(Failure::usage(format!(
            "{option} needs all the rows at once, and {culprit} reads them in batches"
        ))),
        None => Ok(()),
    }
}

/// A file, and the bubbles that stand for its rows.
pub struct Summarised<'a> {
    pub source: Source<'a>,
    pub bubbles: tepui::methods::bubbles::Summary,
    pub classes: Classes,
    /// How many rows have a label, if a column of them was named.
    labelled: Option<usize>,
}

impl<'a> Summarised<'a> {
    pub fn read(
        common: &'a Common,
        job: &'a Job,
        n_bubbles: usize,
        destination: &Destination,
    ) -> Result<Self> {
        let (purpose, labels) = (Purpose::fit(common, job), job.columns.labels.as_deref());
        let mut source = Source::open(purpose, BatchSize::default(), Passes::Several, destination)?;
        source.scale_for(job)?;
        let (mut survey, mut classes) = (Survey::new(n_bubbles, source.recipe.metric)?, Classes::default());
        source.pass(Some("sampling"), |input| {
            class_numbers(&input, labels, &mut classes)?;
            input.learn(|data, monitor| survey.add(data, monitor))
        })?;
        if labels.is_some() {
            // Number the classes in sorted order, as a fit without bubbles does.
            let texts = Vec::from_iter((0..classes.len()).map(|class| Some(classes.text(class as i32))));
            classes = Classes::encode(&texts).0;
        }

        let blamed = Failure::of_rows(&common.file);
        let mut tally = destination.session.watched(|monitor| survey.tally(monitor)).map_err(&blamed)?;
        let mut labelled = 0;
        source.pass(Some("summarising"), |input| {
            let numbers = class_numbers(&input, labels, &mut classes)?;
            labelled += numbers.iter().flatten().filter(|&&class| class >= 0).count();
            input.learn(|data, monitor| tally.add(data, numbers.as_deref(), monitor))
        })?;
        let bubbles = destination.session.watched(|monitor| tally.summary(monitor)).map_err(&blamed)?;
        Ok(Self { source, bubbles, classes, labelled: labels.map(|_| labelled) })
    }

    /// Starts the summary with what the rows are, and says that the result is approximate.
    pub fn summary(&self) -> Summary {
        let mut summary = self.source.summary();
        if let Some(labelled) = self.labelled {
            describe::labelled(&self.classes, labelled, &mut summary);
        }
        self.source.describe_units(&mut summary);
        describe_approximation(&self.bubbles, &mut summary);
        summary
    }
}

/// Bubbles keep their classes, which go on guiding a stream that is resumed without `--labels`. Python's estimator
/// must be told so.
pub fn note_guidance(file: &mut ModelFile, is_guided: bool) {
    let has_classes = file.info.classes.as_ref().is_some_and(|classes| !classes.is_empty());
    file.info.params.insert("guided".into(), (is_guided || has_classes).into());
}

pub fn describe_approximation(bubbles: &tepui::methods::bubbles::Summary, summary: &mut Summary) {
    let (count, rows) = (counted(bubbles.len(), "bubble"), counted(bubbles.n_rows() as usize, "row"));
    summary.line("Bubbles", format!("{count} for {rows}, so the result is approximate"));
    summary.fact("approximate", true);
    summary.fact("bubbles", bubbles.len());
}

/// The class of each row of a batch, if a column of labels was named. New labels join `classes`.
pub fn class_numbers(input: &Input, column: Option<&str>, classes: &mut Classes) -> Result<Option<Vec<i32>>> {
    let Some(column) = column else { return Ok(None) };
    let numbers = classes.extend(&input.read_labels(column, classes)?);
    if classes.len() > MAX_CLASSES {
        let problem =
            format!("column {column:?} has more than {MAX_CLASSES} different labels; is it an identifier?");
        return Err(Failure::in_file(input.path(), problem));
    }
    Ok(Some(numbers))
}
