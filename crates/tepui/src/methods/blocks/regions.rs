//! The approximate search as tasks. Each searches one *region*: the items around one of a few k-means centres.
//!
//! Every item joins several of its nearest regions, so most neighbours meet in one of them, as in DiskANN's merged
//! index (Subramanya et al., 2019). Within a region, the cells of the usual approximate search take over. Items are
//! numbered by a hash, so the first ones are a fair sample, and nothing here depends on the blocks or the workers.

use super::block::{Block, Packed};
use super::lists::Lists;
use super::packet::{Kind, Packet};
use super::plan::Plan;
use super::samples::picked;
use super::shuffle::Census;
use crate::data::{Norm, Points, Storage, Vectors};
use crate::error::require;
use crate::graph::{
    ApproximateSearch, GROUP_NEIGHBOURS, Neighbour, NeighbourLists, Queries, Space, fewest_items,
};
use crate::parallel::gather;
use crate::{Monitor, Result};

/// The regions are about so many rows apart from their overlap, which makes a task of about a gigabyte.
const REGION_SIZE: usize = 1 << 17;
const FEWEST_REGIONS: usize = 8;
/// K-means takes so many rounds, on at least so many items and at least so many for each region.
const ROUNDS: usize = 4;
const SAMPLED: usize = 1 << 16;
const SAMPLED_PER_REGION: usize = 64;
/// The first items, whose true neighbours show the overlap that is needed, and at last the recall.
const PROBES: usize = 256;
/// The share of true neighbours that must meet in a region. Each region finds 92% of those, which makes 90% of all.
const WANTED_MEETINGS: f64 = 0.98;
/// Rows that need more regions each have too little structure for this search to be the cheaper one.
const MOST_OVERLAP: usize = 16;

pub(super) fn count_regions(n_rows: usize) -> usize {
    (n_rows / REGION_SIZE).max(FEWEST_REGIONS)
}

/// The centres, how many of them an item joins, and the points of the probes.
struct Regions<'a> {
    centres: &'a [f64],
    overlap: usize,
    probes: Packed<'a>,
}

impl<'a> Regions<'a> {
    fn write(&self) -> Packet {
        self.probes.write(Kind::Regions.write().array(self.centres).size(self.overlap)).0
    }

    fn read(packet: &'a [u64]) -> Result<Self> {
        let mut packet = Kind::Regions.read(packet)?;
        Ok(Self { centres: packet.array()?, overlap: packet.size()?, probes: Packed::read(&mut packet)? })
    }
}

fn numbers_below(len: usize) -> Vec<u32> {
    (0..len as u32).collect()
}

fn vectors<'a>(points: &'a Points) -> &'a Vectors<'a> {
    let Points::Vectors(vectors) = points else { unreachable!("only vectors have an approximate search") };
    vectors
}

impl Plan {
    /// The items that are wanted to find the regions.
    pub fn sample(&self, census: &[u64]) -> Result<Packet> {
        let len = Census::read(census)?.masses.len().min(SAMPLED.max(SAMPLED_PER_REGION * self.n_regions));
        Ok(Kind::Wanted.write().array(&numbers_below(len)).0)
    }

    /// Finds the regions, from the `picks` of the sample.
    pub fn regions(&self, picks: &[&[u64]], monitor: &Monitor) -> Result<Packet> {
        let sample = self.space(self.gathered(picks)?.1)?;
        let centres = self.k_means(&sample.points, monitor)?;
        let probes = numbers_below(PROBES.min(sample.len()));
        let neighbours = sample.nearest(Queries::Items, &probes, GROUP_NEIGHBOURS, monitor)?;
        let near = self.nearest_centres(&centres, &sample.points, MOST_OVERLAP, monitor)?;
        // Neighbours lie further apart in a sample than among all rows, so this errs towards more overlap.
        let suffices = |&overlap: &usize| {
            let joined = |item: u32| near[item as usize].iter().take(overlap);
            let meet = |a: u32, b: u32| joined(a).any(|own| joined(b).any(|other| own == other));
            let pairs =
                (0..).zip(&neighbours).flat_map(|(probe, list)| list.iter().map(move |near| (probe, near.1)));
            pairs.clone().filter(|&(a, b)| meet(a, b)).count() as f64
                >= WANTED_MEETINGS * pairs.count() as f64
        };
        let overlap = (1..=MOST_OVERLAP).find(suffices);
        require!(
            overlap.is_some(),
            "neighbors",
            "must be \"exact\" for these rows, which have too little structure"
        );
        let probes = sample.points.select(&probes);
        Ok(Regions { centres: &centres, overlap: overlap.unwrap_or_default(), probes: Packed::of(&probes) }
            .write())
    }

    /// Lloyd's algorithm, starting from the first points. A centre that loses all its points stays where it is.
    fn k_means(&self, points: &Points, monitor: &Monitor) -> Result<Vec<f64>> {
        let (rows, dim) = (vectors(points), self.n_columns);
        let mut centres = vec![0.0; self.n_regions.min(rows.len()) * dim];
        centres.chunks_exact_mut(dim).enumerate().for_each(|(row, centre)| rows.read_row(row, centre));
        for _ in 0..ROUNDS {
            let homes = Vec::from_iter(
                self.nearest_centres(&centres, points, 1, monitor)?.iter().map(|near| near[0]),
            );
            let mut sizes = vec![0.0; self.n_regions];
            homes.iter().for_each(|&home| sizes[home] += 1.0);
            centres
                .chunks_exact_mut(dim)
                .zip(&sizes)
                .filter(|own| *own.1 > 0.0)
                .for_each(|own| own.0.fill(0.0));
            for (row, home) in homes.into_iter().enumerate() {
                rows.add_row(row, 1.0 / sizes[home], &mut centres[home * dim..][..dim]);
            }
        }
        Ok(centres)
    }

