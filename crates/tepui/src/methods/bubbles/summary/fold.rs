//! One pass: folding a block of new rows into a summary, while old rows fade.

use super::batch::Batch;
use super::result::{Moments, Summary};
use super::survey::Survey;
use super::tally::Tally;
use crate::arithmetic::exp2;
use crate::data::{Data, Metric};
use crate::{Monitor, Result};

/// A bubble is forgotten once its rows have faded to this share, and weigh less than this share of a row.
const FORGOTTEN: f64 = 0.01;

/// A block gets its share of the seeds by mass, but at least this, so that an old stream still sees what is new.
const LEAST_SHARE: f64 = 0.1;

/// Rows that wait to be folded in, oldest first. Under cosine they have unit length.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct RowBuffer {
    pub values: Vec<f64>,
    pub weights: Vec<f64>,
    pub classes: Vec<i32>,
}

impl RowBuffer {
    pub fn len(&self) -> usize {
        self.weights.len()
    }

    pub fn push(&mut self, batch: &Batch, row: usize, class: i32) {
        batch.copy_row(row, &mut self.values);
        self.weights.push(batch.weight(row));
        self.classes.push(class);
    }

    pub fn followed_by(mut self, later: &Self) -> Self {
        self.values.extend(&later.values);
        self.weights.extend(&later.weights);
        self.classes.extend(&later.classes);
        self
    }
}

impl Summary {
    /// The summary after more rows, each of which ages all before it. Rows join the nearest bubble, or the
    /// nearest of a sample of themselves, so that a new group gets bubbles of its own.
    pub(crate) fn folded(
        &self,
        block: &RowBuffer,
        half_life: Option<f64>,
        monitor: &Monitor,
    ) -> Result<Self> {
        if block.len() == 0 {
            return Ok(self.clone());
        }
        let left_after = |rows: usize| half_life.map_or(1.0, |half_life| exp2(-(rows as f64) / half_life));
        let fade = |row: usize| left_after(block.len() - 1 - row);
        let mut all = self.faded(left_after(block.len()));
        let data = Data::dense(&block.values[..], self.form.dim)?;
        let batch = Batch { weights: Some(&block.weights), ..Batch::read(&data, Metric::Euclidean)? };

        let new_mass: f64 = (0..block.len()).map(|row| block.weights[row] * fade(row)).sum();
        let share = (new_mass / (new_mass + all.mass())).max(LEAST_SHARE);
        let mut survey = Survey::of_size(self.form, (share * self.form.n_seeds() as f64).ceil() as usize);
        survey.take(&batch);
        let (mut tally, seed_of) =
            Tally::around(self.form, &[&all.means[..], &survey.values].concat(), monitor)?;
        tally.take(&batch, Some(&block.classes), &fade, monitor)?;

        let (new, mut group_of) = (tally.bubbles(), seed_of[..all.len()].to_vec());
        let count = new.len();
        group_of.extend(0..count as u32);
        all.append(&Self { n_rows: 0, ..new });
        let remembered =
            |_, bubble: &Moments| bubble.mass >= FORGOTTEN || bubble.kept >= FORGOTTEN * bubble.mass;
        all.regrouped(&group_of, count).filtered(remembered).shrunk(monitor)
    }

    fn faded(&self, share: f64) -> Self {
        let mut faded = self.clone();
        for Moments { mass, squares, kept } in &mut faded.moments {
            (*mass, *squares, *kept) = (*mass * share, *squares * share, *kept * share * share);
        }
        faded.classes.iter_mut().for_each(|entry| entry.2 *= share);
        faded
    }
}
