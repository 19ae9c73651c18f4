//! Parquet and Arrow files that were joined with `cat`.
//!
//! Their libraries read the last footer, whose offsets then point into the first file. So the footer lies
//! further from the data than it should, by the length of the files before the last.

use std::io::{self, Read, Seek, SeekFrom};

use memchr::memmem;
use parquet::file::metadata::ParquetMetaData;
use parquet::file::reader::ChunkReader;

use crate::{Error, Result};

/// Writers may put something between the data and the footer that the footer does not list.
const UNLISTED_BYTES: u64 = 1 << 20;

pub(super) fn check_parquet(file: &impl ChunkReader, metadata: &ParquetMetaData) -> Result<()> {
    let read =
        |start, length: u64| file.get_bytes(start, length as usize).map_err(Error::malformed("Parquet"));
    let footer_length = u32::from_le_bytes(*read(file.len() - 8, 4)?.first_chunk().unwrap_or(&[0; 4]));
    let ends = metadata.row_groups().iter().flat_map(|group| group.columns()).flat_map(|chunk| {
        let end =
            |offset: Option<i64>, length: Option<i32>| offset.unwrap_or(0) + i64::from(length.unwrap_or(0));
        [
            chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset()) + chunk.compressed_size(),
            end(chunk.column_index_offset(), chunk.column_index_length()),
            end(chunk.offset_index_offset(), chunk.offset_index_length()),
            end(chunk.bloom_filter_offset(), chunk.bloom_filter_length()),
        ]
    });
    let (start, length) = window(file.len() - 8 - u64::from(footer_length), ends.max().unwrap_or(4));
    check("Parquet", &read(start, length)?, b"PAR1PAR1")
}

/// A damaged footer is left for the library to report.
pub(super) fn check_arrow(file: &mut (impl Read + Seek)) -> Result<()> {
    let mut near_seam = || -> io::Result<Vec<u8>> {
        let (mut footer_length, mut bytes) = ([0; 4], Vec::new());
        file.seek(SeekFrom::End(-10)).and_then(|_| file.read_exact(&mut footer_length))?;
        let footer_start = file.seek(SeekFrom::End(-10 - i64::from(u32::from_le_bytes(footer_length))))?;
        file.read_to_end(&mut bytes)?;
        let footer = arrow_ipc::root_as_footer(&bytes).map_err(|_| io::ErrorKind::InvalidData)?;
        let blocks = footer.recordBatches().into_iter().chain(footer.dictionaries()).flatten();
        let ends =
            blocks.map(|block| block.offset() + i64::from(block.metaDataLength()) + block.bodyLength());
        let (start, length) = window(footer_start, ends.max().unwrap_or(8));
        let mut window = vec![0; length as usize];
        file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut window)).map(|()| window)
    };
    check("Arrow", &near_seam().unwrap_or_default(), b"ARROW1ARROW1")
}

/// The start and the length of the bytes among which the last file would begin.
fn window(footer_start: u64, data_end: i64) -> (u64, u64) {
    let latest = footer_start.saturating_sub(data_end as u64);
    let start = latest.saturating_sub(UNLISTED_BYTES);
    (start, latest + 8 - start)
}

fn check(format: &str, window: &[u8], seam: &[u8]) -> Result<()> {
    if memmem::find(window, seam).is_some() { Err(refusal(format)) } else { Ok(()) }
}

pub(super) fn refusal(format: &str) -> Error {
    let what = format!("{format} files that were joined into one");
    Error::Unsupported { what, fix: "name the separate files, or their folder" }
}
