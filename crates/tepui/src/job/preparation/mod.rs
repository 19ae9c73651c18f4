//! Making points of a table as it is: with holes, columns in different units, categories and times.
//!
//! A reader gives every feature as a number, and says what [`Kind`] it is. Holes are filled first. The rows are then
//! either scaled or encoded. All that is fitted here comes from a [sample](sample::Sample) that ignores the rows' order.

mod classes;
mod filling;
mod mixed;
mod power_iteration;
mod sample;
mod space_time;
mod units;

pub use self::filling::Filling;
pub use self::mixed::Mixed;
pub use self::space_time::{SpaceTime, Within};

use rayon::prelude::*;

use self::sample::Sample;
use super::Job;
use super::estimator::Estimator;
use super::scaling::{ColumnMoments, Scaling};
use crate::data::{Data, Metric, Real, Transformed, Unit, Values, with_values};
use crate::error::{refuse, require};
use crate::methods::outliers::Blamed;
use crate::parallel::RUN;
use crate::{Monitor, Result, memory};

/// Up to this many features, a model keeps donors for holes in new rows even if the fitted rows had none. Wider rows
/// are embeddings or images, which seldom have holes.
const MOST_TO_ANTICIPATE: usize = 64;

/// What a job does for a table, beyond what an estimator does for an array.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Preparing {
    /// Whether a row that has most of its values is placed by those.
    pub fill: bool,
    /// Whether the features are standardised if their units plainly differ.
    pub auto_scale: bool,
    /// Whether the rows are encoded so that the Manhattan metric gives Gower's distance.
    pub gower: bool,
    /// For [`Metric::SpaceTime`], the distance and the time that count alike.
    pub within: Option<Within>,
    /// The unit that distances on the Earth were given in, and are shown in.
    pub unit: Unit,
}

/// What the number in a feature's cell stands for.
#[derive(Debug, Clone, PartialEq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum Kind {
    /// Itself.
    #[default]
    Number,
    /// A place in this sorted list. The place after the last stands for any other category.
    Category(Vec<String>),
    /// Seconds since 1970, in UTC.
    Date {
        /// Whether `01/02/2003` is in February, if the fitted cells told.
        day_first: Option<bool>,
    },
    /// Seconds since midnight.
    TimeOfDay,
}

/// What a reader knows about the features.
#[derive(Debug, Clone, Copy, Default)]
pub struct Features<'a> {
    /// One for each feature, or none if all are numbers.
    pub kinds: &'a [Kind],
    /// Those that are coordinates in one space, and so must share one scale.
    pub coordinates: &'a [usize],
    /// Whether all are known to have one unit, as those of an embedding do.
    pub are_alike: bool,
}

/// What was fitted to a table's columns, to be repeated on new rows.
#[derive(Debug, Clone, PartialEq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Preparation {
    /// What was asked for.
    pub preparing: Preparing,
    /// One for each feature, or none if all are numbers.
    pub kinds: Vec<Kind>,
    /// What fills holes, unless rows with any take no part.
    pub filling: Option<Filling>,
    /// What gives the rows new coordinates, if anything does.
    pub encoding: Option<Encoding>,
}

/// New coordinates for a table's rows.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum Encoding {
    /// Of numbers and categories.
    Mixed(Mixed),
    /// Of places and times.
    SpaceTime(SpaceTime),
}

/// The outcome of [`Job::prepare`].
#[derive(Debug, Clone)]
pub struct Prepared {
    /// What new rows need.
    pub preparation: Preparation,
    /// The standardisation, if it was asked for or the units differ.
    pub scaling: Option<Scaling>,
    /// If the units were found to differ, a feature with a wide spread and one with a narrow spread.
    pub unlike: Option<[usize; 2]>,
    /// The rows that result, or `None` if they are the given ones.
    pub rows: Option<Transformed>,
}

