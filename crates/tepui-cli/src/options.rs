//! The options that commands share.

use std::path::PathBuf;
use std::str::FromStr;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tepui::Metric;
use tepui::Neighbors;
use tepui::job::{Columns, Estimator, Job, Preparing, Step};
use tepui_io::{DecimalMark, LabelFormat, ReadOptions, Separator, Unknown};

use crate::context::Context;
use crate::failure::option;
pub use crate::given::Given;
use crate::paths::TablePaths;
use crate::{Failure, Result, degrees, within};

/// What every command takes.
#[derive(Args)]
pub struct Common {
    #[command(flatten)]
    pub file: TablePaths,
    /// Write the rows to a .csv, .tsv, .parquet or .npy file, not to standard output
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    pub output: Option<PathBuf>,
    /// Write only these columns of the table beside the added ones; row is the row's number from 0 [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "Output")]
    pub keep: Vec<String>,
    /// Write text such as @bob as it is, although a spreadsheet would evaluate it
    #[arg(long, help_heading = "Output")]
    pub no_apostrophes: bool,
    /// Print the summary as JSON on standard output; without -o it holds the added columns too
    #[arg(long, help_heading = "Output")]
    pub json: bool,
    /// The number of threads [default: all cores]
    #[arg(long, value_name = "N", help_heading = "Output")]
    pub threads: Option<usize>,
    /// Where rows of many columns are compared: cpu, cuda (an NVIDIA GPU), or auto for the faster
    #[arg(long, value_name = "NAME", default_value = "cpu", help_heading = "Output")]
    pub device: tepui::Device,
    /// Use these columns: names, numbers from 1, or ranges such as 2-5 [default: all measurements]
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "Features")]
    pub columns: Vec<String>,
    /// Leave these columns out
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "Features")]
    pub ignore: Vec<String>,
    #[command(flatten)]
    pub reading: Reading,
    #[arg(skip)]
    pub context: Context,
}

impl Common {
    pub fn columns(&self) -> Columns {
        Columns { features: self.columns.clone(), ignore: self.ignore.clone(), ..Columns::default() }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reading (worked out from the file unless given)")]
pub struct Reading {
    /// comma, semicolon, tab, space or one punctuation mark
    #[arg(long, value_name = "NAME")]
    separator: Option<Separator>,
    /// The first row names the columns
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// The first row is data
    #[arg(long)]
    no_header: bool,
    /// point or comma
    #[arg(long, value_name = "MARK")]
    decimal: Option<DecimalMark>,
    /// A cell that starts with a quote goes on to the next quote, even over lines that look like rows
    #[arg(long, conflicts_with = "no_quotes")]
    quotes: bool,
    /// Quotes are text like any other
    #[arg(long)]
    no_quotes: bool,
    /// The last lines are rows, even if they look like totals or notes
    #[arg(long)]
    no_footer: bool,
    /// 01/02/2003 is the first of February
    #[arg(long, conflicts_with = "month_first")]
    day_first: bool,
    /// 01/02/2003 is the second of January
    #[arg(long)]
    month_first: bool,
    /// A workbook's sheet, or an array of an .npz or safetensors file, by name or number
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The encoding of text that is not UTF-8, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// Pass over this many lines at the top
    #[arg(long, value_name = "N")]
    skip_lines: Option<usize>,
    /// Another spelling of a missing value, such as -999; may be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// The label of an unlabelled row, where -1 or NA is a class; '' if there is none [default: -1 or NA]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub unknown: Option<String>,
}

impl Reading {
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            separator: self.separator,
            header: (self.header || self.no_header).then_some(self.header),
            decimal: self.decimal,
            quotes: (self.quotes || self.no_quotes).then_some(self.quotes),
            no_footer: self.no_footer,
            sheet: self.sheet.clone(),
            encoding: self.encoding.clone(),
            skip_lines: self.skip_lines.unwrap_or(0),
            missing: self.missing.clone(),
        }
    }

    pub fn day_first(&self) -> Option<bool> {
        (self.day_first || self.month_first).then_some(self.day_first)
    }

    pub fn label_format(&self) -> LabelFormat {
        let ReadOptions { encoding, missing, .. } = self.options();
        LabelFormat { unknown: Unknown::new(self.unknown.as_deref()), encoding, missing }
    }
}

