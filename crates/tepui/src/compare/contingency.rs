//! Scores that compare two labellings of the same rows. A negative label is noise, or "unknown".

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::Result;
use crate::error::refuse;
use crate::select::bcubed_terms;

/// How many rows have each pair of labels, and each label. All negative labels count as -1.
struct Contingency {
    cells: Vec<((i32, i32), f64)>,
    truths: BTreeMap<i32, f64>,
    guesses: BTreeMap<i32, f64>,
    total: f64,
}

impl Contingency {
    /// Counts the rows whose true label passes `counts`.
    fn new(truth: &[i32], guess: &[i32], counts: impl Fn(i32) -> bool) -> Result<Self> {
        if truth.len() != guess.len() {
            refuse!("the two labellings differ in length: {} and {}", truth.len(), guess.len());
        }
        let mut cells = FxHashMap::default();
        for (&truth, &guess) in truth.iter().zip(guess).filter(|row| counts(*row.0)) {
            *cells.entry((truth.max(-1), guess.max(-1))).or_insert(0.0) += 1.0;
        }
        let mut cells: Vec<_> = cells.into_iter().collect();
        cells.sort_unstable_by_key(|cell| cell.0);
        let (mut truths, mut guesses, mut total) = (BTreeMap::new(), BTreeMap::new(), 0.0);
        for &((truth, guess), count) in &cells {
            *truths.entry(truth).or_insert(0.0) += count;
            *guesses.entry(guess).or_insert(0.0) += count;
            total += count;
        }
        if total == 0.0 {
            refuse!("there are no labelled rows to score");
        }
        Ok(Self { cells, truths, guesses, total })
    }

    fn of_known(truth: &[i32], guess: &[i32]) -> Result<Self> {
        Self::new(truth, guess, |class| class >= 0)
    }

    fn correct(&self) -> impl Iterator<Item = (i32, f64)> {
        self.cells.iter().filter(|cell| cell.0.0 == cell.0.1).map(|cell| (cell.0.0, cell.1))
    }
}

/// The adjusted Rand index, with each noise row, on either side, as a cluster of its own.
pub fn adjusted_rand_index(truth: &[i32], clusters: &[i32]) -> Result<f64> {
    let table = Contingency::new(truth, clusters, |_| true)?;
    let pairs = |count: f64| count * (count - 1.0) / 2.0;
    let within = |sizes: &BTreeMap<i32, f64>| sizes.range(0..).map(|size| pairs(*size.1)).sum::<f64>();
    let shared: f64 =
        table.cells.iter().filter(|cell| cell.0.0.min(cell.0.1) >= 0).map(|cell| pairs(cell.1)).sum();
    let (left, right) = (within(&table.truths), within(&table.guesses));
    if shared == left && shared == right {
        return Ok(1.0);
    }
    let chance = left * right / pairs(table.total);
    Ok((shared - chance) / ((left + right) / 2.0 - chance))
}

/// The means over the rows of their BCubed scores.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BCubed {
    /// The share of a row's cluster that has its class.
    pub precision: f64,
    /// The share of a row's class that is in its cluster.
    pub recall: f64,
    /// The harmonic mean of the two, taken row by row.
    pub f: f64,
}

/// BCubed over the rows whose class is known, with each noise row as a cluster of its own.
pub fn bcubed(classes: &[i32], clusters: &[i32]) -> Result<BCubed> {
    let (table, mut sums) = (Contingency::of_known(classes, clusters)?, [0.0; 3]);
    for &((class, cluster), count) in &table.cells {
        let terms = match cluster {
            -1 => bcubed_terms(1.0, 1.0, table.truths[&class]).map(|term| term * count),
            _ => bcubed_terms(count, table.guesses[&cluster], table.truths[&class]),
        };
        sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
    }
    let [precision, recall, f] = sums.map(|sum| sum / table.total);
    Ok(BCubed { precision, recall, f })
}

/// The mean over the true classes of their F-measures. A row predicted as unknown counts as missed.
pub fn macro_f(classes: &[i32], predicted: &[i32]) -> Result<f64> {
    let table = Contingency::of_known(classes, predicted)?;
    let f = |(class, correct): (i32, f64)| 2.0 * correct / (table.truths[&class] + table.guesses[&class]);
    Ok(table.correct().map(f).sum::<f64>() / table.truths.len() as f64 + 0.0)
}

/// The share of predictions that are right, leaving out rows predicted as unknown; 0 if there are none.
pub fn micro_precision(classes: &[i32], predicted: &[i32]) -> Result<f64> {
    let table = Contingency::of_known(classes, predicted)?;
    let made: f64 = table.guesses.range(0..).map(|guess| guess.1).sum();
    Ok(table.correct().map(|correct| correct.1).sum::<f64>() / made.max(1.0) + 0.0)
}
