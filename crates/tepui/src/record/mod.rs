//! A fitted object as named, flat arrays: what a model file holds, without saying how it is laid out.

mod message;

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::{Error, Result};

/// One flat array, or one word. Saving borrows the large arrays.
#[derive(Debug, Clone, PartialEq)]
#[expect(missing_docs, reason = "each variant is named for its type")]
pub enum Field<'a> {
    F32(Cow<'a, [f32]>),
    F64(Cow<'a, [f64]>),
    I32(Cow<'a, [i32]>),
    U32(Cow<'a, [u32]>),
    U64(Cow<'a, [u64]>),
    Text(String),
}

/// Fields by name. `docs/model-file.md` lists them.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Record<'a>(pub BTreeMap<String, Field<'a>>);

pub(crate) trait Element: Clone + 'static {
    fn wrap(values: Cow<[Self]>) -> Field;
    fn unwrap(field: Field) -> Option<Vec<Self>>;
}

macro_rules! elements {
    ($($type:ty => $variant:ident),+) => {$(
        impl Element for $type {
            fn wrap(values: Cow<[Self]>) -> Field {
                Field::$variant(values)
            }

            fn unwrap(field: Field) -> Option<Vec<Self>> {
                if let Field::$variant(values) = field { Some(values.into_owned()) } else { None }
            }
        }
    )+};
}
elements!(f32 => F32, f64 => F64, i32 => I32, u32 => U32, u64 => U64);

pub(crate) fn damaged(name: &str) -> Error {
    Error::Data(format!(
        "the saved model is damaged: its field {name:?} is missing or does not fit the others"
    ))
}

impl<'a> Record<'a> {
    pub(crate) fn put<T: Element>(&mut self, name: &str, values: &'a [T]) {
        self.0.insert(name.into(), T::wrap(values.into()));
    }

    pub(crate) fn put_all<T: Element>(&mut self, name: &str, values: impl IntoIterator<Item = T>) {
        self.0.insert(name.into(), T::wrap(values.into_iter().collect()));
    }

    pub(crate) fn put_sizes(&mut self, name: &str, sizes: impl IntoIterator<Item = usize>) {
        self.put_all(name, sizes.into_iter().map(|size| size as u64));
    }

    pub(crate) fn put_text(&mut self, name: &str, text: &str) {
        self.0.insert(name.into(), Field::Text(text.into()));
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Takes an array out, if it is there, has the type, and passes `fits`. Everything that is later used
    /// as an index or a length is checked this way, so that no file can cause a panic.
    pub(crate) fn take<T: Element>(&mut self, name: &str, fits: impl FnOnce(&[T]) -> bool) -> Result<Vec<T>> {
        self.0.remove(name).and_then(T::unwrap).filter(|values| fits(values)).ok_or_else(|| damaged(name))
    }

    /// An array of `len` values that each pass `fits`.
    pub(crate) fn take_each<T: Element>(
        &mut self,
        name: &str,
        len: usize,
        fits: impl Fn(&T) -> bool,
    ) -> Result<Vec<T>> {
        self.take(name, |values| values.len() == len && values.iter().all(fits))
    }

    pub(crate) fn take_sizes(&mut self, name: &str, fits: impl FnOnce(&[u64]) -> bool) -> Result<Vec<usize>> {
        self.take(name, fits)?
            .into_iter()
            .map(|size| usize::try_from(size).map_err(|_| damaged(name)))
            .collect()
    }

    pub(crate) fn take_size(&mut self, name: &str, least: u64) -> Result<usize> {
        Ok(self.take_sizes(name, |sizes| matches!(sizes, [size] if *size >= least))?[0])
    }

    /// Where each of `count` runs starts in an array, and where the last ends.
    pub(crate) fn take_offsets(&mut self, name: &str, count: usize) -> Result<Vec<usize>> {
        self.take_sizes(name, |offsets| offsets.len() == count + 1 && offsets[0] == 0 && offsets.is_sorted())
    }

    pub(crate) fn take_text(&mut self, name: &str) -> Result<String> {
        if let Some(Field::Text(text)) = self.0.remove(name) { Ok(text) } else { Err(damaged(name)) }
    }
}
