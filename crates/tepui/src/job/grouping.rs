//! Doing the same work apart on each group of rows.

use rayon::prelude::*;

use super::estimator::Estimator;
use crate::data::{Data, Guidance, Values, with_values};
use crate::error::{refuse, require};
use crate::model::Grouped;
use crate::parallel::gather;
use crate::{Monitor, Result};

/// The rows of each group.
#[derive(Debug, Clone)]
pub struct Grouping {
    members: Vec<Vec<u32>>,
    n_rows: usize,
}

impl Grouping {
    /// From the group of each row. A row is in none unless its number is from 0 to below `n_groups`.
    pub fn new(groups: &[i32], n_groups: usize) -> Self {
        let mut members = vec![Vec::new(); n_groups];
        for (row, &group) in (0..).zip(groups) {
            members.get_mut(group as usize).into_iter().for_each(|rows| rows.push(row));
        }
        Self { members, n_rows: groups.len() }
    }

    /// For each group, its rows in ascending order.
    pub fn members(&self) -> &[Vec<u32>] {
        &self.members
    }

    /// Runs `work` on the number and the dense rows of each group, in parallel. A group without rows, or without
    /// weight, gives `None`.
    pub fn map<T: Send>(
        &self,
        data: &Data,
        monitor: &Monitor,
        work: impl Fn(usize, &Data, &Monitor) -> Result<Option<T>> + Sync,
    ) -> Result<Vec<Option<T>>> {
        let width = data.n_columns();
        if data.n_rows() != self.n_rows || data.stored().len() != self.n_rows * width {
            refuse!("groups need dense rows, and a group for each of them");
        }
        monitor.begin("groups", self.n_rows)?;
        let on_group = |(group, rows): (usize, &Vec<u32>)| {
            let weights = data.weights.map(|weights| gather(weights, 1, rows));
            if rows.is_empty() || weights.as_ref().is_some_and(|own| own.iter().all(|&weight| weight == 0.0))
            {
                return Ok(None);
            }
            let novelty = data.novelty.map(|novelty| gather(novelty, 1, rows));
            let result = with_values!(data.stored(), values => {
                let values = gather(values, width, rows);
                let mut own = Data::dense(Values::from(&values[..]), width)?;
                own.novelty = novelty.as_deref();
                own.max_novelty = data.max_novelty;
                own.measure = data.measure;
                let own = weights.as_ref().map_or(Ok(own.clone()), |weights| own.weighted(weights))?;
                work(group, &own, &monitor.quiet())
            })?;
            monitor.advance(rows.len()).map(|()| result)
        };
        self.members.par_iter().enumerate().map(on_group).collect()
    }

    /// A value for every row, from those of each group's rows. The other rows get `absent`.
    pub fn scatter<T: Clone>(
        &self,
        groups: impl IntoIterator<Item: IntoIterator<Item = T>>,
        absent: T,
    ) -> Vec<T> {
        let mut all = vec![absent; self.n_rows];
        for (rows, values) in self.members.iter().zip(groups) {
            rows.iter().zip(values).for_each(|(&row, value)| all[row as usize] = value);
        }
        all
    }
}

impl Estimator {
    /// Fits each group as if it were the whole table. A group that cannot be fitted, for its lack of usable rows or of
    /// labels, gets no model, unless no group can.
    pub fn fit_groups(
        &self,
        data: &Data,
        grouping: &Grouping,
        guidance: Guidance,
        monitor: &Monitor,
    ) -> Result<Grouped> {
        self.check()?;
        guidance.check(data.n_rows())?;
        require!(
            guidance.constraints.is_none(),
            "by",
            "does not go with pairs of rows, which may span two groups"
        );
        let precomputed = self.metric() == crate::data::Metric::Precomputed;
        require!(!precomputed, "by", "does not go with metric=precomputed");
        let fit = |group: usize, rows: &Data, monitor: &Monitor| {
            let labels = guidance.labels.map(|labels| gather(labels, 1, &grouping.members[group]));
            match self.fit_transformed(
                rows,
                Guidance { labels: labels.as_deref(), constraints: None },
                monitor,
            ) {
                Err(refusal @ (crate::Error::Data(_) | crate::Error::Constraints(_))) => {
                    Ok(Some(Err(refusal)))
                }
                fitted => fitted.map(|model| Some(Ok(model))),
            }
        };
        let fitted = grouping.map(data, monitor, fit)?;
        if !fitted.iter().flatten().any(Result::is_ok) {
            let first = fitted.into_iter().flatten().find_map(Result::err);
            return Err(first.unwrap_or_else(|| crate::Error::Data("no row is in a group".into())));
        }
        Ok(Grouped(fitted.into_iter().map(|model| model?.ok()).collect()))
    }
}
