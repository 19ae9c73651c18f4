//! What the first pass learns about far pairs, so that the second need not compare them again.
//!
//! The first pass estimates the distance of every pair. For each item it keeps the least of these estimates towards
//! each block, less its error. Between clusters, that is mostly far above any edge that could enter the tree.

use std::sync::Mutex;

use rayon::prelude::*;

use super::BLOCK;
use crate::parallel::lock;

/// Among more blocks than this, consecutive ones share a floor, which bounds the memory for each item.
const MOST_GROUPS: usize = 256;
/// A floor is stored as the top 16 bits of an f32 that has no sign.
const DROPPED_BITS: u32 = 15;

/// For each row and each column of a tile, a plain reduced distance that none of its pairs is below.
pub(crate) struct TileFloors {
    pub rows: [f64; BLOCK],
    pub columns: [f64; BLOCK],
}

impl TileFloors {
    pub fn new(floor: f64) -> Self {
        Self { rows: [floor; BLOCK], columns: [floor; BLOCK] }
    }

    /// The floors for a block of `len` rows, of which these are the ones at `places`. No pair is nearer than `apart`.
    pub fn of_whole_block(&self, places: &[usize], len: usize, apart: f64) -> Self {
        let mut whole = Self::new(apart);
        places.iter().zip(self.rows).for_each(|(&place, floor)| whole.rows[place] = floor.max(apart));
        if places.len() == len {
            whole.columns = self.columns.map(|floor| floor.max(apart));
        }
        whole
    }
}

/// The floors while threads still lower them.
pub(super) struct OpenFloors {
    blocks_per_group: usize,
    /// What brings reduced distances to a magnitude of about 1.
    scale: f64,
    /// For each block and each group, the floor of each of the block's items.
    blocks: Vec<Mutex<Vec<[u16; BLOCK]>>>,
}

impl OpenFloors {
    /// `unit` is a power of two that brings distances to a magnitude of about 1.
    pub fn new(n_blocks: usize, unit: f64) -> Self {
        let blocks_per_group = n_blocks.div_ceil(MOST_GROUPS);
        let unmeasured = |block: usize| {
            let mut floors = vec![[u16::MAX; BLOCK]; n_blocks.div_ceil(blocks_per_group)];
            floors[block / blocks_per_group] = [0; BLOCK];
            Mutex::new(floors)
        };
        let blocks = (0..n_blocks).into_par_iter().map(unmeasured).collect();
        Self { blocks_per_group, scale: unit * unit, blocks }
    }

    /// Takes in a tile whose rows are the items of block `left`, and whose columns are those of `right`.
    pub fn lower(&self, left: usize, right: usize, tile: &TileFloors) {
        for (own, other, found) in [(left, right, &tile.rows), (right, left, &tile.columns)] {
            let floors = &mut lock(&self.blocks[own])[other / self.blocks_per_group];
            for (floor, found) in floors.iter_mut().zip(found) {
                // The conversion to f32 may round up, by less than one step.
                let rounded_down = ((found * self.scale) as f32).to_bits().saturating_sub(1);
                *floor = (*floor).min((rounded_down >> DROPPED_BITS) as u16);
            }
        }
    }

    /// Every tile between two of the blocks must have been taken in.
    pub fn finish(self, blocks: &[&[u32]]) -> Floors {
        let mut slots = vec![0; blocks.iter().map(|block| block.len()).sum()];
        for (index, block) in blocks.iter().enumerate() {
            block.iter().zip(index * BLOCK..).for_each(|(&item, slot)| slots[item as usize] = slot);
        }
        let floors = self.blocks.iter().map(|floors| std::mem::take(&mut *lock(floors))).collect();
        Floors { blocks_per_group: self.blocks_per_group, scale: self.scale, slots, blocks: floors }
    }
}

#[derive(Debug)]
pub(crate) struct Floors {
    blocks_per_group: usize,
    scale: f64,
    /// For each item, its block times [`BLOCK`], plus its place in that block.
    slots: Vec<usize>,
    blocks: Vec<Vec<[u16; BLOCK]>>,
}

impl Floors {
    /// The most bytes for each of so many items.
    pub fn bytes(n_items: usize) -> f64 {
        // Blocks are about half full at worst.
        (8 + 4 * MOST_GROUPS.min(2 * n_items / BLOCK)) as f64
    }

    /// The groups that hold any of the given items.
    pub fn groups_of(&self, items: impl Iterator<Item = u32>) -> Vec<usize> {
        let mut groups =
            Vec::from_iter(items.map(|item| self.slots[item as usize] / BLOCK / self.blocks_per_group));
        groups.sort_unstable();
        groups.dedup();
        groups
    }

    /// Whether `item` is further than the plain reduced `limit` from every item of the given groups.
    #[inline]
    pub fn is_beyond(&self, item: u32, groups: &[usize], limit: f64) -> bool {
        let slot = self.slots[item as usize];
        let floors = &self.blocks[slot / BLOCK];
        // A floor is above the limit if its stored bits are above those of the limit, rounded up.
        let limit = (((limit * self.scale) as f32).to_bits() + 1) >> DROPPED_BITS;
        groups.iter().all(|&group| u32::from(floors[group][slot % BLOCK]) > limit)
    }
}
