//! What the host asks of a GPU, and the layout of all that passes between them. `sift.cu` mirrors it.

use bytemuck::{Pod, Zeroable};

use crate::Result;

/// The slots of a block. A tile is a block of rows against a block of columns.
pub const SLOTS: usize = 256;
/// A record is a header of this many bytes, which starts with two [`Digits`], and then a row's first and
/// second digits, each `depth` bytes of int8.
pub const HEADER: usize = 64;
/// `depth` is a multiple of this.
pub const STEP: usize = 64;
/// The most tiles in one launch, which keeps it to a fraction of a second.
pub const TILES: usize = 1 << 16;

/// A row as coded by its first digits, or by both. A second digit is worth 1/256 of a first.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Digits {
    /// What a first digit of 1 stands for.
    pub scale: f32,
    /// The code's squared length, less the row's share of all rounding.
    pub length: f32,
    /// No less than the distance from the code to the row.
    pub residual: f32,
    /// The row's share of what turns a lower bound on the squared distance of two codes into an upper one.
    pub slack: f32,
}

/// A row's part in a block. It wants the pairs within `radius * shrink`, or none if `radius` is below `floor`.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Slot {
    /// The row's record, or [`NONE`](crate::NONE) for the padding at the end of a block.
    pub record: u32,
    /// A distance between codes.
    pub radius: f32,
    /// Never negative.
    pub floor: f32,
    /// Positive.
    pub shrink: f32,
}

/// A piece of work.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Tile {
    /// A block of [`Region::RowSlots`].
    pub rows: u32,
    /// A block of [`Region::ColumnSlots`].
    pub columns: u32,
    /// Raises the radius of every row.
    pub radius: f32,
    /// A bit for each quarter to be done: 0 and 1 have the first half of the rows, 0 and 2 that of the columns.
    pub quarters: u32,
}

/// A pair that may be wanted.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Found {
    /// A place in the tile's block of rows.
    pub row: u16,
    /// A place in its block of columns.
    pub column: u16,
    /// No more than their distance.
    pub near: f32,
    /// No less than their distance.
    pub far: f32,
}

/// What came of a quarter, unless it was nothing.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Report {
    /// Four times the tile's place in the launch, plus the quarter.
    pub quarter: u32,
    /// The first of its pairs among all that were found.
    pub start: u32,
    /// The number of its pairs, or one of the two constants.
    pub count: u32,
}

impl Report {
    /// Too many pairs passed, and the host must do this quarter itself.
    pub const CROWDED: u32 = u32::MAX;
    /// There was no room left for the pairs. Some other quarter of the launch did find room.
    pub const AGAIN: u32 = u32::MAX - 1;
}

/// An array in the GPU's memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Region {
    /// The records of all items, where they fit.
    Items,
    /// The records of a page of rows.
    RowRecords,
    /// The records of a page of columns.
    ColumnRecords,
    /// The slots of a page of rows.
    RowSlots,
    /// The slots of a page of columns.
    ColumnSlots,
}

/// A device that sifts tiles. Tests stand in for it, so that all host logic runs without a GPU.
pub trait Gpu: Send + std::fmt::Debug {
    /// The bytes that the regions may take together.
    fn room(&self) -> usize;

    /// Makes a region at least so large. What it held may be lost.
    fn reserve(&mut self, region: Region, bytes: usize) -> Result<()>;

    /// Frees every region.
    fn clear(&mut self);

    /// Copies into a region.
    fn write(&mut self, region: Region, offset: usize, bytes: &[u8]) -> Result<()>;

    /// Finds, among others, every pair of the tiles that its row or its column wants. `records` says where
    /// those of the rows and of the columns are.
    ///
    /// # Safety
    ///
    /// Every block that a tile names, and every record that its slots name, must have been written.
    unsafe fn sift(
        &mut self,
        records: [Region; 2],
        depth: usize,
        tiles: &[Tile],
    ) -> Result<(&[Report], &[Found])>;
}
