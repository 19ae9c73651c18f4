//! A model for each group of rows, in one record.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::Model;
use crate::graph::DensityGraph;
use crate::methods::outliers::Outliers;
use crate::record::{Field, Record, damaged};
use crate::{Monitor, Result};

/// The length of a field in a group that lacks it.
const ABSENT: u64 = u64::MAX;
const VALUES: &str = "groups.values.";

/// Models of one kind, each fitted on its own group of rows. A group that was too small to fit has none.
#[derive(Debug, Clone)]
pub struct Grouped(pub Arc<[Option<Model>]>);

impl Grouped {
    /// The graph of each group whose model has one.
    pub fn graphs(&self) -> impl Iterator<Item = &DensityGraph> {
        self.0.iter().flatten().filter_map(Model::graph)
    }

    /// The model of each group, if they are outlier detectors.
    pub fn detectors(&self) -> impl Iterator<Item = &Outliers> {
        (0..self.0.len()).filter_map(|group| self.detector(group))
    }

    /// The model of one group, if it is an outlier detector.
    pub fn detector(&self, group: usize) -> Option<&Outliers> {
        match self.0.get(group)? {
            Some(Model::Outliers(outliers)) => Some(outliers),
            _ => None,
        }
    }

    /// Each field holds the values of all the groups, one after the other, so the number of fields stays small.
    pub(super) fn save(&self, record: &mut Record) {
        let mut joined = BTreeMap::<String, (Field, Vec<u64>)>::new();
        for (group, model) in self.0.iter().enumerate() {
            for (name, field) in model.iter().flat_map(|model| model.to_record().0) {
                let empty =
                    || (field.part(0, 0).expect("any field has an empty part"), vec![ABSENT; self.0.len()]);
                let (values, lengths) = joined.entry(format!("{}.{name}", field.tag())).or_insert_with(empty);
                lengths[group] = values.append(&field) as u64;
            }
        }
        record.put_sizes("groups", [self.0.len()]);
        for (name, (values, lengths)) in joined {
            record.0.insert(format!("{VALUES}{name}"), values);
            record.put_all(&format!("groups.lengths.{name}"), lengths);
        }
    }

    pub(super) fn load(record: &mut Record, monitor: &Monitor) -> Result<Self> {
        let count = record.take_size("groups", 1)?;
        let names = record.0.keys().filter_map(|name| Some(name.strip_prefix(VALUES)?.to_owned()));
        let mut fields = Vec::new();
        for name in Vec::from_iter(names) {
            let lengths = record.take_each(&format!("groups.lengths.{name}"), count, |_: &u64| true)?;
            let span = |end: &mut u64, length: u64| {
                let start = *end;
                *end = end.saturating_add(if length == ABSENT { 0 } else { length });
                Some((length != ABSENT).then_some([start as usize, *end as usize]))
            };
            let spans = Vec::from_iter(lengths.into_iter().scan(0, span));
            let values = record.0.remove(&format!("{VALUES}{name}")).ok_or_else(|| damaged(&name))?;
            fields.push((name, values, spans));
        }
        if fields.is_empty() {
            return Err(damaged("groups"));
        }
        let load = |group: usize| {
            let mut own = Record::default();
            for (name, values, spans) in &fields {
                let Some([start, end]) = spans[group] else { continue };
                let (own_name, part) = (name.split_once('.'), values.part(start, end));
                let ((_, own_name), part) = own_name.zip(part).ok_or_else(|| damaged(name))?;
                own.0.insert(own_name.to_owned(), part);
            }
            if own.has("groups") {
                return Err(damaged("groups"));
            }
            (!own.0.is_empty()).then(|| Model::from_record(own, &monitor.quiet())).transpose()
        };
        let groups = Self((0..count).into_par_iter().map(load).collect::<Result<Vec<_>>>()?.into());
        let form = |model: &Model| match model {
            Model::Outliers(outliers) => Some((model.kind(), outliers.n_columns(), outliers.metric())),
            _ => model.graph().map(|graph| (model.kind(), graph.n_columns(), graph.metric())),
        };
        let mut forms = groups.0.iter().flatten().map(form);
        match forms.next() {
            Some(first @ Some(_)) if forms.all(|other| other == first) => Ok(groups),
            _ => Err(damaged("groups")),
        }
    }
}

impl Field<'_> {
    /// Keeps apart two fields of one name and different types.
    fn tag(&self) -> &'static str {
        match self {
            Self::F32(_) => "f32",
            Self::F64(_) => "f64",
            Self::I32(_) => "i32",
            Self::U32(_) => "u32",
            Self::U64(_) => "u64",
            Self::Text(_) => "text",
        }
    }

    fn part(&self, start: usize, end: usize) -> Option<Field<'static>> {
        Some(match self {
            Self::F32(values) => Field::F32(values.get(start..end)?.to_vec().into()),
            Self::F64(values) => Field::F64(values.get(start..end)?.to_vec().into()),
            Self::I32(values) => Field::I32(values.get(start..end)?.to_vec().into()),
            Self::U32(values) => Field::U32(values.get(start..end)?.to_vec().into()),
            Self::U64(values) => Field::U64(values.get(start..end)?.to_vec().into()),
            Self::Text(text) => Field::Text(text.get(start..end)?.into()),
        })
    }

    /// Adds the values of a field with the same [`tag`](Self::tag), and returns their number.
    fn append(&mut self, other: &Field) -> usize {
        fn extend<T: Clone>(own: &mut Cow<[T]>, more: &[T]) -> usize {
            own.to_mut().extend_from_slice(more);
            more.len()
        }
        match (self, other) {
            (Self::F32(own), Field::F32(more)) => extend(own, more),
            (Self::F64(own), Field::F64(more)) => extend(own, more),
            (Self::I32(own), Field::I32(more)) => extend(own, more),
            (Self::U32(own), Field::U32(more)) => extend(own, more),
            (Self::U64(own), Field::U64(more)) => extend(own, more),
            (Self::Text(own), Field::Text(more)) => {
                own.push_str(more);
                more.len()
            }
            _ => unreachable!("fields are joined by their tags"),
        }
    }
}