impl Job {
    /// Fits all that comes before the transformers, and applies it.
    pub fn prepare(&self, data: &Data, features: Features, monitor: &Monitor) -> Result<Prepared> {
        let (preparing, metric, width) = (self.preparing, self.metric(), data.n_columns());
        if !features.kinds.is_empty() && features.kinds.len() != width {
            refuse!("there are {} kinds for {width} features", features.kinds.len());
        }
        let has_kinds = features.kinds.iter().any(|kind| *kind != Kind::Number);
        let kinds = if has_kinds { features.kinds.to_vec() } else { Vec::new() };
        let is_mixed = preparing.gower || (has_kinds && metric.has_units());
        require!(
            !has_kinds || is_mixed || matches!(metric, Metric::Hamming | Metric::SpaceTime),
            "metric",
            "cannot be {} with categories or dates; use euclidean, gower or hamming",
            metric.name()
        );
        let may_scale =
            preparing.auto_scale && !self.scale && !is_mixed && units::may_differ(metric, width, features);
        let fills = preparing.fill
            && filling::suits(metric, width)
            && ((width <= MOST_TO_ANTICIPATE && !features.are_alike) || has_holes(data));
        let sample = (is_mixed || may_scale || fills).then(|| Sample::of(data, monitor)).transpose()?;

        let unlike =
            sample.as_ref().filter(|_| may_scale).and_then(|own| units::unlike(own, features.coordinates));
        let scales = !is_mixed && (self.scale || unlike.is_some());
        let filling =
            sample.as_ref().filter(|_| fills).and_then(|own| Filling::fit(own, &kinds, scales || is_mixed));
        let mut preparation = Preparation { preparing, kinds, filling, encoding: None };
        let mut rows = preparation.filled(data, scales, monitor)?;
        let scaling = rows.as_ref().filter(|_| scales).map(|rows| {
            let mut scaling = ColumnMoments::of(&rows.values, width, data.weights).scaling();
            scaling.share(if self.scale { &[] } else { features.coordinates });
            scaling
        });
        preparation.encoding = match (preparing.within, sample) {
            (Some(within), _) => Some(Encoding::SpaceTime(SpaceTime::fit(data, &preparation.kinds, within)?)),
            (None, Some(_)) if preparing.gower => {
                let filled = rows.as_ref().map_or_else(|| Ok(data.clone()), |rows| rows.data(data))?;
                Some(Encoding::Mixed(Mixed::gower(&filled, &preparation.kinds)?))
            }
            (None, Some(mut sample)) if is_mixed => {
                preparation
                    .filling
                    .iter()
                    .try_for_each(|filling| filling.apply(&mut sample.values, monitor))?;
                let features = Features { kinds: &preparation.kinds, ..features };
                Some(Encoding::Mixed(Mixed::fit(
                    &sample.complete()?,
                    features,
                    self.seeks_groups(),
                    monitor,
                )?))
            }
            _ => None,
        };
        rows = preparation.finished(data, rows, scaling.as_ref())?;
        Ok(Prepared { preparation, scaling, unlike, rows })
    }

    /// Whether the estimator looks for clusters, so that latent classes may replace the categories. Other estimators
    /// need them all, since any one category may make an outlier, or tell a class.
    fn seeks_groups(&self) -> bool {
        use Estimator::{Dbscan, DensityGraph, DensityPeaks, GuidedHdbscan, Hdbscan, Optics};
        let is_projected = self.steps().any(|step| matches!(step, super::Step::Projection(_)));
        !is_projected
            && matches!(
                self.estimator,
                Hdbscan(_) | GuidedHdbscan(_) | Dbscan(_) | Optics(_) | DensityPeaks(_) | DensityGraph(_)
            )
    }
}

impl Preparation {
    /// Fills, scales and encodes new rows. `None` if that leaves them as they are.
    pub fn apply(
        &self,
        data: &Data,
        scaling: Option<&Scaling>,
        monitor: &Monitor,
    ) -> Result<Option<Transformed>> {
        let widths = self.n_features().into_iter().chain(scaling.map(|scaling| scaling.scales.len()));
        if let Some(fitted) = { widths }.find(|&width| width != data.n_columns()) {
            refuse!("the new rows have {} columns, but the fitted rows have {fitted}", data.n_columns());
        }
        self.finished(data, self.filled(data, scaling.is_some(), monitor)?, scaling)
    }

    /// The number of features that it takes, if it depends on them at all.
    pub fn n_features(&self) -> Option<usize> {
        let encoded = self.encoding.as_ref().map(|encoding| match encoding {
            Encoding::Mixed(own) => own.n_features(),
            Encoding::SpaceTime(own) => own.n_features(),
        });
        let listed = (!self.kinds.is_empty()).then_some(self.kinds.len());
        encoded.or(listed).or(self.filling.as_ref().map(Filling::n_features))
    }

    /// The number of columns that it gives, if it is not that of the features.
    pub fn n_encoded(&self) -> Option<usize> {
        self.encoding.as_ref().map(|encoding| match encoding {
            Encoding::Mixed(own) => own.n_components(),
            Encoding::SpaceTime(own) => own.n_components(),
        })
    }

