//! The first pass by blocks: each item's neighbour list, and from it the core distance.

use super::block::Block;
use super::packet::{Kind, Packet, each};
use super::plan::Plan;
use super::shuffle::Census;
use crate::data::mass_suffices;
use crate::error::refuse;
use crate::graph::{Neighbour, neighbours_across};
use crate::{Monitor, Result};

/// The lists of one block's items, one after the other. They hold the numbers that the census gave.
pub(super) struct Lists<'a> {
    block: usize,
    pub entries: &'a [Neighbour],
}

impl<'a> Lists<'a> {
    pub fn read(packet: &'a [u64]) -> Result<Self> {
        let mut lists = Kind::Lists.read(packet)?;
        Ok(Self { block: lists.size()?, entries: lists.array()? })
    }

    pub fn each(&self) -> impl Iterator<Item = &'a [Neighbour]> + use<'a> {
        self.entries.chunk_by(|a, b| a.owner == b.owner)
    }
}

/// Reads what [`Plan::cores`] gave for some blocks: the items' core distances, and how far their lists are complete.
pub(super) fn cores_and_radii(core_packets: &[&[u64]]) -> Result<(Vec<f64>, Vec<f64>)> {
    let (mut cores, mut radii) = (Vec::new(), Vec::new());
    for packet in core_packets {
        let mut packet = Kind::Cores.read(packet)?;
        cores.extend_from_slice(packet.array()?);
        radii.extend_from_slice(packet.array()?);
    }
    Ok((cores, radii))
}

/// Reads one block, or two in ascending order, which keeps every tie between their items as it is.
pub(super) fn one_or_two<'a>(blocks: &[&'a [u64]]) -> Result<Vec<Block<'a>>> {
    let blocks = each(blocks, Block::read)?;
    match &blocks[..] {
        [_] => Ok(blocks),
        [first, second] if first.index < second.index => Ok(blocks),
        _ => refuse!("a task takes one block, or two in ascending order"),
    }
}

/// The number in the census of an item in the space of `blocks`.
pub(super) fn numbering(census: &Census, blocks: &[Block]) -> impl Fn(u32) -> u32 + use<> {
    let [first, last] = [0, blocks.len() - 1].map(|at| census.first_item(blocks[at].index));
    let n_first = blocks[0].len as u32;
    move |item| if item < n_first { first + item } else { last + (item - n_first) }
}

impl Plan {
    /// Lists for each of `blocks`. One block gives its items' neighbours within it, and two give what each
    /// adds to the other's.
    pub fn neighbours(&self, census: &[u64], blocks: &[&[u64]], monitor: &Monitor) -> Result<Vec<Packet>> {
        let (census, blocks) = (Census::read(census)?, one_or_two(blocks)?);
        let mut found = match &blocks[..] {
            [block] => block.lists.to_vec(),
            _ if blocks.iter().any(|block| block.len == 0) => Vec::new(),
            _ => self.across(&blocks, monitor)?,
        };
        let number = numbering(&census, &blocks);
        let n_first = found.partition_point(|near| (near.owner as usize) < blocks[0].len);
        found.iter_mut().for_each(|near| (near.owner, near.other) = (number(near.owner), number(near.other)));
        let second = found.split_off(n_first);
        Ok(blocks
            .iter()
            .zip([found, second])
            .map(|(block, entries)| self.shortest(block.index, entries))
            .collect())
    }

    fn across(&self, pair: &[Block], monitor: &Monitor) -> Result<Vec<Neighbour>> {
        let (space, n_first) = (self.space_of(pair)?, pair[0].len);
        let second = pair[1].grouped.iter().map(|item| item + n_first as u32);
        let grouped: Vec<u32> = pair[0].grouped.iter().copied().chain(second).collect();
        let mut rest = &grouped[..];
        let lens = pair.iter().flat_map(|block| block.group_lens);
        let groups: Vec<&[u32]> = lens.filter_map(|&len| rest.split_off(..len as usize)).collect();
        let known = |item: u32| {
            let side = usize::from(item as usize >= n_first);
            pair[side].list(item as usize - side * n_first).iter().map(|near| near.distance)
        };
        let groups = (&groups[..], pair[0].group_lens.len());
        neighbours_across(&space, groups, self.width(), known, monitor)
    }

    /// Merges lists of one block, in any order and grouping.
    pub fn merge_lists(&self, lists: &[&[u64]]) -> Result<Packet> {
        let lists = each(lists, Lists::read)?;
        let Some(first) = lists.first() else { refuse!("there are no lists to merge") };
        Ok(self.shortest(first.block, lists.iter().map(|lists| lists.entries).collect::<Vec<_>>().concat()))
    }

    /// Sorts the entries into lists, and cuts each to the plan's width.
    pub(super) fn shortest(&self, block: usize, mut entries: Vec<Neighbour>) -> Packet {
        // This sort merges the runs that are in order already.
        entries.sort_by_key(Neighbour::key);
        // Overlapping regions find many neighbours more than once.
        entries.dedup();
        let (width, mut owner, mut count) = (self.width(), None, 0);
        entries.retain(|near| {
            count = if owner.replace(near.owner) == Some(near.owner) { count + 1 } else { 1 };
            count <= width
        });
        Kind::Lists.write().size(block).array(&entries).0
    }

    /// The core distances of a block's items, from their finished `lists`.
    ///
    /// If all rows together are fewer than `min_samples`, these are 0 and distance alone decides the tree.
    pub fn cores(&self, census: &[u64], lists: &[u64]) -> Result<Packet> {
        let (census, lists) = (Census::read(census)?, Lists::read(lists)?);
        let [first, end] = [0, 1].map(|next| census.first_item(lists.block + next) as usize);
        let (mut cores, mut radii) = (vec![0.0; end - first], vec![0.0; end - first]);
        for list in lists.each() {
            let item = list[0].owner as usize;
            let mut mass = census.masses[item];
            if !mass_suffices(mass, self.min_samples) {
                let last = list.iter().find(|near| {
                    mass += census.masses[near.other as usize];
                    mass_suffices(mass, self.min_samples)
                });
                cores[item - first] = last.map_or(0.0, |near| near.distance);
            }
            radii[item - first] = list[list.len() - 1].distance;
        }
        Ok(Kind::Cores.write().array(&cores).array(&radii).0)
    }
}
