//! The second pass on a GPU, which takes one limit for each row, each column and each tile.
//!
//! Every block has a gate, the end that faces the other side. The path between a row and a column is no heavier
//! than the heaviest of three: the row's to its gate, the one between the gates, and the column's to its own.

use rayon::prelude::*;

use super::Pass;
use crate::engine::gpu::{Limit, Offload, Side, Tiles};
use crate::engine::search::Queries;
use crate::engine::tiles::BLOCK;
use crate::parallel::spread;
use crate::{Monitor, Result};

/// Ascending places, and their gate.
type Gated<'a> = (&'a [usize], usize);

fn at_start(places: &[usize]) -> Gated<'_> {
    (places, places[0])
}

fn at_end(places: &[usize]) -> Gated<'_> {
    (places, places[places.len() - 1])
}

impl Pass<'_> {
    pub(super) fn all_pairs_on_gpu(&self, offload: &mut Offload, monitor: &Monitor) -> Result<()> {
        let places: Vec<usize> = (0..self.space.len()).collect();
        let blocks: Vec<&[usize]> = self.blocks().into_iter().map(|block| &places[block]).collect();
        monitor.begin("spanning tree (GPU)", blocks.len() * (blocks.len() + 1) / 2)?;
        let (rows, columns): (Vec<_>, Vec<_>) =
            blocks.iter().map(|block| (at_start(block), at_end(block))).unzip();
        self.sift(offload, &rows, &columns, |column| column..blocks.len())
    }

    /// Each block of columns meets the sampled rows before it, and then the others. One chunk of the rows lies
    /// around it, and is split for that block alone.
    pub(super) fn sample_on_gpu(&self, offload: &mut Offload, count: usize, monitor: &Monitor) -> Result<()> {
        let (places, rows): (Vec<usize>, Vec<usize>) =
            ((0..self.space.len()).collect(), spread(self.space.len(), count).collect());
        let (blocks, chunks) = (self.blocks(), rows.chunks(BLOCK).len());
        monitor.begin("spanning tree, first look", blocks.len() * (chunks + 1))?;
        let splits: Vec<usize> =
            blocks.iter().map(|block| rows.partition_point(|&row| row < block.start)).collect();
        for before in [true, false] {
            let (own_gate, other_gate) = if before {
                (at_start as fn(_) -> _, at_end as fn(_) -> _)
            } else {
                (at_end as _, at_start as _)
            };
            let columns: Vec<Gated> = blocks.iter().map(|block| own_gate(&places[block.clone()])).collect();
            let part = |(&split, column): (&usize, &Gated)| {
                let first = split / BLOCK * BLOCK;
                (&rows[if before { first..split } else { split..rows.len().min(first + BLOCK) }], column.1)
            };
            let whole = rows.chunks(BLOCK).map(other_gate);
            let rows: Vec<Gated> = whole.chain(splits.iter().zip(&columns).map(part)).collect();
            self.sift(offload, &rows, &columns, |column| {
                let around = splits[column] / BLOCK;
                (if before { 0..around } else { around + 1..chunks }).chain([chunks + column])
            })?;
        }
        Ok(())
    }

    fn sift<I: Iterator<Item = usize>>(
        &self,
        offload: &mut Offload,
        rows: &[Gated],
        columns: &[Gated],
        partners: impl Fn(usize) -> I,
    ) -> Result<()> {
        let order = &self.bounds.order;
        let items = [rows, columns].map(|blocks| {
            let items = |block: &Gated| block.0.iter().map(|&place| order[place]).collect();
            blocks.par_iter().with_min_len(64).map(items).collect::<Vec<Vec<u32>>>()
        });
        let items = items.each_ref().map(|blocks| blocks.iter().map(Vec::as_slice).collect::<Vec<_>>());
        let limits = |(places, gate): Gated| {
            let limit = |&place: &usize| Limit {
                radius: self.bounds.weight(place, gate),
                floor: self.radii[place],
                shrink: self.space.plain_limit(order[place], 1.0),
            };
            places.iter().map(limit).collect()
        };
        let tiles = Tiles {
            rows: Side { source: Queries::Items, blocks: &items[0], limits: &|block| limits(rows[block]) },
            columns: Side {
                source: Queries::Items,
                blocks: &items[1],
                limits: &|block| limits(columns[block]),
            },
            least_radius: &|row, column| self.bounds.weight(rows[row].1, columns[column].1),
            take: &|row, column, hits| self.keep_survivors(rows[row].0, columns[column].0, hits),
            take_for_rows: None,
        };
        offload.sift(&tiles, partners)
    }
}