    /// What an outlier's reason calls each column that it gives, from the names of the features.
    pub fn blamed(&self, names: &[String]) -> Vec<Blamed> {
        let of_feature = |(feature, name): (usize, &String)| match self.kinds.get(feature) {
            Some(Kind::Category(_)) => Blamed::Category(name.clone()),
            _ => Blamed::Number(name.clone()),
        };
        let features = names.iter().enumerate().map(of_feature);
        match &self.encoding {
            None => features.collect(),
            Some(Encoding::Mixed(own)) => {
                features.zip(own.widths()).flat_map(|(blamed, width)| vec![blamed; width]).collect()
            }
            Some(Encoding::SpaceTime(_)) => Vec::new(),
        }
    }

    /// Whether its parts fit together, and give rows of `n_columns`. One from a file must be asked before it is used.
    pub fn is_sound(&self, n_columns: usize) -> bool {
        let width = self.n_features().unwrap_or(n_columns);
        let is_encodable = match &self.encoding {
            Some(Encoding::Mixed(own)) => own.is_sound(),
            Some(Encoding::SpaceTime(own)) => own.is_sound(),
            None => true,
        };
        is_encodable
            && self.n_encoded().unwrap_or(width) == n_columns
            && [0, width].contains(&self.kinds.len())
            && self.filling.as_ref().is_none_or(|filling| filling.is_sound() && filling.n_features() == width)
    }

    /// A copy of the rows without the holes that can be filled, if there are any or a copy `is_needed`.
    fn filled(&self, data: &Data, is_needed: bool, monitor: &Monitor) -> Result<Option<Transformed>> {
        let filling = self.filling.as_ref().filter(|_| has_holes(data));
        if filling.is_none() && !is_needed {
            return Ok(None);
        }
        let mut rows = copied(data)?;
        filling.iter().try_for_each(|filling| filling.apply(&mut rows.values, monitor))?;
        Ok(Some(rows))
    }

    fn finished(
        &self,
        data: &Data,
        mut rows: Option<Transformed>,
        scaling: Option<&Scaling>,
    ) -> Result<Option<Transformed>> {
        rows.iter_mut().zip(scaling).for_each(|(rows, scaling)| scaling.apply(&mut rows.values));
        let Some(encoding) = &self.encoding else { return Ok(rows) };
        let (rows, n_columns) = (rows.map_or_else(|| copied(data), Ok)?, self.n_encoded().unwrap_or(1));
        memory::reserve(8.0 * data.n_rows() as f64 * n_columns as f64, "use fewer categories")?;
        let mut values = vec![f64::NAN; data.n_rows() * n_columns];
        let pairs = values.par_chunks_mut(n_columns).zip(rows.values.par_chunks(rows.n_columns));
        let usable = pairs.with_min_len(RUN / 8).filter(|(_, row)| row.iter().all(|value| value.is_finite()));
        usable.for_each(|(target, row)| match encoding {
            Encoding::Mixed(own) => own.encode(row, target),
            Encoding::SpaceTime(own) => own.encode(row, target),
        });
        Ok(Some(Transformed { values, n_columns, novelty: None }))
    }
}

fn copied(data: &Data) -> Result<Transformed> {
    let (features, n_columns) = (data.features()?, data.n_columns());
    memory::reserve(8.0 * data.n_rows() as f64 * n_columns as f64, "leave the rows unscaled")?;
    let mut values = vec![0.0; data.n_rows() * n_columns];
    let rows = values.par_chunks_mut(n_columns).with_min_len(RUN.div_ceil(n_columns));
    rows.enumerate().for_each(|(row, target)| features.read_row(row, target));
    Ok(Transformed { values, n_columns, novelty: None })
}

/// Whether any row lacks some of its values and has others.
fn has_holes(data: &Data) -> bool {
    let is_dense = data.stored().len() == data.n_rows() * data.n_columns();
    let width = if is_dense { data.n_columns() } else { 1 };
    !matches!(data.stored(), Values::U8(_))
        && with_values!(data.stored(), values => {
            values.par_chunks(width).with_min_len(RUN.div_ceil(width)).any(|row| {
                let missing = row.iter().filter(|&&value| value.wide().is_nan()).count();
                missing > 0 && (missing < width || !is_dense)
            })
        })
}