/// What every command that fits takes: how rows become points.
#[derive(Args)]
#[command(next_help_heading = "Features")]
pub struct Geometry {
    /// euclidean, manhattan, chebyshev, minkowski, cosine, correlation, haversine (latitude and
    /// longitude in degrees), hamming, jaccard, seuclidean, mahalanobis, canberra, braycurtis, gower (for numbers and categories), or precomputed (the table is a matrix of distances)
    #[arg(long, value_name = "NAME", default_value = Metric::default().name())]
    metric: String,
    /// The power of the minkowski metric
    #[arg(short, long, value_name = "POWER")]
    p: Option<f64>,
    /// The search among wide rows; auto is approximate from 50,000 rows [default: auto to smooth, classify or explore; else exact]
    #[arg(long, value_name = "SEARCH", value_parser = choice::<Neighbors>(Neighbors::NAMES))]
    pub neighbors: Option<Neighbors>,
    /// Standardise each column to mean 0 and deviation 1
    #[arg(long)]
    pub scale: bool,
    /// Standardise the columns if their units plainly differ [default: unless a size or a distance is given]
    #[arg(long, conflicts_with_all = ["scale", "no_scale"])]
    auto_scale: bool,
    /// Take the numbers as they are, whatever their units
    #[arg(long, conflicts_with_all = ["scale", "mixed"])]
    no_scale: bool,
    /// Use categories, yes/no columns and dates too
    #[arg(long)]
    mixed: bool,
    /// These columns' numbers are codes for categories
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    categories: Vec<String>,
    /// Measure in space and time, with the dates or numbers in this column; or DATE,TIME if there are two
    #[arg(long, value_name = "COLUMN", value_delimiter = ',', conflicts_with_all = ["scale", "auto_scale", "mixed", "categories"])]
    time: Vec<String>,
    /// With --time, the distance and the time that count alike, as in 50km,7d; the neighbourhood of dbscan
    #[arg(long, value_name = "DISTANCE,TIME", value_delimiter = ',', requires = "time")]
    within: Vec<String>,
    /// The column that says how many rows each row counts as
    #[arg(long, value_name = "COLUMN")]
    pub weights: Option<String>,
}

impl Geometry {
    /// The metric that the core measures the prepared rows by.
    pub fn metric(&self) -> Result<Metric> {
        let named = match self.is_gower() {
            true => Metric::named(Metric::Manhattan.name(), self.p)?,
            false => Metric::named(&self.metric, self.p)?,
        };
        match (self.within()?.map(|own| own.0.unit), named) {
            (None, _) => Ok(named),
            (Some(Some(_)), Metric::Haversine) | (Some(None), Metric::Euclidean) => Ok(Metric::SpaceTime),
            (Some(None), Metric::Haversine) => {
                Err(Failure::usage("under haversine, --within needs a distance with a unit, as in 50km,7d"))
            }
            (Some(Some(_)), Metric::Euclidean) => Err(degrees::needs_haversine()),
            _ => Err(Failure::usage(format!(
                "--time needs --metric haversine or euclidean, not {}",
                self.metric
            ))),
        }
    }

    fn is_gower(&self) -> bool {
        self.metric.eq_ignore_ascii_case("gower")
    }

    /// The limits in space and time, and whether the times are dates.
    pub fn within(&self) -> Result<Option<(tepui::job::Within, bool)>> {
        match (self.time.len(), self.within.len()) {
            (0, _) => Ok(None),
            (_, 0) => Err(Failure::usage(
                "--time needs --within, for the distance and the time that count alike, as in --within 50km,7d",
            )),
            (1 | 2, _) => within::parse(&self.within).map(Some),
            _ => Err(Failure::usage("--time takes one column, or one of dates and one of times of day")),
        }
    }

    /// The whole job, checked. `labels` names the column of classes.
    pub fn job(
        &self,
        common: &Common,
        labels: Option<&str>,
        transformers: Vec<Step>,
        estimator: Estimator,
    ) -> Result<Job> {
        let (within, context) = (self.within()?, &common.context);
        match (within.map(|own| own.0.unit), context.unit, context.plain_distance) {
            (Some(Some(_)), _, Some((name, _))) => {
                return Err(Failure::usage(format!("{} needs a unit, as --within has", option(name))));
            }
            (Some(None), Some(_), _) => return Err(degrees::needs_haversine()),
            _ => {}
        }
        let columns = Columns {
            labels: labels.map(str::to_owned),
            weights: self.weights.clone(),
            mixed: self.mixed || self.is_gower(),
            categories: self.categories.clone(),
            time: self.time.clone(),
            has_numeric_time: within.is_some_and(|own| !own.1),
            ..common.columns()
        };
        let preparing = Preparing {
            fill: true,
            auto_scale: self.auto_scale || !(self.scale || self.no_scale || context.has_sizes),
            gower: self.is_gower(),
            within: within.map(|own| own.0),
            unit: context.unit.unwrap_or_default(),
        };
        let job = Job { columns, scale: self.scale, preparing, transformers, estimator };
        job.check()?;
        Ok(job)
    }
}

/// Parses one of the core's choices, and lists them in the help.
pub fn choice<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = tepui::Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}
