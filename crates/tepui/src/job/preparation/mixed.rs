//! Numbers and categories in one space.
//!
//! Each category gets a column of its own, which is 0 in the rows that lack it. Taken as they are, such columns break a
//! table into its combinations of categories, and so do their principal components. So for finding
//! groups, a row's categories are replaced by those that are usual in its [latent class](super::classes). A category
//! that is unrelated to the rest then counts for nothing. The numbers stay as they are, and keep their shapes.

use super::classes::{self, Class, Rows};
use super::power_iteration::leading_direction;
use super::sample::Sample;
use super::{Features, Kind};
use crate::arithmetic::dot;
use crate::data::Data;
use crate::error::refuse;
use crate::job::ColumnMoments;
use crate::parallel::spread;
use crate::{Monitor, Result};

/// A rarer category counts as one of this share, or its few rows would be far from all others.
const RARE: f64 = 0.05;
/// Categories that are rarer than this are taken together, which bounds a feature's columns.
const POOLED: f64 = 0.005;
/// A number with no more values than this, such as a year, would cut every group into sheets. It counts as a category.
const FEW_VALUES: usize = 8;
/// The most rows that classes are fitted to. With ever more, every flaw of their model would be worth another class.
const CLASS_ROWS: usize = 3000;
/// More numbers than this take no part in finding the classes, whose cost grows with the cube of their count.
const MOST_NUMBERS: usize = 48;
/// A direction is kept if the classes differ in it by a tenth of a number's variance.
const LEAST_VARIANCE: f64 = 0.1;
/// Gower's distance is exact, and so needs a column for every category.
const MOST_GOWER_COLUMNS: usize = 4096;

/// The encoding of a table's numbers, dates and categories.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Mixed {
    features: Vec<Feature>,
    /// The number of columns that the features are spread over.
    width: usize,
    /// The classes whose places stand for the categories. If there are none, the categories keep their columns.
    classes: Vec<PlacedClass>,
}

#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
enum Feature {
    Number {
        column: usize,
        centre: f64,
        factor: f64,
    },
    /// The feature's values, ascending, and the column and the value that each gives. Any other value gives the last.
    Category {
        values: Vec<f64>,
        entries: Vec<(usize, f64)>,
    },
}

#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct PlacedClass {
    /// As [`Class::scores`].
    scores: Vec<f64>,
    /// The mean of its categories, in the directions in which the classes differ.
    place: Vec<f64>,
}

impl Mixed {
    /// Standardises the numbers, and divides each category's column by the root of its share.
    pub(super) fn fit(
        sample: &Sample,
        given: Features,
        seeks_groups: bool,
        monitor: &Monitor,
    ) -> Result<Self> {
        let moments = ColumnMoments::of(&sample.values, sample.width, Some(&sample.weights));
        let mut scaling = moments.scaling();
        scaling.share(given.coordinates);
        let mut own = Self { features: Vec::new(), width: 0, classes: Vec::new() };
        for (feature, kind) in given.kinds.iter().enumerate() {
            let mut values = sample.sorted(feature);
            values.dedup();
            let has_few =
                values.len() <= FEW_VALUES.min(sample.len() / 10) && !given.coordinates.contains(&feature);
            if !(matches!(kind, Kind::Category(_)) || (seeks_groups && has_few)) {
                own.push_number(scaling.centres[feature], 1.0 / scaling.scales[feature]);
                continue;
            }
            let mut shares = vec![0.0; values.len()];
            for (row, weight) in sample.rows().zip(&sample.weights) {
                shares[values.partition_point(|&value| value < row[feature])] += weight / moments.total;
            }
            let common = values.into_iter().zip(shares).filter(|(_, share)| *share >= POOLED);
            own.push_category(
                common.map(|(value, share)| (value, 1.0 / share.max(RARE).sqrt())),
                1.0 / RARE.sqrt(),
            );
        }
        if seeks_groups && own.n_numbers() < own.features.len() {
            own.classes = own.place(&classes::find(&own.class_rows(sample), monitor)?);
        }
        Ok(own)
    }

