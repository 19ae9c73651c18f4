//! Points in packets, and the space of one block or two.

use super::packet::{Kind, Reader, Writer};
use super::plan::Plan;
use crate::data::{Bits, Points, Storage, Values, Vectors};
use crate::graph::{Neighbour, Space};
use crate::{Result, memory};

/// Points in their canonical form, so that no task repeats arithmetic. Arrays of other forms are empty.
#[derive(Default, Clone, Copy)]
pub(super) struct Packed<'a> {
    factors: &'a [f64],
    bits: &'a [u64],
    singles: &'a [f32],
    doubles: &'a [f64],
}

impl<'a> Packed<'a> {
    pub fn of(points: &'a Points) -> Self {
        match points {
            Points::Vectors(vectors) => match (vectors.values(), &vectors.factors[..]) {
                (Values::F32(singles), factors) => Self { singles, factors, ..Self::default() },
                (Values::F64(doubles), factors) => Self { doubles, factors, ..Self::default() },
                _ => unreachable!("partitions are widened to floats"),
            },
            Points::Bits(bits) => Self { bits: &bits.words, ..Self::default() },
            _ => unreachable!("rows are read in the plan's form, which is dense"),
        }
    }

    pub fn write(self, packet: Writer) -> Writer {
        packet.array(self.factors).array(self.bits).array(self.singles).array(self.doubles)
    }

    pub fn read(packet: &mut Reader<'a>) -> Result<Self> {
        let (factors, bits) = (packet.array()?, packet.array()?);
        Ok(Self { factors, bits, singles: packet.array()?, doubles: packet.array()? })
    }
}

/// Consecutive items, numbered from 0.
pub(super) struct Block<'a> {
    pub index: usize,
    pub len: usize,
    /// Each item's list within the block, all of one length.
    pub lists: &'a [Neighbour],
    /// The items in compact groups for the tiles, and the length of each group.
    pub grouped: &'a [u32],
    pub group_lens: &'a [u32],
    pub points: Packed<'a>,
}

impl<'a> Block<'a> {
    pub fn write(&self) -> Writer {
        let block = Kind::Block.write().size(self.index).size(self.len).array(self.lists);
        self.points.write(block.array(self.grouped).array(self.group_lens))
    }

    pub fn read(packet: &'a [u64]) -> Result<Self> {
        let mut block = Kind::Block.read(packet)?;
        Ok(Self {
            index: block.size()?,
            len: block.size()?,
            lists: block.array()?,
            grouped: block.array()?,
            group_lens: block.array()?,
            points: Packed::read(&mut block)?,
        })
    }

    pub fn list(&self, item: usize) -> &'a [Neighbour] {
        let width = self.lists.len() / self.len;
        &self.lists[item * width..][..width]
    }
}

impl Plan {
    /// The parts one after the other. Widening some of them to f64 changes no hash and no distance.
    pub(super) fn join(&self, parts: &[Packed]) -> Result<Points<'static>> {
        fn concat<'a, T: Copy + 'a>(parts: &[Packed<'a>], array: fn(&Packed<'a>) -> &'a [T]) -> Vec<T> {
            parts.iter().map(array).collect::<Vec<_>>().concat()
        }
        let vectors = match self.form()? {
            Points::Bits(bits) => {
                return Ok(Points::Bits(Bits { words: concat(parts, |part| part.bits), ..bits }));
            }
            Points::Vectors(vectors) => vectors,
            _ => unreachable!("the plan's form is dense"),
        };
        let storage = if parts.iter().all(|part| part.doubles.is_empty()) {
            Storage::F32(concat(parts, |part| part.singles).into())
        } else {
            let mut values =
                Vec::with_capacity(parts.iter().map(|p| p.singles.len() + p.doubles.len()).sum());
            for part in parts {
                values.extend_from_slice(part.doubles);
                values.extend(part.singles.iter().map(|&value| f64::from(value)));
            }
            Storage::F64(values.into())
        };
        Ok(Points::Vectors(Vectors { storage, factors: concat(parts, |part| part.factors), ..vectors }))
    }

    /// A space to take distances in. Masses play no part in either pass.
    pub(super) fn space(&self, points: Points<'static>) -> Result<Space> {
        let (len, width) = (points.len(), self.width());
        memory::reserve(48.0 * len as f64 * width as f64, "use a smaller min_samples or block_size")?;
        Ok(Space::restore(points, vec![1.0; len], &[], (self.metric, self.n_columns), width))
    }

    /// The space of the blocks' items, in the order given. None of the blocks may be empty.
    pub(super) fn space_of(&self, blocks: &[Block]) -> Result<Space> {
        self.space(self.join(&blocks.iter().map(|block| block.points).collect::<Vec<_>>())?)
    }
}
