//! The columns that set a cluster apart from all the other rows, in their own units.

use std::fmt;

use rayon::prelude::*;
use tepui::data::Values;
use tepui::job::Kind;
use tepui_io::format_date;

/// Cohen's medium effect, for means (his d) and for shares (his h) alike.
const LEAST_EFFECT: f64 = 0.5;
/// An effect must be so many standard errors from none, or small clusters would be described by chance.
const LEAST_ERRORS: f64 = 3.0;
/// Cohen's h is large near 0 and 1, where 100% against 90% tells a reader little.
const LEAST_SHARE_GAP: f64 = 0.2;
const MOST: usize = 5;
const RUN_ROWS: usize = 1 << 14;
const DAY: f64 = 86_400.0;

/// Columns of measurements, categories and dates, as [`Kind`] says they are coded.
#[derive(Clone, Copy)]
pub struct Columns<'a> {
    /// The name of each.
    pub names: &'a [String],
    /// The kind of each.
    pub kinds: &'a [Kind],
    /// Row by row, with NaN for missing ones.
    pub values: Values<'a>,
}

/// How a cluster differs from all the other rows in one column. It prints as `tenure 58 against 32`, or as
/// `Contract Two year 91% against 24%`.
#[derive(Clone, Debug, PartialEq)]
pub struct Contrast {
    /// The column's name.
    pub column: String,
    /// The category that the cluster has most in excess, if the column has categories.
    pub category: Option<String>,
    /// The cluster's mean, or its share of that category.
    pub inside: f64,
    /// The same for the other rows.
    pub outside: f64,
    /// The size of the difference: in standard deviations of the whole column, or Cohen's h for shares.
    pub effect: f64,
    is_date: bool,
}

/// For each column its weight, and then either the sums of its values and their squares, or each category's weight.
#[derive(Clone)]
struct Sums(Vec<f64>);

/// The sums over all the rows, from which each cluster's are taken away to give the rest.
pub(crate) struct Background<'a> {
    columns: Columns<'a>,
    weights: Option<&'a [f64]>,
    /// Where each column's sums start, and where the last end.
    starts: Vec<usize>,
    /// A value of each column, which is subtracted so that an offset costs no digits.
    origins: Vec<f64>,
    all: Sums,
}

impl<'a> Background<'a> {
    pub fn new(columns: Columns<'a>, weights: Option<&'a [f64]>, n_rows: usize) -> Self {
        let width = |kind: &Kind| if let Kind::Category(names) = kind { names.len() + 2 } else { 3 };
        let mut starts = vec![0];
        columns.kinds.iter().for_each(|kind| starts.push(starts[starts.len() - 1] + width(kind)));
        let first = |column| (0..n_rows).map(|row| columns.at(row, column)).find(|value| value.is_finite());
        let origins = (0..columns.kinds.len()).map(|column| first(column).unwrap_or(0.0)).collect();
        let mut own = Self { columns, weights, starts, origins, all: Sums(Vec::new()) };
        own.all = own.sums(n_rows, |at| at);
        own
    }

    /// The sums over `count` rows. They are added in fixed runs, so that the result does not depend on the threads.
    fn sums(&self, count: usize, row_at: impl Fn(usize) -> usize + Sync) -> Sums {
        let none = || Sums(vec![0.0; self.starts[self.starts.len() - 1]]);
        let of_run = |run: usize| {
            let mut sums = none();
            (run * RUN_ROWS..count.min((run + 1) * RUN_ROWS)).for_each(|at| self.add(row_at(at), &mut sums));
            sums
        };
        let runs: Vec<Sums> = (0..count.div_ceil(RUN_ROWS)).into_par_iter().map(of_run).collect();
        let add = |mut total: Sums, run: Sums| {
            total.0.iter_mut().zip(run.0).for_each(|(total, part)| *total += part);
            total
        };
        runs.into_iter().reduce(add).unwrap_or_else(none)
    }

    fn add(&self, row: usize, sums: &mut Sums) {
        let weight = self.weights.map_or(1.0, |weights| weights[row]);
        for (column, kind) in self.columns.kinds.iter().enumerate() {
            let (value, own) = (self.columns.at(row, column), &mut sums.0[self.starts[column]..]);
            if !value.is_finite() {
                continue;
            }
            own[0] += weight;
            if let Kind::Category(names) = kind {
                own[1 + (value as usize).min(names.len())] += weight;
            } else {
                let value = value - self.origins[column];
                own[1] += weight * value;
                own[2] += weight * value * value;
            }
        }
    }

    /// Up to five contrasts of these rows with the rest, largest first.
    pub fn contrasts(&self, rows: &[u32]) -> Vec<Contrast> {
        self.against(rows, &self.all)
    }