    /// Columns whose Manhattan distance is Gower's: the mean over the features of a number's difference as a share of
    /// its range, and of 1 for categories that differ.
    pub(super) fn gower(data: &Data, kinds: &[Kind]) -> Result<Self> {
        let (rows, count) = (data.features()?, data.n_columns());
        let (mut ranges, mut row) = (vec![[f64::INFINITY, f64::NEG_INFINITY]; count], vec![0.0; count]);
        for at in (0..data.n_rows()).filter(|&at| data.weight(at) > 0.0) {
            rows.read_row(at, &mut row);
            if row.iter().all(|value| value.is_finite()) {
                ranges
                    .iter_mut()
                    .zip(&row)
                    .for_each(|([low, high], &value)| (*low, *high) = (low.min(value), high.max(value)));
            }
        }
        let (mut own, share) =
            (Self { features: Vec::new(), width: 0, classes: Vec::new() }, 1.0 / count as f64);
        for (feature, [low, high]) in ranges.into_iter().enumerate() {
            match kinds.get(feature) {
                Some(Kind::Category(names)) => {
                    own.push_category((0..names.len()).map(|code| (code as f64, share / 2.0)), share / 2.0)
                }
                _ if high > low => own.push_number(low, share / (high - low)),
                _ => own.push_number(0.0, 0.0),
            }
        }
        if own.width > MOST_GOWER_COLUMNS + count {
            refuse!(
                "Gower's distance takes at most {MOST_GOWER_COLUMNS} categories in all; leave out the columns with the most"
            );
        }
        Ok(own)
    }

    /// How many columns each feature is spread over, in their order. None has its own once classes stand for them.
    pub(super) fn widths(&self) -> impl Iterator<Item = usize> {
        self.features.iter().filter(|_| self.classes.is_empty()).map(|feature| match feature {
            Feature::Number { .. } => 1,
            Feature::Category { entries, .. } => entries.len(),
        })
    }

    fn push_number(&mut self, centre: f64, factor: f64) {
        self.features.push(Feature::Number { column: self.width, centre, factor });
        self.width += 1;
    }

    /// Each category comes with the value in its column. All others share one more column, with the value `pooled`.
    fn push_category(&mut self, categories: impl Iterator<Item = (f64, f64)>, pooled: f64) {
        let (values, given): (Vec<f64>, Vec<f64>) = categories.unzip();
        let entries = Vec::from_iter((self.width..).zip(given.into_iter().chain([pooled])));
        self.width += entries.len();
        self.features.push(Feature::Category { values, entries });
    }

    fn class_rows(&self, sample: &Sample) -> Rows {
        let n_numbers = Some(self.n_numbers()).filter(|&count| count <= MOST_NUMBERS).unwrap_or(0);
        let chosen = spread(sample.len(), CLASS_ROWS);
        let entries = |row: usize| {
            let row = &sample.values[row * sample.width..][..sample.width];
            self.entries(row, true).take(n_numbers).chain(self.entries(row, false)).collect()
        };
        // Weights that count rows are evidence as rows are, and smaller ones only say which rows matter more.
        let total: f64 = chosen.clone().map(|row| sample.weights[row]).sum();
        let factor = total.clamp(chosen.len() as f64, CLASS_ROWS as f64) / total;
        let weights = chosen.clone().map(|row| sample.weights[row] * factor).collect();
        Rows { entries: chosen.map(entries).collect(), weights, n_numbers, width: self.width }
    }

