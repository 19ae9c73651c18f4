//! What is said of single rows: how unusual each is, how doubtful its label, and which rows are nearest to it.

use std::iter::successors;

use serde::Serialize;
use tepui::Monitor;
use tepui::data::NONE;
use ts_rs::TS;

use crate::labelling::check_row;
use crate::packet::{F32s, I32s};
use crate::{Error, Explorer, Result};

const NEIGHBOURS: usize = 10;

#[derive(Serialize, TS)]
pub struct Outliers {
    /// NaN for a row that takes no part.
    pub scores: F32s,
    /// Whether they are not the default score, since a report's command asked for GLOSH.
    pub are_glosh: bool,
}

#[derive(Serialize, TS)]
pub struct Doubts {
    /// The chance that each row's label is wrong, or NaN.
    doubts: F32s,
    /// The likeliest class of each labelled row, or -1.
    likeliest: I32s,
    /// The names of those classes.
    names: Vec<String>,
}

/// The rows of each item, as linked lists.
pub struct Piles {
    first: Vec<u32>,
    next: Vec<u32>,
}

impl Piles {
    fn of(items: &[u32], n_items: usize) -> Self {
        let (mut first, mut next) = (vec![NONE; n_items], vec![NONE; items.len()]);
        for (row, &item) in items.iter().enumerate().rev().filter(|row| *row.1 != NONE) {
            next[row] = std::mem::replace(&mut first[item as usize], row as u32);
        }
        Self { first, next }
    }

    fn rows(&self, item: u32) -> impl Iterator<Item = u32> {
        let present = |row: u32| (row != NONE).then_some(row);
        successors(present(self.first[item as usize]), move |&row| present(self.next[row as usize]))
    }
}

impl Explorer {
    pub(crate) fn outliers(&self, monitor: &Monitor) -> Result<Outliers> {
        let scores = match (self.scores.get(), &self.scorer) {
            (Some(scores), _) => scores,
            (None, Some(scorer)) => {
                let scores = F32s::narrowed(&scorer(monitor)?).0;
                self.scores.get_or_init(|| scores)
            }
            (None, None) => return Err(Error::Refused("these rows have no outlier scores".to_owned())),
        };
        Ok(Outliers { scores: F32s(scores.clone()), are_glosh: false })
    }

    pub(crate) fn doubts(&self, monitor: &Monitor) -> Result<Doubts> {
        let known = self.known();
        let audit = self.graph.audit(&known.labels, monitor)?;
        let names = super::classes::names_of(&known.classes);
        Ok(Doubts { doubts: F32s::narrowed(&audit.doubts), likeliest: I32s(audit.suggested), names })
    }

    /// The rows nearest to one, its equals first. A row that takes no part has none.
    pub(crate) fn neighbours(&self, row: usize, monitor: &Monitor) -> Result<Vec<u32>> {
        check_row(row, self.graph.n_rows())?;
        let items = self.graph.item_of_row();
        if items[row] == NONE {
            return Ok(Vec::new());
        }
        let lists = self.graph.lists(NEIGHBOURS, monitor)?;
        let piles = self.piles.get_or_init(|| Piles::of(items, self.graph.n_items()));
        let nearest = [items[row]].into_iter().chain(lists.of(items[row] as usize).iter().copied());
        let rows = nearest.flat_map(|item| piles.rows(item));
        Ok(rows.filter(|&other| other as usize != row).take(NEIGHBOURS).collect())
    }
}
