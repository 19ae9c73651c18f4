//! A record as a safetensors file: a JSON header, the arrays, and a checksum of all that came before.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;

use bytemuck::{cast_slice, pod_collect_to_vec};
use safetensors::tensor::{Metadata, TensorInfo};
use safetensors::{Dtype, SafeTensorError, SafeTensors};
use serde::{Deserialize, Serialize};
use tepui::record::{Field, Record};

use crate::{Error, ModelInfo, Result};

/// The version of the model file that is written. Every earlier one is read too.
pub const FORMAT_VERSION: u64 = 2;

/// The one key of the metadata. With a second, their order in the file would vary.
const KEY: &str = "tepui";
/// How the header starts, which tells a damaged model from another kind of file.
const SIGNATURE: &[u8] = br#"{"__metadata__":{"tepui":"#;
const CHECKSUM: &str = "checksum";
const LENGTH_BYTES: usize = size_of::<u64>();
pub(crate) const START_BYTES: usize = LENGTH_BYTES + SIGNATURE.len();

const _: () = assert!(cfg!(target_endian = "little"), "arrays are stored as they lie in memory");

#[derive(Serialize, Deserialize)]
struct Description {
    format_version: u64,
    written_by: String,
    /// The record's words, which safetensors has no type for.
    texts: BTreeMap<String, String>,
    info: ModelInfo,
}

/// All that is read of a description before its version is known.
#[derive(Deserialize)]
struct Version {
    format_version: u64,
}

pub(crate) fn write(
    record: &Record,
    info: &ModelInfo,
    mut out: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    let (mut texts, mut arrays) = (BTreeMap::new(), Vec::<(&str, Dtype, &[u8])>::new());
    for (name, field) in &record.0 {
        match field {
            Field::F32(values) => arrays.push((name, Dtype::F32, cast_slice(values))),
            Field::F64(values) => arrays.push((name, Dtype::F64, cast_slice(values))),
            Field::I32(values) => arrays.push((name, Dtype::I32, cast_slice(values))),
            Field::U32(values) => arrays.push((name, Dtype::U32, cast_slice(values))),
            Field::U64(values) => arrays.push((name, Dtype::U64, cast_slice(values))),
            Field::Text(text) => drop(texts.insert(name.clone(), text.clone())),
        }
    }
    // Wide types first keep every array aligned, for readers that map the file.
    arrays.sort_by_key(|&(_, dtype, _)| Reverse(dtype.bitsize()));
    let written_by = concat!("tepui ", env!("CARGO_PKG_VERSION")).to_owned();
    let description = Description { format_version: FORMAT_VERSION, written_by, texts, info: info.clone() };
    let header = header(&description, &arrays)?;

    let (length, mut checksum) = ((header.len() as u64).to_le_bytes(), crc32fast::Hasher::new());
    for part in [&length[..], &header].into_iter().chain(arrays.iter().map(|array| array.2)) {
        checksum.update(part);
        out(part)?;
    }
    out(&checksum.finalize().to_le_bytes())
}

fn header(description: &Description, arrays: &[(&str, Dtype, &[u8])]) -> io::Result<Vec<u8>> {
    let mut end = 0;
    let place = |&(name, dtype, bytes): &(&str, Dtype, &[u8])| {
        end += bytes.len();
        let shape = vec![8 * bytes.len() / dtype.bitsize()];
        (name.to_owned(), TensorInfo { dtype, shape, data_offsets: (end - bytes.len(), end) })
    };
    let tensors = arrays.iter().chain([&(CHECKSUM, Dtype::U32, &[0; 4][..])]).map(place).collect();
    let metadata = [(KEY.to_owned(), serde_json::to_string(description)?)].into();
    let mut header = serde_json::to_vec(&Metadata::new(Some(metadata), tensors).map_err(io::Error::other)?)?;
    header.resize(header.len().next_multiple_of(LENGTH_BYTES), b' ');
    Ok(header)
}

pub(crate) fn check_start(bytes: &[u8]) -> Result<()> {
    if bytes.get(LENGTH_BYTES..START_BYTES) == Some(SIGNATURE) { Ok(()) } else { Err(Error::NotAModel) }
}

pub(crate) fn read(bytes: &[u8]) -> Result<(Record<'static>, ModelInfo)> {
    check_start(bytes)?;
    let (header_length, layout) = SafeTensors::read_metadata(bytes).map_err(|cause| match cause {
        SafeTensorError::InvalidHeaderLength | SafeTensorError::MetadataIncompleteBuffer => {
            Error::TruncatedModel { length: bytes.len() }
        }
        _ => damaged("its header cannot be read"),
    })?;
    let description = layout.metadata().as_ref().and_then(|all| all.get(KEY)).ok_or(Error::NotAModel)?;
    let unreadable = |_| damaged("its description cannot be read");
    let Version { format_version } = serde_json::from_str(description).map_err(unreadable)?;
    if format_version > FORMAT_VERSION {
        return Err(Error::NewerModel { found: format_version, known: FORMAT_VERSION });
    }
    if bytes.split_last_chunk().is_none_or(|(rest, sum)| crc32fast::hash(rest).to_le_bytes() != *sum) {
        return Err(damaged("its checksum does not match"));
    }

    let Description { texts, mut info, .. } = serde_json::from_str(description).map_err(unreadable)?;
    info.upgrade_from(format_version);
    let mut record = Record(texts.into_iter().map(|(name, text)| (name, Field::Text(text))).collect());
    for (name, tensor) in layout.tensors().into_iter().filter(|(name, _)| name != CHECKSUM) {
        // Reading the metadata has checked that the arrays fill the rest of the file.
        let values = &bytes[LENGTH_BYTES + header_length..][tensor.data_offsets.0..tensor.data_offsets.1];
        let field = match tensor.dtype {
            Dtype::F32 => Field::F32(pod_collect_to_vec(values).into()),
            Dtype::F64 => Field::F64(pod_collect_to_vec(values).into()),
            Dtype::I32 => Field::I32(pod_collect_to_vec(values).into()),
            Dtype::U32 => Field::U32(pod_collect_to_vec(values).into()),
            Dtype::U64 => Field::U64(pod_collect_to_vec(values).into()),
            _ => return Err(damaged(&format!("its field {name:?} has an unknown type"))),
        };
        record.0.insert(name, field);
    }
    Ok((record, info))
}

pub(crate) fn damaged(cause: &str) -> Error {
    Error::DamagedModel { cause: cause.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::{ModelInfo, Record, read, write};

    #[test]
    fn only_version_1_implies_the_mutual_method_of_optics() {
        let (info, mut bytes) =
            (ModelInfo { estimator: "OPTICS".into(), ..ModelInfo::default() }, Vec::new());
        write(&Record::default(), &info, |part| std::io::Write::write_all(&mut bytes, part)).unwrap();
        assert_eq!(read(&bytes).unwrap().1, info);

        let key = br#"format_version\":"#;
        let digit = bytes.windows(key.len()).position(|window| window == key).unwrap() + key.len();
        bytes[digit] = b'1';
        let (content, checksum) = bytes.split_last_chunk_mut().unwrap();
        *checksum = crc32fast::hash(content).to_le_bytes();
        assert_eq!(read(&bytes).unwrap().1.params["cluster_method"], "mutual");
    }
}