    /// For each point, its `count` nearest centres, nearest first.
    fn nearest_centres(
        &self,
        centres: &[f64],
        points: &Points,
        count: usize,
        monitor: &Monitor,
    ) -> Result<Vec<Vec<usize>>> {
        let centres = Vectors::new(Storage::F64(centres.to_vec().into()), self.n_columns, Norm::Squares);
        let ids = numbers_below(points.len());
        let found =
            self.space(Points::Vectors(centres))?.nearest(Queries::New(points), &ids, count, monitor)?;
        Ok(found.iter().map(|near| near.iter().map(|near| near.1 as usize).collect()).collect())
    }

    /// The items of a block that each region holds.
    pub fn route(
        &self,
        census: &[u64],
        regions: &[u64],
        block: &[u64],
        monitor: &Monitor,
    ) -> Result<Vec<Packet>> {
        let (regions, block) = (Regions::read(regions)?, Block::read(block)?);
        let (first, points) = (Census::read(census)?.first_item(block.index), self.join(&[block.points])?);
        let mut members = vec![Vec::new(); self.n_regions];
        for (place, near) in
            (0..).zip(self.nearest_centres(regions.centres, &points, regions.overlap, monitor)?)
        {
            // The first few items are in every region, so that even the smallest can fill its lists.
            if (first + place) as usize <= self.width() {
                members.iter_mut().for_each(|region| region.push(place));
            } else {
                near.into_iter().for_each(|region| members[region].push(place));
            }
        }
        Ok(members.iter().map(|places| picked(&points, first, places)).collect())
    }

    /// Searches a region, given what each block routed to it. Returns lists for each block.
    pub fn search_region(
        &self,
        census: &[u64],
        members: &[&[u64]],
        monitor: &Monitor,
    ) -> Result<Vec<Packet>> {
        let (census, (numbers, points)) = (Census::read(census)?, self.gathered(members)?);
        let (space, order, lists) = self.searched(points, monitor)?;
        let mut entries = space.listed_neighbours(&lists, self.width());
        let numbers = gather(&numbers, 1, &order);
        entries.iter_mut().for_each(|near| {
            (near.owner, near.other) = (numbers[near.owner as usize], numbers[near.other as usize])
        });
        entries.sort_unstable_by_key(Neighbour::key);
        let start = |block: usize| entries.partition_point(|near| near.owner < census.first_item(block));
        Ok((0..self.n_blocks)
            .map(|block| self.shortest(block, entries[start(block)..start(block + 1)].to_vec()))
            .collect())
    }

    /// The space of the points, the point that each of its items is, and their lists.
    fn searched(
        &self,
        points: Points<'static>,
        monitor: &Monitor,
    ) -> Result<(Space, Vec<u32>, NeighbourLists)> {
        let (all, width) = (numbers_below(points.len()), self.width());
        let (search, order) = match points.len() >= fewest_items(width) {
            true => ApproximateSearch::new(vectors(&points), &all, monitor)
                .map(|found| (Some(found.0), found.1))?,
            false => (None, all),
        };
        let space = self.space(points.select(&order))?;
        drop(points);
        let lists = match search.map(|search| search.lists(&space, width, monitor)).transpose()?.flatten() {
            Some((lists, _)) => lists,
            None => space.neighbour_lists(width, monitor)?,
        };
        Ok((space, order, lists))
    }

    /// The exact lists of the probes, among the items of one block.
    pub fn probe(&self, census: &[u64], regions: &[u64], block: &[u64], monitor: &Monitor) -> Result<Packet> {
        let (probes, block) = (self.join(&[Regions::read(regions)?.probes])?, Block::read(block)?);
        let (first, mut entries) = (Census::read(census)?.first_item(block.index), Vec::new());
        if block.len > 0 {
            let (space, ids) = (self.space_of(&[block])?, numbers_below(probes.len()));
            for (owner, near) in
                (0..).zip(space.nearest(Queries::New(&probes), &ids, self.width() + 1, monitor)?)
            {
                entries.extend(near.iter().map(|&(distance, other)| Neighbour {
                    distance,
                    owner,
                    other: first + other,
                }));
            }
        }
        entries.retain(|near| near.owner != near.other);
        Ok(self.shortest(0, entries))
    }

    /// How many of the probes' true neighbours one block's `lists` hold, and how many they should. An item that is as near
    /// as a true neighbour counts as one.
    pub fn tally(&self, probed: &[u64], lists: &[u64]) -> Result<Packet> {
        let (truth, mut counts) = (Vec::from_iter(Lists::read(probed)?.each()), [0_u64; 2]);
        for list in Lists::read(lists)?.each() {
            let Some(truth) = truth.get(list[0].owner as usize) else { break };
            counts[0] +=
                list.iter().filter(|near| near.distance <= truth[truth.len() - 1].distance).count() as u64;
            counts[1] += truth.len() as u64;
        }
        Ok(Kind::Tally.write().array(&[counts]).0)
    }
}

/// The recall, from the tally of every block; 1 if there are none.
pub(super) fn recall(tallies: &[&[u64]]) -> Result<f64> {
    let (mut found, mut all) = (0, 0);
    for tally in tallies {
        let [own_found, own_all] = Kind::Tally.read(tally)?.value::<[u64; 2]>()?;
        (found, all) = (found + own_found, all + own_all);
    }
    Ok(if all == 0 { 1.0 } else { found as f64 / all as f64 })
}
