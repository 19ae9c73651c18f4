//! The tile engine, for many dimensions and for all that is not a vector.
//!
//! A [`Sieve`] compares rows with a block of columns in cheap arithmetic, and reports the pairs that it
//! cannot prove to be beyond a limit. Only those get a canonical distance. The first pass, in `nearest`, finds the
//! neighbour lists; the second, in `second_pass`, completes the tree.

mod axis;
mod blocks;
mod codes;
mod direct;
mod dot;
mod floors;
mod in_parts;
pub(super) mod kernels;
mod nearest;
mod second_pass;
mod separation;
mod sparse;
mod tiered;

pub(crate) use blocks::compact_blocks;
pub(crate) use codes::{CodeStats, Frame, Precision, encode, residual};
pub(crate) use direct::DirectSieve;
pub(crate) use dot::{MARGIN, code_radius, vectors};
pub(crate) use floors::Floors;
pub(crate) use in_parts::{chain, dendrogram_order, shortcuts};
pub(crate) use nearest::{Neighbour, fill_lists, neighbours_across};
pub(crate) use second_pass::second_pass;
pub(crate) use tiered::Tiered;

use self::floors::TileFloors;
use self::separation::Separation;
use super::search::Queries;
use crate::{Monitor, Result};

/// The most columns in a panel.
pub(crate) const BLOCK: usize = 256;

/// A pair that a sieve lets through, with proven bounds on its plain reduced distance.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Hit {
    pub row: u32,
    pub column: u32,
    pub lower: f64,
    pub upper: f64,
}

pub(crate) trait Sieve: Send + Sync + std::fmt::Debug {
    fn name(&self) -> &'static str;

    /// Lays out up to [`BLOCK`] points as columns.
    fn panel<'a>(&'a self, source: Queries<'a>, ids: &'a [u32]) -> Box<dyn Panel + 'a>;

    /// Lower bounds on the distances between blocks of items, where the sieve can give any.
    fn separation(&self, _blocks: &[&[u32]], _monitor: &Monitor) -> Result<Separation> {
        Ok(Separation::default())
    }

    /// This sieve, if it is the kind that a GPU can stand in for.
    fn tiered(&self) -> Option<&Tiered> {
        None
    }
}

pub(crate) trait Panel {
    /// Replaces `hits` by pairs that include all within the larger of their row's and their column's limit.
    /// Hits give places in `rows` and in the panel, not items.
    fn sift(&self, rows: &[u32], row_limits: &[f64], column_limits: &[f64], hits: &mut Vec<Hit>);

    /// The same, and also returns floors for the tile's rows and columns. Only a [`Tiered`] sieve has any above 0.
    fn sift_with_floors(
        &self,
        rows: &[u32],
        row_limits: &[f64],
        column_limits: &[f64],
        hits: &mut Vec<Hit>,
    ) -> TileFloors {
        self.sift(rows, row_limits, column_limits, hits);
        TileFloors::new(0.0)
    }
}

/// Sifts `rows` against the columns' limits alone, which `update` may lower from hit to hit. Hits give
/// their row as an item.
fn sift_one_way(
    panel: &dyn Panel,
    mut rows: &[u32],
    limits: &mut [f64],
    monitor: &Monitor,
    mut update: impl FnMut(usize, Hit) -> f64,
) -> Result<()> {
    // Limits fall fastest at the start, so that is where they are passed on most often.
    let (mut step, mut hits) = (24, Vec::new());
    while !rows.is_empty() {
        let now;
        (now, rows) = rows.split_at(step.min(rows.len()));
        panel.sift(now, &[0.0; BLOCK][..now.len()], limits, &mut hits);
        for hit in &hits {
            let column = hit.column as usize;
            if hit.lower <= limits[column] {
                limits[column] = update(column, Hit { row: now[hit.row as usize], ..*hit });
            }
        }
        monitor.check()?;
        step = (step + 24).min(240);
    }
    Ok(())
}

/// The tile engine's side of the general search: `ids` against all `n_items`.
pub(crate) fn scan(
    sieve: &dyn Sieve,
    n_items: usize,
    source: Queries,
    ids: &[u32],
    limits: &mut [f64],
    monitor: &Monitor,
    update: &mut dyn FnMut(usize, Hit) -> f64,
) -> Result<()> {
    let items: Vec<u32> = (0..n_items as u32).collect();
    sift_one_way(&*sieve.panel(source, ids), &items, limits, monitor, update)
}
