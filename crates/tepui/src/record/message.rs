//! A record as plain bytes, for passing between the processes of one job. Files have a format of their own.

use bytemuck::{cast_slice, pod_collect_to_vec};

use super::{Field, Record};
use crate::{Error, Result};

/// Another version or byte order would be misread, so both are in the greeting.
fn greeting() -> Vec<u8> {
    [concat!("tepui ", env!("CARGO_PKG_VERSION")).as_bytes(), &1u16.to_ne_bytes()].concat()
}

impl Record<'_> {
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = greeting();
        for (name, field) in &self.0 {
            let (kind, content): (u8, &[u8]) = match field {
                Field::F32(values) => (b'f', cast_slice(values)),
                Field::F64(values) => (b'F', cast_slice(values)),
                Field::I32(values) => (b'i', cast_slice(values)),
                Field::U32(values) => (b'u', cast_slice(values)),
                Field::U64(values) => (b'U', cast_slice(values)),
                Field::Text(text) => (b't', text.as_bytes()),
            };
            bytes.push(kind);
            for part in [name.as_bytes(), content] {
                bytes.extend((part.len() as u64).to_ne_bytes());
                bytes.extend_from_slice(part);
            }
        }
        bytes
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let problem = "the bytes are cut short, or were not written by this version of tepui";
        bytes.strip_prefix(&greeting()[..]).and_then(parse).ok_or_else(|| Error::Data(problem.into()))
    }
}

fn parse(mut bytes: &[u8]) -> Option<Record<'static>> {
    let (mut record, text) = (Record::default(), |part: &[u8]| String::from_utf8(part.to_vec()).ok());
    while let Some(&kind) = bytes.split_off_first() {
        let (name, content) = (part(&mut bytes)?, part(&mut bytes)?);
        let field = match kind {
            b'f' => Field::F32(pod_collect_to_vec(content).into()),
            b'F' => Field::F64(pod_collect_to_vec(content).into()),
            b'i' => Field::I32(pod_collect_to_vec(content).into()),
            b'u' => Field::U32(pod_collect_to_vec(content).into()),
            b'U' => Field::U64(pod_collect_to_vec(content).into()),
            b't' => Field::Text(text(content)?),
            _ => return None,
        };
        record.0.insert(text(name)?, field);
    }
    Some(record)
}

fn part<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let len = u64::from_ne_bytes(bytes.split_off(..8)?.try_into().ok()?);
    bytes.split_off(..usize::try_from(len).ok()?)
}
