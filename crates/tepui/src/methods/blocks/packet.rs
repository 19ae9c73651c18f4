//! What tasks hand to each other: flat arrays, one after the other, which are read in place.

use bytemuck::Pod;

use crate::data::mix;
use crate::{Error, Result};

/// The result of a task. It is made of words so that every array in it is aligned, and has a meaning only to
/// other tasks of the same plan and the same version.
pub type Packet = Vec<u64>;

#[derive(Debug, Clone, Copy)]
pub(super) enum Kind {
    Shape,
    Plan,
    Piece,
    Block,
    Members,
    Census,
    Lists,
    Cores,
    Forest,
    Bounds,
    Tree,
    Wanted,
    Items,
    Regions,
    Tally,
}

impl Kind {
    /// The first word of a packet.
    fn stamp(self) -> u64 {
        env!("CARGO_PKG_VERSION").bytes().fold(self as u64, |hash, byte| mix(hash, byte.into()))
    }

    pub fn write(self) -> Writer {
        Writer(vec![self.stamp()])
    }

    pub fn read(self, packet: &[u64]) -> Result<Reader<'_>> {
        let rest = packet.strip_prefix(&[self.stamp()]).ok_or_else(|| self.foreign())?;
        Ok(Reader { kind: self, rest })
    }

    fn foreign(self) -> Error {
        Error::Data(format!(
            "a task was not given the {self:?} packet that it needs; \
             the client and every worker must run the same version of tepui"
        ))
    }
}

pub(super) struct Writer(pub Packet);

impl Writer {
    pub fn array<T: Pod>(mut self, values: &[T]) -> Self {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        let (words, rest) = bytes.as_chunks::<8>();
        let mut last = [0; 8];
        last[..rest.len()].copy_from_slice(rest);
        self.0.reserve_exact(words.len() + 2);
        self.0.push(bytes.len() as u64);
        self.0.extend(words.iter().map(|&word| u64::from_ne_bytes(word)));
        self.0.extend((!rest.is_empty()).then_some(u64::from_ne_bytes(last)));
        self
    }

    pub fn size(self, size: usize) -> Self {
        self.array(&[size as u64])
    }
}

pub(super) struct Reader<'a> {
    kind: Kind,
    rest: &'a [u64],
}

impl<'a> Reader<'a> {
    pub fn array<T: Pod>(&mut self) -> Result<&'a [T]> {
        let mut next = || {
            let bytes = *self.rest.split_off_first()? as usize;
            let words = self.rest.split_off(..bytes.div_ceil(8))?;
            bytemuck::try_cast_slice(&bytemuck::cast_slice::<u64, u8>(words)[..bytes]).ok()
        };
        next().ok_or_else(|| self.kind.foreign())
    }

    pub fn value<T: Pod>(&mut self) -> Result<T> {
        self.array()?.first().copied().ok_or_else(|| self.kind.foreign())
    }

    pub fn size(&mut self) -> Result<usize> {
        Ok(self.value::<u64>()? as usize)
    }
}

/// Reads each of several packets.
pub(super) fn each<'a, T>(packets: &[&'a [u64]], read: impl Fn(&'a [u64]) -> Result<T>) -> Result<Vec<T>> {
    packets.iter().map(|packet| read(packet)).collect()
}