    /// Takes the principal components of the classes' categories.
    fn place(&self, classes: &[Class]) -> Vec<PlacedClass> {
        let total: f64 = classes.iter().map(|class| class.weight).sum();
        let mut offsets = vec![vec![0.0; self.width]; classes.len()];
        for column in self.category_columns().flatten() {
            let mean = classes.iter().map(|class| class.weight * class.means[column]).sum::<f64>() / total;
            offsets
                .iter_mut()
                .zip(classes)
                .for_each(|(offset, class)| offset[column] = class.means[column] - mean);
        }
        let mut places = vec![Vec::new(); classes.len()];
        for _ in 1..classes.len() {
            let scatter = |direction: &[f64]| {
                let pulls = Vec::from_iter(
                    offsets
                        .iter()
                        .zip(classes)
                        .map(|(own, class)| dot(own, direction) * class.weight / total),
                );
                (0..self.width)
                    .map(|column| offsets.iter().zip(&pulls).map(|(own, pull)| own[column] * pull).sum())
                    .collect()
            };
            let (direction, variance) = leading_direction(self.width, scatter);
            if variance < LEAST_VARIANCE {
                break;
            }
            for (offset, place) in offsets.iter_mut().zip(&mut places) {
                let position = dot(offset, &direction);
                offset.iter_mut().zip(&direction).for_each(|(rest, along)| *rest -= position * along);
                place.push(position);
            }
        }
        classes
            .iter()
            .zip(places)
            .map(|(class, place)| PlacedClass { scores: class.scores.clone(), place })
            .collect()
    }

    /// The columns of each feature of categories.
    fn category_columns(&self) -> impl Iterator<Item = impl Iterator<Item = usize>> {
        self.features.iter().filter_map(|feature| match feature {
            Feature::Category { entries, .. } => Some(entries.iter().map(|entry| entry.0)),
            Feature::Number { .. } => None,
        })
    }

    /// The number of features that it takes.
    pub fn n_features(&self) -> usize {
        self.features.len()
    }

    /// How many of those it takes as numbers.
    pub fn n_numbers(&self) -> usize {
        self.features.len() - self.category_columns().count()
    }

    /// The number of latent classes that stand for the categories, or 0 if each category has a column of its own.
    pub fn n_classes(&self) -> usize {
        self.classes.len()
    }

    /// The number of coordinates that it gives. If nothing tells the rows apart, that is one of zeros.
    pub fn n_components(&self) -> usize {
        self.classes.first().map_or(self.width, |class| (self.n_numbers() + class.place.len()).max(1))
    }

    pub(super) fn is_sound(&self) -> bool {
        let fits = |feature: &Feature| match feature {
            Feature::Number { column, .. } => *column < self.width,
            Feature::Category { values, entries } => {
                entries.len() == values.len() + 1 && entries.iter().all(|entry| entry.0 < self.width)
            }
        };
        let has_all_scores = |class: &PlacedClass| class.scores.len().checked_sub(1) == Some(self.width);
        !self.features.is_empty() && self.features.iter().all(fits) && self.classes.iter().all(has_all_scores)
    }

    /// The column and the value that each number of a row gives, or each category. All other columns are 0.
    fn entries<'a>(
        &'a self,
        row: &'a [f64],
        of_numbers: bool,
    ) -> impl Iterator<Item = (usize, f64)> + Clone + 'a {
        self.features.iter().zip(row).filter_map(move |(feature, &value)| match feature {
            Feature::Number { column, centre, factor } => {
                of_numbers.then(|| (*column, (value - centre) * factor))
            }
            Feature::Category { .. } if of_numbers => None,
            Feature::Category { values, entries } => {
                let at = values.partition_point(|&known| known < value);
                Some(entries[if values.get(at) == Some(&value) { at } else { values.len() }])
            }
        })
    }

    pub(super) fn encode(&self, row: &[f64], target: &mut [f64]) {
        target.fill(0.0);
        let entries = Vec::from_iter(self.entries(row, true).chain(self.entries(row, false)));
        let scored =
            self.classes.iter().map(|class| (classes::score(&class.scores, entries.iter().copied()), class));
        match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, likeliest)) => {
                let numbers = entries[..self.n_numbers()].iter().map(|entry| &entry.1);
                target.iter_mut().zip(numbers.chain(&likeliest.place)).for_each(|(to, from)| *to = *from);
            }
            None => entries.into_iter().for_each(|(column, value)| target[column] = value),
        }
    }
}
