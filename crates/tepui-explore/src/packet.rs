//! The form of every answer: JSON, and after it the arrays, which the page can use without parsing.
//!
//! A packet is the length of its JSON as four bytes, the JSON, and the arrays. In the JSON an array is its type, and
//! where its bytes are. Numbers are little-endian, and each array starts at a multiple of eight bytes from the first.
//! `explorer/src/packet.ts` reads it.

use std::io::{self, Write};

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;
use ts_rs::TS;

const ALIGNMENT: usize = 8;

macro_rules! arrays {
    ($($name:ident($element:ty) = $class:literal,)+) => { $(
        #[derive(TS)]
        #[ts(type = $class)]
        pub struct $name(pub Vec<$element>);

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let mut map = serializer.serialize_map(Some(2))?;
                map.serialize_entry("array", stringify!($element))?;
                map.serialize_entry("bytes", &Raw(bytemuck::cast_slice(&self.0)))?;
                map.end()
            }
        }
    )+ };
}

arrays! {
    U8s(u8) = "Uint8Array<ArrayBuffer>",
    I32s(i32) = "Int32Array",
    U32s(u32) = "Uint32Array",
    F32s(f32) = "Float32Array",
    F64s(f64) = "Float64Array",
}

impl U8s {
    /// Numbers from 0 to 1, as whole percentages. NaN becomes 0.
    pub fn percentages(shares: &[f64]) -> Self {
        Self(shares.iter().map(|&share| (100.0 * share + 0.5) as u8).collect())
    }
}

impl F32s {
    pub fn narrowed(values: &[f64]) -> Self {
        Self(values.iter().map(|&value| value as f32).collect())
    }
}

struct Raw<'a>(&'a [u8]);

impl Serialize for Raw<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

/// Puts bytes aside, and writes their start and their end into the JSON.
struct Aside<'a>(&'a mut Vec<u8>);

impl Formatter for Aside<'_> {
    fn write_byte_array<W: ?Sized + Write>(&mut self, json: &mut W, bytes: &[u8]) -> io::Result<()> {
        let start = self.0.len().next_multiple_of(ALIGNMENT);
        self.0.resize(start, 0);
        self.0.extend_from_slice(bytes);
        write!(json, "[{start},{}]", self.0.len())
    }
}

pub fn packet(answer: &impl Serialize) -> Vec<u8> {
    let (mut head, mut body) = (vec![0; 4], Vec::new());
    let mut serializer = serde_json::Serializer::with_formatter(&mut head, Aside(&mut body));
    answer.serialize(&mut serializer).expect("every answer is JSON, and memory takes every write");
    head.resize(head.len().next_multiple_of(ALIGNMENT), b' ');
    let length = (head.len() - 4) as u32;
    head[..4].copy_from_slice(&length.to_le_bytes());
    [head, body].concat()
}
