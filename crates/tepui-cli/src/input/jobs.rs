//! Running the core on a table's rows, with its complaints put in terms of the file.

use tepui::{Data, Metric, Monitor};

use super::Input;
use crate::{Failure, Result};

impl Input<'_> {
    /// Runs a job on the rows and their weights.
    pub fn compute<T: Send>(
        &self,
        job: impl FnOnce(&Data, &Monitor) -> tepui::Result<T> + Send,
    ) -> Result<T> {
        self.run(0, self.weights.as_deref(), job)
    }

    /// Runs a job that weights do not matter to.
    pub fn apply<T: Send>(&self, job: impl FnOnce(&Data, &Monitor) -> tepui::Result<T> + Send) -> Result<T> {
        self.run(0, None, job)
    }

    /// Runs a job that learns from a batch. A batch whose weights are all zero is passed over, where a whole table
    /// would be refused.
    pub fn learn(&self, job: impl FnOnce(&Data, &Monitor) -> tepui::Result<()> + Send) -> Result<()> {
        self.learn_from(0, job)
    }

    /// The same for the rows from `first` on.
    pub fn learn_from(
        &self,
        first: usize,
        job: impl FnOnce(&Data, &Monitor) -> tepui::Result<()> + Send,
    ) -> Result<()> {
        match self.weights.as_ref().map(|weights| &weights[first..]) {
            Some(weights) if weights.iter().all(|&weight| weight == 0.0) => Ok(()),
            weights => self.run(first, weights, job),
        }
    }

    fn run<T: Send>(
        &self,
        first: usize,
        weights: Option<&[f64]>,
        job: impl FnOnce(&Data, &Monitor) -> tepui::Result<T> + Send,
    ) -> Result<T> {
        let later = (first > 0).then(|| self.numbers(first..self.table.row_count()));
        let result = self.recipe.session.watched(|monitor| {
            let data = match (&later, self.metric) {
                (Some(later), _) => Data::dense(&later[..], self.n_columns)?,
                // The graph keeps a matrix of distances, and needs no copy of one that it can share.
                (None, Metric::Precomputed) => Data::shared(self.values.clone(), self.n_columns)?,
                (None, _) => Data::dense(self.values.values(), self.n_columns)?,
            };
            let data =
                self.novelty.iter().try_fold(data, |data, novelty| data.with_novelty(&novelty[first..]))?;
            match weights {
                Some(weights) => job(&data.weighted(weights)?, monitor),
                None => job(&data, monitor),
            }
        });
        result.map_err(|error| match (error, &self.pairs) {
            (tepui::Error::Constraints(message), Some(pairs)) => Failure::in_file(&pairs.path, message),
            (tepui::Error::Data(message), _) => {
                Failure::of_rows(self.path())(tepui::Error::Data(self.with_place(&message, first)))
            }
            (error, _) => Failure::of_rows(self.path())(error),
        })
    }

    /// Turns the core's `row 7`, counted from `first`, into its place in the file.
    fn with_place(&self, message: &str, first: usize) -> String {
        let placed = message.split_once("row ").and_then(|(before, rest)| {
            let (number, after) = rest.split_once(' ')?;
            let row = number.parse::<usize>().ok().filter(|&row| row < self.table.row_count() - first)?;
            Some(format!("{before}{} {after}", self.table.place(first + row)))
        });
        placed.unwrap_or_else(|| message.to_owned())
    }
}
