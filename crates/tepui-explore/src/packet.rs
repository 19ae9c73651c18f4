//! The form of every answer: JSON facts, and arrays that the page can use without parsing.
//!
//! A packet is the length of its JSON as four bytes, the JSON, and the arrays. All numbers are little-endian,
//! and each part is padded to a multiple of four bytes. `explorer/src/packet.ts` reads it.

use serde_json::{Value, json};

/// A type of number, and the name that the page knows it by.
pub trait Element: bytemuck::Pod {
    const NAME: &str;
}

macro_rules! elements {
    ($($type:ty),+) => { $(impl Element for $type { const NAME: &str = stringify!($type); })+ };
}
elements!(u8, i32, u32, f32);

pub struct Packet {
    facts: Value,
    /// The name, type and length of each array.
    arrays: Vec<Value>,
    body: Vec<u8>,
}

impl Packet {
    pub fn new(facts: Value) -> Self {
        Self { facts, arrays: Vec::new(), body: Vec::new() }
    }

    pub fn fact(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.facts[name] = value.into();
        self
    }

    pub fn array<T: Element>(mut self, name: &str, values: &[T]) -> Self {
        self.arrays.push(json!([name, T::NAME, values.len()]));
        self.body.extend_from_slice(bytemuck::cast_slice(values));
        self.body.resize(self.body.len().next_multiple_of(4), 0);
        self
    }

    /// Numbers from 0 to 1, as whole percentages. NaN becomes 0.
    pub fn shares(self, name: &str, shares: &[f64]) -> Self {
        self.array(name, &Vec::from_iter(shares.iter().map(|&share| (100.0 * share + 0.5) as u8)))
    }

    pub fn into_bytes(self) -> Vec<u8> {
        let mut head = Value::from(vec![self.facts, self.arrays.into()]).to_string().into_bytes();
        head.resize(head.len().next_multiple_of(4), b' ');
        [&(head.len() as u32).to_le_bytes()[..], &head, &self.body].concat()
    }
}
