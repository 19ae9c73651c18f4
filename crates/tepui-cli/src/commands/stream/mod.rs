//! `tepui stream`.

mod claim;
mod follow;
mod position;

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use tepui::job::Estimator;
use tepui::methods::bubbles::BubbleDistance;
use tepui::params::Params;
use tepui::{BubbleHdbscan, Hdbscan, Model, Size, Stream};
use tepui_io::{BatchSize, Classes, ModelFile};

use self::claim::Claim;
use self::follow::Follower;
use self::position::Position;
use super::cluster::describe_hdbscan;
use crate::bubbles::{DISTANCE_HELP, describe_approximation, note_guidance, refuse_whole_table_options};
use crate::destination::Destination;
use crate::failure::is_standard;
use crate::input::{Passes, Purpose, Source};
use crate::options::{Common, Geometry, Given, choice};
use crate::selection::Selecting;
use crate::summary::{Summary, counted};
use crate::{Failure, Result, interrupt};

/// On a slow pipe, the features are chosen from this many rows. With fewer, a column of row numbers could pass for a
/// feature.
const FIRST_ROWS: usize = 10;

#[derive(Args)]
#[command(
    mut_arg("file", |file| file.required(false).default_value("-")),
    mut_arg("scale", |scale| scale.help("Standardise each column by the mean and deviation of the first batch")),
    mut_arg("json", |json| json.help("With -o, print the summary as JSON on standard output")),
    mut_args(|arg| match arg.get_id().as_str() {
        "constraints" | "label_file" | "core_distance" | "neighbors" | "p" => arg.hide(true),
        "metric" => arg.help("euclidean or cosine"),
        _ => arg,
    })
)]
pub struct Options {
    #[arg(long = "bubbles", value_name = "N", help = format!(
        "The most bubbles that stand for the rows [default: {}]", BubbleHdbscan::default().n_bubbles))]
    n_bubbles: Option<usize>,
    #[arg(long, value_name = "NAME", help = DISTANCE_HELP, default_value = BubbleDistance::default().name(),
          value_parser = choice::<BubbleDistance>(BubbleDistance::NAMES))]
    bubble_distance: BubbleDistance,
    /// Forget old rows: the weight of each halves with so many later rows [default: forget nothing]
    #[arg(long, value_name = "ROWS")]
    half_life: Option<f64>,
    /// The fewest rows that make a cluster [default: auto]
    #[arg(long, value_name = "N|auto")]
    min_cluster_size: Option<Size>,
    /// The rows, itself included, that a row's density is measured over [default: auto]
    #[arg(long, value_name = "N|auto")]
    min_samples: Option<Size>,
    /// Cluster again after this many rows, or sooner if a pipe pauses [default: ten for each bubble, or the half-life if less]
    #[arg(long, value_name = "ROWS", value_parser = clap::value_parser!(u32).range(1..))]
    batch_size: Option<u32>,
    /// Keep a checkpoint in this model file, and go on from it if it exists
    #[arg(long, value_name = "MODEL", help_heading = "Output")]
    save: Option<PathBuf>,
    /// The time between checkpoints
    #[arg(long, value_name = "SECONDS", default_value_t = 10, requires = "save", help_heading = "Output")]
    save_every: u64,
    #[command(flatten)]
    selecting: Selecting,
    #[command(flatten)]
    geometry: Geometry,
    #[command(flatten)]
    pub(super) common: Common,
}

impl Options {
    pub fn run(&self, given: Given) -> Result<()> {
        let Self { common, geometry, selecting, .. } = self;
        refuse_whole_table_options(given, "tepui stream")?;
        if common.json && common.output.as_deref().is_none_or(is_standard) {
            return Err(Failure::usage("--json needs -o FILE here, since it would have to hold every row"));
        }
        let mut stream = Stream::new(&self.params(None, given)?)?;
        let destination = Destination::new(common, self.save.as_deref(), None)?;
        let _claim = self.save.as_deref().map(Claim::of).transpose()?;
        let checkpoint = self.save.as_deref().filter(|path| path.exists());
        let saved = checkpoint.map(|path| self.load(path, &destination)).transpose()?;

        let estimator = Estimator::BubbleHdbscan(*stream.params());
        let job = geometry.job(common, selecting.labels.as_deref(), Vec::new(), estimator)?;
        let mut purpose = Purpose::fit(common, &job);
        let mut has_news = false;
        if let Some((file, own)) = &saved {
            stream = own.clone();
            stream.set_params(&self.params(Some(own.params()), given)?)?;
            if file.graph().is_some() {
                // New settings are applied now. If the input has no new rows, no batch would apply them.
                has_news = stream.params() != own.params();
                if has_news {
                    let updated = destination.session.watched(|monitor| stream.update(monitor));
                    updated.map_err(Failure::of_rows(&common.file))?;
                }
                let Purpose { labels, weights, .. } = purpose;
                purpose = Purpose::predict(common, file);
                (purpose.labels, purpose.weights) = (labels, weights);
            }
        }
        let params = *stream.params();
        let mut source = Source::open(purpose, self.batch_size(&params), Passes::One, &destination)?;
        if geometry.scale && saved.is_none() {
            source.scale_by_first()?;
        }
        let info = saved.as_ref().map(|(file, _)| &file.info);
        let position =
            info.map(|info| Position::saved_in(&info.extra)).unwrap_or_default().in_source(&mut source)?;
        let (classes, earlier) =
            (Classes(info.and_then(|info| info.classes.clone())), stream.n_rows() as usize);
        let mut file =
            source.recipe.model_file(Model::Stream(stream), &Estimator::BubbleHdbscan(params), &classes);
        note_guidance(&mut file, selecting.is_guided());
        let mut follower = Follower {
            file,
            position,
            labelling: Default::default(),
            labels: purpose.labels,
            destination: &destination,
            interval: Duration::from_secs(self.save_every),
            saved_at: None,
            has_news,
            has_written: false,
        };

        let mut rows = destination.rows()?.lasting();
        interrupt::postpone();
        let ending = follower.follow(&mut source, &mut rows);
        // However it ended, what was learned and labelled is kept. A signal is how an endless stream ends.
        let kept = follower.checkpoint();
        let mut summary = source.summary();
        if !matches!(ending, Ok(()) | Err(Failure::Cancelled)) {
            if follower.has_written {
                // The first error is the one to report.
                _ = rows.finish(&mut summary);
            }
            return kept.and(ending);
        }
        source.describe_units(&mut summary);
        if saved.is_some() {
            describe_resumption(earlier, position, &mut summary);
        }
        self.describe(&follower, &mut summary);
        if follower.has_written {
            rows.finish(&mut summary)?;
        }
        kept.and_then(|()| destination.report(&summary)).and(ending)
    }

