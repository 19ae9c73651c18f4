//! The way back from items to the caller's rows.

use super::NONE;
use super::labels::{ClassCounts, Labels};
use super::points::{Points, plain_points};
use crate::Result;
use crate::parallel::{indices_where, tabulate};

#[derive(Debug, Clone)]
pub(crate) struct Rows {
    /// `NONE` for a row that takes no part.
    pub item_of_row: Vec<u32>,
    pub weights: Option<Vec<f64>>,
    /// The rows with a missing value.
    pub missing: Vec<u32>,
    /// The rows of weight 0, and their points. They get the results that new rows would.
    pub guests: Vec<u32>,
    pub guest_points: Points<'static>,
}

impl Rows {
    /// Rows of which none has a weight of 0.
    pub fn new(item_of_row: Vec<u32>, weights: Option<Vec<f64>>) -> Self {
        let missing = indices_where(item_of_row.len(), |row| item_of_row[row] == NONE);
        Self { item_of_row, weights, missing, guests: Vec::new(), guest_points: plain_points(Vec::new(), 1) }
    }

    pub fn len(&self) -> usize {
        self.item_of_row.len()
    }

    pub fn class_counts(&self, labels: &Labels) -> Result<ClassCounts> {
        ClassCounts::new(labels, &self.item_of_row, self.weights.as_deref())
    }

    /// A value for each row: its item's, its own if it is a guest, or else `missing`.
    pub fn spread<T: Copy + Send + Sync>(
        &self,
        of_item: impl Fn(usize) -> T + Sync + Send,
        of_guest: impl Fn(usize) -> T,
        missing: T,
    ) -> Vec<T> {
        self.spread_by_row(|_, item| of_item(item), of_guest, missing)
    }

    /// The same, where the rows of one item may differ: `of_member` takes the row and its item.
    pub fn spread_by_row<T: Copy + Send + Sync>(
        &self,
        of_member: impl Fn(usize, usize) -> T + Sync + Send,
        of_guest: impl Fn(usize) -> T,
        missing: T,
    ) -> Vec<T> {
        let mut values = tabulate(self.len(), |row| match self.item_of_row[row] {
            NONE => missing,
            item => of_member(row, item as usize),
        });
        self.guests.iter().enumerate().for_each(|(guest, &row)| values[row as usize] = of_guest(guest));
        values
    }

    /// The first row of each item; `NONE` for an item that has no row.
    pub fn first_rows(&self, n_items: usize) -> Vec<u32> {
        let mut first = vec![NONE; n_items];
        for (row, &item) in self.item_of_row.iter().enumerate().rev().filter(|row| *row.1 != NONE) {
            first[item as usize] = row as u32;
        }
        first
    }
}
