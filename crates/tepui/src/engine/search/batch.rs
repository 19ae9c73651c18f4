//! The collectors of a block of queries, and the search that feeds many such blocks from a GPU.

use std::sync::Mutex;

use rayon::prelude::*;

use super::{Collector, Queries};
use crate::engine::gpu::{Limit, Offload, Side, Tiles, doubling_stages};
use crate::engine::space::Space;
use crate::engine::tiles::{BLOCK, Hit};
use crate::parallel::lock;
use crate::{Monitor, Result};

/// So many queries fill a GPU, and their collectors still take little memory.
const QUERIES_AT_ONCE: usize = 1 << 15;

pub(super) struct Collectors<'a, C> {
    space: &'a Space,
    own: bool,
    ids: &'a [u32],
    collectors: Vec<C>,
}

impl<'a, C: Collector> Collectors<'a, C> {
    pub fn new(space: &'a Space, queries: Queries, ids: &'a [u32], start: impl Fn(u32) -> C) -> Self {
        let own = matches!(queries, Queries::Items);
        Self { space, own, ids, collectors: ids.iter().map(|&id| start(id)).collect() }
    }

    /// The plain distance beyond which a query wants nothing.
    #[inline]
    pub fn limit(&self, query: usize) -> f64 {
        let limit = self.collectors[query].limit();
        if self.own { self.space.plain_limit(self.ids[query], limit) } else { limit }
    }

    /// Offers an item at a plain distance, and returns the query's new limit.
    #[inline]
    pub fn offer(&mut self, query: usize, item: u32, plain: f64) -> f64 {
        let (id, collector) = (self.ids[query], &mut self.collectors[query]);
        let reduced = if self.own { self.space.stretched(id, item, plain) } else { plain };
        if reduced <= collector.limit() && !(self.own && id == item) {
            collector.offer(item, reduced);
        }
        self.limit(query)
    }

    pub fn finish<T>(self, finish: impl Fn(u32, C) -> T) -> impl Iterator<Item = T> {
        self.ids.iter().zip(self.collectors).map(move |(&id, collector)| finish(id, collector))
    }
}

impl Space {
    /// [`Space::search`], with the GPU comparing ever more of the items against the limits so far.
    pub(super) fn search_on_gpu<C: Collector + Send, T: Send>(
        &self,
        mut offload: Offload,
        queries: Queries,
        ids: &[u32],
        monitor: &Monitor,
        start: impl Fn(u32) -> C + Sync,
        finish: impl Fn(u32, C) -> T + Sync,
    ) -> Result<Vec<T>> {
        let (items, points): (Vec<u32>, _) = ((0..self.len() as u32).collect(), queries.points(&self.points));
        let items: Vec<&[u32]> = items.chunks(BLOCK).collect();
        let mut answers = Vec::with_capacity(ids.len());
        for ids in ids.chunks(QUERIES_AT_ONCE) {
            let blocks: Vec<&[u32]> = ids.chunks(BLOCK).collect();
            let batches: Vec<_> = blocks
                .par_iter()
                .map(|ids| Mutex::new(Collectors::new(self, queries, ids, &start)))
                .collect();
            let limits = |block: usize| {
                let batch = lock(&batches[block]);
                (0..batch.ids.len()).map(|query| Limit::within(batch.limit(query))).collect()
            };
            let take = |rows: usize, columns: usize, hits: &[Hit]| {
                let mut batch = lock(&batches[columns]);
                for hit in hits {
                    let (query, item) = (hit.column as usize, items[rows][hit.row as usize]);
                    if hit.lower <= batch.limit(query) {
                        batch.offer(query, item, points.between(blocks[columns][query], &self.points, item));
                    }
                }
            };
            let tiles = Tiles {
                rows: Side {
                    source: Queries::Items,
                    blocks: &items,
                    limits: &|block| vec![Limit::NOTHING; items[block].len()],
                },
                columns: Side { source: queries, blocks: &blocks, limits: &limits },
                least_radius: &|_, _| -1.0,
                take: &take,
                take_for_rows: None,
            };
            doubling_stages(items.len()).try_for_each(|stage| offload.sift(&tiles, |_| stage.clone()))?;
            let unlocked = |batch: Mutex<Collectors<'_, C>>| {
                batch.into_inner().map_or(Vec::new(), |batch| batch.finish(&finish).collect())
            };
            answers.par_extend(batches.into_par_iter().flat_map_iter(unlocked));
            monitor.advance(ids.len())?;
        }
        Ok(answers)
    }
}
