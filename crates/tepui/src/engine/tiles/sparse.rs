//! Estimates of the distances between sparse rows.

use rustc_hash::FxHashMap;

use super::BLOCK;
use super::direct::{Columns, Estimates, REORDERING};
use crate::data::{Norm, SparseForm, SparseRows};

/// An inverted index of the columns. A distance starts from what it would be if the two rows shared no
/// feature, and is corrected for each one that they do share.
pub(crate) struct SparseColumns<'a> {
    items: &'a SparseRows,
    /// For each feature, its range of `postings`, which are (column, value).
    features: FxHashMap<u32, (u32, u32)>,
    postings: Vec<(u32, f64)>,
    /// Each column's distance from the origin, and the largest of those.
    sizes: [f64; BLOCK],
    largest: f64,
}

fn size_of_row(rows: &SparseRows, id: u32) -> f64 {
    if rows.form == SparseForm::Unit {
        return 1.0;
    }
    rows.row(id as usize).fold(0.0, |total, (_, value)| rows.norm.add(total, value))
}

impl<'a> SparseColumns<'a> {
    pub fn new(items: &'a SparseRows, source: &SparseRows, ids: &[u32]) -> Self {
        let entries_of =
            |(column, &id): (u32, &u32)| source.row(id as usize).map(move |entry| (entry.0, column, entry.1));
        let mut entries: Vec<(u32, u32, f64)> = (0..).zip(ids).flat_map(entries_of).collect();
        entries.sort_unstable_by_key(|entry| entry.0);
        let mut features = FxHashMap::default();
        for (at, entry) in (0..).zip(&entries) {
            features.entry(entry.0).or_insert((at, at)).1 = at + 1;
        }
        let sizes = std::array::from_fn(|column| ids.get(column).map_or(0.0, |&id| size_of_row(source, id)));
        let postings = entries.into_iter().map(|entry| (entry.1, entry.2)).collect();
        Self { items, features, postings, sizes, largest: sizes.iter().copied().fold(0.0, f64::max) }
    }
}

impl Columns for SparseColumns<'_> {
    fn estimate(&self, ids: &[u32], estimates: &mut Estimates) {
        let norm = self.items.norm;
        for (&id, estimates) in ids.iter().zip(estimates) {
            let size = size_of_row(self.items, id);
            *estimates = self.sizes.map(|column_size| column_size + size);
            for (feature, x) in self.items.row(id as usize) {
                let Some(&(start, end)) = self.features.get(&feature) else { continue };
                for &(column, y) in &self.postings[start as usize..end as usize] {
                    estimates[column as usize % BLOCK] += match norm {
                        Norm::Squares => -2.0 * x * y,
                        norm => norm.add(0.0, x - y) - norm.add(0.0, x) - norm.add(0.0, y),
                    };
                }
            }
            if self.items.form == SparseForm::Sets {
                for (estimate, column_size) in estimates.iter_mut().zip(&self.sizes) {
                    *estimate = SparseRows::jaccard(*estimate, size + column_size);
                }
            }
        }
    }

    fn slack(&self, row: u32) -> f64 {
        REORDERING * (size_of_row(self.items, row) + self.largest)
    }
}