    /// What the options leave open is as in the checkpoint, if there is one.
    fn params(&self, saved: Option<&BubbleHdbscan>, given: Given) -> Result<BubbleHdbscan> {
        let metric = match saved {
            Some(saved) if !given.has("metric") => saved.hdbscan.metric,
            _ => self.geometry.metric()?,
        };
        let hdbscan = Hdbscan {
            min_cluster_size: self.min_cluster_size.unwrap_or(Size::Auto),
            min_samples: Some(self.min_samples.unwrap_or(Size::Auto)),
            metric,
            core_distance: self.selecting.core_distance,
            selection: self.selecting.selection(metric)?,
            ..Hdbscan::default()
        };
        let n_bubbles = self.n_bubbles.unwrap_or(BubbleHdbscan::default().n_bubbles);
        let own = BubbleHdbscan {
            hdbscan,
            n_bubbles,
            half_life: self.half_life,
            bubble_distance: self.bubble_distance,
        };
        let Some(&saved) = saved else { return Ok(own) };
        // `--n-clusters` excludes these three options, so giving either kind resets the other in the checkpoint.
        let shaping = ["cluster_selection_method", "cluster_selection_epsilon", "max_cluster_size"];
        let is_replaced = |name: &str| {
            shaping.contains(&name) && given.has("n_clusters")
                || name == "n_clusters" && shaping.iter().any(|name| given.has(name))
        };
        let mut changes = Params::of(&own);
        changes.0.retain(|name, _| given.has(name) || is_replaced(name) || name == "metric_params");
        Ok(changes.read_over(saved)?)
    }

    /// Each batch clusters all the bubbles again, so its size grows with their number. It is at most one half-life,
    /// or its first rows would fade before they are labelled.
    fn batch_size(&self, params: &BubbleHdbscan) -> BatchSize {
        let usual = params
            .n_bubbles
            .saturating_mul(10)
            .min(params.half_life.map_or(usize::MAX, |rows| rows as usize));
        let rows = self.batch_size.map_or(usual, |rows| rows as usize);
        BatchSize { rows, first_rows: FIRST_ROWS, ..BatchSize::default() }
    }

    /// Loads a checkpoint. A file that this stream cannot resume is refused, so that it is never overwritten.
    fn load(&self, path: &Path, destination: &Destination) -> Result<(ModelFile, Stream)> {
        let file = destination.load(path)?;
        let refused = |problem: &str| {
            Failure::in_file(path, format!("{problem}; to start anew, --save under another name"))
        };
        let stream = match &file.model {
            _ if self.geometry.scale && file.info.scaling.is_none() => {
                return Err(refused("this stream was begun without --scale"));
            }
            Model::Stream(stream) => stream.clone(),
            other => {
                return Err(refused(&format!("this is a {}, not the checkpoint of a stream", other.kind())));
            }
        };
        Ok((file, stream))
    }

    fn describe(&self, follower: &Follower, summary: &mut Summary) {
        if let Model::Stream(stream) = &follower.file.model
            && let Some(clustering) = stream.clustering()
        {
            clustering
                .hierarchy()
                .graph()
                .summary()
                .inspect(|bubbles| describe_approximation(bubbles, summary));
            describe_hdbscan(stream.params().hdbscan, clustering, summary);
        }
        follower.labelling.describe(&follower.file, summary);
        if let Some(path) = self.save.as_ref().filter(|_| follower.saved_at.is_some()) {
            summary.line("Saved", path.display());
        }
    }
}

fn describe_resumption(earlier: usize, position: Position, summary: &mut Summary) {
    let known = match position.rows {
        0 => "every row of this input was taken as new".to_owned(),
        rows => format!(
            "the first {} of this file had been learned, and were only labelled",
            counted(rows, "row")
        ),
    };
    summary.line("Resumed", format!("after {}; {known}", counted(earlier, "row")));
    summary.fact("resumed_after", earlier);
    summary.fact("known_rows", position.rows);
}