    /// For each of several clusters, its contrasts with only the others of them.
    pub fn contrasts_among(&self, clusters: &[&[u32]]) -> Vec<Vec<Contrast>> {
        let rows = clusters.concat();
        let all = self.sums(rows.len(), |at| rows[at] as usize);
        clusters.iter().map(|rows| self.against(rows, &all)).collect()
    }

    fn against(&self, rows: &[u32], all: &Sums) -> Vec<Contrast> {
        let own = self.sums(rows.len(), |at| rows[at] as usize);
        let mut found = Vec::from_iter((0..self.columns.kinds.len()).filter_map(|column| {
            let span = self.starts[column]..self.starts[column + 1];
            self.contrast(column, &own.0[span.clone()], &all.0[span], rows.len() as f64)
        }));
        // Duplicate columns have equal effects. Rounding to f32 keeps the order of summation from breaking that tie.
        found.sort_by(|a, b| (b.effect as f32).total_cmp(&(a.effect as f32)));
        // Such a repeat says nothing new.
        found.dedup_by_key(|contrast| [contrast.inside, contrast.outside].map(|value| value as f32));
        found.truncate(MOST);
        found
    }

    fn contrast(&self, column: usize, own: &[f64], all: &[f64], n_rows: f64) -> Option<Contrast> {
        let rest = all[0] - own[0];
        if own[0] <= 0.0 || rest <= 1e-9 * all[0] {
            return None;
        }
        let means = |sum: usize| [own[sum] / own[0], (all[sum] - own[sum]) / rest];
        let kind = &self.columns.kinds[column];
        let (category, [inside, outside], effect) = if let Kind::Category(names) = kind {
            let arc = |share: f64| 2.0 * libm::asin(share.clamp(0.0, 1.0).sqrt());
            let excess = |code: usize| (code, arc(means(1 + code)[0]) - arc(means(1 + code)[1]));
            let present =
                (0..names.len()).filter(|&code| means(1 + code)[0] - means(1 + code)[1] >= LEAST_SHARE_GAP);
            let (code, effect) = present.map(excess).max_by(|a, b| a.1.total_cmp(&b.1))?;
            (Some(&names[code]), means(1 + code), effect)
        } else {
            let (variance, [inside, outside]) = (all[2] / all[0] - (all[1] / all[0]).powi(2), means(1));
            let effect = if variance > 0.0 { (inside - outside).abs() / variance.sqrt() } else { 0.0 };
            (None, [inside, outside].map(|mean| mean + self.origins[column]), effect)
        };
        // The effect in standard errors, which the smaller of the two sets of rows dominates.
        let errors = effect * (n_rows * (rest / own[0]).min(1.0)).sqrt();
        (effect >= LEAST_EFFECT && errors >= LEAST_ERRORS).then(|| Contrast {
            column: self.columns.names[column].clone(),
            category: category.cloned(),
            inside,
            outside,
            effect,
            is_date: matches!(kind, Kind::Date { .. }),
        })
    }
}

impl Columns<'_> {
    #[inline]
    fn at(&self, row: usize, column: usize) -> f64 {
        self.values.at(row * self.kinds.len() + column)
    }
}

impl Contrast {
    /// A few words for a cluster's name, such as `high tenure`.
    pub(crate) fn label(&self) -> String {
        let [high, low] = if self.is_date { ["late", "early"] } else { ["high", "low"] };
        match &self.category {
            Some(category) => format!("{} {category}", self.column),
            None => format!("{} {}", if self.inside > self.outside { high } else { low }, self.column),
        }
    }
}

impl fmt::Display for Contrast {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { column, inside, outside, .. } = self;
        let gap = (inside - outside).abs();
        let [inside, outside] = [*inside, *outside].map(|value| match self.category {
            Some(_) => format!("{:.0}%", 100.0 * value.max(0.0)),
            None if self.is_date => format_date(value, gap < 2.0 * DAY),
            None => rounded(value, gap),
        });
        let category = self.category.as_ref().map_or_else(String::new, |category| format!(" {category}"));
        write!(f, "{column}{category} {inside} against {outside}")
    }
}

/// A value with the decimals that give two digits of `gap`.
pub(crate) fn rounded(value: f64, gap: f64) -> String {
    let decimals = (1.0 - libm::log10(gap).floor()).max(0.0);
    if decimals > 9.0 || value.abs() >= 1e15 {
        return format!("{value:.2e}");
    }
    let text = format!("{value:.*}", decimals as usize);
    if text.contains(|digit: char| ('1'..='9').contains(&digit)) { text } else { "0".into() }
}
