//! A few items of many blocks, brought together in one task.

use super::block::{Block, Packed};
use super::forests::edges;
use super::lists::cores_and_radii;
use super::packet::{Kind, Packet};
use super::plan::Plan;
use super::shuffle::Census;
use crate::data::Points;
use crate::graph::{Edge, joining_sample, minimum_forest};
use crate::{Monitor, Result};

/// The packet of the points at the ascending `places` of a block that starts with the item `first`.
pub(super) fn picked(points: &Points, first: u32, places: &[u32]) -> Packet {
    let numbers = Vec::from_iter(places.iter().map(|place| first + place));
    Packed::of(&points.select(places)).write(Kind::Items.write().array(&numbers)).0
}

impl Plan {
    /// Reads what was picked from each block in order: the items' numbers, and their points.
    pub(super) fn gathered(&self, picks: &[&[u64]]) -> Result<(Vec<u32>, Points<'static>)> {
        let (mut numbers, mut parts) = (Vec::new(), Vec::new());
        for pick in picks {
            let mut pick = Kind::Items.read(pick)?;
            numbers.extend_from_slice(pick.array()?);
            parts.push(Packed::read(&mut pick)?);
        }
        Ok((numbers, self.join(&parts)?))
    }

    /// The `wanted` items that a block holds.
    pub fn pick(&self, census: &[u64], wanted: &[u64], block: &[u64]) -> Result<Packet> {
        let block = Block::read(block)?;
        let first = Census::read(census)?.first_item(block.index);
        let places = Kind::Wanted.read(wanted)?.array::<u32>()?.iter().map(|item| item.wrapping_sub(first));
        let places = Vec::from_iter(places.filter(|&place| (place as usize) < block.len));
        Ok(picked(&self.join(&[block.points])?, first, &places))
    }

    /// The items that are wanted to join the pieces of a forest. A whole tree wants none.
    pub fn loose_ends(&self, census: &[u64], forest: &[u64]) -> Result<Packet> {
        let sample = joining_sample(edges(forest)?, Census::read(census)?.masses.len());
        Ok(Kind::Wanted.write().array(&sample.map_or_else(Vec::new, |sample| sample.items)).0)
    }

    /// The forest with its pieces joined through the `picks` of its loose ends. `core_packets` are those of every block.
    pub fn joined(
        &self,
        forest: &[u64],
        picks: &[&[u64]],
        core_packets: &[&[u64]],
        monitor: &Monitor,
    ) -> Result<Packet> {
        let (numbers, points) = self.gathered(picks)?;
        if numbers.is_empty() {
            return Ok(forest.to_vec());
        }
        let (cores, space) = (cores_and_radii(core_packets)?.0, self.space(points)?);
        let renumbered = |edge: &Edge| {
            Edge::new(numbers[edge.a as usize], numbers[edge.b as usize], edge.distance, &cores)
        };
        let joins = space.plain_spanning_edges(monitor)?;
        let all = edges(forest)?.iter().copied().chain(joins.iter().map(renumbered)).collect();
        Ok(Kind::Forest.write().array(&minimum_forest(all, cores.len())).0)
    }
}
