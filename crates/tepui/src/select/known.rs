//! Guidance in terms of items.

use super::scores::Known;
use crate::Result;
use crate::data::{Constraints, Guidance, NONE, Rows};
use crate::graph::DensityGraph;

impl Guidance<'_> {
    /// The labels and pairs by item. Whatever concerns a row that takes no part is passed over.
    pub(crate) fn by_item(&self, rows: &Rows) -> Result<Known> {
        self.check(rows.len())?;
        let counts = self.labels.map(|labels| rows.class_counts(labels)).transpose()?.unwrap_or_default();
        let distinct = self.constraints.map(Constraints::distinct).unwrap_or_default();
        let [must_link, cannot_link] = [distinct.must_link, distinct.cannot_link].map(|pairs| {
            let items = pairs.into_iter().map(|(a, b)| (rows.item_of_row[a], rows.item_of_row[b]));
            let mut items =
                Vec::from_iter(items.map(|(a, b)| (a.min(b), a.max(b))).filter(|pair| pair.1 != NONE));
            // The order of the rows must not decide that of any sum.
            items.sort_unstable();
            items
        });
        Ok(Known { counts, must_link, cannot_link })
    }
}

impl DensityGraph {
    /// What is known about the items: from the guidance, or else from the labels that came with the items.
    pub(crate) fn known(&self, guidance: Guidance) -> Result<Known> {
        let mut known = guidance.by_item(self.rows())?;
        if guidance.labels.is_none() {
            known.counts = self.source().class_counts()?.unwrap_or_default();
        }
        Ok(known)
    }
}
