//! A set of bubbles.

use super::batch::Form;
use super::survey::Survey;
use crate::data::{Data, Labels, Metric, NONE, Points, Values, check_labels};
use crate::graph::Space;
use crate::{Monitor, Result};

/// Rows summarised by data bubbles: for each, its mean, its mass, its spread and the classes in it.
#[derive(Debug, Clone, PartialEq)]
pub struct Summary {
    pub(crate) form: Form,
    pub(crate) means: Vec<f64>,
    pub(crate) moments: Vec<Moments>,
    /// (bubble, class, mass), ascending.
    pub(crate) classes: Vec<(u32, i32, f64)>,
    pub(crate) n_rows: u64,
    pub(crate) n_missing: u64,
}

/// Weighted sums over the rows of one bubble.
#[derive(Debug, Clone, Copy, PartialEq, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Moments {
    pub mass: f64,
    /// Of the squared distances to the mean.
    pub squares: f64,
    /// Of the share of each row that has not faded. `mass² / kept` is the effective number of rows.
    pub kept: f64,
}

impl Moments {
    /// The root of the mean squared distance between two of the rows.
    pub fn extent(&self) -> f64 {
        let count = (self.mass * (self.mass / self.kept)).clamp(2.0, 1e17);
        (2.0 * self.squares / self.mass * (count / (count - 1.0))).sqrt()
    }

    /// Takes in another bubble, and moves `mean` to that of both.
    #[inline]
    pub fn absorb(&mut self, mean: &mut [f64], other: &Self, other_mean: &[f64]) {
        if self.mass == 0.0 {
            *self = *other;
            return mean.copy_from_slice(other_mean);
        }
        let (share, mut apart) = (other.mass / (self.mass + other.mass), 0.0);
        for (value, other) in mean.iter_mut().zip(other_mean) {
            let step = other - *value;
            (*value, apart) = (*value + step * share, apart + step * step);
        }
        self.squares = (self.squares + other.squares + apart * self.mass * share).min(1e300);
        (self.mass, self.kept) = (self.mass + other.mass, self.kept + other.kept);
    }
}

impl Summary {
    /// Summarises rows in at most `n_bubbles`, in two passes. If there are no more distinct rows than that,
    /// each is a bubble of its own.
    pub fn of(
        data: &Data,
        labels: Option<&Labels>,
        n_bubbles: usize,
        metric: Metric,
        monitor: &Monitor,
    ) -> Result<Self> {
        labels.map_or(Ok(()), |labels| check_labels(labels, data.n_rows()))?;
        let form = Form::new(n_bubbles, metric)?;
        let mut survey = Survey::of_size(form, form.n_seeds_for(data.n_rows() as u64));
        survey.add(data, monitor)?;
        let mut tally = survey.tally(monitor)?;
        tally.add(data, labels, monitor)?;
        tally.summary(monitor)
    }

    /// The summary of the rows of both, in no more bubbles than this one may have.
    pub fn merged(&self, other: &Self, monitor: &Monitor) -> Result<Self> {
        let mut both = Self { form: self.form.joined(other.form)?, ..self.clone() };
        both.append(other);
        both.shrunk(monitor)
    }

    /// The number of bubbles.
    pub fn len(&self) -> usize {
        self.moments.len()
    }

    /// Whether there are no bubbles, which is never so for a finished summary.
    pub fn is_empty(&self) -> bool {
        self.moments.is_empty()
    }

    /// The number of rows that were given, including those that take no part.
    pub fn n_rows(&self) -> u64 {
        self.n_rows
    }

    /// The number of rows that take no part because of a missing or infinite value, or for lack of a direction.
    pub fn n_missing(&self) -> u64 {
        self.n_missing
    }

    /// The number of columns of the rows.
    pub fn n_columns(&self) -> usize {
        self.form.dim
    }

    /// The number, or the total weight, of the rows in all bubbles.
    pub fn mass(&self) -> f64 {
        self.moments.iter().map(|moments| moments.mass).sum()
    }

    /// The mean mass of a bubble, but at least 1. Nothing smaller can be told apart.
    pub(crate) fn resolution(&self) -> f64 {
        (self.mass() / self.len() as f64).clamp(1.0, 1e12)
    }

    /// The mean of each bubble, one after the other. Under cosine it is the mean of unit rows.
    pub fn means(&self) -> &[f64] {
        &self.means
    }

    /// The number, or the total weight, of the rows in each bubble.
    pub fn masses(&self) -> Vec<f64> {
        self.moments.iter().map(|moments| moments.mass).collect()
    }

    /// For each bubble, the root of the mean squared Euclidean distance between two of its rows.
    pub fn extents(&self) -> Vec<f64> {
        self.moments.iter().map(Moments::extent).collect()
    }

    /// The labelled rows as (bubble, class, mass), ascending.
    pub fn class_counts(&self) -> &[(u32, i32, f64)] {
        &self.classes
    }

    pub(crate) fn empty(form: Form) -> Self {
        Self { form, means: Vec::new(), moments: Vec::new(), classes: Vec::new(), n_rows: 0, n_missing: 0 }
    }

    #[inline]
    pub(crate) fn mean(&self, bubble: usize) -> &[f64] {
        &self.means[bubble * self.form.dim..][..self.form.dim]
    }

    pub(crate) fn append(&mut self, other: &Self) {
        let first = self.len() as u32;
        self.classes.extend(other.classes.iter().map(|&(bubble, class, mass)| (first + bubble, class, mass)));
        self.means.extend(&other.means);
        self.moments.extend(&other.moments);
        self.n_rows = self.n_rows.saturating_add(other.n_rows);
        self.n_missing = self.n_missing.saturating_add(other.n_missing);
    }

    /// Merges the bubbles of each group, and drops those of group `NONE`.
    pub(crate) fn regrouped(&self, group_of: &[u32], count: usize) -> Self {
        let dim = self.form.dim;
        let (mut means, mut moments) = (vec![0.0; count * dim], vec![Moments::default(); count]);
        for (bubble, &group) in group_of.iter().enumerate().filter(|entry| *entry.1 != NONE) {
            let mean = &mut means[group as usize * dim..][..dim];
            moments[group as usize].absorb(mean, &self.moments[bubble], self.mean(bubble));
        }
        let moved =
            self.classes.iter().map(|&(bubble, class, mass)| (group_of[bubble as usize], class, mass));
        let mut classes: Vec<_> = moved.filter(|entry| entry.0 != NONE && entry.2 > 0.0).collect();
        classes.sort_by_key(|entry| (entry.0, entry.1));
        classes.dedup_by(|later, first| {
            ((later.0, later.1) == (first.0, first.1)).then(|| first.2 += later.2).is_some()
        });
        Self { means, moments, classes, ..*self }
    }

    /// The bubbles that `keep` accepts.
    pub(crate) fn filtered(&self, keep: impl Fn(usize, &Moments) -> bool) -> Self {
        let mut count = 0;
        let number = |(bubble, moments)| {
            let kept = keep(bubble, moments);
            count += u32::from(kept);
            if kept { count - 1 } else { NONE }
        };
        let group_of: Vec<u32> = self.moments.iter().enumerate().map(number).collect();
        self.regrouped(&group_of, count as usize)
    }
}

/// The items of a space of seeds or means, one after the other.
pub(crate) fn coordinates(space: &Space) -> &[f64] {
    match &*space.points {
        Points::Vectors(vectors) => match vectors.values() {
            Values::F64(values) => values,
            _ => unreachable!("seeds and means are held in f64"),
        },
        _ => unreachable!("seeds and means are vectors"),
    }
}
