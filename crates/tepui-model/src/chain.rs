//! A model and the transformers before it, in one record.

use tepui::job::Transformer;
use tepui::record::Record;
use tepui::{Model, Monitor};

use crate::Result;
use crate::container::damaged;

fn prefix(place: usize) -> String {
    format!("transformers.{place}.")
}

/// One record for the chain: the model's fields, and each transformer's under a prefix.
pub(crate) fn join<'a>(transformers: &'a [Model], model: &'a Model) -> Record<'a> {
    let mut record = model.to_record();
    for (place, transformer) in transformers.iter().enumerate() {
        let fields = transformer.to_record().0.into_iter();
        record.0.extend(fields.map(|(name, field)| (prefix(place) + &name, field)));
    }
    record
}

/// Takes the transformers out of a record, and leaves the model's own fields.
pub(crate) fn split(record: &mut Record, monitor: &Monitor) -> Result<Vec<Transformer>> {
    let mut transformers = Vec::new();
    loop {
        let prefix = prefix(transformers.len());
        let names: Vec<_> = record.0.keys().filter(|name| name.starts_with(&prefix)).cloned().collect();
        if names.is_empty() {
            return Ok(transformers);
        }
        let take = |name: &String| Some((name[prefix.len()..].to_owned(), record.0.remove(name)?));
        transformers.push(
            match Model::from_record(Record(names.iter().filter_map(take).collect()), monitor)? {
                Model::Projection(own) => Transformer::Projection(own),
                Model::Smoothing(own) => Transformer::Smoothing(own),
                other => return Err(damaged(&format!("one of its transformers is a {}", other.kind()))),
            },
        );
    }
}
