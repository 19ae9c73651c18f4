//! A coarse sieve that hands a tile to a finer one where it lets too much through.
//!
//! A code's error grows with the row's distance from the centre of all rows. So int8 can tell tight
//! clusters apart but not the rows within one, and which tiles need more shows only tile by tile.

use std::cell::OnceCell;

use super::{Hit, Panel, Separation, Sieve};
use crate::neighbours::Queries;
use crate::{Monitor, Result};

/// A tile is done again if more than one pair in this many gets through.
const CROWDED: usize = 32;
/// This many rows are tried first, so that a crowded tile is seldom done twice.
const TRIAL: usize = 6;

#[derive(Debug)]
pub(crate) struct Tiered {
    pub coarse: Box<dyn Sieve>,
    pub fine: Box<dyn Sieve>,
}

impl Sieve for Tiered {
    fn name(&self) -> &'static str {
        "mixed-precision tiles"
    }

    fn panel<'a>(&'a self, source: Queries<'a>, ids: &'a [u32]) -> Box<dyn Panel + 'a> {
        let coarse = self.coarse.panel(source, ids);
        Box::new(TieredPanel { sieve: self, source, ids, coarse, fine: OnceCell::new() })
    }

    fn separation(&self, blocks: &[&[u32]], monitor: &Monitor) -> Result<Option<Separation>> {
        match self.fine.separation(blocks, monitor)? {
            None => self.coarse.separation(blocks, monitor),
            fine => Ok(fine),
        }
    }
}

struct TieredPanel<'a> {
    sieve: &'a Tiered,
    source: Queries<'a>,
    ids: &'a [u32],
    coarse: Box<dyn Panel + 'a>,
    fine: OnceCell<Box<dyn Panel + 'a>>,
}

impl Panel for TieredPanel<'_> {
    fn sift(&self, rows: &[u32], row_limits: &[f64], column_limits: &[f64], hits: &mut Vec<Hit>) {
        let mut crowded = |count: usize| {
            self.coarse.sift(&rows[..count], &row_limits[..count], column_limits, hits);
            hits.len() * CROWDED > count * column_limits.len()
        };
        if (rows.len() > 4 * TRIAL && crowded(TRIAL)) || crowded(rows.len()) {
            let fine = self.fine.get_or_init(|| self.sieve.fine.panel(self.source, self.ids));
            fine.sift(rows, row_limits, column_limits, hits);
        }
    }
}
