//! The tile engine's filter on a GPU.
//!
//! On the processor, tiles are filtered one at a time, against distance limits that may fall from tile to tile. A GPU
//! filters many thousands at once, against limits that are fixed for the call. Both only propose pairs, whose exact
//! distances are then taken on the processor, so the results are identical. Where too many pairs of a tile pass on the GPU,
//! the processor filters that tile itself.

mod launch;
mod pages;
mod records;

use self::launch::Loaded;
use super::search::Queries;
use super::tiles::{BLOCK, Hit, Precision, Sieve, Tiered, code_radius};
use crate::device::gpu::{SLOTS, Slot, TILES, Tile};
use crate::device::{Device, Held};
use crate::{Error, Monitor, Result};

use std::iter::StepBy;
use std::ops::Range;
use std::sync::MutexGuard;

use rayon::prelude::*;

const _: () = assert!(SLOTS == BLOCK);

/// Sending a row and receiving its hits costs about as much as comparing it with this many others.
const PAIRS_PER_ROW: f64 = 2000.0;
/// What the processors spend on a pair, over the cost of one product: two passes, with caches that they share.
const EFFORT: f64 = 3.0;

/// What a row wants of a tile, in reduced distances: the pairs within `radius * shrink`, or none if `radius` is
/// below `floor`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Limit {
    pub radius: f64,
    pub floor: f64,
    pub shrink: f64,
}

impl Limit {
    pub const NOTHING: Self = Self::within(-1.0);

    pub const fn within(radius: f64) -> Self {
        Self { radius, floor: 0.0, shrink: 1.0 }
    }
}

/// The rows, or the columns, of many tiles. Rows are always the space's own items.
pub(crate) struct Side<'a> {
    pub source: Queries<'a>,
    pub blocks: &'a [&'a [u32]],
    /// The limits of a block. When asked again they may have fallen.
    pub limits: &'a (dyn Fn(usize) -> Vec<Limit> + Sync),
}

/// The tiles between two sides, and where their hits go.
pub(crate) struct Tiles<'a> {
    pub rows: Side<'a>,
    pub columns: Side<'a>,
    /// For a block of rows and one of columns, the least radius of those rows.
    pub least_radius: &'a (dyn Fn(usize, usize) -> f64 + Sync),
    /// Takes the hits for their columns.
    pub take: Take<'a>,
    /// Takes the same hits again, if the rows want them too.
    pub take_for_rows: Option<Take<'a>>,
}

/// Is given a block of rows, one of columns, and some of their hits.
pub(crate) type Take<'a> = &'a (dyn Fn(usize, usize, &[Hit]) + Sync);

/// The indices below `len` in stages that double in size, each spread over the whole range. Against limits
/// from the earlier stages, a stage yields about as many hits as each row keeps.
pub(crate) fn doubling_stages(len: usize) -> impl Iterator<Item = StepBy<Range<usize>>> {
    let strides = (0..len.next_power_of_two().ilog2()).rev();
    std::iter::once((0..len.min(1)).step_by(1))
        .chain(strides.map(move |bit| (1 << bit..len).step_by(2 << bit)))
}

/// The job's GPU, held for one sieve.
pub(crate) struct Offload<'a> {
    sieve: &'a Tiered,
    held: MutexGuard<'a, Option<Held>>,
    monitor: &'a Monitor,
    /// Kept from page to page, since fresh memory costs more than filling it.
    slots: Vec<Slot>,
}

impl<'a> Offload<'a> {
    /// The GPU, if the job has one and it is to compare so many pairs.
    pub fn begin(sieve: &'a dyn Sieve, pairs: f64, monitor: &'a Monitor) -> Result<Option<Self>> {
        let (Some(sieve), lease) = (sieve.tiered(), monitor.lease()) else { return Ok(None) };
        let (dim, items) = (sieve.first.frame.dim(), sieve.points.len() as f64);
        let saved = (pairs - PAIRS_PER_ROW * (items + pairs / items)) * EFFORT * Precision::Int8.cost(dim);
        if dim > records::MAX_COLUMNS || !lease.takes(saved) {
            return Ok(None);
        }
        let begin = || {
            let Some(held) = lease.hold()? else { return Ok(None) };
            let mut offload = Self { sieve, held, monitor, slots: Vec::new() };
            offload.settle_in().map(|()| Some(offload))
        };
        match begin() {
            Err(Error::Device(_)) if lease.device == Device::Auto => Ok(None),
            outcome => outcome,
        }
    }

    fn held(&self) -> &Held {
        self.held.as_ref().expect("a held gpu is open")
    }

    fn held_mut(&mut self) -> &mut Held {
        self.held.as_mut().expect("a held gpu is open")
    }

    fn dim(&self) -> usize {
        self.sieve.first.frame.dim()
    }

    fn unit(&self) -> f64 {
        self.sieve.first.frame.unit
    }

    /// Sifts each block of columns against the blocks of rows that `partners` names for it, and advances the
    /// monitor by one for each such tile.
    pub fn sift<I: Iterator<Item = usize>>(
        &mut self,
        tiles: &Tiles,
        partners: impl Fn(usize) -> I,
    ) -> Result<()> {
        let batch = TILES.min(TILES * 512 / records::depth(self.dim()));
        for columns in self.pages(&tiles.columns) {
            let mut column_records = None;
            for rows in self.pages(&tiles.rows) {
                let pairs = columns.clone().flat_map(|column| partners(column).map(move |row| (row, column)));
                let mut pairs = pairs.filter(|pair| rows.contains(&pair.0)).peekable();
                if pairs.peek().is_none() {
                    continue;
                }
                let column_records = match column_records {
                    Some(records) => records,
                    None => *column_records.insert(self.load(
                        &tiles.columns,
                        columns.clone(),
                        pages::COLUMN_PAGE,
                    )?),
                };
                let records = [self.load(&tiles.rows, rows.clone(), pages::ROW_PAGE)?, column_records];
                let (loaded, unit) = (Loaded { first: (rows.start, columns.start), records }, self.unit());
                while pairs.peek().is_some() {
                    let pairs: Vec<(usize, usize)> = pairs.by_ref().take(batch).collect();
                    let tile = |&(row, column): &(usize, usize)| Tile {
                        rows: (row - rows.start) as u32,
                        columns: (column - columns.start) as u32,
                        radius: radius((tiles.least_radius)(row, column), unit),
                        quarters: 0b1111,
                    };
                    let mut waiting: Vec<Tile> = pairs.par_iter().with_min_len(4096).map(tile).collect();
                    while !waiting.is_empty() {
                        waiting = self.launch(tiles, loaded, waiting)?;
                    }
                    self.monitor.advance(pairs.len())?;
                }
            }
        }
        Ok(())
    }
}

/// A reduced limit as a distance between codes, rounded up. A negative one wants nothing at all.
fn radius(limit: f64, unit: f64) -> f32 {
    if limit < 0.0 { f32::NEG_INFINITY } else { code_radius(limit, unit) }
}
