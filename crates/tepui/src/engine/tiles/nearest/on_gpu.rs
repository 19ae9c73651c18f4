//! The first pass on a GPU.

use std::sync::Mutex;

use super::shortlists::Shortlists;
use super::{FIRST_LOOKS, looked_at};
use crate::Result;
use crate::engine::gpu::{Limit, Offload, Side, Tiles, doubling_stages};
use crate::engine::search::Queries;
use crate::engine::space::Space;
use crate::parallel::lock;

/// Offers all items to each other. Each block meets itself and then, with the blocks in a ring, those up to half
/// way round it.
pub(crate) fn meet(
    space: &Space,
    mut offload: Offload,
    blocks: &[&[u32]],
    shortlists: &[Mutex<Shortlists>],
) -> Result<()> {
    let limits = |block: usize| lock(&shortlists[block]).limits().map(Limit::within).collect();
    let (count, side) = (blocks.len(), || Side { source: Queries::Items, blocks, limits: &limits });
    for step in &FIRST_LOOKS {
        let rows: Vec<&[u32]> = blocks.iter().map(|block| looked_at(block, step)).collect();
        let tiles = Tiles {
            rows: Side {
                source: Queries::Items,
                blocks: &rows,
                limits: &|block| vec![Limit::NOTHING; rows[block].len()],
            },
            columns: side(),
            least_radius: &|_, _| -1.0,
            take: &|block, _, hits| lock(&shortlists[block]).offer_rows(hits, rows[block], space),
            take_for_rows: None,
        };
        offload.sift(&tiles, std::iter::once)?;
    }
    let tiles = Tiles {
        rows: side(),
        columns: side(),
        least_radius: &|_, _| -1.0,
        take: &|left, right, hits| lock(&shortlists[right]).offer_rows(hits, blocks[left], space),
        take_for_rows: Some(&|left, right, hits| {
            lock(&shortlists[left]).offer_columns(hits, blocks[right], space)
        }),
    };
    doubling_stages(count / 2).try_for_each(|gaps| {
        offload.sift(&tiles, |right| {
            // Opposite blocks would meet twice.
            let steps = gaps.clone().map(|gap| gap + 1).filter(move |&step| 2 * step < count || right < step);
            steps.map(move |step| (right + step) % count)
        })
    })
}
