//! From partitions of rows to blocks of items, which are numbered as one process would number them.

use super::block::{Block, Packed};
use super::packet::{Kind, Packet, each};
use super::plan::Plan;
use crate::data::{Data, Items, NONE, Points};
use crate::error::refuse;
use crate::graph::{compact_blocks, no_usable_row};
use crate::parallel::indices_where;
use crate::{Monitor, Result};

/// A row of the whole table, and its item within a piece or a block.
type Member = [u32; 2];

/// Collapses the given points. Returns the one that stands for each item, and the item of each.
fn collapse(points: &Points, rows: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let items = Items::collapse(points, rows, None);
    let representatives = items.representatives();
    let order: Vec<u32> = (0..representatives.len() as u32).collect();
    (representatives, items.number(&order, points.len(), None).1)
}

/// The numbering of all items.
pub(super) struct Census<'a> {
    /// The first item of each block, and the number of all.
    starts: &'a [u32],
    pub masses: &'a [f64],
    pub item_of_row: &'a [u32],
}

impl<'a> Census<'a> {
    pub fn read(packet: &'a [u64]) -> Result<Self> {
        let mut census = Kind::Census.read(packet)?;
        Ok(Self { starts: census.array()?, masses: census.array()?, item_of_row: census.array()? })
    }

    pub fn first_item(&self, block: usize) -> u32 {
        self.starts[block]
    }
}

impl Plan {
    /// Cuts a partition into one piece for each block. Its equal rows travel as one.
    pub fn split(&self, partition: usize, data: &Data) -> Result<Vec<Packet>> {
        let (first_row, end) = (self.starts[partition], self.starts[partition + 1]);
        if (data.n_rows() as u64, data.n_columns()) != (end - first_row, self.n_columns) {
            refuse!("the partition from row {first_row} on changed its shape when it was computed again");
        }
        let (points, usable) = Points::read(data, self.metric, Some(&self.form()?))?;
        // Packets hold floats, so that partitions of different types can be joined.
        let points =
            if let Points::Vectors(rows) = points { Points::Vectors(rows.widened()) } else { points };
        let (representatives, item_of_row) =
            collapse(&points, &indices_where(usable.len(), |row| usable[row]));
        let block_of = |row: u32| (u64::from(points.hash(row as usize)) * self.n_blocks as u64) >> 32;
        let cut = |block: u64| representatives.partition_point(|&row| block_of(row) < block) as u32;
        let cuts: Vec<u32> = (0..=self.n_blocks as u64).map(cut).collect();
        let mut members: Vec<Vec<Member>> = vec![Vec::new(); self.n_blocks];
        for (row, &item) in (first_row as u32..).zip(&item_of_row).filter(|row| *row.1 != NONE) {
            let block = cuts.partition_point(|&cut| cut <= item) - 1;
            members[block].push([row, item - cuts[block]]);
        }
        let piece = |(ends, members): (&[u32], Vec<Member>)| {
            let points = points.select(&representatives[ends[0] as usize..ends[1] as usize]);
            Packed::of(&points).write(Kind::Piece.write().size(points.len()).array(&members)).0
        };
        Ok(cuts.windows(2).zip(members).map(piece).collect())
    }

    /// Makes a block from its `pieces`, in the order of their partitions, and for an exact fit finds the neighbours within it.
    /// Returns the block and its members.
    pub fn assemble(&self, index: usize, pieces: &[&[u64]], monitor: &Monitor) -> Result<[Packet; 2]> {
        let (mut members, mut parts, mut n_points) = (Vec::new(), Vec::new(), 0);
        for piece in pieces {
            let mut piece = Kind::Piece.read(piece)?;
            let len = piece.size()? as u32;
            members.extend(piece.array::<Member>()?.iter().map(|&[row, point]| [row, n_points + point]));
            parts.push(Packed::read(&mut piece)?);
            n_points += len;
        }
        let points = self.join(&parts)?;
        let (representatives, item_of_point) = collapse(&points, &(0..n_points).collect::<Vec<_>>());
        members.iter_mut().for_each(|member: &mut Member| member[1] = item_of_point[member[1] as usize]);
        let len = representatives.len();
        let members = Kind::Members.write().size(len).array(&members).0;
        let bare = Block { index, len, lists: &[], grouped: &[], group_lens: &[], points: Packed::default() };
        if len == 0 {
            return Ok([bare.write().0, members]);
        }

        let items = points.select(&representatives);
        drop(points);
        if self.n_regions > 0 {
            return Ok([Block { points: Packed::of(&items), ..bare }.write().0, members]);
        }
        let space = self.space(items)?;
        let lists = space.listed_neighbours(&space.neighbour_lists(self.width(), monitor)?, self.width());
        let groups = compact_blocks(&space, monitor)?;
        let group_lens: Vec<u32> = groups.iter().map(|group| group.len() as u32).collect();
        let (grouped, points) = (&groups.concat(), Packed::of(&space.points));
        Ok([Block { lists: &lists, grouped, group_lens: &group_lens, points, ..bare }.write().0, members])
    }

    /// Numbers all items, from the `members` of every block in order.
    pub fn census(&self, members: &[&[u64]]) -> Result<Packet> {
        let blocks = each(members, |packet| {
            let mut members = Kind::Members.read(packet)?;
            Ok((members.size()?, members.array::<Member>()?))
        })?;
        let (mut starts, mut masses, mut item_of_row) = (vec![0u32], Vec::new(), vec![NONE; self.n_rows()]);
        for (len, members) in blocks {
            let first = masses.len() as u32;
            masses.resize(masses.len() + len, 0.0f64);
            starts.push(masses.len() as u32);
            for &[row, item] in members {
                item_of_row[row as usize] = first + item;
                masses[(first + item) as usize] += 1.0;
            }
        }
        if masses.is_empty() {
            return Err(no_usable_row(self.metric));
        }
        Ok(Kind::Census.write().array(&starts).array(&masses).array(&item_of_row).0)
    }
}
