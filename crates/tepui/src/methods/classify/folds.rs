//! Cross-validation on the one graph: each fold's labels are hidden in turn, and the rest predict them.

use rayon::prelude::*;

use super::columns::{Columns, is_embedding};
use super::discriminant::{ClassMeans, Covariance, Discriminant};
use super::forest::{Bags, Forest};
use super::pool::{HeldOut, Opinions};
use crate::data::{ClassCounts, mix};
use crate::graph::Space;
use crate::{Monitor, Result};

pub(super) const FOLDS: usize = 5;

/// The labels of a space, dealt into folds, and the models that all folds share.
pub(super) struct Folds<'a> {
    space: &'a Space,
    counts: &'a ClassCounts,
    /// The (item, class) pairs of each fold that has any, ascending. A class's only label is in none.
    pub folds: Vec<Vec<(u32, u32)>>,
    bags: Bags,
    pub forest: Option<Forest>,
}

impl<'a> Folds<'a> {
    pub fn new(space: &'a Space, counts: &'a ClassCounts, n_folds: usize) -> Self {
        let mut labelled = counts.majorities();
        let bags = Bags::new(&labelled, counts.classes.len());
        labelled.sort_by_key(|&(item, class)| (class, mix(0, item.into())));
        let mut folds = vec![Vec::new(); n_folds];
        let spare = labelled.chunk_by(|a, b| a.1 == b.1).filter(|class| class.len() > 1).flatten();
        spare.enumerate().for_each(|(at, &label)| folds[at % n_folds].push(label));
        folds.retain(|fold| !fold.is_empty());
        folds.iter_mut().for_each(|fold| fold.sort_unstable());
        Self { space, counts, folds, bags, forest: None }
    }

    /// Grows the forest, if it could have any weight.
    pub fn with_forest(self, monitor: &Monitor) -> Result<Self> {
        // No one column of an embedding means anything, and a forest that no label can test would get no weight.
        if is_embedding(self.space) || self.counts.classes.len() < 2 || self.folds.is_empty() {
            return Ok(self);
        }
        Ok(Self { forest: Forest::new(self.space, &self.counts.majorities(), &self.bags, monitor)?, ..self })
    }

    /// The labels that are not in a fold.
    pub fn without(&self, fold: &[(u32, u32)]) -> ClassCounts {
        self.counts
            .renumbered(|item| fold.binary_search_by_key(&item, |label| label.0).is_err().then_some(item))
    }

    /// The opinions of a fold's items. `means` and `graph_shares(item)` must not know the item's label.
    pub fn opinions(
        &self,
        fold: &[(u32, u32)],
        means: Option<ClassMeans>,
        covariance: Option<&Covariance>,
        graph_shares: impl Fn(usize) -> Vec<f32> + Sync,
    ) -> Vec<HeldOut> {
        let discriminant = means.and_then(|means| Discriminant::new(self.space, &means, covariance));
        let columns = Columns::of(&self.space.points);
        let held_out = |&label: &(u32, u32)| {
            let (item, shares) = (label.0 as usize, graph_shares(label.0 as usize));
            let linear =
                discriminant.as_ref().zip(columns).map(|(model, columns)| model.shares(columns, item));
            let votes = self.forest.as_ref().zip(columns).map(|(forest, columns)| {
                forest.shares(columns, item, shares.len(), |tree| !self.bags.holds(tree, label))
            });
            let opinions = Opinions::new([shares, linear.unwrap_or_default(), votes.unwrap_or_default()]);
            HeldOut { item: label.0, class: label.1 as usize, opinions }
        };
        fold.par_iter().with_min_len(16).map(held_out).collect()
    }
}
