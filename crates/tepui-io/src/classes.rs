//! The user's labels, and the class numbers that the core knows them by.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Number, Value};

use crate::NewColumn;

/// The label of each class number. A model without any has numbers for labels.
#[derive(Clone, Debug, Default)]
pub struct Classes(pub Option<Vec<Value>>);

impl Classes {
    /// Numbers the labels in sorted order, as Python does. They are numbers if all are spelled as such,
    /// so that `007` stays text.
    pub fn encode(labels: &[Option<String>]) -> (Self, Vec<i32>) {
        let distinct: BTreeSet<&str> = labels.iter().flatten().map(String::as_str).collect();
        let number = |text: &str| text.parse::<Number>().ok().filter(|number| number.to_string() == text);
        let are_numbers = distinct.iter().all(|text| number(text).is_some());
        let value = |text| number(text).filter(|_| are_numbers).map_or_else(|| text.into(), Value::Number);
        let mut classes: Vec<(&str, Value)> = distinct.into_iter().map(|text| (text, value(text))).collect();
        classes.sort_by(|a, b| a.1.as_f64().unwrap_or(0.0).total_cmp(&b.1.as_f64().unwrap_or(0.0)));

        let numbers: HashMap<&str, i32> = classes.iter().map(|class| class.0).zip(0..).collect();
        let rows = labels.iter().map(|label| label.as_deref().map_or(-1, |text| numbers[text])).collect();
        (Self(Some(classes.into_iter().map(|class| class.1).collect())), rows)
    }

    /// The number of labels.
    pub fn len(&self) -> usize {
        self.0.as_ref().map_or(0, Vec::len)
    }

    /// Whether there are no labels.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The label of a class, as a number or a string.
    pub fn value(&self, class: i32) -> Value {
        let label = self.0.as_ref().and_then(|labels| labels.get(usize::try_from(class).ok()?));
        label.cloned().unwrap_or_else(|| class.into())
    }

    /// The label of a class, as it is spelled.
    pub fn text(&self, class: i32) -> String {
        match self.value(class) {
            Value::String(text) => text,
            value => value.to_string(),
        }
    }

    /// Each row's label. An unknown one is -1 among whole numbers, and empty among others.
    pub fn column(&self, name: &str, rows: &[i32]) -> NewColumn {
        if self.0.iter().flatten().all(Value::is_i64) {
            NewColumn::integers(name, rows.iter().map(|&class| self.value(class).as_i64().unwrap_or(-1)))
        } else {
            NewColumn::texts(name, rows.iter().map(|&class| (class >= 0).then(|| self.text(class))))
        }
    }
}
