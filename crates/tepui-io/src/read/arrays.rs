//! Files of named arrays: NumPy's .npz, and safetensors.

use std::io::{self, Cursor, Read, Seek};
use std::path::Path;

use safetensors::Dtype;
use safetensors::tensor::Metadata;
use zip::ZipArchive;

use super::matrix::{self, Element, Header};
use super::{Bytes, Format, npy, sheet};
use crate::error::listing;
use crate::{BatchSize, Error, ReadOptions, Result, limits, names};

/// A workbook is a zip archive too.
pub(super) fn open_zip(bytes: Bytes, options: &ReadOptions, size: BatchSize) -> Result<Box<dyn Format>> {
    if size == BatchSize::WHOLE && !bytes.is_file() {
        zip_from(Cursor::new(bytes.into_vec()?), options, size)
    } else {
        zip_from(bytes.into_file()?, options, size)
    }
}

fn zip_from(mut file: impl Read + Seek, options: &ReadOptions, size: BatchSize) -> Result<Box<dyn Format>> {
    let failed = Error::malformed::<io::Error>(".npz");
    let is_array = |archive: &ZipArchive<_>| archive.index_for_name("[Content_Types].xml").is_none();
    if let Some(mut archive) = ZipArchive::new(&mut file).ok().filter(is_array) {
        let mut arrays = Vec::new();
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(|cause| failed(cause.into()))?;
            let Some(name) = entry.name().ok().and_then(|name| name.strip_suffix(".npy").map(str::to_owned))
            else {
                break;
            };
            let mut start = Vec::new();
            entry.take(npy::LONGEST_HEADER as u64).read_to_end(&mut start).map_err(&failed)?;
            let header = npy::read_header(&mut Bytes::new(Cursor::new(start), Path::new(&name), None));
            arrays.push((name, header.map_or(0, |(header, _)| header.shape().len())));
        }
        if arrays.len() == archive.len() {
            let (index, note) = the_matrix(&arrays, options)?;
            let mut entry = archive.by_index(index).map_err(|cause| failed(cause.into()))?;
            let path = Path::new(&arrays[index].0);
            let bytes = if size == BatchSize::WHOLE {
                let mut all = Vec::with_capacity(limits::grown(0, entry.size() as usize)?);
                let length = entry.read_to_end(&mut all).map_err(&failed)?;
                Bytes::new(Cursor::new(all), path, Some(length))
            } else {
                let copy =
                    tempfile::tempfile().and_then(|mut copy| io::copy(&mut entry, &mut copy).map(|_| copy));
                copy.and_then(|copy| Bytes::of_file(copy, path)).map_err(&failed)?
            };
            return npy::open_noted(bytes, note, options, size);
        }
    }
    sheet::open_from(file, options)
}

pub(super) fn open_safetensors(
    mut bytes: Bytes,
    options: &ReadOptions,
    size: BatchSize,
) -> Result<Box<dyn Format>> {
    let failed = Error::malformed::<io::Error>("safetensors");
    let (mut length, mut json) = ([0; 8], Vec::new());
    bytes.read_exact(&mut length).map_err(&failed)?;
    bytes.by_ref().take(u64::from_le_bytes(length)).read_to_end(&mut json).map_err(&failed)?;
    let metadata: Metadata = serde_json::from_slice(&json).map_err(Error::malformed("safetensors"))?;
    let mut tensors = Vec::from_iter(metadata.tensors());
    tensors.sort_by_key(|(name, tensor)| (tensor.data_offsets, name.clone()));
    let arrays = Vec::from_iter(tensors.iter().map(|(name, tensor)| (name.clone(), tensor.shape.len())));
    let (index, note) = the_matrix(&arrays, options)?;
    let tensor = tensors[index].1;
    let element = match tensor.dtype {
        Dtype::BOOL => Element::Bool,
        Dtype::BF16 => Element::BrainFloat,
        Dtype::F16 | Dtype::F32 | Dtype::F64 => Element::Float,
        Dtype::I8 | Dtype::I16 | Dtype::I32 | Dtype::I64 => Element::Signed,
        Dtype::U8 | Dtype::U16 | Dtype::U32 | Dtype::U64 => Element::Unsigned,
        other => return Err(matrix::unsupported_type(other)),
    };
    let header = Header {
        format: "safetensors",
        shape: tensor.shape.clone(),
        element,
        value_bytes: tensor.dtype.bitsize() / 8,
        is_big_endian: false,
        is_by_column: false,
        start: tensor.data_offsets.0,
        ends_file: tensor.data_offsets.1 == metadata.data_len(),
        note,
    };
    matrix::open(bytes, header, options, size)
}

/// The array that `--sheet` names, or else the only matrix, and a note if there are others.
/// Each array comes with its number of dimensions.
fn the_matrix(arrays: &[(String, usize)], options: &ReadOptions) -> Result<(usize, Option<String>)> {
    let all = Vec::from_iter(arrays.iter().map(|array| array.0.clone()));
    let matrices = Vec::from_iter((0..all.len()).filter(|&index| arrays[index].1 == 2 || all.len() == 1));
    let index = match (&options.sheet, &matrices[..]) {
        (Some(name), _) => names::find(&all, name)
            .map_err(|_| Error::UnknownSheet { name: name.clone(), sheets: listing(&all) })?,
        (None, &[index]) => index,
        (None, []) => {
            let what = format!("a file with no dense matrix among its arrays ({})", listing(&all));
            return Err(Error::Unsupported { what, fix: "save the rows as one array of two dimensions" });
        }
        (None, _) => {
            return Err(Error::AmbiguousArray { arrays: listing(matrices.iter().map(|&index| &all[index])) });
        }
    };
    Ok((index, (all.len() > 1).then(|| format!("read the array {:?}, of {}", all[index], listing(&all)))))
}
