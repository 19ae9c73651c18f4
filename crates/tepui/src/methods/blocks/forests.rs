//! The second pass by blocks: from the forest of the lists to the exact tree.

use super::lists::{Lists, cores_and_radii, numbering, one_or_two};
use super::packet::{Kind, Packet, each};
use super::plan::Plan;
use super::shuffle::Census;
use crate::graph::{Edge, Neighbour, chain, dendrogram_order, minimum_forest, shortcuts};
use crate::{Monitor, Result};

pub(super) fn edges(forest: &[u64]) -> Result<&[Edge]> {
    Kind::Forest.read(forest)?.array()
}

impl Plan {
    /// The minimum forest of the edges in one block's `lists`, given the `core_packets` of every block in order.
    pub fn listed_forest(&self, lists: &[u64], core_packets: &[&[u64]]) -> Result<Packet> {
        let (cores, radii) = cores_and_radii(core_packets)?;
        // An edge that both of its ends list is left to the lower one. Only exact lists tell which those are.
        let own = |near: &&Neighbour| {
            self.n_regions > 0 || near.owner < near.other || near.distance >= radii[near.other as usize]
        };
        let edge = |near: &Neighbour| Edge::new(near.owner, near.other, near.distance, &cores);
        let edges = Lists::read(lists)?.entries.iter().filter(own).map(edge).collect();
        Ok(Kind::Forest.write().array(&minimum_forest(edges, cores.len())).0)
    }

    /// The minimum forest of several, in any order and grouping.
    pub fn merge_forests(&self, forests: &[&[u64]]) -> Result<Packet> {
        Ok(Kind::Forest.write().array(&minimum_forest(each(forests, edges)?.concat(), self.n_rows())).0)
    }

    /// The heaviest weight between any two items of a forest, in 12 bytes for each item.
    pub fn bounds(&self, census: &[u64], forest: &[u64]) -> Result<Packet> {
        let (order, gaps) = dendrogram_order(edges(forest)?, Census::read(census)?.masses.len());
        Ok(Kind::Bounds.write().array(&order).array(&gaps).0)
    }

    /// A forest of the edges within one block, or between two, that could improve the forest behind
    /// `bounds`. That one must have taken in every listed forest. `core_packets` are those of `blocks`.
    pub fn shortcuts(
        &self,
        census: &[u64],
        bounds: &[u64],
        blocks: &[&[u64]],
        core_packets: &[&[u64]],
        monitor: &Monitor,
    ) -> Result<Packet> {
        let (census, blocks) = (Census::read(census)?, one_or_two(blocks)?);
        if blocks.iter().any(|block| block.len == 0) {
            return Ok(Kind::Forest.write().array::<Edge>(&[]).0);
        }
        let (mut bounds, (cores, radii)) = (Kind::Bounds.read(bounds)?, cores_and_radii(core_packets)?);
        let number_here = |item: u32| {
            blocks.iter().zip([0, blocks[0].len as u32]).find_map(|(block, before)| {
                let place = item.wrapping_sub(census.first_item(block.index));
                (place < block.len as u32).then(|| before + place)
            })
        };
        let (chain, space) = (chain(bounds.array()?, bounds.array()?, number_here), self.space_of(&blocks)?);
        let n_first = (blocks.len() == 2).then_some(blocks[0].len as u32);
        let mut found = shortcuts(&space, (&cores, &radii), chain, n_first, monitor)?;
        let number = numbering(&census, &blocks);
        found.iter_mut().for_each(|edge| (edge.a, edge.b) = (number(edge.a), number(edge.b)));
        Ok(Kind::Forest.write().array(&found).0)
    }
}
